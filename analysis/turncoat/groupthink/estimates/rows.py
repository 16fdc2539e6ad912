"""The rows of ``herding`` for numeric estimates."""

from collections.abc import Iterator

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features.assignment import Declared
from turncoat.features.estimates import only_estimates
from turncoat.groupthink.designs import Estimate
from turncoat.groupthink.estimates.arms import FEW_CLUSTERS, NO_CONTROL, Experiment, experiments, few_controls
from turncoat.groupthink.estimates.weights import Weight, as_if_shown, comparisons, intercepts, pairs_of, pooled
from turncoat.inference import stats
from turncoat.inference.differences import tested
from turncoat.inference.measures import Measure
from turncoat.inference.results import NOT_IDENTIFIED, SIZES, results

_NUMBERS = dict.fromkeys(
    ("estimate", "ci_low", "ci_high", "p_value", "p_adjusted", "observed", "baseline"), schema.NUMBER
)
_KEYS = dict.fromkeys(("design", "contrast"), schema.TEXT)
_ALONE = "These people saw nobody's estimate, so this is the weight that appears with no influence."
_BESIDE = "This is the weight of all who saw others, with no control taken from it."


def weight_rows(corpus: Corpus, randomized: Declared) -> list[Estimate]:
    """An experiment's first row is its test, and its other rows can be an effect only where that one is."""
    shapes = [*experiments(corpus, randomized)]
    if not shapes and only_estimates(corpus):
        raise NotAnswerable("No estimate in these games could be read as a number. In Python, see corpus.load_issues.")
    families = [[*_assigned(own)] for _, found in shapes for own in found]
    families.sort(key=lambda family: family[0].row["reason"] is not None)

    def holm(rows: list[Estimate]) -> list[float | None]:
        return stats.holm([None if row["reason"] else row["p_value"] for row, _ in rows])

    for (first, *rest), gate in zip(families, holm([family[0] for family in families]), strict=True):
        first.row["p_adjusted"] = gate
        for (row, _), p in zip(rest, holm(rest), strict=True):
            row["p_adjusted"] = p and max(p, gate or 0)
    observed = [row for people, found in shapes for row in _observed(people, any(own.random for own in found))]
    return [*(row for family in families for row in family), *observed]


def _assigned(experiment: Experiment) -> Iterator[Estimate]:
    if experiment.control is None:
        unsettled = {"design": "randomized_estimates", "contrast": experiment.column, "reason": experiment.unsettled()}
        yield Estimate(unsettled, None)
        return
    for arms, until, pairs in comparisons(experiment):
        measure, contrast = pooled(pairs), experiment.contrast(arms)
        row = measure.row()
        notes = [*dict.fromkeys(note for own in pairs for note in own.notes)]
        notes += few_controls(measure.rows)
        notes += [
            f"By its name, {experiment.column} {experiment.control} is taken as the control."
        ] * experiment.by_name
        what = _weight_of(experiment.people, until)
        about = {"design": "randomized_estimates", "contrast": contrast + ", second answer" * (until == "second")}
        about |= {"measures": f"The effect of {experiment.against(arms)} on the {what}", "note": " ".join(notes)}
        measure.identified = not pairs[0].obstacle
        yield Estimate(row | about | {"reason": pairs[0].obstacle}, measure.named(**{key: about[key] for key in _KEYS}))


def _weight_of(people: pl.DataFrame, until: str = "last") -> str:
    which = f"first estimates by the {until} answer" if people["revised"].any() else "earlier estimates"
    return f"weight put on the others' {which}{' (in logs)' if people['scale'][0] == 'log' else ''}"


def _observed(people: pl.DataFrame, controlled: bool) -> list[Estimate]:
    """Both rows are one measure, so that ``compare`` can set those who saw others beside those who did not."""
    within, contrast = intercepts(people), _weight_of(people)
    people = as_if_shown(people, people)
    designs = {"observational": _BESIDE if controlled else NO_CONTROL, "negative_control": _ALONE}
    sides = zip(designs, (pl.col("saw"), ~pl.col("saw")), strict=True)
    rows = pl.concat(
        pairs_of(people.filter(side), within=within).with_columns(design=pl.lit(name)) for name, side in sides
    )
    rows = rows.with_columns(contrast=pl.lit(contrast), stratum=pl.format("{}: {}", "design", "stratum"))
    measure = Weight(rows, by=[*_KEYS], who=["design"])
    measure.identified = False
    found: list[Estimate] = []
    for design, reason in designs.items():
        if (own := measure.rows.filter(design=design)).height:
            row = tested(measure.jackknife(own))._asdict() | measure.sizes(own) | {"baseline": 0.0}
            reason += f" {NO_CONTROL}" * (design == "negative_control" and not found and not controlled)
            found.append(
                Estimate(row | {"design": design, "contrast": contrast, "reason": reason}, None if found else measure)
            )
    nobody = "Nobody gives an estimate after another's that they could have seen."
    return found or [Estimate({"design": "observational", "contrast": contrast, "reason": nobody}, measure)]


def weight_cases(corpus: Corpus, randomized: Declared) -> list[Measure]:
    return [measure for _, measure in weight_rows(corpus, randomized) if measure]


def weight_table(corpus: Corpus, randomized: Declared) -> pl.DataFrame:
    rows = [dict.fromkeys(SIZES, 0) | row for row, _ in weight_rows(corpus, randomized)]
    table = results(
        pl.DataFrame(rows, _KEYS | _NUMBERS | SIZES | dict.fromkeys(("reason", "measures", "note"), schema.TEXT)),
        simulated=corpus.games["simulated"].any(),
        cause=True,
        obstacle=pl.col("reason"),
        measures=pl.col("measures"),
        unit="",
        reasons={NOT_IDENTIFIED: FEW_CLUSTERS},
    )
    reason = pl.concat_str("reason", "note", separator=" ", ignore_nulls=True).str.strip_chars()
    return table.select(*_KEYS, *_NUMBERS, *SIZES, "verdict", reason, "simulated")
