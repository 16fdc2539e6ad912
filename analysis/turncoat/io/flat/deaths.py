"""When and how each eliminated player went out. The log only marks them on some row of the round."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from turncoat.io.flat.cells import NAME_SEPARATOR, FlatRow
from turncoat.io.sheet import Place


class Death(NamedTuple):
    player: str
    cause: str
    line: Place


def plan(rows: Sequence[FlatRow], times: Mapping[int, tuple[int, str | None]]) -> dict[int, list[Death]]:
    """The deaths that follow each row. ``times`` gives the round and phase of the rows that are played."""
    rounds: defaultdict[int, list[int]] = defaultdict(list)
    for index, (now, _) in times.items():
        rounds[now].append(index)
    deaths: defaultdict[int, list[Death]] = defaultdict(list)
    for indexes in rounds.values():
        night = [index for index in indexes if times[index][1] == "night"]
        day = [index for index in indexes if times[index][1] != "night"]
        out_by_day, out_by_night = _marked(rows, day), _marked(rows, night)
        day_votes, night_votes = _votes(rows, day), _votes(rows, night)
        voted_on = {rows[index].cells.get("target") for index in day_votes}
        aimed_at = {rows[index].cells.get("target"): index for index in night_votes}
        for player, index in (out_by_night | out_by_day).items():
            if player in out_by_day:
                by_night = player in aimed_at and bool(day_votes) and player not in voted_on
            else:
                by_night = player in aimed_at or player not in voted_on
            decided = aimed_at.get(player, index) if by_night else (day_votes[-1] if day_votes else index)
            death = Death(player, "night" if by_night else "vote", rows[index].line)
            deaths[_end_of_spell(indexes, decided, times)].append(death)
    return deaths


def _marked(rows: Sequence[FlatRow], indexes: Sequence[int]) -> dict[str, int]:
    marked: dict[str, int] = {}
    for index in indexes:
        if cell := rows[index].cells.get("eliminated"):
            for player in cell.split(NAME_SEPARATOR):
                marked.setdefault(player, index)
    return marked


def _votes(rows: Sequence[FlatRow], indexes: Sequence[int]) -> list[int]:
    return [index for index in indexes if rows[index].cells.get("kind") == "vote" or "choice" in rows[index].cells]


def _end_of_spell(indexes: Sequence[int], start: int, times: Mapping[int, tuple[int, str | None]]) -> int:
    """The last row of the day or night that holds ``start``."""
    is_night, last = times[start][1] == "night", start
    for index in indexes[indexes.index(start) :]:
        if (times[index][1] == "night") != is_night:
            break
        last = index
    return last
