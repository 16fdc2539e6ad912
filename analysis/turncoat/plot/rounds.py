"""A share as it moves from round to round."""

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from turncoat.errors import NotAnswerable
from turncoat.plot.style import (
    SERIES,
    as_percent,
    axes_or_new,
    draw_intervals,
    label,
    stamp_if_simulated,
    styled,
    without_handfuls,
)


@styled
def shares_along(table: pl.DataFrame, x: str = "round", *, series: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw ``estimate`` with its interval against a column of whole numbers, with a line for each of ``series``."""
    table = without_handfuls(table).drop_nulls("estimate")
    if table.is_empty():
        raise NotAnswerable("No share has enough cases to draw.")
    ax = axes_or_new(ax)
    parts = table.partition_by(series) if series else [table]
    for number, part in enumerate(parts):
        look = SERIES[number % len(SERIES)]
        places = part[x].to_numpy() + 0.1 * (number - (len(parts) - 1) / 2)
        name = label(part[series][0], 30) if series else None
        ax.plot(places, part["estimate"], linewidth=0.8, ms=3.5, label=name, **look)
        draw_intervals(ax, places, part, ms=3.5, **look)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    sizes = sorted({f"{n:,}" for n in (min(table["n"]), max(table["n"]))}, key=lambda n: (len(n), n))
    ax.set(xlabel=f"{x.replace('_', ' ').capitalize()} (n = {' to '.join(sizes)})", ylim=(0, None))
    ax.set_ylim(top=min(ax.get_ylim()[1], 1))
    as_percent(ax.yaxis)
    stamp_if_simulated(ax, table)
    return ax
