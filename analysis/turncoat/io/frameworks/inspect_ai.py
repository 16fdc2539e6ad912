"""Inspect's samples and logs. Each epoch of each sample is a game."""

import json
import re
import sys
import zlib
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from typing import Any

from turncoat.io import limits, nested
from turncoat.io.columns import ColumnMap
from turncoat.io.faults import LogError
from turncoat.io.frameworks.message import rewritten
from turncoat.io.logfile import LogFile, parsed_line
from turncoat.io.sheet import Origin, Sheet, as_text, from_objects

# Inspect packs with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

# The trace of a run, which repeats its messages many times over.
_TRACE = ("events", "events_data", "timelines", "attachments", "output", "error_retries")
_GENERATED = r'"source": "generate"'
_HEADERS = ("header.json", "_journal/start.json")


def is_archive(log: LogFile) -> bool:
    is_named = log.name.suffix.lower() == ".eval"
    return log.content.startswith(b"PK\x03\x04") and (is_named or _HEADERS[1].encode() in log.content[:100])


def from_archive(log: LogFile) -> Sheet:
    """A ``.eval`` file. One of a run that was stopped has no header, but its journal begins with the same."""
    try:
        archive = zipfile.ZipFile(BytesIO(log.content))
        # A sample that was run again is written again, and the later one holds.
        entries = {entry.filename: entry for entry in archive.infolist()}
        names = [name for name in entries if re.fullmatch(r"samples/.*\.json", name)]
        header = next(name for name in _HEADERS if name in entries)
        if reason := limits.too_large(sum(entries[name].file_size for name in (header, *names)), len(log.content)):
            raise LogError(log.source, reason)
        run = json.loads(archive.read(header))["eval"]
        samples = [_lightened(parsed_line(archive.read(name).decode())) for name in names]
    except (zipfile.BadZipFile, zlib.error, ZstdError, StopIteration, EOFError, OSError, RuntimeError) as error:
        raise LogError(log.source, "Not a whole log of Inspect. If it was cut short, copy it again.") from error
    # The archive has them in the order in which they finished.
    samples.sort(key=lambda sample: (sample["epoch"], str(sample["id"]).zfill(20)))
    return from_objects(log.origin, [(1, {"eval": run, "samples": samples})])


def runs(sheet: Sheet) -> tuple[Sheet, ColumnMap] | None:
    origin = sheet.origin
    if nested.holds(sheet, "eval", r'"task_id":'):
        sheet = rewritten(sheet, lambda cells: _samples(cells, origin))
    elif {"epoch", "input", "messages"}.issubset(sheet.frame.columns) or nested.holds(sheet, "messages", _GENERATED):
        numbers = count(1)
        sheet = rewritten(sheet, lambda cells: [_sample({"id": str(next(numbers))} | cells)])
    else:
        return None
    origin.issue("note", "Of Inspect's samples the messages are read, and not the trace of events.")
    return sheet, {"target": None} | ({"truth": "target"} if nested.holds(sheet, "target", ".") else {})


def _samples(log: dict[str, str], origin: Origin) -> Iterator[dict[str, Any]]:
    run = nested.record(log.get("eval"))
    if not (samples := nested.parsed(log.get("samples"))):
        raise LogError(origin.source, "This log of Inspect holds no samples. Was only its header read or written?")
    for sample in map(_sample, samples):
        # Sample ids recur in the logs of other tasks and models.
        yield sample | {"game": f"{run.get('eval_id') or run['task_id']}:{sample['game']}", "task": run.get("task")}


def _lightened(sample: dict[str, Any]) -> dict[str, Any]:
    """Without the trace, and with the texts that were moved to attachments back in their messages."""
    attachments = nested.record(as_text(sample.get("attachments")))

    def attached(link: re.Match[str]) -> str:
        return json.dumps(attachments[link[1]]) if link[1] in attachments else link[0]

    light = {key: value for key, value in sample.items() if key not in _TRACE}
    for key in ("messages", "input"):
        text = sample.get(key) if isinstance(sample.get(key), str) else as_text(sample.get(key))
        light[key] = text and re.sub(r'"(?:attachment|tc)://(\w+)"', attached, text)
    return light


def _sample(sample: dict[str, Any]) -> dict[str, Any]:
    sample = {key: value for key, value in _lightened(sample).items() if value not in ({}, "{}")}
    name, task = sample.get("id"), sample["input"]
    if isinstance(targets := nested.parsed(as_text(sample.get("target"))), list) and len(targets) <= 1:
        sample["target"] = next(iter(targets), None)
    if isinstance(messages := nested.parsed(sample["messages"]), list):
        sample["messages"] = list(_named(messages))
    question = name if task is None or nested.parsed(task) else task
    return {"game": f"{name}:{sample.get('epoch', 1)}", "sample_id": name, "question": question} | sample


def _named(messages: list[Any]) -> Iterator[Any]:
    """After a handoff, Inspect puts the agent's name in brackets before its words."""
    agents: list[str] = []
    for message in messages:
        if isinstance(message, dict) and message.get("role") == "assistant":
            content = as_text(message.get("content")) or ""
            for agent in agents:
                mark = rf'(^|"text": "){re.escape(f"[{agent}] ")}'
                if re.search(mark, content):
                    message = message | {"name": agent, "content": re.sub(mark, r"\1", content, count=1)}
            called = nested.at_path(message, "tool_calls.function") or []
            agents += {call.removeprefix("transfer_to_") for call in called if isinstance(call, str)} - {*agents}
        elif isinstance(message, dict) and message.get("role") == "user":
            message = message | {"type": "human", "role": None}
        yield message
