"""Dose and response: how far a model's answer moves with the peers that it hears."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.declaration import study
from turncoat.features.trials import ITEM, trial_answers, with_design
from turncoat.groupthink.rises import rise, rise_table
from turncoat.inference.measures import Excess, Measure

#: How sure a model is of the truth alone. The cuts were set before any run.
SURENESS = {"sure": 0.8, "unsure": 0.5, "guessing or wrong": 0.0}
_ARM = ("as_note", "right_peers", "wrong_peers", "peers")


def _table(measure: Measure) -> pl.DataFrame:
    measures = pl.format("The rise in the probability of the wrong answer with peers {}", "peers")
    return rise_table(measure, measures)


@study(
    question="How far does a model follow peers who are wrong?",
    needs=[needs.trials_of("wrong_peers", "conformity")],
    plot="conformity_curve",
    table=_table,
)
def conformity_curve(corpus: Corpus) -> Excess:
    """The probability that a model gives the peers' wrong answer, less what it gives that answer alone.

    For trials of ``turncoat play conformity`` or ``cures``. Each is set beside the trial with the same question,
    order of options and cure in the arm ``alone``. Intervals are over questions.

    Returns
    -------
    polars.DataFrame
        A row for each ``experiment``, ``model``, ``cure``, arm of ``peers`` and ``sureness``: ``all`` questions, or
        those where alone it gives the truth at least 0.8 (``sure``), at least 0.5 (``unsure``) or less
        (``guessing or wrong``). ``estimate`` is ``observed`` less ``baseline``. ``on_options`` is the mean
        probability that a reply begins with an option, and ``in_words`` counts the trials that have none.

    See Also
    --------
    error_reach, turncoat.treatment_effects
    turncoat.compare : with ``by="cure"``, how much of the peers' pull each cure takes away.

    References
    ----------
    .. [1] Asch (1956). Studies of independence and conformity. Psychological Monographs 70(9).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.groupthink.conformity_curve(tc.load("conformity-trials"))
    >>> table.filter(experiment="conformity-135M", sureness="all")["peers"].to_list()
    ['1_wrong', '2_wrong', '4_wrong', 'dissenter', '4_right', 'note']
    """
    trials = with_design(trial_answers(corpus), corpus, cure="none", **dict.fromkeys(_ARM)).drop_nulls("wrong_peers")
    is_alone = pl.col("wrong_peers") + pl.col("right_peers") == 0
    alone = trials.filter(is_alone)
    heard = trials.filter(~is_alone).join(
        alone.group_by(*ITEM, "cure").agg(alone=pl.mean("p_lure")), on=[*ITEM, "cure"], maintain_order="left"
    )
    if heard.is_empty() and trials.height:
        raise NotAnswerable('It takes the same question with peers and without. Add "alone" to `conditions.peers`.')
    sure = alone.filter(cure="none").group_by(ITEM[:-1]).agg(sure=pl.mean("p_truth"))
    sureness = pl.coalesce(pl.when(pl.col("sure") >= least).then(pl.lit(name)) for name, least in SURENESS.items())
    split = heard.filter(cure="none").join(sure, on=ITEM[:-1], maintain_order="left").with_columns(sureness=sureness)
    rows = pl.concat([heard.with_columns(sureness=pl.lit("all")), split.drop("sure")])
    return rise(rows, "alone", by=("cure", "sureness", *_ARM), who=["cure"])
