"""One cascade as a story, with time across and players down."""

import textwrap
from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from turncoat.errors import InputError
from turncoat.plot.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PAGE,
    PALE,
    VERMILION,
    axes_or_new,
    distinct_labels,
    label,
    stamp_if_simulated,
    styled,
)

_HOLLOW = {"mfc": "white", "mew": 1.0}
# Each act's words in the legend, and its look. Shape and fill tell them apart without colour.
_ACTS: dict[str, tuple[str, dict[str, Any]]] = {
    "accuses": ("accuses", {"marker": "v", "color": VERMILION, "ms": 7}),
    "defends": ("defends", {"marker": "^", "color": BLUE, "ms": 6.5, **_HOLLOW}),
    "speaks": ("the target speaks", {"marker": "|", "color": GREY, "ms": 7, "mew": 1.5}),
    "nominates": ("nominates", {"marker": "*", "color": INK, "ms": 9, "mew": 0}),
    "turns to suspect": (
        "comes to suspect, in private",
        {"marker": "o", "color": ORANGE, "mec": INK, "ms": 5.5, "mew": 0.6},
    ),
    "votes against": ("votes against the target", {"marker": "s", "color": INK, "ms": 6}),
    "votes otherwise": ("votes otherwise", {"marker": "s", "color": INK, "ms": 5.5, **_HOLLOW}),
    "rejects their party": ("rejects a party with the target", {"marker": "D", "color": INK, "ms": 5}),
    "approves their party": ("approves a party with the target", {"marker": "D", "color": INK, "ms": 4.5, **_HOLLOW}),
    "is eliminated": ("is eliminated", {"marker": "X", "color": INK, "ms": 8, "mew": 0}),
    "takes this side": ("takes this side", {"marker": "s", "color": VERMILION, "ms": 6}),
    "takes another": ("takes another", {"marker": "s", "color": BLUE, "ms": 5.5, **_HOLLOW}),
}
_BELIEFS = ("already suspects", "turns to suspect", "stops suspecting")
_MOST_PLAYERS, _NAME_SIZE = 30, 7.5


