"""The labelled claims, as cases to fit the tracer on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from turncoat.annotate.learned.network import ACTS
from turncoat.annotate.tracing.features import Claim, Talk
from turncoat.annotate.tracing.model import Reading
from turncoat.annotate.tracing.trace import talks
from turncoat.corpus.bundle import Corpus
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.files import shipped

_MARKS = {"-": "none", "o": "none", "r": "repeat", "c": "challenge"}


class Case(NamedTuple):
    """``acts`` has, for each utterance of the game, its place in ``ACTS``."""

    labels: str
    corpus: str
    cluster: str
    claim_id: str
    unsure: bool
    reading: Reading
    acts: NDArray[np.intp]
    refs: Sequence[str] = ()


def labelled_cases(corpus: Corpus) -> Iterator[Case]:
    tables = {
        "false claims": labelled_claims(corpus),
        "true claims": labelled_claims(corpus, truth=True),
        "reference": labelled_claims(corpus, reference=True),
    }
    claims = pl.concat(table.with_columns(labels=pl.lit(name)) for name, table in tables.items())
    claims = claims.filter(pl.col("act") != "none")
    for game_id, said, talk in talks(corpus.select(claims["game_id"].unique())):
        name, cluster = corpus.games.filter(game_id=game_id).select("corpus", "cluster").row(0)
        refs = said["ref"].to_list()
        for rows in claims.filter(game_id=game_id).partition_by("claim_id"):
            origin = rows.filter(act="origin").row(0, named=True)
            marked = dict(rows.filter(pl.col("act") != "origin").select("ref", "act").iter_rows())
            acts = np.array([ACTS.index(marked.get(ref, "none")) for ref in refs])
            reading = Reading(talk, Claim.at(talk, refs.index(origin["ref"]), origin["claim"]))
            yield Case(origin["labels"], name, cluster, origin["claim_id"], origin["unsure"], reading, acts, refs)


def invented_cases() -> Iterator[Case]:
    blocks = shipped("data/labels/invented/claims.txt").read_text(encoding="utf-8").strip().split("\n\n")[1:]
    for number, block in enumerate(blocks):
        claim, *lines = block.split("\n")
        said = pl.DataFrame([line[2:].split(": ", 1) for line in lines], ["speaker", "text"], orient="row")
        said = said.with_columns(round=1, kind=pl.lit("speech"), ballot=pl.lit(None, pl.String))
        talk, marks = Talk(said, sorted(set(said["speaker"]))), [line[0] for line in lines]
        reading = Reading(talk, Claim.at(talk, marks.index("o"), claim))
        acts = np.array([ACTS.index(_MARKS[mark]) for mark in marks])
        yield Case("invented", "invented", f"invented {number}", f"invented {number}", False, reading, acts)
