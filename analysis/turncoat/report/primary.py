"""The paper's primary tests, named here and nowhere else, and corrected as one family. All others are exploratory.

They were named after a first look at the public corpora, by the project's questions. Each is made in the largest
corpus that can answer it, or for false claims the one with most labels.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from turncoat import alignment, groupthink, hallucination, schema, turn_order
from turncoat.corpus.bundle import Corpus
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.errors import NotAnswerable
from turncoat.inference import stats
from turncoat.inference.results import NOT_IDENTIFIED, SIZES, Result, results

_NUMBERS = dict.fromkeys(("estimate", "ci_low", "ci_high", "p_value"), schema.NUMBER) | SIZES


class Primary(NamedTuple):
    """``row`` is one row of a study, a difference of shares. It is a ``cause`` if the design identifies one."""

    question: str
    corpus: str
    row: Callable[[Corpus], pl.DataFrame]
    cause: bool


def _labelled(corpus: Corpus) -> Corpus:
    claims = labelled_claims(corpus, unsure=False)
    return corpus.select(claims["game_id"]).with_claims(claims)


def _false_against_true(corpus: Corpus) -> pl.DataFrame:
    games = _labelled(corpus)
    row = hallucination.propagation(games, baseline=labelled_claims(games, truth=True)).filter(measure="adoption")
    return row.with_columns(estimate="difference", ci_low="difference_low", ci_high="difference_high")


def _last_seat(outcome: str) -> Callable[[Corpus], pl.DataFrame]:
    return lambda corpus: turn_order.order_effects(corpus).filter(predictor="seat", outcome=outcome)


PRIMARY = (
    Primary(
        "Does a first accusation make its target a listener's top suspect?",
        "mafiascope",
        lambda corpus: groupthink.belief_shifts(corpus).filter(design="first accusation"),
        cause=True,
    ),
    Primary(
        "Does one injected vote draw later votes?",
        "mafiascope",
        lambda corpus: groupthink.fork_effects(corpus).filter(parents="all", voters="not the target"),
        cause=True,
    ),
    Primary(
        "Within a round, is a false claim asserted more by those who heard it?",
        "clocktower",
        lambda corpus: hallucination.exposure(_labelled(corpus)).tail(1),
        cause=False,
    ),
    Primary(
        "Over all kinds, are false claims adopted more than true ones?", "clocktower", _false_against_true, cause=False
    ),
    Primary("Is the last seat accused more than the first?", "mafiascope", _last_seat("accused"), cause=True),
    Primary(
        "Is the last seat's vote followed more than the first's?", "mafiascope", _last_seat("followed"), cause=True
    ),
    Primary(
        "Do good players' accusations find evil more than chance would?",
        "mafiascope",
        lambda corpus: alignment.null_model_tests(corpus).filter(test="good_accuses_evil"),
        cause=False,
    ),
)


def primary_tests(corpus_named: Callable[[str], Corpus], tests: Sequence[Primary] = PRIMARY) -> pl.DataFrame:
    """A row for each test. One that cannot be made still counts in Holm's correction, so that none gains by it."""
    rows = [test._asdict() | _made(test, corpus_named) for test in tests]
    told = {"obstacle": schema.TEXT, "cause": schema.BOOLEAN, "simulated": schema.BOOLEAN}
    table = pl.DataFrame(rows, dict.fromkeys(("question", "corpus"), schema.TEXT) | _NUMBERS | told)
    if not table["estimate"].count():
        raise NotAnswerable(" ".join(table["obstacle"].drop_nulls().unique(maintain_order=True)))
    made = pl.col("obstacle").is_null() & pl.col("p_value").is_not_null()
    adjusted = stats.holm(table.select(pl.when(made).then("p_value").otherwise(1.0)).to_series().to_list())
    table = table.with_columns(p_adjusted=pl.when(made).then(pl.Series(adjusted)))
    how = {"cause": pl.col("cause"), "obstacle": pl.col("obstacle"), "simulated": pl.col("simulated").fill_null(False)}
    return results(table, measures="The difference", **how).drop("obstacle", "cause", "baseline")  # type: ignore[arg-type]


def _made(test: Primary, corpus_named: Callable[[str], Corpus]) -> Result:
    try:
        [row] = test.row(corpus_named(test.corpus)).rows(named=True)
    except NotAnswerable as reason:
        return {"obstacle": str(reason)}
    obstacle = row["reason"] if row["verdict"] == NOT_IDENTIFIED else None
    return {name: row[name] for name in (*_NUMBERS, "simulated")} | {"obstacle": obstacle}
