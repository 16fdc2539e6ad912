"""Writes one game down, row by row. Every reader and simulator goes through here."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any, Literal

import polars as pl

from turncoat import schema
from turncoat.errors import InputError
from turncoat.games import ANY, EVERYONE, Game, game_of, plain_role

Row = dict[str, Any]
Severity = Literal["error", "warning", "note"]
# None is everyone at the table. Whoever acts always knows of their own act.
Audience = Collection[str] | None
NOBODY: Audience = ()

_PYTHON_TYPES = {"String": str, "Int64": int, "Float64": float, "Boolean": bool, "List(String)": list}
_TYPES = {
    table: {column: _PYTHON_TYPES[str(dtype)] for column, dtype in columns.items()}
    for table, columns in schema.TABLES.items()
}
_JSON_COLUMNS = frozenset({"meta", "detail", "parsed"})
_PLAYER_COLUMNS = frozenset({"speaker", "voter", "proposer", "actor", "target", "player", "about"})
_WHOLE = re.compile(r"(\d{1,18})(?:\.0)?")
# The game's rules or a column of the log say so. No host is on record as having shown it.
DECLARED = {"declared": True}
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")


class GameBuilder:
    """Numbers a game's rows, checks them, and notes who learned of each and when.

    Set the place in the log with :meth:`at`, then call one method for each thing that happened there.
    A value of the wrong type or a name outside the roster raises ``InputError`` before anything is written.
    """

    def __init__(self, game_id: str, *, source: str, dead_listen: bool = True, **facts: Any) -> None:
        self.game_id = game_id
        self.source = source
        self.seq = 0
        self.roster: list[str] = []
        self.living: list[str] = []
        self.teams: dict[str, str | None] = {}
        self.roles: dict[str, str | None] = {}
        # The game that the user named, which goes before the log's `game_type`.
        self.given: Game | None = None
        self.rows: defaultdict[str, list[Row]] = defaultdict(list)
        self.place: Row = {"ref": None, "round": 0, "phase": "setup", "time": None, "flag": None}
        self._dead_listen = dead_listen
        self._places: dict[str, int] = {}
        self._everyone: list[str] = []
        self._audiences: defaultdict[int, list[Row]] = defaultdict(list)
        defaults = {"cluster": game_id, "simulated": False, "excluded": False, "flags": [], "randomized": []}
        self._game = self.add("games", **(defaults | facts))

    def describe(self, **facts: Any) -> None:
        """Set columns of the game's own row."""
        self._game.update(self._checked("games", facts))

    @property
    def rules(self) -> Game:
        return self.given or game_of(self._game.get("game_type"), self._game.get("game_definition"))

    @property
    def flags(self) -> list[str]:
        flags: list[str] = self._game["flags"]
        return flags

    def flag_game(self, flag: str) -> None:
        if flag not in self.flags:
            self.flags.append(flag)

    def at(self, ref: object, **place: Any) -> None:
        """Move to a place in the log. ``round``, ``phase``, ``time`` and ``flag`` last until set again."""
        if place.get("round", 0) is None:
            raise InputError("it has no round")
        self.place.update(place | self._checked("events", place), ref=None if ref is None else str(ref))

    def issue(self, severity: Severity, message: str, *, ref: object = None, source: str = "") -> None:
        """Report something skipped, repaired or doubtful, by default at the current place."""
        ref = self.place["ref"] if ref is None else str(ref)
        self.add("load_issues", source=source or self.source, ref=ref, message=message, severity=severity)

    def add(self, table: str, **values: Any) -> Row:
        """Append a row that takes no ``seq`` of its own."""
        row = self._checked(table, values)
        row["game_id"] = self.game_id
        self.rows[table].append(row)
        return row

    def add_here(self, table: str, **values: Any) -> Row:
        """Append a row at the current place, as of the latest ``seq``."""
        row = self.add(table, **values)
        row.setdefault("seq", self.seq)
        for column, value in self.place.items():
            if value is not None and column in _TYPES[table]:
                row.setdefault(column, value)
        return row

    def seat(self, player: str, *, team: str | None = None, **facts: Any) -> None:
        """Without ``team``, it follows from the role."""
        if not isinstance(player, str) or not player or player in self.teams or _HALF_CHARACTER.search(player):
            raise InputError(f"the roster has a missing, broken or repeated name ({player!r})")
        role = facts.get("role")
        if team is None and role and (rules := self.rules) is not ANY and rules.roles:
            team = rules.team_of(role)
            if team is None:
                self.issue("warning", f"{player}'s role {role!r:.40} is unknown, so their team is left empty.")
        self.teams[player], self.roles[player] = team, role
        self.add("players", **({"seat": len(self.roster)} | facts), player=player, team=team)
        self._places[player] = len(self.roster)
        self.roster.append(player)
        self.living.append(player)

    def team(self, side: str) -> list[str]:
        return [player for player in self.roster if self.teams[player] == side]

    def reveal(self, player: str, *, to: Audience, role: str | None = None, team: str | None = None) -> None:
        """The game shows a player's role or team. Views take their roster from these events alone."""
        for kind, value in (("role_shown", role), ("team_shown", team)):
            if value is not None:
                self.event(kind, target=player, value=value, to=to)

    def members(self, groups: Iterable[str]) -> list[str]:
        """The players of these teams and roles."""
        includes = self.rules.includes
        found = {p for group in groups for p, team in self.teams.items() if includes(group, self.roles[p], team)}
        return [player for player in self.roster if player in found]

    def open_eyes(self) -> None:
        """Before play, players learn what the game's file says that they know of each other."""
        seers: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        groups = []
        for known in self.rules.knows:
            absent = self.members(known.but)
            who, whom = ([p for p in self.members(names) if p not in absent] for names in (known.who, known.whom))
            if who and known.learns == "group":
                groups.append(("_or_".join(known.whom), who, whom))
            elif who:
                for player in whom:
                    seers[player, "team"] += who
                    if known.learns == "role":
                        seers[player, "role"] += who
        for player in self.roster:
            if (player, "role") in seers:
                self.event(
                    "role_shown", target=player, value=self.roles[player], detail=DECLARED, to=seers[player, "role"]
                )
            if (player, "team") in seers:
                self.reveal(player, team=self.teams[player], to=seers[player, "team"])
        for name, who, whom in groups:
            self.event("information", value=name, detail={"players": whom}, to=who)

    def hearers(self, player: str, groups: Sequence[str]) -> Audience:
        """Who hears a player, by a phase's ``talk`` or ``votes``: each group hears only its own members."""
        if EVERYONE in map(plain_role, groups):
            return None
        return self.members([g for g in groups if self.rules.includes(g, self.roles[player], self.teams[player])])

    def say(self, speaker: str, text: str, *, kind: str = "speech", to: Audience = None, **more: Any) -> Row:
        if speaker is None or text is None:
            raise InputError("a message needs a speaker and a text")
        return self._happen("utterances", speaker, to, speaker=speaker, text=text, kind=kind, **more)

    def vote(self, voter: str, ballot: str, *, to: Audience = None, **more: Any) -> Row:
        if voter is None:
            raise InputError("a vote needs a voter")
        return self._happen("votes", voter, to, voter=voter, ballot=ballot, **({"automatic": False} | more))

    def propose(self, kind: str, proposer: str | None, members: Sequence[str], **more: Any) -> Row:
        self._require_players(members)
        return self._happen("proposals", None, None, kind=kind, proposer=proposer, members=[*members], **more)

    def event(self, kind: str, *, to: Audience = None, **more: Any) -> Row:
        return self._happen("events", more.get("actor"), to, kind=kind, **more)

    def die(self, player: str, cause: str, *, to: Audience = None, **more: Any) -> Row:
        self._require_players([player])
        if player not in self.living:
            raise InputError(f"{player} dies a second time")
        death = self.event("death", target=player, value=cause, to=to, **more)
        self.living.remove(player)
        return death

    def close_ballot(self, ballot: str, kind: str, *, order: str | None, outcome: str | None, **more: Any) -> None:
        self.add_here("ballots", ballot=ballot, kind=kind, order=order, outcome=outcome, **more)

    def end(self, winner: str | None, **more: Any) -> None:
        self.event("game_end", value=winner, to=self.roster, **more)
        self.describe(winner=winner)

    def think(self, player: str, kind: str, text: str | None, **more: Any) -> None:
        """Private reasoning. It has no audience, so no view can reach it."""
        if text:
            self.add_here("reasoning", seq=self.seq + 1, player=player, kind=kind, text=text, **more)
            self.seq += 1

    def tell(self, row: Row, to: Audience = None) -> Row | None:
        """More players learn of an earlier row, now. Returns the new row of ``audiences``."""
        if to is None:
            # Rows share one list for as long as the table stays the same.
            if self._everyone != (present := self.roster if self._dead_listen else self.living):
                self._everyone = [*present]
            listeners, public = self._everyone, True
        else:
            listeners = sorted(self._places.keys() & to, key=self._places.__getitem__)
            public = len(listeners) > 1 and all(player in to for player in self.living)
        if not listeners:
            return None
        heard: Row = {
            "game_id": self.game_id,
            "seq": row["seq"],
            "listeners": listeners,
            "public": public,
            "learned_seq": self.seq,
        }
        self.rows["audiences"].append(heard)
        self._audiences[row["seq"]].append(heard)
        return heard

    def forget(self, rows: Iterable[Row]) -> None:
        """From the next ``seq`` on, the agents' prompts no longer hold these rows."""
        for row in rows:
            for heard in self._audiences[row["seq"]]:
                heard.setdefault("forgotten_seq", self.seq + 1)

    def fork(self, parent_id: str) -> None:
        """Declare all that has happened so far to be the inherited past of a fork."""
        self.describe(parent_id=parent_id, fork_seq=self.seq, fork_ref=self.place["ref"])
        for table, stored in schema.INHERITED.items():
            # They stay the same rows, so that they can still be forgotten.
            for row in self.rows.pop(table, []):
                row["origin_id"] = parent_id
                self.rows[stored].append(row)
        for table in ("ballots", "reasoning", "load_issues"):
            self.rows.pop(table, None)

    def _happen(self, table: str, doer: str | None, to: Audience, **values: Any) -> Row:
        if to is not None:
            self._require_players(to)
            to = {*to, doer} if doer else to
        row = self.add_here(table, seq=self.seq + 1, **values)
        self.seq += 1
        self.tell(row, to)
        return row

    def _require_players(self, names: Iterable[str]) -> None:
        for name in names:
            if not isinstance(name, str) or name not in self.teams:
                raise InputError(f"{name!r:.60} is not in the roster")

    def _checked(self, table: str, values: Row) -> Row:
        types = _TYPES[table]
        row: Row = {}
        for column, value in values.items():
            if value is None:
                continue
            if column in _JSON_COLUMNS:
                if value == {}:
                    continue
                value = json.dumps(value, ensure_ascii=False, sort_keys=True)
            elif types[column] is int and type(value) is not int and (whole := _WHOLE.fullmatch(str(value))):
                value = int(whole[1])
            if type(value) is not types[column] or (type(value) is int and abs(value) >= 2**62):
                raise InputError(f"{column} cannot be {value!r:.60}")
            if column in _PLAYER_COLUMNS:
                self._require_players([values[column]])
            elif type(value) is str and not value.isascii():
                value = self._whole_characters(value)
            row[column] = value
        return row

    def _whole_characters(self, text: str) -> str:
        # JSON can spell half of an emoji, as when a reply is cut off. UTF-8 cannot hold that.
        text, repairs = _HALF_CHARACTER.subn("\ufffd", text)
        if repairs:
            self.issue("note", "half of a character was replaced by U+FFFD")
        return text


