"""Runs the fine-tuned network with onnxruntime."""

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy import special

from turncoat.annotate.learned.wording import Input
from turncoat.annotate.runtime import session_of

if TYPE_CHECKING:
    from tokenizers import Tokenizer

ACTS = ("none", "repeat", "challenge")
NETWORK_FILE = Path(__file__).with_name("network.onnx")
_MOST_TOKENS = 128


def tokenizer_of(definition: str) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    return tokenizer


class Network:
    """The file holds the network, its tokenizer, and the keys of the ``rules`` that it knows."""

    def __init__(self, path: Path) -> None:
        self._session, notes = session_of(path)
        self._tokenizer = tokenizer_of(notes["tokenizer"])
        self.rules: list[str] = json.loads(notes["rules"])
        self._scores = lru_cache(50_000)(self._run)

    def acts(self, pairs: Sequence[Input]) -> NDArray[np.float64]:
        """For each claim and passage, the logarithm of the chance of each of ``ACTS``."""
        return np.asarray(special.log_softmax(self._all(pairs)[:, : len(ACTS)], axis=1))

    def errors(self, sentences: Sequence[Input]) -> NDArray[np.float64]:
        """For each sentence, the chance that it gets each of ``rules`` wrong."""
        return np.asarray(special.softmax(self._all(sentences)[:, len(ACTS) :], axis=1)[:, 1:])

    def _all(self, inputs: Sequence[Input]) -> NDArray[np.float64]:
        # At 8 bits a batch shares one scale, so in company a text's score would depend on its neighbours.
        return np.array([*map(self._scores, inputs)], float).reshape(len(inputs), len(ACTS) + 1 + len(self.rules))

    def _run(self, texts: Input) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode(*texts)
        given = {"tokens": np.array([encoded.ids], np.int64), "sides": np.array([encoded.type_ids], np.int64)}
        return np.asarray(self._session.run(None, given)[0][0])


@cache
def shipped_network() -> Network:
    return Network(NETWORK_FILE)
