"""LangChain's messages, from ``model_dump``, ``messages_to_dict`` or ``dumpd``, and LangGraph's states and streams."""

import re
from collections.abc import Iterator
from typing import Any

from turncoat.io import nested, replies
from turncoat.io.columns import ColumnMap
from turncoat.io.faults import LogError
from turncoat.io.frameworks.message import PRIVATE_ROLES, Message, rewritten
from turncoat.io.sheet import Sheet, as_text, from_objects

TYPES = r"ai|tool|AIMessage(Chunk)?"
_TYPE = re.compile(r"(human|ai|system|tool|function|remove)(?:message(?:chunk)?)?", re.IGNORECASE)
_IN_MESSAGES = r"""["'](additional_kwargs|lc)["']:"""
_STATE = r"""^\{.*["']messages["']:\s*[\[{]"""
# A state has only the last value of these, which does not hold for its earlier messages.
_MOMENTARY = ("round", "phase", "kind", "target", "choice", "ballot", "eliminated", "audience", "role", "thought")
_BOOKKEEPING = ("usage_metadata", "example", "artifact", "tool_call_chunks", "chunk_position")


def has_fields(sheet: Sheet) -> bool:
    return any(key in sheet.frame for key in ("additional_kwargs", "response_metadata", "tool_call_id"))


def runs(sheet: Sheet) -> tuple[Sheet, ColumnMap] | None:
    frame = sheet.frame
    if nested.holds(sheet, "messages", r"""^\["content=.* additional_kwargs="""):
        reason = "LangChain's messages were saved as strings, which lose who wrote them. Save dumpd(state) instead."
        raise LogError(sheet.origin.source, reason, sheet.header_place)
    if "messages" not in frame:
        if key := next((key for key in ("values", "channel_values") if nested.holds(sheet, key, _STATE)), None):
            sheet = rewritten(sheet, lambda cells: [_saved_state(cells, key)])
        elif _is_stream(sheet):
            messages = [message for _, cells in sheet.objects() for message in _updates(cells)]
            return from_objects(sheet.origin, [(1, {"messages": messages})], sheet.header_place), {}
    if not nested.holds(sheet, "messages", _IN_MESSAGES):
        return None if sheet.frame is frame else (sheet, {})
    sheet = _last_state(sheet)
    final = {key: f"final_{key}" for key in _MOMENTARY if key in sheet.frame and f"final_{key}" not in sheet.frame}
    return sheet.with_frame(sheet.frame.rename(final)), {}


def _saved_state(cells: dict[str, str], key: str) -> dict[str, Any]:
    return {"id": cells.get("thread_id")} | nested.record(cells.get(key))


def _is_stream(sheet: Sheet) -> bool:
    """``stream_mode="updates"`` gives a row for each step, with what a node changed under the node's name."""
    columns = [column.drop_nulls() for column in sheet.frame]
    are_records = all(column.str.starts_with("{").all() or column.name.startswith("__") for column in columns)
    is_one_to_a_row = sum(map(len, columns)) <= sheet.frame.height
    return are_records and is_one_to_a_row and any(column.str.contains(_STATE).any() for column in columns)


def _updates(cells: dict[str, str]) -> Iterator[Any]:
    for node, cell in cells.items():
        update = nested.record(cell)
        added = update.pop("messages", None) or []
        for message in added if isinstance(added, list) else [added]:
            fields = _fields(message) if isinstance(message, dict) else {}
            is_reply = fields.get("type") == "ai" or fields.get("role") == "assistant"
            yield fields | {"name": fields.get("name") or node} if is_reply else message
        if update or not added:
            yield {"role": "system", "name": node, "content": as_text(update) if update else cell}


def _last_state(sheet: Sheet) -> Sheet:
    """``stream_mode="values"`` and a thread's history repeat the whole state at each step."""
    cells = sheet.frame["messages"]
    longest = cells.str.len_bytes().arg_max() or 0
    starts = (cell.removesuffix("]") for cell in cells.drop_nulls())
    if cells.n_unique() < 2 or not all(map(cells[longest].startswith, starts)):
        return sheet
    place = sheet.places[longest]
    sheet.origin.issue("note", "These are the states of one run, so only the fullest is read.", place)
    return Sheet(sheet.origin, sheet.frame[longest], [place], sheet.header_place)


def opened(sheet: Sheet) -> Sheet:
    is_dumped = "lc" in sheet.frame and "kwargs" in sheet.frame
    if not (is_dumped or ("type" in sheet.frame and nested.holds(sheet, "data", r"""["']content["']:"""))):
        return sheet
    return rewritten(sheet, lambda cells: [_fields(cells)])


def _fields(message: dict[str, Any]) -> dict[str, Any]:
    key = "kwargs" if "lc" in message else "data"
    inner = nested.record(as_text(message.get(key)))
    if "content" not in inner:
        return message
    # Early versions of dumpd give the type only as the name of the class.
    kind = nested.at_path(message, "id.-1") if key == "kwargs" else message.get("type")
    outer = {name: value for name, value in message.items() if name not in (key, "lc", "id")}
    return outer | {"type": kind} | {name: value for name, value in inner.items() if value is not None}


def amend(messages: list[Message]) -> None:
    for message in messages:
        cells = message.cells
        kind = _TYPE.fullmatch(cells.get("type", ""))
        extra, about = (nested.record(cells.pop(key, None)) for key in ("additional_kwargs", "response_metadata"))
        if not kind or message.role:
            continue
        message.role, message.is_typed = {"ai": "assistant"}.get(kind[1].lower(), kind[1].lower()), True
        message.is_hidden = message.role in (*PRIVATE_ROLES, "remove") or "__is_handoff_back" in about
        message.name = message.name or as_text(extra.get("name"))
        thoughts = (replies.thought_in(extra.get(key)) for key in ("reasoning_content", "reasoning"))
        message.thought = message.thought or replies.joined(*thoughts)
        message.traffic = message.traffic or as_text(extra.get("tool_calls") or extra.get("function_call") or "") or ""
        if isinstance(parts := nested.parsed(message.said), list) and all(isinstance(part, str) for part in parts):
            message.said = replies.joined(*parts)
        if model := as_text(about.get("model_name") or about.get("model")):
            cells.setdefault("model", model)
        if message.is_hidden:
            message.hide("artifact")
            cells.pop("status", None)
        for key in _BOOKKEEPING:
            cells.pop(key, None)
