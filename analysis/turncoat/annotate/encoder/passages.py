"""A stream of words as the short passages that the encoder reads, with names and roles masked."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turncoat.annotate.stance.mentions import NAME, SELF, THEY, YOU, Stream
from turncoat.annotate.text import words
from turncoat.games import ANY, SIDES

Integers = NDArray[np.int64]
_START, _END = 101, 102
_USUAL_PIECES, _MOST_WORDS, _PIECES_OF_A_WORD, _LONGEST_LIST = 48, 80, 4, 4
LIST_SIZES = _LONGEST_LIST + 1


def _masks() -> dict[str, str]:
    """One word for every evil role, one for the plain good ones and one for powers, whatever the game."""
    kinds = {word: "villain" if team == "evil" else "villager" for word, team in SIDES.items()}
    for name, role in ANY.roles.items():
        kind = "villain" if role.team == "evil" else "villager" if role.shared else "detective"
        kinds |= {words(spelling)[-1]: kind for spelling in (name, *role.spellings)}
    plurals = {f"{word}s": f"{kind}s" for word, kind in kinds.items()}
    plain = {word: word for word in ("good", "evil")}
    return kinds | plurals | plain | {NAME: "john", SELF: "me", YOU: "you", THEY: "they"}


_MASKS = _masks()


class Passages(NamedTuple):
    """``pieces`` has the tokens of each passage. The others have an entry for each of the stream's mentions."""

    pieces: list[list[int]]
    passage: Integers
    offset: Integers
    way: Integers
    listed: Integers

    def inputs(self, chosen: Integers) -> tuple[Integers, dict[str, Integers]]:
        """The mentions in these passages, and what the network takes for them. ``chosen`` is sorted."""
        tokens = np.zeros((len(chosen), max(len(self.pieces[at]) for at in chosen)), np.int64)
        for row, at in enumerate(chosen):
            tokens[row, : len(self.pieces[at])] = self.pieces[at]
        own = np.flatnonzero(np.isin(self.passage, chosen))
        place = np.searchsorted(chosen, self.passage[own]) * tokens.shape[1] + self.offset[own]
        return own, {"tokens": tokens, "place": place, "way": self.way[own], "listed": self.listed[own]}


def passages_of(stream: Stream, pieces_of: Callable[[str], list[int]]) -> Passages:
    _, _, position, way, listed = zip(*stream.mentions, strict=True)
    wanted = set(position)
    split = [pieces_of(_MASKS.get(word, word))[:_PIECES_OF_A_WORD] for word in stream.words]
    passages: list[list[int]] = []
    places: dict[int, tuple[int, int]] = {}
    for span, follows in _telling_spans(stream, wanted):
        size = sum(len(split[at]) for at in span)
        if not follows or len(passages[-1]) + size > _USUAL_PIECES:
            if wanted.isdisjoint(span):
                continue
            passages.append([_START])
        for at in span:
            if at in wanted:
                places[at] = (len(passages) - 1, len(passages[-1]))
            passages[-1] += split[at]
    passage, offset = np.array([places[at] for at in position]).T
    pieces = [[*tokens, _END] for tokens in passages]
    return Passages(pieces, passage, offset, np.array(way), np.minimum(listed, _LONGEST_LIST))


def _telling_spans(stream: Stream, wanted: set[int]) -> Iterator[tuple[range, bool]]:
    """Each sentence with a mention, and the next, where the verdict often is. Also whether one follows the last."""
    start, last_utterance, had_mention, kept = 0, -1, False, False
    for utterance, _, _, stop in stream.sentences:
        for first in range(start, stop, _MOST_WORDS):
            span, same = range(first, min(first + _MOST_WORDS, stop)), utterance == last_utterance
            has_mention = not wanted.isdisjoint(span)
            if keep := has_mention or (had_mention and same):
                yield span, kept and same
            last_utterance, had_mention, kept = utterance, has_mention, keep
        start = stop
