"""Refits the learned reader and the tracer, which share a network, and scores every source of false claims."""

from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl

from maintenance.claims import detection, tracer
from maintenance.claims.cases import invented_cases, labelled_cases
from maintenance.claims.folds import Folds
from maintenance.claims.networks import trained
from turncoat.annotate.learned.network import NETWORK_FILE, Network
from turncoat.annotate.learned.reader import WORDS_FILE, Reader, shipped_reader
from turncoat.annotate.tracing.agreement import label_agreement
from turncoat.annotate.tracing.model import WEIGHTS_FILE
from turncoat.corpus.bundle import Corpus
from turncoat.files import write_atomically
from turncoat.report.tables import as_csv


def refit(public: Corpus, scores: Path) -> None:
    folds = Folds(public)
    cases = [*labelled_cases(folds.games), *invented_cases()]
    paths = trained(folds, cases)
    networks = {fold: Network(paths[fold]) for fold in folds.numbers}

    def stranger(corpus: str, cluster: str) -> Network:
        return networks[folds.of(corpus, cluster)]

    write_atomically(NETWORK_FILE, paths[None].read_bytes())
    words = detection.fit_words(folds.games)._asdict()
    np.savez_compressed(stored := BytesIO(), **{name: values.astype(np.float16) for name, values in words.items()})
    write_atomically(WORDS_FILE, stored.getvalue())
    tracer.fit(cases, stranger).save(WEIGHTS_FILE)

    verdicts = pl.read_csv(scores / "claim_verdicts.csv", schema_overrides={"game_id": pl.String, "ref": pl.String})
    readers = {fold: Reader(networks[fold], detection.fit_words(folds.without(fold))) for fold in folds.numbers}
    found = detection.detection_scores(folds, readers, verdicts.filter(task="find"))
    write_atomically(scores / "claim_detection.csv", as_csv(found))
    speeds = detection.speeds(folds, lambda: Reader(Network(NETWORK_FILE), shipped_reader().words))
    write_atomically(scores / "claim_speed.csv", as_csv(speeds))
    ceiling = label_agreement(folds.games).with_columns(protocol=pl.lit("labelled twice"), corpus=pl.lit("clocktower"))
    traced = tracer.left_out_scores(cases, stranger, verdicts.filter(task="trace"))
    write_atomically(scores / "claim_tracing.csv", as_csv(pl.concat([traced, ceiling], how="diagonal")))
