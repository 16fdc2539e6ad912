"""Two stages: linear scores for each mention, then a small network that weighs all mentions of one player."""

import io
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from turncoat.annotate.stance.features import BUCKETS, Features
from turncoat.annotate.stance.mentions import WAYS, Stream
from turncoat.files import write_atomically

RELATIONS = ("accuse", "defend")
TONES = ("aggressive", "withdrawing", "anchoring", "contrarian", "none")
WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
Floats = NDArray[np.floating]
_VERSION = 1
_HASHED = ("mention", "pair", "tone")
_ABSENT = -6.0


class Candidates:
    """Each utterance with each player that it may be about: a pair. Its mentions lie side by side."""

    def __init__(self, stream: Stream) -> None:
        stream.mentions.sort()
        self.stream = stream
        self.features = features = Features(stream)
        keys = [mention[:2] for mention in stream.mentions]
        self.first = np.flatnonzero([at == 0 or key != keys[at - 1] for at, key in enumerate(keys)])
        self.keys = [keys[at] for at in self.first]
        self.sizes = np.diff(self.first, append=len(keys))
        self.pair_of = np.repeat(np.arange(len(self.first)), self.sizes)
        self.utterance = features.utterance[self.first]
        self.mentions = features.of_mentions()
        shape = (len(self.first), len(keys))
        members = (np.ones(len(keys), np.float32), np.arange(len(keys)), np.append(self.first, len(keys)))
        self._members = sparse.csr_array(members, shape=shape)

    def pooled(self, by_mention: Any) -> Any:
        """The features or scores of each pair's mentions, summed and damped."""
        return sparse.diags_array(self.sizes.astype(np.float32) ** -0.5) @ self._members @ by_mention

    def summary(self, by_mention: Floats, by_pair: Floats) -> Floats:
        """What the second stage sees of each pair. The scores have a column for each relation."""
        features, first = self.features, self.first
        named = (features.way < WAYS.index("addressed"))[:, None]
        strongest = np.maximum.reduceat(by_mention, first)
        chance = special.expit(by_mention)
        best_in_utterance = np.full((features.n_utterances, 2), _ABSENT)
        np.maximum.at(best_in_utterance, self.utterance, strongest)
        last = first + self.sizes - 1
        last_sentence = np.searchsorted(features.utterance_of, self.utterance, side="right") - 1
        counts = [
            self.sizes,
            features.lengths[self.utterance],
            np.bincount(self.utterance)[self.utterance],
            last_sentence - features.sentence[last],
        ]
        scores = [
            by_pair,
            strongest,
            np.maximum.reduceat(np.where(named, by_mention, _ABSENT), first),
            np.maximum.reduceat(np.where(named, _ABSENT, by_mention), first),
            by_mention[first],
            by_mention[last],
            best_in_utterance[self.utterance] - strongest,
        ]
        return np.column_stack(
            [
                np.clip(np.hstack(scores), -8, 8) / 3,
                np.log1p(self._members @ chance),
                self._members @ chance / self.sizes[:, None],
                np.log1p(np.column_stack(counts)) / 2,
                np.minimum(self._members @ np.eye(len(WAYS))[features.way], 1),
            ]
        )


@dataclass(frozen=True)
class Model:
    """Each matrix of weights has its bias as its last row."""

    ordinary: frozenset[str]
    mention: Floats
    pair: Floats
    tone: Floats
    hidden: Floats
    output: Floats

    def judge(self, candidates: Candidates) -> tuple[Floats, Floats]:
        """Each pair's chance of each relation, and each mention's score for each."""
        if not candidates.keys:
            return np.zeros((0, 2)), np.zeros((0, 2))
        by_mention = linear(candidates.mentions, self.mention)
        by_pair = candidates.pooled(weighted(candidates.mentions, self.pair)) + self.pair[-1]
        summary = candidates.summary(by_mention, by_pair)
        outputs = linear(np.maximum(linear(summary, self.hidden), 0), self.output)
        return special.softmax(outputs, axis=1)[:, 1:], by_mention

    def tones(self, features: Features) -> Floats:
        return np.asarray(special.softmax(linear(features.of_utterances(), self.tone), axis=1))

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays["ordinary"] = np.frombuffer(" ".join(sorted(self.ordinary)).encode(), np.uint8)
        for name in _HASHED:
            used = np.flatnonzero(arrays[name].any(axis=1))
            arrays[f"{name}_gaps"] = np.diff(used, prepend=0).astype(np.uint32)
            arrays[name] = arrays[name][used].astype(np.float16)
        buffer = io.BytesIO()
        np.savez_compressed(buffer, version=_VERSION, **arrays)
        write_atomically(path, buffer.getvalue())


def weighted(inputs: Floats | sparse.sparray, weights: Floats) -> Floats:
    return np.asarray(inputs @ weights[:-1]).reshape(-1, weights.shape[1])


def linear(inputs: Floats | sparse.sparray, weights: Floats) -> Floats:
    return np.asarray(weighted(inputs, weights) + weights[-1])


@cache
def shipped_model() -> Model:
    return stored_model(WEIGHTS_FILE)


def stored_model(path: Path) -> Model:
    with np.load(path, allow_pickle=False) as stored:
        arrays = {field.name: stored[field.name] for field in fields(Model)}
        for name in _HASHED:
            full = np.zeros((BUCKETS + 1, arrays[name].shape[1]), np.float32)
            full[np.cumsum(stored[f"{name}_gaps"])] = arrays[name]
            arrays[name] = full
    return Model(frozenset(arrays.pop("ordinary").tobytes().decode().split()), **arrays)
