"""The same talk with the mechanism removed: in a shuffled order, and among players who listen to nobody."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from turncoat.features.audience import Players
from turncoat.groupthink.suspicion.rounds import Round, Situation, Speech, chances

#: The chances to accuse, and those taken.
Counts = dict[Situation, list[int]]
_SPEECHES_SIMULATED, _MOST_REPLAYS = 40_000, 100


def counted(rounds: Iterable[Sequence[Speech]], most: int) -> Counts:
    counts: Counts = defaultdict(lambda: [0, 0])
    for speeches in rounds:
        for speech, situation, group in chances(speeches, most):
            cell = counts[situation]
            cell[0] += group.bit_count()
            cell[1] += (group & speech.accused).bit_count()
    return counts


def shuffled(talk: Round, times: int, seed: int) -> Iterator[list[Speech]]:
    """Each speech keeps its speaker, its accusations and its listeners, and none crosses a death.

    Where the table speaks in laps, each lap is shuffled alone. A second speech seldom accuses anyone new, so moving
    it ahead of others' first would change the curve even among players who listen to nobody.
    """
    rng = random.Random(f"{seed} {talk.game_id} {talk.number}")
    blocks = [lap for _, own in groupby(talk.speeches, lambda speech: speech.deaths) for lap in _laps([*own])]
    for _ in range(times):
        for block in blocks:
            rng.shuffle(block)
        yield [speech for block in blocks for speech in block]


def _laps(speeches: list[Speech]) -> list[list[Speech]]:
    """All in one, unless every first speech comes before any second, and so on."""
    spoken: Counter[str] = Counter()
    laps: list[list[Speech]] = []
    for speech in speeches:
        spoken[speech.speaker] += 1
        if spoken[speech.speaker] < len(laps):
            return [speeches]
        if spoken[speech.speaker] > len(laps):
            laps.append([])
        laps[-1].append(speech)
    return laps


def without_copying(rounds: Sequence[Round], seed: int) -> Iterator[list[Speech]]:
    """The rounds played again, by speakers who share their evidence and ignore each other.

    In each round every player looks suspicious to some degree, which is the chance that any one speech accuses them.
    It is drawn from a beta distribution, fitted to how often and how unevenly the real players were accused.
    """
    shape, rng, picker = _fitted(rounds), np.random.default_rng(seed), random.Random(seed)
    replays = min(-(-_SPEECHES_SIMULATED // sum(len(talk.speeches) for talk in rounds)), _MOST_REPLAYS)
    for talk in rounds:
        places = range(len(talk.speeches))
        for counts in rng.binomial(len(places), rng.beta(*shape, (replays, len(talk.players)))).tolist():
            accused = [0] * len(places)
            for target, count in enumerate(counts):
                for place in picker.sample(places, count) if count else ():
                    accused[place] |= 1 << target
            yield [
                speech._replace(accused=own & speech.candidates)
                for speech, own in zip(talk.speeches, accused, strict=True)
            ]


def _fitted(rounds: Sequence[Round]) -> tuple[float, float]:
    """The beta distribution's two shapes, by maximum likelihood."""
    cells, weights = np.unique(np.hstack([_by_target(talk) for talk in rounds]), axis=1, return_counts=True)
    trials, hits = cells

    def cost(logs: NDArray[np.float64]) -> float:
        a, b = np.exp(logs)
        return float(weights @ (special.betaln(a, b) - special.betaln(a + hits, b + trials - hits)))

    mean = (weights @ hits + 0.5) / (weights @ trials + 1)
    fit = optimize.minimize(cost, np.log([3 * mean, 3 - 3 * mean]), method="Nelder-Mead", bounds=[(-14, 14)] * 2)
    a, b = np.exp(fit.x)
    return float(a), float(b)


def _by_target(talk: Round) -> NDArray[np.int64]:
    """The chances to accuse each player, and those taken."""
    groups = [(group, group & speech.accused) for speech, _, group in chances(talk.speeches, 0)]
    totals = np.zeros((2, len(talk.players)), np.int64)
    for side, total in enumerate(totals):
        for players, count in Counter(pair[side] for pair in groups).items():
            total += count * _as_array(players, len(talk.players))
    return totals


def _as_array(players: Players, size: int) -> NDArray[np.int64]:
    packed = np.frombuffer(players.to_bytes(size // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").astype(np.int64)
