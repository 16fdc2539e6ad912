"""A user's corrections to stances and false claims, in a file of their own."""

import json
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from turncoat import schema
from turncoat.annotate.stances import in_scope
from turncoat.corpus.bundle import Corpus
from turncoat.errors import InputError
from turncoat.explorer.viewpoint import Json
from turncoat.files import lock_for, sha256, write_atomically

FORMAT, VERSION = "turncoat-corrections", 1
FILE = "turncoat-corrections.json"
SOURCE = "correction"
STATEMENT = {
    name: schema.TABLES["claims"][name]
    for name in (
        *("claim_id", "claim", "ref", "act", "kind", "contradicts"),
        *("why_false", "words", "deliberate", "unsure", "source"),
    )
}


def _list_of(*required: str, **properties: Json) -> Json:
    texts = {name: {"type": "string"} for name in required}
    return {"type": "array", "items": {"type": "object", "required": [*required], "properties": texts | properties}}


_OPTIONAL = {
    name: {"type": ["boolean" if kind == pl.Boolean else "string", "null"]} for name, kind in STATEMENT.items()
}
_STATEMENTS = _list_of("claim_id", "ref", "act", **_OPTIONAL)
_LAYOUT = {
    "required": ["stances", "claims"],
    "properties": {
        "stances": _list_of("game_id", "ref", "checksum", "rows", rows=_list_of("relation", "target")),
        "claims": _list_of("game_id", "checksum", "rows", rows=_STATEMENTS, dismissed=_STATEMENTS),
    },
}


def with_corrections(corpus: Corpus, path: str | os.PathLike[str] = FILE) -> Corpus:
    """A corpus whose studies use the corrections that were made in :func:`explore`.

    A corrected utterance gets exactly the stances chosen for it, and a game with a corrected claim exactly the
    claims that the explorer lists. Corrections to other games are passed over. Those whose words have changed in
    the log since are left out with a warning.
    """
    corrections = Corrections(path)
    if not corrections.path.exists():
        raise InputError(f"{corrections.path} does not exist. Name the file in which tc.explore saved corrections.")
    return corrections.applied_to(corpus)


