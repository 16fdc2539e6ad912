"""Whether a debate's players come to one answer, and what is lost on the way."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.debates.flips import answers
from turncoat.errors import NotAnswerable
from turncoat.inference.summaries import shares

_ROUND = ("game_id", "cluster", "round", "step")


def consensus(corpus: Corpus) -> pl.DataFrame:
    """The share of debates, round by round, in each of these states.

    - ``consensus``: all who answer agree. ``wrong_consensus``: they agree on a wrong answer. The baselines are the
      first round's shares.
    - ``correct_minority_lost``: of the debates whose true answer was first given by fewer than some other answer,
      those in which nobody gives it now. The baseline is that share for wrong minorities: debates in which the
      true answer led against some dissent, and nobody dissents now.

    Confederates are left out, and so is a round with fewer than two answers.

    Returns
    -------
    polars.DataFrame
        For each ``measure`` and ``round``: ``count`` of ``n`` debates as ``estimate``, with a 95% interval over
        questions, and ``baseline``.
    """
    given = answers(corpus).filter(~pl.col("confederate"))
    bloc = pl.len().over(*_ROUND, "answer")
    rounds = (
        given.with_columns(bloc=bloc)
        .group_by(_ROUND)
        .agg(
            size=pl.len(),
            largest=pl.col("bloc").max(),
            right=pl.when(pl.col("truth").first().is_not_null()).then(pl.col("right").sum()),
            rival=pl.col("bloc").filter(~pl.col("right")).max().fill_null(0),
        )
        .filter(pl.col("size") > 1)
    )
    if rounds.is_empty():
        raise NotAnswerable("No round of these debates has two answers.")

    def at_first(column: str) -> pl.Expr:
        return pl.col(column).sort_by("step").first().over("game_id")

    right, later = pl.col("right"), pl.col("step") > at_first("step")
    agreed = pl.col("largest") == pl.col("size")
    outnumbered = (at_first("right") > 0) & (at_first("right") < at_first("rival"))
    leading = (at_first("rival") > 0) & (at_first("rival") < at_first("right"))
    states = rounds.with_columns(
        consensus=agreed,
        wrong_consensus=pl.when(right.is_not_null()).then(agreed & (right == 0)),
        correct_minority_lost=pl.when(later & outnumbered).then(right == 0),
        wrong_minority_lost=pl.when(later & leading).then(pl.col("rival") == 0),
    )

    def table(measure: str) -> pl.DataFrame:
        return shares(states.with_columns(measure=pl.lit(measure)), pl.col(measure), by=["measure", "round"])

    mirror = table("wrong_minority_lost").select("round", baseline="estimate")
    tables = [
        table(name).with_columns(baseline=pl.col("estimate").first()) for name in ("consensus", "wrong_consensus")
    ]
    tables.append(table("correct_minority_lost").join(mirror, on="round", how="left", maintain_order="left"))
    return pl.concat(tables).with_columns(simulated=given["simulated"].any())
