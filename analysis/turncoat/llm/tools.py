"""Tool calls. A call is read as the JSON object that a model without tools is asked for, so both are checked alike."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

#: The key of that object which names the tool.
ACTION = "action"


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Mapping[str, Any]


def offered(tools: Sequence[Tool]) -> dict[str, Any]:
    """The part of a request that offers them."""
    return {"tools": [{"type": "function", "function": tool._asdict()} for tool in tools], "tool_choice": "required"}


def as_answer(calls: Sequence[Mapping[str, Any]]) -> str:
    """The first call. Arguments that are no JSON object stay as they came, and fail any schema.

    >>> as_answer([{"function": {"name": "vote", "arguments": '{"target": "yes"}'}}])
    '{"target": "yes", "action": "vote"}'
    """
    call = calls[0]["function"]
    arguments: Any = call.get("arguments") or {}
    with suppress(TypeError, ValueError, RecursionError):
        arguments = json.loads(arguments)
    answer = arguments if isinstance(arguments, dict) else {"unreadable_arguments": arguments}
    return json.dumps(answer | {ACTION: call["name"]}, ensure_ascii=False)
