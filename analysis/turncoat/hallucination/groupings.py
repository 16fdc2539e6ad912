"""The ``by`` of the studies of claims: several groupings, each taken by itself."""

from collections.abc import Sequence

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.errors import unknown

Groupings = str | Sequence[str] | None
#: Results call the ``level`` a ``group``. In cases, that name is kept for the groups of a comparison.
KEYS = ("by", "level")
_OF_THE_SPEAKER = ("model", "team", "role", "standing")


def listed(by: Groupings, corpus: Corpus, *of_claims: str) -> list[str]:
    names = [by] if isinstance(by, str) else list(dict.fromkeys(by or ["all"]))
    of_games = (name for name, kind in corpus.games.schema.items() if not kind.is_nested())
    known = [*_OF_THE_SPEAKER, *of_claims, "all", *of_games]
    for name in names:
        if name not in known:
            raise unknown("grouping", name, known)
    return names


def grouped(rows: pl.DataFrame, corpus: Corpus, by: Sequence[str]) -> pl.DataFrame:
    """The rows once for each grouping."""
    of_games = [name for name in by if name not in rows and name != "all"]
    rows = rows.join(corpus.games.select("game_id", *of_games), on="game_id", maintain_order="left")
    values = {name: pl.lit("all") if name == "all" else pl.col(name).cast(pl.String) for name in by}
    return pl.concat(rows.with_columns(by=pl.lit(name), level=values[name].fill_null("unknown")) for name in by)


def as_asked(estimates: pl.DataFrame, cases: pl.DataFrame) -> pl.DataFrame:
    """The estimates with a ``group``, and their groupings in the order of the cases."""
    order = cases.select("by").unique(maintain_order=True)
    return estimates.join(order, on="by", maintain_order="right_left").rename({"level": "group"})
