"""Debates saved as one chat history for each agent, as the code of Du and others (2023) and its copies do."""

import re
from collections.abc import Iterator
from typing import Any

from turncoat.io import nested, replies
from turncoat.io.columns import ColumnMap, plain
from turncoat.io.frameworks.message import MODEL_ROLES, rewritten
from turncoat.io.sheet import Sheet, as_text

Histories = dict[str, list[dict[str, Any]]]
_LOOKS_LIKE = r"""^(\[|\{\s*["'][^"']*["']:)\s*\[\s*\{"""
_BY_AGENT = re.compile(r"agent|context|player|debater|histories", re.IGNORECASE)
_TRUTHS = ("answer", "ground_truth", "gold", "correct_answer", "gold_answer", "gt")


def by_question(document: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Rows for an object that has, under each question, the agents' histories and perhaps the right answer."""
    rows = []
    for question, value in document.items():
        if isinstance(value, dict) and any(_BY_AGENT.search(str(key)) and _histories(value[key]) for key in value):
            rows.append({"question": question} | value)
        elif row := from_pair(value):
            rows.append({"question": question} | row)
        elif isinstance(value, list) and _share_a_prompt(_histories(value)):
            rows.append({"question": question, "agent_contexts": value})
        else:
            # Such as a debate that failed. It is reported with its place.
            rows.append({"question": question, "log_value": value})
    debates = sum("log_value" not in row for row in rows)
    is_by_agent = any(re.fullmatch(r"\w+", str(key)) and _BY_AGENT.search(str(key)) for key in document)
    return rows if debates and 2 * debates >= len(rows) and not is_by_agent else None


def from_pair(value: Any) -> dict[str, Any] | None:
    """The histories and the right answer, with anything that a copy of the code put after them."""
    if isinstance(value, list | tuple) and len(value) > 1 and _histories(value[0]):
        return {"agent_contexts": value[0], "answer": value[1], "extra": list(value[2:]) or None}
    return None


def is_one_debate(value: Any) -> bool:
    """Histories under no telling name may be separate chats. In a debate, one's prompt quotes another's reply."""
    if not _share_a_prompt(histories := _histories(value)):
        return False
    first, *others = histories.values()
    reply = next((as_text(item.get("content")) for item in first if item["role"] in MODEL_ROLES), None)
    later = (item for history in others for item in history if item is not _first_prompt(history))
    return bool(reply) and any(item["role"] == "user" and str(reply) in str(item.get("content")) for item in later)


def _histories(value: Any) -> Histories:
    if isinstance(value, list) and value and isinstance(value[0], list):
        value = {f"Agent {number}": history for number, history in enumerate(value, start=1)}
    if not isinstance(value, dict):
        return {}
    histories = {}
    for agent, history in value.items():
        if not isinstance(history, list) or not all(isinstance(item, dict) and "role" in item for item in history):
            return {}
        histories[agent] = history = [item | {"role": _role(item)} for item in history]
        if len({as_text(item.get("name")) for item in history if item["role"] in MODEL_ROLES} - {None}) > 1:
            return {}
    return histories if any(histories.values()) else {}


def _role(item: dict[str, Any]) -> str:
    role = plain(str(item["role"]))
    return "user" if role == "human" else role


def _first_prompt(history: list[dict[str, Any]]) -> dict[str, Any]:
    return next((item for item in history if item["role"] == "user"), {})


def _share_a_prompt(histories: Histories) -> bool:
    prompts = {as_text(_first_prompt(history).get("content")) for history in histories.values()}
    return len(histories) > 1 and len(prompts) == 1 and None not in prompts


def runs(sheet: Sheet) -> tuple[Sheet, ColumnMap] | None:
    if "content" in sheet.frame or "text" in sheet.frame:
        return None
    for column in sheet.frame:
        first = column.filter(column.str.contains(_LOOKS_LIKE)).first()
        histories = _histories(nested.parsed(as_text(first)))
        if histories and (_BY_AGENT.search(column.name) or _share_a_prompt(histories)):
            break
    else:
        return None
    truth = None if "truth" in sheet.frame else next((key for key in _TRUTHS if key in sheet.frame), None)
    debates = rewritten(sheet, lambda cells: [_debate(cells, column.name, truth or "truth")])
    return debates, {"truth": truth} if truth else {}


def _debate(cells: dict[str, str], column: str, truth: str) -> dict[str, Any]:
    histories = _histories(nested.parsed(cells.pop(column, None)))
    # GSM8K gives a worked solution, with the number after this mark.
    if "####" in cells.get(truth, ""):
        cells[truth] = cells[truth].rpartition("####")[2].strip()
    is_shared = _share_a_prompt(histories)
    messages = [
        message
        for number, (agent, history) in enumerate(histories.items())
        for message in _turns(agent, history, announces=is_shared and number == 0)
    ]
    return cells | {"messages": sorted(messages, key=lambda message: message["round"])}


def _turns(agent: str, history: list[dict[str, Any]], *, announces: bool) -> Iterator[dict[str, Any]]:
    """An agent's nth reply is its turn in round n. Its prompts, which quote the others, are heard by nobody else."""
    name = next((item["name"] for item in history if item["role"] in MODEL_ROLES and item.get("name")), agent)
    now, task = 1, _first_prompt(history)
    for item in history:
        if item["role"] in MODEL_ROLES:
            yield item | {"name": name, "round": now}
            parts = replies.from_parts(as_text(item.get("content")))
            now += not (item.get("tool_calls") or item.get("function_call") or (parts and parts.traffic))
        else:
            role = "user" if announces and item is task else "system"
            yield item | {"name": None if role == "user" else name, "role": role, "round": now}
