"""Avalon-NLU: six people play Avalon in a text chat. One JSON file holds one game."""

import re
from collections.abc import Iterator
from typing import Any

from turncoat.corpus.builder import GameBuilder, Row
from turncoat.io.faults import mark_unfinished, skipping_faults
from turncoat.io.logfile import LogFile
from turncoat.io.parties import Parties

_ENDINGS = {
    "the assassin identified merlin": "evil",
    "the assassin didn't find merlin": "good",
    "evil has failed three quests": "evil",
}


def recognises(log: LogFile) -> bool:
    keys = ('"users"', '"persuasion"', '"mid"')
    return log.head.startswith("{") and sum(bool(re.search(rf"{key}\s*:", log.head)) for key in keys) >= 2


def read(log: LogFile) -> Iterator[GameBuilder]:
    document = log.document()
    game = GameBuilder(
        log.name.stem,
        source=log.source,
        corpus="avalon-nlu",
        game_type="avalon",
        language="en",
        randomized=["first_leader"],
    )
    _deal(game, document["users"])
    chat = _Chat(game)
    for key, message in _in_order(document["messages"]):
        with skipping_faults(game, key):
            chat.read(message)
    if not chat.over:
        mark_unfinished(game)
    _read_labels(game, document.get("persuasion") or {}, chat.by_mid)
    for key, belief in _in_order(document.get("beliefs") or {}):
        with skipping_faults(game, f"belief:{key}"):
            chat.read_belief(belief)
    yield game


def _in_order(table: dict[str, Any]) -> list[tuple[str, Any]]:
    return sorted(table.items(), key=lambda item: int(item[0]))


def _deal(game: GameBuilder, users: dict[str, Any]) -> None:
    roles = {user["name"]: user["role"] for user in sorted(users.values(), key=lambda user: int(user["index"]))}
    for player, role in roles.items():
        game.seat(player, role=role, human=True)
    for player, role in roles.items():
        game.reveal(player, role=role, team=game.teams[player], to=[player])
    game.open_eyes()


class _Chat:
    """Follows the system messages, which are the only record of the game's course."""

    def __init__(self, game: GameBuilder) -> None:
        self.game = game
        self.by_mid: dict[str, Row] = {}
        self.over = False
        self._quests_played = 0
        self._decided = False
        self._parties = Parties(game)
        self._last_seq: dict[int, int] = {}

    def read(self, message: dict[str, Any]) -> None:
        game, text = self.game, message["msg"]
        # Closing messages carry a quest that was never played.
        closing = self._decided or self.over or text.startswith(("good won for now", *_ENDINGS))
        closing = closing and (self._decided or message["player"] == "system")
        quest = self._quests_played if closing else int(message["quest"])
        game.place.update(round=quest, phase="ending" if closing else "quest")
        game.place.update(flag="after_game" if self.over else None)
        if message["player"] == "system":
            self._decided = closing
            self._announce(text, quest)
        else:
            said = game.say(message["player"], text, meta={"turn": message.get("turn")})
            self.by_mid[str(message.get("mid"))] = said
        self._last_seq[quest] = game.seq

    def read_belief(self, belief: dict[str, Any]) -> None:
        # Only the quest aligns with the chat, so a belief is dated at that quest's end.
        quest, last = int(belief["quest"]), max(self._last_seq, default=0)
        self.game.add_here(
            "beliefs",
            seq=self._last_seq.get(quest, self.game.seq),
            round=min(quest, last),
            phase="quest" if quest <= last else "ending",
            player=belief["player"],
            about=belief["about_player"],
            kind="role",
            value=belief["belief"],
            meta={"turn": belief.get("turn")},
        )

    def _announce(self, text: str, quest: int) -> None:
        game = self.game
        if proposal := re.fullmatch(r"(\S+) proposed a party: (.*)", text):
            self._propose(proposal[1], [name.strip() for name in proposal[2].split(",")], quest)
        elif text.startswith("party vote outcome:"):
            self._parties.vote(dict(re.findall(r"(\S+): (yes|no)\b", text)), quest)
        elif text in ("quest succeeded!", "quest failed!"):
            self._parties.quest("success" if "succeeded" in text else "fail")
            self._quests_played = quest
        elif ending := next((start for start in _ENDINGS if text.startswith(start)), None):
            if "assassin" in ending:
                game.event("assassination", value="hit" if _ENDINGS[ending] == "evil" else "miss")
            game.end(_ENDINGS[ending], text=text)
            self.over = True
        else:
            game.event("announcement", text=text)
            if not text.startswith(("game started", "vote succeeded", "vote failed", "good won for now")):
                game.issue("warning", "An unknown system message was kept as an announcement.")

    def _propose(self, leader: str, party: list[str], quest: int) -> None:
        game = self.game
        flag = game.place["flag"]
        sizes = dict(enumerate(game.rules.decks[6].parties, 1))
        if not flag and len(game.roster) == 6 and len(party) != sizes.get(quest):
            flag = "stale"
            game.issue("note", "The party has the wrong size for its quest, so it is flagged as stale.")
        self._parties.propose(None if leader == "###" else leader, party, flag)


def _read_labels(game: GameBuilder, labels: dict[str, Any], by_mid: dict[str, Row]) -> None:
    seen = set()
    for key, label in _in_order(labels):
        with skipping_faults(game, f"label:{key}"):
            said = by_mid[str(label["mid"])]
            for name in ("persuasion", "deception"):
                fact = (said["seq"], name, label.get(name))
                if fact in seen and name == "persuasion":
                    game.issue("note", "A repeated label row was kept once.")
                if fact not in seen and label.get(name):
                    game.add("labels", seq=said["seq"], ref=said["ref"], name=name, value=label[name])
                seen.add(fact)
