"""The order in which players first speak."""

import polars as pl

from turncoat.corpus.bundle import Corpus

BY_DAY = pl.col("phase").is_null() | ~pl.col("phase").is_in(["night", "intro", "ending"])


def speaking_order(messages: pl.DataFrame) -> pl.DataFrame:
    """Each ``player``'s first of these messages, with their ``speaking_slot`` in the game, from 1."""
    rows = messages.select("game_id", "round", "seq", "ref", player="speaker").sort("game_id", "seq")
    firsts = rows.unique(["game_id", "player"], keep="first", maintain_order=True)
    return firsts.with_columns(speaking_slot=pl.int_range(1, pl.len() + 1).over("game_id")).drop("seq")


def turns_passed(corpus: Corpus) -> pl.DataFrame:
    """The turns to talk in which a ``speaker`` said nothing. Like a failed one, they show where the player stood."""
    return corpus.events.filter(kind="pass", value="turn").rename({"actor": "speaker"})


def first_day_order(corpus: Corpus, days: pl.DataFrame | None = None) -> pl.DataFrame:
    """The order of the first round with talk by day. A failed turn counts: it still shows where the player stood.

    A study of one vote names the ``round`` of each game in ``days``, since talk can start a day before the voting.
    """
    talk = corpus.utterances.filter(BY_DAY, kind="speech").select("game_id", "round", "seq", "ref", "speaker")
    days = talk.group_by("game_id").agg(pl.min("round")) if days is None else days
    talk = pl.concat([talk, turns_passed(corpus).filter(BY_DAY).select(talk.columns)])
    return speaking_order(talk.join(days, on=["game_id", "round"], how="semi"))
