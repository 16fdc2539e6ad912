"""The file that an explorer's page is written to."""

import os
import re
from pathlib import Path

from turncoat.errors import InputError
from turncoat.files import sha256, write_atomically
from turncoat.ownership import claim_by_seal, read_text_file, refuse_to_replace

# Pages of release 0.1 have no seal. Without their title and their games, all have this checksum.
_UNSEALED_PAGE = "bd71a63c5cded668637b00b365bfd3d4bebc7239247f6acaf06936fff8c1aa33"
_TITLE_AND_GAMES = re.compile(rb'(?m)^(<title>turncoat: |<script type="application/json" id="turncoat-data">)[^<]*')


def checked_target(path: str | os.PathLike[str]) -> Path:
    """Raises unless the file is new, or a page that turncoat wrote and nobody has edited."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{target}: give the file a name that ends in .html.")
    try:
        refuse_to_replace({target: claim_by_seal(target) or _claim_unsealed(target)})
    except OSError as error:
        raise _unwritable(target, error) from error
    return target


def write_page(target: Path, html: str) -> None:
    checked_target(target)
    try:
        write_atomically(target, html)
    except OSError as error:
        raise _unwritable(target, error) from error


def _claim_unsealed(path: Path) -> list[str]:
    content = read_text_file(path)
    frame, parts = _TITLE_AND_GAMES.subn(rb"\1", content)
    return [sha256(content) if sha256(frame) == _UNSEALED_PAGE else _UNSEALED_PAGE] if parts == 2 else []


def _unwritable(target: Path, error: OSError) -> InputError:
    return InputError(f"{target}: {error.strerror or error}. Choose a place that you can write to.")
