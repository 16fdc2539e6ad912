"""A few estimates as bars, each under its own words, for a figure one column wide."""

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from turncoat.errors import NotAnswerable, unknown
from turncoat.inference.results import NOT_IDENTIFIED
from turncoat.plot.style import (
    BLUE,
    COLUMN,
    GREY,
    INK,
    SKY,
    axes_or_new,
    label,
    stamp_if_simulated,
    styled,
    without_handfuls,
)

_FORMS = {"%": "{:.0%}", "points": "{:+.0%}", "": "{:.2f}"}
_BAR, _BELOW = 0.36, 0.62


@styled
def estimate_bars(
    table: pl.DataFrame, rows: str, *, unit: str = "", baseline: bool = False, ax: Axes | None = None
) -> Axes:
    """Draw ``estimate`` as a bar with its interval, under the words in the column ``rows``.

    As in :func:`estimates`, a bar is hollow where the ``verdict`` is ``not identified``, and a grey stroke marks the
    ``baseline``. ``unit`` is ``%``, ``points`` for a difference of shares, or nothing.
    """
    if unit not in _FORMS:
        raise unknown("unit", unit, _FORMS)
    if table["estimate"].count() == 0:
        raise NotAnswerable("There is no estimate to draw.")
    ax = axes_or_new(ax, COLUMN, 0.6 + 0.32 * table.height)

    def written(value: float, _: object = None) -> str:
        text = _FORMS[unit].format(value) if abs(value) > 1e-9 else "0"
        return (text.removesuffix("%") if unit == "points" else text).replace("-", "−")

    across = ax.get_yaxis_transform()
    for line, row in enumerate(without_handfuls(table).iter_rows(named=True)):
        ax.text(0, line + 0.33, label(row[rows], 60), transform=across, va="baseline", size=7.5)
        if row.get("n") is not None:
            ax.text(
                1, line + _BELOW, f"n = {row['n']:,}", transform=across, ha="right", va="center", size=6, color=GREY
            )
        y, estimate = line + _BELOW, row["estimate"]
        if estimate is None:
            ax.text(0, y, "too few cases", transform=across, va="center", size=7, color=GREY, style="italic")
            continue
        hollow = row.get("verdict") == NOT_IDENTIFIED or row["ci_low"] is None
        ax.barh(y, estimate, _BAR, color="white" if hollow else SKY, edgecolor=BLUE, linewidth=0.9)
        ends = [end for end in (row["ci_low"], row["ci_high"]) if end is not None]
        ax.plot(ends, [y] * len(ends), "|-", color=INK, linewidth=0.9, ms=3, mew=0.9)
        marks = [row["baseline"]] if baseline and row["baseline"] is not None else []
        ax.plot(marks, [y] * len(marks), "|", color="white", ms=10, mew=3)
        ax.plot(marks, [y] * len(marks), "|", color=GREY, ms=11, mew=1.6)
        end = max(0, estimate, *ends, *marks)
        ax.annotate(written(estimate), (end, y), (3, 0), textcoords="offset points", va="center", size=7, weight="bold")
    low, high = min(0, ax.dataLim.x0), max(0, ax.dataLim.x1)
    # The right is kept clear for the numbers.
    ax.set(
        xlim=(low - 0.02 * (high - low) * (low < 0), high + 0.42 * (high - low or 1)), ylim=(table.height, 0), yticks=[]
    )
    ax.vlines(
        [0] * table.height,
        [y + 0.42 for y in range(table.height)],
        [y + 0.85 for y in range(table.height)],
        INK,
        lw=0.6,
    )
    ax.spines["left"].set_visible(False)
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*ax.get_xlim())
    ax.set_xticks([tick for tick in ticks if ax.get_xlim()[0] <= tick <= min(ax.get_xlim()[1], max(1, high))])
    ax.xaxis.set_major_formatter(written)
    stamp_if_simulated(ax, table)
    return ax
