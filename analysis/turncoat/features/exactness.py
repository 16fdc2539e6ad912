"""Whether numbers are answers to a sum, which pile up on one value, or guesses, which are as often next to it."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

import polars as pl

_SAMPLE = 5000
_FAR_MORE = 3
_RAREST = 0.02


def look_exact(given: pl.DataFrame) -> bool:
    """Whether first answers equal the ``truth``, or each other, far more often than they are one round step away."""
    first = given.unique(["game_id", "player"], keep="first", maintain_order=True).head(_SAMPLE)
    truths, peers = [], []
    for truth, answers in first.group_by("game_id").agg(pl.first("truth"), "given").drop("game_id").rows():
        counts = Counter(Decimal(repr(answer)) for answer in answers)
        if truth is not None:
            right = Decimal(repr(truth))
            truths.append((counts[right], _near(counts, right), len(answers)))
        # Each pair is met from both of its ends.
        peers += [(n * (n - 1) / 2, n * _near(counts, at) / 2, n * (len(answers) - 1) / 2) for at, n in counts.items()]
    return _pile_up(truths) or _pile_up(peers)


def _near(counts: Counter[Decimal], value: Decimal) -> float:
    """Guesses heap on round numbers, so 200 is set beside 100 and 150 as well as 199."""
    place = value.normalize().as_tuple().exponent
    if not isinstance(place, int):
        return 0
    steps = [Decimal(digit).scaleb(power) for power in range(place - 2, place + 1) for digit in (1, 5)]
    steps = steps if value.scaleb(-place) % 5 == 0 else steps[:-1]
    return sum(counts[value - step] + counts[value + step] for step in steps) / 2


def _pile_up(cases: Iterable[tuple[float, float, float]]) -> bool:
    hits, near, chances = map(sum, zip((0, 0, 0), *cases, strict=True))
    return bool(hits > _FAR_MORE * near + 1 and hits >= _RAREST * chances)
