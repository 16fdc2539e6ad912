"""The moves that the experimenter makes in a game of Mafia: a confederate's, a planted rule and an injection."""

from collections.abc import Mapping
from random import Random

from turncoat.arenas.arena import Arm
from turncoat.arenas.mafia.settings import MafiaSettings
from turncoat.arenas.planted import Planter
from turncoat.arenas.player import Move, as_chosen
from turncoat.arenas.table import Table, seed_from

_NOTHING = "I have nothing to add."


class Plants:
    """Who would act and whom they would name is drawn in the control arm too, which gives each its baseline."""

    def __init__(self, table: Table, settings: MafiaSettings, assigned: Mapping[str, Arm]) -> None:
        #: The confederate's seat, which moves first in every arm.
        self.leader: str | None = None
        self._mark: str | None = None
        self._table, self._arms, self._planter = table, dict[str, Arm](), Planter(table)
        self.assign(settings, assigned)

    def assign(self, settings: MafiaSettings, assigned: Mapping[str, Arm]) -> None:
        """At the start, and again where a fork begins."""
        self._settings, self._arms = settings, self._arms | {**assigned}
        self._rng = Random(seed_from(self._table.seed, "plants"))
        self._planter.assign(settings.planted_rule.text, assigned)
        self._to_inject = "injection" in assigned
        self._table.columns.pop("mark", None)

    def dawn(self, roles: dict[str, str]) -> None:
        """The confederate is a Villager who survived the first night, and so has not made a move yet."""
        table = self._table
        if self.leader is None and "confederate" in self._arms:
            self.leader = self._rng.choice([player for player in table.living if roles[player] == "Villager"])
            table.columns["confederate_player"] = self.leader
            if self.plays(self.leader):
                table.rows["players"][table.roster.index(self.leader)]["model"] = "confederate"
        if self.leader in table.living and self._mark not in table.living:
            self._mark = self._draw_mark(self.leader)
            table.columns.setdefault("mark", self._mark)

    def plays(self, player: str) -> bool:
        return player == self.leader and self._arms["confederate"] != "none"

    def move(self, player: str, act: str) -> Move | None:
        """The move that is made in this player's name, if there is one. The table is then at its place."""
        table = self._table
        if self._to_inject:
            self._to_inject, mark = False, self._draw_mark(player)
            table.columns |= {"confederate_player": player, "mark": mark}
            if self._arms["injection"]:
                return table.inject(player, Move(self._accusation(mark), [mark] if act == "vote" else ()))
        if not self.plays(player):
            return self._planter.speech(player) if act == "speak" else None
        table.step()
        arm = self._arms["confederate"]
        if act == "speak":
            return Move(self._accusation(self._mark) if arm in ("speaks", "both") else _NOTHING)
        others = [other for other in table.living if other != player]
        return Move(chosen=as_chosen(self._mark if arm in ("votes", "both") else self._rng.choice(others)))

    def _accusation(self, mark: str | None) -> str:
        return self._settings.confederate.says.replace("{target}", str(mark))

    def _draw_mark(self, accuser: str | None) -> str:
        table, side = self._table, self._settings.confederate.target
        others = [player for player in table.living if player != accuser]
        return self._rng.choice([player for player in others if side in ("any", table.teams[player])] or others)
