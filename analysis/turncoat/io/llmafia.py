"""LLMafia: people and one language model play Mafia in a timed chat. One folder holds one game."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from turncoat.corpus.builder import Audience, GameBuilder
from turncoat.games import SIDES
from turncoat.io.faults import LogError, mark_unfinished, skipping_faults
from turncoat.io.logfile import LogFile

_CHATS = {
    "day": "public_daytime_chat.txt",
    "night": "public_nighttime_chat.txt",
    "manager": "public_manager_chat.txt",
}
COMPANIONS = (*_CHATS.values(), "who_wins.txt")

_MANAGER = "Game-Manager"
_LINE = re.compile(r"\[(\d\d:\d\d:\d\d)\] (.+?): (.*)", re.DOTALL)
_PHASE_START = re.compile(r"Now it's (Day|Night)time")
_ELIMINATION = re.compile(r"(.+) was voted out\. Their role was (\w+)")
_VOTE = re.compile(r"(.+) voted for (.+?)\s*")


class _Line(NamedTuple):
    ref: str
    time: str
    author: str
    text: str
    source: str


@dataclass
class _Sitting:
    """The chat of one day or night, with its call to vote and its votes."""

    chat: list[_Line] = field(default_factory=list)
    call: _Line | None = None
    votes: list[_Line] = field(default_factory=list)


def recognises(log: LogFile) -> bool:
    return log.head.startswith("{") and bool(re.search(r'"is_mafia"\s*:', log.head))


def read(log: LogFile) -> Iterator[GameBuilder]:
    game = _deal(log, log.document())
    lines = {name: _read_lines(game, log, name) for name in _CHATS}
    _Game(game, lines).play()
    result = log.beside("who_wins.txt")
    words = result.text.split() if result else []
    game.at(None, phase="ending")
    if winner := SIDES.get(words[0].lower()) if words else None:
        game.end(winner)
    else:
        mark_unfinished(game)
    yield game


def _deal(log: LogFile, config: dict[str, Any]) -> GameBuilder:
    game_id = log.path.resolve().parent.name
    # The name file tells which group of people played. The rest of the command holds a personal path.
    group = re.search(r"name_files[/\\]([\w-]+)", config.get("preparation_command") or "")
    game = GameBuilder(
        game_id,
        source=log.source,
        corpus="llmafia",
        game_type="mafia",
        language="en",
        randomized=["role"],
        cluster=f"group:{group[1]}" if group else game_id,
        meta={key: config.get(key) for key in ("daytime_minutes", "nighttime_minutes", "notes")},
    )
    for player in config["players"]:
        role = {True: "mafia", False: "bystander"}[player["is_mafia"]]
        settings = player.get("llm_config") or {}
        model, human = settings.get("model_name"), not player["is_llm"]
        game.seat(player["name"], role=role, team=SIDES[role], model=model, human=human, meta=settings)
        game.reveal(player["name"], role=role, team=SIDES[role], to=[player["name"]])
    game.open_eyes()
    return game


def _read_lines(game: GameBuilder, config: LogFile, name: str) -> list[_Line]:
    log = config.beside(_CHATS[name])
    if log is None:
        raise LogError(config.source, f"{_CHATS[name]} is missing. Put it in the same folder.")
    lines = []
    for number, line in log.lines():
        if parts := _LINE.fullmatch(line):
            lines.append(_Line(f"{name}:{number}", parts[1], parts[2], parts[3], log.source))
        elif line.strip():
            message = "Line skipped: it does not read `[HH:MM:SS] Name: text`. Was it cut short?"
            game.issue("error", message, ref=f"{name}:{number}", source=log.source)
    return lines


def _sittings(lines: list[_Line]) -> list[_Sitting]:
    sittings = [_Sitting()]
    called: _Sitting | None = None
    for line in lines:
        if line.author != _MANAGER:
            sittings[-1].chat.append(line)
        elif "time has ended" in line.text:
            called = sittings[-1]
            called.call = line
            sittings.append(_Sitting())
        else:
            (called or sittings[-1]).votes.append(line)
    return [sitting for sitting in sittings if sitting != _Sitting()]


class _Game:
    """Merges the three chats phase by phase. Stamps say when a line was written, not when it was shown."""

    def __init__(self, game: GameBuilder, lines: dict[str, list[_Line]]) -> None:
        self.game = game
        self.manager = lines["manager"]
        self.waiting = {phase: _sittings(lines[phase]) for phase in ("day", "night")}
        starts = [start[1] for line in self.manager if (start := _PHASE_START.match(line.text))]
        self.restarts = ("Day", "Day") in pairwise(starts)
        self.has_restarted = False
        self.shown = {line[1:4] for line in lines["night"]}

    def play(self) -> None:
        game = self.game
        for index, line in enumerate(self.manager):
            with skipping_faults(game, line.ref, source=line.source):
                game.at(line.ref, time=line.time)
                if start := _PHASE_START.match(line.text):
                    self._phase(start[1].lower(), line, self.manager[index + 1 :])
                elif out := _ELIMINATION.match(line.text):
                    self._eliminate(out[1], out[2], line)
                else:
                    game.event("announcement", text=line.text)
        for phase, sittings in self.waiting.items():
            for sitting in sittings:
                first = [*sitting.chat, *filter(None, [sitting.call]), *sitting.votes][0]
                message = f"The manager's file announces no {phase} for this chat. Was that file cut short?"
                game.issue("warning", message, ref=first.ref, source=first.source)
                game.place.update(phase=phase, round=game.place["round"] + (phase == "day"))
                self._sit(sitting, counted=True, eliminated=None)

    def _phase(self, phase: str, start: _Line, later: list[_Line]) -> None:
        game, waiting = self.game, self.waiting[phase]
        if phase == "day" and game.place["phase"] == "day":
            self._restart(start)
        elif phase == "day":
            game.place["round"] += 1
        game.place["phase"] = phase
        game.event("announcement", text=start.text)
        close = next((x for x in later if _PHASE_START.match(x.text) or _ELIMINATION.match(x.text)), None)
        out = _ELIMINATION.match(close.text) if close else None
        if close and not out:
            # A restart cut this phase off, perhaps before its call to vote.
            if waiting and waiting[0].call and waiting[0].call.time < close.time:
                self._sit(waiting.pop(0), counted=False, eliminated=None)
        elif waiting:
            if out and not waiting[0].call and not self.restarts:
                last = waiting[0].chat[-1]
                message = f"This {phase} ends in an elimination, but its chat has no call to vote. Was it cut short?"
                game.issue("error", message, ref=last.ref, source=last.source)
            self._sit(waiting.pop(0), counted=bool(out) or not self.restarts, eliminated=out[1] if out else None)
        elif out:
            message = f"This {phase} ends in an elimination, but its chat file holds nothing of it. Was it cut short?"
            game.issue("warning", message, source=start.source)

    def _restart(self, start: _Line) -> None:
        if not self.has_restarted:
            message = "The game manager restarts, replays old lines and exposes the mafia. Studies leave this game out."
            self.game.issue("warning", message, source=start.source)
        self.has_restarted = True
        self.game.flag_game("restarted")
        self.game.describe(excluded=True)

    def _sit(self, sitting: _Sitting, *, counted: bool, eliminated: str | None) -> None:
        game = self.game
        by_day = game.place["phase"] == "day"
        to = None if by_day else game.team("evil")
        for line in sitting.chat:
            with skipping_faults(game, line.ref, source=line.source):
                game.at(line.ref, time=line.time)
                if by_day and self.restarts and line[1:4] in self.shown:
                    game.event("replayed_line", actor=line.author, text=line.text, flag="replayed")
                else:
                    game.say(line.author, line.text, to=to)
                    self.shown.add(line[1:4])
        if sitting.call:
            game.at(sitting.call.ref, time=sitting.call.time)
            game.event("announcement", text=sitting.call.text, to=to)
        if sitting.call or sitting.votes:
            self._vote(sitting, to, counted and by_day, eliminated)

    def _vote(self, sitting: _Sitting, to: Audience, counted: bool, eliminated: str | None) -> None:
        game = self.game
        ballot, flag = str(game.place["round"]), "reposted" if self.has_restarted else None
        times: list[str] = []
        for line in sitting.votes:
            with skipping_faults(game, line.ref, source=line.source):
                game.at(line.ref, time=line.time)
                vote = _VOTE.fullmatch(line.text)
                if vote is None:
                    game.event("announcement", text=line.text, to=to)
                    game.issue("warning", "An unknown manager line was kept as an announcement.", source=line.source)
                elif to is not None:
                    game.event("night_vote", actor=vote[1], target=vote[2], to=to, flag=flag)
                elif counted and vote[1] not in set(game.roster) - set(game.living):
                    # Votes of one second are simultaneous, and share a position.
                    position = [*times, line.time].index(line.time) + 1
                    game.vote(vote[1], ballot, target=vote[2], position=position, flag=flag)
                    times.append(line.time)
                else:
                    game.event("void_vote", actor=vote[1], target=vote[2], flag=flag)
        if counted:
            game.close_ballot(ballot, "plurality", order="self_selected", outcome=eliminated, flag=flag)

    def _eliminate(self, player: str, role: str, line: _Line) -> None:
        game = self.game
        if player in game.roster and player not in game.living:
            game.event("announcement", text=line.text, flag="reposted")
            game.issue("note", f"{player} is eliminated a second time.", source=line.source)
            return
        game.die(player, "vote" if game.place["phase"] == "day" else "night")
        game.reveal(player, role=role, team=SIDES[role], to=None)
