"""The known formats, and how a file's content picks one."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from turncoat.corpus.builder import GameBuilder
from turncoat.io import (
    aiwolf,
    avalon_agents,
    avalon_nlu,
    convokit,
    grail,
    huggingface,
    limits,
    llmafia,
    mafiascope,
    plugins,
    revac,
)
from turncoat.io.clocktower import reader as clocktower
from turncoat.io.experiments import clinicians, threads
from turncoat.io.faults import MALFORMED, LogError, explain
from turncoat.io.frameworks import crewai, inspect_ai
from turncoat.io.layouts import read_as, read_sheets
from turncoat.io.logfile import LogFile
from turncoat.io.sheet import Sheet
from turncoat.io.sheets import delimited, objects, parquet, workbook
from turncoat.io.side_headers import FILE_NAME
from turncoat.io.side_tables import SideTables


class Format(NamedTuple):
    name: str
    recognises: Callable[[LogFile], bool]
    # A format that is one table gives that, so that the tables beside it can join it.
    read: Callable[[LogFile], Iterator[GameBuilder] | Sheet]
    # A format of several files is read through its main one, which brings in the others.
    main_file: str = ""
    companions: tuple[str, ...] = ()


_FOLDERS = (
    Format(
        "ConvoKit",
        lambda log: convokit.is_corpus(log.path),
        lambda log: read_as("convokit", convokit.from_folder(log), log.options),
    ),
    Format(
        "Hugging Face",
        lambda log: huggingface.is_saved(log.path),
        lambda log: read_sheets(huggingface.as_sheets(log.origin, huggingface.from_folder(log)), log.options),
    ),
)
_BINARY = (
    Format("Parquet", parquet.recognises, parquet.read),
    Format("Inspect", inspect_ai.is_archive, inspect_ai.from_archive),
    Format("xlsx", workbook.recognises, lambda log: _read_workbook(log)),
)
_ENGINES = (
    Format("mafiascope", mafiascope.recognises, mafiascope.read, "game.jsonl", mafiascope.COMPANIONS),
    Format("clocktower", clocktower.recognises, clocktower.read),
    Format("avalon-agents", avalon_agents.recognises, avalon_agents.read),
    Format("grail-avalon", grail.recognises, grail.read),
    Format("aiwolf-nlp", aiwolf.recognises, aiwolf.read),
    Format("avalon-nlu", avalon_nlu.recognises, avalon_nlu.read),
    Format("llmafia", llmafia.recognises, llmafia.read, "config.json", llmafia.COMPANIONS),
    Format("revac", revac.recognises, revac.read),
    Format("wisdom-of-threads", threads.recognises, threads.read),
    Format("clinicians", clinicians.recognises, clinicians.read),
)
_TEXT = (
    Format("JSON", objects.recognises, objects.read),
    Format("CrewAI", crewai.is_text_log, crewai.from_text_log),
    Format("CSV", delimited.recognises, delimited.read),
)


def is_one_log(folder: Path) -> bool:
    """Whether the files of this folder make sense only together."""
    return convokit.is_corpus(folder) or huggingface.is_saved(folder)


def main_file_of(log: LogFile) -> str | None:
    """If this is one of a format's lesser files, the name of the file through which it is read."""
    return next((known.main_file for known in _ENGINES if log.name.name in known.companions), None)


def side_table(log: LogFile, sides: SideTables) -> bool:
    """Add a folder's file to ``sides`` if its name and its columns make it a table of votes, players or games."""
    if not FILE_NAME.fullmatch(log.name.stem):
        return False
    try:
        known = _detect(log)
        sheet = None if known in _FOLDERS or known in _ENGINES else known.read(log)
        return isinstance(sheet, Sheet) and sides.add(sheet, log.name.stem)
    except MALFORMED:
        # It is then read as a log, which reports the fault.
        return False


def _read_workbook(log: LogFile) -> Iterator[GameBuilder]:
    sides = SideTables(log.options)
    sheets = workbook.read(log)
    for sheet in [sheet for title, sheet in sheets.items() if not sides.add(sheet, title)]:
        try:
            yield from sides.read(sheet)
        except LogError as error:
            if len(sheets) == 1:
                raise
            log.issues.append(error.row)
    yield from sides.rest()


def read_file(log: LogFile, sides: SideTables | None = None) -> Iterator[GameBuilder]:
    """The games of one log. Raises ``LogError`` if it has none to give."""
    name = "unknown"
    try:
        if log.options.plugins and log.path.is_file() and (taken := plugins.offer(log)):
            name = taken[0]
            yield from read_as(*taken, log.options)
        else:
            name, _, read, *_ = _detect(log)
            found = read(log)
            yield from (sides or SideTables(log.options)).read(found) if isinstance(found, Sheet) else found
    except LogError as error:
        if failures := [issue["message"] for issue in log.issues if issue["message"].startswith("The reader ")]:
            raise LogError(
                error.row["source"], f"{failures[0]} Without it: {error.row['message']}", error.row["ref"]
            ) from error
        raise
    except MemoryError as error:
        raise LogError(log.source, f"It is too large for the memory at hand. {limits.SPLIT}") from error
    except MALFORMED as error:
        reason = f"It looks like a log of the {name} format, but {explain(error)}. Correct or replace it."
        raise LogError(log.source, reason) from error


def _detect(log: LogFile) -> Format:
    for known in _FOLDERS if log.path.is_dir() else _BINARY:
        if known.recognises(log):
            return known
    if not log.head:
        raise LogError(log.source, "The file is empty. Copy it again, or remove it.", 1)
    if "\x00" not in log.head[:2000] or log.head.count("\x00") < log.head.count("\n"):
        for known in _TEXT if _is_flat(log) else (*_ENGINES, *_TEXT):
            if known.recognises(log):
                return known
    if log.name.suffix.lower() == ".json":
        log.document()
    reason = "Not a log in a known format. Your own logs need the columns game, round, speaker and text."
    raise LogError(log.source, reason, 1)


def _is_flat(log: LogFile) -> bool:
    """Whether the first line has a flat log's keys, or those that the user mapped. Its others may be any format's."""
    line = log.head.partition("\n")[0].lower()
    keys = (log.options.columns.get(key, key) for key in ("game", "round", "speaker"))
    roots = (re.escape(key.lower().partition(".")[0]) for key in keys if key)
    return all(re.search(rf'"{root}(\.[^"]*)?"\s*:', line) for root in roots)
