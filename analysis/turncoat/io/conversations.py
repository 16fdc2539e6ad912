"""Rows that each hold a whole conversation become a row for each message."""

from collections.abc import Iterator
from typing import Any

from turncoat.io import nested
from turncoat.io.columns import find
from turncoat.io.frameworks.message import GAME_IDS, LISTS, ROLES, SPEAKERS, TEXTS
from turncoat.io.sheet import Place, Sheet, from_objects

_MESSAGES = r"""^\[\s*(\{|[\[(]\s*["'](user|human|system)["'])"""
_CHAT = r"""^\[\s*\{("(role|name|source|speaker|agent|type)": .*"(content|text)":|"content": .*"(role|source|type)":)"""


def list_column(sheet: Sheet, *, maps_text: bool) -> str | None:
    """The column in which each row holds a whole conversation. Under an unusual name, it must be the only such."""
    if "speaker" in sheet.frame and "text" in sheet.frame:
        return None
    names = filter(None, (find(name, sheet.frame.columns) for name in LISTS))
    if known := next((name for name in names if nested.holds(sheet, name, _MESSAGES)), None):
        return known
    if any(key in sheet.frame for key in (*TEXTS, "observation", "observations")) or maps_text:
        return None
    others = [name for name in sheet.frame.columns if nested.holds(sheet, name, _CHAT)]
    return others[0] if len(others) == 1 else None


def unnested(sheet: Sheet, column: str, own_id: str | None) -> Sheet:
    """A row for each message, which also gets the other fields of its conversation. ``own_id`` may name one."""
    id_keys = (find(own_id, sheet.frame.columns) or "",) if own_id else (*GAME_IDS, "id")

    def messages() -> Iterator[tuple[Place, dict[str, Any]]]:
        for place, facts in sheet.objects():
            items = nested.parsed(facts.pop(column, ""))
            if not isinstance(items, list) or not items:
                sheet.origin.issue("error", f"Conversation skipped: {column} is not a list of messages.", place)
                continue
            alone = sheet.frame.height == 1
            id_key = next((key for key in id_keys if key in facts), "")
            game = facts.get(id_key, sheet.origin.name if alone else f"{sheet.origin.name}:{place}")
            facts.pop(id_key, None)
            named = {id_key if own_id and id_key else "game": game}
            if (first := places.setdefault(game, place)) != place:
                sheet.origin.issue(
                    "error", f"Conversation skipped: the one at {first} has the id {game!r:.40} too.", place
                )
                continue
            # These would be taken for a message's own speaker or text.
            facts = {f"conversation_{key}" if key in (*SPEAKERS, *TEXTS) else key: facts[key] for key in facts}
            for number, item in enumerate(items, start=1):
                at = number if alone else f"{place}/{number}"
                if isinstance(item, list | tuple) and len(item) == 2 and item[0] in ROLES:
                    item = {"role": item[0], "content": item[1]}  # LangChain's short form
                if isinstance(item, dict):
                    own = {key: value for key, value in item.items() if value is not None}
                    yield at, named | facts | own
                else:
                    sheet.origin.issue("error", "Message skipped: not a JSON object.", at)
                    yield at, named

    places: dict[str, Place] = {}
    return from_objects(sheet.origin, messages(), sheet.header_place)
