"""A group that estimates several things becomes one game for each, with the group as their cluster."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from turncoat.errors import InputError
from turncoat.io import answers
from turncoat.io.flat.cells import FlatRow, parse_round
from turncoat.io.flat.estimates import Reading, of_game
from turncoat.io.sheet import Origin
from turncoat.schema import SHOWN

_SPLIT = "A group that answers several questions is read as one game for each, with the group as their cluster."
_OF_GAME = ("game_type", "cluster", "simulated")
_OF_SPEAKER = ("role", "model", "human", "seat")


def split(
    games: Iterable[tuple[str, list[FlatRow]]], found: Reading, own_columns: Collection[str], origin: Origin
) -> Iterator[tuple[str, list[FlatRow], Reading]]:
    """Each game with its rows, and how they are to be read."""
    has_noted = False
    for game_id, rows in games:
        reading = of_game(rows, found)
        if not reading or not (_changes(rows, "question") or _changes(rows, "truth")):
            yield game_id, rows, reading
        elif reading == "beside":
            message = (
                "This game has several questions, so its answers are not studied as estimates. To have it split by "
                "question, set game_type to estimates."
            )
            origin.issue("warning", message, rows[0].line)
            yield game_id, rows, None
        else:
            try:
                parts = _parts(game_id, rows)
            except InputError as error:
                origin.issue("error", f"Game {game_id!r:.40} skipped: {error}.", rows[0].line)
                continue
            if not has_noted:
                has_noted = True
                origin.issue("note", _SPLIT, rows[0].line)
            _share(rows, parts.values(), [name for name in own_columns if name != SHOWN])
            _restart_rounds(parts.values())
            for name, own in parts.items():
                for _, cells in own:
                    if cells:
                        cells.setdefault("cluster", game_id)
                yield name, own, reading


def _value(column: str, cell: str) -> str:
    return answers.normalised(cell) if column == "truth" else cell.lower()


def _changes(rows: Sequence[FlatRow], column: str) -> bool:
    return len({_value(column, cells[column]) for _, cells in rows if column in cells}) > 1


def _parts(game_id: str, rows: list[FlatRow]) -> dict[str, list[FlatRow]]:
    parts = _by("question", game_id, rows)
    return {name: part for question, own in parts.items() for name, part in _by("truth", question, own).items()}


def _by(column: str, name: str, rows: list[FlatRow]) -> dict[str, list[FlatRow]]:
    """An empty cell goes with the row before."""
    if not _changes(rows, column):
        return {name: rows}
    if column not in next((cells for _, cells in rows if "choice" in cells), (column,)):
        raise InputError(f"its {column} changes, and its first answer has none. Fill in {column} on every row")
    cell = next(cells[column] for _, cells in rows if column in cells)
    names: dict[str, str] = {}
    parts: dict[str, list[FlatRow]] = {}
    for row in rows:
        cell = row.cells.get(column, cell)
        parts.setdefault(names.setdefault(_value(column, cell), f"{name}: {cell}"), []).append(row)
    return parts


def _share(rows: Sequence[FlatRow], parts: Collection[list[FlatRow]], own_columns: Sequence[str]) -> None:
    """A fact of the game or of a speaker may be on any one row, and holds for every part."""
    for column in (*_OF_GAME, *_OF_SPEAKER, *own_columns):
        about = "speaker" if column in _OF_SPEAKER else ""
        facts: dict[str | None, set[str]] = {}
        for _, cells in rows:
            if column in cells:
                facts.setdefault(cells.get(about), set()).add(cells[column])
        for part in parts if facts else ():
            stated = {cells.get(about) for _, cells in part if column in cells and column != "cluster"}
            for _, cells in part:
                if cells and cells.get(about) not in stated and len(values := facts.get(cells.get(about), ())) == 1:
                    cells[column] = min(values)


def _restart_rounds(parts: Collection[list[FlatRow]]) -> None:
    """Where rounds run on, people who took the questions in different orders would not line up."""
    rounds = [[parse_round(cells.get("round", ""))[0] for _, cells in part] for part in parts]
    used = [sorted({now for now in own if now is not None}) for own in rounds]
    if sum(map(len, used)) > len(set().union(*used)):
        return
    for part, own, order in zip(parts, rounds, used, strict=True):
        for (_, cells), now in zip(part, own, strict=True):
            if now is not None:
                cells["round"] = str(order.index(now) + 1)
