"""The deal, and the orders of turns that follow from it."""

from random import Random
from typing import NamedTuple

from turncoat.arenas.arena import Arm
from turncoat.arenas.avalon.settings import Rules
from turncoat.arenas.table import seed_from

MERLINS_PLACES = ("any", "early", "late", "first", "last")


class Deal(NamedTuple):
    """``roles`` is in the order of the seats. ``speakers`` is a random order, which holds for the whole game."""

    roles: dict[str, str]
    leader: str
    speakers: list[str]


def draw(rules: Rules, seed: int, merlin: Arm, speaking: Arm) -> Deal:
    """Merlin's place comes from the draw itself. To call on him out of turn would show everyone who he is."""
    rng, n = Random(seed_from(seed, "deal")), rules.players
    players = [f"Player {seat}" for seat in range(1, n + 1)]
    roles = dict(zip(players, rng.sample(rules.deck, n), strict=True))
    leader, speakers = rng.choice(players), rng.sample(players, n)
    if merlin != "any":
        places = {"early": range(n // 2), "late": range(n // 2, n), "first": [0], "last": [n - 1]}
        place, seat = rng.choice(places[str(merlin)]), [*roles.values()].index("merlin")
        if speaking == "leader":
            leader = players[seat - place]
        else:
            speakers.remove(players[seat])
            speakers.insert(place, players[seat])
    return Deal(roles, leader, speakers)
