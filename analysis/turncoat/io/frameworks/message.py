"""One chat message, in the terms that all frameworks share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from turncoat.io.sheet import Place, Sheet, as_text, from_objects

# The keys under which an object keeps its list of rows.
LISTS = ("messages", "chat_history", "conversation", "conversations", "history", "transcript", "turns", "steps")
GAME_IDS = ("game", "game_id", "conversation_id", "debate_id", "chat_id", "session_id")
SPEAKERS = ("speaker", "name", "agent", "agent_name", "agent_id", "player", "author", "sender", "source")
TEXTS = ("text", "content", "parts")
PRIVATE_ROLES = (
    *("system", "developer", "tool", "function", "ipython", "observation"),
    *("tool_call", "tool_result", "tool_response", "function_call", "function_response"),
)
MODEL_ROLES = ("assistant", "model", "ai", "gpt")
ROLES = ("user", "human", *MODEL_ROLES, *PRIVATE_ROLES)


@dataclass(slots=True)
class Message:
    """``cells`` holds its other fields, and ``traffic`` its tool calls and results."""

    place: Place
    cells: dict[str, str]
    role: str | None
    name: str | None
    said: str
    thought: str
    traffic: str
    is_hidden: bool = False
    is_task: bool = False
    # A framework gave it a type, so this is the record of a run and not a dialogue with a person.
    is_typed: bool = False
    # The call is an item of its own, which follows.
    awaits_tool: bool = False

    @property
    def speaker(self) -> str | None:
        return self.name or self.role

    @property
    def is_talk(self) -> bool:
        return not (self.is_hidden or self.is_task) and bool(self.said or not self.traffic)

    @property
    def calls_tool(self) -> bool:
        return bool(self.traffic) or self.awaits_tool

    def hide(self, *fields: str) -> None:
        """Make it an event that nobody sees, with these fields in its text."""
        self.is_hidden = True
        if details := {key: self.cells.pop(key) for key in fields if key in self.cells}:
            self.traffic = f"{self.traffic}\n{as_text(details)}".strip()


def rewritten(sheet: Sheet, rewrite: Callable[[dict[str, str]], Iterable[Mapping[str, Any]]]) -> Sheet:
    """A sheet in which each row is replaced by any number of others."""

    def rows() -> Iterator[tuple[Place, Mapping[str, Any]]]:
        for place, cells in sheet.objects():
            new = list(rewrite(cells))
            for number, row in enumerate(new, start=1):
                yield place if len(new) == 1 else number if sheet.frame.height == 1 else f"{place}/{number}", row

    return from_objects(sheet.origin, rows(), sheet.header_place)


def has_types(sheet: Sheet, pattern: str) -> bool:
    return "type" in sheet.frame and sheet.frame["type"].str.contains(f"^({pattern})$").any()