class Corrections:
    """Every change is read, made and written under a lock, so that several explorers can share one file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()

    def read(self) -> Json:
        cure = "Mend it, or name another file for corrections."
        try:
            stored = json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return {"format": FORMAT, "version": VERSION, "stances": [], "claims": []}
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}. Name a file that you can read.") from error
        except ValueError as error:
            raise InputError(f"{self.path} is not valid JSON ({error}). {cure}") from error
        if not isinstance(stored, dict) or stored.get("format") != FORMAT or not isinstance(stored.get("version"), int):
            raise InputError(f"{self.path} holds no corrections of turncoat. Name another file.")
        if stored["version"] > VERSION:
            raise InputError(
                f"{self.path} has format version {stored['version']}, and this turncoat reads up to {VERSION}. "
                "Upgrade turncoat."
            )
        if fault := best_match(Draft202012Validator(_LAYOUT).iter_errors(stored)):
            raise InputError(f"{self.path}, at {fault.json_path}: {fault.message}. {cure}")
        return stored

    def applied_to(self, corpus: Corpus) -> Corpus:
        stored, present = self.read(), set(corpus.games["game_id"])
        stances, claims = ([e for e in stored[name] if e["game_id"] in present] for name in ("stances", "claims"))
        if not stances and not claims:
            return corpus
        touched = corpus.select({entry["game_id"] for entry in (*stances, *claims)})
        sums = _checksums(touched)
        fitting = [
            [entry for entry in entries if sums.get((entry["game_id"], entry.get("ref"))) == entry["checksum"]]
            for entries in (stances, claims)
        ]
        if stale := len(stances) + len(claims) - sum(map(len, fitting)):
            message = f"{stale} correction(s) in {self.path.name} are left out: they were made on other words."
            warnings.warn(message, stacklevel=3)
        try:
            if fitting[0]:
                corpus = corpus.with_stances(_stance_table(touched, fitting[0]), source=SOURCE, partial=True)
            if fitting[1]:
                corpus = corpus.with_claims(_claim_table(fitting[1]), source=SOURCE, partial=True)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error
        return corpus

    def set_stances(self, game: Corpus, ref: str, rows: list[Json] | None) -> None:
        """All the stances of one utterance. None withdraws the correction."""
        entry = None if rows is None else {"rows": rows}
        self._put(
            game, "stances", {"ref": ref}, entry, lambda e: game.with_stances(_stance_table(game, [e]), partial=True)
        )

    def set_claims(self, game: Corpus, rows: list[Json] | None, dismissed: Sequence[Json] = ()) -> None:
        """All the statements of all the game's false claims, and of those dismissed. None withdraws the corrections."""
        entry = None if rows is None else {"rows": rows} | ({"dismissed": list(dismissed)} if dismissed else {})
        self._put(game, "claims", {}, entry, lambda entry: game.with_claims(_claim_table([entry]), partial=True))

    def dismissed(self, game: Corpus) -> list[Json]:
        """The statements of the claims that were called not false. They are kept only so that it can be undone."""
        game_id = game.games["game_id"].item()
        entries = [entry for entry in self.read()["claims"] if entry["game_id"] == game_id and "dismissed" in entry]
        checksum = _checksums(game).get((game_id, None)) if entries else None
        return [row for entry in entries if entry["checksum"] == checksum for row in entry["dismissed"]]

    def _put(self, game: Corpus, table: str, place: Json, new: Json | None, check: Callable[[Json], Corpus]) -> None:
        game_id = game.games["game_id"].item()
        key = {"game_id": game_id, **place, "checksum": _checksums(game).get((game_id, place.get("ref")))}
        added = [] if new is None else [key | new]
        for entry in added:
            check(entry)
        try:
            with lock_for(self.path):
                stored = self.read()
                kept = [entry for entry in stored[table] if any(entry[name] != key[name] for name in key)]
                write_atomically(self.path, json.dumps(stored | {table: kept + added}, indent=1, ensure_ascii=False))
        except OSError as error:
            raise InputError(
                f"Not saved. {self.path}: {error.strerror or error}. Give tc.explore another file as `corrections`."
            ) from error


def _checksums(corpus: Corpus) -> dict[tuple[str, str | None], str]:
    """Of each utterance, and without a ref of each game's talk. Other logs may well use the same ids."""
    sums: dict[tuple[str, str | None], str] = {}
    for game_id, ref, *said in corpus.utterances.select("game_id", "ref", "speaker", "text").iter_rows():
        sums[game_id, ref] = sha256(json.dumps(said).encode())[:12]
        sums[game_id, None] = sha256(f"{sums.get((game_id, None), '')}{ref}{sums[game_id, ref]}".encode())[:12]
    return sums


def _stance_table(corpus: Corpus, entries: list[Json]) -> pl.DataFrame:
    rows = [
        (entry["game_id"], entry["ref"], row["relation"], row.get("target"))
        for entry in entries
        for row in entry["rows"] or [{"relation": "none"}]
    ]
    table = pl.DataFrame(rows, dict.fromkeys(("game_id", "ref", "relation", "target"), pl.String), orient="row")
    # One correction must not set the offline reader loose on the rest of a debate, for which it was not made.
    rest = (
        corpus.utterances.join(table, on="game_id", how="semi")
        .join(in_scope(corpus).games, on="game_id", how="anti")
        .join(table, on=["game_id", "ref"], how="anti")
        .select("game_id", "ref", relation=pl.lit("none"), source=pl.lit("not read"))
    )
    return pl.concat([table, rest], how="diagonal")


def _claim_table(entries: list[Json]) -> pl.DataFrame:
    rows = [row | {"game_id": entry["game_id"]} for entry in entries for row in entry["rows"] or [{"act": "none"}]]
    return pl.DataFrame(rows, {"game_id": schema.TEXT, **STATEMENT})
