"""What an experimenter assigned at random, as the games record it or the user declares it."""

from collections.abc import Sequence

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.errors import unknown

Declared = str | Sequence[str] | None
ORDERS = ("seat", "speaking_order", "voting_order", "first_leader", "role")
_TABLES = ("votes", "games", "players")
_SPELLINGS = {"order": "voting_order", "position": "voting_order", "seats": "seat"}
_SPELLINGS |= {"speaking_slot": "speaking_order", "voting_slot": "voting_order"}


def declared(corpus: Corpus, randomized: Declared) -> list[str]:
    """The user's names, each spelled as one of ``ORDERS`` or as a column of votes, games or players."""
    columns = {name.lower(): name for table in _TABLES for name in corpus._columns(table)}
    known = columns | {name: name for name in ORDERS} | _SPELLINGS
    # A log's own column gets a prefix where its name is taken.
    known |= {name.removeprefix("log_"): column for name, column in columns.items() if name.startswith("log_")}
    names = [randomized] if isinstance(randomized, str) else [*(randomized or ())]
    for name in names:
        if str(name).strip().lower() not in known:
            raise unknown("randomized column", name, [*ORDERS[:3], "visible", *reversed(columns.values())])
    return [*dict.fromkeys(known[name.strip().lower()] for name in names)]


def is_random(name: str, names: Sequence[str]) -> pl.Expr:
    """For the rows of ``games``. ``names`` is from :func:`declared`."""
    return pl.col("randomized").list.contains(pl.lit(name)).fill_null(False) | (name in names)


def with_assignment(votes: pl.DataFrame, corpus: Corpus, column: str) -> pl.DataFrame:
    """Add to each vote its value of the column, as ``level``."""
    table = next(table for table in _TABLES if column in corpus._columns(table))
    own = {"votes": [pl.col("seq")], "players": [pl.col("player").alias("voter")]}.get(table, [])
    values = getattr(corpus, table).select("game_id", *own, level=column)
    return votes.join(values, on=values.columns[:-1], maintain_order="left")
