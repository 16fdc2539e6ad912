"""A public corpus by name: fetched once, parsed once."""

from contextlib import suppress
from pathlib import Path
from shutil import rmtree

from turncoat.cache import cache_entry, cache_folder
from turncoat.corpus.bundle import Corpus, remembering_in
from turncoat.corpus.store import scan_tables, write_tables
from turncoat.datasets import catalog
from turncoat.errors import InputError
from turncoat.files import fingerprint, sha256
from turncoat.io.folders import read_path

_PARSING_CODE = ("io/**/*.py", "corpus/builder.py", "corpus/store.py", "schema.py", "games/*", "thoughts.py")


def public_corpus(name: str, *, probes: bool = False, offline: bool = False) -> Corpus:
    """``offline`` uses the cache alone, for callers that already know that the host cannot be reached."""
    dataset = catalog.dataset(name)
    probes = probes and any(file.is_probe for file in dataset.files)
    entry = cache_folder() / "corpora" / name
    kind = "tables-with-probes" if probes else "tables"
    parsed = entry / kind / sha256(f"{dataset}{fingerprint(*_PARSING_CODE)}".encode())[:16]
    if (corpus := _opened(parsed)) is not None:
        return corpus
    from turncoat.datasets.download import fetch, missing  # httpx is slow to import, and rarely needed

    logs, files = entry / dataset.commit[:12], [file for file in dataset.files if probes or not file.is_probe]
    try:
        with cache_entry("corpora", name):
            # Another process may have done the work meanwhile.
            if (corpus := _opened(parsed)) is not None:
                return corpus
            fetch(dataset, files, logs, offline=offline)
            tables = read_path(logs, probes=probes, label=name)
            rmtree(parsed.parent, ignore_errors=True)
            write_tables(tables, parsed)
    except InputError:
        if missing(files, logs):
            raise
        # A cache that cannot be written to has the logs, but not this release's tables.
        return Corpus(read_path(logs, probes=probes, label=name))
    return remembering_in(Corpus(tables), parsed / "derived")


def _opened(parsed: Path) -> Corpus | None:
    """It takes no lock, so that a read-only cache serves. Missing or damaged tables are simply made again."""
    with suppress(InputError):
        return remembering_in(Corpus(scan_tables(parsed)), parsed / "derived")
    return None
