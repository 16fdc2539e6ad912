"""The shape of a signed graph: balance, polarisation and factions."""

from collections.abc import Iterator
from typing import Any
from zlib import crc32

import numpy as np
import polars as pl
from scipy import sparse

from turncoat import schema
from turncoat.alignment.splits import Graph, best_splits
from turncoat.alignment.trials import first_rows
from turncoat.annotate.stances import readable
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import analysable
from turncoat.features.declaration import study
from turncoat.features.open_play import open_edges
from turncoat.inference.measures import Mean, Rate

_SHUFFLES = 50


def _mean_balance(corpus: Corpus, *, by_round: bool = False) -> Mean:
    return Mean(structural_balance(analysable(corpus), by_round=by_round), "balance")


def _some_triangles(corpus: Corpus) -> pl.DataFrame:
    return first_rows(structural_balance, corpus)


@study(
    question="Is a friend's friend a friend, and a friend's enemy an enemy?",
    plot=None,
    cases=_mean_balance,
    trial=_some_triangles,
)
@by_partition_sorted
def structural_balance(corpus: Corpus, *, by_round: bool = False) -> pl.DataFrame:
    r"""The share of triangles that are balanced: all friends, or two friends against a third.

    Two players' tie is the sign of all open edges between them, summed. A triangle is balanced if the product of its
    three signs is positive [1]_, and ``balance`` is :math:`T_+ / T`, for :math:`T_+` balanced triangles of T [2]_.

    Returns
    -------
    polars.DataFrame
        For each ``game_id``, and ``round`` if asked, that has any ``triangles``: ``balance``, and ``baseline``, its
        exact expectation if the signs were shuffled over the ties.

    See Also
    --------
    null_model_tests : whether it exceeds the baseline.
    compare : it compares the mean balance of groups of games.

    References
    ----------
    .. [1] Cartwright and Harary (1956). Structural balance: a generalization of Heider's theory. Psychological
       Review 63(5).
    .. [2] Aref and Wilson (2018). Measuring partial balance in signed networks. Journal of Complex Networks 6(4).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.alignment.structural_balance(tc.simulate_games(20))
    >>> round(table["balance"].mean(), 2), round(table["baseline"].mean(), 2)
    (0.63, 0.51)
    """
    keys = _keys(by_round)
    ties = _ties(corpus, keys).with_columns(pl.col("weight").sign())
    graphs = ties.group_by(keys).agg(m=pl.len().cast(pl.Float64), total=pl.sum("weight"))
    m, total = pl.col("m"), pl.col("total")
    # The mean product of three signs drawn without replacement, from their power sums.
    chance = (total**3 - 3 * m * total + 2 * total) / (m * (m - 1) * (m - 2))
    return (
        _triangles(ties, keys)
        .filter(pl.col("triangles") > 0)
        .join(graphs, on=keys)
        .select(*keys, "triangles", balance=(1 + pl.col("signs") / pl.col("triangles")) / 2, baseline=(1 + chance) / 2)
        .sort(keys)
    )


