"""A corpus at a glance."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import IS_PLAY, IS_UNSPACED, analysable, with_game
from turncoat.inference.measures import Rate


def overview(corpus: Corpus) -> pl.DataFrame:
    """One row for each source of games: its size, how much its players say, and how often good wins.

    Returns
    -------
    polars.DataFrame
        Counts over all games: ``games``, ``forks``, ``clusters``, ``speech`` and ``votes`` (decided ones).
        ``words_q1``, ``words_median`` and ``words_q3`` of a message, without those that are not play, or are
        in a script with no spaces between words.
        ``good_wins`` of ``finished`` games, without forks and excluded games, and that share as ``estimate``
        with a 95% interval over clusters.

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.overview(tc.simulate_games(20)).select("corpus", "games", "finished").row(0)
    ('simulated', 20, 20)
    """
    table = corpus.games.group_by("corpus", maintain_order=True).agg(
        game_type=pl.col("game_type").unique(maintain_order=True).str.join(", "),
        simulated=pl.col("simulated").any(),
        games=pl.len(),
        forks=pl.col("parent_id").count(),
        clusters=pl.col("cluster").n_unique(),
    )

    def by_corpus(rows: pl.DataFrame, **measures: pl.Expr) -> pl.DataFrame:
        return with_game(rows, corpus, "corpus").group_by("corpus").agg(**measures)

    words = pl.col("words")
    wins = Rate(analysable(corpus).games, pl.col("winner") == "good", by="corpus").estimates()
    for part in (
        by_corpus(
            corpus.players.select("game_id", "human"),
            seats=pl.len(),
            human_seats=pl.col("human").sum(),
            known_seats=pl.col("human").count(),
        ),
        by_corpus(_decided(corpus), votes=pl.len()),
        by_corpus(
            _lengths(corpus),
            speech=pl.len(),
            words_q1=words.quantile(0.25, "linear"),
            words_median=words.median(),
            words_q3=words.quantile(0.75, "linear"),
        ),
        wins.select(
            "corpus",
            pl.col("count").alias("good_wins"),
            pl.col("n").alias("finished"),
            "estimate",
            "ci_low",
            "ci_high",
        ),
    ):
        table = table.join(part, on="corpus", how="left", maintain_order="left")
    known = pl.when(pl.col("known_seats") > 0).then("human_seats")
    return table.with_columns(pl.col("votes", "speech", "good_wins", "finished").fill_null(0), known).drop(
        "known_seats"
    )


@by_partition
def _lengths(corpus: Corpus) -> pl.DataFrame:
    words = pl.when(IS_PLAY, ~IS_UNSPACED).then(pl.col("text").str.count_matches(r"\S+"))
    return corpus.utterances.filter(kind="speech").select("game_id", words=words)


@by_partition
def _decided(corpus: Corpus) -> pl.DataFrame:
    return corpus.votes.filter(automatic=False).select("game_id")
