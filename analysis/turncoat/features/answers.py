"""A debate's answers round by round, and the edges of agreeing and switching."""

from collections.abc import Sequence

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import IS_PLAY

ROUND, STEP = ("game_id", "round"), ("game_id", "step")
CHANGED = pl.col("answer") != pl.col("before")


def round_answers(corpus: Corpus) -> pl.DataFrame:
    """Each player's last ``answer`` of each round, their ``position`` in it, and their answer ``before`` it."""
    ballots = corpus.ballots.filter(kind="answer").select("game_id", "ballot")
    answers = (
        corpus.votes.filter(~pl.col("automatic"), IS_PLAY, pl.col("choice").is_not_null())
        .join(ballots, on=["game_id", "ballot"], how="semi")
        .sort("game_id", "seq")
        .select(*ROUND, "seq", "ref", player="voter", answer="choice")
    )
    # A player whose answer could not be parsed still took a turn.
    failed = corpus.events.filter(kind="unparsed_vote").select(*ROUND, "seq", player="actor")
    turns = (
        pl.concat([answers.select(failed.columns), failed])
        .group_by(*ROUND, "player")
        .agg(pl.col("seq").min())
        .select(
            *ROUND,
            "player",
            position=pl.col("seq").rank("ordinal").over(ROUND).cast(pl.Int64),
            step=pl.col("round").rank("dense").over("game_id").cast(pl.Int64),
        )
    )
    rows = answers.unique([*ROUND, "player"], keep="last", maintain_order=True).join(turns, on=[*ROUND, "player"])
    earlier = rows.select("game_id", "player", step=pl.col("step") + 1, before="answer")
    return rows.join(earlier, on=["game_id", "player", "step"], how="left").sort("game_id", "seq")


def blocs(answers: pl.DataFrame, *by: str) -> pl.DataFrame:
    """How many gave each answer, which is ``theirs``, as the ``count`` that the next ``step`` looks back on."""
    counts = answers.group_by("game_id", *by, step=pl.col("step") + 1, theirs="answer")
    return counts.agg(count=pl.len().cast(pl.Int64))


def largest(counts: pl.DataFrame, n: int) -> pl.DataFrame:
    """The first ``n`` of each step's :func:`blocs`."""
    return counts.filter(pl.col("count").rank("ordinal", descending=True).over(STEP) <= n)


def with_bloc(rows: pl.DataFrame, counts: pl.DataFrame, by: Sequence[str] = (), **columns: str) -> pl.DataFrame:
    """``with_bloc(rows, counts, alike="answer")`` adds as ``alike`` the size of the bloc that gave the row's answer."""
    for new, column in columns.items():
        own = counts.rename({"theirs": column, "count": new})
        rows = rows.join(own, on=[*STEP, *by, column], how="left", maintain_order="left")
    return rows.with_columns(pl.col(*columns).fill_null(0))


def answer_edges(corpus: Corpus, between: pl.DataFrame | None = None) -> pl.DataFrame:
    """There is an edge for every two answers of a round, so a study that needs few says ``between`` whom.

    That is a table of ``game_id`` and ``target``, and of ``round`` and ``actor`` too if it has them.
    """
    answers = round_answers(corpus).rename({"player": "actor"})
    answers = with_bloc(answers, blocs(answers), joined="answer")
    theirs = answers.select(*STEP, target="actor", theirs="answer", then="seq")
    earlier = theirs.with_columns(pl.col("step") + 1)
    key = [*STEP]
    if between is not None:
        answers, key = answers.join(between.unique(), on=between.drop("target").columns), [*STEP, "target"]
    alike = pl.col("answer") == pl.col("theirs")
    within = (
        answers.join(theirs, on=key)
        .filter(pl.col("then") < pl.col("seq"))
        .with_columns(relation=pl.when(alike).then(pl.lit("agree")).otherwise(pl.lit("disagree")), part=1.0)
    )
    switches = (
        answers.filter(CHANGED)
        .join(earlier.rename({"theirs": "answer"}), on=[*key, "answer"])
        .with_columns(relation=pl.lit("switch"), part=1 / pl.col("joined"))
    )
    return pl.concat(
        part.select(*ROUND, "seq", "ref", "relation", "part", "actor", "target") for part in (within, switches)
    )


def answers_with_edges(corpus: Corpus) -> pl.DataFrame:
    """The rows of :func:`round_answers` from which any edge starts."""
    answers = round_answers(corpus)
    follows = pl.col("seq") > pl.col("seq").min().over(ROUND)
    return with_bloc(answers, blocs(answers), joined="answer").filter(follows | CHANGED & (pl.col("joined") > 0))


def with_few_answers(corpus: Corpus, most: int = 20) -> Corpus:
    """With only the first answers of each round: enough to tell whether a debate has a graph, at a bounded cost."""
    late = round_answers(corpus).filter(pl.col("seq").rank().over(ROUND) > most).select(*ROUND, voter="player")
    if late.is_empty():
        return corpus
    votes = corpus.votes.join(late, on=late.columns, how="anti", maintain_order="left")
    return Corpus(corpus._tables | {"votes": votes})
