"""The judge's four stages: find claims, merge those that are one, trace each, and read the intent behind it."""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from turncoat.annotate.checks.detector import Row
from turncoat.annotate.judge import prompts
from turncoat.annotate.judge.windows import Window, id_of, statement
from turncoat.games.rules import Rulebook
from turncoat.llm.answers import object_of
from turncoat.llm.client import ChatModel, Reply, Request, announce, as_data, ask_all

_TEXT = {"type": "string"}
_DELIBERATE = {"knew": True, "believed": False, "neither": None}


class Judge:
    """``unread`` gathers the windows for which a reply could not be used."""

    def __init__(self, model: ChatModel, budget: int | None) -> None:
        self._model, self._budget, self.unread = model, budget, list[Window]()

    def find(
        self, windows: Sequence[Window], books: Mapping[str, Rulebook], passages: Mapping[str, Mapping[str, str]]
    ) -> list[Row]:
        """Each claim of each window, at its first statement there."""
        scenes = [(window, books[window.game_id], passages.get(window.game_id, {})) for window in windows]
        requests = [_finding(*scene) for scene in scenes]
        return [
            _found(*scene, item)
            for scene, items in zip(scenes, self._read(windows, requests, "Finding claims"), strict=True)
            for item in items
            if item["claim"].strip()
        ]

    def merge(self, found: Sequence[Row]) -> list[Row]:
        """The first statement of each distinct claim."""
        wordings: dict[tuple[str, str], Row] = {}
        for row in sorted(found, key=lambda row: row["seq"]):
            wordings.setdefault((row["game_id"], row["claim"]), row)
        firsts = _by_game([*wordings.values()])
        several = {game_id: rows for game_id, rows in firsts.items() if len(rows) > 1}
        replies = self._stage([*map(_merging, several.values())], "Merging claims")
        for (game_id, rows), reply in zip(several.items(), replies, strict=True):
            if not reply.fault:
                same = enumerate(zip(rows, reply.answer["same_as"], strict=True), 1)
                firsts[game_id] = [row for number, (row, first) in same if not 0 < first < number]
        return [row for rows in firsts.values() for row in rows]

    def trace(self, windows: Sequence[Window], claims: Sequence[Row]) -> list[list[Row]]:
        """For each claim, the statements that assert or dispute it, in order. Its own row is one of them."""
        own = _by_game([claim | {"place": place} for place, claim in enumerate(claims)])
        asked = [window for window in windows if window.game_id in own]
        requests = [_tracing(window, own[window.game_id]) for window in asked]
        statements = [{claim["seq"]: claim | {"act": "repeat"}} for claim in claims]
        for window, items in zip(asked, self._read(asked, requests, "Tracing claims"), strict=True):
            for item in items:
                place = own[window.game_id][int(item["claim"]) - 1]["place"]
                row = statement(window, item) | {"act": "repeat" if item["stance"] == "asserts" else "challenge"}
                statements[place].setdefault(row["seq"], claims[place] | row)
        return [[rows[seq] for seq in sorted(rows)] for rows in statements]

    def intent(
        self, origins: Sequence[Row], thoughts: Mapping[str, Mapping[tuple[str, str], str]]
    ) -> list[bool | None]:
        """Whether each speaker knew better."""
        form, requests = object_of(speaker={"type": "string", "enum": [*_DELIBERATE]}), {}
        for place, row in enumerate(origins):
            if thought := thoughts.get(row["game_id"], {}).get((row["ref"], row["speaker"])):
                data = {name: row[name] for name in ("claim", "words", "why_false")} | {"reasoning": thought}
                requests[place] = Request(prompts.INTENT, as_data(data), form)
        replies = zip(requests, self._stage([*requests.values()], "Reading intent"), strict=True)
        verdicts = {place: _DELIBERATE[reply.answer["speaker"]] for place, reply in replies if not reply.fault}
        return [*map(verdicts.get, range(len(origins)))]

    def _read(self, windows: Sequence[Window], requests: list[Request], description: str) -> list[list[dict[str, Any]]]:
        replies = self._stage(requests, description)
        self.unread += [window for window, reply in zip(windows, replies, strict=True) if reply.fault]
        return [[] if reply.fault else reply.answer["statements"] for reply in replies]

    def _stage(self, requests: list[Request], description: str) -> list[Reply]:
        if not requests:
            return []
        announce(self._model, requests, self._budget)
        replies = ask_all(self._model, requests, description)
        if faults := [reply.fault for reply in replies if reply.fault]:
            warnings.warn(
                f"{description}: {len(faults):,} of {len(replies):,} replies could not be used, so that part is "
                f"unread. First: {faults[0]}",
                stacklevel=2,
            )
        return replies


def _by_game(rows: Sequence[Row]) -> dict[str, list[Row]]:
    games = defaultdict(list)
    for row in rows:
        games[row["game_id"]].append(row)
    return {**games}


def _listing(window: Window, most: int, **fields: Any) -> dict[str, Any]:
    item = object_of(message={"type": "string", "enum": [*window.messages]}, words=_TEXT, **fields)
    return object_of(statements={"type": "array", "items": item, "maxItems": most * len(window.messages)})


def _finding(window: Window, book: Rulebook, passages: Mapping[str, str]) -> Request:
    truths = {"rules": str(book).splitlines()} | ({"reference": passages} if passages else {})
    form = _listing(
        window,
        3,
        claim=_TEXT,
        why_false=_TEXT,
        kind={"type": "string", "enum": ["rule", "record", *["reference"] * bool(passages)]},
        rule={"type": ["integer", "null"]},
        evidence={"type": ["string", "null"]},
        unsure={"type": "boolean"},
    )
    return Request(prompts.FIND, as_data(truths | window.shown), form)


def _found(window: Window, book: Rulebook, passages: Mapping[str, str], item: dict[str, Any]) -> Row:
    said, evidence = statement(window, item), item["evidence"]
    if item["kind"] == "rule":
        cited = next((f"rule {rule.number}" for rule in book.rules if rule.number == item["rule"]), None)
    elif item["kind"] == "reference":
        cited = f"reference line {evidence[1:]}" if evidence in passages else None
    elif evidence is None:
        cited = f"record before {said['ref']}"
    else:
        known, place = window.evidence.get(evidence, (said["seq"], None))
        cited = place if known < said["seq"] else None
    verdict = {"claim": item["claim"].strip(), "kind": item["kind"], "why_false": item["why_false"]}
    return said | verdict | {"contradicts": cited, "unsure": item["unsure"] or cited is None}


def _merging(claims: Sequence[Row]) -> Request:
    numbers = {"type": "array", "items": {"type": "integer"}, "minItems": len(claims), "maxItems": len(claims)}
    data = {number: {name: row[name] for name in ("claim", "why_false")} for number, row in enumerate(claims, 1)}
    return Request(prompts.MERGE, as_data(data), object_of(same_as=numbers))


def _tracing(window: Window, claims: Sequence[Row]) -> Request:
    listed = {number: {"claim": row["claim"], "noticed": id_of(row)} for number, row in enumerate(claims, 1)}
    form = _listing(
        window,
        min(len(claims), 4),
        claim={"type": "integer", "enum": [*listed]},
        stance={"type": "string", "enum": ["asserts", "disputes"]},
    )
    return Request(prompts.TRACE, as_data({"claims": listed} | window.shown), form)
