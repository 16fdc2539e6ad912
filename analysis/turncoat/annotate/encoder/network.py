"""Runs the fine-tuned network, which judges each mention, with onnxruntime."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from scipy import special

from turncoat.annotate.encoder.passages import passages_of
from turncoat.annotate.runtime import session_of
from turncoat.annotate.stance.model import Candidates, Floats, Model
from turncoat.annotate.stance.offline import Judge

ENCODER_FILE = Path(__file__).with_name("encoder.onnx")


def splitter(tokenizer: str) -> Callable[[str], list[int]]:
    """From a tokenizer's JSON, the function that gives the tokens of a word."""
    from tokenizers import Tokenizer

    own = Tokenizer.from_str(tokenizer)
    own.no_padding()
    return lru_cache(100_000)(lambda word: own.encode(word, add_special_tokens=False).ids)


class Encoder:
    """The file holds the network and its tokenizer. For each mention it gives a weight, and a score for each answer."""

    def __init__(self, path: Path) -> None:
        self._network, notes = session_of(path)
        self._pieces_of = splitter(notes["tokenizer"])

    def judge(self, candidates: Candidates) -> tuple[Floats, Floats]:
        """As ``Model.judge``."""
        if not candidates.keys:
            return np.zeros((0, 2)), np.zeros((0, 2))
        passages = passages_of(candidates.stream, self._pieces_of)
        outputs = np.zeros((len(passages.passage), 4))
        # At 8 bits a batch shares one scale, so in company a passage's score would depend on its neighbours.
        for number in range(len(passages.pieces)):
            own, inputs = passages.inputs(np.array([number]))
            outputs[own] = self._network.run(None, inputs)[0]
        weight, first = np.exp(outputs[:, :1]), candidates.first
        scores = np.add.reduceat(weight * outputs[:, 1:], first) / np.add.reduceat(weight, first)
        return special.softmax(scores, axis=1)[:, 1:], special.softmax(outputs[:, 1:], axis=1)[:, 1:]

    def beside(self, model: Model) -> Judge:
        """A judge that gives the mean of the two readers' chances. They err in different places."""

        def judge(candidates: Candidates) -> tuple[Floats, Floats]:
            chances, by_mention = self.judge(candidates)
            return (chances + model.judge(candidates)[0]) / 2, by_mention

        return judge


@cache
def shipped_encoder() -> Encoder:
    return Encoder(ENCODER_FILE)
