"""One group's estimate less another's, for any measure."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from turncoat.inference import stats
from turncoat.inference.measures import Measure, Rate
from turncoat.inference.results import Result


def contrasts(measure: Measure, reference: Any) -> Iterator[Result]:
    """For each key, every ``group`` of the measure's rows against the reference."""
    cells, is_reference = measure.summed("group").rows, pl.col("group") == pl.lit(reference)
    others = cells.filter(~is_reference).sort("group", maintain_order=True).partition_by("group")
    if not others:
        return
    pairs = (_pooled(pl.concat([own, cells.filter(is_reference)]), measure.who) for own in others)
    paired = measure.with_rows(pl.concat(pair.with_columns(_pair=place) for place, pair in enumerate(pairs)))
    paired.by = [*measure.by, "_pair"]
    for keys, own in paired.groups():
        names = {"group": others[keys.pop("_pair")]["group"][0], "reference": reference}
        yield keys | names | difference(measure, own.filter(~is_reference), own.filter(is_reference))


def _pooled(pair: pl.DataFrame, who: Sequence[str]) -> pl.DataFrame:
    """A key that tells the two groups apart would leave each row with only one of them."""
    for key in who:
        if pair.select((pl.col("group").n_unique().over(key) == 1).all()).item():
            kind = pair.schema[key]
            pair = pair.with_columns(pl.lit("all" if kind == pl.String else None, kind).alias(key))
    return pair


def difference(measure: Measure, rows: pl.DataFrame, others: pl.DataFrame) -> Result:
    """The interval is a jackknife over clusters, and a cluster that has both groups is left out of both at once.

    The degrees of freedom are those of the group with fewer clusters, counted by the information that they carry.
    """
    sizes = measure.sizes(pl.concat([rows, others])) | {"n_reference": measure.sizes(others)["n"]}
    one, other = (measure.jackknife(own) if own.height else None for own in (rows, others))
    found = sizes | {"observed": one and one.estimate, "baseline": other and other.estimate}
    if one is None or other is None or one.estimate is None or other.estimate is None:
        return found
    estimate = one.estimate - other.estimate
    if one.left_out is None or other.left_out is None:
        return found | {"estimate": estimate}
    shifts = pl.concat(
        own.select(pl.col("cluster").unique().sort()).with_columns(shift=shift).filter(fit.information > 0)
        for own, fit, shift in (
            (rows, one, one.left_out - one.estimate),
            (others, other, other.estimate - other.left_out),
        )
    )
    variance = stats.jackknife_variance(shifts.group_by("cluster", maintain_order=True).sum()["shift"])
    degrees = min(one.degrees_of_freedom, other.degrees_of_freedom)
    test = stats.t_test(estimate, max(variance, measure.least_variance(rows, others)), degrees)
    if isinstance(measure, Rate) and test.ci_low is not None and test.ci_high is not None:
        test = test._replace(ci_low=float(np.clip(test.ci_low, -1, 1)), ci_high=float(np.clip(test.ci_high, -1, 1)))
    return found | test._asdict()
