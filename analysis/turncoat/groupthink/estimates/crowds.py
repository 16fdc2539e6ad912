"""What seeing the others' estimates does to a group's spread and to its error."""

import math

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.assignment import Declared
from turncoat.features.declaration import study
from turncoat.features.estimates import on_scale
from turncoat.groupthink.estimates.arms import FEW_CLUSTERS, Experiment, controlled
from turncoat.inference.differences import Difference
from turncoat.inference.measures import Mean
from turncoat.inference.results import NOT_IDENTIFIED, SIZES, Result, results

_MEASURES = {
    "spread": "the spread of a group's estimates",
    "individual_error": "a person's distance from the truth",
    "group_error": "the distance of a group's median from the truth",
}
_KEYS = dict.fromkeys(("contrast", "measure", "scale"), schema.TEXT)
_SIDES = [f"{side}{end}" for side in ("observed", "baseline") for end in ("", "_low", "_high")]
_NUMBERS = dict.fromkeys(("estimate", "ci_low", "ci_high", "p_value", *_SIDES), schema.NUMBER)
_GROUP = ("group", "level")
_ABOUT = ("game_id", "cluster", "simulated", "question")


def outcome(people: pl.DataFrame, measure: str) -> pl.DataFrame:
    """A ``value`` for each group of each ``level``, or for each person who was alone. A spread is its log."""
    revised, truth = people["revised"].any(), pl.col("truth")
    people = people.filter(~pl.col("confederate"))
    if measure == "group_error":
        median = pl.col("last").median() if revised else on_scale(pl.col("given").median()).first()
        before = (pl.col("first").median() - truth.first()).abs() if revised else 0
        groups = people.group_by(_GROUP, maintain_order=True).agg(
            pl.col(*_ABOUT, "alone").first(), size=pl.len(), error=median - truth.first(), before=before
        )
        cluster = pl.when("alone").then("group").otherwise("cluster")
        groups = groups.with_columns(value=pl.col("error").abs() - pl.col("before"), cluster=cluster)
        return groups.filter(pl.col("size") > 1).drop("group", "alone", "before").drop_nulls("value")
    people = people.drop_nulls(["first", "last"] if revised else "last").filter(pl.len().over(_GROUP) > 1)

    def term(answer: pl.Expr) -> pl.Expr:
        if measure == "individual_error":
            return (answer - truth).abs()
        # A group in full agreement would have no log, so it gets a hundredth of the usual spread.
        squared, mean_square = (answer - answer.mean().over(_GROUP)) ** 2, answer.var(ddof=0).over(_GROUP)
        variance = answer.var().over(_GROUP).clip(pl.col("usual") * 1e-4)
        # The second term sums to zero in a group. It is each person's pull on its spread, for when they count singly.
        return variance.log() / 2 + pl.when(mean_square > 0).then(squared / mean_square - 1).otherwise(0) / 2

    start = pl.col("first" if revised else "last")
    people = people.with_columns(usual=start.var().over(_GROUP)).with_columns(pl.col("usual").median())
    people = people.with_columns(value=term(pl.col("last")) - (term(start) if revised else 0))
    singly = (pl.when("alone").then(name).alias(name) for name in ("player", "ref"))
    units = people.with_columns(singly).group_by(*_ABOUT, "level", "player", "ref", maintain_order=True)
    return units.agg(size=pl.len(), value=pl.col("value").mean()).filter(pl.col("value").is_finite())


def _difference(experiment: Experiment, arm: object, rows: pl.DataFrame) -> Difference:
    rows = rows.filter(pl.col("level").is_in([arm, experiment.control]))
    rows = rows.with_columns(exposed=pl.col("level") == arm).drop("level")
    games, in_both = pl.len().over("question", "exposed"), pl.col("exposed").n_unique().over("question") == 2
    # Without first answers to start from, a hard question in one arm would pass for an effect.
    paired = not experiment.people["revised"].any() and rows["question"].n_unique() > 2
    # Questions that the same group answers are not independent.
    apart = pl.col("question").n_unique().over("cluster") == 1
    if paired and rows.select((in_both & apart).all()).item():
        rows = rows.with_columns(cluster="question", n=1 / games)
        return Difference(Mean(rows, pl.col("value") * pl.col("n"), n="n"))
    return Difference(Mean(rows, "value"))


