"""Rows summarised cluster by cluster."""

from collections.abc import Sequence

import polars as pl

from turncoat import schema
from turncoat.inference import stats

INTERVAL_COLUMNS = {"estimate": schema.NUMBER, "ci_low": schema.NUMBER, "ci_high": schema.NUMBER}
_COUNTS = {
    "count": schema.INTEGER,
    "n": schema.INTEGER,
    "n_games": schema.INTEGER,
    "n_clusters": schema.INTEGER,
}


def excess(rows: pl.DataFrame, observed: pl.Expr, expected: pl.Expr, by: Sequence[str]) -> pl.DataFrame:
    """For each group, how far the mean of ``observed`` lies above that of ``expected``, tested over clusters.

    Both are shares. A few clusters can agree by luck, as when a rare thing never happens, so the variance is at
    least that of independent trials for the rows that are 0 or 1.
    """
    trial = pl.col("baseline") * (1 - pl.col("baseline")) * pl.col("observed").is_in([0.0, 1.0])
    values = rows.with_columns(observed=observed.cast(pl.Float64), baseline=expected.cast(pl.Float64))
    clusters = (
        values.drop_nulls(["observed", "baseline"])
        .group_by(*by, "cluster")
        .agg(pl.col("observed", "baseline").sum(), noise=trial.sum(), n=pl.len(), n_games=pl.col("game_id").n_unique())
    )
    results = []
    for key, part in clusters.sort(*by, "cluster").group_by(by, maintain_order=True):
        seen, chance, n, n_games = part.select("observed", "baseline", "n", "n_games").sum().row(0)
        test = stats.ratio(part["observed"] - part["baseline"], part["n"], float(part["noise"].sum()) / n**2)
        results.append((*key, seen / n, chance / n, *test, n, n_games, len(part)))
    numbers = dict.fromkeys(("observed", "baseline", *stats.Test._fields), schema.NUMBER)
    counts = dict.fromkeys(("n", "n_games", "n_clusters"), schema.INTEGER)
    table = pl.DataFrame(results, schema={name: rows.schema[name] for name in by} | numbers | counts, orient="row")
    possible = pl.col("ci_low", "ci_high").clip(-pl.col("baseline"), 1 - pl.col("baseline"))
    return table.with_columns(possible, simulated=pl.lit(rows["simulated"].any()))


def verdict(p_value: pl.Expr) -> pl.Expr:
    return pl.when(p_value < 1 - stats.LEVEL).then(pl.lit("effect")).otherwise(pl.lit("no evidence"))


def shares(rows: pl.DataFrame, outcome: pl.Expr, by: Sequence[str]) -> pl.DataFrame:
    """For each group, the share of rows where ``outcome`` holds, with its interval over clusters."""
    return shares_of_counts(rows.with_columns(count=outcome, n=outcome.is_not_null()), by)


def shares_of_counts(rows: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """As :func:`shares`, where each row stands for ``n`` trials with ``count`` successes."""
    clusters = (
        rows.select(*by, "cluster", "game_id", pl.col("count", "n").cast(pl.Int64))
        .filter(pl.col("n") > 0)
        .group_by(*by, "cluster")
        .agg(pl.sum("count", "n"), n_games=pl.col("game_id").n_unique())
        .sort(*by, "cluster")
    )
    table = clusters.group_by(by, maintain_order=True).agg(pl.sum("count", "n", "n_games"), n_clusters=pl.len())
    intervals = stats.shares(clusters["count"], clusters["n"], table["n_clusters"])
    bounds = (pl.Series(name, row).fill_nan(None) for name, row in zip(INTERVAL_COLUMNS, intervals, strict=True))
    return table.select(*by, *bounds, pl.col(*_COUNTS).cast(pl.Int64))
