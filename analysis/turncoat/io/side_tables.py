"""Tables of votes, players or games that are kept beside the talk. Their rows join those of their games."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from turncoat.corpus.builder import GameBuilder
from turncoat.games import Game
from turncoat.io import columns
from turncoat.io.faults import LogError
from turncoat.io.flat import phases
from turncoat.io.flat import reader as flat
from turncoat.io.flat.cells import MISSING, TRUTH_VALUES, parse_round
from turncoat.io.layouts import read_sheet
from turncoat.io.options import ReadOptions
from turncoat.io.sheet import Origin, Place, Sheet, from_objects
from turncoat.io.side_headers import OF_A_GAME, OF_A_PLAYER, kind_of, meanings_of

Cells = dict[str, str]
Rows = list[tuple[Place, Cells]]


@dataclass
class _Table:
    """``waiting`` has the rows that no log has taken yet, by game. Its only key is None if the table names no games."""

    kind: str
    title: str
    sheet: Sheet
    note: str
    waiting: dict[str | None, Rows]
    is_used: bool = False

    @property
    def origin(self) -> Origin:
        return self.sheet.origin


class SideTables:
    """Those of one workbook or folder. Add them all, read each log through :meth:`read`, and then :meth:`rest`."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._tables: list[_Table] = []
        self._has_talk = False

    def add(self, sheet: Sheet, title: str) -> bool:
        """Keep the sheet if it is such a table."""
        if not (kind := kind_of(title, sheet.frame.columns, self._options.columns)):
            return False
        meanings = meanings_of(sheet.frame.columns, self._options.columns)
        if kind != "votes" and not _is_list(sheet, [meanings[key] for key in ("game", "speaker") if key in meanings]):
            return False
        if kind == "votes" and columns.plain(meanings.get("target", "")) == "vote" and _holds_choices(sheet, meanings):
            meanings["choice"] = meanings.pop("target")
        kept = {"game", "speaker", *OF_A_PLAYER, *OF_A_GAME} if kind == "players" else meanings.keys()
        left_out = [header for name, header in meanings.items() if name not in kept]
        meanings = {name: header for name, header in meanings.items() if name in kept}
        said = [f"{header!r:.40} is {name}" for name, header in meanings.items() if name != header]
        said += [f"{header!r:.40} is left out" for header in left_out]
        note = f"{title!r} was read as a table of {kind}{': ' * bool(said)}{', '.join(said)}."
        default = {"votes": {"kind": "vote"}, "players": {"kind": "player"}}.get(kind, {})
        waiting: dict[str | None, Rows] = {}
        for place, row in sheet.objects():
            cells = default | {name: row[header] for name, header in meanings.items() if header in row}
            game = columns.tidy(cells.pop("game", "")) if "game" in meanings else None
            waiting.setdefault(game, []).append((place, cells))
        self._tables.append(_Table(kind, title, sheet, note, waiting))
        # Votes first, since a roster asks who took part, and a game's facts go on every row.
        self._tables.sort(key=lambda table: ("votes", "players", "games").index(table.kind))
        return True

    def read(self, sheet: Sheet) -> Iterator[GameBuilder]:
        """The games of a log, with the rows that belong to them."""
        options = self._options
        if not self._tables or not self._is_flat_log(sheet):
            return read_sheet(sheet, options)
        present = columns.meanings(sheet.frame.columns, options.columns)
        self._has_talk = True
        mapped, games = flat.mapped(sheet, options), defaultdict[str, Rows](list)
        for place, values in zip(mapped.places, mapped.frame.iter_rows(named=True), strict=True):
            cells = {name: value for name, value in values.items() if value}
            games[columns.tidy(cells.get("game", "") if "game" in present else sheet.origin.name)].append(
                (place, cells)
            )
        return self._joined(mapped, games, has_rounds="round" in present)

    def rest(self) -> Iterator[GameBuilder]:
        """The games of the tables that belong to no log. Rows that are left over are reported."""
        for table in self._tables:
            try:
                yield from self._alone(table)
            except LogError as error:
                table.origin.issues.append(error.row)

    def _is_flat_log(self, sheet: Sheet) -> bool:
        mapping = self._options.columns
        present = columns.meanings(sheet.frame.columns, mapping)
        return all(name in present or mapping.get(name, name) is None for name in columns.REQUIRED)

    def _alone(self, table: _Table) -> Iterator[GameBuilder]:
        origin, waiting = table.origin, table.waiting
        if not table.is_used and (self._is_flat_log(table.sheet) or not (self._has_talk or table.kind == "votes")):
            yield from read_sheet(table.sheet, self._options)
            return
        origin.issue("note", table.note, table.sheet.header_place)
        for place, _ in waiting.pop("", ()):
            origin.issue("error", "Row skipped: it names no game. Fill in that cell.", place)
        if None in waiting and self._has_talk:
            if not table.is_used:
                message = f"The {table.kind} were skipped, as it is not clear whose game they are. Add the column game."
                origin.issue("error", message, waiting[None][0][0])
        elif table.kind != "votes":
            for game, rows in waiting.items():
                origin.issue("warning", f"Skipped: no flat log beside it has the game {game!r:.40}.", rows[0][0])
        elif games := {game or origin.name: waiting.pop(game) for game in [*waiting]}:
            for game, rows in games.items() if self._has_talk else ():
                origin.issue("warning", f"Game {game!r:.40} has votes but no talk. A misspelling?", rows[0][0])
            self._has_talk = True
            yield from self._joined(from_objects(origin, ()), games, has_rounds=True)

    def _joined(self, log: Sheet, games: dict[str, Rows], *, has_rounds: bool) -> Iterator[GameBuilder]:
        def rows() -> Iterator[tuple[Place, Cells]]:
            # So that a column with no value in it is not missed.
            empty = dict.fromkeys([*log.frame.columns, "speaker", "text"], "")
            for game, own in games.items():
                for table in self._tables if game else ():
                    own = self._with(table, game, own, is_alone=len(games.keys() - {""}) == 1, has_rounds=has_rounds)
                for place, cells in own:
                    yield place, empty | cells | {"game": game}
                    empty = {}

        sheet = replace(from_objects(log.origin, rows(), log.header_place), skipped=log.skipped)
        return flat.read(sheet, self._options)

    def _with(self, table: _Table, game: str, own: Rows, *, is_alone: bool, has_rounds: bool) -> Rows:
        rows = table.waiting.pop(game, [])
        if None in table.waiting and table.kind == "players":
            # One roster for all games says who has which role, but not who played in which game.
            named = {columns.tidy(cells.get(name, "")) for _, cells in own for name in ("speaker", "target")}
            rows = [row for row in table.waiting[None] if is_alone or columns.tidy(row[1].get("speaker", "")) in named]
        elif None in table.waiting and is_alone:
            rows = table.waiting.pop(None)
        if not rows:
            return own
        table.is_used = True
        if table.kind == "games":
            return [(place, rows[0][1] | cells) for place, cells in own]
        if table.kind == "votes" and not has_rounds and any("round" in cells for _, cells in rows):
            table.origin.issue("error", "Votes skipped: they have rounds, and the talk has none. Add them.", rows[0][0])
            return own
        rows = [(f"{table.title}!{place}", cells) for place, cells in rows]
        # A roster goes last, where it changes no row's ref.
        return _interleaved(own, rows, self._options.game) if table.kind == "votes" else own + rows


