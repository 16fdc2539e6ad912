"""Text with commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from turncoat.io import limits
from turncoat.io.columns import REQUIRED, ColumnMap, column_name, likeness, meanings
from turncoat.io.faults import LogError
from turncoat.io.flat.cells import parse_round
from turncoat.io.logfile import LogFile
from turncoat.io.sheet import Place, Sheet, check_shape, from_rows
from turncoat.io.sheets.row_names import without_row_numbers

TITLE_LINES = 30
_DELIMITERS = ",\t;| "
_SAMPLE_ROWS = 200


def best_header(rows: Sequence[Sequence[str]], mapping: ColumnMap) -> tuple[int, int]:
    """Which of these rows is likeliest to be the header, and how like one it is.

    Where the names give no clue, it is the first row with most cells.
    """
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    scores = [
        score if count > 1 and (score := likeness(row, mapping)) > 1 else 0
        for row, count in zip(rows, filled, strict=True)
    ]
    best = max(range(len(rows)), key=lambda index: (scores[index], filled[index]))
    return best, scores[best]


def _find_header(log: LogFile) -> tuple[int, str, list[str], int]:
    early = log.text[:2_000_000].split("\n", TITLE_LINES)[:TITLE_LINES]
    candidates = [
        (index, delimiter, next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), []))
        for index, line in enumerate(early)
        for delimiter in _DELIMITERS
        if delimiter in line and (delimiter != " " or _is_spaced_header(line[:100_000], log.options.columns))
    ] or [(0, ",", [early[0][:60]])]
    best, score = best_header([cells for _, _, cells in candidates], log.options.columns)
    if not score:
        # Commas in a message must not pass for columns.
        first = [candidate for candidate in candidates if candidate[0] == candidates[0][0]]
        return *max(first, key=lambda candidate: len(candidate[2])), 0
    return *candidates[best], score


def _is_spaced_header(line: str, mapping: ColumnMap) -> bool:
    """Any title has spaces, so they part a header only if it is in quotes, as R writes it, or is mostly our names."""
    words = line.split()
    return bool(re.fullmatch(r'"[^"]*"( "[^"]*"){2,} *', line)) or likeness(words, mapping) >= max(9, len(words))


def recognises(log: LogFile) -> bool:
    return log.name.suffix.lower() in (".csv", ".tsv") or _find_header(log)[3] > 2


def read(log: LogFile) -> Sheet:
    start, delimiter, headers, _ = _find_header(log)
    check_shape(log.origin, 0, len(headers), start + 1)
    lines = [line + "\n" for _, line in log.lines()] or ["\n"]
    if any(line.strip(f"{delimiter} \n") for line in lines[:start]):
        log.issue("note", "The lines above the header were skipped.", 1)
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    if '\\"' in log.text and not _is_regular(lines[start + 1 :], delimiter):
        # R's write.table puts a backslash before a quote, and leaves other backslashes alone.
        doubled = [line.replace('\\"', '""') for line in lines]
        lines = doubled if _is_regular(doubled[start + 1 :], delimiter) else lines
    if _has_row_names(log, lines, start, delimiter, headers):
        headers = ["", *headers]
    skipped: set[Place] = set()
    rows = _whole_rows(log, lines, start, delimiter, headers, skipped)
    sheet = replace(from_rows(log.origin, headers, rows, start + 1), skipped=skipped)
    return without_row_numbers(sheet, log.options.columns)


def _is_regular(lines: list[str], delimiter: str) -> bool:
    try:
        return len({len(cells) for cells in csv.reader(lines, delimiter=delimiter, strict=True) if cells}) == 1
    except csv.Error:
        return False


def _has_row_names(log: LogFile, lines: list[str], start: int, delimiter: str, headers: list[str]) -> bool:
    """R's write.table starts each row with its name, and gives that column no header."""
    reader = csv.reader(islice(lines, start + 1, None), delimiter=delimiter)
    try:
        rows = [cells for cells in islice(reader, _SAMPLE_ROWS) if any(cells) and cells != headers]
    except csv.Error:
        return False
    whole = [cells for cells in rows if len(cells) == len(headers) + 1]
    if 2 * len(whole) <= len(rows) or len({cells[0] for cells in whole}) < len(whole):
        return False
    # A delimiter at the end of each row, or one in each message, also makes one cell too many.
    names = [column_name(header) for header in headers]
    if header := meanings(names, log.options.columns).get("round"):
        return 2 * sum(parse_round(cells[names.index(header) + 1].strip())[0] is not None for cells in whole) > len(
            whole
        )
    return all(cells[0].isdigit() for cells in whole) and any(cells[-1] for cells in whole)


