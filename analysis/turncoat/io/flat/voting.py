"""One row of a ballot becomes a vote, or the event that says why it does not count."""

from turncoat.corpus.builder import Audience, Row
from turncoat.io.flat import cells as values
from turncoat.io.flat.ballots import Ballot, withdraws
from turncoat.io.flat.cells import TRUTH_VALUES, UNREAD, FlatRow
from turncoat.io.flat.debate import UNPARSED
from turncoat.io.flat.game import FlatGame


def cast(game: FlatGame, ballot: Ballot, index: int, row: FlatRow, to: Audience, *, lacks_answer: bool) -> None:
    """``lacks_answer`` marks a debater's turn in which no answer was found."""
    line, cells = row
    voter, text = cells["speaker"], cells.get("text", "")
    common = {"ballot": ballot.name, "cells": cells}
    is_speech = cells.get("kind", "speech") == "speech"
    rows: list[tuple[str, Row]] = []
    if is_speech:
        rows.append(("utterances", {"speaker": voter, "kind": "speech", "text": text, **common}))
    target, choice, unread = _read(game, ballot, cells)
    event = {"actor": voter, **common}
    if withdraws(cells):
        rows.append(("events", {"kind": "unvote", **event}))
    elif lacks_answer or unread is not None:
        rows.append(("events", {"kind": "unparsed_vote", "text": unread or None, **event}))
        cure = "Write yes or no in choice" if ballot.yes_or_no else "Write a player's name in target, or abstain"
        cure = "Write one number in choice" if game.has_estimates else cure
        message = f"The vote {unread!r:.40} cannot be read, so it is an unparsed_vote. {cure}."
        game.issue("warning", UNPARSED if lacks_answer else message, ref=line)
    elif target is None and choice is None:
        rows.append(("events", {"kind": "abstention", **event}))
        game.issue("note", "A vote for nothing and nobody was read as an abstention.", ref=line)
    elif index in ballot.withdrawn:
        rows.append(("events", {"kind": "void_vote", "target": target, "value": choice, **event}))
        game.issue("note", "A vote that is withdrawn later is a void_vote, and does not count.", ref=line)
    else:
        vote = {"voter": voter, "target": target, "choice": choice, **_manner(game, ballot, row), **common}
        rows.append(("votes", vote))
        ballot.votes.append(vote)
        if voter in ballot.voters:
            message = (
                "A player votes twice on one ballot, and both votes count. If there are two ballots, fill in ballot. "
                "If the first vote was taken back, put a vote for unvote between them."
            )
            game.issue("warning", message, ref=line)
        ballot.voters.add(voter)
    if not is_speech and text.strip() and text not in values.MISSING:
        rows.append(("utterances", {"speaker": voter, "kind": "vote_reason", "text": text, **common}))
    at_once = to
    if ballot.blind:
        everyone = () if len(ballot.blind) == len(game.roster) else game.roster
        at_once = [player for player in (everyone if to is None else to) if player not in ballot.blind]
    for table, written in rows:
        game.put(table, voter, at_once, written)
        if ballot.blind:
            ballot.withheld.append((written, to if to is None else [*to, voter]))


def _read(game: FlatGame, ballot: Ballot, cells: dict[str, str]) -> tuple[str | None, str | None, str | None]:
    """The target, the choice, and the words that stand in their place if these cannot be read."""
    target, choice = cells.get("target"), cells.get("choice")
    if choice is None:
        return None if ballot.yes_or_no else target, None, cells.get(UNREAD)
    if choice.startswith("abst") and values.is_abstention(choice) if game.is_debate else values.is_abstention(choice):
        return None, None, None
    if not ballot.yes_or_no:
        return target, choice, None
    if choice.lower() not in TRUTH_VALUES:
        return None, None, choice
    return target if ballot.proposal is None else None, "yes" if TRUTH_VALUES[choice.lower()] else "no", None


def _manner(game: FlatGame, ballot: Ballot, row: FlatRow) -> Row:
    line, cells = row
    for column in ("visible", "automatic"):
        if column in cells and cells[column].lower() not in TRUTH_VALUES:
            game.issue("warning", f"{column} is {cells[column]!r:.40}, not true or false, so it is left out.", ref=line)
    return {
        "visible": TRUTH_VALUES.get(cells.get("visible", "").lower(), None if ballot.proposal is None else False),
        "automatic": TRUTH_VALUES.get(cells.get("automatic", "").lower(), False),
        "position": len(ballot.votes) + 1,
    }
