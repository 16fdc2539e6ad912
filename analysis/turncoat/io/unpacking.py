"""A flat log's nested cells become plain ones, or are reported."""

import re
from typing import Any

import polars as pl

from turncoat.io import nested, replies
from turncoat.io.columns import KNOWN, ColumnMap, plain
from turncoat.io.faults import LogError
from turncoat.io.flat.cells import KINDS
from turncoat.io.flat.hosts import may_host
from turncoat.io.frameworks.message import PRIVATE_ROLES
from turncoat.io.sheet import Sheet, as_text, series_of

STILL_NESTED = "holds nested values, which are kept as JSON text"
# The name that others see comes first, as it is the one that they use in talk.
_NAME_KEYS = ("nickname", "displayname", "globalname", "name", "realname", "username", "firstname", "role", "id")
_NAME_COLUMNS = ("speaker", "target", "eliminated", "audience", "leaning")
_UNSPOKEN = [name for name, kind in KINDS.items() if kind in ("note", "reasoning")]
_PRIVATE_TYPES = {
    **dict.fromkeys({*PRIVATE_ROLES, "system_prompt", "tool_use"} - {"observation"}, "note"),
    **{name: kind for name, kind in KINDS.items() if kind == "reasoning"},
}
# What a thought or a tool call shares with the message that it came in.
SHARED = ("game", "round", "phase", "time", "speaker")
_STRINGS = r"""^\s*\[\s*["'].*["']\s*\]\s*$"""


def unpacked(sheet: Sheet, given: ColumnMap) -> Sheet:
    """The columns have been mapped already."""
    for column in _NAME_COLUMNS:
        if nested.holds(sheet, column):
            sheet = _with_names(sheet, column, given.get(column) or column)
    for column in sheet.frame.columns:
        if plain(column) in ("type", "messagetype", "msgtype", "eventtype"):
            sheet = _with_private_types(sheet, column)
    if nested.holds(sheet, "text", replies.MAYBE_STRUCTURED):
        sheet = _with_words(sheet)
    _report(sheet, given)
    return sheet


def _with_private_types(sheet: Sheet, column: str) -> Sheet:
    """A column named ``type`` may mean anything, but what it calls a prompt, a tool's or a thought is no speech."""
    kinds = sheet.frame[column].str.strip_chars().str.to_lowercase().replace_strict(_PRIVATE_TYPES, default=None)
    if "kind" in sheet.frame or not kinds.count():
        return sheet
    message = "Rows whose type is a prompt, tool traffic or a thought are in no view. To say otherwise, give kind."
    sheet.origin.issue("note", message, sheet.places[kinds.is_not_null().arg_max() or 0])
    return sheet.with_frame(sheet.frame.with_columns(kind=kinds))


def _name(value: Any) -> Any:
    if isinstance(value, list):
        names = [*map(_name, value)]
        return None if None in names else names
    if not isinstance(value, dict):
        return value
    fields = {plain(str(key)): item for key, item in value.items() if as_text(item) and not isinstance(item, dict)}
    return next((fields[key] for key in _NAME_KEYS if key in fields), None)


def _with_names(sheet: Sheet, column: str, theirs: str) -> Sheet:
    cells, names = sheet.frame[column], {}
    for cell in cells.filter(cells.str.contains(nested.RECORD)).unique(maintain_order=True):
        if (value := nested.parsed(cell)) is None:
            continue
        if (name := _name(value)) is None:
            reason = f"{theirs!r:.40} holds a record with no name in it. {_cure(column, theirs, value)}"
            raise LogError(sheet.origin.source, reason, sheet.places[cells.index_of(cell) or 0])
        names[cell] = as_text(name)
    if not names:
        return sheet
    message = f"{theirs!r:.40} holds records, which are read by their names. A path in columns picks another field."
    sheet.origin.issue("note", message, sheet.header_place)
    return sheet.with_frame(sheet.frame.with_columns(cells.replace(names)))


