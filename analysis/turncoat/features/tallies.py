"""Each vote beside the votes that came before it."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted, worked_out_once
from turncoat.corpus.pooling import analysable, with_game
from turncoat.features.answers import CHANGED, STEP, blocs, largest, round_answers, with_bloc
from turncoat.features.ballots import QUESTION, confederates, decided_votes, is_revised_answer, is_unheard


@by_partition_sorted
@worked_out_once
def following(corpus: Corpus) -> pl.DataFrame:
    """Every vote that had others before it, and how far it agrees with them: the rows behind :func:`herding`.

    The earlier votes are those of the same ballot in the order logged, seen or not. An answer after a debate's first
    round also has a ``revised`` row, for the others' answers of the round before. Left out, as voters and as earlier
    votes, are confederates, and a nomination's nominee and nominator, whose votes are all but fixed.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``seq``, ``ref``, ``round``, ``ballot``, ``voter``, ``place``, ``form`` (``yes_no``, ``player``
        or ``answer``), ``about`` (the nominee), the ``option`` taken of ``options``, ``revised``, and ``blind``: the
        voter saw none of these earlier votes. Of the ``earlier`` votes: the share in ``agreement``, their ``leader``
        (null in a tie), and their ``concentration``, the sum of squared shares. For a revised answer,
        ``agreement_before`` is that of the answer which it replaces.
    """
    games = analysable(corpus)
    votes = free_votes(games)
    named = pl.col("voter").append(pl.col("option")).n_unique().over(QUESTION)
    answers = pl.col("option").n_unique().over("game_id", "form")
    options = pl.when(form="player").then(named).when(form="answer").then(answers).otherwise(2).clip(2)
    votes = votes.with_columns(options=options.cast(pl.Int64), revised=is_revised_answer())
    polls = votes.with_columns(revised=False)
    rows = pl.concat([_within_ballots(polls), _across_rounds(games, votes.filter("revised"))], how="diagonal")
    # A simultaneous round does not hide the round before.
    rows = rows.with_columns(blind=pl.col("blind") & ~pl.col("revised") | is_unheard(games, votes))
    return with_game(rows.drop("order", "flag").sort("game_id", "seq", "revised"), games)


def free_votes(games: Corpus) -> pl.DataFrame:
    """The decided votes, less those of confederates, and of a nomination's nominee and nominator."""
    nominators = games.proposals.filter(kind="nomination").select("game_id", "ballot", voter="proposer")
    return (
        decided_votes(games)
        .filter(pl.col("voter") != pl.col("about"))
        .join(nominators, on=["game_id", "ballot", "voter"], how="anti", maintain_order="left")
        .join(confederates(games), on=["game_id", "voter"], how="anti", maintain_order="left")
    )


def with_lead(votes: pl.DataFrame) -> pl.DataFrame:
    """Add how many earlier votes are ``alike``, and the ``leader`` once this one is counted: null in a tie."""
    alike = pl.col("alike")
    most_before = (alike + 1).cum_max().shift(fill_value=0).over(QUESTION)
    # The lead changes only with a vote that reaches the highest count: alone, or in a tie.
    lead = pl.when(alike + 1 > most_before).then("option").when(alike + 1 == most_before).then(pl.lit(""))
    return (
        votes.with_columns(alike=pl.int_range(pl.len()).over(*QUESTION, "option"))
        .with_columns(leader=lead)
        .with_columns(pl.col("leader").forward_fill().over(QUESTION).replace("", None))
    )


def _within_ballots(votes: pl.DataFrame) -> pl.DataFrame:
    alike, earlier = pl.col("alike"), pl.col("earlier")
    return (
        with_lead(votes.with_columns(earlier=pl.int_range(pl.len()).over(QUESTION)))
        .with_columns(
            leader=pl.col("leader").shift().over(QUESTION),
            agreement=alike / earlier,
            concentration=(2 * alike + 1).cum_sum().shift().over(QUESTION) / earlier**2,
        )
        .filter(earlier > 0)
        .drop("alike")
    )


def _across_rounds(games: Corpus, votes: pl.DataFrame) -> pl.DataFrame:
    vote, count, earlier = ["game_id", "seq"], pl.col("count"), pl.col("earlier")
    given = round_answers(games).join(votes, on=vote, how="semi")
    counts = blocs(given)
    totals = counts.group_by(STEP).agg(earlier=count.sum(), squares=(count**2).sum())
    # Each answer looks back on all those of the round before, less the player's own.
    rows = with_bloc(given.drop_nulls("before").join(totals, on=STEP), counts, alike="answer", own="before")
    rows = rows.with_columns(earlier=earlier - 1).filter(earlier > 0)
    # So the two largest blocs of the others are among the three largest of all.
    rivals = rows.join(largest(counts, 3), on=STEP).with_columns(count - (pl.col("theirs") == pl.col("before")))
    leaders = rivals.filter(count == count.max().over(vote)).unique(vote, keep="none").select(*vote, leader="theirs")
    tallies = rows.join(leaders, on=vote, how="left").select(
        *(*vote, "earlier", "leader"),
        agreement=(pl.col("alike") - ~CHANGED) / earlier,
        concentration=(pl.col("squares") - 2 * pl.col("own") + 1) / earlier**2,
        agreement_before=(pl.col("own") - 1) / earlier,
    )
    return votes.join(tallies, on=vote)
