"""A claim's tree of possible transmission."""

from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from turncoat.errors import InputError, NotAnswerable
from turncoat.plot.style import (
    BLUE,
    COLUMN,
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

_REPEAT, _WITH_VOTE = pl.col("act") == "repeat", pl.col("spoken_as") == "vote_reason"
_OWN = pl.col("route") == "own"
_ADOPTS = _REPEAT & ~_OWN & ~pl.col("second_origin")
_MARKS: dict[str, tuple[pl.Expr, dict[str, Any]]] = {
    "origin": (pl.col("act") == "origin", {"marker": "*", "color": INK, "ms": 11, "mew": 0}),
    "second origin": (pl.col("second_origin"), {"marker": "*", "color": INK, "mfc": "white", "ms": 10, "mew": 0.8}),
    "adopts": (_ADOPTS, {"marker": "o", "color": VERMILION, "ms": 6, "mew": 0}),
    "says it again": (_OWN, {"marker": "o", "color": VERMILION, "mfc": "white", "ms": 3.5, "mew": 0.9}),
    "with a vote": (
        (pl.col("act") != "challenge") & _WITH_VOTE,
        {"marker": "s", "color": INK, "mfc": "none", "ms": 7.5, "mew": 0.5},
    ),
    "challenges": (pl.col("act") == "challenge", {"marker": "x", "color": BLUE, "ms": 5, "mew": 1.3}),
}


@styled
def claim_tree(tree: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw one claim of :func:`turncoat.hallucination.diffusion_trees`, with a line for each speaker.

    A branch runs from a statement to a player who could have had the claim from it. It is dashed where that can
    only have been through notes.
    """
    if tree.is_empty():
        raise NotAnswerable("There is no claim to draw.")
    if (claims := tree["claim_id"].n_unique()) > 1:
        raise InputError(f"This table has {claims} claims. Draw one, as in tree.filter(claim_id=...).")
    lines = {speaker: line for line, speaker in enumerate(_in_branch_order(tree))}
    ax = axes_or_new(ax, PAGE, 1.1 + 0.22 * len(lines))
    tree = tree.with_columns(line=pl.col("speaker").replace_strict(lines, return_dtype=pl.Int64))
    places = {ref: (turn, line) for ref, turn, line in tree.select("ref", "turn", "line").iter_rows()}
    for ref, parent_ref, route in tree.filter(_ADOPTS).select("ref", "parent_ref", "route").iter_rows():
        (start, above), (end, below) = places[parent_ref], places[ref]
        dashes = "--" if route == "notes" else "-"
        ax.plot([start, start, end], [above, below, below], dashes, color=INK, linewidth=0.8, zorder=2)
    for name, (chosen, look) in _MARKS.items():
        if (rows := tree.filter(chosen)).height:
            ax.plot(rows["turn"], rows["line"], linestyle="none", label=f"{name} ({rows.height})", zorder=3, **look)
    for now, start in tree.group_by("round", maintain_order=True).agg(pl.min("turn")).iter_rows():
        if tree["round"].n_unique() in range(2, 7):
            ax.text(start, -0.9, f"R{now}", size=6.5, color=GREY, ha="center", va="center")
    facts = {speaker: rest for speaker, *rest in tree.select("speaker", "role", "team").iter_rows()}
    names = [
        label(player)
        + (
            f" ({', '.join(label(fact.replace('_', ' ')) for fact in facts[player] if fact)})"
            if any(facts[player])
            else ""
        )
        for player in lines
    ]
    ax.set_yticks(list(lines.values()), names)
    ax.grid(axis="y", color=PALE, linewidth=0.5)
    ax.tick_params(axis="y", length=0)
    span = max(tree["turn"].to_list()) or 1
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlim=(-0.025 * span, 1.025 * span), ylim=(len(lines) - 0.4, -1.3))
    ax.set_xlabel("Utterances since the first statement")
    ax.legend(
        ncols=len(_MARKS) if ax.figure.bbox.width > COLUMN * 1.5 * ax.figure.dpi else 3,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        borderaxespad=0,
        handletextpad=0,
        columnspacing=0.5,
        fontsize=7,
    )
    stamp_if_simulated(ax, tree)
    return ax


def _in_branch_order(tree: pl.DataFrame) -> list[str]:
    """Each adopter comes under their source, so that branches seldom cross. Mere challengers come last."""
    paths: dict[str, tuple[int, ...]] = {}
    asserted = tree.filter(pl.col("act") != "challenge", ~_OWN)
    for number, (speaker, parent) in enumerate(asserted.select("speaker", "parent").iter_rows()):
        paths[speaker] = (*paths.get(parent, ()), number)
    return list(dict.fromkeys([*sorted(paths, key=paths.__getitem__), *tree["speaker"]]))
