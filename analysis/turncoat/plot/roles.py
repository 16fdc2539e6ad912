"""An observer's probabilities: how they move in one game, and whether they can be believed."""

from collections.abc import Sequence

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.plot.style import (
    COLUMN,
    GREY,
    SERIES,
    as_percent,
    axes_or_new,
    draw_intervals,
    label,
    stamp_if_simulated,
    styled,
)

_NAMES = {"evil": "evil", "merlin": "Merlin"}
_ROWS_OF_TEXT = 8


@styled
def role_calibration(table: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw the table of :func:`turncoat.roles.calibration`. A calibrated observer lies on the diagonal."""
    ax = axes_or_new(ax, COLUMN, COLUMN)
    ax.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=0.8)
    for (role, name), look in zip(_NAMES.items(), (SERIES[1], SERIES[0]), strict=True):
        if (own := table.filter(role=role)).height:
            draw_intervals(ax, own["baseline"].to_numpy(), own, ms=3.5, label=name, **look)
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="Probability given", ylabel="Share who hold the role")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(2))
        as_percent(axis)
    ax.text(0.98, 0.02, f"n = {table.filter(role='evil')['n'].sum():,}", ha="right", size=6, color=GREY)
    ax.legend(loc="upper left", handletextpad=0, borderaxespad=0)
    stamp_if_simulated(ax, table)
    return ax


@styled
def role_probabilities(
    table: pl.DataFrame,
    game_id: str | None = None,
    *,
    role: str = "evil",
    marked: Sequence[str] = (),
    ax: Axes | None = None,
) -> Axes:
    """One game of :func:`turncoat.roles.infer`, as a grid of players by rounds.

    Parameters
    ----------
    game_id : str, optional
        By default the table's first game.
    role : {"evil", "merlin"}
    marked : sequence of str
        Players whose names get a star, such as those who truly hold the role.
    """
    if role not in _NAMES:
        raise unknown("role", role, _NAMES)
    if table.is_empty():
        raise InputError("The table of probabilities is empty.")
    game_id = table["game_id"][0] if game_id is None else game_id
    if game_id not in table["game_id"]:
        raise unknown("game", game_id, table["game_id"].unique(maintain_order=True))
    game = table.filter(game_id=game_id).drop_nulls(f"p_{role}")
    if game.is_empty():
        raise NotAnswerable("Only Avalon has a Merlin.")
    grid = game.sort("round", maintain_order=True).pivot("round", index="player", values=f"p_{role}")
    values = grid.drop("player").to_numpy()
    ax = axes_or_new(ax, COLUMN, 0.9 + 0.22 * grid.height)
    image = ax.imshow(values, cmap="Oranges" if role == "evil" else "Blues", vmin=0, vmax=1, aspect="auto")
    if values.shape[1] <= _ROWS_OF_TEXT:
        for y, row in enumerate(values):
            for x, value in enumerate(row):
                ink = "white" if value > 0.65 else "black"
                ax.text(x, y, f"{value:.0%}", ha="center", va="center", size=6.5, color=ink)
    else:
        as_percent(ax.figure.colorbar(image, ax=ax).ax.yaxis)
    step = 1 + values.shape[1] // 12
    ax.set_xticks(range(0, values.shape[1], step), grid.columns[1::step])
    ax.set_yticks(range(grid.height), [f"{'★ ' * (name in marked)}{label(name)}" for name in grid["player"]])
    ax.set(xlabel="After round", title=f"Chance of being {_NAMES[role]}")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    stamp_if_simulated(ax, game)
    return ax
