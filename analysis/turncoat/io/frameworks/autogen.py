"""AutoGen: the chat histories of 0.2, and the messages and saved states of AgentChat."""

import re
from typing import Any

from turncoat.io import nested, replies
from turncoat.io.columns import ColumnMap, plain
from turncoat.io.frameworks.message import Message, rewritten
from turncoat.io.sheet import Sheet

CHAT_TYPES = r"(Text|MultiModal|ToolCallSummary|Handoff|Assistant)Message|StructuredMessage\[.*|ToolCall\w+Event"
_TYPE = re.compile(r"[A-Z]\w*(Message|Event)(\[.*\])?")
_NOT_TALK = re.compile(r"\w*Event|(ToolCallSummary|Handoff|Stop|System|FunctionExecutionResult)Message")
_HOSTS = ("userproxy", "userproxyagent", "chatmanager")
_CODE_OUTPUT = re.compile(r"exitcode: -?\d+ \(execution (succeeded|failed)\)")


def runs(sheet: Sheet) -> tuple[Sheet, ColumnMap] | None:
    if not any(key in sheet.frame for key in ("agent_states", "llm_context", "message_thread")):
        return None
    return rewritten(sheet, lambda cells: [_conversation(cells)]), {}


def _conversation(state: dict[str, str]) -> dict[str, Any]:
    """A team's manager keeps the whole thread. Its agents' contexts only repeat it."""
    threads = [nested.at_path(own, "message_thread") for own in nested.record(state.pop("agent_states", "")).values()]
    threads += [
        nested.parsed(state.pop("message_thread", "")),
        nested.at_path(state.pop("llm_context", ""), "messages"),
    ]
    facts = {key: value for key, value in state.items() if key not in ("type", "version")}
    return facts | {"messages": next(filter(None, threads), None)}


def amend(messages: list[Message]) -> None:
    for message in messages:
        kind = message.cells.get("type", "")
        if _TYPE.fullmatch(kind) and not message.role:
            _amend_typed(message, kind)
        if _CODE_OUTPUT.match(message.said):
            message.is_hidden = True
        elif message.is_talk and (plain(message.name or "") in _HOSTS or (message.name == "user" and not message.role)):
            # A proxy with nothing to add replies with an empty message.
            message.is_task, message.is_hidden = bool(message.said), not message.said


def _amend_typed(message: Message, kind: str) -> None:
    content = nested.parsed(message.said)
    message.is_typed = True
    message.cells.pop("format_string", None)
    if kind == "ThoughtEvent":
        message.thought, message.said, message.is_hidden = message.said, "", True
    elif _NOT_TALK.fullmatch(kind) or (kind == "AssistantMessage" and nested.at_path(content, "0.arguments")):
        message.hide("target", "context", "result", "results", "code_blocks")
    elif isinstance(content, list) and kind in ("MultiModalMessage", "UserMessage"):
        message.said = replies.joined(*(part if isinstance(part, str) else "[image]" for part in content))
