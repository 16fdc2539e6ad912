"""Whom each player privately takes for evil."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.setting import role_is
from turncoat.games import plain_role


def private_suspicions(corpus: Corpus) -> pl.DataFrame:
    """Beliefs that name a role or a side for another player, with whether it is ``believed_evil``."""
    beliefs = corpus.beliefs.filter(pl.col("player") != pl.col("about"), kind="role").drop_nulls("value")
    named = pl.col("value").replace({value: plain_role(value) for value in beliefs["value"].unique()})
    known = beliefs.filter(role_is(corpus, named, lambda _: True))
    known = known.with_columns(believed_evil=role_is(corpus, named, lambda role: role.team == "evil"))
    return known.select("game_id", "round", "seq", "ref", "player", "about", "believed_evil", "score")
