"""Where an estimate rests on one contest, its games are resampled, and the interval describes that contest alone."""

import warnings
from collections.abc import Callable, Sequence

import polars as pl

from turncoat.corpus.bundle import Corpus

# A game's flag: its cluster is a contest, whose entrants meet again and again but carry nothing from game to game.
CONTEST = "contest"
ONE_CONTEST = "Its games come from one contest, so games are resampled, and the interval describes that contest alone."
_IN_A_CONTEST = pl.col("flags").list.contains(CONTEST).fill_null(False)


def within_contests(work: Callable[[Corpus], pl.DataFrame], corpus: Corpus) -> pl.DataFrame:
    """The table of ``work``. A row that one contest alone would leave with no interval is made again, by game."""
    if not corpus.games.select(_IN_A_CONTEST.any()).item():
        return work(corpus)
    if corpus.games["cluster"].n_unique() == 1:
        return _noted(work(by_game(corpus)), pl.col("n_games") > 1)
    table = work(corpus)
    if not {"n_games", "n_clusters"} <= {*table.columns}:
        return table
    alone = table.select(((pl.col("n_clusters") == 1) & (pl.col("n_games") > 1)).fill_null(False)).to_series()
    if not alone.any():
        return table
    with warnings.catch_warnings(action="ignore"):
        again = _noted(work(by_game(corpus)), pl.lit(True))
    if again.height != table.height:
        return table
    taken = alone & (again["n_clusters"] > 1)
    rows = pl.concat(
        [table.with_row_index().filter(~taken), again.with_row_index().filter(taken)], how="diagonal_relaxed"
    )
    return rows.sort("index").select(table.columns)


def unless_many(corpus: Corpus) -> Corpus:
    """By game, if the corpus is one contest."""
    return by_game(corpus) if corpus.games["cluster"].n_unique() == 1 else corpus


def lone_contests(rows: pl.DataFrame, corpus: Corpus, by: Sequence[str] = ()) -> pl.Series:
    """The contests that alone give all these cases, or all of some value of ``by``."""
    clusters = pl.col("cluster").n_unique()
    alone = rows.filter((clusters.over(by) if by else clusters) == 1).select("cluster").unique()
    return alone.join(corpus.games.filter(_IN_A_CONTEST), on="cluster", how="semi")["cluster"]


def by_game_in(contests: pl.Series) -> pl.Expr:
    return pl.when(pl.col("cluster").is_in(contests.implode())).then("game_id").otherwise("cluster").alias("cluster")


def with_note(where: pl.Expr, note: str = ONE_CONTEST) -> pl.Expr:
    noted = pl.concat_str("reason", pl.lit(note), separator=" ", ignore_nulls=True)
    return pl.when(where).then(noted).otherwise("reason").alias("reason")


def by_game(corpus: Corpus) -> Corpus:
    """With each game of a contest as a cluster of its own."""
    games = corpus.games.with_columns(by_game_in(corpus.games.filter(_IN_A_CONTEST)["cluster"]))
    return corpus._offspring(corpus._tables | {"games": games})


def _noted(table: pl.DataFrame, where: pl.Expr) -> pl.DataFrame:
    return table.with_columns(with_note(where)) if {"reason", "n_games"} <= {*table.columns} else table
