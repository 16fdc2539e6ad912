"""Scores every possible deal against the clues, exactly."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from math import comb

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse, special

from turncoat.roles.clues import EVIL, NOBODY

Array = NDArray[np.float64]
ABOUT_EVIL = pl.col("clue") < len(EVIL)
_CELLS_IN_A_BATCH = 2_000_000


@lru_cache(maxsize=16)
def all_deals(n_players: int, n_evil: int) -> Array:
    """A row for each deal, with 1 for its evil players.

    >>> all_deals(3, 1).tolist()
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
    """
    deals = np.zeros((comb(n_players, n_evil), n_players))
    np.put_along_axis(deals, np.array([*combinations(range(n_players), n_evil)]), 1, axis=1)
    return deals


def batches(
    moments: pl.DataFrame, clues: pl.DataFrame, width: int
) -> Iterator[tuple[Array, pl.DataFrame, pl.DataFrame]]:
    """Whole games with one deck, few enough to fit in memory: their deals, moments and clues.

    ``moments`` are in order within each game, and share ``game_id`` and ``moment`` with the clues.
    """
    shape = ["n_players", "n_evil"]
    sizes = moments.select(shape).unique()
    sizes = sizes.with_columns(cells=pl.Series([width * comb(*deck) for deck in sizes.iter_rows()], dtype=pl.Int64))
    keys = [*shape, "batch"]
    numbered = (
        moments.join(sizes, on=shape, maintain_order="left")
        .with_columns(batch=pl.col("cells").cum_sum().over(shape) // _CELLS_IN_A_BATCH)
        .with_columns(pl.col("batch").first().over("game_id"))
        .with_columns(row=pl.int_range(pl.len()).over(keys), step=pl.int_range(pl.len()).over("game_id"))
    )
    located = clues.join(
        numbered.select("game_id", "moment", "row", *keys), on=["game_id", "moment"], maintain_order="left"
    )
    parts = located.partition_by(keys, as_dict=True)
    for key, part in numbered.partition_by(keys, as_dict=True).items():
        yield all_deals(*key[:2]), part, parts.get(key, located.clear())


def running_totals(deals: Array, moments: pl.DataFrame, clues: pl.DataFrame, column: pl.Expr, width: int) -> Array:
    """For each moment, ``column`` of the clues and deal: the summed value of the clues so far that it makes true."""
    form = ["subject", "group", "least"]
    clues = clues.with_columns(column=column).with_columns(
        subject=pl.when(ABOUT_EVIL).then("subject").otherwise(NOBODY)
    )
    forms = clues.select(form).unique().sort(form)
    clues = clues.join(forms.with_row_index("form"), on=form, maintain_order="left")
    subject, group, least = (forms[name].to_numpy() for name in form)
    members = (group[:, None] >> np.arange(deals.shape[1])) & 1
    holds = (members.astype(float) @ deals.T >= least[:, None]) & ((deals.T[subject] == 1) | (subject < 0)[:, None])
    rows = clues["row"].to_numpy() * width + clues["column"].to_numpy()
    shape = (moments.height * width, forms.height)
    values = sparse.csr_array((clues["value"].to_numpy(), (rows, clues["form"].to_numpy())), shape=shape)
    totals: Array = (values @ holds.astype(float)).reshape(moments.height, width, len(deals))
    steps = moments["step"].to_numpy()
    order = np.argsort(steps, kind="stable")
    for now in np.split(order, np.flatnonzero(np.diff(steps[order])) + 1)[1:]:
        totals[now] += totals[now - 1]
    return totals


def posteriors(moments: pl.DataFrame, clues: pl.DataFrame) -> pl.DataFrame:
    """``p_evil`` and ``p_merlin`` of each ``place`` at each moment, from clues whose values include their weights."""
    tables = []
    for deals, part, own in batches(moments, clues, width=8):
        n_players = deals.shape[1]
        scores = running_totals(deals, part, own.filter(ABOUT_EVIL), pl.lit(0), 1)[:, 0]
        chances = special.softmax(scores, axis=1)
        merlin = np.zeros((part.height, n_players))
        if part["has_merlin"].any():
            scores = running_totals(deals, part, own.filter(~ABOUT_EVIL), pl.col("subject"), n_players)
            given_deal = special.softmax(np.where(deals.T == 1, -np.inf, scores), axis=1)
            merlin = (given_deal * chances[:, None, :]).sum(axis=2)
        # Rounding makes the ties of symmetric players exact.
        tables.append(
            part.select("game_id", "moment", "has_merlin")[np.arange(part.height).repeat(n_players)].with_columns(
                place=np.tile(np.arange(n_players, dtype=np.int64), part.height),
                p_evil=(chances @ deals).ravel().round(10),
                p_merlin=merlin.ravel().round(10),
            )
        )
    return pl.concat(tables).with_columns(pl.when("has_merlin").then("p_merlin")).drop("has_merlin")
