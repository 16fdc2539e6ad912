"""Feeds the Avalon arena the deal and the moves of a real game, and lists where the two differ."""

import json
from typing import NamedTuple

import polars as pl

from turncoat.arenas.avalon.arena import Avalon
from turncoat.arenas.avalon.seating import Deal
from turncoat.arenas.avalon.settings import AVALON, AvalonSettings
from turncoat.arenas.player import Move
from turncoat.arenas.settings import parse
from turncoat.arenas.table import Table
from turncoat.games import plain_role

_PLAIN = {"good": "servant", "evil": "minion"}
_OUTCOMES = ("ballot_result", "party_unopposed", "quest", "assassination", "game_end")


class Difference(NamedTuple):
    game_id: str
    ref: str
    what: str


class Dealt(Avalon):
    def draw(self):
        return self.subject


def by_game(corpus):
    """For each game, its rows of each table."""
    games = {game_id: {} for game_id in corpus.games["game_id"]}
    tables = {name: getattr(corpus, name) for name in ("players", "votes", "events")}
    tables["proposals"] = corpus.proposals.filter(pl.col("flag").is_null())
    tables["events"] = corpus.events.join(corpus.audiences.unique(["game_id", "seq"]), ["game_id", "seq"], "left")
    for name, table in tables.items():
        for row in table.sort("seat" if name == "players" else "seq").iter_rows(named=True):
            games[row["game_id"]].setdefault(name, []).append(row)
    return games


class Replay:
    """``rules`` are keys of ``[avalon]``. The talk is left out, since it decides nothing."""

    def __init__(self, game_id, log, **rules):
        self.game_id, self.log, self.differences, self.compared = game_id, log, [], []
        roles = {seat["player"]: plain_role(seat["role"]) for seat in log["players"]}
        roles = {player: _PLAIN.get(role, role) for player, role in roles.items()}
        special = [role for role in AVALON.roles if role in roles.values() and role not in _PLAIN.values()]
        own = {"players": len(roles), "roles": special, "discussion_rounds": 0} | rules
        settings = parse(AvalonSettings, {"avalon": own})
        self._compare("deal", "deck", sorted(settings.avalon.deck), sorted(roles.values()))
        # A proposal that its leader replaced never came to a vote. The last of a quest may have needed none.
        unopposed = {row["ref"] for row in log["events"] if row["kind"] == "party_unopposed"}
        self._parties = [row for row in log["proposals"] if row["ballot"] or row["ref"] in unopposed]
        self._outcomes = [row for row in log["events"] if row["kind"] in _OUTCOMES]
        self._party, self._skipped, self._checked = None, 0, 0
        self.table = Table(game_id, 0, source="replay", game_type="avalon")
        self.table.columns["tokens"] = 0
        self._arena = Dealt(self.table, settings, {}, Deal(roles, self._parties[0]["proposer"], [*roles]))
        self._compare_knowledge()
        self._play()

    def _compare(self, ref, what, ours, logged):
        self.compared.append(what)
        if ours != logged:
            self.differences.append(Difference(self.game_id, ref, what))
        return ours == logged

    def _compare_knowledge(self):
        def shown(rows, player):
            teams = {row["target"] for row in rows if row["kind"] == "team_shown"} - {player}
            return teams, [json.loads(row["detail"]) for row in rows if row["kind"] == "information"]

        for player in self.table.roster:
            logged = [row for row in self.log["events"] if player in (row["listeners"] or ())]
            self._compare(player, "knowledge", shown(self.table.known_to(player), player), shown(logged, player))

    def _play(self):
        """Up to the first difference in an outcome, after which the two are no longer the same game."""
        self._arena.advance()
        while self._arena.waiting:
            turn = next(iter(self._arena.waiting.values()))
            chosen = getattr(self, f"_{turn.act}")(turn)
            if chosen is None or turn.objection(chosen):
                self._compare(self._outcomes[0]["ref"], turn.act, "asked for", "no such move")
                return
            self._arena.move(turn.player, Move(chosen=chosen))
            if not self._outcomes_agree():
                return
        self._compare("end", "moves left", [], self._parties + self._outcomes)

    def _outcomes_agree(self):
        def told(row):
            detail = json.loads(row.get("detail") or "{}")
            return row["kind"], row["value"], detail | {"members": sorted(detail.get("members", ()))}

        new, self._checked = self.table.rows["events"][self._checked :], len(self.table.rows["events"])
        for ours in (row for row in new if row["kind"] in _OUTCOMES):
            logged = self._outcomes.pop(0)
            if not self._compare(logged["ref"], logged["kind"], told(ours), told(logged)):
                return False
        return True

    def _propose(self, turn):
        if not self._parties:
            return None
        self._party, seats = self._parties.pop(0), self.table.roster
        # After a log has skipped a seat, the lead must still move on by one.
        skipped = (seats.index(self._party["proposer"]) - seats.index(turn.player)) % len(seats)
        self._compare(self._party["ref"], "leader", self._skipped, skipped)
        self._skipped = skipped
        return self._party["members"]

    def _vote(self, turn):
        cast = (
            row for row in self.log["votes"] if (row["ballot"], row["voter"]) == (self._party["ballot"], turn.player)
        )
        return [row["choice"] for row in cast] or None

    def _quest(self, turn):
        """Where the cards are not logged, whoever can play the quest's result does."""
        cards = [row for row in self.log["events"] if row["kind"] == "quest_card" and row["round"] == turn.round]
        if cards:
            return [row["value"] for row in cards if row["actor"] == turn.player]
        return [self._outcomes[0]["value"] if "fail" in turn.options else "success"]

    def _assassinate(self, turn):
        """Where only a hit or a miss is logged, any target that gives it."""
        logged = self._outcomes[0]
        if logged["target"]:
            self._compare(logged["ref"], "assassin", turn.player, logged["actor"])
            return [logged["target"]]
        return [p for p in turn.options if (self.table.roles[p] == "merlin") == (logged["value"] == "hit")][:1]
