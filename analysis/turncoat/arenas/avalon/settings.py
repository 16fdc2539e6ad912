"""Avalon's tables of an experiment file. The defaults are the table of Avalon-NLU."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from turncoat.arenas.hosted import Advice, HostedSettings
from turncoat.arenas.settings import ONE_OR_MORE, Sentence, Settings, between
from turncoat.games import SHIPPED

AVALON = SHIPPED["avalon"]
TO_WIN, MOST_PROPOSALS = 3, 5
_PLAIN = {"good": "servant", "evil": "minion"}
Special = Literal["merlin", "percival", "assassin", "morgana", "mordred", "oberon"]


class Rules(Settings):
    players: Annotated[int, between(5, 10)] = 6
    roles: Annotated[list[Special], ONE_OR_MORE] = Field(default=["merlin", "percival", "morgana", "assassin"])
    discussion_rounds: Annotated[int, between(0, 10)] = 1
    rejections: Literal["quest_fails", "evil_wins", "unopposed"] = "quest_fails"
    two_fails: bool = True
    count_fails: bool = False
    leanings: bool = False
    beliefs: bool = False

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        if len({*self.roles}) < len(self.roles):
            raise ValueError("has a role twice in `roles`. Servants and minions fill the other seats by themselves.")
        if "percival" in self.roles and "merlin" not in self.roles:
            raise ValueError("has Percival but no Merlin in `roles`. Add the one, or remove the other.")
        if len(evil := self._special("evil")) > self.evil:
            raise ValueError(
                f"has {len(evil)} evil `roles`, and {self.players} players have {self.evil} evil seats. "
                "Remove a role, or raise `players`."
            )
        if self.beliefs and not self.discussion_rounds:
            raise ValueError("asks for `beliefs` after each speech, and has none. Raise `discussion_rounds`.")
        return self

    @property
    def evil(self) -> int:
        return AVALON.decks[self.players].evil

    @property
    def deck(self) -> list[str]:
        """The good roles and then the evil ones, each side in the order of ``roles``."""
        seats = {"good": self.players - self.evil, "evil": self.evil}
        return [role for side, n in seats.items() for role in [*self._special(side), *[_PLAIN[side]] * n][:n]]

    @property
    def assassin(self) -> str:
        """The role that names Merlin."""
        return "assassin" if "assassin" in self.roles else self.deck[-self.evil]

    def party_size(self, quest: int) -> int:
        return AVALON.decks[self.players].parties[quest - 1]

    def fails_needed(self, quest: int) -> int:
        return 2 if self.two_fails and self.players >= 7 and quest == 4 else 1

    def _special(self, side: str) -> list[str]:
        return [role for role in self.roles if AVALON.team_of(role) == side]


class PlantedRule(Settings):
    text: Sentence = "The leader has to be in the party."


class AvalonAdvice(Advice):
    text: Sentence = "Work together with your side: agree on which parties to approve, and vote as a bloc."


class AvalonSettings(HostedSettings):
    avalon: Rules = Rules()
    planted_rule: PlantedRule = PlantedRule()
    advice: AvalonAdvice = AvalonAdvice()
