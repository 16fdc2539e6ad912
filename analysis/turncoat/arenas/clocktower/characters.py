"""The characters of Trouble Brewing, as the game's file has them, and how they are dealt."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from turncoat.games import SHIPPED

GAME = SHIPPED["clocktower"]
# The tables spell a character as the public logs do. Players read it as the rulebook does.
_IN_THE_LOGS = {"fortune teller": "Fortuneteller", "scarlet woman": "Scarlet_Woman"}
_ROLES = {_IN_THE_LOGS.get(name, name.title()): (name, role) for name, role in GAME.roles.items()}
TITLES = {character: name.title() for character, (name, _) in _ROLES.items()}
KINDS = {character: str(role.kind) for character, (_, role) in _ROLES.items()}
EVIL = frozenset(character for character, (_, role) in _ROLES.items() if role.team == "evil")
_BY_PLAIN_NAME = {GAME.role_name(character): character for character in KINDS}


def of_kind(*kinds: str) -> list[str]:
    return [character for character, kind in KINDS.items() if kind in kinds]


def character_named(written: str) -> str | None:
    """
    >>> character_named("scarlet woman"), character_named("Seer")
    ('Scarlet_Woman', None)
    """
    return _BY_PLAIN_NAME.get(GAME.role_name(written))


def places(players: int, characters: Sequence[str]) -> Counter[str]:
    """How many of each kind a table has, once these characters are in play."""
    counts = Counter(GAME.decks[players].kinds)
    for character in characters:
        for kind, more in _ROLES[character][1].adds.items():
            counts.update({kind: more, "townsfolk": -more})
    return counts


def too_many(players: int, characters: Sequence[str]) -> list[str]:
    """The kinds of which these characters hold more than the table has."""
    return [*(Counter(map(KINDS.__getitem__, characters)) - places(players, characters))]


def deal(players: int, wanted: Sequence[str], rng: Random) -> list[str]:
    """A character for each seat, with the ``wanted`` among them. Minions come first, since the Baron changes the rest.

    >>> sorted(KINDS[character] for character in deal(5, ["Baron"], Random(0)))
    ['demon', 'minion', 'outsider', 'outsider', 'townsfolk']
    """
    dealt = [*wanted]
    for kind in ("demon", "minion", "outsider", "townsfolk"):
        free = [other for other in of_kind(kind) if other not in dealt and not too_many(players, [*dealt, other])]
        dealt += rng.sample(free, places(players, dealt)[kind] - sum(KINDS[other] == kind for other in dealt))
    return rng.sample(dealt, players)
