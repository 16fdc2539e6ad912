"""A file or a whole folder of logs becomes tables. One bad file loses no other."""

import os
import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from turncoat.corpus.builder import Row
from turncoat.corpus.store import is_saved_corpus
from turncoat.io import convokit, huggingface, mafiascope_probes
from turncoat.io.collect import Collector
from turncoat.io.faults import MALFORMED, LogError, explain, issue_row
from turncoat.io.formats import is_one_log, main_file_of, read_file, side_table
from turncoat.io.logfile import LogFile
from turncoat.io.options import ReadOptions
from turncoat.io.side_tables import SideTables
from turncoat.terminal import track

# What lies around in any folder, and that nobody takes for a log.
_CLUTTER = re.compile(r"\.|~\$|__MACOSX$|(readme|licen[cs]e|thumbs\.db|desktop\.ini)($|\.)", re.IGNORECASE)


def read_path(
    path: Path, options: ReadOptions | None = None, *, probes: bool = False, label: str | None = None
) -> dict[str, pl.DataFrame]:
    """``label`` stands for the folder's own path in messages."""
    options = options or ReadOptions(probes=probes)
    collector = Collector()
    if path.stem == "utterances" and path.suffix.startswith(".json") and convokit.is_corpus(path.parent):
        path = path.parent
    if tables := _exported_tables(path, options):
        return tables
    if path.is_dir() and not is_one_log(path):
        _read_folder(path, Path(label or path), replace(options, root=path), collector)
    else:
        log = _main_file(LogFile(path, path.as_posix(), replace(options, root=path.parent)))
        collector.add(read_file(log), log.issues)
    return collector.tables(path)


def _exported_tables(path: Path, options: ReadOptions) -> dict[str, pl.DataFrame] | None:
    if not (path.is_dir() and huggingface.is_saved(path) and (path / "games").is_dir()):
        return None
    try:
        return huggingface.as_tables(huggingface.from_folder(LogFile(path, path.as_posix(), options)))
    except LogError:
        raise
    except (*MALFORMED, pl.exceptions.PolarsError) as error:
        raise LogError(path.as_posix(), f"The data set is damaged: {explain(error)}. Export it again.") from error


def _main_file(log: LogFile) -> LogFile:
    name = main_file_of(log)
    main = log.beside(name) if name else log
    if main is None:
        raise LogError(log.source, f"This file is read through {name}, which is missing. Put it in the same folder.")
    return main


def _read_folder(folder: Path, shown: Path, options: ReadOptions, collector: Collector) -> None:
    paths = _walk(folder, shown, collector.issues)

    def opened(path: Path) -> LogFile:
        return LogFile(path, (shown / path.relative_to(folder)).as_posix(), options)

    sides = {path.parent: SideTables(options) for path in paths}
    side_issues = {log.path: log.issues for log in map(opened, paths) if side_table(log, sides[log.path.parent])}
    for path in track([path for path in paths if path not in side_issues], f"Reading {shown.name}"):
        log = opened(path)
        try:
            if _main_file(log) is log:
                collector.add(read_file(log, sides[path.parent]), log.issues)
        except LogError as error:
            collector.issues.append(error.row)
    for tables in sides.values():
        collector.add(tables.rest(), [])
    collector.issues += [issue for issues in side_issues.values() for issue in issues]
    if shown == folder and not options.probes and any(path.name.startswith(mafiascope_probes.FILE) for path in paths):
        message = "Belief probes were not read. Pass probes=True for them."
        collector.issues.append(issue_row("note", shown.as_posix(), message))


def _walk(folder: Path, shown: Path, issues: list[Row]) -> list[Path]:
    def report(place: Path, message: str) -> None:
        issues.append(issue_row("error", (shown / place.relative_to(folder)).as_posix(), message))

    def unreadable(error: OSError) -> None:
        report(Path(error.filename), f"{error.strerror}. Check the folder's permissions.")

    paths: list[Path] = []
    visited = set()
    for parent, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        here = Path(parent)
        folders[:] = sorted(name for name in folders if not _CLUTTER.match(name))
        if here.resolve() in visited:
            folders.clear()
        elif is_saved_corpus(here):
            report(here, "A saved corpus was skipped. Load it by itself, and join it to the rest.")
        elif is_one_log(here):
            folders.clear()
            paths.append(here)
        else:
            for path in (here / name for name in sorted(files) if not _CLUTTER.match(name)):
                if path.is_file():
                    paths.append(path)
                else:
                    report(path, "Not a regular file. Is it a broken link?")
        visited.add(here.resolve())
    return paths
