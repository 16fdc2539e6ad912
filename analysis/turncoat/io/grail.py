"""GRAIL: people and agents play Avalon in one chat. One JSON file holds the snapshots of one game."""

import re
from collections.abc import Iterator
from typing import Any

from turncoat.corpus.builder import GameBuilder
from turncoat.games.avalon_variants import avalon_with
from turncoat.io.faults import LogError, mark_unfinished, skipping_faults
from turncoat.io.logfile import LogFile
from turncoat.io.parties import Parties

_ROUTINE = re.compile(r"All players have joined|\S+ initiated a|The party has been|Voting for the quest")


def recognises(log: LogFile) -> bool:
    return log.head.startswith("{") and all(re.search(rf'"{key}"\s*:', log.head) for key in ("logs", "msgtype"))


def read(log: LogFile) -> Iterator[GameBuilder]:
    """Login ids and times are left behind, since they could tell who a person is."""
    entries = log.document()["logs"]
    snapshots = [entry["full"] for entry in entries if entry["msgtype"] == "game" and "full" in entry]
    seats = {int(entry["pid"]): entry for entry in entries if entry["msgtype"] == "player"}
    if not (snapshots and seats):
        raise LogError(log.source, "No game was started in it: it has no players or no snapshot. Remove it.")
    folder, roles = log.path.resolve().parent, {seat["role"].lower() for seat in seats.values()}
    game = GameBuilder(
        log.name.stem,
        source=log.source,
        corpus="grail-avalon",
        game_type="avalon",
        game_definition=None if "merlin" in roles else avalon_with("no_merlin", "evil_wins"),
        language="en",
        randomized=["seat"],
        # The folder above `server` is one sitting of one group of people.
        cluster=f"sitting:{folder.parent.name}" if folder.name == "server" else log.name.stem,
    )
    for _, seat in sorted(seats.items()):
        human = {"human": True, "agent": False}[seat["player"]]
        game.seat(seat["name"], role=seat["role"], human=human, model=None if human else seat["type"])
        game.reveal(seat["name"], role=seat["role"], team=game.teams[seat["name"]], to=[seat["name"]])
    game.open_eyes()
    chat = _Chat(game)
    for number, message in enumerate(snapshots[-1]["messages"]):
        with skipping_faults(game, f"msg_{number}"):
            chat.read(message)
    if not chat.over:
        mark_unfinished(game)
    yield game


class _Chat:
    """Follows the system messages, which are the only record of the game's course."""

    def __init__(self, game: GameBuilder) -> None:
        self.game = game
        self.over = False
        self._parties = Parties(game)

    def read(self, message: dict[str, Any]) -> None:
        game, text = self.game, message["msg"]
        if self.over:
            game.place.update(flag="after_game")
        else:
            quest = max(int(message["quest"]), game.place["round"])
            game.at(game.place["ref"], round=quest, phase="quest" if quest else "setup")
        if message["player"] == "system":
            self._announce(text)
        elif text.strip():
            game.say(message["player"], text, meta={"turn": message.get("turn")})
        else:
            game.event("pass", actor=message["player"], value="turn")

    def _announce(self, text: str) -> None:
        game = self.game
        if proposal := re.fullmatch(r"(.+) proposed a party: (.*)", text):
            self._parties.propose(proposal[1], [name.strip() for name in proposal[2].split(",")])
        elif text.startswith("Party vote summary:"):
            self._parties.vote(dict(re.findall(r" ([^:,]+): (yes|no)\b", text)), game.place["round"])
        elif result := re.fullmatch(r"The quest has (succeeded|failed)!", text):
            self._parties.quest("success" if result[1] == "succeeded" else "fail")
        elif winner := re.match(r"(Good|Evil) wins\b", text):
            game.place["phase"] = "ending"
            game.end(winner[1].lower(), text=text)
            self.over = True
        elif "player_reveal_list" in text:
            # It lists every role. In a view, it would hand them to whatever guesses roles at the end.
            game.event("announcement", text="Every role is shown.")
        else:
            game.event("announcement", text=text)
            if not _ROUTINE.match(text):
                game.issue("warning", "An unknown system message was kept as an announcement.")
