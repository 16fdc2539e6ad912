"""Writes the corpora that are measured."""

import time
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

import turncoat as tc
from benchmarks.measure import peak_memory
from turncoat import schema
from turncoat.datasets.catalog import GAMES
from turncoat.export.convokit import to_convokit

_IDS = ("game_id", "cluster", "parent_id", "origin_id")
# Clusters of real games, for the studies that simulated games cannot feed.
_SAMPLE = {"avalon-nlu": 2, "clocktower": 2, "mafiascope": 4}


def write_for_studies(kind: str, size: int, folder: str) -> dict[str, Any]:
    """``size`` simulated games or debates, or as many copies of a sample of real games."""
    start = time.process_time()
    if kind == "mafia":
        tc.simulate_games(size, imitation=0.3, hidden_tally=0.5).save(folder)
    elif kind == "debates":
        tc.simulate_debates(size, imitation=0.3).save(folder)
    else:
        sample = _sample()
        tc.save_parts((_copy(sample, number) for number in range(size)), folder)
    return {"seconds": time.process_time() - start, "peak": peak_memory(), "bytes": _bytes_in(folder)}


def write_for_loading(utterances: int, ours: str, theirs: str) -> dict[str, Any]:
    """The same games, players and utterances in both formats: the public corpora, over and over."""
    public, copies = tc.load([*GAMES]), []
    for number in count():
        copies.append(_copy(public, number, ("games", "players", "utterances")))
        if len(copies) * public.utterances.height >= utterances:
            break
    joined = copies[0].join(*copies[1:])
    said = joined.utterances.head(utterances)
    kept = joined.select(said["game_id"].unique())
    # The export leaves out the sources' raw fields, so neither side gets them.
    tables = {"games": kept.games, "players": kept.players, "utterances": said}
    corpus = tc.Corpus({name: schema.conform(name, rows.drop("meta")) for name, rows in tables.items()})
    corpus.save(ours)
    to_convokit(corpus, theirs)
    return {"turncoat": _bytes_in(ours), "convokit": _bytes_in(theirs)}


def _sample() -> tc.Corpus:
    parts = []
    for name, wanted in _SAMPLE.items():
        corpus = tc.load(name, probes=True)
        sizes = corpus.games.group_by("cluster", maintain_order=True).agg(
            games=pl.len(), forks=pl.col("parent_id").count()
        )
        # The smallest cluster that has forks, and the first of the others.
        forked = sizes.filter(pl.col("forks") > 0).sort("games", maintain_order=True).head(1)
        clusters = pl.concat([forked, sizes.filter(forks=0)])["cluster"].head(wanted)
        parts.append(corpus.filter(pl.col("cluster").is_in(clusters.implode())))
    return parts[0].join(*parts[1:])


def _copy(corpus: tc.Corpus, number: int, names: tuple[str, ...] = (*schema.TABLES,)) -> tc.Corpus:
    tables = {name: corpus._table(name) for name in names}
    return tc.Corpus(
        {
            name: rows.with_columns((f"{number:03}/" + pl.col(c)).alias(c) for c in _IDS if c in rows)
            for name, rows in tables.items()
        }
    )


def _bytes_in(folder: str) -> int:
    return sum(path.stat().st_size for path in Path(folder).iterdir())
