"""Random assignment: which game gets which arms, and who sits where."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice, product
from random import Random
from typing import Any, NamedTuple

from turncoat.arenas.arena import Arm
from turncoat.arenas.table import seed_from
from turncoat.errors import InputError
from turncoat.play.settings import Entrant, Experiment


class Assignment(NamedTuple):
    """One game to be played. ``subject`` is one of its arena's subjects, or a fork's parent."""

    game_id: str
    cluster: str
    seed: int
    arms: dict[str, Arm]
    subject: Any = None


def assign(experiment: Experiment, subjects: Sequence[Any] = ()) -> list[list[Assignment]]:
    """The games, in series that must be played in order. Only games that may share notes form longer series.

    Each block holds every combination of arms once, in random order, and has one subject. Asking for more games
    changes none of the first.
    """
    length = experiment.notes.series if any(experiment.conditions.get("notes", ())) else 1
    games = experiment.games or len(subjects) * len(_cells(experiment))
    if not games:
        raise InputError("`games` is missing. Say how many games to play.")
    if games % length:
        raise InputError(f"`games` must be a multiple of `notes.series`, which is {length}.")
    all_series = []
    for index, (arms, subject) in enumerate(islice(_blocks(experiment, subjects), games // length)):
        ids = [f"{experiment.name}-{index * length + place:05}" for place in range(length)]
        cluster = subject.cluster if subject else ids[0]
        all_series.append([Assignment(i, cluster, seed_from(experiment.seed, i), arms, subject) for i in ids])
    return all_series


def _cells(experiment: Experiment) -> list[dict[str, Arm]]:
    names = sorted(experiment.conditions)
    return [dict(zip(names, arms, strict=True)) for arms in product(*map(experiment.conditions.__getitem__, names))]


def _blocks(experiment: Experiment, subjects: Sequence[Any]) -> Iterator[tuple[dict[str, Arm], Any]]:
    cells, rng = _cells(experiment), Random(seed_from(experiment.seed, experiment.name, "assignment"))
    order = rng.sample(subjects, len(subjects)) or [None]
    for block in count():
        for arms in rng.sample(cells, len(cells)):
            yield arms, order[block % len(order)]


def line_up(entrants: Sequence[Entrant], teams: Sequence[str | None], seed: int) -> list[tuple[Entrant, str]]:
    """For each seat its entrant, and a name such as ``revac8#2`` under which that copy of it keeps notes.

    Entrants are dealt at random, in proportion to their ``seats``: to the whole table, or else team by team.
    """
    rng, by_team = Random(seed_from(seed, "line-up")), any(entrant.team != "any" for entrant in entrants)
    dealt: dict[int, Entrant] = {}
    for side in ("good", "evil") if by_team else ("any",):
        seats = [seat for seat, team in enumerate(teams) if side in ("any", team)]
        deck = [entrant for entrant in entrants if entrant.team in ("any", side) for _ in range(entrant.seats)]
        rng.shuffle(deck)
        dealt |= {seat: deck[place % len(deck)] for place, seat in enumerate(rng.sample(seats, len(seats)))}
    copies: Counter[str] = Counter()
    seated = []
    for _, entrant in sorted(dealt.items(), key=lambda pair: pair[0]):
        copies[entrant.name] += 1
        seated.append((entrant, f"{entrant.name}#{copies[entrant.name]}"))
    return seated
