"""The sentences in which scripted players report and remember, and how much each tells against whom."""

import re
from collections.abc import Sequence
from functools import lru_cache

from turncoat.arenas.clocktower.characters import EVIL, character_named

Weights = Sequence[tuple[str, float]]
_SENTENCE = re.compile(r"(?<=\.) ")
_NAME, _TITLE = r"([A-Z][a-z]+)", r"([A-Z][a-z]+(?: [A-Z][a-z]+)?)"
_CLAIM = re.compile(rf"I am the {_TITLE}\.")
_SUSPICION = re.compile(rf"I suspect {_NAME}\.")
_ONE_OF = re.compile(rf"One of {_NAME} and {_NAME} is the {_TITLE}\.")
_NEITHER = re.compile(rf"Neither {_NAME} nor {_NAME} is the Demon\.")
_NEIGHBOURS = re.compile(rf"My neighbours {_NAME} and {_NAME} read as (\d) evil\.")
_IS = re.compile(rf"{_NAME} is the {_TITLE}\.")


@lru_cache(maxsize=2**14)
def weights(sentence: str) -> Weights:
    """For each player whom a report names, how much likelier it makes them evil. Other sentences name nobody.

    >>> weights("Neither Al nor Bo is the Demon."), weights("Good morning.")
    ([('Al', -0.7), ('Bo', -0.7)], [])
    """
    if found := _ONE_OF.fullmatch(sentence):
        names, weight = found.groups()[:2], 1.0 if _is_evil(found[3]) else -0.5
    elif found := _NEITHER.fullmatch(sentence):
        names, weight = found.groups(), -0.7
    elif found := _NEIGHBOURS.fullmatch(sentence):
        names, weight = found.groups()[:2], {"0": -1.0, "1": 0.5}.get(found[3], 2.0)
    elif found := _IS.fullmatch(sentence):
        names, weight = found.groups()[:1], 2.0 if _is_evil(found[2]) else -2.0
    else:
        return []
    return [(name, weight) for name in names]


@lru_cache(maxsize=2**14)
def claim_in(sentence: str) -> str | None:
    found = _CLAIM.fullmatch(sentence)
    return character_named(found[1]) if found else None


@lru_cache(maxsize=2**14)
def reports_in(text: str) -> Sequence[str]:
    """The sentences that are worth a note."""
    return [sentence for sentence in _SENTENCE.split(text) if weights(sentence) or claim_in(sentence)]


def suspects_in(text: str) -> list[str]:
    return _SUSPICION.findall(text)


def about_neighbours(player: str, living: Sequence[str], evil: int) -> str:
    at = living.index(player)
    return f"My neighbours {living[at - 1]} and {living[(at + 1) % len(living)]} read as {evil} evil."


def _is_evil(title: str) -> bool:
    return title == "Demon" or character_named(title) in EVIL
