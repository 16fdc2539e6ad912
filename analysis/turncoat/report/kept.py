"""What each of the paper's notebooks made, kept until anything that it rests on changes."""

import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from io import BytesIO
from typing import Any

from turncoat.cache import cache_folder
from turncoat.files import fingerprint, sha256, shipped, write_atomically

PACKAGES = ("turncoat", "polars", "numpy", "scipy", "scikit-learn", "networkx", "matplotlib", "onnxruntime")
Made = tuple[list[dict[str, Any]], dict[str, bytes]]
#: A notebook leaves a file of this name if its figures may change for other reasons.
NOT_TO_KEEP = "not-to-keep"
_OUTCOMES = "outcomes.json"


def groundwork() -> str:
    """Changes with the package, the libraries and the shipped data. The corpora are pinned in the package."""
    data = sorted(path for part in ("labels", "runs", "scores") for path in shipped(f"data/{part}").rglob("*"))
    sums = [sha256(path.read_bytes()) for path in data if path.is_file()]
    return sha256(json.dumps([fingerprint("**/*"), [*map(version, PACKAGES)], sums]).encode())


class Kept:
    """One file for a notebook. One that is damaged or cannot be written only costs time."""

    def __init__(self, name: str, sources: list[str], plan: Mapping[str, Any]) -> None:
        self._path = cache_folder() / "paper" / f"{name}.zip"
        self._key = sha256(json.dumps([sources, plan], sort_keys=True).encode()).encode()

    def read(self) -> Made | None:
        with suppress(OSError, zipfile.BadZipFile, KeyError), zipfile.ZipFile(self._path) as kept:
            if kept.comment == self._key:
                outcomes = json.loads(kept.read(_OUTCOMES))
                return outcomes, {name: kept.read(name) for one in outcomes for name in one.get("files", ())}
        return None

    def write(self, made: Made) -> None:
        with zipfile.ZipFile(packed := BytesIO(), "w") as kept:
            kept.comment = self._key
            for name, content in (made[1] | {_OUTCOMES: json.dumps(made[0]).encode()}).items():
                kept.writestr(name, content)
        with suppress(OSError):
            write_atomically(self._path, packed.getvalue())
