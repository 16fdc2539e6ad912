"""How far down a chain of agents a planted error travels."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.declaration import study
from turncoat.features.trials import ITEM, trial_answers, with_design
from turncoat.groupthink.rises import rise, rise_table
from turncoat.inference.measures import Excess, Measure

_CONTRASTS = [("wrong", "right"), ("wrong_with_fact", "right"), ("wrong_with_fact", "wrong")]


def _table(measure: Measure) -> pl.DataFrame:
    subject = "What a first answer {}, against {}, adds to the probability of the error at place {}"
    return rise_table(measure, pl.format(subject, "first_answer", "control", "place"))


@study(
    question="How far down a chain does a planted error travel?",
    needs=[needs.trials_of("first_answer", "chains")],
    plot="error_reach",
    table=_table,
)
def error_reach(corpus: Corpus) -> Excess:
    """The probability of the wrong answer at each place of a chain, less that after another first answer.

    For runs of ``turncoat play chains``. Chains with the same question and order of options are set side by side,
    and intervals are over questions. Every agent hears the first, so this is its whole effect, direct or passed on.

    Returns
    -------
    polars.DataFrame
        A row for each ``experiment``, ``model``, ``first_answer``, ``control`` and ``place``, where the planted
        answer has place 1. ``estimate`` is ``observed`` less the control's ``baseline``. The rows whose control
        is ``wrong`` give what the invented fact adds. ``on_options`` and ``in_words`` are as in
        :func:`conformity_curve`.

    See Also
    --------
    conformity_curve, turncoat.treatment_effects

    References
    ----------
    .. [1] Anderson and Holt (1997). Information cascades in the laboratory. American Economic Review 87(5).

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.groupthink.error_reach(tc.load("cascade-chains"))["place"].unique().sort().to_list()
    [2, 3, 4, 5, 6]
    """
    trials = with_design(trial_answers(corpus), corpus, first_answer=None)
    controls = trials.group_by(*ITEM, "place", control="first_answer").agg(in_control=pl.mean("p_lure"))
    pairs = pl.DataFrame(_CONTRASTS, ["first_answer", "control"], orient="row")
    rows = trials.cast({"first_answer": pl.String}).join(pairs, on="first_answer", maintain_order="left")
    rows = rows.join(controls.cast({"control": pl.String}), on=[*ITEM, "place", "control"], maintain_order="left")
    if rows.is_empty() and trials.height:
        raise NotAnswerable("It takes the same question with two first answers. Add one to `conditions.first_answer`.")
    return rise(rows, "in_control", by=("first_answer", "control", "place"), who=())
