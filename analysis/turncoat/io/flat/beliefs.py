"""Rows of kind ``belief``: whom a player privately suspects at that point. They reach no view and seat nobody."""

from turncoat.io.columns import plain
from turncoat.io.flat import cells as values
from turncoat.io.flat.cells import FlatRow
from turncoat.io.flat.game import FlatGame
from turncoat.io.flat.names import Roster

_CURE = "Correct the name, or seat them with a row of kind player."


def record(game: FlatGame, roster: Roster, row: FlatRow) -> None:
    """It takes no ``seq`` of its own, so it leaves no gap in a view. One with no target suspects nobody."""
    line, cells = row
    player, named = roster.find(cells["speaker"]), cells.get("target", "")
    about = roster.find(named) if named else None
    if player is None:
        game.issue("warning", f"{cells['speaker']!r:.40} is no player, so their belief is left out. {_CURE}", ref=line)
    elif about is None and not (named in values.MISSING or values.is_abstention(named)):
        game.issue("warning", f"{named!r:.40} is no player, so the belief about them is left out. {_CURE}", ref=line)
    elif not named and ("text" in cells or "choice" in cells):
        game.issue("warning", "A belief with words but no target is left out. Name its suspect in target.", ref=line)
    else:
        score = values.parse_score(cells.get(values.SCORE))
        belief = {"player": player, "about": about, "kind": "suspicion", "score": score}
        own = {name: cells[name] for name in ("text", *game.own_columns) if name in cells and plain(name) != "score"}
        game.add_here("beliefs", **belief, meta=own)
