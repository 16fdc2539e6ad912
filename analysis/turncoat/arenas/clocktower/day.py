"""The rules of a day: nominations, votes, the Slayer's shot and the execution."""

from collections.abc import Collection
from math import ceil
from typing import NamedTuple

from turncoat.arenas.clocktower.characters import KINDS
from turncoat.arenas.clocktower.deaths import die
from turncoat.arenas.clocktower.grimoire import Grimoire
from turncoat.arenas.clocktower.steps import Acted, Executed, Rules, rule

_ALIVE_FOR_THE_MAYOR = 3


class Block(NamedTuple):
    """Who is to be executed, and the most votes that anyone has had there today (rule 13).

    >>> Block().after("Al", 3, living=6), Block("Al", 3).after("Bo", 3, living=6)
    (('success', Block(holder='Al', votes=3)), ('tie', Block(holder=None, votes=3)))
    """

    holder: str | None = None
    votes: int = 0

    def needed(self, living: int) -> int:
        return max(ceil(living / 2), self.votes + 1)

    @property
    def needed_to_tie(self) -> int | None:
        return self.votes if self.holder else None

    def after(self, nominee: str, yes: int, living: int) -> tuple[str, "Block"]:
        if yes >= self.needed(living):
            return "success", Block(nominee, yes)
        return ("tie", Block(None, yes)) if yes == self.needed_to_tie else ("failed", self)


class Day:
    def __init__(self, game: Grimoire) -> None:
        self.game, self.block = game, Block()
        self._nominators, self._nominees = set[str](), set[str]()

    @property
    def is_over(self) -> bool:
        return bool(self.game.winner or self.game.executed)

    def nominees(self, player: str) -> list[str]:
        """Whom a player may nominate (rule 11). That includes themselves and the dead."""
        may = player in self.game.living and player not in self._nominators
        return [other for other in self.game.players if other not in self._nominees] if may else []

    def will_fire(self, player: str, nominee: str) -> Rules[bool]:
        """Note a nomination, and say whether the Virgin's ability ends it (rule 26)."""
        game = self.game
        self._nominators.add(player)
        self._nominees.add(nominee)
        if game.characters[nominee] != "Virgin" or game.virgin_spent:
            return False
        game.virgin_spent = True
        return game.works(nominee, "Virgin") and (yield from self._registers(nominee, player, "townsfolk"))

    def fire(self, player: str, virgin: str) -> Rules[None]:
        self.game.executed = player
        yield Acted(virgin, "virgin", player)
        yield from die(self.game, player, "virgin")

    def voters(self, nominee: str) -> list[str]:
        """The nominee votes first, and then the others in seat order."""
        at = self.game.players.index(nominee)
        return self.game.players[at:] + self.game.players[:at]

    def choices(self, voter: str, yes: Collection[str]) -> list[str]:
        """After these Yes votes (rules 15 and 30). Poison does not free the Butler, who would learn of it so."""
        game = self.game
        if voter in game.votes_spent:
            return []
        serves = game.characters[voter] == "Butler" and voter in game.living and game.master is not None
        return ["no"] if serves and game.master not in yes else ["yes", "no"]

    def count(self, nominee: str, yes: Collection[str]) -> str:
        """The result of a vote. It spends the Yes of the dead (rule 15)."""
        self.game.votes_spent.update(voter for voter in yes if voter not in self.game.living)
        result, self.block = self.block.after(nominee, len(yes), len(self.game.living))
        return result

    def marks(self, player: str) -> list[str]:
        """Whom a player may shoot. Each of the living may try once in the game (rule 27)."""
        game = self.game
        return [*game.living] if player in game.living and player not in game.shots_spent else []

    def shoot(self, player: str, target: str) -> Rules[None]:
        game = self.game
        game.shots_spent.add(player)
        can_hit = game.works(player, "Slayer") and target in game.living
        hits = can_hit and (yield from self._registers(player, target, "demon"))
        yield Acted(player, "slayer", target, success=hits)
        if hits:
            yield from die(game, target, "slayer")

    def dusk(self) -> Rules[None]:
        """Rules 14, 28 and 33."""
        game, player = self.game, self.block.holder
        if self.is_over:
            return
        if player is None:
            if len(game.living) == _ALIVE_FOR_THE_MAYOR and any(game.works(other, "Mayor") for other in game.living):
                game.winner = "good"
            return
        game.executed, is_saint = player, game.works(player, "Saint")
        yield Executed(player)
        if player in game.living:
            yield from die(game, player, "execution")
        if is_saint:
            game.winner = "evil"

    def _registers(self, owner: str, player: str, kind: str) -> Rules[bool]:
        """Whether ``owner``'s ability takes the player for one of this kind."""
        answers = ["yes" if KINDS[character] == kind else "no" for character in self.game.registers_as(player)]
        question = f"Does {player} register as a {kind.title()} to the {self.game.characters[owner]}?"
        return (yield from rule("registers", owner, question, sorted({*answers}), answers[:1])) == "yes"
