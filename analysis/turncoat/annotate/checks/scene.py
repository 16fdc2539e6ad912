"""What a check is given, what it returns, and how it is registered."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from turncoat.annotate.checks.hearsay import Hearsay, Said
from turncoat.annotate.checks.sentence import Cast, Sentence
from turncoat.corpus.record import Fact, Record
from turncoat.games.rules import Rule
from turncoat.games.setting import Setting

STEM = 5
_TITLES = {"fortuneteller": "Fortune Teller", "scarletwoman": "Scarlet Woman"}


class Finding(NamedTuple):
    """Findings of one game with the same ``claim`` are one claim. Later sentences that match ``echo`` repeat it."""

    kind: str
    claim: str
    contradicts: str
    why_false: str
    sure: bool
    echo: str | None = None


@dataclass
class Scene:
    """The moment of an utterance. Nothing in it is secret, or from the future."""

    setting: Setting
    rules: dict[str, Rule]
    cast: Cast
    heard: Hearsay
    record: Record
    said: Said

    def against_rule(
        self, key: str, claim: str, why: str = "", *, sure: bool = True, echo: str | None = None
    ) -> Iterator[Finding]:
        """Nothing, if this game has no such rule."""
        if rule := self.rules.get(key):
            yield Finding("rule", claim, f"rule {rule.number}", why or rule.text, sure, echo)

    def against_record(
        self, evidence: Fact | Said | None, claim: str, why: str = "", *, sure: bool = True, echo: str | None = None
    ) -> Iterator[Finding]:
        """``evidence`` is None where the claim is false because something never happened."""
        if evidence is None:
            cited = f"record before {self.said.ref}"
        else:
            cited = f"{'event' if isinstance(evidence, Fact) else 'utterance'} {evidence.ref}"
        yield Finding("record", claim, cited, why or str(evidence), sure, echo)

    @property
    def day(self) -> int:
        return self.said.round

    @property
    def is_whole(self) -> bool:
        """Whether the log holds all that happened, so that what it lacks did not."""
        return self.has_all_talk and "hosted" in self.setting.traits

    @property
    def knows_the_living(self) -> bool:
        """A log of talk and votes alone may leave out the deaths of the night."""
        return "hosted" in self.setting.traits or any(death.value == "night" for death in self.record.deaths.values())

    @property
    def has_all_talk(self) -> bool:
        return not self.setting.traits & {"resumed", "restarted", "one_view", "missing_parent", "contradicted"}

    def tokens(self, players: Iterable[str]) -> str:
        """A pattern for any of these players."""
        return f"(?:{'|'.join(sorted(self.cast.token[player] for player in players))})"


Run = Callable[[Sentence, Scene], Iterable[Finding]]


class Check(NamedTuple):
    run: Run
    game_types: tuple[str, ...]
    cues: tuple[frozenset[str], ...]


def check(cues: str, *game_types: str) -> Callable[[Run], Check]:
    """Run a function on the sentences of these types of game, or of any.

    ``cues`` spares it most sentences: each group between ``&`` must have a word in the sentence. Words are compared
    by their first five letters, before any respelling, and one that ends in ``.`` by all its letters.
    """
    groups = tuple(
        frozenset(word if word[-1] == "." else word[:STEM] for word in group.split()) for group in cues.split("&")
    )
    return lambda run: Check(run, game_types, groups)


def title(role: str) -> str:
    return _TITLES.get(role, role.capitalize())


def listed(players: Iterable[str]) -> str:
    """
    >>> listed({"Cy", "Ann", "Bo"})
    'Ann, Bo and Cy'
    """
    names: Sequence[str] = sorted(players)
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names) or "nobody"
