"""A claim's way through a game."""

from typing import Any

import polars as pl
from matplotlib.axes import Axes

from turncoat.plot.style import (
    BLUE,
    GREY,
    INK,
    PAGE,
    PALE,
    VERMILION,
    axes_or_new,
    label,
    stamp_if_simulated,
    styled,
)

_ACTS: dict[str | None, tuple[str, dict[str, Any]]] = {
    None: ("other talk", {"marker": "|", "color": "#999999", "ms": 5, "mew": 0.8}),
    "origin": ("first statement", {"marker": "*", "color": INK, "ms": 10, "mew": 0}),
    "repeat": ("repeat", {"marker": "o", "color": VERMILION, "ms": 4.5, "mec": "white", "mew": 0.3}),
    "challenge": ("challenge", {"marker": "x", "color": BLUE, "ms": 5, "mew": 1.3}),
}


@styled
def claim_timeline(timeline: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw :func:`turncoat.hallucination.timeline`: a line for each speaker, and a mark for each utterance."""
    speakers = timeline.select("seat", "speaker", "role", "team").unique().sort("seat").with_row_index("line")
    ax = axes_or_new(ax, PAGE, 1.1 + 0.24 * speakers.height)
    marks = timeline.join(speakers.select("speaker", "line"), on="speaker")
    for act, (name, look) in _ACTS.items():
        rows = marks.filter(pl.col("act").eq_missing(act))
        ax.plot(rows["turn"], rows["line"], linestyle="none", label=f"{name} ({rows.height})", zorder=3, **look)
    for now, start in timeline.group_by("round", maintain_order=True).agg(pl.col("turn").min()).iter_rows():
        if start > 0:
            ax.axvline(start - 0.5, color=GREY, linewidth=0.6, linestyle=":")
        ax.text(start + 0.3, -0.85, f"Round {now}", size=7, va="center")
    names = [
        label(player) + (f" ({', '.join(label(fact) for fact in facts if fact)})" if any(facts) else "")
        for player, *facts in speakers.select("speaker", "role", "team").iter_rows()
    ]
    ax.set_yticks(speakers["line"], names)
    ax.grid(axis="y", color=PALE, linewidth=0.5)
    ax.tick_params(axis="y", length=0)
    ax.margins(x=0.015)
    ax.set(ylim=(speakers.height - 0.5, -1.3), xlabel="Utterances since the first statement")
    ax.legend(ncols=4, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0.1, handletextpad=0.1)
    stamp_if_simulated(ax, timeline)
    return ax
