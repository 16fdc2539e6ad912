"""One table, from its lobby to its record. It changes only by the entries of its log, so a replay restores it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from turncoat.arenas.player import Move, Turn
from turncoat.corpus.builder import Row
from turncoat.host.seats import NamedAvalon
from turncoat.play.design import Assignment
from turncoat.play.match import Match
from turncoat.play.settings import Experiment

# The acts that get `turn_seconds`. All others get `vote_seconds`.
_LONG_ACTS = ("propose", "speak", "revise", "assassinate")


@dataclass
class Person:
    """``name`` is empty until they have consented. ``labels`` has a dictionary for each of their messages."""

    number: int
    seat: int
    name: str = ""
    handed_over: bool = False
    moves: int = 0
    timeouts: int = 0
    #: Their latest move, and the step that it was made in.
    last: tuple[Row, object] | None = None
    labels: list[dict[str, str]] = field(default_factory=list)
    beliefs: dict[str, str] = field(default_factory=dict)


def move_entry(turn: Turn, move: Move, by: str) -> Row:
    """``by`` is ``person``, ``agent`` or ``clock``."""
    made = {name: value for name, value in move._asdict().items() if value}
    return {"do": "move", "player": turn.player, "act": turn.act, "by": by, "move": made}


class Sitting:
    def __init__(self, experiment: Experiment, game: Assignment, seats: list[int]) -> None:
        self.experiment, self._game, self.game_id = experiment, game, game.game_id
        self.people = [Person(number, seat) for number, seat in enumerate(seats)]
        self.paused, self.entries = False, 0
        self._match: Match | None = None
        self._record: Row | None = None

    @property
    def started(self) -> bool:
        return self._match is not None

    @property
    def over(self) -> bool:
        return self._record is not None

    @property
    def match(self) -> Match:
        if self._match is None:
            raise LookupError("the game has not started")
        return self._match

    @property
    def waiting(self) -> Mapping[str, Turn]:
        return self._match.arena.waiting if self._match else {}

    @property
    def step(self) -> object:
        """The same object for as long as the game waits for one set of turns."""
        return self.waiting or None

    @property
    def seconds(self) -> float:
        hosting, turn = self.experiment.hosting, next(iter(self.waiting.values()))
        return hosting.turn_seconds if turn.act in _LONG_ACTS else hosting.vote_seconds

    @property
    def playing(self) -> list[Person]:
        return [person for person in self.people if not person.handed_over]

    def is_person(self, player: str) -> bool:
        return any(person.name == player for person in self.playing)

    def apply(self, entry: Row) -> None:
        self.entries += 1
        if self._match:
            self._match.arena.table.place["time"] = entry["time"]
        match entry["do"]:
            case "join":
                self.people[entry["person"]].name = entry["name"]
            case "start":
                self._start(entry["settings"])
            case "pause" | "resume":
                self.paused = entry["do"] == "pause"
            case "hand_over":
                self._hand_over(self.people[entry["person"]])
            case "move":
                self._move(entry)
            case "label":
                self.people[entry["person"]].labels[entry["message"]][entry["name"]] = entry["value"]
            case "believe":
                self._believe(self.people[entry["person"]], entry["about"], entry["value"])
            case other:
                raise LookupError(other)

    def record(self) -> Row:
        """Of the finished game. Labels may still change, so they are added each time."""
        record: Row = json.loads(json.dumps(self._record))
        rows = record["rows"]
        rows["labels"] = [
            {"game_id": self.game_id, "seq": said["seq"], "ref": said["ref"], "name": name, "value": value}
            for person in self.people
            # An agent that took the seat over has said the rest.
            for said, labels in zip(_said_by(person, rows), person.labels, strict=False)
            for name, value in labels.items()
            if value
        ]
        rows["labels"].sort(key=lambda label: label["seq"])
        return record

    def _start(self, settings: Row) -> None:
        names = {person.seat: person.name for person in self.playing}
        self._match = Match(self.experiment, self._game._replace(subject=names), {}, NamedAvalon)
        table = self._match.arena.table
        table.about["hosting"] = settings
        for seat in names:
            table.rows["players"][seat] |= {"human": True, "model": None}
        self._match.arena.advance()

    def _hand_over(self, person: Person) -> None:
        person.handed_over = True
        if not self._match:
            return
        table, agent = self._match.arena.table, self._match.entrants[person.name].name
        table.jot("handover", person.name, value=agent)
        table.flag_game("handed_over")
        # A seat that both have played is neither, and so stays out of a comparison of the two.
        shared = person.moves > person.timeouts or person.beliefs
        facts = {"human": None, "model": f"person, then {agent}"} if shared else {"human": False, "model": agent}
        table.rows["players"][person.seat] |= facts

    def _move(self, entry: Row) -> None:
        arena, player, move, step = self.match.arena, entry["player"], Move(**entry["move"]), self.step
        if arena.waiting[player].act != entry["act"]:
            raise LookupError(entry["act"])
        arena.move(player, move)
        for person in self.playing:
            if person.name == player:
                person.moves, person.timeouts = person.moves + 1, person.timeouts + (entry["by"] == "clock")
                person.last = entry, step
                person.labels += [entry["labels"]] if move.words else []
        if not arena.waiting:
            agents = [entrant for player, entrant in self.match.entrants.items() if not self.is_person(player)]
            arena.table.describe(simulated=any(entrant.kind == "scripted" for entrant in agents))
            self._record = self.match.record()

    def _believe(self, person: Person, about: str, value: str) -> None:
        person.beliefs[about] = value
        ref = f"belief:{self.entries}"
        self.match.arena.table.add_here("beliefs", ref=ref, player=person.name, about=about, kind="role", value=value)


def _said_by(person: Person, rows: Row) -> list[Row]:
    return [row for row in rows.get("utterances", ()) if row["speaker"] == person.name]
