"""Who could have heard what, and whether they could still know it at a later moment."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from turncoat.corpus.bundle import Corpus

# How a statement stands to a player at a moment, from the weakest link to the strongest.
ROUTES = ("unheard", "forgotten", "notes", "heard")
UNHEARD, FORGOTTEN, NOTES, HEARD = range(len(ROUTES))


# A set of one game's players, with a bit for each.
Players = int


class Span(NamedTuple):
    """From ``start`` until just before ``end``, a statement stands so to some players."""

    players: Players
    start: int
    end: float
    route: int


class Audience:
    """The reach of some utterances of one game.

    A player has *heard* an utterance from when they learn of it until their prompt drops it. After that it may
    live on in their *notes*, if they wrote any while they knew it; if not, it is *forgotten*.
    """

    def __init__(self, players: Sequence[str], hearings: pl.DataFrame, notes: pl.DataFrame | None) -> None:
        self._bits = {player: 1 << place for place, player in enumerate(players)}
        self.everyone: Players = sum(self._bits.values())
        self._spans: dict[int, list[Span]] = defaultdict(list)
        written: dict[Players, list[int]] = defaultdict(list)
        for player, seq in () if notes is None else notes.sort("seq").select("player", "seq").iter_rows():
            written[self.bit(player)].append(seq)
        anyone_wrote = {seq for own in written.values() for seq in own}
        circles: dict[int, Players] = {}
        # Columns, since a query for each game would cost more than all the rest.
        rows = zip(
            *(hearings[name].to_list() for name in ("seq", "circle", "learned_seq", "forgotten_seq")), strict=True
        )
        lists = hearings["listeners"]
        for row, (seq, circle, learned, forgotten) in enumerate(rows):
            if circle not in circles:
                circles[circle] = sum(map(self.bit, set(lists[row].to_list())))
            listeners, spans = circles[circle], self._spans[seq]
            spans.append(Span(listeners, learned, math.inf if forgotten is None else forgotten, HEARD))
            if forgotten is None:
                continue
            # Players write at once, but the log lists them in turn, and drops their history after the first.
            writers = sum(
                player
                for player, own in written.items()
                if (at := bisect_left(own, learned)) < len(own)
                and (own[at] < forgotten or forgotten - 1 in anyone_wrote)
            )
            spans.append(Span(listeners, forgotten, math.inf, FORGOTTEN))
            spans.append(Span(listeners & writers, forgotten, math.inf, NOTES))

    def bit(self, player: str) -> Players:
        return self._bits.get(player, 0)

    def members(self, players: Players) -> list[tuple[str, Players]]:
        return [(player, bit) for player, bit in self._bits.items() if players & bit]

    def spans(self, seq: int) -> list[Span]:
        return self._spans.get(seq, [])

    def hears(self, player: Players, seq: int, now: int) -> bool:
        return any(
            own.route == HEARD and own.players & player and own.start <= now < own.end for own in self.spans(seq)
        )


class Knowing:
    """Who knows of any of some statements, and by which route, at moments that never go back."""

    def __init__(self) -> None:
        self._spans: dict[tuple[float, float, int], Players] = {}
        self._by_route, self._until = [0] * len(ROUTES), -math.inf

    def add(self, spans: Iterable[Span]) -> None:
        for players, start, end, route in spans:
            self._spans[start, end, route] = self._spans.get((start, end, route), 0) | players
            self._until = min(self._until, start)

    def copy(self) -> "Knowing":
        other = Knowing()
        other._spans = self._spans.copy()
        return other

    def by_route(self, now: float) -> list[Players]:
        """Each player counts under the strongest route that they have. All others are ``UNHEARD``."""
        if now >= self._until:
            spans: dict[tuple[float, float, int], Players] = {}
            reached, self._until = [0] * len(ROUTES), math.inf
            for (start, end, route), players in self._spans.items():
                if start > now:
                    spans[start, end, route], self._until = players, min(self._until, start)
                elif end > now:
                    # Spans that have begun differ only in their end, and so are kept as one.
                    spans[0, end, route] = spans.get((0, end, route), 0) | players
                    reached[route] |= players
                    self._until = min(self._until, end)
            _, forgotten, notes, heard = reached
            self._spans = spans
            self._by_route = [~(forgotten | notes | heard), forgotten & ~(notes | heard), notes & ~heard, heard]
        return self._by_route


def audiences(corpus: Corpus, statements: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, Audience]]:
    """The statements of each game in turn, with their audience. They need a ``game_id`` and a ``seq``."""
    reach = corpus.audiences.join(statements, on=["game_id", "seq"], how="semi")
    # Most rows have the same listeners, who are then read only once.
    reach = reach.with_columns(circle=pl.col("listeners").list.join("\0").rank("dense"))
    hearings = reach.partition_by("game_id", as_dict=True)
    notes = corpus.reasoning.filter(kind="notes").select("game_id", "player", "seq")
    notes_by_game = notes.join(statements, on="game_id", how="semi").partition_by("game_id", as_dict=True)
    seated = corpus.players.join(statements, on="game_id", how="semi").group_by("game_id").agg("player")
    players = dict(seated.iter_rows())
    for key, rows in statements.partition_by("game_id", as_dict=True).items():
        yield rows, Audience(players[key[0]], hearings.get(key, reach.clear()), notes_by_game.get(key))