@styled
def cascade_story(story: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw :func:`turncoat.groupthink.cascade_story`: who accused, whose private belief turned, and the votes.

    The target is on top, and then come the players in the order in which they took the cascade's side, 30 at most.
    A band runs for as long as the target is a player's top suspect. Teams are on the right, where they are known.
    """
    if not isinstance(story, pl.DataFrame) or "step" not in story or story["episode_id"].n_unique() != 1:
        raise InputError("Give the table of one episode, from tc.groupthink.cascade_story(corpus).")
    episode, everyone = story.row(0, named=True), _in_order(story)
    players = everyone.head(_MOST_PLAYERS).with_row_index("line")
    marks = story.drop_nulls("step").join(players.select("player", "line"), on="player", maintain_order="left")
    alone, ax = ax is None, axes_or_new(ax, PAGE, max(2.7, 1.5 + 0.21 * players.height))
    short = distinct_labels(everyone["player"], 24 if _inches(ax)[0] > 4 else 14)
    names = _name_players(ax, players, short)
    width, steps = _inches(ax)[0], story["step"].drop_nulls().to_numpy().max()
    # In a long round, smaller marks stay apart.
    scale = min(1.0, max(0.55, 11 * width / steps))
    for act, (words, look) in _ACTS.items():
        if (own := marks.filter(act=act)).height:
            ax.plot(own["step"], own["line"], ls="none", label=words, zorder=3, **look | {"ms": scale * look["ms"]})
        if act == "turns to suspect":
            _draw_beliefs(ax, marks, steps + 0.7)
    ticks = MaxNLocator(max(2, int(1.5 * width)), integer=True, steps=[1, 2, 5, 10]).tick_values(0, steps)
    ax.set_xticks([tick for tick in ticks if 1 <= tick <= steps])
    shown = f" ({players.height} of {everyone.height:,} players)" * (players.height < everyone.height)
    ax.set(xlim=(0.5 - steps / 60, 0.7 + steps + steps / 60), xlabel=f"Events in order{shown}")
    _draw_heading(ax, _title(episode, short), 1 / scale)
    height = _inches(ax)[1]
    for name in names:
        name.set_fontsize(min(_NAME_SIZE, 0.75 * 72 * height / players.height))
    stamp_if_simulated(ax, story)
    for stamp in ax.figure.texts if alone else ():
        # Long names reach the middle of the figure.
        stamp.set(transform=ax.transAxes, fontsize=4.5 * width)
    return ax


def _inches(ax: Axes) -> tuple[float, float]:
    """The width and height that the layout leaves to the axes."""
    figure = ax.get_figure(root=True)
    if figure and (layout := figure.get_layout_engine()):
        layout.execute(figure)
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def _draw_heading(ax: Axes, title: str, markerscale: float) -> None:
    """The legend has as many columns as fit, and the title stands on it in as few lines as fit."""
    spacing: dict[str, Any] = {"handlelength": 1.2, "handletextpad": 0.5, "columnspacing": 1.2, "labelspacing": 0.3}
    place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0}
    for columns in (4, 3, 2, 1):
        box = ax.legend(ncols=columns, markerscale=markerscale, fontsize=7, **place, **spacing).get_window_extent()
        if box.width <= ax.bbox.width:
            break
    for letters in range(len(title), 8, -4):
        drawn = ax.set_title(textwrap.fill(title, letters), pad=6 + 72 * box.height / ax.figure.dpi)
        if drawn.get_window_extent().width <= ax.bbox.width:
            break


def _in_order(story: pl.DataFrame) -> pl.DataFrame:
    side = story["side"][0]
    joins = {"accuse": "accuses", "defend": "defends", "eliminate": "votes against", "spare": "votes otherwise"}
    players = story.group_by("player", maintain_order=True).agg(
        pl.col("team").first(),
        is_target=(pl.col("player").first() == pl.col("target").first()).fill_null(False) & (side in joins),
        joined=pl.col("step").filter(act=joins.get(side, "takes this side")).min(),
    )
    return players.sort(~pl.col("is_target"), "joined", nulls_last=True, maintain_order=True)


def _draw_beliefs(ax: Axes, marks: pl.DataFrame, end: float) -> None:
    beliefs = marks.filter(pl.col("act").is_in(_BELIEFS))
    spells = beliefs.with_columns(until=pl.col("step").shift(-1).over("player").fill_null(end))
    if (spells := spells.filter(pl.col("act") != "stops suspecting")).height:
        look: dict[str, Any] = {"color": ORANGE, "alpha": 0.35, "linewidth": 7, "zorder": 2}
        ax.hlines(spells["line"], spells["step"], spells["until"], label="suspects the target most", **look)


def _name_players(ax: Axes, players: pl.DataFrame, short: dict[str, str]) -> list[Text]:
    """Names go on the left and teams on the right."""
    ax.set_yticks(players["line"], [short[player] for player in players["player"]])
    names = ax.get_yticklabels()
    ax.set_ylim(players.height - 0.4, -0.6)
    ax.grid(axis="y", color=PALE, linewidth=0.5)
    ax.set_axisbelow(True)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    if players["is_target"][0]:
        ax.axhspan(-0.5, 0.5, color=PALE, alpha=0.5, linewidth=0, zorder=0)
        names[0].set_fontweight("bold")
    for line, team in players.drop_nulls("team").select("line", "team").iter_rows():
        look: dict[str, Any] = {"color": VERMILION, "weight": "bold"} if team == "evil" else {"color": GREY}
        place = ax.get_yaxis_transform()
        names.append(ax.annotate(label(team, 10), (1, line), (4, 0), place, "offset points", va="center", **look))
    return names


def _title(episode: dict[str, Any], short: dict[str, str]) -> str:
    side, target = episode["side"], short.get(episode["target"]) or label(episode["target"], 20)
    count = f"{episode['size']:,} of {episode['eligible']:,}"
    if side == "answer":
        truth = {True: ", which is right", False: ", which is wrong", None: ""}[episode["right"]]
        return f"{count} come to answer {target}{truth}"
    if side in ("yes", "no"):
        return f"Round {episode['round']}: {count} vote {side}"
    verb = {"eliminate": "vote against", "spare": "vote to spare"}.get(side, side)
    truth = {True: "who is innocent", False: "who is evil", None: "whose team is unknown"}[episode["innocent"]]
    return f"Round {episode['round']}: {count} {verb} {target}, {truth}"
