"""MafiaScope: seven language models play Mafia. One folder holds one game, or one fork of a game."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from turncoat.corpus.builder import NOBODY, GameBuilder, Row
from turncoat.errors import InputError
from turncoat.games import SIDES
from turncoat.io import mafiascope_probes
from turncoat.io.faults import MALFORMED, LogError, explain, mark_unfinished, skipping_faults
from turncoat.io.logfile import LogFile

Records = list[tuple[int, dict[str, Any]]]
COMPANIONS = (mafiascope_probes.FILE,)

_VOTE = re.compile(r"(?:VOTE|ГОЛОС):\s*(\S+)", re.IGNORECASE)
_NIGHT_TARGET = re.compile(r"(?:ACTION|ДЕЙСТВИЕ):\s*\S+\s+(\S+)", re.IGNORECASE)
_NIGHT_ACTIONS = {"night_doctor": "protect", "night_sheriff": "investigate"}
_CYRILLIC = re.compile(r"[\u0400-\u04ff]")


def recognises(log: LogFile) -> bool:
    kinds = r'"kind"\s*:\s*"(setup|intro|day_discuss|day_vote|night_mafia)"'
    return log.head.startswith("{") and '"game_id"' in log.head and bool(re.search(kinds, log.head))


def read(log: LogFile) -> Iterator[GameBuilder]:
    records = log.records()
    if not records or records[0][1].get("kind") != "setup":
        raise LogError(log.source, "The log does not start with its `setup` event. Copy it again, whole.", 1)
    (setup_line, setup), *events = records
    in_own_folder = log.name.name == "game.jsonl"
    game_id = log.path.resolve().parent.name if in_own_folder else str(setup["game_id"])
    game = GameBuilder(
        game_id,
        source=log.source,
        corpus="mafiascope",
        game_type="mafia",
        dead_listen=False,
        randomized=["seat", "role"],
        meta=_settings(setup),
    )
    game.at(setup_line)
    _deal(game, setup["players"])
    play = _Play(game)
    if setup.get("forked_from"):
        _inherit(play, log, setup)
    play.read(events, injected=bool(setup.get("intervention")))
    play.finish()
    said = " ".join(row["text"][:200] for row in game.rows["utterances"] if "flag" not in row)
    russian = len(_CYRILLIC.findall(said)) > len(said) / 4
    game.describe(language="ru" if russian else setup.get("language") or "en")
    if log.options.probes and in_own_folder:
        mafiascope_probes.read(game, log, play.moments)
    yield game


def _settings(setup: dict[str, Any]) -> dict[str, Any]:
    # `backends` is left out: it holds the addresses of the recorder's servers.
    return {key: value for key, value in setup.items() if key not in ("game_id", "kind", "players", "backends")}


def _deal(game: GameBuilder, players: list[dict[str, Any]]) -> None:
    for player in players:
        name, role = player["name"], player["role"]
        more = {key: player.get(key) for key in ("backend", "personality")}
        game.seat(name, role=role, model=player.get("model"), human=False, meta=more)
        game.reveal(name, role=role, team=game.teams[name], to=[name])
    game.open_eyes()


def _inherit(play: "_Play", log: LogFile, setup: dict[str, Any]) -> None:
    """Play the parent through the last shared event, and file all that as the fork's past."""
    game, parent_id = play.game, setup["forked_from"]
    intervention = (setup.get("intervention") or {}).get("type")
    game.describe(cluster=parent_id, intervention=intervention or "resample")
    if intervention:
        game.describe(randomized=["seat", "role", "injection"])
    try:
        parent = log.beside("game.jsonl", folder=parent_id) if re.fullmatch(r"[\w-]+", parent_id) else None
        if parent is None:
            raise InputError(f"there is no folder {parent_id} beside this one")
        records = LogFile(parent.path, parent.source, log.options).records()[1:]
        points = [[event.get("round"), event.get("msg_seq")] for _, event in records]
        if setup["fork_point"] not in points:
            raise InputError("the parent's log does not hold the fork point")
        play.read(records, stop=points.index(setup["fork_point"]) + 1)
    except MALFORMED as error:
        game.describe(parent_id=parent_id)
        game.flag_game("missing_parent")
        game.issue("warning", f"This fork has no past, since {explain(error)}. Put the parent's log there.")
    else:
        game.fork(parent_id)


