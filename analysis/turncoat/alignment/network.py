"""Signed, weighted, directed graphs of who spoke and acted for and against whom."""

from collections.abc import Mapping
from numbers import Integral

import networkx as nx
import polars as pl

from turncoat import schema
from turncoat.alignment.writable import AlignmentGraph, writable
from turncoat.corpus.bundle import Corpus, with_past
from turncoat.errors import InputError
from turncoat.features.edges import alignment_edges


def alignment_graph(
    corpus: Corpus,
    game_id: str,
    round: int | None = None,
    *,
    accumulate: bool = False,
    decay: float = 1.0,
    viewer: str | None = None,
    public: bool = False,
    weights: Mapping[str, float] | None = None,
) -> nx.MultiDiGraph:
    """The graph of one round, or of the whole game, with one edge for each row of :func:`alignment_edges`.

    Parameters
    ----------
    accumulate : bool
        Include the rounds before ``round``.
    decay : float
        From 0 to 1. An edge that is k rounds old has its weight multiplied by ``decay ** k``.
    viewer : str, optional
        Only what this player had learned by the end of the round, with roles and teams as far as they knew them.
        In a fork this includes its past, whose edges are marked ``inherited`` and refer to the parent's log.
    public : bool
        The same for what every living player had learned. By default the graph sees everything, whispers too.
    weights : mapping, optional
        As in :func:`alignment_edges`.

    Returns
    -------
    networkx.MultiDiGraph
        Nodes are players in seat order, with ``seat``, ``role``, ``team``, and ``alive`` as the round began.
        networkx can write it as GraphML or GEXF: an attribute with no value is not stored, though it reads as None,
        and a control character is replaced by its picture.

    Examples
    --------
    >>> import turncoat as tc
    >>> graph = tc.alignment_graph(tc.simulate_games(1), "sim-0-00000", round=1)
    >>> sorted({(edge["relation"], edge["weight"]) for _, _, edge in graph.edges(data=True)})
    [('accuse', -1.0), ('defend', 1.0), ('vote', -2.0)]
    """
    if round is not None and not isinstance(round, Integral):
        raise InputError(f"round is {round!r}. Give a whole number.")
    if not 0 <= decay <= 1:
        raise InputError(f"decay is {decay}. Give a number from 0 (only this round counts) to 1 (nothing fades).")
    game = corpus.select([game_id])
    whole = with_past(game)
    last = max([0, *(number for name in schema.OBSERVABLE for number in getattr(whole, name)["round"].unique())])
    if round is not None and not 0 <= round <= last:
        raise InputError(f"Game {game_id} has no round {round}. Its last is {last}.")
    now = last if round is None else int(round)
    players, events = game.players, whole.events
    if viewer is not None or public:
        view = game.view(game_id, viewer, round=now)
        known = pl.concat([getattr(view, name).select("seq", "inherited") for name in schema.OBSERVABLE])
        edges, players, events = (
            alignment_edges(whole, weights=weights).join(known, on="seq"),
            view.players,
            view.events,
        )
    else:
        edges = alignment_edges(game, weights=weights)
    age = now - pl.col("round")
    edges = edges.filter(age >= 0 if accumulate or round is None else age == 0).sort("seq", "target", "relation")
    dead = events.filter(pl.col("round") < now + (round is None), kind="death")["target"].drop_nulls()
    about = {"game_id": game_id, "round": None if round is None else now, "accumulated": bool(accumulate)}
    graph = AlignmentGraph(**writable(about | {"viewer": viewer, "simulated": game.games["simulated"].item()}))
    nodes = players.select("player", ~pl.col("player").is_in(dead.implode()).alias("alive"), "seat", "role", "team")
    graph.add_nodes_from((node.pop("player"), node) for node in map(writable, nodes.iter_rows(named=True)))
    edges = edges.drop("game_id").with_columns(pl.col("weight") * decay**age)
    for edge in map(writable, edges.iter_rows(named=True)):
        graph.add_edge(edge.pop("actor"), edge.pop("target"), **edge)
    return graph
