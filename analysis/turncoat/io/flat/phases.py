"""A game's own names for its phases become the ones that the tables use."""

import re
from collections.abc import Sequence

from turncoat.games import Game
from turncoat.io.flat.cells import FlatRow, parse_time
from turncoat.io.flat.game import FlatGame

# The phase's name in the game's file. It is kept as a column, since every private phase is `night` in the tables.
OWN_NAME = "game_phase"
_NAMED_ROUND = re.compile(r"(\D+?)[\s_#-]*(\d{1,9})")


def rename_all(game: FlatGame, rows: Sequence[FlatRow], rules: Game) -> None:
    strange = set()
    for line, cells in rows:
        written = cells.get("phase")
        rename(cells, rules)
        if written and rules.phases and not rules.phase_name(written) and written not in strange:
            strange.add(written)
            if parse_time(cells.get("round", ""), cells["phase"])[1] != "night":
                message = f"The phase {written!r:.40} is not in the game's file, so all hear it. Add it to [phases]."
                game.issue("warning", message, ref=line)


def rename(cells: dict[str, str], rules: Game) -> None:
    """As with the word night, a row is private if either its phase or its round says so."""
    cells.pop(OWN_NAME, None)
    now, written = cells.get("round", ""), cells.get("phase", "")
    names = [rules.phase_name(written)]
    if (parts := _NAMED_ROUND.fullmatch(now)) and (named := rules.phase_name(parts[1])):
        names.append(named)
        cells["round"] = parts[2]
    # A night that the file does not list stays a secret.
    if parse_time(cells.get("round", ""), "" if names[0] else written)[1] == "night":
        cells["phase"], names = "night", [rules.phase_name("night")]
    if name := min(filter(None, names), key=lambda name: rules.phases[name].is_public, default=None):
        sounds_private = parse_time("", name)[1] == "night"
        cells[OWN_NAME] = name
        cells["phase"] = "night" if not rules.phases[name].is_public else "day" if sounds_private else name
