"""Corpora side by side."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
from matplotlib.axes import Axes

from turncoat.datasets.catalog import TITLES
from turncoat.plot.style import (
    BLUE,
    GREY,
    PAGE,
    SKY,
    as_percent,
    draw_intervals,
    label,
    stamp_if_simulated,
    styled,
)


@styled
def overview(table: pl.DataFrame, *, axes: Sequence[Axes] | None = None) -> Sequence[Axes]:
    """Draw :func:`turncoat.overview` on four axes: games, volume, message length and good's wins."""
    if axes is None:
        size = (PAGE, 1.15 + 0.36 * table.height)
        axes = list(plt.subplots(1, 4, sharey=True, figsize=size, width_ratios=(1.15, 1.1, 0.9, 1.25))[1])
    games, volume, length, wins = axes
    rows = np.arange(table.height)
    games.set_yticks(rows, [_name(row) for row in table.iter_rows(named=True)])
    for ax in axes:
        ax.set_ylim(table.height - 0.5, -0.5)
        ax.tick_params(axis="y", length=0)
    _paired_bars(games, {"games": table["games"], "independent groups": table["clusters"]})
    games.set(title="a  Games")
    _paired_bars(volume, {"messages": table["speech"], "decided votes": table["votes"]})
    volume.set(title="b  Talk and votes")

    quartiles = table.select(estimate="words_median", ci_low="words_q1", ci_high="words_q3")
    draw_intervals(length, rows, quartiles, across=True)
    length.set(title="c  Length", xlabel="Words a message:\nmedian, quartiles", xlim=(0, None))

    wins.axvline(0.5, color=GREY, linestyle=":", linewidth=0.8)
    draw_intervals(wins, rows, table, across=True)
    for row, (won, finished) in enumerate(table.select("good_wins", "finished").iter_rows()):
        wins.text(1.03, row, f"{won}/{finished}" if finished else "none ends", va="center", size=7)
    wins.set(
        title="d  Good wins",
        xlabel="Share of finished games,\nwith 95% interval",
        xlim=(0, 1),
        xticks=(0, 0.5, 1),
    )
    as_percent(wins.xaxis)
    stamp_if_simulated(games, table)
    return axes


def _name(row: dict[str, Any]) -> str:
    humans = row["human_seats"]
    who = "" if humans is None else ", agents" if humans == 0 else ", people" if humans == row["seats"] else ", mixed"
    return TITLES.get(row["corpus"]) or f"{label(row['corpus'])}\n{label(row['game_type'].title())}{who}"


def _paired_bars(ax: Axes, counts: dict[str, pl.Series]) -> None:
    for shift, colour, (name, values) in zip((-0.19, 0.19), (BLUE, SKY), counts.items(), strict=True):
        bars = ax.barh(np.arange(len(values)) + shift, values.to_list(), height=0.36, color=colour, label=name)
        ax.bar_label(bars, [f"{value:,}" for value in values], padding=2, size=6.5)
    ax.set_xlim(0, 1.45 * max(1, *(count for values in counts.values() for count in values)))
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)
    ax.legend(loc="upper left", bbox_to_anchor=(-0.04, 0.0), borderaxespad=0.2, handlelength=1, fontsize=7)
