"""The marks by which a log says that a message was not for the whole table, such as ``private: true``."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import polars as pl

from turncoat.io import nested
from turncoat.io.columns import ColumnMap, plain
from turncoat.io.flat.cells import MISSING, TRUTH_VALUES
from turncoat.io.sheet import Sheet, as_text

_FLAG = re.compile(r"(?:is)?(?:private|whisper|whispered|secret|hidden|dm|(public))")
_LABELS = ("kind", "type", "messagetype", "msgtype", "eventtype", "phase", "mode")
_CHANNELS = ("channel", "channelname", "chat", "room", "scope")
_VISIBILITY = ("visibility", "privacy")
_TIMES = ("phase", "stage", "period", "time", "timeofday", "daynight")
_RECIPIENTS = ("audience", "visibleto", "recipients", "recipient", "receiver", "to")
_ENVELOPES = ("meta", "metadata", "additionalkwargs", "extra", "flags", "info", "attributes", "data", "payload")
_OF_TALK = r"(?:message|msg|chat|talk|speech|discussion|channel|room|only|team|den)*"
_PRIVATE = re.compile(rf"(?:private|whispers?|secret|hidden|dm|pm|direct(?=m)){_OF_TALK}")
_TEAM = re.compile(rf"(?:team|mafia|scum|evil|spies|(?:were)?wol(?:f|ves)|dead|graveyard){_OF_TALK}")
_NIGHT = re.compile(rf"night(?:time|\d+)?{_OF_TALK}")
_OPEN = ("public", "all", "every", "global", "broadcast", "open", "visible", "shared", "full", "table", "day")
_MARKED = (
    "Rows marked private have no audience, so only their speaker and any recipient know of them. To say who heard, "
    "fill in audience: names joined by |, a team such as mafia, or everyone."
)


def is_private(fields: Mapping[Any, Any]) -> bool:
    """
    >>> is_private({"isPublic": False}), is_private({"type": "whisper"}), is_private({"private": "My own notes"})
    (True, True, False)
    """
    return any(_hides(plain(str(key)), as_text(value)) for key, value in fields.items() if _is_mark(plain(str(key))))


def _is_mark(key: str) -> bool:
    return key in (*_LABELS, *_CHANNELS, *_VISIBILITY, *_TIMES, "night", "isnight") or bool(_FLAG.fullmatch(key))


def _hides(key: str, cell: str | None) -> bool:
    if not (cell := (cell or "").strip()) or cell in MISSING:
        return False
    truth = TRUTH_VALUES.get(cell.lower())
    if flag := _FLAG.fullmatch(key):
        return truth is (not flag[1]) or plain(cell) == key != "public"
    if key in _VISIBILITY:
        return not plain(cell).startswith(_OPEN) if truth is None else truth is (key == "privacy")
    return bool(_PRIVATE.fullmatch(plain(cell)))


def _is_night(key: str, cell: str) -> bool:
    if key in ("night", "isnight"):
        # A column named night may number the nights.
        return TRUTH_VALUES.get(cell.lower(), False) and (key == "isnight" or not cell[0].isdigit())
    return bool(_NIGHT.fullmatch(plain(cell)))


def with_audiences(sheet: Sheet, mapping: ColumnMap) -> Sheet:
    """Fills in the audience of private rows, and the phase of those that another column puts at night."""
    frame, fields = sheet.frame, _fields(sheet, mapping)
    private = night = pl.repeat(False, frame.height, eager=True)
    heard: list[pl.Expr] = []
    for key, column in fields:
        if key in _RECIPIENTS:
            heard.append(_filled(column))
            if key in _RECIPIENTS[:2] and column.name != "audience":
                private |= column.is_not_null() & ~_among(column, [*MISSING, "[]"])
            continue
        values = column.drop_nulls().unique().to_list()
        # A channel is a team's only beside others: a whole game may be played in one named mafia.
        is_channel = key in _CHANNELS and len(values) > 1
        teams = [cell for cell in values if (is_channel or key in _VISIBILITY) and _TEAM.fullmatch(plain(cell))]
        private |= _among(column, [*teams, *(cell for cell in values if _hides(key, cell))])
        heard.append(pl.when(_among(column, teams)).then(column))
        night |= _among(column, [cell for cell in values if column.name != "phase" and _is_night(key, cell)])
    if not (private.any() or night.any()):
        return sheet
    if "kind" in frame:
        kinds = frame["kind"].drop_nulls().unique()
        talk = [kind for kind in kinds if _hides("kind", kind) or _is_night("kind", kind)]
        frame = frame.with_columns(pl.col("kind").replace(talk, ["speech"] * len(talk))) if talk else frame
        # A belief has no audience to fill in.
        private &= ~_among(frame["kind"].str.strip_chars().str.to_lowercase(), ["belief"])
    if night.any():
        frame = frame.with_columns(
            phase=pl.when(night).then(pl.lit("night")).otherwise(frame.get_column("phase", default=None))
        )
    given = frame.get_column("audience", default=pl.repeat(None, frame.height, dtype=pl.String, eager=True))
    unheard = private & _among(given.fill_null("").str.strip_chars(), [*MISSING, "[]", ""])
    if unheard.any():
        sheet.origin.issue("warning", _MARKED, sheet.places[unheard.arg_max() or 0])
        frame = frame.with_columns(
            audience=pl.when(unheard).then(pl.coalesce(*heard, pl.lit("private"))).otherwise(given)
        )
    return sheet.with_frame(frame)


def _among(column: pl.Series, cells: Collection[str]) -> pl.Series:
    return column.is_in([*cells]).fill_null(False)


def _filled(column: pl.Series) -> pl.Expr:
    return pl.when(~_among(column, [*MISSING, "[]"])).then(column)


def _fields(sheet: Sheet, mapping: ColumnMap) -> list[tuple[str, pl.Series]]:
    """The columns that may hold a mark or a recipient, and such fields of a message's metadata. Recipients first."""
    found = []
    envelopes = (*_ENVELOPES, plain((mapping.get("text") or "").partition(".")[0]))
    for column in sheet.frame:
        found.append((plain(column.name), column))
        if plain(column.name) in envelopes and nested.holds(sheet, column.name):
            records = [nested.record(cell) for cell in column]
            for key in dict.fromkeys(key for record in records for key in record if _is_wanted(plain(str(key)))):
                cells = [as_text(record.get(key)) for record in records]
                found.append((plain(key), pl.Series(f"{column.name}.{key}", cells, pl.String)))
    wanted = [(key, column.str.strip_chars().replace("", None)) for key, column in found if _is_wanted(key)]
    return sorted(wanted, key=lambda field: field[0] not in _RECIPIENTS)


def _is_wanted(key: str) -> bool:
    return key in _RECIPIENTS or _is_mark(key)
