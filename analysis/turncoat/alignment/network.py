"""Signed, weighted, directed graphs of who spoke and acted for and against whom."""

from collections.abc import Mapping
from numbers import Integral

import networkx as nx
import polars as pl

from turncoat import schema
from turncoat.alignment.trials import first_rows
from turncoat.alignment.writable import AlignmentGraph, writable
from turncoat.corpus.bundle import Corpus, with_past
from turncoat.corpus.pooling import analysable
from turncoat.errors import InputError
from turncoat.features.declaration import study
from turncoat.features.edges import alignment_edges
from turncoat.inference.measures import Rate


def _hostile_edges(corpus: Corpus, *, weights: Mapping[str, float] | None = None) -> Rate:
    rows = alignment_edges(analysable(corpus), weights=weights).drop("seq", "source", "confidence")
    return Rate(rows.rename({"actor": "player"}), pl.col("weight") < 0)


def _some_edges(corpus: Corpus) -> pl.DataFrame:
    return first_rows(edges, corpus)


@study(
    question="Who spoke and acted for and against whom?",
    title="alignment graphs",
    plot=None,
    cases=_hostile_edges,
    trial=_some_edges,
)
def edges(corpus: Corpus, *, weights: Mapping[str, float] | None = None) -> pl.DataFrame:
    """Every edge of every game, from talk, votes, nominations and proposals.

    ========  ======  ================================================================
    relation  weight  the actor
    ========  ======  ================================================================
    accuse    -1      accuses the target (:func:`stances`)
    defend    +1      defends the target
    vote      -2      votes to eliminate the target
    nominate  -2      nominates the target for execution
    spare     +1      votes against the target's execution
    propose   +1      puts the target on a party
    approve   +1      votes for a party; the weight is shared among its other members
    reject    -1      votes against a party, likewise
    agree     +1      in a debate, answers as the target did earlier in the round
    disagree  -1      answers otherwise
    switch    +2      changes to the target's answer of the round before; shared likewise
    ========  ======  ================================================================

    The signs follow the Revac report [1]_, and the sizes are a convention. Automatic votes, rows that
    are not play and a fork's inherited past give no edge. A debate's talk gives edges only if you attach stances.

    Parameters
    ----------
    weights : mapping, optional
        Other weights for some relations. A weight of 0 leaves that relation out.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``round``, ``seq``, ``ref``, ``actor``, ``target``, ``relation``, ``weight`` and ``source``
        (``log`` for an act). An edge from talk has its ``words`` and ``confidence``.

    See Also
    --------
    graph : one game's edges, for networkx.
    compare : it compares the share of each group's edges that are hostile.

    References
    ----------
    .. [1] Arya, Anish and Ranjan. Revac: A Social Deduction Reasoning Agent. Section 3.3.

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.alignment.edges(tc.simulate_games(1), weights={"vote": -3})
    >>> sorted(table.select("relation", "weight").unique().rows())
    [('accuse', -1.0), ('defend', 1.0), ('vote', -3.0)]
    """
    return alignment_edges(corpus, weights=weights)


def graph(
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
    """The graph of one round, or of the whole game, with one edge for each row of :func:`edges`.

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
        As in :func:`edges`.

    Returns
    -------
    networkx.MultiDiGraph
        Nodes are players in seat order, with ``seat``, ``role``, ``team``, and ``alive`` as the round began.
        networkx can write it as GraphML or GEXF: an attribute with no value is not stored, though it reads as None,
        and a control character is replaced by its picture.

    See Also
    --------
    edges : the relations and their weights.
    structural_balance, polarisation, factions : the graph's shape.

    References
    ----------
    .. [1] Arya, Anish and Ranjan. Revac: A Social Deduction Reasoning Agent. Section 3.3.

    Examples
    --------
    >>> import turncoat as tc
    >>> graph = tc.alignment.graph(tc.simulate_games(1), "sim-0-00000", round=1)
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
        rows, players, events = (
            alignment_edges(whole, weights=weights).join(known, on="seq"),
            view.players,
            view.events,
        )
    else:
        rows = alignment_edges(game, weights=weights)
    age = now - pl.col("round")
    rows = rows.filter(age >= 0 if accumulate or round is None else age == 0).sort("seq", "target", "relation")
    dead = events.filter(pl.col("round") < now + (round is None), kind="death")["target"].drop_nulls()
    about = {"game_id": game_id, "round": None if round is None else now, "accumulated": bool(accumulate)}
    network = AlignmentGraph(**writable(about | {"viewer": viewer, "simulated": game.games["simulated"].item()}))
    nodes = players.select("player", ~pl.col("player").is_in(dead.implode()).alias("alive"), "seat", "role", "team")
    network.add_nodes_from((node.pop("player"), node) for node in map(writable, nodes.iter_rows(named=True)))
    rows = rows.drop("game_id").with_columns(pl.col("weight") * decay**age)
    for edge in map(writable, rows.iter_rows(named=True)):
        network.add_edge(edge.pop("actor"), edge.pop("target"), **edge)
    return network
