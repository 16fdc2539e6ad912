"""The whole state of a game, which only the Storyteller and the Spy see."""

from collections.abc import Mapping
from typing import Any

from turncoat.arenas.clocktower.characters import EVIL, KINDS, of_kind

_MAY_REGISTER_AS = {"Recluse": of_kind("minion", "demon"), "Spy": of_kind("townsfolk", "outsider")}


class Grimoire:
    """``characters`` are in seat order. The numbers in this package are those of the game's rulebook."""

    def __init__(self, characters: Mapping[str, str]) -> None:
        self.characters = dict(characters)
        self.players, self.living = [*characters], [*characters]
        #: The Townsfolk that the Drunk is shown.
        self.believed: dict[str, str] = {}
        self.red_herring: str | None = None
        self.poisoned: str | None = None
        self.protected: str | None = None
        self.master: str | None = None
        #: On the latest day.
        self.executed: str | None = None
        self.virgin_spent = False
        self.shots_spent: set[str] = set()
        self.votes_spent: set[str] = set()
        self.winner: str | None = None

    def shown(self, player: str) -> str:
        """The character that a player takes themselves for."""
        return self.believed.get(player) or self.characters[player]

    def of_kind(self, kind: str) -> list[str]:
        return [player for player, character in self.characters.items() if KINDS[character] == kind]

    def is_evil(self, player: str) -> bool:
        return self.characters[player] in EVIL

    def is_impaired(self, player: str) -> bool:
        return player == self.poisoned or self.characters[player] == "Drunk"

    def works(self, player: str, character: str) -> bool:
        """Whether the player has this character's ability now (rules 15 and 16)."""
        return self.characters[player] == character and player in self.living and player != self.poisoned

    def registers_as(self, player: str) -> list[str]:
        """The characters for which an ability may take this player, their own first (rules 32 and 35)."""
        own = self.characters[player]
        return [own] if player == self.poisoned else [own, *_MAY_REGISTER_AS.get(own, ())]

    def neighbours(self, player: str) -> list[str]:
        at = self.living.index(player)
        return [self.living[at - 1], self.living[(at + 1) % len(self.living)]]

    def reminders(self) -> dict[str, str]:
        holders = {character: player for player, character in self.characters.items()}
        tokens = {
            "Fortuneteller_Red_Herring": self.red_herring,
            "Monk_Protected": self.protected,
            "Butler_Master": self.master,
            "Undertaker_Executed": self.executed,
            "Virgin_Power_Used": holders.get("Virgin") if self.virgin_spent else None,
            "Slayer_Power_Used": holders.get("Slayer") if holders.get("Slayer") in self.shots_spent else None,
        }
        return {name: player for name, player in tokens.items() if player}

    def page(self) -> dict[str, Any]:
        """All of it, as it stands now."""
        return {
            "characters": dict(self.characters),
            "living": [*self.living],
            "believed": dict(self.believed),
            "poisoned": [self.poisoned] if self.poisoned else [],
            "reminder_tokens": self.reminders(),
        }
