"""The labelled games in three folds of whole deals."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.datasets.labels import is_set_aside, unreserved

#: No pattern was written from this fold, and no threshold was chosen on it.
SET_ASIDE = 0


class Folds:
    numbers = (SET_ASIDE, 1, 2)

    def __init__(self, public: Corpus) -> None:
        games = unreserved(public)
        self.games = games.select(labelled_claims(games)["game_id"].unique().sort())
        clusters = self.games.games.select("corpus", "cluster").unique().sort("corpus", "cluster").rows()
        others = [cluster for cluster in clusters if not is_set_aside(*cluster)]
        self._numbers = {cluster: 1 + place % 2 for place, cluster in enumerate(others)}

    def of(self, corpus: str, cluster: str) -> int:
        return self._numbers.get((corpus, cluster), SET_ASIDE)

    def only(self, fold: int) -> Corpus:
        return self.games.filter(self._holds(fold))

    def without(self, fold: int | None) -> Corpus:
        return self.games.filter(~self._holds(fold))

    def _holds(self, fold: int | None) -> pl.Expr:
        rows = self.games.games.select("game_id", "corpus", "cluster").rows()
        return pl.col("game_id").is_in([game_id for game_id, *cluster in rows if self.of(*cluster) == fold])
