"""OpenAI's completions and Responses items, and the runs of its Agents SDK."""

import re
from typing import Any

from turncoat.io import nested, replies
from turncoat.io.columns import ColumnMap
from turncoat.io.frameworks.message import PRIVATE_ROLES, TEXTS, Message, rewritten
from turncoat.io.sheet import Sheet, as_text

TYPES = r"reasoning|compaction|item_reference|mcp_\w+|\w+_call(_output)?|tool_search_output"
_NOT_TALK = re.compile(TYPES)
_DETAILS = (
    "type",
    "name",
    "call_id",
    "arguments",
    "input",
    "output",
    "action",
    "queries",
    "results",
    "code",
    "outputs",
)
_BOOKKEEPING = ("status", "encrypted_content", "provider_data", "annotations")


def runs(sheet: Sheet) -> tuple[Sheet, ColumnMap] | None:
    if "generated_items" in sheet.frame:
        return rewritten(sheet, lambda cells: [_run(cells)]), {}
    if "object" in sheet.frame and "output" in sheet.frame and (sheet.frame["object"] == "response").all():
        return rewritten(sheet, lambda cells: [_response(cells)]), {}
    return None


def _run(state: dict[str, str]) -> dict[str, Any]:
    """A handoff's filter can cut ``generated_items``, but not ``session_items``."""
    task = state.get("original_input")
    given = items if isinstance(items := nested.parsed(task), list) else [{"role": "user", "content": task}]
    made = nested.parsed(state.get("session_items")) or nested.parsed(state.get("generated_items")) or []
    facts = {key: state[key] for key in ("game", "id", "truth", "question") if key in state}
    return facts | {"messages": [*given, *made]}


def _response(cells: dict[str, str]) -> dict[str, Any]:
    return {"id": cells.get("id"), "model": cells.get("model"), "messages": cells.get("output")}


def opened(sheet: Sheet) -> Sheet:
    is_completion = nested.holds(sheet, "choices", r"""["']message["']:""") and "content" not in sheet.frame
    is_wrapped = all(nested.holds(sheet, "message", rf"""^\{{.*["']{key}["']:""") for key in ("role", "content"))
    if is_wrapped and not any(key in sheet.frame for key in TEXTS):
        return rewritten(sheet, lambda cells: [_unwrapped(cells)])
    return rewritten(sheet, lambda cells: [_fields(cells)]) if is_completion or "raw_item" in sheet.frame else sheet


def _unwrapped(cells: dict[str, str]) -> dict[str, Any]:
    """A role beside the message is one in the game, and gives way only to a role that makes the message private."""
    message = nested.record(cells.get("message")) or {"content": cells.get("message")}
    return message | cells | ({"role": message["role"]} if message.get("role") in PRIVATE_ROLES else {})


def _fields(cells: dict[str, str]) -> dict[str, Any]:
    if "raw_item" in cells:
        item, agent = nested.record(cells.pop("raw_item")), nested.at_path(cells.get("agent"), "name")
        facts = {key: value for key, value in cells.items() if not re.match(r"tool_|description|\w*agent$", key)}
        return facts | item | {"speaker": agent}
    if isinstance(message := nested.at_path(cells.get("choices"), "0.message"), dict):
        return {key: value for key, value in cells.items() if key != "choices"} | message
    return cells


def amend(messages: list[Message]) -> None:
    """A list of items names an agent only when the run is handed to it."""
    if not any(_is_item(message) for message in messages):
        return
    agent, handoffs, last_talk = None, set(), None
    for message in messages:
        cells, kind = message.cells, message.cells.get("type", "")
        message.is_typed = True
        if cells.get("phase") in ("commentary", "final_answer"):
            del cells["phase"]
        if _NOT_TALK.fullmatch(kind) and not message.role:
            message.role = "tool" if kind.endswith("output") else "assistant"
            if kind == "reasoning":
                message.thought = replies.joined(
                    replies.thought_in(nested.parsed(cells.pop("summary", ""))), message.said
                )
                message.said = ""
            if cells.get("name", "").startswith("transfer_to_"):
                handoffs.add(cells.get("call_id"))
            elif kind.endswith("output") and cells.get("call_id") in handoffs:
                agent = as_text(nested.record(cells.get("output")).get("assistant")) or agent
            elif kind.endswith("_call") and last_talk:
                last_talk.awaits_tool = True
            message.hide(*(() if message.thought else _DETAILS))
        if message.role == "assistant":
            message.name = message.name or agent
        last_talk = message if message.is_talk else last_talk
        for key in _BOOKKEEPING:
            cells.pop(key, None)


def _is_item(message: Message) -> bool:
    kind = message.cells.get("type", "")
    return bool(_NOT_TALK.fullmatch(kind) and not message.role) or (kind == "message" and message.role == "assistant")
