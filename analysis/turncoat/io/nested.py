"""Cells that hold nested records, and paths such as ``author.name`` into them."""

import ast
import warnings
from collections.abc import Iterable
from typing import Any

import polars as pl

from turncoat.io.columns import find
from turncoat.io.logfile import parsed_line
from turncoat.io.sheet import Sheet, as_text, series_of

# How an object, or a list of objects, begins.
RECORD = r"""^\s*(\[\s*)*\{\s*["']"""
_LONGEST_LITERAL = 2**22


def parsed(cell: str | None) -> Any:
    """The list or object in a cell, as JSON or as pandas writes it to CSV. None if it holds neither."""
    if not cell or not (cell := cell.strip()).startswith(("{", "[")):
        return None
    if (value := parsed_line(cell)) is not None or "'" not in cell or len(cell) > _LONGEST_LITERAL:
        return value
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd escapes
            value = ast.literal_eval(cell)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, dict | list) else None


def record(cell: str | None) -> dict[str, Any]:
    """The object in a cell, or an empty one."""
    return value if isinstance(value := parsed(cell), dict) else {}


def holds(sheet: Sheet, column: str, pattern: str = RECORD) -> bool:
    return column in sheet.frame and sheet.frame[column].str.contains(pattern).any()


def at_path(value: Any, path: str) -> Any:
    """What a path leads to, or None. A number picks from a list, and any other step is taken in each of its items.

    >>> message = {"author": {"Name": "Ann"}, "to": [{"name": "Bo"}, {"name": "Cy"}]}
    >>> at_path(message, "author.name"), at_path(message, "to.name"), at_path(message, "to.-1.name")
    ('Ann', ['Bo', 'Cy'], 'Cy')
    """
    if not path:
        return value
    if isinstance(value, str):
        value = parsed(value)
    if isinstance(value, dict):
        key, rest = _first_step(path, [key for key in value if isinstance(key, str)])
        return None if key is None else at_path(value[key], rest)
    if not isinstance(value, list):
        return None
    step, _, rest = path.partition(".")
    if step.removeprefix("-").isdecimal():
        return at_path(value[int(step)], rest) if -len(value) <= int(step) < len(value) else None
    return [found for item in value if (found := at_path(item, path)) is not None] or None


def _first_step(path: str, keys: list[str]) -> tuple[str | None, str]:
    """The longest key that the path begins with, as a key may hold dots itself, and the rest of the path."""
    steps = path.split(".")
    for length in range(len(steps), 0, -1):
        if (key := find(".".join(steps[:length]), keys)) is not None:
            return key, ".".join(steps[length:])
    return None, ""


def with_paths(sheet: Sheet, paths: Iterable[str | None], *, wording: str | None = None) -> Sheet:
    """A column for each path that leads somewhere and is no column already.

    Along the path ``wording``, a cell that is plain text stands for itself: not every reply keeps to its format.
    """
    for path in filter(None, paths):
        root, rest = _first_step(path, sheet.frame.columns)
        if root is None or not rest:
            continue
        cells = sheet.frame[root].to_list()
        found = [at_path(cell, rest) for cell in cells]
        if any(value is not None for value in found):
            if path == wording:
                found = [_wording(cell, rest, value) for cell, value in zip(cells, found, strict=True)]
            column = series_of(sheet.origin, [*map(as_text, found)]).alias(path)
            sheet = sheet.with_frame(sheet.frame.with_columns(column))
    return sheet


def _wording(cell: str | None, path: str, found: Any) -> Any:
    if found is None and parsed(cell) is None:
        return cell
    # The texts of a list of parts would no longer show which of them are thoughts.
    parent, _, last = path.rpartition(".")
    parts = parsed(as_text(at_path(cell, parent))) if last == "text" and isinstance(found, list) else None
    return parts if isinstance(parts, list) else found


def paths_in(frame: pl.DataFrame) -> list[str]:
    """The paths to the plain values in the first objects of each column."""

    def leaves(path: str, value: Any) -> Iterable[str]:
        if not isinstance(value, dict):
            return [] if isinstance(value, list) else [path]
        return [leaf for key in list(value)[:30] for leaf in leaves(f"{path}.{key}", value[key])]

    firsts = ((column.name, record(cell)) for column in frame for cell in column.drop_nulls().head(5))
    return list(dict.fromkeys(leaf for name, value in firsts for leaf in leaves(name, value)))[:200]