def _whole_rows(
    log: LogFile, lines: list[str], start: int, delimiter: str, headers: list[str], skipped: set[Place]
) -> Iterator[tuple[int, list[str]]]:
    names = [column_name(header) for header in headers]
    index_of = {ours: names.index(header) for ours, header in meanings(names, log.options.columns).items()}
    width, ragged = len(headers), False
    while width and not names[width - 1]:
        width -= 1
    for line, cells, fault in _split(log, lines, start, delimiter, len(headers)):
        if cells in (headers, headers[not headers[0] :]):
            log.issue("note", "A repeated header was skipped.", line)
            continue
        if not any(cells):
            continue
        if not fault and any(cell.strip() for cell in cells[len(headers) :]):
            fault = f"{len(cells)} cells under {len(headers)} columns. Put quotes around its text."
        elif len(cells) < width:
            if not "".join(cells).strip():
                continue
            # People who type a file leave empty cells off the ends of rows. A lone short last row was cut.
            is_cut = line == len(lines) and not log.text.endswith("\n") and not ragged
            is_vote = "".join(cells[index_of["kind"] :][:1]).strip().lower() == "vote" if "kind" in index_of else False
            needed = (index_of.get(name, 0) for name in REQUIRED if name != "text" or not is_vote)
            if not fault and (is_cut or max(needed) >= len(cells)):
                lacking = names[len(cells)]
                fault = f"it ends before the column {lacking:.40}. Was it cut short? Otherwise add the empty cells."
            ragged = True
        elif not fault and any(cell.strip() for cell in cells[width:]):
            log.issue("warning", "A cell stands under no header. If the text has slipped, put quotes around it.", line)
        if fault:
            log.issue("error", f"Row skipped: {fault}", line)
            skipped.add(line)
        yield line, cells[: len(headers)]


def _split(
    log: LogFile, lines: list[str], start: int, delimiter: str, width: int
) -> Iterator[tuple[int, list[str], str]]:
    """Each record with its first line and its fault. A stray quote costs its own line, not all that follow it."""
    padded = f"{delimiter} " in lines[start]
    position, read_in_vain = start + 1, 0
    while position < len(lines):
        first = position
        rest = (lines[index] for index in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=padded)
        try:
            for cells in reader:
                end = first + reader.line_num
                if end > position + 1 and _holds_a_row(lines[position:end], delimiter, width):
                    message = "A quoted cell holds what looks like another row. Is a quote not closed?"
                    log.issue("warning", message, position + 1)
                yield position + 1, cells, ""
                position = end
        except csv.Error:
            read_in_vain += first + reader.line_num - position
            if read_in_vain > 10 * len(lines) + 10_000:
                reason = "Its quotes do not pair up. Double every quote inside a quoted cell."
                raise LogError(log.source, reason, position + 1) from None
            cells = lines[position].removesuffix("\n").split(delimiter)
            position += 1
            if len(cells) == width:
                log.issue("warning", "A quote is not closed or not doubled, so quotes were kept as text.", position)
                yield position, cells, ""
            else:
                yield position, cells, "a quote is not closed or not doubled. Was it cut short?"


def _holds_a_row(record: list[str], delimiter: str, width: int) -> bool:
    opening = re.match(rf"[^{delimiter}\"]+[{delimiter}]", record[0])
    return bool(opening and any(x.startswith(opening[0]) and x.count(delimiter) >= width - 1 for x in record[1:]))