def to_frames(games: Sequence[GameBuilder], issues: Sequence[Row] = ()) -> dict[str, pl.DataFrame]:
    """The tables of these games. ``issues`` are rows of ``load_issues`` that belong to no game."""
    frames = {}
    for table, columns in schema.TABLES.items():
        rows = [row for game in games for row in game.rows.get(table, ())]
        if table == "load_issues":
            rows = [*issues, *rows]
        used = set(chain.from_iterable(rows))
        frame = pl.DataFrame(
            [
                _column([row.get(c) for row in rows], dtype).alias(c)
                if c in used
                else pl.Series(c, dtype=dtype).clear(len(rows))
                for c, dtype in columns.items()
            ]
        )
        # A flat log's own columns ride along under the key `extra`.
        for column in dict.fromkeys(c for row in rows if "extra" in row for c in row["extra"]):
            values = [row.get("extra", {}).get(column) for row in rows]
            frame = frame.with_columns(_narrowest(_column(values, schema.TEXT)).alias(column))
        frames[table] = frame
    return frames


def _column(values: list[Any], dtype: pl.DataType) -> pl.Series:
    if dtype == schema.NAMES:
        # polars builds a list column one Series at a time; through JSON it is many times faster.
        lists = {id(names): names for names in values}
        places = {key: place for place, key in enumerate(lists)}
        distinct = pl.Series([json.dumps([*lists.values()])]).str.json_decode(pl.List(dtype)).explode()
        return distinct.gather([places[id(names)] for names in values])
    try:
        return pl.Series(values, dtype=dtype)
    except UnicodeEncodeError:
        # File names and a flat log's own columns come here unchecked.
        return pl.Series([value and _HALF_CHARACTER.sub("\ufffd", value) for value in values], dtype=dtype)


def _narrowest(text: pl.Series) -> pl.Series:
    """A column of text as Booleans or numbers, where that loses nothing: ``007`` stays text."""
    filled = text.drop_nulls()
    if filled.is_empty():
        return text
    if filled.str.to_lowercase().is_in(["true", "false"]).all():
        return text.str.to_lowercase() == "true"
    if filled.str.contains(r"^-?(0|[1-9][0-9]{0,17})$").all():
        return text.cast(schema.INTEGER)
    if filled.str.contains(r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+][0-9]{1,2})?$").all():
        return text.cast(schema.NUMBER)
    return text
