"""Follows a label through a game, round by round: as it was used, and with each round's uses placed at random."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby
from random import Random
from typing import NamedTuple

from turncoat.features.audience import HEARD, NOTES, Audience, Knowing, Players

SHUFFLES = 20
#: A turn's ``seq``, round and speaker.
Turn = tuple[int, int | None, Players]


class Spell(NamedTuple):
    """The turns from one use to the next, or to the end of the round, of players who have not used the label.

    The lists hold the ``seq`` of turns whose speaker could hear an earlier use, and could not. The last turn may be a
    ``first_use``, which may come on the turn after a use that its speaker has ``just_heard``.
    """

    earlier_uses: int
    heard: list[int]
    unheard: list[int]
    first_use: int | None = None
    had_heard: bool = False
    just_heard: bool = False


class _History:
    """All that a round takes over from those before it."""

    def __init__(self, audience: Audience, knowing: Knowing, users: Players = 0, uses: int = 0) -> None:
        self.audience, self.knowing, self.users, self.uses = audience, knowing, users, uses

    def copy(self) -> "_History":
        return _History(self.audience, self.knowing.copy(), self.users, self.uses)

    def play(self, turns: Sequence[Turn], uses: set[int], unread: set[int]) -> list[Spell]:
        spells, heard, unheard, before = list[Spell](), list[int](), list[int](), -1
        for seq, _, speaker in turns:
            counts = had_heard = False
            if not speaker & self.users and seq not in unread:
                by_route = self.knowing.by_route(seq)
                # Notes only may hold it, so such a player is on neither side.
                counts, had_heard = not speaker & by_route[NOTES], speaker & by_route[HEARD] > 0
                if counts:
                    (heard if had_heard else unheard).append(seq)
            if seq in uses:
                just_heard = had_heard and before in uses and self.audience.hears(speaker, before, seq)
                spells.append(Spell(self.uses, heard, unheard, seq if counts else None, had_heard, just_heard))
                self.knowing.add(self.audience.spans(seq))
                self.users, self.uses, heard, unheard = self.users | speaker, self.uses + 1, [], []
            before = seq
        return [*spells, Spell(self.uses, heard, unheard)]

    def shuffled(
        self, turns: Sequence[Turn], uses: set[int], unread: set[int], random: Random
    ) -> Iterator[list[Spell]]:
        kept = {seq for seq, _, speaker in turns if speaker & self.users and seq in uses}
        free = [seq for seq, _, speaker in turns if not speaker & self.users and seq not in unread]
        moved = len(uses.intersection(free))
        # Most rounds have so few placings that all of them can be tried.
        few = moved == 1 and len(free) <= SHUFFLES
        placings: Iterable[Iterable[int]] = (
            combinations(free, moved) if few else (random.sample(free, moved) for _ in range(SHUFFLES))
        )
        for placing in placings if moved else ():
            yield self.copy().play(turns, kept.union(placing), unread)


def rounds(
    turns: Sequence[Turn], audience: Audience, uses: set[int], unread: set[int], random: Random
) -> Iterator[tuple[int | None, list[Spell], Iterator[list[Spell]]]]:
    """Each round's number, its spells, and its spells in each shuffle. A round with no use to move has no shuffles.

    A shuffle keeps the rounds before as they were, and the uses of those who had used the label by then. The other
    uses go to turns of the other players at random, and reach whoever could hear those turns. ``uses`` and
    ``unread`` hold the ``seq`` of turns.
    """
    history = _History(audience, Knowing())
    for number, group in groupby(turns, lambda turn: turn[1]):
        own = [*group]
        shuffled = history.copy().shuffled(own, uses, unread, random)
        yield number, history.play(own, uses, unread), shuffled
