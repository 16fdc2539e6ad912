"""The chance of accusing after so many accusers, beside its twins."""

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from turncoat.errors import InputError
from turncoat.plot.style import (
    BLUE,
    COLUMN,
    VERMILION,
    axes_or_new,
    draw_intervals,
    stamp_if_simulated,
    styled,
    without_handfuls,
)


@styled
def suspicion_spread(table: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw :func:`turncoat.suspicion_spread`: the curve with 95% intervals, the shuffled order and no copying."""
    if not isinstance(table, pl.DataFrame) or "no_copying" not in table or table.is_empty():
        raise InputError("Give the table of tc.suspicion_spread(corpus).")
    ax = axes_or_new(ax, max(COLUMN, 0.9 + 0.42 * table.height), 3.0)
    heard = table["earlier_accusers"].to_numpy()
    real, mixed, alone = (
        without_handfuls(table)[name].cast(pl.Float64).to_numpy() for name in ("estimate", "baseline", "no_copying")
    )
    ax.plot(heard, real, color=BLUE, marker="o", label="As played, with 95% interval", zorder=3)
    ax.plot(heard, mixed, "s--", color=VERMILION, mfc="none", ms=7, lw=0.9, label="Speeches shuffled")
    ax.plot(heard, alone, "o-", color="#C4C4C4", lw=5, ms=7, mew=0, label="No copying (simulated)", zorder=1)
    draw_intervals(ax, heard, table, zorder=3)
    rows = table.select("earlier_accusers", "or_more", "n").rows()
    ax.set_xticks(heard, [f"{count}{'+' * more}\n{_short(n)}" for count, more, n in rows])
    ax.set_xlim(-0.4, heard.max() + 0.4)
    # From the data of every panel that shares this scale, since an earlier one has fixed the limits.
    top = max(panel.dataLim.y1 for panel in ax.get_shared_y_axes().get_siblings(ax))
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, min(1, max(0.01, 1.05 * top)))
    ax.set(yticks=ticks, ylim=(0, ticks[-1]))
    ax.set(xlabel="Earlier accusers heard\n(below: n, the chances to accuse)", ylabel="Chance of accusing the player")
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, labelspacing=0.3)
    stamp_if_simulated(ax, table)
    return ax


def _short(n: int) -> str:
    return f"{n / 1e6:.1f}M" if n >= 1e6 else f"{n / 1e3:.0f}k" if n >= 1e4 else f"{n:,}"
