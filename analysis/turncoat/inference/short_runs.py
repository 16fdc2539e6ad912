"""The slope of an answer on the earlier ones is too low where a short run of them has its own intercept.

The intercept is fitted from the same answers (Nickell 1981). If each answer is a weighted mean of a person's own view
and of the answers before it, the expected slope follows from the weight alone, and can be solved for it.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import make_interp_spline

_WEIGHTS = np.linspace(-0.6, 0.96, 14)


@lru_cache(maxsize=512)
def _moments(length: int, window: int) -> NDArray[np.float64]:
    """For each weight, the expected sums of xy and xx in one run, and what its own intercept takes from them."""
    found = []
    for weight in _WEIGHTS:
        # Row i says how much of each person's own view is in answer i, and in the mean that they saw.
        y, x, running = np.eye(length), np.zeros((length, length)), np.zeros(length)
        for place in range(1, length):
            running += y[place - 1] - (y[place - 1 - window] if place > window else 0)
            x[place] = running / min(place, window)
            y[place] += weight * (x[place] - y[place])
        x, y = x[1:], y[1:]
        found.append([[np.vdot(x, own), x.mean(axis=0) @ own.sum(axis=0)] for own in (y, x)])
    return np.array(found)


def weight_behind(slopes: ArrayLike, runs: Iterable[tuple[int, int, int]]) -> NDArray[np.float64]:
    """Each run has a length, the number of earlier answers that are seen, and how many runs share its intercept.

    >>> weight_behind([-0.47, 0.32], [(20, 19, 1)]).round(1).tolist() == [0.0, 0.6]
    True
    """
    sums = np.zeros((len(_WEIGHTS), 2))
    for length, window, sharing in runs:
        # Long runs of nearly one length are worked out once.
        rounded = length if length < 30 else round(1.1 ** round(np.log(length) / np.log(1.1)))
        sums += _moments(rounded, rounded if window >= length - 1 else window) @ np.array([1, -1 / sharing])
    expected = sums[:, 0] / sums[:, 1]
    if not (np.diff(expected) > 0).all():
        return np.asarray(slopes, dtype=float)
    return np.asarray(make_interp_spline(expected, _WEIGHTS, k=1)(slopes))