def _unequal(rows: pl.DataFrame, measure: str) -> str | None:
    sizes = sorted(rows.group_by("exposed").agg(pl.median("size"))["size"])
    if measure != "group_error" or sizes[-1] <= 2 * sizes[0]:
        return None
    return "One arm's groups are over twice as large as the other's, and the median of more people errs less anyway."


def _effects(corpus: Corpus, randomized: Declared = None) -> list[tuple[Result, Difference]]:
    found = []
    experiments, reason = controlled(corpus, randomized)
    for experiment in experiments:
        for measure in _MEASURES:
            rows = outcome(experiment.people, measure)
            for arm in experiment.arms:
                keys = {"contrast": experiment.contrast([arm]), "measure": measure}
                keys["scale"] = experiment.people["scale"][0]
                if (effect := _difference(experiment, arm, rows).named(**keys)).rows.height:
                    effect.identified = not (obstacle := experiment.obstacle(arm) or _unequal(effect.rows, measure))
                    found.append(({**keys, "obstacle": obstacle, "arms": experiment.against([arm])}, effect))
    if not found:
        raise NotAnswerable(reason)
    return found


def _cases(corpus: Corpus, randomized: Declared = None) -> list[Difference]:
    return [effect for _, effect in _effects(corpus, randomized)]


@study(
    question="Does seeing the others' estimates narrow a group, and make it more accurate?",
    needs=[needs.estimates],
    plot=None,
    cases=_cases,
)
def crowd_effects(corpus: Corpus, randomized: Declared = None) -> pl.DataFrame:
    """What social information does to the spread and the error of numeric estimates: each arm against the control.

    ======================  ==========================================================================
    measure                 for each group
    ======================  ==========================================================================
    ``spread``              the standard deviation of its estimates. Arms are compared as a ratio of
                            geometric means, so 1 is no effect
    ``individual_error``    the mean distance of an estimate from the truth
    ``group_error``         the distance of its median from the truth
    ======================  ==========================================================================

    Where people answer again, each is the change from the first round to the last, and the first two count only
    people who answer in both. Where they answer once, arms that share three or more questions are paired by
    question, unless a cluster answers several. Every group counts the same, and so does every person who worked alone.

    Parameters
    ----------
    randomized : str or list of str, optional
        As for :func:`herding`.

    Returns
    -------
    polars.DataFrame
        For each ``contrast`` and ``measure``: ``estimate`` with its 95% interval over clusters, on the ``scale``
        (``linear``, or ``log``, where 0.1 is about a tenth). ``observed`` is the arm's own value and ``baseline``
        the control's, each with ``_low`` and ``_high``. ``n`` counts people, and ``p_adjusted`` is Holm's.

    See Also
    --------
    herding : the weight that each person puts on the others.
    cases : a row for each group, or for each person who was alone. There and in ``compare``, a spread is its log.

    References
    ----------
    .. [1] Lorenz, Rauhut, Schweitzer and Helbing (2011). How social influence can undermine the wisdom of crowd
       effect. Proceedings of the National Academy of Sciences 108(22).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.groupthink.crowd_effects(tc.simulate_estimates(40, weight=0.5, bias=10))
    >>> table.select("measure", "verdict").rows()[::2]
    [('spread', 'effect'), ('group_error', 'no evidence')]
    """
    rows = []
    for about, effect in _effects(corpus, randomized):
        row = about | effect.row() | {"n": effect.rows["size"].sum()}
        if about["measure"] == "spread":
            row |= {name: math.exp(row[name]) for name in _NUMBERS if name != "p_value" and row[name] is not None}
        what = _MEASURES[about["measure"]] + " (in logs)" * (about["scale"] == "log")
        what += ", as a ratio," * (about["measure"] == "spread")
        rows.append(row | {"measures": f"The effect of {row['arms']} on {what}"})
    return results(
        pl.DataFrame(rows, _KEYS | _NUMBERS | SIZES | dict.fromkeys(("obstacle", "measures"), schema.TEXT)),
        simulated=corpus.games["simulated"].any(),
        cause=True,
        obstacle=pl.col("obstacle"),
        null=(pl.col("measure") == "spread").cast(pl.Float64),
        measures=pl.col("measures"),
        unit="",
        reasons={NOT_IDENTIFIED: FEW_CLUSTERS},
    ).select(*_KEYS, *_NUMBERS, "p_adjusted", *SIZES, "verdict", "reason", "simulated")
