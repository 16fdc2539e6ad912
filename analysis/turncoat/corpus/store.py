"""The saved form of a corpus: Parquet files for each table, and a manifest that names them.

The manifest lists a table's files in the order of their rows, and the last has all the columns. For each file,
``games`` is the range of rows of the table ``games`` that it speaks of. ``docs/tables.md`` has the details.
"""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from turncoat import schema
from turncoat.corpus.packed import RESTORE, Packed
from turncoat.corpus.table import Piece, Rows, Table, from_pieces, pack
from turncoat.errors import InputError
from turncoat.files import sha256, sync_folder, write_atomically
from turncoat.interrupts import holding
from turncoat.ownership import checksum, is_plain, read_text_file, refuse_to_replace

FORMAT = "turncoat-corpus"
VERSION = 1
MANIFEST = "manifest.json"

TABLE_FILE = re.compile(r"[a-z_]+\.\d{4,}\.[0-9a-f]{12}\.parquet")
_DRAFT = re.compile(r"\.(manifest\.json|[a-z_]+\.\d{4}[0-9a-fpqrut.]*)\.[0-9a-f]{12}\.tmp")
_LOCK = ".save.lock"
_Entries = dict[str, list[dict[str, Any]]]


def is_saved_corpus(folder: Path) -> bool:
    """Whether ``save`` wrote this folder, even if it has been damaged since."""
    if not folder.is_dir():
        return False
    try:
        return bool(_manifest(folder)["format"] == FORMAT)
    except (OSError, ValueError, LookupError, TypeError):
        return any(TABLE_FILE.fullmatch(path.name) for path in folder.glob("*.parquet"))


def write_tables(tables: Mapping[str, Rows], folder: Path) -> None:
    write_parts([tables], folder)


def write_parts(parts: Iterable[Mapping[str, Rows]], folder: Path) -> None:
    """Files are named by their content and the manifest goes last, so a broken save harms no earlier one."""
    try:
        # Before the lock leaves its file. Under the lock, another save may have come between.
        _check_manifest(folder)
        folder.mkdir(parents=True, exist_ok=True)
        # Two saves at once would each clear away the other's files.
        with FileLock(folder / _LOCK):
            _check_manifest(folder)
            # Without a manifest, these may be all that is left of a corpus, so only a finished save clears them.
            kept = {path.name for path in folder.glob("*.parquet")}
            with holding(lambda: kept, lambda names: _tidy(folder, names)):
                _write_manifest(_write_files(parts, folder), folder)
                kept.clear()
    except OSError as error:
        raise InputError(
            f"{folder}: cannot save ({error.strerror or error}). Choose a folder with room that you can write to."
        ) from error


def check_save(folder: Path) -> None:
    """Raise if a save might be refused. For callers with long work to do first."""
    _check_manifest(folder)
    refuse_to_replace({folder / name: [digest] for name, digest in _listed(folder).items()})


def _check_manifest(folder: Path) -> None:
    """The manifest is ours if writing its list of files again gives the same text."""
    checksums = []
    try:
        manifest = json.loads(read_text_file(folder / MANIFEST))
        if manifest["format"] == FORMAT:
            _refuse_newer(folder, manifest)
            checksums = [sha256(_manifest_text(manifest["tables"], manifest["written_by"]).encode())]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    refuse_to_replace({folder / MANIFEST: checksums})


