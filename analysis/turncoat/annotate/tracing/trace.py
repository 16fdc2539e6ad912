"""Follows claims through the talk of their games, and into the players' notes."""

import warnings
from collections.abc import Iterator

import numpy as np
import polars as pl

from turncoat import schema
from turncoat.annotate.llm_claims import judged_trace
from turncoat.annotate.tracing.features import Claim, Talk
from turncoat.annotate.tracing.model import ACTS, Reading, shipped_model
from turncoat.annotate.tracing.passages import Passages
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import IS_PLAY
from turncoat.errors import InputError, unknown
from turncoat.llm.client import ChatModel

_COLUMNS = {
    name: (schema.TABLES["claims"] | {"confidence": schema.NUMBER})[name]
    for name in ("game_id", "claim_id", "claim", "seq", "ref", "round", "speaker", "act", "words", "confidence")
}
_NOTE_COLUMNS = {
    **dict.fromkeys(("game_id", "claim_id", "ref", "player"), schema.TEXT),
    **{"seq": schema.INTEGER, "holds": schema.BOOLEAN},
}


def trace_claim(corpus: Corpus, game_id: str, claim: str, ref: str, *, model: ChatModel | None = None) -> pl.DataFrame:
    """Who repeats a claim after its first statement, and who challenges it.

    It runs offline, on any game or debate, and for true claims as well as false ones. It is made for English.
    ``docs/spread.md`` has its error rates.

    Parameters
    ----------
    claim : str
        One sentence that says what is claimed, in any words. Use names in place of "he" or "you".
    ref : str
        The utterance that first states it.
    model : ChatModel, optional
        Let this model read the talk, as in :func:`judge_claims`. A capable one is far better, and reads any language.

    Returns
    -------
    polars.DataFrame
        A row for each statement, in order: ``game_id``, ``claim_id``, ``claim``, ``seq``, ``ref``, ``round``,
        ``speaker``, ``act`` (``origin``, ``repeat`` or ``challenge``), the ``words`` that carry it, ``confidence``
        and ``source``. :meth:`Corpus.with_claims` and the studies of spread take this table.

    See Also
    --------
    diffusion_trees, timeline

    References
    ----------
    .. [1] Qazvinian, Rosengren, Radev and Mei (2011). Rumor has it: identifying misinformation in microblogs. EMNLP.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> text = ["The Seer is immune to poison.", "Who is next?", "So poison won't work on the Seer.",
    ...         "No, the Seer is not immune to poison."]
    >>> corpus = tc.load(pl.DataFrame({"game": "g", "round": 1, "speaker": ["Al", "Bo", "Cy", "Di"], "text": text}))
    >>> tc.hallucination.trace(corpus, "g", "Poison cannot affect the Seer", "1").select("speaker", "act").rows()
    [('Al', 'origin'), ('Cy', 'repeat'), ('Di', 'challenge')]
    """
    if not isinstance(claim, str) or not any(map(str.isalnum, claim)):
        raise InputError(f"Give the claim as a sentence, not as {claim!r}.")
    game_id, ref = str(game_id), str(ref)
    game = corpus.select([game_id])
    if ref not in (refs := game.utterances["ref"].to_list()):
        raise unknown(f"utterance of game {game_id}: ref", ref, refs)
    origin = pl.DataFrame({"game_id": game_id, "claim_id": f"{game_id}/{ref}", "claim": claim, "ref": ref})
    if model is not None:
        return judged_trace(game, origin, model).with_columns(confidence=pl.lit(None, schema.NUMBER)).select(*_COLUMNS, "source")
    ((_, said, [(_, reading)]),) = _readings(game, origin)
    if not reading.claim.given.meanings & reading.claim.spoken.meanings:
        warnings.warn(
            f"The claim shares no word with ref {ref} of game {game_id}. Check the ref, and word the claim in the "
            "language of the talk.",
            stacklevel=2,
        )
    return _table(list(_statements(said, f"{game_id}/{ref}", claim, reading)))


def traced(corpus: Corpus, origins: pl.DataFrame) -> pl.DataFrame:
    """Many claims at once. ``origins`` has ``game_id``, ``claim_id``, ``claim`` and ``ref``."""
    rows: list[tuple[object, ...]] = []
    for _, said, readings in _readings(corpus, origins):
        for origin, reading in readings:
            rows += _statements(said, origin["claim_id"], origin["claim"], reading)
    return _table(rows)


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
            holds = shipped_model().states(reading, texts)[lines["line"].to_numpy()]
            marked = lines.with_columns(holds=holds, claim_id=pl.lit(origin["claim_id"]))
            tables.append(marked.group_by(list(_NOTE_COLUMNS)[:-1], maintain_order=True).agg(pl.col("holds").any()))
    return pl.concat(tables)


def talks(corpus: Corpus) -> Iterator[tuple[str, pl.DataFrame, Talk]]:
    """Each game's id, its utterances, and their terms."""
    players = dict(corpus.players.group_by("game_id").agg("player").iter_rows())
    for said in corpus.utterances.with_columns(is_play=IS_PLAY).partition_by("game_id"):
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
    acts, chances = shipped_model().judge(reading)
    places = said.select("game_id", "seq", "ref", "round", "speaker")
    game_id, *place = places.row(reading.claim.origin)
    yield game_id, claim_id, claim, *place, "origin", reading.talk.sentences[reading.claim.sentence], None
    for at in np.flatnonzero(acts * said["is_play"].to_numpy()).tolist():
        words = reading.talk.sentences[reading.best[at]]
        yield game_id, claim_id, claim, *places.row(at)[1:], ACTS[acts[at]], words, round(float(chances[at]), 3)


def _table(rows: list[tuple[object, ...]]) -> pl.DataFrame:
    return pl.DataFrame(rows, _COLUMNS, orient="row").with_columns(source=pl.lit("tracer"))
