"""The ballots of one game. A vote's audience depends on who votes blind later, so they are laid out first."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from turncoat.corpus.builder import Audience, Row
from turncoat.io.flat.cells import TRUTH_VALUES, WITHDRAWS, FlatRow, is_abstention
from turncoat.io.flat.game import FlatGame

_Key = tuple[int, str | None, int | None]


@dataclass
class Ballot:
    name: str
    rows: list[int] = field(default_factory=list)
    yes_or_no: bool = False
    # The row of the party that it is on.
    proposal: int | None = None
    # Those who are not to learn of the others' votes until it closes.
    blind: set[str] = field(default_factory=set)
    # From the row of each vote that is withdrawn later to the row that withdraws it.
    withdrawn: dict[int, int] = field(default_factory=dict)
    votes: list[Row] = field(default_factory=list)
    voters: set[str] = field(default_factory=set)
    withheld: list[tuple[Row, Audience]] = field(default_factory=list)
    outcome: str | None = None


def withdraws(cells: dict[str, str]) -> bool:
    return cells.get("kind") == "unvote" or WITHDRAWS in cells


def plan(rows: Sequence[FlatRow], rounds: Mapping[int, int], *, is_debate: bool) -> dict[int, Ballot]:
    """``rounds`` gives the round of each row that is a vote, proposal or quest. The result gives each vote's ballot."""
    members, attempts = _grouped(rows, rounds)
    uses_of_label = Counter(label for _, label, _ in members)
    choices = {index: rows[index].cells.get("choice", "").lower() for indexes in members.values() for index in indexes}
    # Among other answers, 1 and F are no yes and no.
    only_yes_or_no = all(choice in TRUTH_VALUES or is_abstention(choice) for choice in set(choices.values()))
    yes_or_no = {word for word in TRUTH_VALUES if only_yes_or_no or len(word) > 1}
    ballot_of = {}
    for (now, label, proposal), indexes in members.items():
        default = str(now) if proposal is None else f"{now}.{attempts[proposal]}"
        if label is None:
            name = f"round {default}" if uses_of_label[default] else default
        else:
            name = label if uses_of_label[label] == 1 else f"{default}:{label}"
        is_up_or_down = proposal is not None or (not is_debate and not yes_or_no.isdisjoint(map(choices.get, indexes)))
        ballot = Ballot(name, indexes, is_up_or_down, proposal)
        standing: dict[str, list[int]] = {}
        for index in indexes:
            cells = rows[index].cells
            # Debaters mostly answer at the same time, whatever the order of the log, and parties are voted on so.
            if not TRUTH_VALUES.get(cells.get("visible", "").lower(), not is_debate and proposal is None):
                ballot.blind.add(cells["speaker"])
            if withdraws(cells):
                ballot.withdrawn |= dict.fromkeys(standing.pop(cells["speaker"], ()), index)
            else:
                standing.setdefault(cells["speaker"], []).append(index)
            ballot_of[index] = ballot
    return ballot_of


def _grouped(rows: Sequence[FlatRow], rounds: Mapping[int, int]) -> tuple[dict[_Key, list[int]], dict[int, int]]:
    """The votes of each ballot, and each proposal's number in its round."""
    members: dict[_Key, list[int]] = {}
    attempts: dict[int, int] = {}
    proposed = Counter[int]()
    latest = None
    for index, now in rounds.items():
        cells = rows[index].cells
        if cells.get("kind") == "proposal":
            proposed[now] += 1
            latest, attempts[index] = index, proposed[now]
        elif cells.get("kind") == "quest":
            latest = None
        else:
            is_on_party = latest is not None and rounds[latest] == now and ("choice" in cells or "target" not in cells)
            members.setdefault((now, cells.get("ballot"), latest if is_on_party else None), []).append(index)
    return members, attempts


def close(game: FlatGame, ballot: Ballot) -> Row | None:
    """Everyone learns what was withheld. Returns the row of ``ballots``, unless nobody voted."""
    result: Row = {"kind": "ballot_result", "ballot": ballot.name}
    if ballot.proposal is not None and ballot.votes:
        tally = Counter(vote["choice"] for vote in ballot.votes)
        ballot.outcome = "approved" if tally["yes"] > len(ballot.voters) / 2 else "rejected"
        result |= {"value": ballot.outcome, "detail": json.dumps({"no": tally["no"], "yes": tally["yes"]})}
    if ballot.withheld or ballot.outcome:
        game.put("events", None, None, result)
    for row, to in ballot.withheld:
        game.tell(row, to)
    if not ballot.votes:
        return None
    has_target, has_choice = (any(vote[column] for vote in ballot.votes) for column in ("target", "choice"))
    if ballot.proposal is not None:
        kind = "party"
    elif has_choice and ballot.yes_or_no:
        kind = "nomination" if has_target else "motion"
    else:
        kind = "plurality" if has_target and not (game.is_debate and has_choice) else "answer"
    if game.has_estimates and kind == "answer":
        kind = "estimate"
    seen = {vote["visible"] for vote in ballot.votes}
    order = "simultaneous" if seen == {False} else None if game.is_debate and True not in seen else "sequential"
    for vote in ballot.votes if order == "simultaneous" else ():
        vote["position"] = 1
    game.close_ballot(ballot.name, kind, order=order, outcome=ballot.outcome)
    return game.rows["ballots"][-1]