def _with_words(sheet: Sheet) -> Sheet:
    """A reply's thoughts and tool traffic become rows of their own, at the reply's place."""
    frame = sheet.frame if "kind" in sheet.frame else sheet.frame.with_columns(kind=pl.lit(None, pl.String))
    suspects = frame["text"].str.contains(replies.MAYBE_STRUCTURED).to_list()
    rows: list[tuple[int, str | None, str | None, bool]] = []
    first_private = None
    for index, (text, kind, speaker) in enumerate(frame.select("text", "kind", "speaker").iter_rows()):
        if not suspects[index] or (kind or "").lower() in _UNSPOKEN:
            rows.append((index, text, kind, False))
            continue
        parts = replies.from_parts(text) or replies.Reply(text)
        # A host who shows the format of a reply has no thoughts in it.
        is_host = plain(kind or "") == "announcement" or may_host(speaker or "")
        parts = parts if is_host else replies.without_tools(parts)
        fields = None if is_host and nested.parsed(parts.said) is None else replies.from_fields(parts.said)
        said, thought = (fields or parts).said, replies.joined(parts.thought, fields and fields.thought)
        if thought:
            rows.append((index, thought, "reasoning", True))
        is_only_traffic = bool(parts.traffic) and not said and kind in (None, "speech")
        if not is_only_traffic:
            rows.append((index, said or None, kind, False))
        if parts.traffic:
            rows.append((index, parts.traffic, "note", not is_only_traffic))
        if fields and not said:
            message = "No field of this reply is plainly its message, so all are private. Give text a path in columns."
            sheet.origin.issue("warning", message, sheet.places[index])
        if first_private is None and (thought or parts.traffic):
            first_private = sheet.places[index]
    if first_private is not None:
        message = "The private parts of structured replies are kept as reasoning or as events, not speech."
        sheet.origin.issue("note", message, first_private)
    indexes, texts, kinds, added = zip(*rows, strict=True)
    frame = frame[list(indexes)]
    own = [pl.when(~pl.Series(added)).then(frame[name]).alias(name) for name in frame.columns if name not in SHARED]
    frame = frame.with_columns(own).with_columns(
        text=series_of(sheet.origin, texts), kind=series_of(sheet.origin, kinds)
    )
    frame = frame if frame["kind"].count() or "kind" in sheet.frame else frame.drop("kind")
    return Sheet(sheet.origin, frame, [sheet.places[i] for i in indexes], sheet.header_place, sheet.skipped)


def _report(sheet: Sheet, given: ColumnMap) -> None:
    frame, own = sheet.frame, []
    heard = ~frame["kind"].str.to_lowercase().is_in(_UNSPOKEN).fill_null(False) if "kind" in frame else True
    for cells in frame:
        pattern = nested.RECORD if cells.name in _NAME_COLUMNS[1:] else f"{nested.RECORD}|{_STRINGS}"
        suspects = cells.str.contains(pattern) & (heard if cells.name == "text" else True)
        index = next((i for i in suspects.arg_true().head(100) if nested.parsed(cells[i]) is not None), None)
        if index is not None and cells.name not in KNOWN:
            own.append(f"{cells.name!r:.40}")
        elif index is not None:
            theirs = given.get(cells.name) or cells.name
            cure = _cure(cells.name, theirs, nested.parsed(cells[index]))
            sheet.origin.issue("warning", f"{theirs!r:.40} {STILL_NESTED}. {cure}", sheet.places[index])
    if own:
        sheet.origin.issue("note", f"Nested values are kept as JSON text in {', '.join(own[:10])}.", sheet.header_place)


def _cure(ours: str, theirs: str, value: Any) -> str:
    steps = [str(key) for key in value][:10] if isinstance(value, dict) else ["0"]
    fields = ", ".join(re.sub(r"\s+", " ", step)[:30] for step in steps)
    return (
        f"To read one field as {ours}, give its path in columns: {theirs[:40]}.FIELD, where FIELD is one of {fields}."
    )
