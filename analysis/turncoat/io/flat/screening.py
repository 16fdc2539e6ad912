"""A first pass over a game's rows. What it takes out of them, nothing later can see or count."""

from collections.abc import Sequence

from turncoat.errors import InputError
from turncoat.io.flat import cells as values
from turncoat.io.flat.cells import HOST_KINDS, THOUGHT, FlatRow
from turncoat.io.flat.game import FlatGame
from turncoat.io.flat.hosts import may_host
from turncoat.thoughts import split_thoughts

_TIMELESS = (*HOST_KINDS, "player", "quest", "reasoning", "belief")


def screen(game: FlatGame, rows: Sequence[FlatRow], *, has_rounds: bool) -> None:
    """Empty each row that cannot be read, and move thoughts out of what is said."""
    is_on_party = False
    for line, cells in rows:
        if not cells:
            continue
        try:
            _check(cells, has_rounds)
        except InputError as error:
            game.issue("error", f"Row skipped: {error}. Correct it and load again.", ref=line)
            cells.clear()
        if cells.get("kind") not in ("note", "reasoning"):
            _take_thoughts(cells)
        if cells.get("audience", "").lower() == "private":
            cells[values.PRIVATE] = "true"
        is_on_party = cells.get("kind") == "proposal" or (is_on_party and cells.get("kind") != "quest")
        if is_on_party and cells.get("kind") == "vote":
            _read_vote_on_party(game, FlatRow(line, cells))


def _read_vote_on_party(game: FlatGame, row: FlatRow) -> None:
    """Yes or no may stand in another column. Success or fail is a quest card, which nobody sees."""
    line, cells = row
    for column in ("choice", "target", "text"):
        word = cells.get(column, "").strip().lower()
        if word in values.QUEST_RESULTS and not values.is_abstention(word):
            cells.update(kind="note", text=word)
            cells.pop("audience", None)
            game.issue("note", "A vote of success or fail is a quest card, and is in no view.", ref=line)
            return
        # A target of 1 or Y may be a player.
        if "choice" not in cells and word in values.TRUTH_VALUES and word.isalpha() and len(word) > 1:
            cells["choice"] = cells.pop(column)
        if "choice" in cells:
            return


def _check(cells: dict[str, str], has_rounds: bool) -> None:
    kind = cells.get("kind", "speech")
    if "round" in cells and values.parse_round(cells["round"])[0] is None:
        raise InputError(f"round is {cells['round']!r:.40}, not a whole number such as 2 or Day 2")
    if has_rounds and "round" not in cells and kind not in _TIMELESS and not may_host(cells.get("speaker", "")):
        raise InputError("it has no round")
    if "speaker" not in cells and kind not in (*HOST_KINDS, "quest"):
        raise InputError("it has no speaker")
    if kind not in values.KINDS:
        others = "unvote, leaning, belief, proposal, quest, reasoning, player, announcement or note"
        raise InputError(f"kind is {kind!r:.40}, not speech or vote (nor {others})")
    if kind == "proposal" and "target" not in cells:
        raise InputError("a proposal needs its party in target, as names joined by |")
    if kind == "belief":
        values.parse_score(cells.get(values.SCORE))
    if kind == "quest" and cells.get("choice", "").lower() not in values.QUEST_RESULTS:
        raise InputError(f"a quest's choice is success or fail, not {cells.get('choice', '')!r:.40}")
    if kind == "vote" or "choice" in cells:
        for column in ("visible", "automatic"):
            values.parse_boolean(column, cells.get(column))


def _take_thoughts(cells: dict[str, str]) -> None:
    for column in ("text", "target", "choice"):
        if column not in cells:
            continue
        said, thought = split_thoughts(cells[column])
        if thought:
            cells[THOUGHT] = f"{cells[THOUGHT]}\n{thought}" if THOUGHT in cells else thought
        if said:
            cells[column] = said
            continue
        del cells[column]
        if column != "text":
            cells[values.UNREAD] = ""
