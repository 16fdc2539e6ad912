"""The parts beside a transcript, tied to its steps. Each has ``items``, and ``why`` they are missing or need care."""

from bisect import bisect_left
from collections.abc import Mapping

from turncoat.explorer.findings import Outcome
from turncoat.explorer.history import History
from turncoat.explorer.lines import Transcript, listeners
from turncoat.explorer.sights import MOST_AGENTS, Chances
from turncoat.explorer.viewpoint import Json
from turncoat.explorer.wording import listed
from turncoat.features.edges import ANSWERS

_MOST_REASONS = 2


def edge_part(edges: list[Json], history: History, transcript: Transcript, *, talk_read: bool) -> Json:
    why = []
    if history.facts["game_type"] == "debate" and len(history.players) > MOST_AGENTS:
        why.append(
            f"Answers tie every two agents, so with more than {MOST_AGENTS} they are not drawn. "
            "tc.alignment.edges has them."
        )
    elif not talk_read:
        why.append("These edges come from answers. A debate's talk gives none until it has stances.")
    if unread := _unread(history, transcript):
        why.append(f"{unread} utterance(s) are unread, not neutral: the reader knows only English.")
    votes_in, latest = {}, 0
    for seq in sorted(vote["seq"] for vote in transcript.votes):
        votes_in[seq] = latest = max(latest, transcript.steps[seq])
    for edge in edges:
        edge["line"] = transcript.steps[seq := edge.pop("seq")]
        # To agree with an answer that is still hidden would give it away.
        edge["step"] = votes_in[seq] if edge["relation"] in ANSWERS else edge["line"]
    return {"items": edges, "why": " ".join(why) or None}


def role_part(chances: Chances, transcript: Transcript, learned: Mapping[int, int], *, sees_all: bool) -> Json:
    """``learned`` is of the viewpoint whose chances these are."""
    if not chances.moves:
        return {"items": [], "why": chances.why}
    # The observer weighs a yes or no against the rest of its ballot, so it must wait for the last of them.
    counted = [vote for vote in transcript.votes if vote["choice"] in ("yes", "no") and vote["seq"] in learned]
    last = {vote["ballot"]: vote["seq"] for vote in counted}
    last_votes = {vote["seq"]: last[vote["ballot"]] for vote in counted}
    step, moves = 0, {-1: chances.moves[0]}
    for own, move in zip(chances.seqs, chances.moves[1:], strict=True):
        seq = last_votes.get(own, own)
        # The all-seeing view shows the public's chances, which move only when the public learns.
        late = bisect_left(transcript.moments, learned[seq]) if sees_all else 0
        step = max(step, transcript.steps[seq], late)
        moves[step] = move
    return {"items": [move | {"step": step} for step, move in moves.items()], "why": chances.why}


def episodes_of(found: Outcome) -> list[list[Json]] | str:
    return found if isinstance(found, str) else [rows.to_dicts() for rows in found.partition_by("episode_id")]


def cascade_part(episodes: list[list[Json]] | str, history: History, transcript: Transcript, *, sees_all: bool) -> Json:
    if isinstance(episodes, str):
        return {"items": [], "why": episodes}
    lines, steps = transcript.lines, transcript.steps
    ends = {line["round"]: step for step, line in enumerate(lines)}
    items: list[Json] = []
    for rows in episodes:
        if any(row["seq"] not in steps for row in rows):
            continue
        marks = [{"step": steps[row["seq"]], "player": row["player"], "act": row["act"]} for row in rows]
        episode = {name: rows[0][name] for name in ("round", "channel", "side", "target", "size", "eligible")}
        if episode["side"] == "answer":
            # The table has the round of the first such answer. The cascade is there only when the last has joined.
            episode["round"] = max(lines[mark["step"]]["round"] for mark in marks if mark["act"] != "dissented")
        if sees_all:
            episode |= {"id": rows[0]["episode_id"], "right": rows[0]["right"], "known": 0}
        else:
            # Who ends on which side is known only when the round is over, or in a debate the game.
            last = lines[max(mark["step"] for mark in marks)]["round"]
            episode |= {"id": str(len(items)), "known": ends[max(ends) if episode["side"] == "answer" else last]}
        items.append(episode | {"marks": sorted(marks, key=lambda mark: mark["step"])})
    why = "Some talk is unread, so cascades in talk may be missing." if _unread(history, transcript) else None
    return {"items": items, "why": why}


def claim_part(trees: Outcome, history: History, transcript: Transcript) -> Json:
    if isinstance(trees, str):
        return {"items": [], "why": trees}
    items = []
    for claim in trees.partition_by("claim_id"):
        rows = claim.to_dicts()
        steps = {row["ref"]: transcript.steps[row["seq"]] for row in rows}
        marks = [
            {name: row[name] for name in ("act", "route", "words", "source", "second_origin")}
            | {"step": steps[row["ref"]], "player": row["speaker"], "from": steps.get(row["parent_ref"])}
            | ({"why": _why_unheard(row, rows[:place], history)} if row["route"] == "unheard" else {})
            for place, row in enumerate(rows)
        ]
        facts = {name: rows[0][name] for name in ("claim", "kind", "why_false", "deliberate", "unsure", "source")}
        items.append(facts | {"id": rows[0]["claim_id"], "marks": marks})
    return {"items": items}


def _why_unheard(statement: Json, earlier: list[Json], history: History) -> str:
    """Where the latest statements by others went, that they missed this speaker."""
    name, reasons = statement["speaker"], []
    others = [row for row in earlier if row["speaker"] != name]
    for row in others[-_MOST_REASONS:]:
        told = listeners(history, row["seq"], but=row["speaker"])
        public = [own["learned_seq"] for own in history.audiences.get(row["seq"], []) if own["public"]]
        if public and public[0] <= statement["seq"]:
            fate = f"went to the living players, but not to {name}"
        elif public or name in told:
            fate = f"reached {name} only later"
        else:
            fate = f"reached only {listed(told)}" if told else "reached nobody"
        what = "reason for a vote" if row["spoken_as"] == "vote_reason" else "message"
        reasons.append(f"{row['speaker']}'s {what} at {row['ref']} {fate}")
    if len(others) > _MOST_REASONS:
        reasons.append(f"{len(others) - _MOST_REASONS} earlier statement(s) missed {name} too")
    return "; ".join(reasons) or "nobody else had said it"


def _unread(history: History, transcript: Transcript) -> int:
    return sum(own[0]["relation"] == "unread" and seq in transcript.steps for seq, own in history.stances.items())
