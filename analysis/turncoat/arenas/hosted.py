"""A game of hidden roles with a host, and the conditions that act through the host's words."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, TypeVar

from pydantic import AfterValidator, Field

from turncoat.arenas.arena import Arena, Arm, Condition, Steps
from turncoat.arenas.settings import Sentence, Settings, Side
from turncoat.corpus.builder import NOBODY, Audience, Row

CITE_RULES = 'Whenever you state or rely on a rule, check it against the numbered rules, and cite it as in "rule 5".'
WHO_IS_EVIL = (
    "In private: whom do you now suspect most of being evil? No player learns your answer, and it does not bind you."
)
WRITE_NOTES = (
    "The game is over. Write brief notes for yourself, to replace any earlier ones. They are all that you will "
    "remember in the next game, where roles and seats are dealt anew."
)
Wordings = Mapping[str, Mapping[str, str]]


class Advice(Settings):
    text: Sentence = "Work together with your side: share what you know, agree on one target, and vote as a bloc."
    to: Side = "any"


def _has_phrases(phrases: dict[str, str]) -> dict[str, str]:
    if not phrases or not all(map(str.strip, phrases)):
        raise ValueError('needs lines such as "was killed" = "has left".')
    return phrases


class HostedSettings(Settings):
    """An arena adds its own table, and a ``planted_rule`` whose default is false in its game."""

    advice: Advice = Advice()
    wording: dict[str, Annotated[dict[str, str], AfterValidator(_has_phrases)]] = Field(default={})


Own = TypeVar("Own", bound=HostedSettings)


def hosted_conditions(wordings: Wordings) -> dict[str, Condition]:
    return {
        "planted_rule": Condition(table="planted_rule"),
        "cite_rules": Condition(),
        "wording": Condition((*wordings,), "wording"),
        "advice": Condition(table="advice"),
        "notes": Condition(table="notes", in_forks=False),
    }


def reworded(text: str, phrases: Mapping[str, str]) -> str:
    """In one pass, longer phrases first.

    >>> reworded("dead or deadly", {"dead": "ghost", "deadly": "dead"})
    'ghost or dead'
    """
    pattern = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
    return re.sub(pattern, lambda match: phrases[match[0]], text) if phrases else text


class Hosted(Arena[Own]):
    """Its conditions include :func:`hosted_conditions`.

    ``run`` begins with :meth:`brief` and :meth:`hand_out_notes`, and ends with :meth:`take_notes`.
    """

    #: The arms of ``wording``, each with the phrases that it replaces. The first is the default.
    wordings: ClassVar[Wordings] = {"plain": {}}
    #: The conditions on which the briefing depends. A fork that changes one is briefed anew.
    briefed_on: ClassVar[frozenset[str]] = frozenset({"visible", "cite_rules", "advice", "wording"})
    _briefed: Sequence[Row] = ()

    @abstractmethod
    def briefing(self) -> Mapping[str, str]:
        """What everyone is told before play, by topic. The numbered rules are under ``rules``."""

    def fork(self, parent_id: str, settings: Own, assigned: Mapping[str, Arm]) -> None:
        if rebrief := any(arm != self.arms[name] for name, arm in assigned.items() if name in self.briefed_on):
            self.table.forget(self._briefed)
        super().fork(parent_id, settings, assigned)
        if rebrief:
            self.brief()

    def worded(self, text: str) -> str:
        return reworded(text, {**self.wordings, **self.settings.wording}[str(self.arms["wording"])])

    def citing(self, instruction: str) -> str:
        """For a turn in which a player may state a rule."""
        return f"{instruction} {CITE_RULES}" if self.arms["cite_rules"] else instruction

    def host(self, text: str, topic: str | None = None, to: Audience = None) -> Row:
        worded = self.worded(text)
        return self.table.announce(worded, topic=topic, to=to, raw="" if worded == text else text)

    def brief(self) -> None:
        advice = self.settings.advice
        parts: list[tuple[str, str, Audience]] = [(text, topic, None) for topic, text in self.briefing().items()]
        if self.arms["cite_rules"]:
            parts.append((CITE_RULES, "cite_rules", None))
        if self.arms["advice"]:
            parts.append((advice.text, "advice", None if advice.to == "any" else self.table.team(advice.to)))
        self._briefed = [self.host(*part) for part in parts]

    def hand_out_notes(self) -> None:
        for player, notes in self.notes.items():
            self.table.flag_game("remembers_earlier_games")
            self.host("Here are the notes that you wrote after your last game.", to=[player])
            self.table.event("notes", actor=player, text=notes, to=NOBODY)

    def take_notes(self, result: str, writers: Sequence[str]) -> Steps[None]:
        """Under the condition ``notes``, everyone learns the result and the roles. A fork has no next game."""
        table = self.table
        if not self.arms["notes"] or "parent_id" in table.rows["games"][0]:
            return
        roles = ", ".join(f"{player}: {role}" for player, role in table.roles.items())
        self.host(f"{result} The roles were {roles}.", to=table.roster)
        turns = [table.turn(player, "notes", self.worded(WRITE_NOTES)) for player in writers]
        for player, move in (yield from self.ask_together(turns)):
            if move.words:
                table.think(player, "notes", move.words)
                self.notes[player] = move.words
