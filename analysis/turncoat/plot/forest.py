"""Any result table as points with intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from turncoat.errors import NotAnswerable
from turncoat.inference.results import key_columns
from turncoat.plot.style import (
    COLUMN,
    GREY,
    SERIES,
    axes_or_new,
    draw_intervals,
    label,
    stamp_if_simulated,
    styled,
    without_handfuls,
)


@styled
def estimates(
    table: pl.DataFrame,
    rows: str | None = None,
    *,
    series: str | None = None,
    names: Mapping[str, str] | None = None,
    reference: float | None = 0.0,
    baseline: bool = False,
    n: str | None = "n",
    ax: Axes | None = None,
) -> Axes:
    """Draw ``estimate`` with its interval, one line for each value of the column ``rows``.

    A point is hollow where the table's ``verdict`` is ``not identified``, or where it has no interval. A row
    with fewer than ten cases is not drawn, and says so.

    Parameters
    ----------
    rows : str, optional
        By default each row gets a line, named by its key columns, and is drawn against its baseline.
    series : str, optional
        A column whose values share a line, in different colours and shapes. An Enum fixes their order and looks.
    names : mapping, optional
        Labels for the values of ``rows`` and ``series``.
    reference : float, optional
        Where to draw a dotted line.
    baseline : bool
        Mark each row's ``baseline`` with a bar.
    n : str, optional
        The column of counts to print in the margin.
    """
    if table["estimate"].count() == 0:
        raise NotAnswerable(" ".join(table["reason"].unique(maintain_order=True)) if "reason" in table else "No data.")
    if rows is None:
        keys = key_columns(table)
        if keys[-2:] == ["group", "reference"]:
            table, keys = table.with_columns(group=pl.format("{} less {}", "group", "reference")), keys[:-1]
        words = (pl.col(key).cast(pl.String).str.replace_all("_", " ") for key in keys)
        joined = pl.concat_str(words, separator=", ", ignore_nulls=True) if keys else pl.lit("all cases")
        rows, table = "_name", table.with_columns(_name=joined)
        if "observed" not in table and "baseline" in table and table["baseline"].count():
            baseline, reference = True, None
    lines, kinds = _levels(table[rows]), _levels(table[series]) if series else [None]
    names = names or {}
    ax = axes_or_new(ax, 1.5 * COLUMN, 0.9 + len(lines) * (0.1 + 0.12 * len(kinds)))
    if reference is not None:
        ax.axvline(reference, color=GREY, linestyle=":", linewidth=0.8)
    if table[rows].is_duplicated().any():
        for line in range(1, len(lines), 2):
            ax.axhspan(line - 0.5, line + 0.5, color="#F3F3F3", lw=0, zorder=0)
    # The points of one line lie evenly about it, in the order of their series.
    drawn = table.drop_nulls("estimate")
    drawn = drawn.with_columns(
        _line=pl.Series([*map(lines.index, drawn[rows])]),
        _kind=pl.Series([*map(kinds.index, drawn[series])]) if series else pl.lit(0),
    )
    shift = pl.col("_kind").rank("ordinal").over("_line") - (pl.len().over("_line") + 1) / 2
    drawn = drawn.with_columns(_y=pl.col("_line") + 0.85 * shift / pl.len().over("_line").max())
    for number, kind in enumerate(kinds):
        look, own = SERIES[number % len(SERIES)], drawn.filter(_kind=number)
        hollow = pl.col("ci_low").is_null() | (
            pl.col("verdict").eq_missing("not identified") if "verdict" in own else False
        )
        for chosen, fill in ((~hollow, look["color"]), (hollow, "white")):
            part = own.filter(chosen)
            draw_intervals(ax, part["_y"].to_numpy(), part, across=True, mfc=fill, ms=4, **look)
        if series and own.height:
            ax.plot([], [], ms=4, label=names.get(str(kind)) or label(kind, 40), **look)
        if baseline:
            ax.plot(
                *without_handfuls(own).drop_nulls("estimate")["baseline", "_y"],
                "|",
                color=GREY,
                ms=7,
                mew=1.4,
                zorder=1,
            )
        small: dict[str, Any] = {"transform": ax.get_yaxis_transform(), "va": "center", "size": 6, "color": GREY}
        for y, count in own.select("_y", n).iter_rows() if n in own.columns else ():
            ax.text(1.02, y, f"{count:,}", **small)
        for y in without_handfuls(own).filter(pl.col("estimate").is_null())["_y"]:
            ax.text(0.98, y, "too few cases", ha="right", style="italic", **small)
    if n in table.columns:
        ax.text(1.02, 1, "n", transform=ax.transAxes, size=6, color=GREY, style="italic")
    ax.set_yticks(np.arange(len(lines)), [names.get(line) or label(line, 60) for line in lines])
    ax.set_ylim(len(lines) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.set_xlabel("Estimate, with 95% interval")
    stamp_if_simulated(ax, table)
    return ax


def _levels(column: pl.Series) -> list[Any]:
    if isinstance(column.dtype, pl.Enum):
        return column.dtype.categories.to_list()
    return column.unique(maintain_order=True).to_list()
