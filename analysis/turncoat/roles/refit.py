"""Refits the observer's shipped weights."""

import json

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.datasets.labels import unreserved
from turncoat.features.open_play import pooled
from turncoat.files import write_atomically
from turncoat.roles.clues import CLUES
from turncoat.roles.decks import deals, decks
from turncoat.roles.signs import SOURCES
from turncoat.roles.training import FORMAT, WEIGHTS_FILE, Lessons, shipped_weights, shuffled_folds

# No corpus counts for more games than this, so that the many games of agents do not drown the few of people.
_MOST_IMPORTANCE = 40


def refit(public: Corpus) -> pl.DataFrame:
    """Fits on the unreserved games of the public corpora, writes the weights, and returns them."""
    corpus = pooled(unreserved(public))
    games = deals(corpus, decks(corpus)).join(corpus.games.select("game_id", "corpus"), on="game_id")
    games = games.with_columns(importance=(_MOST_IMPORTANCE / pl.len().over("corpus")).clip(upper_bound=1))
    weights: dict[str, dict[str, dict[str, float]]] = {}
    rows = []
    for rules in games["rules"].unique().sort():
        sample = shuffled_folds(games.filter(rules=rules))
        for evidence in SOURCES:
            fitted = Lessons(corpus, sample, evidence).fit(sample).round(3).tolist()
            moved = {name: w for (name, kind), w in zip(CLUES.items(), fitted, strict=True) if w != kind.centre}
            weights.setdefault(rules, {})[evidence] = moved
            rows += [(rules, evidence, name, weight, sample.height) for name, weight in moved.items()]
    write_atomically(WEIGHTS_FILE, json.dumps({"format": FORMAT, "weights": weights}, indent=1) + "\n")
    shipped_weights.cache_clear()
    return pl.DataFrame(rows, ["rules", "evidence", "clue", "weight", "n_games"], orient="row")
