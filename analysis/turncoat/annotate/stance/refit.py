"""Refits the shipped weights from the labels, and scores the method on games that it was not fitted on."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
from sklearn.model_selection import GroupKFold

from turncoat.annotate.scoring import f1_scores, matched, score_stances
from turncoat.annotate.stance.fitting import Examples, ordinary_words
from turncoat.annotate.stance.model import WEIGHTS_FILE, Model
from turncoat.annotate.stance.offline import read_stances, read_tones
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.contests import by_game
from turncoat.corpus.pooling import with_game
from turncoat.datasets.labels import is_set_aside, label_lines, labelled_stances, unreserved
from turncoat.terminal import progress_bar

_FOLDS = 5


def labelled_examples(public: Corpus) -> tuple[Corpus, Examples]:
    """The unreserved games that have labels, and all that a reader may learn from."""
    corpus, labels = by_game(unreserved(public).filter(pl.col("parent_id").is_null())), label_lines("stances.jsonl")
    return corpus.select({label["game_id"] for label in labels}), Examples(corpus, labels, ordinary_words(corpus))


def refit(public: Corpus) -> pl.DataFrame:
    """Writes the weights, and returns the scores."""
    (labelled, examples), labels = labelled_examples(public), label_lines("stances.jsonl")
    examples.fit(pl.lit(True)).save(WEIGHTS_FILE)
    scores = []
    for protocol, parts in _protocols(labelled):
        with progress_bar() as bar:
            fitted = [
                (labelled.filter(left_out), examples.fit(~left_out))
                for left_out in bar.track(parts, description=f"Fitting with {protocol}")
            ]
        scores += [table.with_columns(protocol=pl.lit(protocol)) for table in _scores(fitted, labels)]
    return pl.concat(scores, how="diagonal").select(
        "protocol", "labels", "corpus", pl.exclude("protocol", "labels", "corpus")
    )


def _protocols(labelled: Corpus) -> Iterator[tuple[str, list[pl.Expr]]]:
    games = labelled.games
    folds: list[list[str]] = [[] for _ in range(_FOLDS)]
    for part in games.partition_by("corpus"):
        clusters = part["cluster"].to_numpy()
        for fold, (_, left_out) in zip(folds, GroupKFold(_FOLDS).split(clusters, groups=clusters), strict=True):
            fold += [*clusters[left_out]]
    yield "games left out", [pl.col("cluster").is_in(fold) for fold in folds]
    aside = [cluster for name, cluster in games.select("corpus", "cluster").iter_rows() if is_set_aside(name, cluster)]
    yield "games set aside", [pl.col("cluster").is_in(aside)]
    yield "corpus left out", [pl.col("corpus") == name for name in games["corpus"].unique(maintain_order=True)]


def _scores(fitted: Sequence[tuple[Corpus, Model]], labels: Sequence[dict[str, Any]]) -> Iterator[pl.DataFrame]:
    tested = fitted[0][0].join(*(games for games, _ in fitted[1:]))
    predicted = pl.concat([read_stances(games, model) for games, model in fitted])
    for name in ("all", *tested.games["corpus"].unique().sort()):
        games = tested if name == "all" else tested.filter(corpus=name)
        own = predicted.join(games.games, on="game_id", how="semi")
        gold = labelled_stances(games)
        tables = {
            "sure": score_stances(games, own, gold),
            "sure and unsure": score_stances(games, own, gold, unsure=True).filter(relation="edges"),
            "sure, keyword baseline": score_stances(games, _keywords(games), gold).filter(relation="edges"),
        }
        if (reference := labelled_stances(games, reference=True).filter(~pl.col("unsure"))).height:
            tables["reference, sure"] = score_stances(games, own, reference).filter(relation="edges")
        for kind, table in tables.items():
            yield table.with_columns(labels=pl.lit(kind), corpus=pl.lit(name))
    on = ["game_id", "ref", "relation"]
    gold = pl.DataFrame([(x["game_id"], x["ref"], x["tone"]) for x in labels if "tone" in x], on, orient="row")
    tones = pl.concat([read_tones(games, model) for games, model in fitted]).rename({"tone": "relation"})
    tones = tones.filter(pl.col("relation") != "unread")
    gold, tones = gold.join(tones, on=on[:2], how="semi"), tones.join(gold, on=on[:2], how="semi")
    commonest = gold.with_columns(pl.col("relation").mode().min())
    for kind, guess in (("tones", tones), ("tones, commonest as baseline", commonest)):
        matches = with_game(matched(guess, gold, on), tested)
        pooled = matches.with_columns(relation=pl.lit("any tone"))
        table = f1_scores(pl.concat([pooled, matches] if guess is tones else [pooled]), by=["relation"])
        yield table.with_columns(labels=pl.lit(kind), corpus=pl.lit("all"))


def _keywords(corpus: Corpus) -> pl.DataFrame:
    """The baseline: an exact name in a sentence with a telling word."""
    cues = {
        "accuse": r"\bsus|evil|mafia|demon|\bl(?:y|ia)|\bbad\b|\bvote|execut",
        "defend": "trust|good|innocent|clean",
    }
    said = corpus.utterances.select("game_id", "ref", "speaker", sentence=pl.col("text").str.extract_all(r"[^.!?\n]+"))
    pairs = said.explode("sentence").join(corpus.players.select("game_id", target="player"), on="game_id")
    sentence = pl.col("sentence").str.to_lowercase()
    named = pairs.filter(sentence.str.contains(pl.col("target").str.to_lowercase(), literal=True))
    relation = pl.coalesce(pl.when(sentence.str.contains(cue)).then(pl.lit(name)) for name, cue in cues.items())
    edges = named.filter(pl.col("speaker") != pl.col("target")).with_columns(relation=relation).drop_nulls("relation")
    return edges.group_by("game_id", "ref", "target").agg(pl.col("relation").min())
