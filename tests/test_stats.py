import numpy as np
import pytest
from scipy.stats import norm, t
from statsmodels.stats.proportion import proportion_confint

from turncoat.inference import stats


@pytest.mark.parametrize(("hits", "trials"), [(89, 366), (7, 20), (1, 9)])
def test_independent_trials_give_wilsons_interval(hits, trials):
    # The jackknife's n - 1 and Student's quantile, in statsmodels' terms.
    alpha = 2 * norm.sf(t.ppf(0.975, trials - 1))
    expected = proportion_confint(hits / trials * (trials - 1), trials - 1, alpha, method="wilson")
    assert stats.share(np.arange(trials) < hits, np.ones(trials))[1:] == pytest.approx(expected)


@pytest.mark.parametrize("clusters", [5, 23, 100])
@pytest.mark.parametrize("truth", [0.15, 0.5])
def test_coverage_with_unequal_and_correlated_clusters(clusters, truth):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(1000):
        sizes = rng.integers(2, 60, clusters)
        _, low, high = stats.share(rng.binomial(sizes, rng.beta(4 * truth, 4 * (1 - truth), clusters)), sizes)
        covered.append(low <= truth <= high)
    assert 0.92 <= np.mean(covered) <= 0.995


def test_too_few_clusters_give_no_interval():
    assert stats.share([3], [4]) == (0.75, None, None)
    assert stats.share([], []) == (None, None, None)
    assert stats.share([0, 0, 0], [50, 50, 50]).ci_high > 0.5