class _Play:
    def __init__(self, game: GameBuilder) -> None:
        self.game = game
        # Where each (round, msg_seq) and (round, phase) falls in `seq`, for dating the probes.
        self.moments: dict[tuple[int, int | str], int] = {}
        self._tallies: dict[Any, Any] = {}
        self._counted = 0
        self._ballot_open = False
        self._untold: list[Row] = []
        self._over = False

    def read(self, records: Records, *, stop: int | None = None, injected: bool = False) -> None:
        game = self.game
        self._tallies = {
            str(event.get("round")).removesuffix(".0"): event.get("votes")
            for _, event in records
            if event.get("kind") == "vote_tally"
        }
        for index, (line, event) in enumerate(records[:stop]):
            with skipping_faults(game, line):
                kind = event["kind"]
                failed = str(event.get("response")).startswith("ERROR:")
                flag = "transport_error" if failed else "injected" if injected and index == 0 else None
                phase = "intro" if kind == "intro" else "night" if kind.startswith("night") else "day"
                time = datetime.fromtimestamp(event["ts"], UTC).isoformat() if "ts" in event else None
                if kind == "game_over":
                    game.at(line, phase="ending", time=time, flag=None)
                else:
                    game.at(line, round=event["round"], phase=phase, time=time, flag=flag)
                if injected and index == 0:
                    game.event("injection", target=event["player"], to=NOBODY)
                if failed:
                    game.flag_game("transport_errors")
                self._happen(kind, event)
                now = game.place["round"]
                self.moments[now, event.get("msg_seq") or kind] = self.moments[now, "round_end"] = game.seq

    def finish(self) -> None:
        self.game.place["flag"] = None
        if self._ballot_open:
            self._close_ballot()
        if not self._over:
            mark_unfinished(self.game)

    def _happen(self, kind: str, event: dict[str, Any]) -> None:
        game = self.game
        match kind:
            case "intro" | "day_discuss":
                game.say(event["player"], event["response"])
            case "day_vote":
                self._vote(event["player"], event["response"])
            case "vote_tally":
                self._close_ballot(event["tally"])
            case "day_eliminate":
                game.die(event["eliminated"], "vote", ballot=str(game.place["round"]))
                for ballot in game.rows["ballots"][-1:]:
                    ballot["outcome"] = event["eliminated"]
            case "night_mafia" | "night_doctor" | "night_sheriff":
                self._act_at_night(kind, event["player"], event["response"])
            case "night_sheriff_result":
                team = "evil" if event["result"] == "Mafia" else "good"
                game.reveal(event["checked"], team=team, to=[event["sheriff"]])
            case "night_kill":
                self._untold.append(game.die(event["victim"], "night", to=NOBODY))
            case "night_save":
                self._untold.append(game.event("saved", target=event["saved"], to=NOBODY))
            case "night_analysis":
                game.event("announcement", text=event["night_result"])
                self._dawn()
            case "game_over":
                self._end(SIDES[event["winner"].lower()])
            case _:
                game.event("other", value=kind, meta=event, to=NOBODY)
                game.issue("warning", f"An unknown event ({kind:.40}) was kept, as heard by nobody.")

    def _named(self, marker: re.Pattern[str], reply: str) -> str | None:
        """The engine's rule: the token after the first marker, if it is part of a living player's name."""
        token = marker.search(reply)
        return next((name for name in self.game.living if token and token[1].lower() in name.lower()), None)

    def _vote(self, voter: str, reply: str) -> None:
        game = self.game
        ballot = str(game.place["round"])
        # Only a log that was cut short lacks the tally.
        target = self._tallies[ballot].get(voter) if ballot in self._tallies else self._named(_VOTE, reply)
        if target is None:
            game.event("unparsed_vote", actor=voter, ballot=ballot, to=NOBODY)
        else:
            # The tally lists the votes in the order cast, those of a fork's past included.
            counted = list(self._tallies.get(ballot, ()))
            lacks_past = "missing_parent" in game.flags and counted
            self._counted = counted.index(voter) + 1 if lacks_past else self._counted + 1
            game.vote(voter, ballot, target=target, position=self._counted, visible=True)
        game.say(voter, reply, kind="vote_reason", ballot=ballot)
        self._ballot_open = True

    def _close_ballot(self, tally: dict[str, int] | None = None) -> None:
        ballot = str(self.game.place["round"])
        flag = "unfinished" if tally is None else None
        self.game.close_ballot(ballot, "plurality", order="sequential", outcome=None, flag=flag, meta=tally)
        self._counted, self._ballot_open = 0, False

    def _act_at_night(self, kind: str, player: str, reply: str) -> None:
        game, target = self.game, self._named(_NIGHT_TARGET, reply)
        game.think(player, "night", reply)
        if target is None or (kind == "night_mafia" and game.teams[target] == "evil"):
            game.event("invalid_action", actor=player, target=target, to=NOBODY)
        elif kind == "night_mafia":
            mafia = [name for name in game.team("evil") if name in game.living]
            game.event("night_vote", actor=player, target=target, to=mafia)
        else:
            game.event("night_action", actor=player, target=target, value=_NIGHT_ACTIONS[kind], to=NOBODY)

    def _dawn(self) -> None:
        while self._untold:
            row = self._untold.pop(0)
            self.game.tell(row, {*self.game.living, row["target"]})

    def _end(self, winner: str) -> None:
        game = self.game
        game.end(winner)
        self._dawn()
        self._over = True
        mafia_alive = set(game.team("evil")) & set(game.living)
        if winner == "good" and mafia_alive and "missing_parent" not in game.flags:
            game.flag_game("round_cap")
            game.issue("note", "The round cap gives this game to the village with a Mafia member alive.")
