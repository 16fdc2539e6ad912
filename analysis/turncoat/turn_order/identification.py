"""Whether a difference between slots can be put down to the slot."""

import re
from collections.abc import Sequence

import polars as pl
from scipy import special

from turncoat.corpus.bundle import Corpus
from turncoat.features.assignment import is_random

_ASSIGNED = {"seat": "seat", "speaking_slot": "speaking_order", "voting_slot": "voting_order"}
_NEARLY_ALWAYS, _MOSTLY = 0.9, 0.7
_BEYOND_CHANCE = 1e-3
# Among very many games, a slight imbalance is beyond chance and still no reason to refuse.
_LEAST_EXCESS = {"player": 0.5, "role": 0.15, "team": 0.15, "model": 0.15, "absent": 0.5}


def with_turns_from_the_leader(slots: pl.DataFrame) -> pl.DataFrame:
    """Where talk goes round from the leader, a player's slot is their turn, even if they let it pass."""
    leaders = slots.filter(leader_slot=1)
    if leaders.height and (leaders["speaking_slot"] == 1).sum() >= _MOSTLY * leaders.height:
        return slots.with_columns(speaking_slot=pl.coalesce("leader_slot", "speaking_slot"))
    return slots


def in_random_orders(slots: pl.DataFrame, corpus: Corpus, declared: Sequence[str]) -> pl.DataFrame:
    """Where a source records that only some of its games have a random order, the others get no place in it."""
    for predictor, order in _ASSIGNED.items():
        random = is_random(order, declared)
        others = corpus.games.filter(~random, random.any().over("corpus"))["game_id"]
        slots = slots.with_columns(pl.when(~pl.col("game_id").is_in(others.implode())).then(predictor))
    return slots


def follows_seats(slots: pl.DataFrame, predictor: str) -> bool:
    ordered = (
        slots.drop_nulls(predictor).group_by("game_id").agg(same=(pl.col(predictor).diff().drop_nulls() > 0).all())
    )
    return predictor != "seat" and ordered.height > 0 and ordered["same"].sum() >= _NEARLY_ALWAYS * ordered.height


def obstacle(corpus: Corpus, slots: pl.DataFrame, predictor: str, declared: Sequence[str]) -> str | None:
    """Why the predictor's effect is not identified, or None if it is."""
    placed = slots.drop_nulls(predictor).with_columns(absent=pl.when("absent_at_first").then(True))
    name = predictor.replace("_", " ")
    games = corpus.games.join(placed, on="game_id", how="semi")

    def assigned(what: str) -> bool:
        return bool(games.select(is_random(what, declared).all()).item())

    random = assigned(_ASSIGNED[predictor]) or (
        predictor == "speaking_slot"
        and assigned("first_leader")
        and placed["speaking_slot"].equals(placed["leader_slot"])
    )
    # A name such as "Player 3" comes with the seat, so it is part of what was assigned.
    ignored = {"player"} if random and _are_labels(placed["player"]) else set()
    for column in (column for column in _LEAST_EXCESS if column not in ignored):
        if (value := _tied_to_a_slot(placed, column, predictor)) is not None:
            if column == "absent":
                return "Players with no move in the first round keep to one place: give the log a column `seat`."
            what = {"player": "name", "team": "role"}.get(column, column)
            return f"The {name} cannot be told from the {what}: {value!r:.40} keeps to one far more than chance allows."
    if not random:
        return f"The {name} is not known to be random: if it was, declare randomized={_ASSIGNED[predictor]!r}."
    return None


def _are_labels(names: pl.Series) -> bool:
    """
    >>> [_are_labels(pl.Series(names)) for names in (["P1", "P10"], ["Agent A", "Agent B"], ["Ann", "Bo"])]
    [True, True, False]
    """
    return len({re.sub(r"(?:\d+|(?<![^\W\d_])[^\W\d_])$", "", name) for name in names.unique()}) == 1


def _tied_to_a_slot(placed: pl.DataFrame, column: str, predictor: str) -> str | None:
    """The games of a cluster may repeat one deal, so one of them stands for it."""
    rows = (
        placed.filter(pl.col("game_id") == pl.col("game_id").min().over("cluster"))
        .with_columns(share=pl.len().over("game_id", column) / pl.len().over("game_id"))
        .drop_nulls(column)
    )
    # Of the games that have both this value and this slot, how many put them together, and how many should.
    # Only the pairs that occur are formed, and games with the same slots count as one layout, or it takes the square.
    slots_by_game = rows.group_by("game_id").agg(pl.col(predictor).sort())
    layouts = slots_by_game.group_by(predictor).agg("game_id").with_row_index("layout")
    present = (
        rows.select("game_id", column, "share")
        .unique()
        .join(layouts.select("layout", "game_id").explode("game_id"), on="game_id")
        .group_by(column, "layout")
        .agg(pl.col("share").sum(), games=pl.len().cast(pl.Int64))
    )
    cells = (
        rows.group_by(column, predictor)
        .len("together")
        .join(present, on=column)
        .join(layouts.select("layout", predictor).explode(predictor), on=["layout", predictor])
        .group_by(column, predictor, "together")
        .agg(pl.col("games").sum(), chance=pl.col("share").sum() / pl.col("games").sum())
    )
    if cells.is_empty():
        return None
    tail = special.bdtrc(cells["together"].to_numpy() - 1.0, cells["games"].to_numpy(), cells["chance"].to_numpy())
    excess = pl.col("together") / pl.col("games") - pl.col("chance")
    tied = cells.with_columns(p=pl.Series(tail)).filter(
        pl.col("p") * pl.len() < _BEYOND_CHANCE, excess > _LEAST_EXCESS[column]
    )
    return str(tied.sort("p", column)[column][0]) if tied.height else None
