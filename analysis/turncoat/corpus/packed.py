"""Rows as compressed Parquet, in memory or in a file, which are decoded when needed."""

import io
import math
import threading
import weakref
from collections import deque
from pathlib import Path
from typing import Any

import polars as pl

from turncoat.errors import InputError
from turncoat.files import sha256

RESTORE = "Restore the folder from a copy, or load the logs and save them in a new folder."
# The rows decoded last are kept, up to this size in all: a study comes back to one part many times.
DECODED_BYTES = 256 * 2**20
_MOST_DECODED = 1000
_decoded: deque[tuple["weakref.ref[Packed]", int]] = deque()
_lock = threading.Lock()


def size_of(frame: pl.DataFrame) -> int:
    """Bytes in memory. polars' own estimate leaves out the 16 that each string takes, even a null one."""
    return int(frame.estimated_size()) + 16 * frame.height * frame.dtypes.count(pl.String())


class Packed:
    """One Parquet file. Its checksum is tested whenever it is read from disk."""

    def __init__(self, place: bytes | Path, rows: int, size: int, digest: str) -> None:
        self._place, self.rows, self.size, self.digest = place, rows, size, digest
        self._frame: pl.DataFrame | None = None

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Packed":
        buffer = io.BytesIO()
        # On real talk, LZ4 takes two thirds more room than Zstandard, and loads in two thirds of the time.
        frame.rechunk().write_parquet(buffer, compression="lz4", statistics=False)
        content = buffer.getvalue()
        return cls(content, frame.height, len(content), sha256(content))

    def __reduce__(self) -> tuple[Any, ...]:
        # Another machine may not see the file.
        return Packed, (self.content(), self.rows, self.size, self.digest)

    def content(self) -> bytes:
        place = self._place
        if isinstance(place, bytes):
            return place
        cure = f"If the folder has been saved anew, load it again. If not: {RESTORE}"
        try:
            content = place.read_bytes()
        except OSError as error:
            raise InputError(f"{place}: {error.strerror}. {cure}") from error
        if sha256(content) != self.digest:
            raise InputError(f"{place}: cut short or changed since it was saved. {cure}")
        return content

    def hold(self) -> None:
        """Check the file now and keep it in memory, so that it outlives its folder."""
        self._place = self.content()

    def blank(self) -> pl.DataFrame:
        """The columns, with no rows."""
        if (frame := self._frame) is not None:
            return frame.clear()
        return pl.DataFrame(schema=pl.read_parquet_schema(io.BytesIO(self.content())))

    def read(self) -> pl.DataFrame:
        if (frame := self._frame) is None:
            frame = self._frame = pl.read_parquet(self.content())
            with _lock:
                _decoded.append((weakref.ref(self), size_of(frame)))
                _forget(sum(size for _, size in _decoded) - DECODED_BYTES)
        return frame


def forget_decoded() -> None:
    with _lock:
        _forget(math.inf)


def _forget(excess: float) -> None:
    while _decoded and (excess > 0 or len(_decoded) > _MOST_DECODED):
        oldest, size = _decoded.popleft()
        excess -= size
        if packed := oldest():
            packed._frame = None
