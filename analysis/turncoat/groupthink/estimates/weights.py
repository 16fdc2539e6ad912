"""The weight that people put on the others' estimates, and the part of it that is there when they see none."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import special

from turncoat.features.estimates import latest
from turncoat.groupthink.estimates.arms import Experiment
from turncoat.inference import stats
from turncoat.inference.differences import Difference
from turncoat.inference.measures import Slope
from turncoat.inference.short_runs import weight_behind
from turncoat.inference.slopes import slope_arrays

_CASE = ("game_id", "cluster", "simulated", "player", "ref")
_STAND_IN = "The log does not hold what each person was shown, so the mean of the others in their group stands in."
_PICKED = (
    "These people were not shown the latest answers, so the control has nothing like what they saw. Answers that "
    "are picked by their size, such as the highest so far, are also mixed up with place in the order."
)
_CORRECTED = "Short games that have their own intercepts pull a slope down, which is corrected as for a weighted mean."
_RUN = ("length", "window", "sharing")


class Weight(Slope):
    """The slope of the rows of :func:`pairs_of`, corrected where its intercepts would take 0.03 or more from it."""

    unit = ""

    def __init__(self, pairs: pl.DataFrame, **about: Any) -> None:
        # The last three are the same throughout a run, and are only carried along.
        super().__init__(pairs, "x", "y", strata=["stratum", "run", *_RUN], **about)

    def jackknife(self, cells: pl.DataFrame) -> stats.Jackknife:
        fit = stats.slope_jackknife(*slope_arrays(cells, ["stratum"]))
        if fit.estimate is None or not (runs := short_runs(cells)):
            return fit
        weights = weight_behind([fit.estimate, *(() if fit.left_out is None else fit.left_out)], runs)
        return stats.Jackknife(float(weights[0]), None if fit.left_out is None else weights[1:], fit.information)


def short_runs(pairs: pl.DataFrame) -> list[tuple[int, int, int]]:
    runs = pairs.select("stratum", "run", *_RUN).drop_nulls().unique().sort("stratum", "run")
    pull = runs.select((pl.col("window") / pl.col("sharing")).sum() / pl.col("length").sum()).item()
    return runs.select(_RUN).rows() if pull >= 0.03 else []


class Pairs(NamedTuple):
    """An arm and the control as rows of ``x``, ``y`` and ``exposed``, with what a reader of their slopes must know."""

    rows: pl.DataFrame
    obstacle: str | None
    notes: list[str]


def pairs_of(people: pl.DataFrame, *, until: str = "last", within: str | None = "question") -> pl.DataFrame:
    """For those who answer again, y is their change ``until`` an answer, and x how far the others were from them.

    For those who answer once, y is their answer and x the others', and there is an intercept for each value of the
    column ``within``. Without one, both are taken less the truth.
    """
    own, others, ref = pl.col(until), pl.col("others"), pl.col("second_ref" if until == "second" else "ref")
    if people["revised"].any():
        start, stratum = pl.col("first"), pl.lit("")
    else:
        start, stratum = (pl.lit(0), pl.col(within)) if within else (pl.col("truth").fill_null(0), pl.lit(""))
    rows = people.filter(~pl.col("confederate")).with_columns(ref=ref)
    rows = rows.select(*_CASE, "n_others", x=others - start, y=own - start, stratum=stratum, run="group")
    run = pl.len().over("run") + 1, pl.col("n_others").max().over("run"), pl.col("run").n_unique().over("stratum")
    in_turn = pl.lit(not people["revised"].any())
    sizes = (pl.when(in_turn).then(size.cast(pl.Int64)).alias(name) for name, size in zip(_RUN, run, strict=True))
    return rows.drop_nulls(["x", "y"]).with_columns(sizes).drop("n_others")


def intercepts(people: pl.DataFrame) -> str | None:
    """The fewest that leave no difference between the games in which nobody saw anybody, by an F-test.

    A bias that one game shares would pass for influence. But an intercept for each short game biases a slope too.
    """
    blind = people.filter(~pl.col("saw").any().over("group"))
    if people["revised"].any() or blind["group"].n_unique() < 2:
        return "question"
    for within, start in ((None, pl.col("truth").fill_null(0)), ("question", pl.lit(0))):
        rows = blind.select("group", stratum=within or pl.lit(""), y=pl.col("last") - start)
        coarse, fine = (
            rows.select(((pl.col("y") - pl.mean("y").over(by)) ** 2).sum()).item() for by in ("stratum", "group")
        )
        between, inside = rows["group"].n_unique() - rows["stratum"].n_unique(), rows.height - rows["group"].n_unique()
        if not between or (fine and special.fdtrc(between, inside, (coarse - fine) / between / (fine / inside)) > 0.05):
            return within
    return "group"


def as_if_shown(people: pl.DataFrame, exposed: pl.DataFrame) -> pl.DataFrame:
    """Set those who saw nobody beside as many answers as the exposed saw: a slope depends on how noisy that mean is."""
    counts = exposed.filter("saw")["n_others"].to_numpy()
    if not counts.any():
        return people
    if people["revised"].any():
        count, people = max(round(float(np.median(counts))), 1), people.drop_nulls("first")
        around = (pl.col("first").gather((pl.int_range(pl.len()) + k) % pl.len()) for k in range(1, min(count, 20) + 1))
        # The noise of a mean of twenty no longer matters, and then all the others serve.
        unseen, differs = pl.mean_horizontal(around).over("group"), 1 / count - 1 / pl.col("n_others") > 0.05
    else:
        count = int(counts.max())
        unseen, differs = latest(count), pl.col("n_others") > count
    changed = pl.when(differs & ~pl.col("saw"))
    return people.with_columns(
        others=changed.then(unseen).otherwise("others"), n_others=changed.then(count).otherwise("n_others")
    )


def control_like(experiment: Experiment, arm: Any) -> pl.DataFrame:
    return as_if_shown(experiment.people, experiment.at(arm)).filter(pl.col("level") == experiment.control)


def arm_pairs(experiment: Experiment, arm: Any, until: str = "last") -> Pairs:
    people, exposed, within = experiment.people, experiment.at(arm), intercepts(experiment.people)
    sides = {True: exposed, False: control_like(experiment, arm)}
    rows = pl.concat(
        pairs_of(own, until=until, within=within).with_columns(exposed=side) for side, own in sides.items()
    )
    obstacle, notes = experiment.obstacle(arm), [_STAND_IN] * exposed["stand_in"].any()
    if not people["revised"].any():
        is_latest = (pl.col("others") - latest(pl.col("n_others"))).abs() < 1e-6 * (1 + pl.col("others").abs())
        share = people.select(is_latest.filter(pl.col("saw") & (pl.col("level") == arm)).mean()).item()
        obstacle = obstacle or (_PICKED if share is not None and share < 0.9 else None)
        notes += [_CORRECTED] * bool(short_runs(rows.filter("exposed")))
    return Pairs(rows.with_columns(stratum=pl.format("{}: {}", pl.lit(str(arm)), "stratum")), obstacle, notes)


def pooled(pairs: Sequence[Pairs]) -> Difference:
    """Each arm keeps its own intercepts and its own copy of the control, whose people count once in ``n``."""
    rows = pl.concat(own.rows for own in pairs)
    return Difference(Weight(rows.with_columns(cases=1 / pl.len().over("game_id", "ref"))))


def comparisons(experiment: Experiment) -> Iterator[tuple[list[Any], str, list[Pairs]]]:
    """The arms, the answer that is compared, and their pairs. The first is the experiment's answer.

    It pools the arms that identify a weight. Then comes each arm, and the second answer where there are more.
    """
    each = {arm: arm_pairs(experiment, arm) for arm in experiment.arms}
    main = [arm for arm, pairs in each.items() if not pairs.obstacle] or experiment.arms[:1]
    yield main, "last", [each[arm] for arm in main]
    yield from (([arm], "last", [pairs]) for arm, pairs in each.items() if [arm] != main)
    if "steps" in experiment.people and (experiment.people["steps"] > 2).any():
        yield main, "second", [arm_pairs(experiment, arm, "second") for arm in main]
