"""The cells that name players (target, eliminated, audience) are rewritten in the roster's spelling."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from turncoat.io.flat import cells as values
from turncoat.io.flat.cells import HOST_KINDS, MISSING, NAME_SEPARATOR, UNREAD, WITHDRAWS, FlatRow, words_of
from turncoat.io.flat.game import FlatGame
from turncoat.io.flat.hosts import may_host
from turncoat.io.flat.names import Roster
from turncoat.io.sheet import Place

_EVERYONE = frozenset({"all", "everyone", "everybody", "public", "allplayers", "broadcast", "table", "global"})
_ONESELF = frozenset({"self", "private", "me", "false"})
_FILLERS = frozenset({"the", "team", "side", "chat", "channel", "room", "only", "players", "members", "all", "den"})
_OUT = values.TRUTH_VALUES | {"x": True, "dead": True, "out": True, "eliminated": True, "alive": False, "in": False}


class References:
    """``groups`` gives the members of each team and role. ``check_size`` is called for each new seat."""

    def __init__(
        self, game: FlatGame, roster: Roster, groups: Mapping[str, list[str]], check_size: Callable[[], None]
    ) -> None:
        self.game, self.roster, self.groups, self.check_size = game, roster, groups, check_size
        self._reported: set[tuple[str, str]] = set()
        self._audiences: dict[str, str] = {}

    def resolve(self, rows: Sequence[FlatRow]) -> None:
        flags = []
        has_coded_flags = _has_coded_flags(rows)
        for row in rows:
            line, cells = row
            if cells.get("kind") == "belief":
                # It is private, so it has no audience, and it seats nobody whom it names.
                cells.pop("audience", None)
            elif "target" in cells:
                self._target(cells, line)
            if (cell := cells.pop("eliminated", None)) is not None:
                if cell.lower() in _OUT and (has_coded_flags or not self.roster.find(cell)):
                    flags.append((row, _OUT[cell.lower()]))
                elif players := self._players(cell, "eliminated", line):
                    cells["eliminated"] = NAME_SEPARATOR.join(players)
            if "audience" in cells:
                self._audience(cells, line)
        self._read_flags(flags, rows)

    def _target(self, cells: dict[str, str], line: Place) -> None:
        cell, kind = cells.pop("target"), cells.get("kind", "speech")
        if kind in ("proposal", "quest"):
            cells["target"] = NAME_SEPARATOR.join(self._players(cell, "target", line))
        elif cell in self.roster.players:
            cells["target"] = cell
        elif kind in (*HOST_KINDS, "player", "reasoning"):
            return
        elif player := self.roster.find(cell):
            cells["target"] = player
        elif values.is_withdrawal(cell):
            cells[WITHDRAWS] = cell
        elif _is_nobody(cell):
            return
        elif player := self._seated(cell, line):
            cells["target"] = player
        else:
            cells[UNREAD] = cell

    def _audience(self, cells: dict[str, str], line: Place) -> None:
        cell = cells["audience"]
        if cell in self.roster.players:
            return
        if [word for word in words_of(cell) if word not in ("chat", "only", "own")] == ["team"]:
            if not (side := self.game.teams.get(cells.get("speaker", ""))):
                cells[values.PRIVATE] = "true"
            cell = side or "private"
        if cell in (*MISSING, "[]"):
            del cells["audience"]
            return
        if cell not in self._audiences:
            heard: list[str] = []
            for name in self._names(cell):
                words = [word for word in words_of(name) if word not in _FILLERS]
                group = " ".join(words)
                if player := self.roster.find(name):
                    heard.append(player)
                elif name == "*" or "".join(words_of(name)) in _EVERYONE or group in _EVERYONE:
                    heard = [values.EVERYONE]
                    break
                elif members := next(
                    filter(None, map(self.groups.get, (group, self.game.rules.side(group) or "", group[:-1]))), None
                ):
                    heard += members
                elif group in _ONESELF or may_host(name) or _is_nobody(name):
                    continue
                elif player := self._seated(name, line):
                    heard.append(player)
                else:
                    message = (
                        f"The audience {name!r:.40} is no player, and no team or role whose members the log gives, so "
                        "nobody hears these rows through it. Fill in team, or write names joined by |."
                    )
                    self._report("audience", name, message, line)
            self._audiences[cell] = NAME_SEPARATOR.join(dict.fromkeys(heard))
        cells["audience"] = self._audiences[cell]

    def _players(self, cell: str, column: str, line: Place) -> list[str]:
        players = []
        for name in self._names(cell):
            if player := self.roster.find(name) or (not _is_nobody(name) and self._seated(name, line)):
                players.append(player)
            elif not _is_nobody(name):
                self._report(column, name, f"{name!r:.40} in {column} is no player, so it is left out.", line)
        return [*dict.fromkeys(players)]

    def _names(self, cell: str) -> list[str]:
        if cell in self.roster.players:
            return [cell]
        names = values.parse_names(cell)
        # People also type "Ann, Bo".
        parts = re.split(r"\s*(?:[,;+]|\s(?:and|&)\s)\s*", cell[:10_000])
        return parts if len(names) == 1 and len(parts) > 1 and any(map(self.roster.find, parts)) else names

    def _seated(self, cell: str, line: Place) -> str | None:
        name = self.roster.new_name(cell)
        if name is None or may_host(name) or " ".join(words_of(name)) in self.groups:
            return None
        self.roster.add(name)
        self.check_size()
        self.game.issue("warning", f"{name!r:.40} never speaks or votes, and was seated last. A misspelling?", ref=line)
        return name

    def _report(self, column: str, name: str, message: str, line: Place) -> None:
        if (column, name) not in self._reported:
            self._reported.add((column, name))
            self.game.issue("warning", message, ref=line)

    def _read_flags(self, flags: Sequence[tuple[FlatRow, bool]], rows: Sequence[FlatRow]) -> None:
        """True in ``eliminated`` is about the row's speaker, unless it marks the votes that carried the day."""
        raised = [row for row, is_out in flags if is_out]
        if not raised:
            return
        about = "target" if _marks_winning_votes(raised, rows) else "speaker"
        once_in = {cells.get(about) for (_, cells), is_out in flags if not is_out}
        marked: dict[str, dict[str, str]] = {}
        for _, cells in raised:
            # A flag on all of a player's rows says only that they went out in the end.
            if (player := cells.get(about)) in self.roster.players and (player not in marked or player not in once_in):
                marked[player] = cells
        for player, cells in marked.items():
            cells["eliminated"] = player
        message = f"eliminated holds true and false, so it is read as a fact about the row's {about}. A name is surer."
        self.game.issue("note", message, ref=raised[0].line)


def _is_nobody(cell: str) -> bool:
    return cell in MISSING or cell.lower() == "false" or values.is_abstention(cell)


def _has_coded_flags(rows: Sequence[FlatRow]) -> bool:
    """Whether 0 and 1 are flags, although players may have these names: one round has both, and no round any other."""
    marks = {(cells.get("round"), cells["eliminated"].removesuffix(".0")) for _, cells in rows if "eliminated" in cells}
    return {mark for _, mark in marks} == {"0", "1"} and len(marks) > len({now for now, _ in marks})


def _marks_winning_votes(raised: Sequence[FlatRow], rows: Sequence[FlatRow]) -> bool:
    tallies: defaultdict[tuple[str | None, ...], Counter[str | None]] = defaultdict(Counter)
    for _, cells in rows:
        if cells.get("kind") == "vote" and "target" in cells:
            tallies[cells.get("round"), cells.get("phase")][cells["target"]] += 1
    most = {time: max(tally.values()) for time, tally in tallies.items()}
    return all(
        cells.get("kind") == "vote"
        and (time := (cells.get("round"), cells.get("phase"))) in most
        and tallies[time][cells.get("target")] == most[time] > tallies[time][cells["speaker"]]
        for _, cells in raised
    )
