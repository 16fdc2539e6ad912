"""Scores the offline detector on the labelled games, those that no check was written from apart from the others."""

import os
from math import ceil
from pathlib import Path

import polars as pl

from turncoat.annotate.checks.detector import detect
from turncoat.annotate.claim_scoring import score_claims
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import with_game
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.datasets.labels import is_set_aside, unreserved
from turncoat.files import write_atomically
from turncoat.inference.measures import Rate


def set_aside(labelled: Corpus) -> list[str]:
    """The project's fixed share of one corpus's clusters or, where that holds no labelled game, the last third."""
    clusters = labelled.games.select("corpus", "cluster").unique().sort("cluster").rows()
    fixed = [cluster for name, cluster in clusters if is_set_aside(name, cluster)]
    return fixed or [cluster for _, cluster in clusters[-ceil(len(clusters) / 3) :]]


def detection_scores(public: Corpus) -> pl.DataFrame:
    corpus = unreserved(public)
    corpus = corpus.select(labelled_claims(corpus)["game_id"].unique())
    found, tables = detect(corpus), []
    for name in corpus.games["corpus"].unique().sort():
        own = corpus.filter(corpus=name)
        aside = pl.col("cluster").is_in(set_aside(own))
        for protocol, games in (("set aside", own.filter(aside)), ("written from", own.filter(~aside))):
            for source, reference in (("main", False), ("reference", True)):
                if not (labels := labelled_claims(games, reference=reference)).is_empty():
                    table = pl.concat(
                        [score_claims(games, found, labels), _stricter(games, found, labels)], how="diagonal"
                    )
                    tables.append(
                        table.with_columns(games=pl.lit(protocol), corpus=pl.lit(name), labels=pl.lit(source))
                    )
    return pl.concat(tables).select("games", "corpus", "labels", pl.exclude("games", "corpus", "labels"))


def _stricter(games: Corpus, found: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Recall of first statements, which a long claim cannot win by luck, and agreement on intent."""
    place = ["game_id", "ref"]
    flagged = found.filter(pl.col("act").is_in(["origin", "repeat"])).select(place).unique().with_columns(hit=True)
    origins = labels.filter(act="origin")
    first = (
        origins.filter(~pl.col("unsure"))
        .join(flagged, on=place, how="left")
        .select("game_id", pl.col("hit").fill_null(False))
    )
    judged = origins.drop_nulls("deliberate").join(found.filter(act="origin").drop_nulls("deliberate"), on=place)
    intent = judged.select("game_id", hit=pl.col("deliberate") == pl.col("deliberate_right"))
    units = pl.concat(
        [first.with_columns(measure=pl.lit("origin_recall")), intent.with_columns(measure=pl.lit("intent_agreement"))]
    )
    return Rate(with_game(units, games), pl.col("hit"), by="measure").estimates()


def write_detection_scores(public: Corpus, path: str | os.PathLike[str]) -> pl.DataFrame:
    """Write the table behind ``docs/false-claims.md``. ``public`` is the public corpora, joined."""
    scores = detection_scores(public)
    write_atomically(Path(path), scores.write_csv(float_precision=3))
    return scores
