"""Intervals on plain arrays. Each takes one number for each cluster, since only clusters are independent."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

LEVEL = 0.95


class Interval(NamedTuple):
    """The bounds are None where the data give none."""

    estimate: float | None
    ci_low: float | None
    ci_high: float | None


def t_quantile(degrees_of_freedom: float) -> float:
    return float(special.stdtrit(degrees_of_freedom, (1 + LEVEL) / 2))


def jackknife_variance(left_out: ArrayLike) -> float:
    """The variance of an estimate, from its values with each cluster left out in turn."""
    values = np.asarray(left_out, dtype=float)
    return float((values.size - 1) * values.var())


class Test(NamedTuple):
    estimate: float | None
    ci_low: float | None
    ci_high: float | None
    p_value: float | None


def t_test(estimate: float, variance: float, degrees_of_freedom: float) -> Test:
    """Without spread between clusters there is nothing to test against, and so no interval."""
    if degrees_of_freedom < 1 or not np.isfinite(variance) or variance <= 1e-20:
        return Test(float(estimate), None, None, None)
    error = float(np.sqrt(variance))
    half = t_quantile(degrees_of_freedom) * error
    p_value = 2 * special.stdtr(degrees_of_freedom, -abs(estimate) / error)
    return Test(float(estimate), float(estimate - half), float(estimate + half), float(p_value))


def ratio(totals: ArrayLike, sizes: ArrayLike, least_variance: float = 0.0) -> Test:
    """A pooled mean, tested against 0 by the leave-one-cluster-out jackknife with Student's quantiles.

    >>> [round(x, 2) for x in ratio([1, 2, 3, 4], [1, 1, 1, 1])]
    [2.5, 0.45, 4.55, 0.03]
    """
    sums, counts = np.asarray(totals, dtype=float), np.asarray(sizes, dtype=float)
    sums, counts = sums[counts > 0], counts[counts > 0]
    if counts.size < 2:
        return Test(float(sums[0] / counts[0]) if counts.size else None, None, None, None)
    left_out = (sums.sum() - sums) / (counts.sum() - counts)
    return t_test(sums.sum() / counts.sum(), max(jackknife_variance(left_out), least_variance), counts.size - 1)


def share(successes: ArrayLike, trials: ArrayLike) -> Interval:
    """The pooled share of successes, with a 95% interval that allows for clusters.

    This is Wilson's interval at the effective sample size: p(1 - p) over the leave-one-cluster-out jackknife
    variance, and at most the number of trials. Its quantile is Student's, with one degree of freedom fewer
    than there are clusters. Where every trial ends alike, each cluster counts once.

    >>> [round(x, 2) for x in share([1, 0, 1, 1, 0, 1, 1, 1], [1] * 8)]
    [0.75, 0.33, 0.95]
    """
    hits, sizes = np.asarray(successes, dtype=float), np.asarray(trials, dtype=float)
    hits, sizes = hits[sizes > 0], sizes[sizes > 0]
    return Interval(*(None if np.isnan(value) else float(value) for value in shares(hits, sizes, [sizes.size])[:, 0]))


@np.errstate(divide="ignore", invalid="ignore")
def shares(successes: ArrayLike, trials: ArrayLike, clusters: ArrayLike) -> NDArray[np.float64]:
    """:func:`share` for many groups at once, which follow each other and have so many ``clusters``, none empty.

    The three rows are the estimates and their bounds, with NaN for None.
    """
    hits, sizes = np.asarray(successes, dtype=float), np.asarray(trials, dtype=float)
    count = np.asarray(clusters, dtype=int)
    group = np.arange(count.size).repeat(count)

    def summed(values: Any) -> Any:
        return np.bincount(group, values, count.size)

    won, total = summed(hits), summed(sizes)
    p = won / total
    left_out = (won[group] - hits) / (total[group] - sizes)
    variance = (count - 1) / count * summed((left_out - (summed(left_out) / count)[group]) ** 2)
    effective = np.where((p == 0) | (p == 1), count, p * (1 - p) / np.maximum(variance, p * (1 - p) / total))
    distinct, place = np.unique(count, return_inverse=True)
    spread = special.stdtrit(distinct - 1, (1 + LEVEL) / 2)[place] ** 2 / effective
    centre = (p + spread / 2) / (1 + spread)
    half = np.sqrt(spread * p * (1 - p) + spread**2 / 4) / (1 + spread)
    return np.array([p, np.clip(centre - half, 0, p), np.clip(centre + half, p, 1)])


def slope(clusters: ArrayLike, strata: ArrayLike, sums: ArrayLike, least_variance: float = 0.0) -> Test:
    """The least-squares slope of y on x with an intercept for each stratum, tested by the cluster jackknife.

    There is one row for each cluster in each stratum, both numbered from 0, and ``sums`` has its count and its sums
    of x, y, x² and xy. The degrees of freedom count clusters by the information that they carry, so that three
    treated games among a hundred count as about three.

    >>> round(slope([0, 1, 2], [0, 0, 0], [[2, 1, 1, 1, 1], [2, 1, 1, 1, 1], [2, 1, 0, 1, 0]]).estimate, 3)
    0.667
    """
    fit = slope_jackknife(clusters, strata, sums)
    if fit.left_out is None or fit.estimate is None:
        return Test(fit.estimate, None, None, None)
    variance = jackknife_variance(fit.left_out[fit.information > 0])
    return t_test(fit.estimate, max(variance, least_variance), fit.degrees_of_freedom)


class Jackknife(NamedTuple):
    """An estimate, its value with each cluster left out, and how much each cluster says about it.

    ``left_out`` is None where the estimate rests on one cluster.
    """

    estimate: float | None
    left_out: NDArray[np.float64] | None
    information: NDArray[np.float64]

    @property
    def degrees_of_freedom(self) -> float:
        return max(float(self.information.sum() ** 2 / (self.information**2).sum()) - 1, 1)


def ratio_jackknife(totals: ArrayLike, sizes: ArrayLike) -> Jackknife:
    sums, counts = np.asarray(totals, dtype=float), np.asarray(sizes, dtype=float)
    several = np.count_nonzero(counts) > 1
    left_out = (sums.sum() - sums) / (counts.sum() - counts) if several else None
    return Jackknife(float(sums.sum() / counts.sum()) if counts.any() else None, left_out, counts)


def slope_jackknife(clusters: ArrayLike, strata: ArrayLike, sums: ArrayLike) -> Jackknife:
    """The arguments are those of :func:`slope`."""
    cluster, stratum = np.asarray(clusters, dtype=int), np.asarray(strata, dtype=int)
    own = np.asarray(sums, dtype=float).reshape(-1, 5).T
    totals = np.array([np.bincount(stratum, column) for column in own], dtype=float)

    def centred(n: Any, x: Any, y: Any, xx: Any, xy: Any) -> Any:
        mean = np.divide(x, n, out=np.zeros_like(x), where=n > 0)
        return np.array([xy - mean * y, xx - mean * x])

    by_stratum = centred(*totals)
    covariance, spread = by_stratum.sum(axis=1)
    if spread < 1e-9:
        return Jackknife(None, None, np.zeros(0))
    lost = by_stratum[:, stratum] - centred(*(totals[:, stratum] - own))
    lost_covariance, lost_spread = (np.bincount(cluster, row) for row in lost)
    information = np.where(lost_spread > 1e-12 * spread, lost_spread, 0.0)
    several = np.count_nonzero(information) > 1 and lost_spread.max() <= spread * (1 - 1e-9)
    left_out = (covariance - lost_covariance) / (spread - lost_spread) if several else None
    return Jackknife(float(covariance / spread), left_out, information)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction over the tests that have a p-value.

    >>> holm([0.01, None, 0.04, 0.03])
    [0.03, None, 0.06, 0.06]
    """
    tested = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, place) in enumerate(tested):
        adjusted[place] = highest = min(1.0, max(highest, p * (len(tested) - rank)))
    return adjusted
