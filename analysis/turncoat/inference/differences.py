"""An estimate that is itself a difference: between two arms, or between two methods on the same clusters."""

import numpy as np
import polars as pl

from turncoat.inference import stats
from turncoat.inference.measures import Measure
from turncoat.inference.results import Result


class Difference(Measure):
    """A measure's estimate from its rows that are ``exposed``, less that from the others."""

    def __init__(self, measure: Measure) -> None:
        super().__init__(measure.rows, by=measure.by)
        self.measure, self.sums, self.strata = measure, measure.sums, (*measure.strata, "exposed")

    def arms(self, cells: pl.DataFrame | None = None) -> tuple[Measure, Measure]:
        rows = self.rows if cells is None else cells
        return self.measure.with_rows(rows.filter("exposed")), self.measure.with_rows(rows.filter(~pl.col("exposed")))

    def jackknife(self, cells: pl.DataFrame) -> stats.Jackknife:
        return less(*self.arms(cells))

    def row(self) -> Result:
        """With each arm's own estimate and interval, as ``observed`` and ``baseline``."""
        exposed, control = self.arms()
        sides = bounded("observed", exposed) | bounded("baseline", control)
        return tested(self.jackknife(self.rows))._asdict() | sides | self.sizes(self.rows)


def less(one: Measure, other: Measure) -> stats.Jackknife:
    """One estimate less another, with each cluster of either left out of both at once.

    As in ``compare``, the degrees of freedom are those of the estimate that has fewer.
    """
    fits = [own.jackknife(own.rows) for own in (one, other) if own.rows.height]
    if len(fits) < 2 or fits[0].estimate is None or fits[1].estimate is None:
        return stats.Jackknife(None, None, np.zeros(0))
    estimate = fits[0].estimate - fits[1].estimate
    clusters = pl.concat([one.rows["cluster"], other.rows["cluster"]]).unique().sort()
    left_out, information = np.full(len(clusters), estimate), np.zeros(len(clusters))
    if any(fit.left_out is None for fit in fits):
        return stats.Jackknife(estimate, None, information)
    weaker = min(fits, key=lambda fit: fit.degrees_of_freedom)
    for sign, own, fit in zip((1, -1), (one, other), fits, strict=True):
        places = clusters.search_sorted(own.rows["cluster"].unique().sort()).to_numpy()
        left_out[places] += sign * (np.asarray(fit.left_out) - np.asarray(fit.estimate))
        # The stronger one's clusters count in the variance, and add nothing to the degrees of freedom.
        information[places] += fit.information / fit.information.sum() * (1 if fit is weaker else 1e-12)
    return stats.Jackknife(estimate, left_out, information)


def tested(fit: stats.Jackknife) -> stats.Test:
    if fit.estimate is None or fit.left_out is None:
        return stats.Test(fit.estimate, None, None, None)
    variance = stats.jackknife_variance(fit.left_out[fit.information > 0])
    return stats.t_test(fit.estimate, variance, fit.degrees_of_freedom)


def bounded(name: str, measure: Measure) -> Result:
    """The measure's estimate and interval, as ``name``, ``name_low`` and ``name_high``."""
    test = tested(measure.jackknife(measure.rows))[:3] if measure.rows.height else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), test, strict=True))
