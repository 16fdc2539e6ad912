"""A graph that networkx can write as GraphML or GEXF, which have no null and no control characters."""

from collections.abc import Mapping
from typing import Any

import networkx as nx

# Each control character has a picture of its own, so that names stay apart.
_NOT_XML = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"} | {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}
_MAY_BE_UNKNOWN = ("round", "viewer", "simulated", "seat", "role", "team", "ref", "source", "confidence", "words")


class _Attributes(dict[str, Any]):
    def __missing__(self, name: str) -> None:
        if name not in _MAY_BE_UNKNOWN:
            raise KeyError(name)


class AlignmentGraph(nx.MultiDiGraph):  # type: ignore[misc]
    """An attribute with no value is not stored, and reads as None."""

    graph_attr_dict_factory = node_attr_dict_factory = edge_attr_dict_factory = _Attributes


def writable(values: Mapping[str, Any]) -> dict[str, Any]:
    """
    >>> writable({"words": "Bo\\x1b lies", "role": None})
    {'words': 'Bo␛ lies'}
    """
    return {
        k: v.translate(_NOT_XML) if isinstance(v, str) and not v.isprintable() else v
        for k, v in values.items()
        if v is not None
    }
