"""The edges and claims that the whole table could hear."""

import warnings

import polars as pl

from turncoat.annotate.stances import in_scope, readable, stances
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import worked_out_once
from turncoat.corpus.pooling import IS_PLAY, analysable, public_rows
from turncoat.errors import NotAnswerable
from turncoat.features.edges import ANSWERS, TALK, WEIGHTS, alignment_edges

TALK_ONLY = {relation: 0.0 for relation in WEIGHTS if relation not in TALK}


def pooled(corpus: Corpus) -> Corpus:
    """The games that a study of talk may pool."""
    candidates = analysable(corpus)
    games = readable(candidates)
    if len(candidates) and not len(games):
        raise NotAnswerable("The talk of these games is unread. Attach stances from a model that knows its language.")
    return games


@worked_out_once
def open_edges(corpus: Corpus, *, talk_only: bool = False, answers: bool = True) -> pl.DataFrame:
    """Without whispers, night talk and the talk after play: in those, evil players need not pretend.

    A debate's ``answers`` give an edge for every two players. ``answer_edges`` finds some of them alone.
    """
    left_out = TALK_ONLY if talk_only else {} if answers else dict.fromkeys(ANSWERS, 0.0)
    # The last few unread lines of a readable game are not worth a warning.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*are unread")
        edges = alignment_edges(corpus, weights=left_out)
    return edges.join(_closed_talk(corpus), on=["game_id", "seq"], how="anti", maintain_order="left")


def open_claims(corpus: Corpus) -> pl.DataFrame:
    claims = stances(in_scope(corpus), unread=True).filter(relation="claim")
    return claims.join(_closed_talk(corpus), on=["game_id", "seq"], how="anti", maintain_order="left")


@worked_out_once
def _closed_talk(corpus: Corpus) -> pl.DataFrame:
    public = public_rows(corpus).drop("learned_seq").unique()
    said = corpus.utterances.join(public, on=["game_id", "seq"], how="left")
    whispered = pl.col("public").is_null() & (pl.col("kind") == "speech")
    return said.filter(whispered | pl.col("phase").is_in(["night", "ending"]) | ~IS_PLAY).select("game_id", "seq")
