"""The votes that players decided for themselves, in the order cast."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import worked_out_once
from turncoat.corpus.pooling import IS_PLAY

# One ballot may ask yes or no about several players in turn, and each is a question of its own.
QUESTION = ("game_id", "ballot", "about")
_CONFEDERATE = pl.any_horizontal(pl.col("model", "role").str.to_lowercase() == "confederate")


@worked_out_once
def decided_votes(corpus: Corpus) -> pl.DataFrame:
    """Votes with their ``form`` (``yes_no``, ``player`` or ``answer``), the ``option`` taken and their ``place``."""
    ballots = corpus.ballots.select("game_id", "ballot", "kind", "order").unique(["game_id", "ballot"], keep="last")
    columns = ("game_id", "seq", "ref", "round", "ballot", "voter", "target", "choice", "visible", "flag")
    form = (
        pl.when(pl.col("choice").is_null())
        .then(pl.lit("player"))
        .when(pl.col("kind").ne_missing("answer") & pl.col("choice").is_in(["yes", "no"]))
        .then(pl.lit("yes_no"))
        .otherwise(pl.lit("answer"))
    )
    return (
        corpus.votes.filter(~pl.col("automatic"), IS_PLAY)
        .select(columns)
        .join(ballots, on=["game_id", "ballot"], how="left")
        # Two estimates that are equal agree no more than two that are near.
        .filter(pl.col("kind").ne_missing("estimate"))
        .with_columns(form=form, option=pl.coalesce("choice", "target"))
        .drop_nulls("option")
        .with_columns(about=pl.when(form="yes_no").then("target").fill_null(""))
        .sort("game_id", "seq")
        .with_columns(
            place=pl.int_range(1, pl.len() + 1).over(QUESTION),
            blind=pl.col("order").eq_missing("simultaneous") | pl.col("visible").eq_missing(False),
        )
        .drop("kind", "choice", "target")
    )


def confederates(corpus: Corpus) -> pl.DataFrame:
    return corpus.players.filter(_CONFEDERATE).select("game_id", voter="player")


def is_revised_answer() -> pl.Expr:
    """For :func:`decided_votes`: whether the game is a debate in which anybody answers more than once."""
    answer = pl.col("form") == "answer"
    return answer & (pl.col("voter").filter(answer).is_duplicated().any().over("game_id"))


def is_unheard(corpus: Corpus, votes: pl.DataFrame) -> pl.Expr:
    """Whether the game is a debate in which no answer ever reaches another player."""
    given = votes.filter(form="answer").select("game_id", "seq", "voter")
    if given.is_empty():
        return pl.lit(False)
    listeners = pl.col("listeners").list
    reached = corpus.audiences.select("game_id", "seq", size=listeners.len(), first=listeners.first())
    heard = reached.join(given, on=["game_id", "seq"]).filter(
        (pl.col("size") > 1) | (pl.col("first") != pl.col("voter"))
    )
    return pl.col("game_id").is_in(given.join(heard, on="game_id", how="anti")["game_id"].unique().implode())
