"""Runs the fitted model over a corpus."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl

from turncoat import schema
from turncoat.annotate.stance.features import Features
from turncoat.annotate.stance.mentions import Stream, read_mentions
from turncoat.annotate.stance.model import RELATIONS, TONES, Candidates, Floats, Model
from turncoat.annotate.stance.role_claims import RoleClaims
from turncoat.annotate.stance.talk import players_of, said_in, talk_of
from turncoat.annotate.text import words
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.setting import games_played
from turncoat.games import ANY, SHIPPED, Game
from turncoat.terminal import progress_bar

Row = tuple[Any, ...]
Judge = Callable[[Candidates], tuple[Floats, Floats]]
SOURCE = "offline"
# Where F1 peaks on games left out. It lies below a half because a missed edge costs as much as a wrong one.
THRESHOLD = 0.4
# The games whose words for teams and roles the lexicon has.
_IN_THE_LEXICON = ("avalon", "clocktower", "mafia")
_LIKE = {"good": "villager", "evil": "mafia"}
_BATCH_CHARACTERS = 400_000
_PLACE = ("game_id", "seq", "ref", "round", "speaker")


def read_stances(corpus: Corpus, model: Model, judge: Judge | None = None) -> pl.DataFrame:
    """``judge`` scores the mentions in place of the model's own."""
    talk, players, stand_ins = talk_of(corpus), players_of(corpus), stand_ins_of(corpus)
    readable = talk.filter("readable")
    # One thread finds names in the next batch while another, mostly outside Python, judges the last.
    rows: list[Row] = []
    with ThreadPoolExecutor(1) as pool:
        judging = None
        for batch in _batches(readable, "Reading stances"):
            stream = read_mentions(said_in(batch), players, model.ordinary, stand_ins)
            rows += judging.result() if judging else []
            judging = pool.submit(_edges, batch, stream, judge or model.judge)
        rows += _claims(corpus, readable)
        rows += judging.result() if judging else []
    rows += [(*place, "unread", None, None, None) for place in talk.filter(~pl.col("readable")).select(_PLACE).rows()]
    columns = {name: dtype for name, dtype in schema.TABLES["stances"].items() if name != "source"}
    return pl.DataFrame(rows, columns, orient="row").with_columns(source=pl.lit(SOURCE))


def _edges(batch: pl.DataFrame, stream: Stream, judge: Judge) -> list[Row]:
    places, texts, found = batch.select(_PLACE).rows(), batch["text"].to_list(), Candidates(stream)
    chances, by_mention = judge(found)
    rows = []
    for pair in np.flatnonzero(chances.max(axis=1) > THRESHOLD):
        (utterance, target), relation, first = found.keys[pair], chances[pair].argmax(), found.first[pair]
        sentence = found.features.sentence[first + by_mention[first : first + found.sizes[pair], relation].argmax()]
        said = texts[utterance][found.features.starts[sentence] : found.features.ends[sentence]]
        rows.append((*places[utterance], RELATIONS[relation], target, said, round(float(chances[pair, relation]), 3)))
    return rows


def stand_ins_of(corpus: Corpus) -> dict[str, dict[str, str]]:
    """For each game with words of its own for teams and roles, words that the reader knows in their place."""
    found: dict[str, dict[str, str]] = {}
    for game, ids in games_played(corpus):
        found |= dict.fromkeys(ids, own) if (own := _own_words(game)) else {}
    return found


def _own_words(game: Game) -> dict[str, str]:
    names = _side_words(game).items() - {
        pair for name in _IN_THE_LEXICON for pair in _side_words(SHIPPED[name]).items()
    }
    last = {word: team for name, team in sorted(names) for word in words(name)[-1:]}
    return {form: _LIKE[team] for word, team in last.items() for form in (word, f"{word}s")}


def _side_words(game: Game) -> dict[str, str]:
    """To call a player by a good role with a power says little of trust, so those are left out."""
    telling = {name: role for name, role in game.roles.items() if role.team == "evil" or role.shared}
    roles: dict[str, str] = {
        word.lower(): role.team for name, role in telling.items() for word in (name, *role.spellings)
    }
    return {**{word.lower(): team for team, names in game.teams.items() for word in names}, **roles}


def _claims(corpus: Corpus, talk: pl.DataFrame) -> Iterator[Row]:
    for game, ids in games_played(corpus):
        own = pl.col("game_id").is_in(ids.implode())
        # A known game's roles are public, and are not taken from its deal.
        dealt = corpus.players.drop_nulls("role").filter(own, pl.lit(game is ANY or not game.roles))
        decks = dealt.group_by("game_id").agg(deck=pl.col("role").unique().sort().str.join("|"))
        for (deck,), part in talk.filter(own).join(decks, on="game_id", how="left").group_by("deck"):
            claims = RoleClaims(game, str(deck).split("|") if deck else ())
            for *place, text in part.filter(claims.worth_a_look(pl.col("text"))).select(*_PLACE, "text").iter_rows():
                if claim := claims.find(text):
                    yield (*place, "claim", *claim)


def read_tones(corpus: Corpus, model: Model) -> pl.DataFrame:
    talk, players, stand_ins = talk_of(corpus), players_of(corpus), stand_ins_of(corpus)
    readable = talk.filter("readable")
    parts = [
        model.tones(Features(read_mentions(said_in(batch), players, model.ordinary, stand_ins)))
        for batch in _batches(readable, "Reading tones")
    ]
    chances = np.vstack([np.zeros((0, len(TONES))), *parts])
    read = readable.select("game_id", "seq").with_columns(
        tone=pl.Series([TONES[best] for best in chances.argmax(axis=1)], dtype=schema.TEXT),
        confidence=pl.Series(chances.max(axis=1).round(3), dtype=schema.NUMBER),
    )
    table = talk.select(_PLACE).join(read, on=["game_id", "seq"], how="left", maintain_order="left")
    return table.with_columns(pl.col("tone").fill_null("unread"), source=pl.lit(SOURCE))


def _batches(talk: pl.DataFrame, description: str) -> Iterator[pl.DataFrame]:
    """Whole games, few enough for their features to fit in memory."""
    before = pl.col("text").str.len_bytes().cast(pl.Int64).cum_sum()
    numbered = talk.with_columns(batch=before // _BATCH_CHARACTERS).with_columns(
        pl.col("batch").first().over("game_id")
    )
    batches = numbered.partition_by("batch")
    if len(batches) < 5:
        yield from batches
        return
    with progress_bar() as bar:
        yield from bar.track(batches, description=description)
