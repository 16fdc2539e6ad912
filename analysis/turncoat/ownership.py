"""The one rule for writing among a user's files: replace or delete only what turncoat wrote and nobody has edited.

The proof is a checksum. A folder of outputs keeps a record of them, and a file that stands alone carries its own.
"""

import hashlib
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from turncoat.errors import InputError
from turncoat.files import sha256

#: Put this near the top of a text, and :func:`sealed` fills it in.
SEAL = "turncoat, sha256:" + "0" * 64
_SEAL = re.compile(rb"turncoat, sha256:([0-9a-f]{64})")
_NAMES_SHOWN = 5
# For each file, the checksums with which it is ours. No checksum means that we never wrote it.
Claims = Mapping[Path, Collection[str]]


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_plain(path: Path) -> bool:
    """turncoat writes no links, so a link is the user's wherever it leads."""
    return path.is_file() and not path.is_symlink()


def is_ours(path: Path, checksums: Collection[str]) -> bool:
    if not checksums or not is_plain(path):
        return False
    if checksum(path) in checksums:
        return True
    # git may check a text out with other line endings, which is no edit.
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        for line in stream:
            digest.update(line.replace(b"\r\n", b"\n"))
    return digest.hexdigest() in checksums


def sealed(text: str) -> str:
    """The text with its own checksum, in place of the first :data:`SEAL`."""
    return text.replace(SEAL, SEAL[:-64] + sha256(text.encode()), 1)


def read_text_file(path: Path) -> bytes:
    """With the line endings that turncoat writes. Empty if there is no such plain file."""
    return path.read_bytes().replace(b"\r\n", b"\n") if is_plain(path) else b""


def claim_by_seal(path: Path) -> list[str]:
    """The file's checksum if its seal holds, one that it does not have if the seal is broken, and else none."""
    content = read_text_file(path)
    if not (seal := _SEAL.search(content)):
        return []
    holds = sha256(content.replace(seal[0], SEAL.encode(), 1)) == seal[1].decode()
    return [sha256(content) if holds else seal[1].decode()]


def refuse_to_replace(claims: Claims) -> None:
    """Raise, unless each of these files is absent or ours, and can be written."""
    blocked = [path for path, checksums in claims.items() if os.path.lexists(path) and not is_ours(path, checksums)]
    if blocked:
        first, *others = blocked
        if not is_plain(first):
            why = "is a link" if first.is_symlink() else "is a folder" if first.is_dir() else "is no ordinary file"
        else:
            why = "has changed since turncoat wrote it" if claims[first] else "is not a file that turncoat wrote here"
        names = ", ".join(path.name for path in others[:_NAMES_SHOWN]) + ", ..." * (len(others) > _NAMES_SHOWN)
        more = f" {len(others):,} more in the way: {names}." if others else ""
        raise InputError(
            f"{first} {why}, and would be lost.{more} Move or rename it, or choose another place to write."
        )
    for folder in {path.parent for path in claims}:
        nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
        if not nearest.is_dir():
            raise InputError(
                f"{nearest} is a file, where a folder is needed. Move it, or choose another place to write."
            )
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest}: cannot write there. Choose a place that you can write to.")
