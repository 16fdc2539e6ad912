"""Private beliefs around an accusation, with its placebo."""

import polars as pl
from matplotlib.axes import Axes

from turncoat.errors import NotAnswerable
from turncoat.inference.results import Result
from turncoat.plot.style import (
    BLUE,
    COLUMN,
    GREY,
    INK,
    SKY,
    as_percent,
    axes_or_new,
    draw_intervals,
    stamp_if_simulated,
    styled,
    without_handfuls,
)

_MOMENTS = {
    -2: "one speech\nearlier",
    -1: "just\nbefore",
    0: "just\nafter",
    1: "one\nlater",
    2: "two\nlater",
    3: "three\nlater",
}


@styled
def belief_shifts(table: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw how many listeners suspect the accused most, from before the placebo to three speeches after the accusation.

    The two speeches are shaded, and each says how many of those who did not yet hold the target turned at it.
    Later points rest on fewer listeners, since the talk ends, and include what later accusers add.
    """
    first = table.filter(design="first accusation").row(0, named=True)
    course = without_handfuls(table).drop_nulls(["lag", "estimate"]).sort("lag")
    if first["estimate"] is None or course.is_empty():
        raise NotAnswerable(first["reason"] if first["estimate"] is None else "Too few listeners were asked to draw.")
    ax = axes_or_new(ax, 1.5 * COLUMN, 3.0)
    speeches = ((-2, "Placebo:\nthe speech\nbefore", "baseline", GREY), (-1, "First\naccusation\n", "observed", SKY))
    for start, name, column, colour in speeches:
        ax.axvspan(start, start + 1, color=colour, alpha=0.16 if colour == GREY else 0.3, lw=0)
        words = f"{name}\n{first[column]:.1%} turn"
        ax.text(
            start + 0.5, 0.98, words, transform=ax.get_xaxis_transform(), ha="center", va="top", size=7.5, color=INK
        )
    ax.text(0.15, 0.98, _difference(first), transform=ax.get_xaxis_transform(), va="top", size=7.5, color=INK)
    ax.plot(course["lag"], course["estimate"], color=BLUE)
    draw_intervals(ax, course["lag"].to_numpy(), course)
    ax.set_xticks(course["lag"], [f"{_MOMENTS[lag]}\nn = {n:,}" for lag, n in course.select("lag", "n").iter_rows()])
    highest = course.select(pl.max_horizontal("estimate", "ci_high").max()).item()
    # The top third is kept clear for the words.
    ax.set(xlim=(-2.35, 3.35), ylim=(0, 1.5 * max(highest, 0.1)))
    ax.set_yticks([tick for tick in ax.get_yticks() if tick <= min(1, ax.get_ylim()[1])])
    ax.set_xlabel("When listeners were asked, in speeches from the accusation")
    ax.set_ylabel("Listeners whose top suspect is\nthe accused, with 95% interval")
    as_percent(ax.yaxis)
    stamp_if_simulated(ax, table)
    return ax


def _difference(first: Result) -> str:
    low, high = first["ci_low"], first["ci_high"]
    interval = "No interval" if low is None else f"95% interval {100 * low:+.1f} to {100 * high:+.1f}"
    games = f"{first['n_games']:,} game{'s' * (first['n_games'] != 1)}"
    return f"Difference: {100 * first['estimate']:+.1f} points\n{interval}\n{games}; verdict: {first['verdict']}"
