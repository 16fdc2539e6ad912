"""CrewAI: the log that ``output_log_file`` names, as JSON or as text, and the output of a crew or its tasks."""

import re
from collections.abc import Iterator
from typing import Any

from turncoat.io import nested, replies
from turncoat.io.columns import ColumnMap
from turncoat.io.frameworks.message import rewritten
from turncoat.io.logfile import LogFile
from turncoat.io.sheet import Place, Sheet, from_objects

_START = re.compile(r'^(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d): (?=task(?:_name)?=")', re.MULTILINE)
_ENTRY = re.compile(
    r'(?:task_name="(?P<task_name>.*?)", )?task="(?P<task>.*?)", agent="(?P<agent>.*?)", '
    r'status="(?P<status>\w+)"(?:, output="(?P<output>.*))?"?\s*',
    re.DOTALL,
)


def is_text_log(log: LogFile) -> bool:
    return bool(_START.match(log.head))


def from_text_log(log: LogFile) -> Sheet:
    """CrewAI escapes nothing, so an entry runs to the next line that starts one."""

    def entries() -> Iterator[tuple[Place, dict[str, Any]]]:
        before, *pieces = _START.split(log.text)
        line = before.count("\n") + 1
        for time, piece in zip(pieces[::2], pieces[1::2], strict=True):
            if (whole := piece.rstrip()).endswith('"') and (entry := _ENTRY.fullmatch(whole)):
                yield line, {"timestamp": time} | entry.groupdict() | {"output": (entry["output"] or "")[:-1]}
            else:
                log.issue("error", "Entry skipped: it is not whole. Was it cut short?", line)
            line += piece.count("\n")

    return from_objects(log.origin, entries(), 1)


def runs(sheet: Sheet) -> tuple[Sheet, ColumnMap] | None:
    names = set(sheet.frame.columns)
    absent: ColumnMap = {name: None for name in ("game", "round") if name not in names}
    if {"agent", "status", "output"} <= names and ("task" in names or "started" in sheet.frame["status"]):
        return rewritten(sheet, lambda cells: [_entry(cells)]), {**absent, "speaker": "agent", "text": "output"}
    if {"agent", "raw", "description"} <= names:
        return rewritten(sheet, lambda cells: [_task(cells)]), absent
    if "tasks_output" in names:
        return rewritten(sheet, lambda cells: [_crew(cells)]), {}
    return None


def _entry(cells: dict[str, str]) -> dict[str, Any]:
    """Only the agent is given its task, so the entry that starts one is in no view."""
    cells = {"time": cells.get("timestamp", "")} | cells
    if cells.get("status") != "completed" and "output" not in cells:
        return cells | {"kind": "note", "output": cells.get("task")}
    return cells | {"output": _tagged(cells.get("output"))}


def _crew(cells: dict[str, str]) -> dict[str, Any]:
    facts = {key: cells[key] for key in cells.keys() - {"raw", "pydantic", "json_dict", "tasks_output"}}
    return dict(sorted(facts.items())) | {"messages": [*map(_task, nested.parsed(cells.get("tasks_output")) or [])]}


def _task(task: dict[str, Any]) -> dict[str, Any]:
    """``messages`` holds the agent's prompts and tool calls. As a column, they reach no view."""
    facts = {key: task[key] for key in ("game", "round", "truth", "question") if key in task}
    own = {"task": task.get("description"), "prompts": task.get("messages") or None}
    return facts | own | {"speaker": task.get("agent"), "text": _tagged(task.get("raw"))}


def _tagged(output: Any) -> Any:
    """An agent's working can end up in its output, before the final answer."""
    answer, working = replies.split_working(output) if isinstance(output, str) else (output, "")
    return f"<think>{working}</think>{answer}" if working else output
