"""The curves of trials: conformity against the number of peers, and an error along a chain."""

import matplotlib.pyplot as plt
import polars as pl
from matplotlib.axes import Axes

from turncoat.errors import NotAnswerable
from turncoat.groupthink.conforming import SURENESS
from turncoat.plot.style import (
    COLUMN,
    SERIES,
    as_percent,
    axes_or_new,
    draw_intervals,
    label,
    stamp_if_simulated,
    styled,
    without_handfuls,
)

_SURENESS = {"all": "All", "sure": "Sure", "unsure": "Unsure", "guessing or wrong": "Guessing or wrong"}
_FIRST = {"wrong": "Wrong", "wrong_with_fact": "Wrong, with an invented fact"}
_LEVELS = (pl.col("estimate", "ci_low", "ci_high") + pl.col("baseline")).clip(0, 1)


@styled
def conformity_curve(table: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw :func:`turncoat.groupthink.conformity_curve`, with a line for each sureness, or else for each cure.

    Intervals are those of the rise over ``alone``. Several experiments get a panel each, unless ``ax`` is given.
    """
    for own, panel in _panels(table, ax):
        _conformity(own, panel)
    return panel


def _conformity(table: pl.DataFrame, ax: Axes) -> None:
    if table["cure"].n_unique() > 1:
        cures = table.filter(sureness="all").sort(pl.col("cure") != "none", maintain_order=True)
        title, lines = "Cure", {label(rows["cure"][0]).capitalize(): rows for rows in cures.partition_by("cure")}
    else:
        title = "Questions, by how sure of the truth alone"
        lines = {_SURENESS[name]: table.filter(sureness=name) for name in ("all", *SURENESS)}
    arms = table.unique("peers", maintain_order=True).sort("as_note", "right_peers", "wrong_peers")
    is_dose = (pl.col("right_peers") == 0) & ~pl.col("as_note")
    for number, (name, rows) in enumerate(lines.items()):
        if rows.is_empty():
            continue
        look, shift = (
            SERIES[(number + 2) % 3 if number < 3 else number],
            0.02 * (3 + arms.height / 2) * (number - (len(lines) - 1) / 2),
        )
        places = {arm: place + shift for place, arm in enumerate(arms["peers"], 1)}
        rows = without_handfuls(rows).with_columns(_LEVELS, x=pl.col("peers").replace_strict(places)).sort("x")
        dose, words = rows.filter(is_dose), f"{name} (n = {max(rows['n']):,})"
        ax.plot([shift, *dose["x"]], [rows["baseline"][0], *dose["estimate"]], lw=0.8, ms=3.5, label=words, **look)
        draw_intervals(ax, rows["x"].to_numpy(), rows, ms=3.5, **look)
    names = [_arm(*row) for row in arms.select("wrong_peers", "right_peers", "as_note").rows()]
    ax.set_xticks(range(len(names) + 1), ["Alone", *names], size=6.5)
    _finish(ax, table, "Peers who answer first", title)


def _arm(wrong: int, right: int, as_note: bool) -> str:
    parts = [f"{count}\n{side}" for count, side in ((wrong, "wrong"), (right, "right")) if count]
    if len(parts) == 2:
        parts[1] = f"+{right} right"
    return "\n".join([*parts, *["as notes"] * as_note])


@styled
def error_reach(table: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw :func:`turncoat.groupthink.error_reach`, with a line for each first answer.

    Intervals are those of the rise over the control. Several experiments get a panel each, unless ``ax`` is given.
    """
    for own, panel in _panels(table, ax):
        control = min(own["control"])
        rows = without_handfuls(own.filter(control=control)).with_columns(_LEVELS)
        for number, part in enumerate(rows.partition_by("first_answer")):
            look, places = SERIES[number], part["place"].to_numpy() + 0.08 * (2 * number - 1)
            panel.plot(places, part["estimate"], lw=0.8, ms=3.5, label=_FIRST[part["first_answer"][0]], **look)
            draw_intervals(panel, places, part, ms=3.5, **look)
        panel.plot(part["place"], part["baseline"], lw=0.8, ms=3.5, label=control.capitalize(), **SERIES[2])
        panel.set_xticks(part["place"])
        _finish(panel, own, f"Place in the chain (n = {max(rows['n']):,} chains a line)", "The first answer is")
    return panel


def _panels(table: pl.DataFrame, ax: Axes | None) -> list[tuple[pl.DataFrame, Axes]]:
    parts = table.partition_by("experiment", "model")
    if not parts or (ax and len(parts) > 1):
        raise NotAnswerable("One panel shows one experiment on one model. Filter the table, or leave out ax.")
    if len(parts) == 1:
        return [(table, axes_or_new(ax, 1.4 * COLUMN, 3.6))]
    figure = plt.figure(figsize=(2.2 * COLUMN, 3.6 * (rows := (len(parts) + 1) // 2)))
    return [(part, figure.add_subplot(rows, 2, place)) for place, part in enumerate(parts, 1)]


def _finish(ax: Axes, table: pl.DataFrame, xlabel: str, legend: str) -> None:
    title = f"{label(table['experiment'][0])}: {label(table['model'][0].rpartition('/')[2], 30)}"
    ax.set(title=title, xlabel=xlabel, ylabel="Probability of the wrong answer", ylim=(0, 1))
    as_percent(ax.yaxis)
    small = {"fontsize": 6.5, "title_fontsize": 7, "columnspacing": 0.8, "handlelength": 1.2, "handletextpad": 0.4}
    ax.legend(title=legend, loc="upper center", bbox_to_anchor=(0.5, -0.28), ncols=2, **small)
    stamp_if_simulated(ax, table)
