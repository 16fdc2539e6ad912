"""Whether a debate's players come to one answer, and what is lost on the way."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.debates.flips import own_answers
from turncoat.errors import NotAnswerable
from turncoat.features.declaration import study
from turncoat.inference.measures import Rate
from turncoat.inference.results import results

_ROUND = ("game_id", "cluster", "simulated", "round", "step")
_MEASURES = ("consensus", "wrong_consensus", "correct_minority_lost")


@study(
    question="Do the players come to one answer, and is it the right one?",
    cases=lambda corpus: _rates(_states(corpus), *_MEASURES),
)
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

    See Also
    --------
    accuracy : the same rounds, player by player.
    compare : the cases are whole debates, so it needs groups that share no table.

    References
    ----------
    .. [1] Du, Li, Torralba, Tenenbaum and Mordatch (2023). Improving factuality and reasoning in language models
       through multiagent debate. arXiv:2305.14325.

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.debates.consensus(tc.simulate_debates(40, imitation=0.8)).filter(measure="consensus")
    >>> table.select("round", "count", "n").rows()
    [(1, 7, 40), (2, 7, 40), (3, 11, 40)]
    """
    states = _states(corpus)
    *agreeing, lost, mirror = (rate.estimates() for rate in _rates(states, *_MEASURES, "wrong_minority_lost"))
    tables = [table.with_columns(baseline=pl.col("estimate").first()) for table in agreeing]
    tables.append(lost.join(mirror.select("round", baseline="estimate"), on="round", how="left", maintain_order="left"))
    return results(pl.concat(tables), simulated=states["simulated"].any())


def _rates(states: pl.DataFrame, *measures: str) -> list[Rate]:
    return [
        Rate(states.select(*_ROUND, measure=pl.lit(name), value=name).drop("step"), "value", by=["measure", "round"])
        for name in measures
    ]


def _states(corpus: Corpus) -> pl.DataFrame:
    bloc = pl.len().over(*_ROUND, "answer")
    rounds = (
        own_answers(corpus)
        .with_columns(bloc=bloc)
        .group_by(_ROUND, maintain_order=True)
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
    return rounds.with_columns(
        consensus=agreed,
        wrong_consensus=pl.when(right.is_not_null()).then(agreed & (right == 0)),
        correct_minority_lost=pl.when(later & outnumbered).then(right == 0),
        wrong_minority_lost=pl.when(later & leading).then(pl.col("rival") == 0),
    )
