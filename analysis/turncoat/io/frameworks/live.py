"""The frameworks' own objects become what their files would hold, without importing any framework."""

from collections.abc import Mapping
from typing import Any

_MARKS = ("model_dump", "raw_item", "new_items", "chat_history", "parent_config")


def is_record(value: Any) -> bool:
    # Only the object's own attributes count: pandas offers each column as one.
    return any(hasattr(type(value), mark) or mark in getattr(value, "__dict__", ()) for mark in _MARKS)


def as_data(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {key: item if type(item) is str else as_data(item) for key, item in value.items()}
    if not is_record(value):
        return [*map(as_data, value)] if isinstance(value, list | tuple) else value
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "raw_item"):  # an item of the Agents SDK
        return {"raw_item": as_data(value.raw_item), "agent": {"name": value.agent.name}}
    if hasattr(value, "new_items"):  # its RunResult
        return {"original_input": as_data(value.input), "generated_items": as_data(value.new_items)}
    # AutoGen's ChatResult, or LangGraph's StateSnapshot
    return as_data(vars(value) if hasattr(value, "chat_history") else value.values)
