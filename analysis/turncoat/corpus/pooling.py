"""Which games and rows a study pools, and the clusters that they belong to."""

import polars as pl

from turncoat.corpus.bundle import Corpus

# Rows with these flags are in the log, but are nobody's move.
NOT_PLAY = ("transport_error", "fallback", "engine_failure", "after_game", "replayed", "stale", "copy", "forced")
IS_PLAY = pl.col("flag").is_null() | ~pl.col("flag").is_in(NOT_PLAY)
# Chinese, Japanese and Thai put no spaces between words, so what counts words or phrases cannot read them.
_UNSPACED = pl.col("text").str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")
IS_UNSPACED = pl.col("text").str.count_matches(r"\S") < 2 * _UNSPACED


def analysable(corpus: Corpus) -> Corpus:
    """The games that a study pools: none that its reader marked as excluded, and no forks."""
    pooled = pl.col("parent_id").is_null() & ~pl.col("excluded")
    return corpus if corpus.games.select(pooled.all()).item() else corpus.filter(pooled)


def with_game(rows: pl.DataFrame, corpus: Corpus, *columns: str) -> pl.DataFrame:
    """Add ``cluster``, ``simulated`` and any other columns of each row's game."""
    games = corpus.games.select("game_id", "cluster", "simulated", *columns)
    return rows.join(games, on="game_id", maintain_order="left")


def public_rows(corpus: Corpus) -> pl.DataFrame:
    """The public rows of ``audiences``, less the listeners, who are far the most of that table."""
    return corpus.audiences.select("game_id", "seq", "public", "learned_seq").filter("public")
