"""Keeps each finished game on disk, so that a stopped experiment loses none and plays none twice."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from turncoat import schema
from turncoat.corpus.builder import GameBuilder, Row, to_frames
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.store import check_save
from turncoat.errors import InputError, naming
from turncoat.files import sha256, write_atomically
from turncoat.ownership import SEAL, claim_by_seal, read_text_file, refuse_to_replace, sealed
from turncoat.play.experiment import parsed
from turncoat.play.settings import Experiment

VERSION = 1
_FOLDER = "journal"
_GAMES_IN_A_BATCH = 500


class Journal:
    """``OUT/journal`` has the design, a file for each finished game and the tokens paid. It writes nothing yet.

    The design holds what the user set, and the ``fingerprint`` of the subjects. Designs are compared with today's
    defaults filled in, so a setting that is newer than a journal does not stop it.
    """

    def __init__(self, out: Path, experiment: Experiment, fingerprint: Mapping[str, str]) -> None:
        self.out, self._folder = out, out / _FOLDER
        self.ledger, self._header = self._folder / "tokens.txt", self._folder / "design.json"
        self._lock = self._folder / "lock"
        #: People cannot be asked again, so the moves of their games are kept here as they are made.
        self.moves = self._folder / "moves"
        self._experiment, self._fingerprint = experiment, dict(fingerprint)
        if out.exists() and not out.is_dir():
            raise InputError(f"{out} is a file. Give a folder to write to.")
        if not (self.begun() or _claim(self._header)):
            # A run that was stopped at its very start has left only its empty lock.
            for path in (*out.glob("[!.]*"), *self._folder.glob("[!.]*")):
                if not (path.is_dir() if path == self._folder else path == self._lock and not path.stat().st_size):
                    raise InputError(
                        f"{out} holds other files, such as {path.relative_to(out)}, and no experiment's journal. "
                        "Choose a new or an empty folder."
                    )
        self._check_design()
        check_save(out)

    def check_replaceable(self, game_ids: Iterable[str]) -> None:
        refuse_to_replace({self._file(game_id): _claim(self._file(game_id)) for game_id in game_ids})

    @contextmanager
    def open(self) -> Iterator[None]:
        self._folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._lock, timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"Another run is writing to {self.out}. Wait for it, or choose another folder.") from None
        try:
            self._check_design()
            if not self.begun():
                design = self._experiment.design(whole=False) | self._fingerprint
                _write(self._header, {"version": VERSION, "design": design}, indent=1)
            yield
        finally:
            lock.release()

    def finished(self) -> list[str]:
        return sorted(path.stem for path in (self._folder / "games").glob("*.json"))

    def begun(self) -> bool:
        return bool(self.finished()) or any(self.moves.glob("*.jsonl"))

    def write(self, game_id: str, record: Row) -> None:
        _write(self._file(game_id), record)

    def read(self, game_id: str) -> Row:
        path = self._file(game_id)
        try:
            record: Row = json.loads(path.read_bytes())
            if record["rows"]["games"][0]["game_id"] != game_id:
                raise ValueError
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{path} is damaged. Delete it, and that game will be played again.") from None
        record.pop("written_by", None)
        return record

    def _file(self, game_id: str) -> Path:
        return self._folder / "games" / f"{game_id}.json"

    def _check_design(self) -> None:
        if not self.begun():
            return
        try:
            header = json.loads(self._header.read_bytes())
            version, recorded = header["version"], dict(header["design"])
        except (OSError, ValueError, LookupError, TypeError):
            raise InputError(f"{self._header} is missing or damaged. Restore it, or choose another folder.") from None
        if version != VERSION:
            raise InputError(f"{self._header} has version {version}, and this turncoat reads {VERSION}. Upgrade it.")
        fingerprint = {key: recorded.pop(key) for key in [*recorded] if "." in key}
        with naming(f"{self._header} is damaged, or needs a newer turncoat"):
            earlier = parsed(recorded).design()
        if key := _first_difference(earlier | fingerprint, self._experiment.design() | self._fingerprint):
            hint = " (--scripted changes it too)" if key.startswith("players") else ""
            raise InputError(
                f"{self.out} holds games that were played with another `{key}`{hint}. "
                "Put that back to resume them, or choose another folder."
            )


def was_opened(out: Path) -> bool:
    return os.path.isfile(out / _FOLDER / "design.json")  # noqa: PTH113  (Path.is_file raises on a name that is too long)


def seed_in_use(out: Path) -> int | None:
    """None until somebody has joined, so that a rehearsal's seed does not outlive it."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if any((out / _FOLDER).glob("*/*.json*")):
            return int(json.loads((out / _FOLDER / "design.json").read_bytes())["design"]["seed"])
    return None


def _write(path: Path, content: Mapping[str, Any], indent: int | None = None) -> None:
    refuse_to_replace({path: _claim(path)})
    write_atomically(path, sealed(json.dumps({"written_by": SEAL, **content}, indent=indent)))


def _claim(path: Path) -> list[str]:
    """Release 0.1 sealed nothing, so its designs and games are known by their keys."""
    if seal := claim_by_seal(path):
        return seal
    content = read_text_file(path)
    with suppress(ValueError, LookupError, TypeError):
        stored = json.loads(content)
        if {"rows", "columns"} <= {*stored} or ({*stored} == {"version", "design"} and stored["design"]["arena"]):
            return [sha256(content)]
    return []


def _first_difference(old: Any, new: Any, key: str = "") -> str | None:
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(old.get(name), new.get(name), f"{key}.{name}".lstrip(".")) for name in old | new]
    elif key == "players" and len(old) == len(new):
        parts = [(a, b, f"{key}[{place}]") for place, (a, b) in enumerate(zip(old, new, strict=True), 1)]
    else:
        return None if old == new else key
    return next(filter(None, (_first_difference(*part) for part in parts)), None)


def as_corpus(records: Iterable[Row]) -> Corpus:
    waiting, parts = iter(records), []
    while batch := [*islice(waiting, _GAMES_IN_A_BATCH)]:
        games = [GameBuilder("", source="") for _ in batch]
        for game, record in zip(games, batch, strict=True):
            game.rows.update(record["rows"])
        tables = to_frames(games)
        columns = pl.DataFrame([record["columns"] for record in batch], infer_schema_length=None)
        parts.append(tables | {"games": tables["games"].hstack(columns)})
    return Corpus({name: pl.concat([part[name] for part in parts], how="diagonal_relaxed") for name in schema.TABLES})
