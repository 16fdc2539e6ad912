"""What TextArena's action wrappers did to an action. A record does not name them, so they are told by their effects."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from turncoat.io.textarena.turns import TAG, target_of
from turncoat.thoughts import split_thoughts

_MOST_TAGS = 20


class Wrapping(NamedTuple):
    """The last ``characters`` or the first ``words`` are kept. ``brackets`` go round an action that has none."""

    brackets: bool = False
    characters: int | None = None
    words: int | None = None
    # Many harnesses take a model's thoughts out before they step.
    thoughtless: bool = False

    def __call__(self, action: str) -> str:
        if self.thoughtless:
            action = split_thoughts(action)[0]
        if self.characters:
            action = action[-self.characters :]
        if self.words and len(words := action.split()) > self.words:
            action = " ".join(words[: self.words])
        return bracketed(action) if self.brackets else action


USUAL = tuple(
    Wrapping(brackets, characters, thoughtless=thoughtless)
    for thoughtless in (False, True)
    for characters in (None, 1000)
    for brackets in (False, True)
)


def bracketed(action: str) -> str:
    return action if "[" in action or "]" in action else f"[{action}]"


class Wrappings:
    """Those that fit all that one game has shown so far, the plainest first."""

    def __init__(self) -> None:
        self.fitting = list(USUAL)

    def received(self, action: str, echo: str | None) -> str:
        """The action as the engine got it. Under a wrapper of the user's own, the echo is all that is known."""
        if echo is None:
            return self.fitting[0](action)
        for tried in (self.fitting, USUAL, _clippings(action, echo)):
            if fitting := [wrapping for wrapping in tried if TAG.sub("", wrapping(action)).strip() == echo.strip()]:
                self.fitting = fitting
                return fitting[0](action)
        return echo

    def targets(self, action: str, living: Collection[str]) -> list[str]:
        """Whom an action that the engine accepted may have named, the likeliest first."""
        for tried in (self.fitting, USUAL):
            if targets := [target for wrapping in tried if (target := target_of(wrapping(action))) in living]:
                return [*dict.fromkeys(map(str, targets))]
        return []

    def learn(self, action: str, living: Collection[str], *, refused: bool) -> None:
        fitting = [wrapping for wrapping in self.fitting if (target_of(wrapping(action)) in living) != refused]
        self.fitting = fitting or self.fitting


def _clippings(action: str, echo: str) -> Iterator[Wrapping]:
    """The limits that could have left this echo, which lacks the tags that were deleted from it."""
    tags = TAG.findall(action)[:_MOST_TAGS]
    for brackets in (False, True):
        for characters in range(len(echo) + len("".join(tags)), max(len(echo) - 3, 0), -1):
            yield Wrapping(brackets, characters=characters)
        for words in range(len(echo.split()) + 2 * len(tags), max(len(echo.split()) - 1, 0), -1):
            yield Wrapping(brackets, words=words)


def spoken(action: str, received: str) -> str:
    """What the engine got of an action, less its thoughts and any brackets that a wrapper put round it."""
    said, thought = split_thoughts(action)
    if bracketed(action) != action:
        received = received.removeprefix("[").removesuffix("]")
    kept = split_thoughts(received)[0]
    # A wrapper that clips can cut the tags off a thought.
    if not thought or _words(kept) in _words(said):
        return kept
    return said if _words(said) in _words(received) else ""


def _words(text: str) -> str:
    return " ".join(TAG.sub("", text).split())
