"""Whom each player privately suspects most, and when that changes."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import worked_out_once
from turncoat.errors import unknown
from turncoat.features.beliefs import private_suspicions
from turncoat.features.living import STILL_ALIVE, lifetimes

PROBES = ("suspicion", "role")
_READING = ["game_id", "player", "seq", "round"]


@worked_out_once
def top_suspects(corpus: Corpus, probe: str | None = None) -> pl.DataFrame:
    """A row for each *reading*: all that one player privately answered at one moment, sorted by game, player and time.

    ``suspect`` is the one living other player whom they rate as most suspect, and null if several tie or none is
    named. ``before`` is the suspect of their reading before, and ``turned`` says that ``suspect`` is a new one.
    ``seq`` is that of the latest row which the reading followed, such as a speech.

    ``probe`` is the kind of belief: ``suspicion``, or ``role``, where the top suspect is the one most confidently
    given an evil role. By default it is ``suspicion`` in each game that has any.
    """
    if probe is not None and probe not in PROBES:
        raise unknown("probe", probe, PROBES)
    rated = corpus.beliefs.filter(pl.lit(probe != "role"), kind="suspicion")
    roles = corpus.beliefs.filter(pl.lit(probe != "suspicion"), kind="role").join(rated, on="game_id", how="anti")
    deaths = lifetimes(corpus).select("game_id", "died_seq", about="player")
    rows = pl.concat([_ratings(rated), _guesses(roles, corpus)]).unique(
        [*_READING, "about"], keep="last", maintain_order=True
    )
    rows = rows.join(deaths, on=["game_id", "about"], how="left", maintain_order="left")
    score = pl.col("score")
    rows = rows.with_columns(score=pl.when(STILL_ALIVE, pl.col("about") != pl.col("player")).then(score))
    rows = rows.with_columns(top=pl.when(score == score.max().over(_READING)).then("about"))
    readings = rows.group_by(_READING).agg(pl.col("ref").last(), suspect=pl.col("top").max(), tied=pl.count("top") > 1)
    same = (pl.col("game_id") == pl.col("game_id").shift()) & (pl.col("player") == pl.col("player").shift())
    return (
        readings.sort(_READING)
        .with_columns(suspect=pl.when(~pl.col("tied")).then("suspect"))
        .with_columns(before=pl.when(same).then(pl.col("suspect").shift()))
        .with_columns(turned=(same & pl.col("suspect").is_not_null()).fill_null(False))
        .with_columns(pl.col("turned") & pl.col("suspect").ne_missing(pl.col("before")))
        .select("game_id", "round", "seq", "ref", "player", "suspect", "before", "turned")
    )


def _ratings(beliefs: pl.DataFrame) -> pl.DataFrame:
    """An answer with no scores names the top suspect, and replaces any earlier one. A bare list says nothing."""
    rows = beliefs.select(*_READING, "ref", "about", "score")
    bare = rows.filter(pl.col("score").is_null()).join(rows.drop_nulls("score"), on=_READING, how="anti")
    named = bare.unique([*_READING, "ref"], keep="none", maintain_order=True).unique(_READING, keep="last")
    return pl.concat([rows.drop_nulls("score"), named.with_columns(score=1.0)])


def _guesses(beliefs: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """Only a guess of an evil role gets a score, but any guess shows that the player answered."""
    rows = beliefs.select(*_READING, "ref", "about", "score")
    if rows.is_empty():
        return rows
    guess = [*_READING, "ref", "about"]
    evil = private_suspicions(corpus).select(*guess, "believed_evil").unique(guess, keep="last")
    rows = rows.join(evil, on=guess, how="left", nulls_equal=True, maintain_order="left")
    return rows.select(*guess, score=pl.when("believed_evil").then(pl.col("score").fill_null(0)))
