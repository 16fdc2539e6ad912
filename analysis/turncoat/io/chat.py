"""Chat messages, whichever framework wrote them, put into a flat log's columns."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from turncoat.io import nested, replies
from turncoat.io.columns import SAME_TURN
from turncoat.io.frameworks import dialects
from turncoat.io.frameworks.message import GAME_IDS, MODEL_ROLES, PRIVATE_ROLES, ROLES, SPEAKERS, TEXTS, Message
from turncoat.io.sheet import Origin, Place, Sheet, from_objects
from turncoat.io.unpacking import SHARED

_CALLS = ("tool_calls", "function_call", "invalid_tool_calls")
_THOUGHTS = ("reasoning_content", "reasoning", "thinking", "thought", "thoughts", "scratchpad", "thinking_blocks")
# The frameworks' bookkeeping for each message.
_PLUMBING = ("type", "id", "models_usage", "metadata", "tool_call_id", "tool_responses")
_USERS = ("user", "human")
# What Inspect calls a message's source is where it came from, not who wrote it.
_ORIGINS = ("input", "generate", "operator")


def recognises(sheet: Sheet, *, was_nested: bool) -> bool:
    """Whether the rows have ``content`` and the roles of a chat, or the marks of a framework."""
    frame = sheet.frame
    if not any(key in frame for key in TEXTS):
        return False
    if dialects.marks_messages(sheet) or _has_private_roles(frame, "role") or _has_private_roles(frame, "speaker"):
        return True
    if {"round", "speaker", "text"}.issubset(frame.columns):
        return False
    if "role" in frame and frame["role"].str.to_lowercase().is_in(ROLES).any():
        return True
    # A table with rounds is a flat log under other names, which are not guessed.
    is_table = "round" in frame and not was_nested
    return "content" in frame and not is_table and any(key in frame for key in ("source", "name", "role"))


def _has_private_roles(frame: pl.DataFrame, column: str) -> bool:
    """Whether the column holds only the roles of a chat, with a model's and a private one among them."""
    roles = set(frame[column].drop_nulls().unique().str.to_lowercase()) if column in frame else set()
    return roles <= {*ROLES} and not roles.isdisjoint(PRIVATE_ROLES) and not roles <= {*PRIVATE_ROLES, *_USERS}


def as_flat(sheet: Sheet) -> Sheet:
    if "role" not in sheet.frame and _has_private_roles(sheet.frame, "speaker"):
        sheet = sheet.with_frame(sheet.frame.rename({"speaker": "role"}))
    frame, origin = sheet.frame, sheet.origin
    game_key = next((key for key in GAME_IDS if key in frame), "game")
    speaker_key = _speaker_key(frame)
    games: dict[str | None, list[Message]] = {}
    for place, cells in sheet.objects():
        game = cells.pop(game_key, None if game_key in frame else origin.name)
        games.setdefault(game, []).append(_message(place, cells, speaker_key, next(k for k in TEXTS if k in frame)))
    hidden = []

    def rows() -> Iterator[tuple[Place, dict[str, Any]]]:
        for game, messages in games.items():
            dialects.amend(messages)
            _find_task(messages, origin)
            if "round" not in frame:
                _join_turns(messages)
            for message in messages:
                if message.is_hidden or message.is_task or message.traffic or message.thought:
                    hidden.append(message.place)
                for row in _rows(message):
                    yield message.place, row | {"game": game}

    flat = from_objects(origin, rows(), sheet.header_place)
    if hidden:
        note = "System prompts, tool traffic and the task are kept as events, and thoughts as reasoning, not speech."
        origin.issue("note", note, hidden[0])
    return flat


def _speaker_key(frame: pl.DataFrame) -> str:
    """The first column that names who talks. A tool's name does not count."""
    if "role" in frame:
        frame = frame.filter(~pl.col("role").is_in(PRIVATE_ROLES).fill_null(False))
    if "call_id" in frame:
        frame = frame.filter(pl.col("call_id").is_null())
    return next((key for key in SPEAKERS if key in frame and not frame[key].drop_nulls().is_in(_ORIGINS).all()), "name")


