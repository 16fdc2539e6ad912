"""What a flat log says that each person was shown of the others' estimates."""

import re
from collections.abc import Sequence
from fractions import Fraction

from turncoat.corpus.builder import NOBODY
from turncoat.io import answers
from turncoat.io.flat.cells import EVERYONE, MISSING, NAME_SEPARATOR, FlatRow
from turncoat.io.flat.game import FlatGame
from turncoat.schema import SHOWN

NOTHING = "[]"
_NONE = ("", "none", "nothing", "false", "no")
_BETWEEN = r"\s*[;|]\s*|,\s+|(?<=[\"']),(?=[\"'])"
_WORD = r"(?!(?<=\d)[eE][-+]?\d)[^\W\d]"


def settle(game: FlatGame, rows: Sequence[FlatRow]) -> None:
    """Numbers get one spelling, as in ``[1523, 80.5]``. Words are left as they are."""
    if not (showing := [row for row in rows if SHOWN in row.cells]):
        return
    truth = game.rows["games"][0].get("truth")
    given = (_numbers([cells["choice"]], truth) for _, cells in rows if "choice" in cells)
    sizes = [abs(float(Fraction(own[0]))) for own in given if own] or [0.0]
    low, high = min(sizes) / 10, max(sizes) * 10
    for line, cells in showing:
        cell = cells[SHOWN].strip()
        inner = cell.strip("[]() ")
        if inner.lower() in _NONE:
            cells[SHOWN] = NOTHING
        elif cell in MISSING:
            del cells[SHOWN]
        elif not re.search(_WORD, inner):
            readings = _readings(inner, truth)
            if len(readings) > 1:
                # 549,611 is one number or two. The game's own answers say which, or else brackets say a list.
                likely = [own for own in readings if all(low <= abs(Fraction(number)) <= high for number in own)]
                readings = likely if len(likely) == 1 else readings[-1:] if inner != cell else []
            if not readings:
                message = (
                    f"{SHOWN} has {cell!r:.40}, which is not clearly one number or a list, so the mean of the others "
                    "stands in. Write it as [1200, 80.5]."
                )
                game.issue("warning", message, ref=line)
                cells[SHOWN] = f"unclear: {cell}"
                continue
            listed = ", ".join(repr(float(Fraction(own))) if "/" in own else own for own in readings[0])
            cells[SHOWN] = listed if inner == cell and len(readings[0]) == 1 else f"[{listed}]"


def narrow_audiences(game: FlatGame, rows: Sequence[FlatRow]) -> None:
    """Those who have a record of what they were shown learn that, and nobody's estimate besides."""
    answered = [cells for _, cells in rows if "choice" in cells and "speaker" in cells]
    records: dict[str, list[str | None]] = {}
    for cells in answered:
        records.setdefault(cells["speaker"], []).append(cells.get(SHOWN))
    # The first of several answers comes before anything is shown.
    told = {player: cell for player, own in records.items() if (cell := own[:2][-1])}
    # Words do not say whose estimates were shown, so an audience that the log gives still holds.
    listed = {player for player, cell in told.items() if not re.search(_WORD, cell)}
    game.tells_shown = True
    for cells in answered if told else ():
        heard = cells.get("audience", EVERYONE)
        players, apart = (game.roster, told) if heard == EVERYONE else (heard.split(NAME_SEPARATOR), listed)
        cells["audience"] = NAME_SEPARATOR.join(player for player in players if player not in apart)


def tell(game: FlatGame, ballot: str, cells: dict[str, str]) -> None:
    """Call it just before the answer."""
    if game.tells_shown and (shown := cells.get(SHOWN, NOTHING)) != NOTHING:
        event = {"kind": "information", "actor": cells["speaker"], "ballot": ballot}
        game.put("events", cells["speaker"], NOBODY, event | {"value": shown, "text": f"Shown: {shown}"})


def _readings(text: str, truth: str | None) -> list[list[str]]:
    if re.search(_BETWEEN, text):
        ways = [re.split(_BETWEEN, text.strip(",;| "))]
    else:
        ways = [[text], re.split(r"[,\s]+", text)] if re.search(r"\d\.?[,\s]+[-$\d]", text) else [[text]]
        # No number in a list starts as the thousands of 1,050 do.
        ways = ways[:1] if re.search(r"[,\s]0\d", text) else ways
    return [numbers for way in ways if (numbers := _numbers(way, truth))]


def _numbers(cells: Sequence[str], truth: str | None) -> list[str]:
    """Each is read as an answer would be. Empty unless all are numbers."""
    spelled = [answers.like(truth, cell) for cell in cells]
    found = [answers.is_amount(own) and re.match(r"-?\d{1,99}([./]\d+)?(?![\d,])", own) for own in spelled]
    return [number[0] for number in found if number] if all(found) else []
