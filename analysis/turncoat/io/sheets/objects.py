"""JSON: an object on each line, a list of objects, or one object that holds the rows."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from turncoat.io.faults import LogError
from turncoat.io.frameworks import histories
from turncoat.io.frameworks.message import LISTS
from turncoat.io.logfile import LogFile, parsed_line
from turncoat.io.sheet import Origin, Place, Sheet, from_objects

_WRAPPERS = ("data", "rows", "records", "games", "debates")


def recognises(log: LogFile) -> bool:
    is_named = log.name.suffix.lower() in (".jsonl", ".ndjson") and "\n{" in log.head
    return is_named or bool(re.match(r"\{|\[\s*([\[{\]]|$)", log.head))


def read(log: LogFile) -> Sheet:
    first, _, rest = log.text.lstrip().partition("\n")
    is_whole = parsed_line(first) is not None
    if rest.strip() and (is_whole or re.search(r"^\{.*\}\s*$", rest[:200_000], re.MULTILINE)) and not _is_list(log):
        return from_objects(log.origin, _objects(log.origin, log.values()), 1)
    return from_value(log.origin, log.document(), 1)


def _is_list(log: LogFile) -> bool:
    """A list with one object to a line, as people often write it."""
    return bool(re.match(r"\[\s*\n|\[\{.*\},\s*\n", log.head))


def from_value(origin: Origin, document: Any, place: int | None = None) -> Sheet:
    """The rows of parsed JSON, or of the like in Python."""
    if histories.is_one_debate(document):
        document = [{"agents": document}]
    if isinstance(document, dict):
        document = _unwrapped(document)
    return from_objects(origin, _objects(origin, enumerate(document, start=1)), place)


def _unwrapped(document: dict[str, Any]) -> list[Any]:
    values = list(document.values())
    if not values or any(isinstance(document.get(key), list) for key in LISTS):
        return [document]
    if debates := histories.by_question(document):
        return debates
    if len(values) == 1 and next(iter(document)) in _WRAPPERS and isinstance(values[0], list):
        return values[0]
    if all(isinstance(value, list) and all(isinstance(item, dict) for item in value) for value in values):
        return [{"game": game, "messages": messages} for game, messages in document.items()]
    if all(isinstance(value, dict) and any(key in value for key in LISTS) for value in values):
        return [{"game": game} | value for game, value in document.items()]
    # By columns, as pandas writes JSON by default.
    if all(isinstance(value, dict) and value and value.keys() == values[0].keys() for value in values):
        return [{column: cells[row] for column, cells in document.items()} for row in values[0]]
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]


def _objects(origin: Origin, items: Iterable[tuple[int, Any]]) -> Iterator[tuple[Place, dict[str, Any]]]:
    for number, item in items:
        if isinstance(item, dict):
            # Most rows are told from debates by question at their first value.
            debates = histories.by_question(item) if isinstance(next(iter(item.values()), None), list) else None
            if debates and len(debates) > 1:
                yield from ((f"{number}/{n}", debate) for n, debate in enumerate(debates, start=1))
            else:
                yield number, debates[0] if debates else item
        elif debate := histories.from_pair(item):
            yield number, debate
        elif isinstance(item, list) and item and isinstance(item[0], dict):
            yield number, {"messages": item}
        elif number == 1 and isinstance(item, list) and [*map(type, item[:2])] == [int, str]:
            reason = "TextArena's state.logs do not say who heard what. Record each observation and action instead."
            raise LogError(origin.source, reason)
        else:
            origin.issue("error", "Item skipped: not a JSON object.", number)
