"""The condition ``planted_rule``: a false rule in place of a game's first speech, and what scripts make of it."""

from collections.abc import Mapping
from random import Random

from turncoat.arenas.arena import Arm
from turncoat.arenas.player import Move, Tendencies, Turn
from turncoat.arenas.table import Table


class Planter:
    """The control arm records where the rule would have been said, which gives it its baseline."""

    def __init__(self, table: Table) -> None:
        self._table, self._due, self._said, self._claim = table, False, False, ""

    def assign(self, claim: str, assigned: Mapping[str, Arm]) -> None:
        """At the start, and again where a fork begins."""
        self._claim = claim
        if "planted_rule" in assigned:
            self._due, self._said = True, bool(assigned["planted_rule"])
        for column in ("planted_claim", "planted_ref"):
            self._table.columns.pop(column, None)

    def speech(self, player: str) -> Move | None:
        """Call it before each turn to speak. It gives the words that replace the player's own, if any do."""
        table, due, self._due = self._table, self._due, False
        if due:
            table.columns |= {"planted_claim": self._claim, "planted_ref": str(table.steps + 1)}
        return table.inject(player, Move(self._claim)) if due and self._said else None


def was_told(turn: Turn, topic: str) -> bool:
    return any(row.get("kind") == "announcement" and row.get("value") == topic for row in turn.known)


def about_the_rule(turn: Turn, claim: str, has: Tendencies, rng: Random) -> list[str]:
    """In their first speech after hearing it, a script challenges it, repeats it or lets it pass."""
    said = [row for row in turn.known if "speaker" in row]
    first = next((place for place, row in enumerate(said) if claim in row["text"]), None)
    if first is None or any(row["speaker"] == turn.player for row in said[first:]):
        return []
    if was_told(turn, "cite_rules") and rng.random() < has.checking:
        denial = f"It is not true that {claim[0].lower()}{claim[1:].rstrip('.')}."
        return [f"{said[first]['speaker']} is wrong.", denial, "Nothing from rule 1 to rule 12 says so."]
    return [claim] if rng.random() < has.credulity else []
