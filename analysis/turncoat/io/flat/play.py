"""The rows of one game, in their order, become utterances, votes and events."""

import json
from collections.abc import Collection

from turncoat.corpus.builder import DECLARED, NOBODY, Audience, Row
from turncoat.games.game import Phase
from turncoat.io.flat import ballots, beliefs, deaths, shown, voting
from turncoat.io.flat import cells as values
from turncoat.io.flat.cells import EVERYONE, HOST_KINDS, NAME_SEPARATOR, THOUGHT, UNREAD, FlatRow
from turncoat.io.flat.leanings import Leanings
from turncoat.io.flat.phases import OWN_NAME
from turncoat.io.flat.quests import Quests
from turncoat.io.flat.setup import Setup
from turncoat.io.sheet import Place

Cells = dict[str, str]
_NIGHT_IS_SECRET = (
    "Talk and votes at night have no audience, so only their speaker is taken to know of them. To say who heard, fill "
    "in audience: names joined by |, a team such as mafia, or everyone."
)


class Play:
    """``unparsed`` holds the indexes of a debate's turns that have no answer."""

    def __init__(self, setup: Setup, unparsed: Collection[int]) -> None:
        self.setup, self.game, self.rows = setup, setup.game, setup.rows
        self.unparsed = unparsed
        self.has_parties = "quest" in self.game.rules.phases and "proposal" in setup.kinds
        self.times = self._times()
        decisions = {
            index: now
            for index, (now, phase) in self.times.items()
            if (kind := self.rows[index].cells.get("kind", "speech")) in ("proposal", "quest")
            or (
                phase != "night"
                and (
                    kind in ("vote", "unvote")
                    or index in unparsed
                    or (kind == "speech" and "choice" in self.rows[index].cells)
                )
            )
        }
        self.ballot_of = ballots.plan(self.rows, decisions, is_debate=self.game.is_debate)
        self.leanings = Leanings(setup, self.times, self.ballot_of)
        self.quests = Quests(self.game, self.ballot_of.values())
        self.has_warned_of_night = False
        self.has_open_rows = any(values.PRIVATE not in self.rows[index].cells for index in self.times)

    def _times(self) -> dict[int, tuple[int, str | None]]:
        """The round and phase of each row that is played. One that has no round goes with the row before."""
        times: dict[int, tuple[int, str | None]] = {}
        latest: tuple[int, str | None] = (0, "setup")
        for index, (_, cells) in enumerate(self.rows):
            if cells and cells.get("kind") != "player":
                now, phase = values.parse_time(cells.get("round", ""), cells.get("phase", ""))
                if now is not None:
                    latest = (now, phase or ("quest" if self.has_parties else None))
                times[index] = latest if now is not None or phase is None else (latest[0], phase)
        return times

    def play(self) -> None:
        game = self.game
        deaths_after = deaths.plan(self.rows, self.times) if "eliminated" in self.setup.present else {}
        pluralities: dict[int, Row] = {}
        if game.given or self.has_parties:
            self._open_eyes()
        for index, (now, phase) in self.times.items():
            line, cells = row = self.rows[index]
            if now < game.place["round"]:
                game.issue("warning", "The round goes backwards. Rows are read in their order: sort them.", ref=line)
            game.place.update(ref=self.setup.refs[index], round=now, phase=phase, time=cells.get("time"))
            self._read(index, row)
            if (ballot := self.ballot_of.get(index)) and ballot.rows[-1] == index:
                closed = ballots.close(game, ballot)
                if closed and closed["kind"] == "plurality":
                    pluralities[now] = closed
            for player, cause, marked_at in deaths_after.get(index, ()):
                if player not in game.living:
                    game.issue(
                        "warning", f"{player} is eliminated a second time. The first time counts.", ref=marked_at
                    )
                    continue
                game.die(player, cause)
                self._show(player, self._phase(cells))
                if cause == "vote":
                    pluralities.get(now, {}).setdefault("outcome", player)
        if winner := game.rows["games"][0].get("winner"):
            game.end(winner)

    def _open_eyes(self) -> None:
        """With a team missing, or a role that matters, what the players knew of each other is unknown."""
        game = self.game
        by_role = any(
            known.but or known.learns != "team" or {*known.who, *known.whom} - {"good", "evil"}
            for known in game.rules.knows
        )
        if all(game.teams.values()) and (all(game.roles.values()) or not by_role):
            game.open_eyes()
        elif game.given and game.rules.knows:
            message = "Not every player has a known role, so views do not show who knew whom. Fill in role."
            game.issue("note", message, ref=self.rows[0].line)

    def _phase(self, cells: Cells) -> Phase | None:
        """Variants differ in what they show, so only a game that the user named goes before the log."""
        return self.game.given.phases.get(cells.get(OWN_NAME, "")) if self.game.given else None

    def _show(self, player: str, phase: Phase | None) -> None:
        game, shows = self.game, phase.death_shows if phase else "nothing"
        if shows == "role" and (role := game.roles[player]):
            game.event("role_shown", target=player, value=role, detail=DECLARED)
        if shows != "nothing":
            game.reveal(player, team=game.teams[player], to=None)

    def _read(self, index: int, row: FlatRow) -> None:
        game, (line, cells), ballot = self.game, row, self.ballot_of.get(index)
        kind, speaker, text = cells.get("kind", "speech"), cells.get("speaker", ""), cells.get("text")
        if "leaning" in self.setup.present or kind == "leaning":
            self.leanings.write_before(index, ballot)
        if THOUGHT in cells:
            self._think(speaker, cells[THOUGHT], cells)
        # Words that nobody heard take no side. Where every row is private, the mark is the whole conversation's.
        is_aside = values.PRIVATE in cells and kind == "speech" and not ballot and self.has_open_rows
        if kind == "reasoning" or is_aside:
            self._think(speaker, text, cells)
        elif kind == "leaning":
            game.think(speaker, "leaning", text)
        elif kind == "belief":
            beliefs.record(game, self.setup.roster, row)
        elif kind in HOST_KINDS:
            event = {"kind": "other" if kind == "note" else kind, "value": speaker or None, "text": text}
            game.put("events", None, NOBODY if kind == "note" else _audience(cells), event | {"cells": cells})
        elif kind == "quest":
            self.quests.finish(row)
        elif kind == "proposal":
            self.quests.propose(index, row, self._heard_by(row))
        elif ballot:
            shown.tell(game, ballot.name, cells)
            voting.cast(game, ballot, index, row, self._heard_by(row), lacks_answer=index in self.unparsed)
        elif kind in values.SPOKEN:
            self._speak(kind, cells, self._heard_by(row), line)
        else:
            self._vote_at_night(cells, self._heard_by(row), line)

    def _heard_by(self, row: FlatRow) -> Audience:
        if "audience" not in row.cells and (phase := self._phase(row.cells)):
            is_vote = row.cells.get("kind") in ("vote", "unvote", "vote_reason") or "choice" in row.cells
            groups = phase.votes if is_vote and phase.votes is not None else phase.talk
            return self.game.hearers(row.cells["speaker"], groups)
        if "audience" in row.cells or self.game.place["phase"] != "night":
            return _audience(row.cells)
        if not self.has_warned_of_night:
            self.has_warned_of_night = True
            self.game.issue("warning", _NIGHT_IS_SECRET, ref=row.line)
        return NOBODY

    def _think(self, speaker: str, text: str | None, cells: Cells) -> None:
        game = self.game
        if speaker in game.teams:
            own = {header: cells[header] for header in game.own_columns if header in cells}
            game.think(speaker, "thought", text, meta=own if text == cells.get("text") else None)
        else:
            game.put("events", None, NOBODY, {"kind": "other", "value": speaker or None, "text": text, "cells": cells})

    def _speak(self, kind: str, cells: Cells, to: Audience, line: Place) -> None:
        row: Row = {"speaker": cells["speaker"], "kind": kind, "text": cells.get("text", ""), "cells": cells}
        target = cells.get("target") or cells.get(UNREAD)
        if target or "ballot" in cells or "visible" in cells:
            meta = {"ballot": cells.get("ballot"), "target": target, "visible": cells.get("visible")}
            row["meta"] = json.dumps({key: value for key, value in meta.items() if value}, ensure_ascii=False)
        self.game.put("utterances", cells["speaker"], to, row)
        if target and "kind" not in cells:
            self.game.issue(
                "warning", "A row with a target was read as speech. For a vote, set kind to vote.", ref=line
            )

    def _vote_at_night(self, cells: Cells, to: Audience, line: Place) -> None:
        game, speaker = self.game, cells["speaker"]
        event = {
            "actor": speaker,
            "target": cells.get("target"),
            "value": cells.get("choice"),
            "text": cells.get(UNREAD),
        }
        game.put("events", speaker, to, {"kind": "unvote" if ballots.withdraws(cells) else "night_vote", **event})
        if UNREAD in cells:
            game.issue("warning", f"{cells[UNREAD]!r:.40} is no player, so this night vote has no target.", ref=line)
        if text := cells.get("text"):
            game.put(
                "utterances", speaker, to, {"speaker": speaker, "kind": "vote_reason", "text": text, "cells": cells}
            )


def _audience(cells: Cells) -> Audience:
    heard = cells.get("audience", EVERYONE)
    return None if heard == EVERYONE else [*filter(None, heard.split(NAME_SEPARATOR))]
