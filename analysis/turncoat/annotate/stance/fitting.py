"""Fits the reader of stances on labelled utterances."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from turncoat.annotate.names import Roster
from turncoat.annotate.stance.features import BUCKETS
from turncoat.annotate.stance.invented import invented_examples
from turncoat.annotate.stance.mentions import read_mentions
from turncoat.annotate.stance.model import RELATIONS, TONES, Candidates, Floats, Model, linear
from turncoat.annotate.stance.offline import stand_ins_of
from turncoat.annotate.stance.talk import players_of, said_in, talk_of
from turncoat.annotate.text import words
from turncoat.corpus.bundle import Corpus

Label = Mapping[str, Any]
Chosen = NDArray[np.bool_]
_UNSURE_WEIGHT = 0.5
_STRENGTH = {"mention": 0.1, "pair": 0.3, "tone": 2.0}
_SMALLEST_WEIGHT = 0.02
_NETWORKS, _UNITS, _INNER_FOLDS = 3, 24, 4


def ordinary_words(corpus: Corpus) -> frozenset[str]:
    """Words that occur in two or more clusters where no player has a name like them."""
    clusters, players = dict(corpus.games.select("game_id", "cluster").iter_rows()), players_of(corpus)
    seen = set()
    for game_id, texts in talk_of(corpus).filter("readable").group_by("game_id").agg("text").iter_rows():
        roster = Roster(players[game_id], ())
        used = {word for word in words(" ".join(texts).lower()) if len(word) > 2 and word.isascii()}
        seen |= {(word, clusters[game_id]) for word in used if not roster.nearest(word)}
    # The words of Clocktower and Avalon may meet only one roster, so being common counts too.
    common = Counter(word for text in corpus.utterances["text"] for word in words(text) if word.islower())
    names = {player.lower() for roster in players.values() for player in roster}
    widespread = {word for word, count in Counter(word for word, _ in seen).items() if count >= 2}
    return frozenset(widespread | {w for w, n in common.items() if n >= 15 and len(w) > 2 and w.isascii()} - names)


class Examples:
    """The talk of labelled games, with the right answer for each mention, pair and utterance that has one."""

    def __init__(self, corpus: Corpus, labels: Sequence[Label], ordinary: frozenset[str]) -> None:
        self.ordinary = ordinary
        invented, answers = invented_examples()
        games = corpus.select({label["game_id"] for label in labels}).join(invented)
        about = games.games.select("game_id", "corpus", "cluster")
        self.talk = talk_of(games).filter("readable").join(about, on="game_id", maintain_order="left")
        by_place = {(label["game_id"], label["ref"]): label for label in (*labels, *answers)}
        self.labels = [by_place.get(place) for place in self.talk.select("game_id", "ref").iter_rows()]
        stream = read_mentions(said_in(self.talk), players_of(games), ordinary, stand_ins_of(games))
        self.candidates = found = Candidates(stream)
        self.weight = np.array([(_UNSURE_WEIGHT if x["unsure"] else 1.0) if x else 0.0 for x in self.labels])
        self.of_pairs = np.array([_relation(self.labels[utterance], target) for utterance, target in found.keys])
        self.of_mentions = self.of_pairs[found.pair_of] * self._in_labelled_span()
        self.of_tones = np.array([TONES.index(x["tone"]) if x and "tone" in x else -1 for x in self.labels])
        self._mentions, self._utterances = found.mentions.tocsr(), found.features.of_utterances()
        self._pairs = found.pooled(self._mentions)

    def _in_labelled_span(self) -> Chosen:
        features, inside = self.candidates.features, []
        for pair, sentence in zip(self.candidates.pair_of, features.sentence, strict=True):
            utterance, target = self.candidates.keys[pair]
            spans = (self.labels[utterance] or {}).get("spans", {}).get(target)
            start, end = features.starts[sentence], features.ends[sentence]
            inside.append(not spans or any(low < end and start < high for low, high in spans))
        return np.array(inside)

    def fit(self, chosen: pl.Expr) -> Model:
        """A model of the utterances that ``chosen`` picks, by ``corpus`` or ``cluster``."""
        found = self.candidates
        weight = self.weight * self.talk.with_columns(chosen=chosen)["chosen"].to_numpy()
        # The second stage learns from scores of games that the first has not seen, as it will meet in use.
        by_mention, by_pair = np.zeros((len(found.pair_of), 2)), np.zeros((len(found.keys), 2))
        clusters = self.talk["cluster"].to_numpy()
        for _, left_out in GroupKFold(_INNER_FOLDS).split(clusters, groups=clusters):
            out = np.isin(np.arange(len(weight)), left_out)
            mention, pair = self._first_stage(weight * ~out)
            by_mention += linear(self._mentions, mention) * out[found.features.utterance, None]
            by_pair += linear(self._pairs, pair) * out[found.utterance, None]
        used = weight[found.utterance] > 0
        hidden, output = _network(found.summary(by_mention, by_pair)[used], self.of_pairs[used])
        toned = (weight > 0) & (self.of_tones >= 0)
        tone = _linear(self._utterances, self.of_tones, toned, range(len(TONES)), _STRENGTH["tone"], True)
        return Model(self.ordinary, *self._first_stage(weight), tone, hidden, output)

    def _first_stage(self, weight: Floats) -> tuple[Floats, Floats]:
        found = self.candidates
        # A monologue names players dozens of times, and would drown the short lines that people write.
        weight = weight * 2 / np.sqrt(np.bincount(found.features.utterance, minlength=len(weight)) + 1)
        return (
            _linear(self._mentions, self.of_mentions, weight[found.features.utterance], (1, 2), _STRENGTH["mention"]),
            _linear(self._pairs, self.of_pairs, weight[found.utterance], (1, 2), _STRENGTH["pair"]),
        )


def _relation(label: Label | None, target: str) -> int:
    return next((number for number, name in enumerate(RELATIONS, 1) if label and target in label[name]), 0)


def _linear(
    inputs: sparse.csr_array,
    answers: NDArray[np.integer],
    weight: Floats | Chosen,
    classes: Sequence[int],
    strength: float,
    balanced: bool = False,
) -> Floats:
    used = np.flatnonzero(weight)
    rows = inputs[used]
    columns = np.flatnonzero(np.bincount(rows.indices, minlength=BUCKETS) >= 2)
    rows = rows[:, columns]
    rows = sparse.csr_array((rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)), rows.shape)
    weights = np.zeros((BUCKETS + 1, len(classes)), np.float32)
    for column, answer in enumerate(classes):
        options = {"class_weight": "balanced"} if balanced else {}
        fitted = LogisticRegression(C=strength, solver="liblinear", dual=True, random_state=0, max_iter=500, **options)
        fitted.fit(rows, answers[used] == answer, sample_weight=weight[used].astype(float))
        weights[columns, column], weights[-1, column] = fitted.coef_[0], fitted.intercept_[0]
    weights[np.abs(weights).max(axis=1) < _SMALLEST_WEIGHT] = 0
    return weights.astype(np.float16).astype(np.float32)


def _network(inputs: Floats, answers: NDArray[np.integer]) -> tuple[Floats, Floats]:
    """Several small networks, laid side by side as one whose output is their mean."""
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        fitted = [
            MLPClassifier((_UNITS,), alpha=0.05, learning_rate_init=0.003, max_iter=25, random_state=seed).fit(
                inputs, answers
            )
            for seed in range(_NETWORKS)
        ]
    hidden = np.hstack([np.vstack([network.coefs_[0], network.intercepts_[0]]) for network in fitted])
    output = np.vstack([*(network.coefs_[1] for network in fitted), sum(network.intercepts_[1] for network in fitted)])
    return hidden.astype(np.float32), (output / _NETWORKS).astype(np.float32)
