"""What the rules ask and report as they run. They are generators, and know nothing of tables, prompts or logs."""

from collections.abc import Generator, Sequence
from typing import Any, NamedTuple, TypeVar


class Ruling(NamedTuple):
    """A choice that the rules leave to the Storyteller, about one ``player``'s ability. The answer is an option.

    ``truths`` are the options that need no poison, no drink and no false register, where it makes sense to ask.
    """

    topic: str
    player: str
    question: str
    options: Sequence[str]
    truths: Sequence[str] = ()


class Pick(NamedTuple):
    """A player's choice at night. The answer has ``picks`` of the options, or none if the turn was lost."""

    player: str
    character: str
    options: Sequence[str]
    picks: int = 1


class Acted(NamedTuple):
    """``action`` is poison, protect, kill or serve by night, and slayer or virgin by day."""

    player: str
    action: str
    target: str
    success: bool | None = None


class Told(NamedTuple):
    """Private information. ``topic`` is a character in lower case, or ``evil_team``."""

    player: str
    topic: str
    detail: dict[str, Any]
    target: str | None = None


class Executed(NamedTuple):
    player: str


class Died(NamedTuple):
    player: str
    cause: str


class BecameImp(NamedTuple):
    player: str


Step = Ruling | Pick | Acted | Told | Executed | Died | BecameImp
Result = TypeVar("Result")
Rules = Generator[Step, Any, Result]


def rule(topic: str, player: str, question: str, options: Sequence[str], truths: Sequence[str] = ()) -> Rules[str]:
    """The Storyteller is asked only where there is a choice."""
    return options[0] if len(options) == 1 else (yield Ruling(topic, player, question, options, truths))
