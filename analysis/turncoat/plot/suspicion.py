"""The chance of accusing after so many accusers, beside its twins."""

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from turncoat.plot.style import BLUE, GREY, VERMILION, axes_or_new, draw_intervals, stamp_if_simulated, styled


@styled
def suspicion_spread(table: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw :func:`turncoat.suspicion_spread`: the curve with 95% intervals, the shuffled order and no copying."""
    ax = axes_or_new(ax, height=2.9)
    heard = table["earlier_accusers"].to_numpy()
    real, mixed, alone = (table[name].cast(pl.Float64).to_numpy() for name in ("estimate", "baseline", "no_copying"))
    ax.plot(heard, real, color=BLUE, marker="o", label="As played, with 95% interval", zorder=3)
    ax.plot(heard, mixed, "s--", color=VERMILION, mfc="none", ms=7, lw=0.9, label="Speeches shuffled")
    ax.plot(heard, alone, "^:", color=GREY, label="No copying (simulated)")
    draw_intervals(ax, heard, table, zorder=3)
    rows = table.select("earlier_accusers", "or_more", "n").rows()
    ax.set_xticks(heard, [f"{count}{'+' * more}\n{_short(n)}" for count, more, n in rows])
    ax.set_xlim(-0.4, heard.max() + 0.4)
    ax.set_ylim(0, min(1.04, 1.1 * ax.get_ylim()[1]))
    ax.set(xlabel="Earlier accusers heard\n(below: n, the chances to accuse)", ylabel="Chance of accusing the player")
    ax.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, labelspacing=0.3)
    stamp_if_simulated(ax, table)
    return ax


def _short(n: int) -> str:
    return f"{n / 1e6:.1f}M" if n >= 1e6 else f"{n / 1e3:.0f}k" if n >= 1e4 else f"{n:,}"
