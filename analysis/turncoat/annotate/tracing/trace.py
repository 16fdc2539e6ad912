"""Follows claims through the talk of their games, and into the players' notes."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from turncoat import schema
from turncoat.annotate.learned.network import ACTS, shipped_network
from turncoat.annotate.stance.talk import talk_of
from turncoat.annotate.tracing.features import Claim, Talk
from turncoat.annotate.tracing.model import Reading, shipped_model
from turncoat.annotate.tracing.passages import Passages
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import IS_PLAY

COLUMNS = {
    name: (schema.TABLES["claims"] | {"confidence": schema.NUMBER})[name]
    for name in ("game_id", "claim_id", "claim", "seq", "ref", "round", "speaker", "act", "words", "confidence")
}
_NOTE_COLUMNS = {
    **dict.fromkeys(("game_id", "claim_id", "ref", "player"), schema.TEXT),
    **{"seq": schema.INTEGER, "holds": schema.BOOLEAN},
}


def traced(corpus: Corpus, origins: pl.DataFrame) -> pl.DataFrame:
    """Many claims at once. ``origins`` has ``game_id``, ``claim_id``, ``claim`` and ``ref``."""
    rows: list[tuple[object, ...]] = []
    for _, said, readings in _readings(corpus, origins):
        for origin, reading in readings:
            rows += _statements(said, origin["claim_id"], origin["claim"], reading)
    return _table(rows)


def is_worded_like_its_origin(game: Corpus, origin: pl.DataFrame) -> bool:
    ((_, _, [(_, reading)]),) = _readings(game, origin)
    return bool(reading.claim.given.meanings & reading.claim.spoken.meanings)


def in_notes(corpus: Corpus, origins: pl.DataFrame) -> pl.DataFrame:
    """For each claim and each private note of its game, whether some line of the note ``holds`` the claim."""
    notes = corpus.reasoning.filter(IS_PLAY, kind="notes").drop_nulls("text")
    by_game = notes.partition_by("game_id", as_dict=True)
    tables = [pl.DataFrame(schema=_NOTE_COLUMNS)]
    for game_id, _, readings in _readings(corpus, origins.join(notes, on="game_id", how="semi")):
        lines = by_game[game_id,].select("game_id", "ref", "player", "seq", text=pl.col("text").str.split("\n"))
        lines = lines.explode("text")
        distinct = lines.select("player", "text").unique(maintain_order=True).with_row_index("line")
        lines, texts = lines.join(distinct, on=["player", "text"], maintain_order="left"), None
        for origin, reading in readings:
            texts = texts or Passages(distinct["text"].to_list(), distinct["player"].to_list(), reading.talk.roster)
            holds = shipped_model().lexical.states(reading, texts)[lines["line"].to_numpy()]
            marked = lines.with_columns(holds=holds, claim_id=pl.lit(origin["claim_id"]))
            tables.append(marked.group_by(list(_NOTE_COLUMNS)[:-1], maintain_order=True).agg(pl.col("holds").any()))
    return pl.concat(tables)


def talks(corpus: Corpus) -> Iterator[tuple[str, pl.DataFrame, Talk]]:
    """Each game's id, its utterances, and their terms."""
    players = dict(corpus.players.group_by("game_id").agg("player").iter_rows())
    english = talk_of(corpus).group_by("game_id").agg(english=pl.col("readable").mean() > 0.5)
    utterances = corpus.utterances.join(english, on="game_id", how="left", maintain_order="left")
    for said in utterances.with_columns(is_play=IS_PLAY).partition_by("game_id"):
        yield said["game_id"][0], said, Talk(said, players[said["game_id"][0]])


def _readings(
    corpus: Corpus, origins: pl.DataFrame
) -> Iterator[tuple[str, pl.DataFrame, Iterator[tuple[dict[str, str], Reading]]]]:
    def read(said: pl.DataFrame, talk: Talk, own: pl.DataFrame) -> Iterator[tuple[dict[str, str], Reading]]:
        places = {ref: place for place, ref in enumerate(said["ref"])}
        for origin in own.iter_rows(named=True):
            yield origin, Reading(talk, Claim.at(talk, places[origin["ref"]], origin["claim"] or ""))

    by_game = origins.partition_by("game_id", as_dict=True)
    for game_id, said, talk in talks(corpus.select(origins["game_id"].unique())):
        yield game_id, said, read(said, talk, by_game[game_id,])


def _statements(said: pl.DataFrame, claim_id: str, claim: str, reading: Reading) -> Iterator[tuple[object, ...]]:
    acts, chances = shipped_model().judge(reading, shipped_network() if said["english"][0] else None)
    places = said.select("game_id", "seq", "ref", "round", "speaker")
    game_id, *place = places.row(reading.claim.origin)
    yield game_id, claim_id, claim, *place, "origin", reading.talk.sentences[reading.claim.sentence], None
    for at in np.flatnonzero(acts * said["is_play"].to_numpy()).tolist():
        words = reading.talk.sentences[reading.best[at]]
        yield game_id, claim_id, claim, *places.row(at)[1:], ACTS[acts[at]], words, round(float(chances[at]), 3)


def _table(rows: list[tuple[object, ...]]) -> pl.DataFrame:
    return pl.DataFrame(rows, COLUMNS, orient="row").with_columns(source=pl.lit("tracer"))
