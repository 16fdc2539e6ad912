"""Stances as the fine-tuned encoder reads them."""

import polars as pl

from turncoat import schema
from turncoat.annotate.encoder.network import shipped_encoder
from turncoat.annotate.stance.model import shipped_model
from turncoat.annotate.stance.offline import read_stances
from turncoat.annotate.stances import READER
from turncoat.corpus.bundle import Corpus, per_game
from turncoat.corpus.parts import as_corpus
from turncoat.files import fingerprint
from turncoat.terminal import progress_bar

_GAMES_AT_ONCE = 5


def encoder_stances(corpus: Corpus) -> pl.DataFrame:
    """Stances from a small fine-tuned encoder beside the default reader: better on new kinds of talk, and far slower.

    It runs on this computer, needs no download, and reads English only. To have every
    study use it, pass the result to :meth:`Corpus.with_stances`. A stopped call goes on from the games that this
    corpus has had read. ``docs/stances.md`` has its scores and its speed.

    Returns
    -------
    polars.DataFrame
        As :func:`stances`, with the ``source`` ``encoder``. Talk in another language has the relation ``unread``.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> talk = {"speaker": ["Ann", "Bo"], "text": ["Hello there", "Something about Ann's story smells off to me."]}
    >>> corpus = tc.load(pl.DataFrame(talk).with_columns(game=pl.lit("g"), round=1))
    >>> tc.stances(corpus.with_stances(tc.encoder_stances(corpus))).select("relation", "target", "source").rows()
    [('accuse', 'Ann', 'encoder')]
    """
    ids, judge = as_corpus(corpus).games["game_id"], shipped_encoder().beside(shipped_model())

    def read(games: Corpus) -> pl.DataFrame:
        return read_stances(games, shipped_model(), judge).sort("game_id", "seq", "relation", "target")

    version, starts = fingerprint(*READER, "annotate/encoder/*"), range(0, len(ids), _GAMES_AT_ONCE)
    with progress_bar() as bar:
        parts = [
            per_game(corpus.select(ids[start : start + _GAMES_AT_ONCE]), "encoder-stances", version, read)
            for start in (bar.track(starts, description="Reading stances") if len(starts) > 1 else starts)
        ]
    return pl.concat([schema.conform("stances"), *parts]).with_columns(source=pl.lit("encoder"))
