"""The turns on which other players could first assert a claim, and whether they could know of it then."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from operator import or_
from typing import Any, NamedTuple

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import IS_PLAY
from turncoat.features.audience import FORGOTTEN, HEARD, NOTES, UNHEARD, Audience, Knowing, Players, Span, audiences
from turncoat.hallucination.tree import by_claim


class Turns:
    """One game's utterances, numbered from 0. Any run of them is summed up without going through it."""

    def __init__(self, seqs: Sequence[int], rounds: Sequence[int], speakers: Sequence[Players]) -> None:
        self.seqs, self.rounds = seqs, rounds
        self.openings = [turn for turn in range(1, len(rounds)) if rounds[turn] != rounds[turn - 1]]
        ends = {number: turn + 1 for turn, number in enumerate(rounds)}
        # The first turn by which the round of each turn, and of all before it, is over.
        self.round_over = [*accumulate(map(ends.__getitem__, rounds), max)]
        self._own: defaultdict[Players, list[int]] = defaultdict(list)
        for turn, speaker in enumerate(speakers):
            self._own[speaker].append(turn)
        # Who speaks in the 1, 2, 4... turns from each on.
        self._within = [list(speakers)]
        while (width := 2 ** (len(self._within) - 1)) < len(self._within[-1]):
            self._within.append([*map(or_, self._within[-1], self._within[-1][width:])])

    def speakers(self, start: int, end: int) -> Players:
        level = (end - start).bit_length() - 1
        return self._within[level][start] | self._within[level][end - (1 << level)]

    def count(self, players: Players, start: int, end: int) -> int:
        present = self.speakers(start, end)
        players, others = present & players, present & ~players
        if others.bit_count() < players.bit_count():
            return end - start - self.count(others, start, end)
        count = 0
        while players:
            own = self._own[players & -players]
            count += bisect_left(own, end) - bisect_left(own, start)
            players &= players - 1
        return count

    def last(self, player: Players, end: int) -> int:
        """The ``seq`` of the player's last turn before this one."""
        own = self._own[player]
        return self.seqs[own[bisect_left(own, end) - 1]]


class Stretch(NamedTuple):
    """In the turns from ``start`` to before ``end``, those yet to assert a claim are divided so ``by_route``."""

    start: int
    end: int
    by_route: list[Players]


class Course:
    """One claim, from its origin to the end of its game. ``exposed`` could hear it before they asserted it."""

    def __init__(self, statements: list[tuple[Any, ...]], audience: Audience, turns: Turns) -> None:
        self._turns, self._stretches, self.exposed = turns, list[Stretch](), 0
        self._audience = audience
        origin, first, _ = statements[0]
        at_risk = audience.everyone & ~audience.bit(first)
        starting: defaultdict[float, list[Span]] = defaultdict(list)
        self._asserted: dict[Players, int] = {}
        for seq, speaker, act in statements:
            if act != "challenge" and at_risk & audience.bit(speaker):
                self._asserted.setdefault(audience.bit(speaker), seq)
            for span in audience.spans(seq):
                starting[span.start].append(span._replace(players=span.players & ~audience.bit(speaker)))
        leaving: dict[float, Players] = {seq + 1: player for player, seq in self._asserted.items()}
        moments = {origin + 1, math.inf, *leaving, *starting, *(s.end for own in starting.values() for s in own)}
        knowing = Knowing()
        for now, then in pairwise(sorted(moments)):
            at_risk &= ~leaving.get(now, 0)
            knowing.add(starting.get(now, ()))
            for span in starting.get(now, ()):
                self.exposed |= span.players & at_risk
            start, end = (bisect_left(turns.seqs, max(moment, origin + 1)) for moment in (now, then))
            if start < end and (speakers := at_risk & turns.speakers(start, end)):
                self._stretches.append(Stretch(start, end, [speakers & own for own in knowing.by_route(now)]))

    @property
    def could_adopt(self) -> Players:
        return reduce(or_, (stretch.by_route[NOTES] | stretch.by_route[HEARD] for stretch in self._stretches), 0)

    def turns(self, *, by_player: bool) -> Iterator[tuple[int | None, int, int, int, str | None, int | None]]:
        """Round, route, turns and first assertions. Once no unexposed turn is left, the round is None.

        Then, ``by_player``, whose turns they are and the ``seq`` of the last. This makes far more rows.
        """
        turns = self._turns
        unexposed = [stretch for stretch in self._stretches if stretch.by_route[UNHEARD] | stretch.by_route[FORGOTTEN]]
        by_round_until = turns.round_over[unexposed[-1].end - 1] if unexposed else 0
        asserter_at = {seq: player for player, seq in self._asserted.items()}
        for start, end, by_route in self._stretches:
            last = min(end - 1, by_round_until)
            cuts = turns.openings[bisect_right(turns.openings, start) : bisect_right(turns.openings, last)]
            for first, stop in pairwise([start, *cuts, end]):
                number = turns.rounds[first] if first < by_round_until else None
                asserter = asserter_at.get(turns.seqs[stop - 1], 0)
                for route, reached in enumerate(by_route):
                    for name, players in self._audience.members(reached) if by_player else [(None, reached)]:
                        if players and (count := turns.count(players, first, stop)):
                            seq = turns.last(players, stop) if by_player else None
                            yield number, route, count, int(players & asserter > 0), name, seq


def courses(corpus: Corpus, statements: pl.DataFrame) -> Iterator[tuple[str, str, Course]]:
    """Each claim's ``game_id``, ``claim_id`` and course."""
    stated = statements.select("game_id", "seq", stated=True).unique()
    said = corpus.utterances.select("game_id", "seq", "round", "speaker", "flag").join(
        stated, ["game_id", "seq"], "left"
    )
    said = said.filter(IS_PLAY | pl.col("stated")).join(statements, on="game_id", how="semi").sort("seq")
    by_game = said.partition_by("game_id", as_dict=True)
    for game, audience in audiences(corpus, statements):
        game_id = game["game_id"][0]
        seqs, rounds, speakers = (by_game[game_id,][name].to_list() for name in ("seq", "round", "speaker"))
        turns = Turns(seqs, rounds, [*map(audience.bit, speakers)])
        for claim_id, own in by_claim(game, "seq", "speaker", "act").items():
            yield game_id, claim_id, Course(own, audience, turns)
