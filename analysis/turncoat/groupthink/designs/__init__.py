"""The designs that :func:`turncoat.herding` chooses from. Each sums up games, then combines the sums.

With ``each``, nothing is summed, and the measure's rows are the votes themselves.
"""

from typing import NamedTuple

from turncoat.inference.measures import Measure
from turncoat.inference.results import Result

EACH_VOTE = ("seq", "voter", "ref")


class Estimate(NamedTuple):
    """A row of results, and the measure that it comes from if there is one."""

    row: Result
    measure: Measure | None = None
