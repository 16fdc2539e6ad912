"""What methods without a control would have said, beside what the experiment found."""

import math
from collections.abc import Iterator

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.assignment import Declared
from turncoat.features.declaration import study
from turncoat.groupthink.estimates.arms import FEW_CLUSTERS, controlled
from turncoat.groupthink.estimates.crowds import outcome
from turncoat.groupthink.estimates.weights import Weight, comparisons, control_like, pairs_of, pooled
from turncoat.inference.differences import Difference, bounded, less, tested
from turncoat.inference.measures import Mean, Measure
from turncoat.inference.results import NOT_IDENTIFIED, SIZES, results

_KEYS = dict.fromkeys(("contrast", "estimator", "people"), schema.TEXT)
_SIDES = [f"{side}{end}" for side in ("observed", "baseline") for end in ("", "_low", "_high")]
_NUMBERS = dict.fromkeys(("estimate", "ci_low", "ci_high", "p_value", *_SIDES), schema.NUMBER)


def _estimators(arms: list[pl.DataFrame], own_weight: Measure) -> Iterator[tuple[str, Measure]]:
    """``arms`` has the exposed people of each arm, or the control as it is set against each."""
    if arms[0]["revised"].any():
        groups = outcome(pl.concat(arms).unique(["game_id", "seq"], maintain_order=True), "spread")
        # 1 less the geometric mean of the ratios, as a mean of each group's pull on it.
        mean = groups.select(pl.mean("value")).item() or 0.0
        yield "narrowing", Mean(groups.drop("level"), 1 - math.exp(mean) * (1 + pl.col("value") - mean))
    else:
        people = pl.concat(own.with_columns(arm=pl.lit(str(place))) for place, own in enumerate(arms))
        rows = pairs_of(people, within="arm")
        yield "agreement", Weight(rows.with_columns(cases=1 / pl.len().over("game_id", "ref")))
    yield "weight", own_weight


def _trials(corpus: Corpus, randomized: Declared) -> list[tuple[Measure, Difference | None]]:
    """Each estimator on each side, with the experiment's answer for the exposed. For the control that is zero."""
    found: list[tuple[Measure, Difference | None]] = []
    experiments, reason = controlled(corpus, randomized)
    for experiment in experiments:
        arms, _, pairs = next(comparisons(experiment))
        if pairs[0].obstacle or experiment.at(experiment.control)["saw"].any():
            reason = pairs[0].obstacle or reason
            continue
        answer = pooled(pairs)
        exposed, control = answer.arms()
        sides = (
            ("control", [control_like(experiment, arm) for arm in arms], control, None),
            ("exposed", [experiment.at(arm) for arm in arms], exposed, answer),
        )
        for side, people, own_weight, truth in sides:
            for name, measure in _estimators(people, own_weight):
                measure.identified = False
                found.append((measure.named(contrast=experiment.contrast(arms), estimator=name, people=side), truth))
    if not (found := [own for own in found if own[0].rows.height]):
        raise NotAnswerable(reason)
    return found


def _cases(corpus: Corpus, randomized: Declared = None) -> list[Measure]:
    return [measure for measure, _ in _trials(corpus, randomized)]


@study(
    question="How far would a study without a control have been from the experiment's answer?",
    needs=[needs.estimates],
    plot=None,
    cases=_cases,
)
def herding_yardstick(corpus: Corpus, randomized: Declared = None) -> pl.DataFrame:
    """Observational estimators of influence on each side of an experiment on estimates, less the experiment's answer.

    In the control that answer is zero. Among the exposed it is the first row of :func:`herding`. Each estimator
    would give about w if people shared nothing, and put w on the others and 1 - w on a fixed view of their own.

    ==============  ==================================================================================
    estimator       what it takes for influence
    ==============  ==================================================================================
    ``agreement``   the slope of an estimate on the earlier ones, over all questions together, as the
                    slope on a running tally is. For people who answer once
    ``narrowing``   the share of a group's standard deviation that is gone by the last round. For
                    people who answer again
    ``weight``      the weight of :func:`herding`, with no control taken from it. So it misses by the
                    same amount on both sides
    ==============  ==================================================================================

    Parameters
    ----------
    randomized : str or list of str, optional
        As for :func:`herding`.

    Returns
    -------
    polars.DataFrame
        For each ``estimator`` and ``people`` (``control`` or ``exposed``): what it says as ``observed`` and the
        experiment's answer as ``baseline``, each with ``_low`` and ``_high``, and the miss as ``estimate``, with its
        95% interval over clusters. An ``association`` is a miss that chance cannot explain.

    See Also
    --------
    herding_calibration : the estimators for votes, in simulated worlds.

    References
    ----------
    .. [1] LaLonde (1986). Evaluating the econometric evaluations of training programs with experimental data.
       American Economic Review 76(4).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.groupthink.herding_yardstick(tc.simulate_estimates(40, second_thoughts=0.5))
    >>> table.filter(estimator="weight").select("people", "verdict").rows()
    [('control', 'association'), ('exposed', 'association')]
    """
    rows = []
    for measure, answer in _trials(corpus, randomized):
        miss = less(measure, answer) if answer else measure.jackknife(measure.rows)
        truth = bounded("baseline", answer) if answer else {"baseline": 0.0}
        row = measure.rows.select(*_KEYS).row(0, named=True) | measure.sizes(measure.rows)
        row |= {"n": measure.rows["size"].sum()} if "size" in measure.rows else {}
        rows.append(row | tested(miss)._asdict() | bounded("observed", measure) | truth)
    return results(
        pl.DataFrame(rows, _KEYS | _NUMBERS | SIZES),
        simulated=corpus.games["simulated"].any(),
        measures=pl.format("Among the {}, the miss of {}", "people", "estimator"),
        unit="",
        reasons={NOT_IDENTIFIED: FEW_CLUSTERS},
    ).select(*_KEYS, *_NUMBERS, "p_adjusted", *SIZES, "verdict", "reason", "simulated")
