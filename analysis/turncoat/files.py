"""Atomic writes, checksums, and the files that ship with the package."""

import hashlib
import os
import shutil
import uuid
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from tempfile import gettempdir, mkdtemp
from typing import BinaryIO

from filelock import BaseFileLock, FileLock

from turncoat.interrupts import holding

PACKAGE = Path(__file__).resolve().parent


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace ``path`` in one step, so that a reader never meets half a file. In a user's folder, see ``ownership``."""
    draft = path.with_name(f".{path.name[:32]}.{uuid.uuid4().hex[:12]}.tmp")

    def begin() -> BinaryIO:
        path.parent.mkdir(parents=True, exist_ok=True)
        return draft.open("wb")

    with holding(begin, lambda _: draft.unlink(missing_ok=True)) as stream:
        with stream:
            stream.write(content.encode("utf-8") if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)


def scratch_folder(inside: Path | None = None) -> AbstractContextManager[Path]:
    """A hidden folder that goes at the end of the block, and at Ctrl-C."""

    def remove(folder: Path) -> None:
        # Under another name, nobody can add to it meanwhile.
        with suppress(OSError):
            folder = folder.rename(f"{folder}.old")
        for name in (folder, f"{folder}.old"):
            shutil.rmtree(name, ignore_errors=True)

    return holding(lambda: Path(mkdtemp(prefix=".turncoat-", dir=inside)), remove)


def lock_for(path: Path) -> BaseFileLock:
    """A lock that leaves no file beside ``path``. Each user has their own, since they cannot open another's."""
    key = sha256(os.fsencode(path.resolve()) + os.fsencode(os.path.expanduser("~")))  # noqa: PTH111  (never raises)
    return FileLock(Path(gettempdir(), f"turncoat-{key[:16]}.lock"))


def sync_folder(folder: Path) -> None:
    """Make the folder's names outlast a power cut, where the system allows that."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def fingerprint(*patterns: str) -> str:
    """Changes with the package's files that match, so that no cache serves the results of older code."""
    paths = {path for pattern in patterns for path in PACKAGE.glob(pattern)}
    files = sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts)
    return sha256(b"".join(path.read_bytes() for path in files))[:16]


def shipped(relative: str) -> Path:
    """A path of the repository that the wheel carries too, such as ``notebooks``."""
    in_wheel = PACKAGE / "_shipped" / relative
    return in_wheel if in_wheel.exists() else PACKAGE.parents[1] / relative
