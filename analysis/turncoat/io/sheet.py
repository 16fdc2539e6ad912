"""A table of text cells, which is what every log with rows becomes first."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from typing import Any

import polars as pl

from turncoat.corpus.builder import Row, Severity
from turncoat.io import limits
from turncoat.io.columns import column_name
from turncoat.io.faults import LogError, issue_row

# A line of a text file, a row of a workbook, or the number of an item.
Place = int | str
_CHUNK = 20_000
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class Origin:
    """``source`` stands for a log in messages, and ``name`` for its games if they have no ids of their own."""

    source: str
    name: str
    issues: list[Row]

    def issue(self, severity: Severity, message: str, place: object = None) -> None:
        self.issues.append(issue_row(severity, self.source, message, place))


@dataclass(frozen=True)
class Sheet:
    """An empty cell is null, and a nested value is JSON. ``skipped`` holds the places of rows that are broken."""

    origin: Origin
    frame: pl.DataFrame
    places: Sequence[Place]
    header_place: int | None = None
    skipped: set[Place] = field(default_factory=set)

    def objects(self) -> Iterator[tuple[Place, dict[str, str]]]:
        """The rows that are whole and not empty, without their empty cells."""
        for place, values in zip(self.places, self.frame.iter_rows(), strict=True):
            cells = {column: value for column, value in zip(self.frame.columns, values, strict=True) if value}
            if cells and place not in self.skipped:
                yield place, cells

    def with_frame(self, frame: pl.DataFrame) -> "Sheet":
        return replace(self, frame=frame)


def as_text(value: Any) -> str | None:
    """A cell of JSON or of a frame, as a CSV file would hold it."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n") or None
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value) if value.is_integer() else float(value))
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=_plain)
    return as_text(value.tolist()) if hasattr(value, "tolist") else str(value)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def from_rows(
    origin: Origin, headers: Sequence[str], rows: Iterable[tuple[Place, Sequence[str | None]]], place: int | None = None
) -> Sheet:
    """``headers`` may grow while the rows are read, and rows may be short."""
    places: list[Place] = []
    chunks = []
    remaining = iter(rows)
    while chunk := list(islice(remaining, _CHUNK)):
        places += [place for place, _ in chunk]
        check_shape(origin, len(places), len(headers), place)
        columns = zip_longest(*(cells for _, cells in chunk))
        chunks.append(
            pl.DataFrame(
                {str(i): series_of(origin, cells) for i, cells in enumerate(columns)} or {"0": [""] * len(chunk)}
            )
        )
    frame = pl.concat([_blank(len(headers)), *chunks], how="diagonal")
    return _named(origin, frame.select(frame.columns[: len(headers)]), headers, places if headers else [], place)


def _blank(width: int) -> pl.DataFrame:
    return pl.DataFrame(schema={str(index): pl.String for index in range(width)})


def series_of(origin: Origin, cells: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(cells, dtype=pl.String)
    except UnicodeEncodeError:
        # JSON can spell half of an emoji, as when a reply is cut off. UTF-8 cannot hold that.
        origin.issue("note", "Half of a character was replaced by U+FFFD.")
        return pl.Series([cell and _HALF_CHARACTER.sub("\ufffd", cell) for cell in cells], dtype=pl.String)


def from_objects(origin: Origin, objects: Iterable[tuple[Place, Mapping[Any, Any]]], place: int | None = None) -> Sheet:
    """A key may first appear in any object."""
    headers: list[str] = []
    index_of: dict[Any, int] = {}

    def rows() -> Iterator[tuple[Place, list[str | None]]]:
        for at, item in objects:
            if not item.keys() <= index_of.keys():
                for key in item:
                    if (name := column_name(key)) not in headers:
                        headers.append(name)
                        check_shape(origin, 0, len(headers), place)
                    index_of[key] = headers.index(name)
            cells: list[str | None] = [None] * len(headers)
            for key, value in item.items():
                if value is not None:
                    if cells[index := index_of[key]] is not None:
                        raise LogError(origin.source, _twice(headers[index]), at)
                    cells[index] = as_text(value)
            yield at, cells

    return from_rows(origin, headers, rows(), place)


def from_frame(origin: Origin, frame: Any) -> Sheet:
    """A polars or pandas frame."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = frame.lazy().collect()
        check_shape(origin, *frame.shape)
        columns = [_as_texts(origin, column) for column in frame]
    else:
        # pandas, without importing it or needing pyarrow
        frame = frame.reset_index() if any(name not in (None, *frame) for name in frame.index.names) else frame
        check_shape(origin, *frame.shape)
        values = (column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items())
        columns = [series_of(origin, [*map(as_text, cells)]) for cells in values]
    texts = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    return _named(origin, texts, list(frame.columns), range(1, texts.height + 1), None)


def _as_texts(origin: Origin, column: pl.Series) -> pl.Series:
    if column.dtype == pl.Binary:
        return series_of(origin, [cell and cell.decode(errors="backslashreplace") for cell in column.to_list()])
    if column.dtype.is_integer() or column.dtype in (pl.String, pl.Boolean, pl.Categorical, pl.Enum, pl.Null):
        column = column.cast(pl.String)
        if reason := limits.too_large(int(column.str.len_bytes().cast(pl.Int64).sum())):
            raise LogError(origin.source, reason)
        return column.str.replace_all("\r\n", "\n", literal=True)
    values = column.to_list()
    if "arrow.json" in str(column.dtype):
        values = [_from_json(value, column.dtype) for value in values]
    return series_of(origin, [*map(as_text, values)])


def _from_json(value: Any, dtype: Any) -> Any:
    """Arrow and Parquet can mark a text as JSON, which ``datasets`` does where values differ in shape."""
    if isinstance(value, list):
        return [_from_json(item, dtype.inner) for item in value]
    if isinstance(value, dict):
        return {key: _from_json(value[key], inner) for key, inner in dtype}
    return json.loads(value) if isinstance(value, str) and "arrow.json" in str(dtype) else value


def check_shape(origin: Origin, rows: int, columns: int, place: int | None = None) -> None:
    if reason := limits.too_wide(rows, columns):
        raise LogError(origin.source, reason, place)


def _twice(name: str) -> str:
    return f"There are two columns named {name!r:.60}. Rename or remove one."


def _named(
    origin: Origin, frame: pl.DataFrame, headers: Sequence[object], places: Sequence[Place], place: int | None
) -> Sheet:
    frame = frame.select(pl.when(pl.col(column) != "").then(column) for column in frame.columns)
    columns: dict[str, pl.Series] = {}
    for number, (header, cells) in enumerate(zip(headers, frame, strict=True), start=1):
        name = _HALF_CHARACTER.sub("\ufffd", column_name(header))
        if name in columns:
            raise LogError(origin.source, _twice(name), place)
        # polars takes these two forms of a name for patterns.
        name = f"log_{name}" if name == "*" or name.startswith("^") else name
        if name or cells.count():
            columns[name or f"column_{number}"] = cells
    return Sheet(origin, pl.DataFrame(columns), places if columns else [], place)
