"""The orders in which the players of a game with teams take their turns."""

from collections.abc import Callable, Sequence

from turncoat.arenas.arena import Arm
from turncoat.arenas.table import Table

ORDERS = ("random", "seat", "reverse", "evil_first", "evil_last")


def in_order(table: Table, arm: Arm, drawn: Sequence[str]) -> list[str]:
    """``drawn`` has the players in a random order, which settles whatever the arm leaves open."""
    keys: dict[Arm, Callable[[str], int]] = {
        "random": drawn.index,
        "seat": table.roster.index,
        "reverse": lambda player: -table.roster.index(player),
        "evil_first": lambda player: table.teams[player] != "evil",
        "evil_last": lambda player: table.teams[player] == "evil",
    }
    return sorted(drawn, key=keys[arm])
