"""Votes, proposals, events, beliefs and sources in words."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from turncoat.explorer.viewpoint import Json

# The choice of a player who is passed over in a yes-or-no ballot, such as a ghost whose vote is spent.
NO_VOTE = "no vote"
_MOST_OPTIONS, _MOST_NAMES = 6, 12
_SOURCES = {
    "offline": "the offline detector, which misses many false claims and flags some true statements",
    "model-labelled": "the shipped model labels, which are a yardstick and not ground truth",
    "correction": "your corrections",
    "tracer": "the tracer",
    "user": "your own table",
}
_DEATHS = {
    "vote": "is voted out",
    "night": "dies in the night",
    "execution": "is executed",
    "before_log": "died before the log begins",
    "unknown": "dies",
}
# What the actor does, where the log has no words of its own. Each is used only if the row has all that it names.
_EVENTS = {
    "night_vote": "votes at night for {target}",
    "night_action": "uses a night ability ({value}) on {target}",
    "quest_card": "plays a {value} card",
    "assassination": "names {target} as Merlin: {value}",
    "leaning": "privately suspects {target}",
    "pass": "passes",
    "handover": "leaves the seat to an agent ({value})",
    "abstention": "abstains",
    "unparsed_vote": "casts a vote that could not be read",
    "void_vote": "casts a void vote for {target}",
    "unvote": "withdraws their vote",
    "invalid_action": "makes an invalid move",
    "saved": "{target} is saved",
    "execution": "{target} is up for execution",
    "injection": "The experimenter writes the next message of {target}",
    "role_change": "{target} becomes {value}",
    "game_end": "The game ends: {value} wins",
    "quest": "Quest: {value}",
    "ballot_result": "Result of the vote: {value}",
    "party_unopposed": "The party goes without a vote",
}


def of_vote(row: Json) -> str:
    target, choice = row["target"], row["choice"]
    if choice == NO_VOTE:
        return "has no vote"
    if target is None:
        words = f"votes {choice}" if choice in ("yes", "no") else f"answers {choice}"
    else:
        words = f"votes against {target}" if choice is None else f"votes {choice} on eliminating {target}"
    return words + " (cast by the engine)" * bool(row["automatic"])


def of_proposal(row: Json) -> str:
    return f"{'nominates' if row['kind'] == 'nomination' else 'proposes'} {', '.join(row['members'] or ['nobody'])}"


def of_event(row: Json) -> str:
    kind, given = row["kind"], {name: row[name] for name in ("target", "value") if row[name] is not None}
    if kind == "death":
        return f"{row['target']} {_DEATHS.get(row['value'] or 'unknown', 'dies ({})'.format(row['value']))}"
    if kind == "ruling" and {"question", "choice"} <= {*(ruled := json.loads(row["detail"] or "{}"))}:
        return f"The Storyteller rules: {ruled['question']} {ruled['choice']}."
    if row["text"] and kind in ("announcement", "information"):
        return ""
    form = "Result of the vote on {target}: {value}" if kind == "ballot_result" and row["target"] else None
    try:
        words = (form or _EVENTS[kind]).format(**given)
    except KeyError:
        words = ": ".join(part.replace("_", " ") for part in (kind, *given.values()))
    detail = _details(row["detail"])
    return f"{words} ({detail})" if detail else words


def of_tally(votes: Iterable[Json], *, whole: bool) -> str:
    """The result of a ballot for which the log gives none.

    >>> of_tally([{"choice": answer, "target": None} for answer in "ABB"], whole=True)
    'Result of the vote: B (2), A (1)'
    """
    tally = Counter(" on ".join(filter(None, (vote["choice"], vote["target"]))) or NO_VOTE for vote in votes)
    if not tally:
        return "The vote closes"
    counts = listed([f"{option} ({count})" for option, count in tally.most_common()], _MOST_OPTIONS)
    return f"Result of the vote: {counts}" if whole else f"The vote closes. Seen in this view: {counts}"


def of_beliefs(kind: str, beliefs: Sequence[Json]) -> str:
    """One player's beliefs of a kind at a moment. The last about each player holds. Numbers are the log's scores.

    >>> of_beliefs("role", [{"about": name, "value": "evil", "score": 80.0} for name in ("Al", "Bo")])
    'takes for evil: Al (80), Bo (80)'
    """
    groups: dict[str | None, list[str]] = {}
    latest = {belief["about"]: belief for belief in beliefs}
    for belief in sorted(latest.values(), key=lambda belief: -(belief["score"] or 0)):
        score = "" if belief["score"] is None else f" ({belief['score']:g})"
        groups.setdefault(belief["value"], []).append(f"{belief['about'] or 'nobody'}{score}")
    opening = {"suspicion": "suspects", "role": "takes for", "attitude_to_me": "reads others' attitude as"}
    parts = (f"{f'{value}: ' if value else ''}{', '.join(names)}" for value, names in groups.items())
    return f"{opening.get(kind) or kind.replace('_', ' ')} {'; '.join(parts)}"


def listed(names: Sequence[str], most: int = _MOST_NAMES) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _details(detail: str | None) -> str:
    facts = json.loads(detail or "{}")
    if not isinstance(facts, dict):
        return _plain(facts)
    stated = {name: value for name, value in facts.items() if value not in (None, [], {})}
    return "; ".join(f"{name.replace('_', ' ')}: {_plain(value)}" for name, value in stated.items())


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plain(inner)}" for name, inner in value.items())
    return ", ".join(map(_plain, value)) if isinstance(value, list) else str(value)


def claim_sources(sources: Sequence[str], *, has_labels: bool) -> str:
    """Who found a game's false claims. With no source attached, it was the offline detector.

    >>> claim_sources(["correction", "llm:big"], has_labels=False)
    'Source: your corrections; the model big, as judge.'
    """
    named = [
        f"the model {source.removeprefix('llm:')}, as judge"
        if source.startswith("llm:")
        else _SOURCES.get(source, source)
        for source in sources or ["offline"]
    ]
    better = " This game has model labels, which find more: open it with labels=True or --labels." * has_labels
    return f"Source: {'; '.join(named)}.{better}"
