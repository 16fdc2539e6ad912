"""One group's estimate less another's, for any measure."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from turncoat.inference import stats
from turncoat.inference.measures import Measure, Rate
from turncoat.inference.results import Result


def contrasts(measure: Measure, reference: Any) -> Iterator[Result]:
    """For each key, every ``group`` of the measure's rows against the reference."""
    cells = measure.summed("group").rows
    for key in measure.who:
        if cells.select((pl.col("group").n_unique().over(key) == 1).all()).item():
            cells = cells.with_columns(pl.lit("all" if cells.schema[key] == pl.String else None).alias(key))
    others = [group for group in cells["group"].unique().sort() if group != reference]
    for keys, own in measure.with_rows(cells).groups():
        groups = {group: rows for (group,), rows in own.partition_by("group", as_dict=True).items()}
        for group in others:
            if group in groups or reference in groups:
                pair = (groups.get(one, own.clear()) for one in (group, reference))
                yield keys | {"group": group, "reference": reference} | difference(measure, *pair)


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
