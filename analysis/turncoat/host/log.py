"""All that a table has accepted, a line each. A line is on the disk before anybody learns of it."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from turncoat.corpus.builder import Row
from turncoat.errors import InputError
from turncoat.files import sync_folder

FORMAT, VERSION = "turncoat-moves", 1


class MoveLog:
    def __init__(self, path: Path) -> None:
        self.path = path
        content = path.read_bytes() if path.exists() else b""
        # A last line with no end was cut off by a kill, and so was never accepted.
        self._size = content.rfind(b"\n") + 1
        self._lines = content[: self._size].splitlines()
        self._header = json.dumps({"format": FORMAT, "version": VERSION}).encode() + b"\n"
        if not self._header.startswith(b"".join(self._lines[:1]) or content):
            raise InputError(f"{path} is damaged, or needs a newer turncoat. Restore it, or upgrade.")

    def replay(self, apply: Callable[[Row], None]) -> None:
        for number, line in enumerate(self._lines[1:], 2):
            try:
                apply(json.loads(line))
            except (ValueError, LookupError, TypeError, AttributeError):
                raise InputError(
                    f"{self.path}, line {number}: it is damaged, or does not fit the game. Restore the file, or "
                    "delete that line and all after it to go on from there."
                ) from None

    def append(self, entry: Row) -> None:
        line = self._header * (not self._size) + json.dumps(entry).encode() + b"\n"
        self.path.parent.mkdir(exist_ok=True)
        with self.path.open("ab", buffering=0) as stream:
            try:
                stream.truncate(self._size)
                if stream.write(line) != len(line):
                    raise OSError("the disk is full")
                os.fsync(stream.fileno())
            except OSError:
                stream.truncate(self._size)
                raise
        if not self._size:
            sync_folder(self.path.parent)
            sync_folder(self.path.parent.parent)
        self._size += len(line)
