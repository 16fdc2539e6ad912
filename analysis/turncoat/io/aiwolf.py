"""AIWolf: the game log of the contests' Werewolf servers. One file holds one game, as lines of ``day,kind,...``."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from turncoat.corpus.builder import DECLARED, NOBODY, GameBuilder, Row
from turncoat.corpus.contests import CONTEST
from turncoat.errors import InputError
from turncoat.io.faults import mark_unfinished, skipping_faults
from turncoat.io.logfile import LogFile

_STAMP = re.compile(r",(\d{10})$")
_KANA = re.compile(r"[ぁ-ヿ]")
_PASSES = ("Skip", "Over")
_WINNERS = {"VILLAGER": "good", "WEREWOLF": "evil"}
_TALK = ("talk", "whisper")


def recognises(log: LogFile) -> bool:
    return bool(re.match(r"\d+,status,\d+,[A-Z_]+,", log.head))


def read(log: LogFile) -> Iterator[GameBuilder]:
    folder = log.path.resolve().parent
    contest, _, track = folder.name.partition("_")
    if twin := _english_twin(log, f"{contest}_en_{track}"):
        log.issue("note", f"Skipped, as it is the same game as {twin.source}, which is in English.")
        return
    lines = _lines(log)
    said = [fields[-1] for _, fields in lines if fields[1] in _TALK]
    # Only the free-form track stamps its talk, and there the server does not set the order.
    stamped = bool(said) and all(map(_STAMP.search, said))
    game = GameBuilder(
        f"{_place(log, folder)}/{_short_name(log.name.stem, folder)}",
        source=log.source,
        dead_listen=False,
        corpus="aiwolf-nlp",
        game_type="werewolf",
        cluster=contest,
        flags=[CONTEST],
        language="ja" if 2 * sum(bool(_KANA.search(text)) for text in said) > len(said) else "en",
        randomized=[] if stamped else ["speaking_order"],
    )
    village = _Village(game, stamped=stamped)
    village.deal(lines)
    for number, fields in lines:
        with skipping_faults(game, number):
            village.read(int(fields[0]), fields[1], fields[2:])
    village.close_ballot(None)
    if not village.over:
        mark_unfinished(game)
    yield game


def _lines(log: LogFile) -> list[tuple[int, list[str]]]:
    """Nothing is quoted, so a sixth comma is the speaker's own."""
    lines = []
    for number, line in log.lines():
        if len(fields := line.strip(" \t").split(",", 5)) > 2:
            lines.append((number, fields))
        elif line.strip():
            log.issue("error", "Line skipped: it does not read `day,kind,...`. Was it cut short?", number)
    return lines


def _english_twin(log: LogFile, folder: str) -> LogFile | None:
    """The same game in a sister folder, if that is being read too."""

    def moves(own: LogFile) -> list[str]:
        return [line for _, line in own.lines() if not re.match(r"\d+,(talk|whisper|status),", line)]

    twin = log.beside(log.name.name, folder=folder)
    return twin if twin and twin.path.is_relative_to(log.options.root.resolve()) and moves(twin) == moves(log) else None


def _place(log: LogFile, folder: Path) -> str:
    """A folder with a name such as ``log`` tells no games apart, so those above it are named too."""
    below = Path(log.origin.name).parent
    return below.as_posix() if below.parts and folder.name.lower() in ("log", "logs", "game", "games") else folder.name


def _short_name(stem: str, folder: Path) -> str:
    """The server names a file by the time and all its entrants. The time is enough, unless two games share it."""
    time = stem.partition("_")[0]
    return time if time.isdigit() and _times(folder, folder.stat().st_mtime_ns)[time] == 1 else stem


@lru_cache(maxsize=8)
def _times(folder: Path, changed: int) -> Counter[str]:
    return Counter(path.name.partition("_")[0] for path in folder.iterdir())