def _is_list(sheet: Sheet, keys: list[str]) -> bool:
    """Whether it has one row for each player or game, and no messages nested in it."""
    is_nested = any(column.str.contains(r"^(\[\s*[\[{]|\{)").any() for column in sheet.frame)
    return not is_nested and not sheet.frame.select(keys).drop_nulls().is_duplicated().any()


def _holds_choices(sheet: Sheet, meanings: Cells) -> bool:
    """A column called vote may hold players, or yes and no, or a debate's letters."""
    values = set(sheet.frame[meanings["target"]].drop_nulls()) - MISSING
    is_choice = (value.lower() in TRUTH_VALUES or re.fullmatch(r"[A-Za-z]|abstain", value) for value in values)
    return "choice" not in meanings and all(is_choice) and values.isdisjoint(sheet.frame[meanings["speaker"]])


def _interleaved(talk: Rows, votes: Rows, game: Game | None) -> Rows:
    """Each vote follows the talk of its day or night, or else of the latest round up to its own."""
    last = {_moment(cells, game): index for index, (_, cells) in enumerate(talk)}
    for moment in {_moment(cells, game) for _, cells in votes} - last.keys():
        earlier = (index for (now, _), index in last.items() if moment[0] is None or (now or 0) <= moment[0])
        last[moment] = max(earlier, default=-1)
    keyed = [*enumerate(talk), *((last[_moment(row[1], game)], row) for row in votes)]
    return [row for _, row in sorted(keyed, key=lambda pair: pair[0])]


def _moment(cells: Cells, game: Game | None) -> tuple[int | None, bool]:
    cells = {name: columns.tidy(cells.get(name, "")) for name in ("round", "phase")}
    if game:
        phases.rename(cells, game)
    now, phase = parse_round(cells["round"])
    return now, (cells["phase"].lower() or phase) == "night"
