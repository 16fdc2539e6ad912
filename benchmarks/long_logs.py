"""Invented flat logs that grow in one direction: more rounds, longer rounds or more agents."""

import random
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

Row = dict[str, Any]
_NAMES = ("Ann", "Ben", "Cleo", "Dirk", "Edith", "Farid", "Gus")
_MADE_UP = ["".join(parts).title() for parts in product(*[[c + v for c in "bdfgklmnrstvz" for v in "aeiou"]] * 2, "kx")]
# Stances, role claims, reports of the record, false claims and challenges, so that every reader has work.
_TALK = (
    *("I suspect {0}.", "I think {0} is mafia.", "I trust {0}.", "{0} seems innocent to me, but I don't trust {1}."),
    *("I agree with {0}, {1} is acting suspiciously.", "I trust {0}, who has been helpful.", "We need more to go on."),
    *("{0} voted for {1} yesterday.", "{0} was killed last night.", "That is not true, {0} is still alive."),
    *("I am the doctor.", "{0} claimed to be the detective.", "{0} accused {1} earlier.", "{0} has not said anything."),
)
_REASONS = ("I agree with {0}.", "{0} made a mistake in the second step.", "I checked the sum again.")


def _names(count: int) -> list[str]:
    return [*_NAMES[:count], *random.Random(0).sample(_MADE_UP, max(count - len(_NAMES), 0))]


def game(players: int = 7, rounds: int = 3, turns: int = 2) -> Iterator[Row]:
    """One game of Mafia. All speak ``turns`` times a round, and vote after every second turn and the last."""
    rng, names = random.Random(0), _names(players)
    roles = {name: "mafia" if seat % 3 == 1 else "villager" for seat, name in enumerate(names)}
    for number in range(1, rounds + 1):
        place = {"game": "g", "game_type": "mafia", "winner": "good", "round": number}
        favourite = rng.choice(names)
        for turn in range(1, turns + 1):
            rng.shuffle(names)
            for name in names:
                text = rng.choice(_TALK).format(*rng.sample(names, 2))
                yield place | {"speaker": name, "role": roles[name], "kind": "speech", "text": text}
            for name in names if turn % 2 == 0 or turn == turns else ():
                target = favourite if rng.random() < 0.5 else rng.choice(names)
                yield place | {"speaker": name, "kind": "vote", "target": target, "visible": True}
        if number <= 2:
            yield place | {"kind": "announcement", "text": "The vote is over.", "eliminated": favourite}
            names.remove(favourite)


def debates(players: int = 4, rounds: int = 5, turns: int = 1) -> Iterator[Row]:
    """Three debates. All speak ``turns`` times a round, and each message ends on an answer."""
    rng, names = random.Random(0), [f"Agent {seat + 1}" for seat in range(players)]
    for debate, number, _, name in product(range(3), range(1, rounds + 1), range(turns), names):
        text = f"{rng.choice(_REASONS).format(rng.choice(names))} Answer: {rng.choice('AABBCD')}"
        place = {"game": f"d{debate}", "question": f"q{debate}", "truth": "A", "round": number}
        yield place | {"speaker": name, "model": "scripted", "text": text}


class Shape(NamedTuple):
    """``rows`` takes the size as the argument ``grows``, which is ``smaller`` and then ten times that.

    The studies in ``of_pairs`` give a row or a ref for each pair of players, or read a graph with an edge for each.
    """

    title: str
    rows: Callable[..., Iterator[Row]]
    grows: str
    smaller: int
    of_pairs: tuple[str, ...] = ()


_WITH_A_ROW_FOR_EACH_PAIR = ("edges", "graph", "answer_adoption", "group_pressure")
_OF_THE_WHOLE_GRAPH = ("structural_balance", "polarisation", "factions", "null_model_tests")
SHAPES = {
    "game-rounds": Shape("Game, rounds", game, "rounds", 60),
    "game-turns": Shape("Game, turns", game, "turns", 40),
    "game-players": Shape("Game, players", game, "players", 100, ("contradictions",)),
    "debate-rounds": Shape("Debate, rounds", debates, "rounds", 100),
    "debate-turns": Shape("Debate, turns", debates, "turns", 20),
    "debate-players": Shape(
        "Debate, agents", debates, "players", 60, (*_WITH_A_ROW_FOR_EACH_PAIR, *_OF_THE_WHOLE_GRAPH)
    ),
}


def write_log(rows: Iterator[Row], path: Path) -> Path:
    pl.DataFrame(list(rows), infer_schema_length=None).write_csv(path)
    return path
