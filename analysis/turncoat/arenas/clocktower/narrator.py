"""Writes what the rules report into the tables, in the shape that the reader gives the public logs."""

from collections.abc import Callable

from turncoat.arenas.clocktower import briefing
from turncoat.arenas.clocktower.grimoire import Grimoire
from turncoat.arenas.clocktower.steps import Acted, BecameImp, Died, Executed, Told
from turncoat.arenas.table import Table
from turncoat.corpus.builder import NOBODY, Row


class Narrator:
    def __init__(self, table: Table, game: Grimoire, worded: Callable[[str], str]) -> None:
        self._table, self._game, self._worded = table, game, worded
        #: Tonight's deaths, of which nobody knows before dawn.
        self.untold: list[Row] = []
        self._state: Row = {"poisoned": [], "reminder_tokens": {}}

    @property
    def living(self) -> list[str]:
        """As far as the players know."""
        hidden = [death["target"] for death in self.untold]
        return [player for player in self._game.players if player in self._game.living or player in hidden]

    def write(self, step: Acted | Told | Executed | Died | BecameImp) -> None:
        table = self._table
        match step:
            case Acted():
                self._act(step)
            case Told():
                table.step()
                self._inform(step)
            case Executed():
                table.event("execution", target=step.player, to=NOBODY)
            case Died(cause="night"):
                self.untold.append(table.die(step.player, step.cause, to=NOBODY))
            case Died():
                table.die(step.player, step.cause)
            case BecameImp(player):
                table.step()
                text = self._worded("You are now the Imp.")
                table.event("role_change", target=player, value="Imp", text=text, to=[player])
                table.reveal(player, role="Imp", to=[player])

    def note_state(self) -> None:
        game = self._game
        state = {"poisoned": [game.poisoned] if game.poisoned else [], "reminder_tokens": game.reminders()}
        if state != self._state:
            self._state = state
            self._table.event("state", detail=state, to=NOBODY)

    def dawn(self) -> None:
        while self.untold:
            self._table.tell(self.untold.pop(0))

    def _act(self, act: Acted) -> None:
        said: Row = {"actor": act.player, "target": act.target, "value": act.action}
        text, outcome = self._worded(briefing.of_act(act)), {} if act.success is None else {"success": act.success}
        if act.action in ("slayer", "virgin"):
            self._table.event("ability", **said, text=text, detail=outcome)
        else:
            self._table.event("night_action", **said, text=text, meta=outcome, to=NOBODY)

    def _inform(self, told: Told) -> None:
        table, text, to = self._table, self._worded(briefing.of_information(told)), [told.player]
        if told.topic != "evil_team":
            table.event(
                "information",
                actor=told.player,
                target=told.target,
                value=told.topic,
                text=text,
                detail=told.detail,
                to=to,
            )
            return
        bluffs = {key: value for key, value in told.detail.items() if key == "not_in_play"}
        table.event("information", value=told.topic, text=text, detail=bluffs, to=to)
        for ally in table.team("evil"):
            if ally != told.player:
                table.reveal(ally, team="evil", to=to)