def _listed(folder: Path) -> dict[str, str]:
    """The checksum of each file that the manifest names."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        return {entry["file"]: entry["sha256"] for files in _manifest(folder)["tables"].values() for entry in files}
    return {}


def _write_files(parts: Iterable[Mapping[str, Rows]], folder: Path) -> _Entries:
    entries: _Entries = {}
    for name, (packed, first, stop, _) in pack(parts):
        assert isinstance(packed, Packed)
        files = entries.setdefault(name, [])
        file = f"{name}.{len(files):04}.{packed.digest[:12]}.parquet"
        refuse_to_replace({folder / file: [packed.digest]})
        write_atomically(folder / file, packed.content())
        files.append(
            {"file": file, "rows": packed.rows, "games": [first, stop], "bytes": packed.size, "sha256": packed.digest}
        )
    if not entries:
        raise InputError(f"There is nothing to save in {folder}. Give at least one corpus.")
    return entries


def _write_manifest(entries: _Entries, folder: Path) -> None:
    sync_folder(folder)
    write_atomically(folder / MANIFEST, _manifest_text(entries, f"turncoat {version('turncoat')}"))
    sync_folder(folder)


def _manifest_text(entries: _Entries, written_by: str) -> str:
    about = {"format": FORMAT, "version": VERSION, "written_by": written_by}
    return json.dumps(about | {"tables": dict(sorted(entries.items())), "sha256": _checksum(entries)}, indent=1) + "\n"


def _tidy(folder: Path, kept: set[str]) -> None:
    """Clear away what the manifest does not name: the earlier corpus, or the start of a save that failed."""
    kept = kept | _listed(folder).keys()
    for path in folder.iterdir():
        with suppress(OSError):
            if _DRAFT.fullmatch(path.name) or (path.name not in kept and _is_table_as_saved(path)):
                path.unlink()


def _is_table_as_saved(path: Path) -> bool:
    """A table's file has the start of its checksum in its name."""
    if not TABLE_FILE.fullmatch(path.name) or not is_plain(path):
        return False
    table, _, digest, _ = path.name.split(".")
    return table in schema.TABLES and checksum(path).startswith(digest)


def scan_tables(folder: Path) -> dict[str, Table]:
    """Open a saved corpus. Only the list of games is decoded until a table is used."""
    try:
        manifest = _manifest(folder)
        while True:
            try:
                return _open(folder.resolve(), manifest)
            except (InputError, OSError):
                # Another process may have just saved over it.
                tried, manifest = manifest, _manifest(folder)
                if manifest == tried:
                    raise
    except InputError:
        raise
    except OSError as error:
        unfinished = " Its first save may not have finished." * (not (folder / MANIFEST).exists())
        raise InputError(f"{error.filename}: {error.strerror}.{unfinished} {RESTORE}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{folder / MANIFEST}: damaged ({error}). {RESTORE}") from error


def _open(folder: Path, manifest: Mapping[str, Any]) -> dict[str, Table]:
    _refuse_newer(folder, manifest)
    entries = manifest["tables"]
    if manifest["sha256"] != _checksum(entries):
        raise ValueError("its list of files has changed")
    # The last file is all of a small table, which so outlives its folder, and only the columns of a large one.
    return from_pieces(
        {name: [_piece(folder, entry, held=entry is files[-1]) for entry in files] for name, files in entries.items()}
    )


def _piece(folder: Path, entry: Mapping[str, Any], *, held: bool) -> Piece:
    if not TABLE_FILE.fullmatch(entry["file"]):
        raise ValueError(f"{entry['file']!r} is not the name of a table file")
    path = folder / entry["file"]
    packed = Packed(path, entry["rows"], entry["bytes"], entry["sha256"])
    if held or path.stat().st_size != packed.size:
        packed.hold()
    first, stop = map(int, entry["games"])
    return Piece(packed, first, stop)


def _checksum(entries: _Entries) -> str:
    return sha256(json.dumps(entries, sort_keys=True).encode())


def _manifest(folder: Path) -> Any:
    return json.loads((folder / MANIFEST).read_bytes())


def _refuse_newer(folder: Path, manifest: Mapping[str, Any]) -> None:
    if manifest["version"] > VERSION:
        raise InputError(
            f"{folder} was saved in format version {manifest['version']}, which is newer than this turncoat "
            f"reads (up to version {VERSION}). Upgrade turncoat to open it."
        )