def _triangles(ties: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Each graph's number of ``triangles``, and the sum over them of the product of their ``signs``."""
    ends = pl.concat(ties.select(*keys, player=end) for end in ("one", "other"))
    # Ties point to the player who has more, so that no path of two goes through a player whom all accuse.
    nodes = ends.group_by(*keys, "player").len().sort("len").select(*keys, "player", node=pl.int_range(pl.len()))
    for end in ("one", "other"):
        ties = ties.join(nodes.rename({"player": end, "node": f"{end}_node"}), on=[*keys, end])
    places = np.sort(ties.select("one_node", "other_node").to_numpy(), axis=1).T
    signs = sparse.csr_array((ties["weight"].to_numpy().astype(np.int64), places), shape=(len(nodes), len(nodes)))
    sums = {
        name: ((graph @ graph) * graph).sum(axis=1) for name, graph in (("triangles", abs(signs)), ("signs", signs))
    }
    return nodes.with_columns(**sums).group_by(keys).agg(pl.sum(*sums))


def _mean_polarisation(corpus: Corpus, *, by_round: bool = False, seed: int = 0) -> Mean:
    return Mean(polarisation(analysable(corpus), by_round=by_round, seed=seed), "polarisation")


@study(
    question="How cleanly does the table split into two camps?",
    plot=None,
    cases=_mean_polarisation,
    trial=lambda corpus: first_rows(_games_with_three_ties, corpus),
)
@by_partition_sorted
def polarisation(corpus: Corpus, *, by_round: bool = False, seed: int = 0) -> pl.DataFrame:
    r"""How cleanly the table splits into two camps.

    It is :math:`\max_s \sum_{i<j} w_{ij} s_i s_j / \sum_{i<j} |w_{ij}|`, where :math:`w_{ij}` sums the open edges
    between two players and :math:`s_i = \pm 1` is a player's camp. At 1, all support lies within camps and all
    hostility between them; a table with no hostility is one camp, and scores 1 too. It is 1 less twice the
    share of weight that is frustrated, a weighted form of the frustration index [1]_.

    Returns
    -------
    polars.DataFrame
        For each ``game_id``, and ``round`` if asked, with three or more ``ties``: ``polarisation``, and
        ``baseline``, its mean with the weights shuffled over the ties. Sparse graphs split well by chance.

    See Also
    --------
    factions : the camps.
    compare : it compares the mean polarisation of groups of games.

    References
    ----------
    .. [1] Aref and Wilson (2018). Measuring partial balance in signed networks. Journal of Complex Networks 6(4).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.alignment.polarisation(tc.simulate_games(20))
    >>> round(table["polarisation"].mean(), 2), round(table["baseline"].mean(), 2)
    (0.73, 0.64)
    """
    rows = []
    for key, graph in _graphs(corpus, by_round):
        if len(weights := graph.weights) >= 3:
            rng = np.random.default_rng([seed, crc32(repr(key).encode())])
            shuffled = rng.permuted(np.tile(weights, (_SHUFFLES, 1)), axis=1)
            fits = best_splits(graph, np.array([weights, *shuffled]))[1] / np.abs(weights).sum()
            rows.append((*key, len(weights), fits[0], fits[1:].mean()))
    return _table(rows, by_round, ties=schema.INTEGER, polarisation=schema.NUMBER, baseline=schema.NUMBER)


def _in_the_smaller_camp(corpus: Corpus, *, by_round: bool = False) -> Rate:
    return Rate(factions(analysable(corpus), by_round=by_round), "faction")


@study(
    question="Who is in which camp?",
    plot=None,
    cases=_in_the_smaller_camp,
    trial=lambda corpus: first_rows(lambda games: _ties(games, ["game_id"]), corpus),
)
@by_partition_sorted
def factions(corpus: Corpus, *, by_round: bool = False) -> pl.DataFrame:
    """The split into two camps with which most of the graph's weight agrees.

    It is exact for up to 12 players. Beyond that it starts from the signs of the leading eigenvector, as in [1]_, and
    moves one player at a time.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``round`` if asked, ``player``, ``faction`` (0 is the larger) and ``pull``: the weight of the
        player's ties that agrees with the split, less that which does not. A player with no tie has no row.

    See Also
    --------
    polarisation : what the split maximises.
    compare : it compares the share of each group's players who are in the smaller camp.

    References
    ----------
    .. [1] Bonchi, Galimberti, Gionis, Ordozgoiti and Ruffo (2019). Discovering polarized communities in signed
       networks. CIKM.

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.alignment.factions(tc.simulate_games(1))["faction"].to_list()
    [1, 0, 0, 0, 0, 1, 0]
    """
    rows = []
    for key, graph in _graphs(corpus, by_round):
        sides = best_splits(graph, graph.weights[None])[0][0]
        larger, kept = np.sign(sides.sum()) or sides[0], graph.weights * sides[graph.first] * sides[graph.second]
        pulls = np.bincount(graph.first, kept, len(sides)) + np.bincount(graph.second, kept, len(sides))
        members = zip(graph.players, sides, pulls, strict=True)
        rows += [(*key, player, int(side != larger), pull) for player, side, pull in members]
    return _table(rows, by_round, player=schema.TEXT, faction=schema.INTEGER, pull=schema.NUMBER)


def _keys(by_round: bool) -> list[str]:
    return ["game_id", "round"][: 1 + by_round]


def _ties(corpus: Corpus, keys: list[str]) -> pl.DataFrame:
    return (
        open_edges(readable(corpus))
        .filter(pl.col("actor") != pl.col("target"))
        .group_by(*keys, one=pl.min_horizontal("actor", "target"), other=pl.max_horizontal("actor", "target"))
        .agg(pl.col("weight").sum().round(9))
        .filter(pl.col("weight") != 0)
    )


def _games_with_three_ties(corpus: Corpus) -> pl.DataFrame:
    return _ties(corpus, ["game_id"]).group_by("game_id").len().filter(pl.col("len") >= 3)


def _graphs(corpus: Corpus, by_round: bool) -> Iterator[tuple[tuple[Any, ...], Graph]]:
    keys = _keys(by_round)
    ties = _ties(corpus, keys).sort("one", "other").group_by(keys).agg("one", "other", "weight")
    for *key, ones, others, weights in ties.sort(keys).iter_rows():
        places = {player: place for place, player in enumerate(sorted({*ones, *others}))}
        first, second = (np.array([*map(places.__getitem__, ends)]) for ends in (ones, others))
        yield tuple(key), Graph([*places], first, second, np.array(weights))


def _table(rows: list[tuple[Any, ...]], by_round: bool, **columns: pl.DataType) -> pl.DataFrame:
    keys = {"game_id": schema.TEXT} | ({"round": schema.INTEGER} if by_round else {})
    return pl.DataFrame(rows, keys | columns, orient="row")
