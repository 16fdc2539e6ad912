"""Whom each player privately takes for evil."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.games import ROLES, plain_role

_SIDE_OF = {role: side for sides in ROLES.values() for side, roles in sides.items() for role in roles}


def private_suspicions(corpus: Corpus) -> pl.DataFrame:
    """Beliefs that name a role or a side for another player, with whether it is ``believed_evil``."""
    beliefs = corpus.beliefs.filter(pl.col("player") != pl.col("about"), kind="role").drop_nulls("value")
    sides = {value: _SIDE_OF.get(plain_role(value)) for value in beliefs["value"].unique()}
    side = pl.col("value").replace_strict(sides, default=None, return_dtype=pl.String)
    known = beliefs.with_columns(believed_evil=side == "evil").drop_nulls("believed_evil")
    return known.select("game_id", "round", "seq", "ref", "player", "about", "believed_evil", "score")
