"""Slopes within strata, from each cluster's sums."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from numpy.typing import NDArray

from turncoat.inference import stats
from turncoat.inference.results import Result

SUMS = ("n", "x", "y", "xx", "xy")


def sums(x: pl.Expr, y: pl.Expr) -> dict[str, pl.Expr]:
    """What :func:`fitted_slope` needs of a group of rows."""
    x, y = x.cast(pl.Float64), y.cast(pl.Float64)
    return {"n": pl.len().cast(pl.Float64), "x": x.sum(), "y": y.sum(), "xx": (x * x).sum(), "xy": (x * y).sum()}


def fitted_slope(cells: pl.DataFrame, strata: Sequence[str] = (), least_variance: float = 0.0) -> Result:
    """The slope from rows that have ``game_id``, ``cluster``, the ``strata`` and the :func:`sums`."""
    if cells.is_empty():
        return {}
    return stats.slope(*slope_arrays(cells, strata), least_variance)._asdict() | counts(cells)


def slope_arrays(cells: pl.DataFrame, strata: Sequence[str]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    merged = cells.group_by("cluster", *strata).agg(pl.col(SUMS).sum()).sort("cluster", *strata)
    stratum = pl.struct(strata).rank("dense") - 1 if strata else pl.repeat(0, pl.len())
    codes = merged.select(pl.col("cluster").rle_id(), stratum=stratum)
    return codes["cluster"].to_numpy(), codes["stratum"].to_numpy(), merged.select(SUMS).to_numpy()


def counts(cells: pl.DataFrame) -> Result:
    """``n`` counts the column ``cases`` if there is one."""
    size = round(float(cells["cases" if "cases" in cells else "n"].sum()))
    return {"n": size, "n_games": cells["game_id"].n_unique(), "n_clusters": cells["cluster"].n_unique()}
