"""The alignment graphs as GraphML, for Gephi, Cytoscape, igraph and networkx."""

import os
import re

import networkx as nx

from turncoat.alignment.writable import writable
from turncoat.corpus.bundle import Corpus
from turncoat.export.folder import staged
from turncoat.features.edges import alignment_edges
from turncoat.files import sha256
from turncoat.terminal import track

_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def to_graphml(corpus: Corpus, folder: str | os.PathLike[str]) -> None:
    """Write each game's :func:`alignment_graph` as ``GAME.graphml``. Every edge has its ``round`` and ``ref``."""
    games = corpus.games.select("game_id", "corpus", "game_type", "winner", "simulated").to_dicts()
    taken: set[str] = set()
    files = {game["game_id"]: _file_name(game["game_id"], taken) for game in games}
    players = corpus.players.select("game_id", "player", "seat", "role", "team", "model")
    with staged(folder, files.values()) as draft:
        nodes, edges = (
            table.partition_by("game_id", as_dict=True, include_key=False)
            for table in (players, alignment_edges(corpus))
        )
        for game in track(games, "Writing graphs"):
            key, graph = (game["game_id"],), nx.MultiDiGraph(**writable(game))
            for node in map(writable, nodes[key].iter_rows(named=True) if key in nodes else ()):
                name = node.pop("player")
                graph.add_node(name, label=name, **node)
            for number, edge in enumerate(map(writable, edges[key].iter_rows(named=True) if key in edges else ())):
                # The key becomes the edge's id, and Gephi takes `source` for its tail.
                edge["read_from"] = edge.pop("source", "")
                graph.add_edge(edge.pop("actor"), edge.pop("target"), key=f"e{number}", **edge)
            nx.write_graphml_xml(graph, draft / files[game["game_id"]])


def _file_name(game_id: str, taken: set[str]) -> str:
    """The id itself where every system allows that. Otherwise the like of it, and a checksum."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", game_id)[:80]
    if name != game_id or name.lower() in taken or _WINDOWS_DEVICE.fullmatch(name):
        name = f"{name}-{sha256(game_id.encode())[:12]}"
    taken.add(name.lower())
    return f"{name}.graphml"
