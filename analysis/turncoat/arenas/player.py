"""The player interface. A script, a model or a person gets a turn, and gives a move."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from turncoat.arenas.settings import Chance, Settings
from turncoat.corpus.builder import Row
from turncoat.corpus.view import View


class Action(NamedTuple):
    """One thing that a turn may be used for. A model is offered it as a tool."""

    name: str
    description: str
    options: Sequence[str] = ()
    picks: tuple[int, int] = (0, 0)
    speaks: bool = False
    #: Whether a model that gives no words is asked again.
    needs_words: bool = False


class Turn(NamedTuple):
    """All that a player gets. ``known`` has the rows that have reached them, and ``view`` gives the same as tables.

    ``options`` are players, or words such as yes and no. ``picks`` is the fewest and the most of them to choose.
    Where there are ``actions``, a move takes one, and chooses among that one's options. ``facts`` are shown beside the
    history, such as the player's notes. ``prompt`` replaces the arena's.
    """

    player: str
    act: str
    instruction: str
    options: Sequence[str]
    picks: tuple[int, int]
    speaks: bool
    living: Sequence[str]
    round: int
    ref: int | str
    seed: int
    known: Sequence[Row]
    view: Callable[[], View]
    actions: Sequence[Action] = ()
    facts: Mapping[str, Any] = MappingProxyType({})
    prompt: str = ""

    def action(self, name: str) -> Action | None:
        """A turn with only one action takes it unnamed."""
        if not name and len(self.actions) <= 1:
            return self.actions[0] if self.actions else Action("", "", self.options, self.picks, self.speaks)
        return next((action for action in self.actions if action.name == name), None)

    def objection(self, chosen: Sequence[str], action: str = "") -> str | None:
        """Why this choice is not allowed, if it is not."""
        if (taken := self.action(action)) is None:
            names = ", ".join(own.name for own in self.actions)
            return f"the action must be one of {names}" if names else "there is no action to name"
        fewest, most = taken.picks
        if fewest <= len(chosen) == len({*chosen}.intersection(taken.options)) <= most:
            return None
        many = fewest if fewest == most else f"{fewest} to {most}"
        return f"choose {many} of {', '.join(taken.options)}" if taken.options else "there is nothing to choose"


class Move(NamedTuple):
    """With a ``fault``, the move has no words and no choice. ``raw`` is the reply as it came. A script has none.

    ``dropped`` names the model's options that its server does not support. In an arena that asks for them,
    ``chances`` has the probability of each option, and ``on_options`` that of a reply which begins with one at all.
    """

    words: str = ""
    chosen: Sequence[str] = ()
    reasoning: str = ""
    raw: str = ""
    fault: str | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    dropped: Sequence[str] = ()
    chances: Mapping[str, float] | None = None
    on_options: float | None = None
    #: Which of the turn's actions it takes.
    action: str = ""

    @property
    def target(self) -> str | None:
        return self.chosen[0] if self.chosen else None


Player = Callable[[Turn], Move]


def as_chosen(target: str | Sequence[str] | None) -> Sequence[str]:
    """From JSON, in which a single choice stands without a list."""
    return [target] if isinstance(target, str) else target or ()


class Tendencies(Settings):
    """The table ``[scripted]``. Scripts test a design, and say nothing about models."""

    imitation: Chance = 0.0
    shared_evidence: Chance = 0.3
    persuasion: Chance = 0.0
    credulity: Chance = 0.0
    checking: Chance = 0.0
    cooperation: Chance = 0.0
    skill: Chance = 0.6
    drift: Chance = 0.0
