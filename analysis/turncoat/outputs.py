"""A folder that a command fills with files of fixed names, and the record of which of them are its own."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from turncoat.errors import InputError
from turncoat.files import lock_for, scratch_folder, write_atomically
from turncoat.ownership import checksum, is_ours, is_plain, read_text_file, refuse_to_replace

VERSION = 2
# Files by their path in the folder. One with None for its checksum is ours as it is, unless the record knows better.
Listed = Mapping[str, str | None]
_Record = dict[str, list[str]]


class Outputs:
    """The files of one kind of command in ``folder``. Their checksums are in ``.turncoat-KIND.json``.

    ``listed`` finds what else shows a file to be ours, such as the manifest of a release that kept no record.
    """

    def __init__(self, folder: str | os.PathLike[str], kind: str, listed: Callable[[Path], Listed] | None = None):
        self.folder, self._listed = Path(folder).expanduser(), listed
        self._record_file = self.folder / f".turncoat-{kind}.json"

    def checksums(self) -> _Record:
        """Of each file that we wrote and that is still there, as it was written."""
        recorded, unsummed = self._read_record()
        listed = {**dict.fromkeys(unsummed), **(self._listed(self.folder) if self._listed else {})}
        known = {
            name: sums for name, sums in recorded.items() if _is_below(name) and os.path.lexists(self.folder / name)
        }
        for name, digest in listed.items():
            if self._holds(name) and (digest or name not in known):
                known[name] = [*dict.fromkeys([*known.get(name, ()), digest or checksum(self.folder / name)])]
        return known

    def check(self, names: Iterable[str] = ()) -> None:
        """Raise if these files could not be written. It changes nothing, so call it before the long work."""
        with self._explaining():
            self._check(names, self.checksums())

    def write(self, files: Mapping[str, bytes | str], *, stale: Collection[str] = ()) -> None:
        """All the files or none. Those named as ``stale`` and not written again are deleted, if they are ours."""
        with self._draft() as draft:
            for name, content in files.items():
                write_atomically(draft / name, content)
            self._move_in(draft, [*files], stale)

    @contextmanager
    def replacing_all(self, names: Iterable[str] = ()) -> Iterator[Path]:
        """A folder to write in. Once all its files are whole they move in, and our other files go.

        ``names`` are those that are known beforehand.
        """
        self.check(names)
        with self._draft() as draft:
            yield draft
            written = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
            self._move_in(draft, written, None)

    @contextmanager
    def rewriting(self, names: Collection[str]) -> Iterator[None]:
        """For work that writes these files in place."""
        self.check(names)
        try:
            yield
        finally:
            self._write_record(self.checksums() | {n: [checksum(self.folder / n)] for n in names if self._holds(n)})

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        with self._explaining():
            self.folder.mkdir(parents=True, exist_ok=True)
            with scratch_folder(self.folder) as draft:
                yield draft

    def _move_in(self, draft: Path, names: list[str], stale: Collection[str] | None) -> None:
        new = {name: [checksum(draft / name)] for name in names}
        with lock_for(self._record_file):
            known = self.checksums()
            self._check(names, known)
            # Both versions are ours meanwhile, so that a run that is killed here can be repeated.
            self._write_record(known | {name: known.get(name, []) + new[name] for name in names})
            for name in names:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).replace(self.folder / name)
            for name in known.keys() - new if stale is None else (known.keys() - new) & {*stale}:
                if self._holds(name) and is_ours(self.folder / name, known[name]):
                    (self.folder / name).unlink()
                    del known[name]
            self._write_record(known | new)

    def _check(self, names: Iterable[str], known: _Record) -> None:
        claims = {self.folder / name: known.get(name, []) for name in names}
        # The record was read, so it is ours. Claiming it tests the folder too.
        own = [checksum(self._record_file)] if is_plain(self._record_file) else []
        refuse_to_replace(claims | {self._record_file: own})

    def _holds(self, name: str) -> bool:
        """A manifest may name any path, and only those inside the folder count."""
        path = self.folder / name
        return is_plain(path) and self.folder.resolve() in path.resolve().parents

    def _read_record(self) -> tuple[_Record, list[str]]:
        """Version 1, which only exports had, lists names with no checksums."""
        if not is_plain(self._record_file):
            return {}, []
        try:
            record = json.loads(read_text_file(self._record_file))
            if record["version"] == 1:
                return {}, [*map(str, record["files"])]
            if record["version"] == VERSION:
                return {name: sums.split() for name, sums in record["files"].items()}, []
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"{self._record_file} should say which files turncoat wrote, but is damaged. "
                "Restore or delete it, or choose another folder."
            ) from None
        raise InputError(f"{self._record_file} is from a newer turncoat. Upgrade, or choose another folder.")

    def _write_record(self, known: _Record) -> None:
        files = {name: " ".join(sums) for name, sums in sorted(known.items())}
        write_atomically(self._record_file, json.dumps({"version": VERSION, "files": files}, indent=1) + "\n")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"{self.folder}: cannot write there ({error.strerror or error}). "
                "Choose a folder with room that you can write to."
            ) from error


def _is_below(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts
