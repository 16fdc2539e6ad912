"""Fits the reader's regression on words, and scores each source of false claims."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from maintenance.claims.examples import SOUND, invented, labelled_sentences, plain_statements, read_sentences
from maintenance.claims.folds import SET_ASIDE, Folds
from maintenance.claims.judge import twice_labelled
from turncoat.annotate.checks.detector import detect
from turncoat.annotate.claim_scoring import score_claims
from turncoat.annotate.learned.reader import GAME_TYPE, Reader, Words, counts_of
from turncoat.annotate.learned.wording import alone
from turncoat.annotate.scoring import f1_scores, matched
from turncoat.annotate.text import sentences
from turncoat.annotate.tracing.terms import roster_of
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import with_game
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.inference.measures import Rate

_FREEDOM, _WEIGHT_IF_INVENTED = 5.0, 0.3
_PLACE = ["game_id", "ref"]


def fit_words(corpus: Corpus) -> Words:
    real, made_up = [*labelled_sentences(corpus)], [example for example in invented() if len(example.texts) == 1]
    made_up += [example for example in plain_statements() if example.label == SOUND]
    texts, wrong = [example.texts for example in (*real, *made_up)], [e.label != SOUND for e in (*real, *made_up)]
    uses = np.asarray(counts_of(texts).sum(axis=0))[0]
    words = Words((1 + np.log(len(texts) / (1 + uses))) * (uses > 1), np.zeros(0))
    weights = [1.0] * len(real) + [_WEIGHT_IF_INVENTED * example.weight for example in made_up]
    fitted = LogisticRegression(C=_FREEDOM, max_iter=1000).fit(words.vectors(texts), wrong, weights)
    return words._replace(weights=np.append(fitted.coef_[0], fitted.intercept_))


def detection_scores(folds: Folds, readers: Mapping[int, Reader], verdicts: pl.DataFrame) -> pl.DataFrame:
    """Each game is read by the reader that was trained without its fold. ``verdicts`` are the judge's."""
    games, aside = folds.games, folds.only(SET_ASIDE)
    parts = {fold: folds.only(fold) for fold in readers}
    found = {
        "learned reader": pl.concat(_reader_alone(parts[fold], reader) for fold, reader in readers.items()),
        "patterns": detect(games),
        "both": pl.concat(detect(parts[fold], None, partial(readers.__getitem__, fold)) for fold in readers),
        "judge": verdicts,
    }
    twice = twice_labelled(games)
    tests = [("labelled twice", twice, "reference"), ("labelled twice", twice, "main")]
    tests += [("set aside", aside.filter(corpus=GAME_TYPE), labels) for labels in ("main", "reference")]
    tests += [("set aside", aside.filter(corpus="mafiascope"), "main")]
    tests += [("all labelled", games.filter(corpus=name), "main") for name in games.games["corpus"].unique().sort()]
    tables = []
    for which, own, labels in tests:
        name, gold = own.games["corpus"][0], labelled_claims(own, reference=labels == "reference")
        for source, flags in found.items():
            if (source == "judge" and own is not twice) or (source != "patterns" and name != GAME_TYPE):
                continue
            scores = [score_claims(own, flags, gold, origins=True), *_stricter(own, flags, gold)]
            keys = {"games": which, "corpus": name, "labels": labels, "source": source}
            tables.append(pl.DataFrame(keys).join(pl.concat(scores, how="diagonal"), how="cross"))
    return pl.concat(tables, how="diagonal")


def speeds(folds: Folds, reader: Callable[[], Reader]) -> pl.DataFrame:
    """CPU time on the twice-labelled games. ``reader`` gives one that remembers no sentence."""
    games = twice_labelled(folds.games)
    ways: dict[str, Callable[[Reader], object]] = {
        "patterns": lambda _: detect(games),
        "learned reader": partial(_reader_alone, games),
        "both": lambda own: detect(games, None, lambda: own),
    }
    rows = []
    for source, work in ways.items():
        own, start = reader(), time.process_time()
        work(own)
        rows.append((source, games.utterances.height, time.process_time() - start))
    return pl.DataFrame(rows, ["source", "utterances", "cpu_seconds"], orient="row")


def _reader_alone(corpus: Corpus, reader: Reader) -> pl.DataFrame:
    rows, games = [], corpus.filter(game_type=GAME_TYPE)
    for (game_id,), said in games.utterances.group_by("game_id", maintain_order=True):
        roster, seen = roster_of(games.players.filter(game_id=game_id)["player"].to_list()), set()
        for ref, text in said.select("ref", pl.col("text").fill_null("")).rows():
            for key in dict.fromkeys(filter(None, reader.broken([alone(own, roster) for own in sentences(text)]))):
                rows.append((game_id, f"{game_id}/{key}", ref, "repeat" if key in seen else "origin", "rule"))
                seen.add(key)
    return pl.DataFrame(rows, ["game_id", "claim_id", "ref", "act", "kind"], orient="row")


def _stricter(games: Corpus, found: pl.DataFrame, labels: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Against the sentences that show an error of the rules by themselves, and agreement on intent."""
    read = read_sentences(games.select(labels["game_id"].unique())).filter(kind="said")
    if read.height:
        flagged = found.filter(pl.col("act") != "challenge", kind="rule").join(read, on=_PLACE, how="semi")
        marks = matched(flagged, read.drop_nulls("rule"), _PLACE).with_columns(measure=pl.lit("rule_errors_f1"))
        yield f1_scores(with_game(marks, games), ["measure"])
    if "deliberate" in found:
        origins = [table.filter(act="origin").drop_nulls("deliberate") for table in (labels, found)]
        both = origins[0].join(origins[1], on=_PLACE).with_columns(measure=pl.lit("intent_agreement"))
        yield Rate(with_game(both, games), pl.col("deliberate") == pl.col("deliberate_right"), by="measure").estimates()