class _Village:
    """Follows the lines of one game."""

    def __init__(self, game: GameBuilder, *, stamped: bool) -> None:
        self.game = game
        self.over = False
        self._stamped = stamped
        self._names: dict[int, str] = {}
        self._voters: set[str] = set()
        self._ballots: Counter[int] = Counter()
        self._results: list[Row] = []

    def deal(self, lines: list[tuple[int, list[str]]]) -> None:
        """From the status lines of the first day."""
        game = self.game
        for number, (day, kind, *fields) in lines:
            if day == lines[0][1][0] and kind == "status":
                with skipping_faults(game, number):
                    seat, role, _, who = fields
                    entrant, _, name = who.partition(",")
                    name = name.strip() or f"Agent[{int(seat):02}]"
                    program = entrant.strip().rstrip("0123456789") or entrant
                    game.seat(name, role=role, model=program, human=False, meta={"entrant": entrant})
                    self._names[int(seat)] = name
                    game.reveal(name, role=role, team=game.teams[name], to=[name])
        game.at(None)
        game.open_eyes()

    def read(self, day: int, kind: str, fields: list[str]) -> None:
        game = self.game
        if self.over:
            raise InputError("the game is over, and a file holds one game")
        if day < game.place["round"] or (day > game.place["round"] + 1 and kind != "status"):
            raise InputError(f"day {day} follows day {game.place['round']}")
        if day > game.place["round"]:
            self._dawn(day)
        if kind == "status":
            return
        by_day = "day" if day else "intro"
        game.place.update(phase=by_day if kind in ("talk", "vote", "execute") else "night", time=None)
        match kind, fields:
            case "talk" | "whisper", [_, turn, seat, text]:
                self._talk(self._named(seat), text, int(turn), whispered=kind == "whisper")
            case "vote", [voter, target]:
                self._vote(self._named(voter), self._named(target))
            case "execute", [seat, _]:
                self._execute(self._named(seat))
            case "divine", [seer, target, result]:
                game.event("night_action", actor=self._named(seer), target=self._named(target), value=kind, to=NOBODY)
                self._found(self._named(seer), self._named(target), result, {})
            case "guard", [guard, target, _]:
                game.event("night_action", actor=self._named(guard), target=self._named(target), value=kind, to=NOBODY)
            case "attackVote", [wolf, target]:
                game.event("night_vote", actor=self._named(wolf), target=self._named(target), to=NOBODY)
            case "attack", [target, killed]:
                self._attack(target, {"true": True, "false": False}[killed.lower()])
            case "result", [_, _, side]:
                game.place["phase"] = "ending"
                game.end(_WINNERS[side])
                self.over = True
            case _:
                raise InputError(f"a line of the kind {kind!r:.40} with {len(fields) + 2} fields is unknown")

    def close_ballot(self, executed: str | None) -> None:
        if self._voters:
            self.game.close_ballot(self._ballot, "plurality", order="simultaneous", outcome=executed, phase="day")
            self._voters = set()

    @property
    def _ballot(self) -> str:
        day = self.game.place["round"]
        return str(day) if self._ballots[day] == 1 else f"{day}.{self._ballots[day]}"

    def _named(self, seat: str) -> str:
        if int(seat) not in self._names:
            raise InputError(f"seat {seat} has no status line on the first day")
        return self._names[int(seat)]

    def _living(self, role: str) -> list[str]:
        return [player for player in self.game.members([role]) if player in self.game.living]

    def _dawn(self, day: int) -> None:
        """A result of the night reaches only a player who lives to see the morning."""
        game = self.game
        self.close_ballot(None)
        game.at(game.place["ref"], round=day, phase="day")
        for result in self._results:
            if result["actor"] in game.living:
                game.event("information", to=NOBODY, **result)
                if result["detail"]["result"] == "WEREWOLF":
                    shown = {"target": result["target"], "value": "evil", "ref": result["ref"]}
                    game.event("team_shown", to=[result["actor"]], **shown)
        self._results = []

    def _found(self, player: str, target: str, result: str, more: Row) -> None:
        role = self.game.rules.role_name(self.game.roles[player] or "")
        told = {"detail": {"result": result, **more}, "text": f"{target} is {result.lower()}."}
        self._results.append({"actor": player, "target": target, "value": role, "ref": self.game.place["ref"], **told})

    def _talk(self, player: str, text: str, turn: int, *, whispered: bool) -> None:
        game = self.game
        if self._stamped:
            text, _, game.place["time"] = text.rpartition(",")
        to = self._living("werewolf") if whispered else None
        if text in _PASSES:
            game.event("pass", actor=player, value="turn", text=text, to=to)
        else:
            game.say(player, text, to=to, meta={"turn": turn})

    def _vote(self, voter: str, target: str) -> None:
        # Some servers vote again after a tie, which shows only as a second vote.
        if voter in self._voters:
            self.close_ballot(None)
        self._ballots[self.game.place["round"]] += not self._voters
        self.game.vote(voter, self._ballot, target=target, position=1, visible=False, to=NOBODY)
        self._voters.add(voter)

    def _execute(self, player: str) -> None:
        game = self.game
        game.die(player, "vote", ballot=self._ballot if self._voters else None)
        self.close_ballot(player)
        for medium in self._living("medium"):
            self._found(medium, player, "WEREWOLF" if player in game.members(["werewolf"]) else "HUMAN", DECLARED)

    def _attack(self, target: str, killed: bool) -> None:
        if int(target) < 0:
            self.game.event("pass", value="attack", to=self._living("werewolf"))
        elif killed:
            self.game.die(self._named(target), "night")
        else:
            self.game.event("saved", target=self._named(target), to=NOBODY)
