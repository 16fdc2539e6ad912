"""The JSON of DiscordChatExporter, of Discord's API and of Telegram Desktop."""

from typing import Any

from turncoat.io import nested
from turncoat.io.columns import ColumnMap, plain
from turncoat.io.frameworks.message import rewritten
from turncoat.io.sheet import Sheet

# By name and by number. The other types tell of pins, calls and new members.
_DISCORD_TALK = ("default", "reply", "0", "19")


def runs(sheet: Sheet) -> tuple[Sheet, ColumnMap] | None:
    """Telegram's export of a whole account."""
    if not nested.holds(sheet, "chats", r'"list":'):
        return None
    return rewritten(sheet, lambda cells: nested.record(cells.get("chats")).get("list") or []), {}


def opened(sheet: Sheet) -> tuple[Sheet, ColumnMap] | None:
    names = set(sheet.frame.columns)
    absent: ColumnMap = {name: None for name in ("game", "round") if name not in names}
    if {"type", "date", "text", "from"} <= names and not names.isdisjoint(("from_id", "text_entities", "actor")):
        rows = rewritten(sheet, lambda cells: [{"time": cells.get("date"), "kind": "speech"} | _telegram(cells)])
        return rows, {**absent, "speaker": "from"}
    if {"type", "timestamp", "content"} <= names and nested.holds(sheet, "author", r"""["']discriminator["']:"""):
        rows = rewritten(sheet, lambda cells: [{"time": cells.get("timestamp"), "kind": "speech"} | _discord(cells)])
        return rows, {**absent, "speaker": "author", "text": "content"}
    return None


def _telegram(cells: dict[str, str]) -> dict[str, Any]:
    if plain(cells.get("type", "")) == "service":
        return cells | {"kind": "note", "from": cells.get("actor"), "text": cells.get("text") or cells.get("action")}
    medium = "photo" if "photo" in cells else cells.get("media_type", "file" if "file" in cells else None)
    # A deleted account has no name.
    return cells | {"from": cells.get("from") or cells.get("from_id"), "text": cells.get("text") or _shown(medium)}


def _discord(cells: dict[str, str]) -> dict[str, Any]:
    if plain(cells.get("type", "")) not in _DISCORD_TALK:
        return cells | {"kind": "note"}
    medium = next((key for key in ("attachments", "embeds", "stickers") if nested.parsed(cells.get(key))), None)
    return cells | {"content": cells.get("content") or _shown(medium)}


def _shown(medium: str | None) -> str | None:
    return medium and f"[{medium}]"
