"""Cheap runs that show whether a study of the graph applies."""

from collections.abc import Callable
from contextlib import suppress

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features.answers import with_few_answers

_FIRST_GAMES = 20


def first_rows(listing: Callable[[Corpus], pl.DataFrame], corpus: Corpus) -> pl.DataFrame:
    """Any row shows that a listing applies, so the later games are read only if the first give none."""
    if len(corpus) > _FIRST_GAMES:
        with suppress(NotAnswerable):
            if (rows := listing(with_few_answers(corpus.select(corpus.games["game_id"][:_FIRST_GAMES])))).height:
                return rows
    return listing(with_few_answers(corpus))
