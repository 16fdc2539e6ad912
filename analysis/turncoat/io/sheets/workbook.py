"""An xlsx workbook. Every sheet that has a header is read."""

import re
import warnings
import zlib
from collections.abc import Iterator
from datetime import date, time, timedelta
from io import BytesIO
from itertools import chain, islice
from typing import Any
from zipfile import BadZipFile, ZipFile

from turncoat.io import limits
from turncoat.io.columns import KNOWN, column_name, meanings
from turncoat.io.faults import MALFORMED, LogError
from turncoat.io.logfile import LogFile
from turncoat.io.sheet import Origin, Sheet, as_text, check_shape, from_rows
from turncoat.io.sheets.delimited import TITLE_LINES, best_header
from turncoat.io.sheets.row_names import without_row_numbers
from turncoat.io.side_headers import kind_of

_SHEET_ROWS = 2**20
_MERGED = re.compile(rb"""mergeCell\s[^<>]{0,80}?ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")
_SAVE_AS = "Save it as xlsx or CSV."
_DAMAGED = (*MALFORMED, BadZipFile, zlib.error, OSError, EOFError, SyntaxError, RuntimeError)


def recognises(log: LogFile) -> bool:
    return log.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read(log: LogFile) -> dict[str, Sheet]:
    """By title, the sheets that hold a log or a table that goes with one."""
    if not log.content.startswith(b"PK"):
        raise LogError(log.source, f"An old xls workbook, or one with a password, cannot be read. {_SAVE_AS}")
    try:
        with warnings.catch_warnings():
            # About styles and extensions that mean nothing to a log.
            warnings.filterwarnings("ignore", module="openpyxl")
            return _sheets(log, _has_formulas(log))
    except LogError:
        raise
    except _DAMAGED as error:
        reason = f"Not a whole xlsx workbook ({error!s:.80}). If it was cut short, copy it again."
        raise LogError(log.source, reason) from error


def _has_formulas(log: LogFile) -> bool:
    """Also refuses an archive that is no workbook, or that would unpack beyond the limits."""
    archive = ZipFile(BytesIO(log.content))
    if "mimetype" in archive.namelist():
        raise LogError(log.source, f"An OpenDocument file cannot be read. {_SAVE_AS}")
    if not any(name.startswith("xl/") and name.endswith(".xml") for name in archive.namelist()):
        raise LogError(log.source, "An archive that is no xlsx workbook. Unpack it, and load the folder.")
    # zipfile never gives more than the size that an entry declares.
    if reason := limits.too_large(sum(entry.file_size for entry in archive.infolist()), len(log.content)):
        raise LogError(log.source, reason)
    found = False
    for entry in archive.infolist():
        with archive.open(entry) as part:
            end = b""
            while entry.filename.endswith((".xml", ".rels")) and (chunk := part.read(2**20)):
                if b"<!ENTITY" in (end + chunk).replace(b"\x00", b""):
                    raise LogError(log.source, f"It declares XML entities, which no spreadsheet writes. {_SAVE_AS}")
                found = found or bool(re.search(rb"[<:]f[ >]", end + chunk))
                end = chunk[-20:]
    return found


def _sheets(log: LogFile, has_formulas: bool) -> dict[str, Sheet]:
    from openpyxl import load_workbook

    shown = load_workbook(BytesIO(log.content), read_only=True, data_only=True, keep_links=False)
    typed = load_workbook(BytesIO(log.content), read_only=True, keep_links=False) if has_formulas else None
    found = []
    for page in shown.worksheets:
        rows = _rows(log, page, typed[page.title] if typed else None)
        if early := list(islice(rows, TITLE_LINES)):
            texts = [[as_text(cell.value) or "" for cell, _ in cells] for _, cells in early]
            start, score = best_header(texts, log.options.columns)
            found.append((score, page.title, early[start][0], texts[start], start, chain(early[start + 1 :], rows)))
    if not found:
        raise LogError(log.source, "The workbook is empty. Copy it again, or remove it.")
    sides = [page for page in found if kind_of(page[1], page[3], log.options.columns)]
    others = [page for page in found if page not in sides and (page[0] or not sides)]
    # A sheet of totals shares some of the log's column names, but far from all.
    best = max(others, key=lambda page: page[0], default=found[0])
    chosen = [page for page in others if page is best or page[0] >= 12 or (page[0] and page[3] == best[3])]
    sheets = {}
    for page in found:
        _, title, number, headers, start, body = page
        if page not in chosen and page not in sides:
            log.issue(
                "warning" if page[0] >= 9 else "note", f"The sheet {title!r} was skipped: it has no log's header."
            )
            continue
        origin = log.origin
        if page in sides:
            origin = Origin(f"{log.source} ({title})", origin.name, origin.issues)
        elif len(chosen) > 1:
            origin = Origin(f"{log.source} ({title})", f"{origin.name}/{title}", origin.issues)
        if start:
            origin.issue("note", "The lines above the header were skipped.", 1)
        sheet = from_rows(origin, headers, _texts(log, origin, headers, body), number)
        sheets[title] = without_row_numbers(sheet, log.options.columns)
    return sheets


Cells = list[tuple[Any, Any]]


def _rows(log: LogFile, shown: Any, typed: Any) -> Iterator[tuple[int, Cells]]:
    """The rows that are not empty. Each cell comes with the formula that was typed in it, if any."""
    from openpyxl.cell.read_only import EMPTY_CELL

    for page in filter(None, (shown, typed)):
        # Some programs declare too few rows, and a stray format declares a million.
        page.reset_dimensions()
    formulas = typed.iter_rows() if typed else None
    merges = _merges(shown)
    # By column: the last row of the merged cell that is open there, and its content.
    held: dict[int, tuple[int, tuple[Any, Any]]] = {}
    for number, row in enumerate(shown.iter_rows(), start=1):
        if number > _SHEET_ROWS:
            raise LogError(log.source, f"It has more than the limit of {_SHEET_ROWS:,} rows on a sheet. {limits.SPLIT}")
        sources = [c.value if c.data_type == "f" else None for c in next(formulas)] if formulas else [None] * len(row)
        cells = list(zip(row, sources, strict=True))
        while cells and cells[-1][0].value is None and cells[-1][1] is None:
            cells.pop()
        held = {column: merge for column, merge in held.items() if merge[0] >= number}
        held |= {column: (last, cells[column]) for column, last in merges.get(number, ()) if column < len(cells)}
        if cells:
            check_shape(log.origin, 0, len(cells), number)
            for column, (_, cell) in held.items():
                cells += [(EMPTY_CELL, None)] * (column + 1 - len(cells))
                cells[column] = cell
            yield number, cells


def _merges(page: Any) -> dict[int, set[tuple[int, int]]]:
    """By first row, the column and the last row of each merged cell. One that is wide counts in its first column."""
    from openpyxl.utils import column_index_from_string

    merges: dict[int, set[tuple[int, int]]] = {}
    # openpyxl tells of merged cells only if it holds the whole workbook in memory.
    with page._get_source() as xml:
        end = b""
        while chunk := xml.read(2**20):
            for column, first, last in _MERGED.findall(end + chunk):
                merges.setdefault(int(first), set()).add((column_index_from_string(column.decode()) - 1, int(last)))
            end = chunk[-200:]
    return merges


def _texts(
    log: LogFile, origin: Origin, headers: list[str], rows: Iterator[tuple[int, Cells]]
) -> Iterator[tuple[int, list[str | None]]]:
    names = [column_name(header) for header in headers]
    meaning = {names.index(header): ours for ours, header in meanings(names, log.options.columns).items()}
    width = len(headers)
    for number, cells in rows:
        texts = []
        for index, (cell, formula) in enumerate(cells):
            text, doubt = _text(cell, formula, meaning.get(index, ""))
            texts.append(text)
            if doubt:
                origin.issue("warning", f"{doubt} If it is meant as text, format the cell as text.", number)
        if texts == headers[:width]:
            origin.issue("note", "A repeated header was skipped.", number)
        else:
            headers += [""] * (len(texts) - len(headers))
            yield number, texts


def _text(cell: Any, formula: Any, column: str) -> tuple[str | None, str]:
    """What the cell shows, and any doubt that it is what was typed."""
    value = cell.value
    if isinstance(formula, str) and column == "text" and (value is None or cell.data_type == "e"):
        return formula, "A message is a formula with no result, and was read as typed."
    if formula is not None and value is None and cell.data_type not in ("s", "str"):
        return None, "A formula has no saved result, so its cell is empty. Open the workbook and save it again."
    if isinstance(value, str):
        doubt = f"A cell shows the error {value}." if cell.data_type == "e" and value != "#N/A" else ""
        return as_text(value.replace("_x000D_", "\r")), doubt
    if isinstance(value, date | time | timedelta) and column in KNOWN and column != "time":
        return str(value), f"A cell of the column {column} is a date or a time."
    if type(value) is int and re.fullmatch(r"0{2,20}", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format)), ""
    is_computed = formula is not None and column == "text"
    return as_text(value), "A message is a formula, and was read as its result." * is_computed
