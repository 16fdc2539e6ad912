"""The sheets of one game with nothing stored twice. ``web/file.js`` undoes it.

Each line and edge goes into a ``pool``, and each long text into ``texts``. What is left of a view is columns of whole
numbers: places in the pool, steps and chances. Only those are compressed, so a file can still be searched for a secret.
"""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from turncoat.explorer.viewpoint import Json

_SHARED_FROM = 24  # characters
# The fields that change from view to view, though the rest of the record does not.
_PLACES = {"lines": ("at", "round"), "edges": ("step", "line"), "cascades": ("known",), "marks": ("step",)}


class _Packer:
    def __init__(self) -> None:
        self.pool: list[Json] = []
        self.columns: list[list[int]] = []
        self._alike: dict[tuple[str, ...], list[int]] = {}

    def sheet(self, sheet: Json) -> Json:
        episodes = [own | {"marks": len(own["marks"])} for own in sheet["cascades"]["items"]]
        marks = [mark for own in sheet["cascades"]["items"] for mark in own["marks"]]
        return sheet | {
            "lines": self._records(sheet["lines"], _PLACES["lines"]),
            "players": self._records(sheet["players"], ()),
            "edges": sheet["edges"] | {"items": self._records(sheet["edges"]["items"], _PLACES["edges"])},
            "roles": sheet["roles"] | {"items": self._chances(sheet["roles"]["items"])},
            "cascades": sheet["cascades"]
            | {"items": self._records(episodes, _PLACES["cascades"]), "marks": self._records(marks, _PLACES["marks"])},
        }

    def _records(self, records: Sequence[Json], places: Sequence[str]) -> Json:
        pooled = []
        for record in records:
            rest = record.copy()
            for name in places:
                del rest[name]
            alike = self._alike.setdefault(tuple([value for value in rest.values() if type(value) is str]), [])
            for number in alike:
                if self.pool[number] == rest:
                    break
            else:
                alike.append(number := len(self.pool))
                self.pool.append(rest)
            pooled.append(number)
        return {"pool": self._column(pooled)} | {name: self._column([own[name] for own in records]) for name in places}

    def _chances(self, moves: Sequence[Json]) -> Json:
        """A column of thousandths for each role and player."""
        packed: Json = {"step": self._column([move["step"] for move in moves])}
        for role in ("evil", "merlin"):
            if moves and role in moves[0]:
                packed[role] = [*map(self._column, np.rint(1000 * np.array([move[role] for move in moves]).T))]
        return packed

    def _column(self, numbers: Any) -> int:
        """Stored as differences, which are small and repeat."""
        self.columns.append(np.diff(np.array(numbers, dtype=np.int64), prepend=0).tolist())
        return len(self.columns) - 1


def packed(sheets: Sequence[Json]) -> Json:
    packer, texts = _Packer(), dict[str, int]()
    views = [packer.sheet(sheet) for sheet in sheets]
    columns = zlib.compress(json.dumps(packer.columns, separators=(",", ":")).encode())
    shared = _shared({"views": views, "pool": packer.pool}, texts)
    return {**shared, "texts": list(texts), "columns": base64.b64encode(columns).decode()}


def _shared(value: Any, texts: dict[str, int]) -> Any:
    if type(value) is str:
        return {"$": texts.setdefault(value, len(texts))} if len(value) >= _SHARED_FROM else value
    if type(value) is dict:
        return {name: _shared(inner, texts) for name, inner in value.items()}
    return [_shared(inner, texts) for inner in value] if type(value) is list else value