def _message(place: Place, cells: dict[str, str], speaker_key: str, text_key: str) -> Message:
    role = cells.pop("role").strip().lower() if cells.get("role", "").strip().lower() in ROLES else None
    is_function = speaker_key == "name" and "call_id" in cells
    name = None if is_function else cells.pop(speaker_key, None) or cells.pop("role", None)
    if cells.get("source") in _ORIGINS:
        del cells["source"]
    if "created_at" in cells:
        cells.setdefault("time", cells.pop("created_at"))
    content = cells.pop(text_key, None) or cells.pop("refusal", None)
    parts = replies.from_parts(content) or replies.Reply("" if content in (None, "[]") else content or "")
    if role in MODEL_ROLES and cells.get("channel") == "analysis":  # OpenAI's Harmony format
        parts = replies.Reply("", replies.joined(parts.thought, parts.said), parts.traffic)
    elif role in MODEL_ROLES:
        parts = replies.without_tools(parts)
    calls = [call for key in _CALLS if (call := cells.pop(key, "[]")) not in ("[]", "{}")]
    thoughts = (replies.thought_in(nested.parsed(cell)) or cell for key in _THOUGHTS if (cell := cells.pop(key, "")))
    thought = replies.joined(*dict.fromkeys([*thoughts, parts.thought]))
    traffic = replies.joined(parts.traffic, *calls)
    is_result = "tool_call_id" in cells or (content or "").lstrip().startswith(("<tool_re", "<function_re"))
    is_hidden = (role or cells.get("type")) in PRIVATE_ROLES or (role not in MODEL_ROLES and is_result and not traffic)
    return Message(place, cells, role, name, parts.said, thought, traffic, is_hidden)


def _find_task(messages: list[Message], origin: Origin) -> None:
    """Marks the messages of whoever sets the task. Only in a plain dialogue is the user a speaker."""
    talk = [message for message in messages if message.is_talk]
    names = {message.name for message in talk if message.name}
    is_run = any(message.is_typed or message.traffic or "truth" in message.cells for message in messages)
    if not names and not (is_run and any(message.role not in _USERS for message in talk)):
        return
    nameless = [message for message in talk if not message.name and message.role]
    # AutoGen 0.2 keeps a chat as its initiator saw it, who is then the assistant, and everyone else a user.
    is_mirrored = bool(names) and all(message.role in _USERS for message in talk if message.name)
    opens = bool(names and nameless) and nameless[0] is talk[0] and talk[0].role not in _USERS
    for message in nameless:
        is_opening = opens and message is talk[0] and (is_mirrored or len(nameless) == 1)
        if message.role in _USERS or is_opening or (opens and is_mirrored and len(names) > 1):
            message.is_task = True
        elif names:
            origin.issue("warning", f"A message has no name, so its speaker is {message.role!r}.", message.place)


def _join_turns(messages: list[Message]) -> None:
    """Words that lead up to a tool call, or a thought by itself, are no turn of their own."""
    heard = [message for message in messages if message.is_talk or (message.is_task and not message.traffic)]
    for before, message, after in zip(heard, heard[1:], [*heard[2:], None], strict=False):
        if not (before.is_talk and message.is_talk and before.speaker == message.speaker):
            continue
        signs_off = message.calls_tool and (after is None or after.speaker != message.speaker)
        if before.calls_tool or signs_off:
            message.cells[SAME_TURN] = "true"
        elif before.thought and not before.said:
            before.is_hidden = True


def _rows(message: Message) -> Iterator[dict[str, Any]]:
    own: dict[str, Any] = {key: value for key, value in message.cells.items() if key not in _PLUMBING}
    own["speaker"] = message.speaker
    shared = {key: own[key] for key in SHARED if key in own}
    is_heard = message.is_talk or message.is_task
    if message.thought:
        yield shared | {"text": message.thought, "kind": "reasoning"}
    if is_heard:
        yield own | {"text": message.said, "kind": "announcement" if message.is_task else own.get("kind")}
    unheard = message.traffic if is_heard else replies.joined(message.said, message.traffic)
    if unheard or not (is_heard or message.thought):
        yield (shared if is_heard else own) | {"text": unheard, "kind": "note"}
