"""The project's own runs of real models, which ship in the package as saved corpora."""

from pathlib import Path

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.store import MANIFEST, scan_tables
from turncoat.files import shipped

RUNS = ("conformity-trials", "cascade-chains")
#: The answers of a small model on Avalon-NLU, before and after fine-tuning, as `turncoat bench` keeps them.
TUNING_RUNS = "avalon-tuning"


def folder_of(name: str) -> Path:
    return shipped("data/runs") / name


def recorded_corpus(name: str) -> Corpus:
    """Each experiment on each model is a folder of its own."""
    return Corpus.join(*(Corpus(scan_tables(path.parent)) for path in sorted(folder_of(name).glob(f"*/{MANIFEST}"))))
