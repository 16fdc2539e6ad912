"""Whether a sentence gets a rule wrong, and which. A network and a regression on words err in different places."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from turncoat.annotate.learned.network import Network, shipped_network
from turncoat.annotate.learned.wording import Input

Floats = NDArray[np.float64]
WORDS_FILE = Path(__file__).with_name("words.npz")
#: The one game with enough labelled talk to learn from, and to score on.
GAME_TYPE = "clocktower"
# From here on, over half of the flags were right in the deals that were left out to choose settings.
THRESHOLD = 0.35
# Below this chance by its words, a sentence is spared the network.
_WORTH_READING = 0.1
_SHARE_OF_THE_NETWORK = 1 / 3


def counts_of(sentences: Sequence[Input]) -> Any:
    """Words and pairs of words, hashed, so that the weights hold no text."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hashing = HashingVectorizer(
        token_pattern=r"\w+", ngram_range=(1, 2), n_features=2**17, binary=True, norm=None, alternate_sign=False
    )
    return hashing.transform([text for text, *_ in sentences])


class Words(NamedTuple):
    """``weights`` end with the bias."""

    rarity: Floats
    weights: Floats

    def vectors(self, sentences: Sequence[Input]) -> Any:
        from sklearn.preprocessing import normalize

        return normalize(counts_of(sentences).multiply(self.rarity))


class Reader(NamedTuple):
    network: Network
    words: Words

    def chances(self, sentences: Sequence[Input]) -> tuple[Floats, list[str]]:
        """The chance that each sentence is wrong, and the key of the rule that it would most likely be against."""
        chances, keys = np.zeros(len(sentences)), [""] * len(sentences)
        if sentences:
            by_words = self.words.vectors(sentences) @ self.words.weights[:-1] + self.words.weights[-1]
            read = np.flatnonzero(special.expit(by_words) >= _WORTH_READING)
            errors = self.network.errors([sentences[place] for place in read.tolist()])
            by_network = special.logit(errors.sum(axis=1).clip(1e-4, 1 - 1e-4))
            chances[read] = special.expit(by_words[read] + _SHARE_OF_THE_NETWORK * (by_network - by_words[read]))
            for place, rule in zip(read, errors.argmax(axis=1), strict=True):
                keys[place] = self.network.rules[rule]
        return chances, keys

    def broken(self, sentences: Sequence[Input]) -> list[str | None]:
        return [key if chance >= THRESHOLD else None for chance, key in zip(*self.chances(sentences), strict=True)]


@cache
def shipped_reader() -> Reader:
    with np.load(WORDS_FILE) as stored:
        return Reader(shipped_network(), Words(*(stored[name].astype(float) for name in Words._fields)))
