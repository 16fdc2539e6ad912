"""The split of a signed graph into two camps with which most of its weight agrees."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import eigsh

Matrix = NDArray[np.float64]
_MOST_FOR_EXACT_SEARCH, _MOST_FOR_FULL_MATRICES = 12, 100
_NOISE = 1e-9


class Graph(NamedTuple):
    """Each tie joins the players at the places ``first`` and ``second``."""

    players: list[str]
    first: NDArray[np.int64]
    second: NDArray[np.int64]
    weights: Matrix


def best_splits(graph: Graph, weightings: Matrix) -> tuple[Matrix, Matrix]:
    """For each row of weights on the ties, the players' sides and the weight that agrees, less that which does not.

    Beyond an exact search, the split is the leading eigenvector's, improved by moving one player at a time.
    """
    size = len(graph.players)
    if size > _MOST_FOR_FULL_MATRICES:
        sides = np.array([_sparse_split(graph, weights) for weights in weightings])
    else:
        matrices = np.zeros((len(weightings), size, size))
        matrices[:, graph.first, graph.second] = matrices[:, graph.second, graph.first] = weightings
        if size <= _MOST_FOR_EXACT_SEARCH:
            splits, together = _all_splits(size)
            fits = (matrices.reshape(len(matrices), -1) @ together / 2).round(9)
            return splits[fits.argmax(axis=1)], fits.max(axis=1)
        sides = np.where(np.linalg.eigh(matrices)[1][:, :, -1] < 0, -1.0, 1.0)
        for matrix, side in zip(matrices, sides, strict=True):
            while (pulls := side * (matrix @ side)).min() < -_NOISE:
                side[pulls.argmin()] *= -1
    fit = [weights @ (side[graph.first] * side[graph.second]) for weights, side in zip(weightings, sides, strict=True)]
    return sides, np.array(fit)


def _sparse_split(graph: Graph, weights: Matrix) -> Matrix:
    size = len(graph.players)
    half = sparse.csr_array((weights, (graph.first, graph.second)), shape=(size, size))
    matrix = half + half.T
    leading = eigsh(matrix, 1, which="LA", v0=np.random.default_rng(0).normal(size=size))[1][:, 0]
    # The vector's sign is arbitrary, and so are those of its zeros.
    side = np.where(leading * np.sign(leading[np.abs(leading).argmax()]) < -_NOISE, -1.0, 1.0)
    pulls = side * (matrix @ side)
    while pulls[mover := pulls.argmin()] < -_NOISE:
        own = slice(*matrix.indptr[mover : mover + 2])
        side[mover], pulls[mover], tied = -side[mover], -pulls[mover], matrix.indices[own]
        pulls[tied] += 2 * side[mover] * side[tied] * matrix.data[own]
    return side


@cache
def _all_splits(size: int) -> tuple[Matrix, Matrix]:
    splits = 1.0 - 2 * (np.arange(2 ** (size - 1))[:, None] >> np.arange(size) & 1)
    return splits, np.einsum("si,sj->ijs", splits, splits).reshape(size * size, -1)
