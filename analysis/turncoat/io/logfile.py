"""One file on disk as text, lines or JSON, however it was saved."""

import bz2
import gzip
import json
import lzma
import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from turncoat.corpus.builder import Row, Severity
from turncoat.decoding import Undecodable, decode
from turncoat.io import limits
from turncoat.io.faults import LogError, issue_row, place_of
from turncoat.io.options import ReadOptions
from turncoat.io.sheet import Origin

_PACKINGS: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_CHUNK = 2**22
_NAME_IT = "save it as UTF-8, or name its encoding, as in --encoding gbk (in Python, encoding='gbk')."
_TOO_DEEP = f"nested deeper than the limit of {limits.NESTING} levels"


class LogFile:
    """``source`` is the file's name in messages. ``issues`` collects what was repaired or skipped in it."""

    def __init__(self, path: Path, source: str, options: ReadOptions, issues: list[Row] | None = None) -> None:
        self.path = path
        self.source = source
        self.options = options
        self.issues = [] if issues is None else issues

    @property
    def name(self) -> Path:
        """The file's name without ``.gz`` or the like."""
        return Path(self.path.stem if self.path.suffix.lower() in _PACKINGS else self.path.name)

    @cached_property
    def origin(self) -> Origin:
        folders = self.path.relative_to(self.options.root).parent
        name = (folders / self.name.stem).as_posix().encode(errors="replace").decode()
        return Origin(self.source, name, self.issues)

    def beside(self, name: str, *, folder: str = "") -> "LogFile | None":
        """A file in the same folder, or in the sister ``folder``, packed or not."""
        home, shown = self.path.absolute().parent, Path(self.source).parent
        if folder:
            home, shown = home.resolve().parent / folder, shown.parent / folder
        for packed in (name, *(name + suffix for suffix in _PACKINGS)):
            if (home / packed).is_file():
                return LogFile(home / packed, (shown / packed).as_posix(), self.options, self.issues)
        return None

    def inside(self, name: str) -> "LogFile":
        """A file of this folder, for the formats in which a folder is one log."""
        return LogFile(self.path / name, f"{self.source}/{name}", self.options, self.issues)

    def issue(self, severity: Severity, message: str, line: object = None) -> None:
        if len(self.issues) >= limits.FAULTS and severity == "error":
            first = next((issue for issue in self.issues if issue["severity"] == "error"), {"message": message})
            reason = f"It has more than the limit of {limits.FAULTS:,} faults, such as: {first['message']}"
            raise LogError(self.source, reason)
        self.issues.append(issue_row(severity, self.source, message, line))

    def show_warnings(self) -> None:
        """For a file that is no log, and so has no ``load_issues`` to show them in."""
        for issue in self.issues:
            if issue["severity"] == "warning":
                message = issue["message"].replace(_NAME_IT, "save it as UTF-8.")
                warnings.warn(f"{place_of(issue)}: {message}", stacklevel=2)

    @cached_property
    def content(self) -> bytes:
        """The bytes, unpacked. A large file is first measured piece by piece, so that refusing it takes no memory."""
        try:
            size = self.path.stat().st_size
            if reason := limits.too_large(size):
                raise LogError(self.source, reason)
            if not self.path.is_file():
                raise LogError(self.source, "Not a regular file. Save the log to a file first.")
            raw = self.path.open("rb")
        except OSError as error:
            raise LogError(self.source, f"{error.strerror}. Check the path and its permissions.") from error
        unpack = _PACKINGS.get(self.path.suffix.lower())
        try:
            with raw, unpack(raw) if unpack else raw as stream:
                content: bytes = stream.read(_CHUNK)
                if len(content) == _CHUNK:
                    self._measure(content, stream, size if unpack else None)
                    stream.seek(0)
                    content = stream.read()
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            verb, cure = (
                ("unpacked", f", or if it is not packed, take {self.path.suffix} off its name")
                if unpack
                else ("read", "")
            )
            raise LogError(self.source, f"It cannot be {verb} ({error}). Copy it again{cure}.") from error
        return content

    def _measure(self, chunk: bytes, stream: Any, packed: int | None) -> None:
        has_lines = not chunk.startswith((b"PAR1", b"PK\x03\x04", b"\xff\xff\xff\xff"))
        size = lines = open_line = 0
        while chunk:
            size += len(chunk)
            if reason := limits.too_large(size, packed):
                raise LogError(self.source, reason)
            if has_lines:
                ending = b"\n" if b"\n" in chunk else b"\r"
                if open_line + len(chunk.partition(ending)[0]) > limits.LINE_BYTES:
                    reason = f"The line is longer than the limit of {limits.LINE_BYTES >> 20} MiB."
                    raise LogError(self.source, f"{reason} Write one row or one game to a line.", lines + 1)
                open_line = len(chunk.rpartition(ending)[2]) + (0 if ending in chunk else open_line)
                if (lines := lines + chunk.count(ending)) > limits.LINES:
                    raise LogError(self.source, f"It has more than the limit of {limits.LINES:,} lines. {limits.SPLIT}")
            chunk = stream.read(_CHUNK)

    @cached_property
    def text(self) -> str:
        """The decoded content, with every line ending as a line feed."""
        try:
            text, doubt, line = decode(self.content, self.options.encoding)
        except Undecodable as error:
            cure = "If it is packed, end its name in .gz, .xz or .bz2. If it is text, " + _NAME_IT
            if self.options.encoding:
                cure = "Name another encoding, or none."
            raise LogError(self.source, f"{error} {cure}", error.line) from None
        if doubt:
            self.issue("warning", f"{doubt} If letters look wrong, {_NAME_IT}", line)
        if "\r" not in text:
            return text
        return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def head(self) -> str:
        """Enough of the start to tell the format."""
        return self.text[:200_000].lstrip()

    def lines(self) -> Iterator[tuple[int, str]]:
        # Not splitlines(): chat holds form feeds and U+2028, which end no line of a log.
        return enumerate(self.text.removesuffix("\n").split("\n") if self.text else (), start=1)

    def document(self) -> Any:
        try:
            return _parsed(self.text)
        except json.JSONDecodeError as error:
            reason = f"Not valid JSON at column {error.colno} ({error.msg}). If it was cut short, copy it again."
            raise LogError(self.source, reason, error.lineno) from error
        except RecursionError as error:
            raise LogError(self.source, f"Its JSON is {_TOO_DEEP}. Flatten it.") from error
        except ValueError as error:
            raise LogError(self.source, "Its JSON holds a number of thousands of digits. Put it in quotes.") from error

    def values(self) -> Iterator[tuple[int, dict[str, Any] | list[Any]]]:
        """The objects and lists of a JSON Lines file with their line numbers. Other lines become issues."""
        blank = 0
        for number, line in self.lines():
            try:
                # Files joined with `cat` keep a byte-order mark at each seam.
                value = _parsed(line.lstrip("\ufeff")) if line else None
            except RecursionError:
                self.issue("error", f"Line skipped: its JSON is {_TOO_DEEP}. Flatten it.", number)
                continue
            except ValueError:
                value = None
            if isinstance(value, dict) or (value and isinstance(value, list)):
                yield number, value
            elif line and re.search(r"\w|\{", line):
                self.issue("error", "Line skipped: not a whole JSON object. Was it cut short?", number)
            elif (blank := blank + 1) <= 1000:
                later = " Later ones are not listed." * (blank == 1000)
                self.issue("note", f"Line skipped: blank or only punctuation.{later}", number)

    def records(self) -> list[tuple[int, dict[str, Any]]]:
        """As :meth:`values`, for formats that have only objects."""
        records = []
        for number, value in self.values():
            if isinstance(value, dict):
                records.append((number, value))
            else:
                self.issue("error", "Line skipped: a list, not a JSON object.", number)
        return records


def _parsed(text: str) -> Any:
    value = json.loads(text)
    if (
        len(text) > 2 * limits.NESTING
        and text.count("[") + text.count("{") > limits.NESTING
        and limits.is_too_deep(value)
    ):
        raise RecursionError
    return value


def parsed_line(text: str) -> Any:
    """The JSON in a line or a cell, or None if it is none."""
    try:
        return _parsed(text)
    except (ValueError, RecursionError):
        return None
