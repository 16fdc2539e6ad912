"""Prompts as a tree of tokens, so that what they share at the start is computed once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

#: The most tokens of one forward pass, and so of a prompt that can share.
PACK = 512
#: How many tokens are remembered before the tree starts afresh.
ROOM = 4096


class Pack(NamedTuple):
    """The new ``tokens`` of several prompts, as one sequence. In the tree they take the places from ``start`` on.

    Each ``sees`` the places in ``past`` and the new tokens that are on its own path, so it is computed as in its
    prompt alone. ``ends`` has the index of each prompt's last token, by the prompt's number.
    """

    tokens: list[int]
    positions: list[int]
    start: int
    past: list[int]
    sees: NDArray[np.bool_]
    ends: dict[int, int]


class Tree:
    """Each pack must be computed before the next is taken. If one is not, :meth:`clear` the tree.

    >>> tree = Tree()
    >>> [first], [second] = tree.packs([[1, 2, 3], [1, 2, 4], [1, 5]]), tree.packs([[1, 2, 6]])
    >>> first.tokens, first.positions, first.ends, first.sees[3].astype(int).tolist()
    ([1, 2, 3, 4, 5], [0, 1, 2, 2, 1], {0: 2, 1: 3, 2: 4}, [1, 1, 0, 1, 0])
    >>> second.tokens, second.past
    ([6], [0, 1])
    """

    def __init__(self, pack: int = PACK, room: int = ROOM) -> None:
        self._pack, self._room = pack, room
        self.clear()

    def clear(self) -> None:
        self._places: dict[tuple[int, int], int] = {}
        self._size = 0

    def packs(self, prompts: Sequence[Sequence[int]]) -> Iterator[Pack]:
        """In sorted order, which brings shared prefixes together. No prompt may be longer than a pack."""
        waiting = sorted(range(len(prompts)), key=lambda number: [*prompts[number]], reverse=True)
        while waiting:
            if self._size + self._pack > self._room:
                self.clear()
            start, paths = self._size, dict[int, list[int]]()
            while waiting:
                prompt = prompts[waiting[-1]]
                path = self._known(prompt)
                if paths and self._size - start + len(prompt) - len(path) > self._pack:
                    break
                for token in prompt[len(path) :]:
                    self._places.setdefault((path[-1] if path else -1, token), self._size)
                    path.append(self._size)
                    self._size += 1
                paths[waiting.pop()] = path
            yield self._packed(prompts, paths, start)

    def _known(self, prompt: Sequence[int]) -> list[int]:
        """The last token is always computed anew, since only that gives the probabilities of the next."""
        path, place = [], -1
        for token in prompt[:-1]:
            if (place := self._places.get((place, token), -1)) < 0:
                break
            path.append(place)
        return path

    def _packed(self, prompts: Sequence[Sequence[int]], paths: dict[int, list[int]], start: int) -> Pack:
        used, count = sorted({place for path in paths.values() for place in path}), self._size - start
        tokens, positions, sees = [0] * count, [0] * count, np.zeros((count, len(used)), bool)
        for number, path in paths.items():
            columns = np.searchsorted(used, path)
            for position, place in enumerate(path):
                if place >= start:
                    tokens[place - start], positions[place - start] = prompts[number][position], position
                    sees[place - start, columns[: position + 1]] = True
        ends = {number: path[-1] - start for number, path in paths.items()}
        return Pack(tokens, positions, start, used[:-count], sees, ends)
