"""All that a browser is sent.

Until the reveal, a seat's view is made from the rows that have reached its player, field by field. It has no ``seq``
or ``ref``, whose gaps would count hidden rows, and no seed.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import count

from turncoat.arenas.avalon.settings import MOST_PROPOSALS
from turncoat.corpus.builder import Row
from turncoat.host.checks import beliefs_for, consent_text, labels_for
from turncoat.host.live import Live
from turncoat.host.requests import MOST_CHARACTERS
from turncoat.host.room import Room
from turncoat.host.seats import LONGEST_NAME
from turncoat.host.sitting import Person, Sitting

# In any other act, to name those who have yet to move would show the Assassin, or who hesitates over a card.
_OPEN_ACTS = ("propose", "speak", "revise", "vote")
_NOT_IN_THE_TALK = ("rules", "seats")


def seat_view(table: Live, number: int) -> Row:
    sitting = table.sitting
    person = sitting.people[number]
    if person.handed_over:
        return {"stage": "gone"}
    if not person.name:
        return {"stage": "consent", "consent": consent_text(sitting), "longest": LONGEST_NAME}
    if not sitting.started:
        joined = sum(bool(other.name) for other in sitting.playing)
        return {"stage": "lobby", "you": person.name, "joined": joined, "people": len(sitting.playing)}
    arena = sitting.match.arena
    known, rules = arena.table.known_to(person.name), arena.settings.avalon
    told = {row.get("value"): row["text"] for row in known if row.get("kind") == "announcement"}
    ballots = _ballots(known)
    return {
        "stage": "game",
        "you": person.name,
        "briefing": told["role"],
        "rules": told["rules"],
        "players": _players(sitting, known),
        "quests": [_quest(known, quest, rules.party_size(quest), rules.fails_needed(quest)) for quest in range(1, 6)],
        "proposal": _proposal(known),
        "ballots": [*ballots.values()],
        "lines": [*_lines(known, ballots, person)],
        "winner": next((row["value"] for row in known if row.get("kind") == "game_end"), None),
        **_progress(table),
        **_own(sitting, person),
    }


def desk_view(room: Room, links: Sequence[Sequence[str]]) -> Row:
    """It has no role and no condition, so that the researcher stays blind, and may play."""
    tables = []
    for table, own in zip(room.tables, links, strict=True):
        sitting = table.sitting
        seats = [
            {"link": link, "name": person.name, "handed_over": person.handed_over, "timeouts": person.timeouts}
            | {"connected": bool(tabs)}
            for person, link, tabs in zip(sitting.people, own, table.tabs, strict=True)
        ]
        stage = "over" if sitting.over else "game" if sitting.started else "lobby"
        facts = {"id": sitting.game_id, "stage": stage, "saved": room.is_saved(sitting), "trouble": table.trouble}
        tables.append({**facts, "seats": seats, **_progress(table)})
    experiment = room.experiment
    return {
        "name": experiment.name,
        "players": room.players,
        "agents": [entrant.name for entrant in experiment.players],
        "own_consent": bool(experiment.hosting.consent),
        "trouble": room.trouble,
        "tables": tables,
    }


def _progress(table: Live) -> Row:
    waiting, doing = table.sitting.waiting, None
    if turn := next(iter(waiting.values()), None):
        doing = {"act": turn.act, "quest": turn.round, "who": [*waiting] if turn.act in _OPEN_ACTS else []}
    return {"doing": doing, "paused": table.held, "clock": table.clock and table.clock.face}


def _own(sitting: Sitting, person: Person) -> Row:
    turn, last = sitting.waiting.get(person.name), None
    if person.last:
        entry, step = person.last
        last = {"act": entry["act"], "late": entry["by"] == "clock", "number": person.moves}
        last["chosen"] = entry["move"].get("chosen") if step is sitting.step else None
    asked = ("act", "instruction", "options", "picks", "speaks")
    return {
        "turn": turn and {"number": person.moves, **{name: getattr(turn, name) for name in asked}},
        "last": last,
        "longest": MOST_CHARACTERS,
        "labels": [dict(labels) for labels in person.labels],
        "label_values": labels_for(sitting, person),
        "beliefs": dict(person.beliefs),
        "belief_values": beliefs_for(sitting),
    }


def _players(sitting: Sitting, known: Sequence[Row]) -> list[Row]:
    table, entrants = sitting.match.arena.table, sitting.experiment.players
    # Entrants may be dealt by team, and then an agent's kind would give its side away.
    kinds = {entrant.kind for entrant in entrants}
    agent = kinds.pop() if len(kinds) == 1 else "agent"
    players: dict[str, Row] = {
        name: {"name": name, "agent": None if sitting.is_person(name) else agent} for name in table.roster
    }
    for person in sitting.people:
        if person.handed_over and table.roster[person.seat] == person.name:
            players[person.name]["handed_over"] = True
    for row in known:
        if row.get("kind") in ("role_shown", "team_shown"):
            players[row["target"]][row["kind"].removesuffix("_shown")] = row["value"]
        elif row.get("kind") == "information":
            for name in (shown := json.loads(row["detail"])["players"]):
                players[name]["role"] = row["value"] if len(shown) > 1 else "merlin"
    for name in table.roster if sitting.over else ():
        players[name] |= {"role": table.roles[name], "team": table.teams[name]}
    return [*players.values()]


def _quest(known: Sequence[Row], quest: int, size: int, fails_needed: int) -> Row:
    facts: Row = {"size": size, "fails_needed": fails_needed}
    for row in known:
        if row.get("kind") == "quest" and row["round"] == quest:
            detail = json.loads(row["detail"])
            facts |= {"result": row["value"], "members": detail["members"], "fails": detail.get("fails")}
    return facts


def _proposal(known: Sequence[Row]) -> Row:
    """The one that is under way."""
    openings = [row for row in known if row.get("kind") == "announcement" and row.get("value") == "leader"]
    opening = openings[-1]
    parties = [row for row in known if "members" in row and row["seq"] > opening["seq"]]
    party = {"leader": parties[-1]["proposer"], "members": parties[-1]["members"]} if parties else {"members": []}
    return party | {"attempt": sum(row["round"] == opening["round"] for row in openings), "of": MOST_PROPOSALS}


def _ballots(known: Sequence[Row]) -> dict[str, Row]:
    """Those that have a result."""
    parties = {row.get("ballot"): row for row in known if "members" in row}
    ballots: dict[str, Row] = {}
    for row in known:
        if row.get("kind") == "ballot_result":
            party = parties[name := row["ballot"]]
            ballots[name] = {"name": name, "leader": party["proposer"], "members": party["members"], "votes": {}}
            ballots[name] |= {"outcome": row["value"], "automatic": []}
    for row in known:
        if "voter" in row and row["ballot"] in ballots:
            ballots[row["ballot"]]["votes"][row["voter"]] = row["choice"]
            ballots[row["ballot"]]["automatic"] += [row["voter"]] * row["automatic"]
    return ballots


def _lines(known: Sequence[Row], ballots: Row, person: Person) -> Iterator[Row]:
    """Later views only add to these."""
    own = count()
    for row in known:
        kind, lost = row.get("kind"), {"automatic": True} if row.get("flag") == "fallback" else {}
        if "speaker" in row:
            mine = {"message": next(own)} if row["speaker"] == person.name else {}
            yield {"kind": "speech", "who": row["speaker"], "text": row["text"], **mine}
        elif "members" in row:
            yield {"kind": "party", "who": row["proposer"], "members": row["members"], **lost}
        elif "voter" in row and row["visible"]:
            yield {"kind": "vote", "who": row["voter"], "value": row["choice"], **lost}
        elif kind in ("pass", "quest_card"):
            yield {"kind": kind, "who": row["actor"], "value": row["value"], **lost}
        elif kind == "ballot_result":
            ballot = ballots[row["ballot"]]
            yield {"kind": kind, "text": row["text"], "votes": ballot["votes"], "late": ballot["automatic"]}
        elif "text" in row and row.get("value") not in _NOT_IN_THE_TALK:
            yield {"kind": kind, "text": row["text"], "value": row.get("value")}
