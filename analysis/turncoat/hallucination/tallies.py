"""Ratios of sums over rows, with intervals over clusters."""

from typing import Any

import numpy as np
import polars as pl

from turncoat.inference import stats


def _by_cluster(rows: pl.DataFrame, count: pl.Expr, n: pl.Expr) -> pl.DataFrame:
    """A row whose ``count`` is null could not be judged, and adds to neither sum."""
    judged = rows.select("cluster", "game_id", count=count.cast(pl.Int64), n=n.cast(pl.Int64)).drop_nulls()
    sums = judged.filter(pl.col("n") > 0).group_by("cluster")
    return sums.agg(pl.sum("count", "n"), n_games=pl.col("game_id").n_unique()).sort("cluster")


def _sizes(clusters: pl.DataFrame) -> dict[str, Any]:
    return clusters.select(pl.sum("count", "n", "n_games"), n_clusters=pl.len()).row(0, named=True)


def pooled_share(rows: pl.DataFrame, count: pl.Expr, n: pl.Expr) -> dict[str, Any]:
    clusters = _by_cluster(rows, count, n)
    return stats.share(clusters["count"], clusters["n"])._asdict() | _sizes(clusters)


def pooled_mean(rows: pl.DataFrame, total: pl.Expr, n: pl.Expr) -> dict[str, Any]:
    """The mean of a count. The interval is on the log scale, since counts are skewed and never negative."""
    clusters = _by_cluster(rows, total, n)
    mean, low, high, _ = stats.ratio(clusters["count"], clusters["n"])
    if mean and low is not None and high is not None:
        factor = float(np.exp((high - mean) / mean))
        low, high = mean / factor, mean * factor
    return {"estimate": mean, "ci_low": low, "ci_high": high} | _sizes(clusters)


def difference(rows: pl.DataFrame, others: pl.DataFrame, count: pl.Expr, n: pl.Expr, *, share: bool) -> stats.Test:
    """One ratio less another. A cluster that is in both tables is left out of both at once.

    A few clusters can agree by luck, so the variance for shares is at least that of independent trials.
    """
    sides = [_by_cluster(table, count, n).drop("n_games") for table in (rows, others)]
    if not all(side.height for side in sides):
        return stats.Test(None, None, None, None)
    both = sides[0].join(sides[1], on="cluster", how="full", coalesce=True).fill_null(0).sort("cluster")
    counts, sizes = (both.select(name, f"{name}_right").to_numpy().astype(float) for name in ("count", "n"))
    first, second = counts.sum(axis=0) / sizes.sum(axis=0)
    fewest = min(side.height for side in sides)
    if fewest < 2:
        return stats.Test(float(first - second), None, None, None)
    left_out = (counts.sum(axis=0) - counts) / (sizes.sum(axis=0) - sizes)
    pooled = counts.sum() / sizes.sum()
    least = pooled * (1 - pooled) * (1 / sizes.sum(axis=0)).sum() if share else 0
    return stats.t_test(first - second, max(stats.jackknife_variance(left_out @ [1, -1]), least), fewest - 1)
