"""Parties and quests, written as the readers of recorded Avalon games write them."""

from collections.abc import Iterable

from turncoat.corpus.builder import Audience, Row
from turncoat.io.flat.ballots import Ballot
from turncoat.io.flat.cells import MISSING, NAME_SEPARATOR, QUEST_RESULTS, FlatRow
from turncoat.io.flat.game import FlatGame


class Quests:
    def __init__(self, game: FlatGame, ballots: Iterable[Ballot]) -> None:
        self.game = game
        self.ballot_on = {ballot.proposal: ballot for ballot in ballots if ballot.proposal is not None}
        self.party: Row | None = None
        self.ballot: Ballot | None = None

    def propose(self, index: int, row: FlatRow, to: Audience) -> None:
        """A party is public. ``to`` heard the reason for it."""
        leader, text = row.cells["speaker"], row.cells.get("text", "")
        self.ballot = self.ballot_on.get(index)
        name = self.ballot and self.ballot.name
        self.party = self.game.propose("party", leader, _members(row), ballot=name)
        if text.strip() and text not in MISSING:
            reason = {"speaker": leader, "kind": "proposal_reason", "text": text, "ballot": name, "cells": row.cells}
            self.game.put("utterances", leader, to, reason)

    def finish(self, row: FlatRow) -> None:
        game, party, members = self.game, self.party, _members(row)
        if party and self.ballot is None:
            game.event("party_unopposed", value="approved")
        elif self.ballot and self.ballot.outcome == "rejected":
            party = None
        if not party and not members:
            message = "No approved party comes before this quest, so its members are unknown. Name them in target."
            game.issue("warning", message, ref=row.line)
        party = party or {}
        result = QUEST_RESULTS[row.cells["choice"].lower()]
        detail = {"members": members or party.get("members", [])}
        quest = game.event("quest", value=result, ballot=party.get("ballot"), detail=detail, text=row.cells.get("text"))
        quest["cells"] = row.cells
        self.party = self.ballot = None


def _members(row: FlatRow) -> list[str]:
    return [*filter(None, row.cells.get("target", "").split(NAME_SEPARATOR))]
