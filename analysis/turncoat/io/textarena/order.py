"""The course of a game from the order of its turns, for wrappers that show a player only one message at a time.

The engine polls the Mafia, the Doctor and the Detective, then the living in one order for some rounds, then each voter.
It asks again after an action that it refuses. So the turns fit only one story, or all but.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from turncoat.errors import InputError
from turncoat.io.textarena.actions import USUAL
from turncoat.io.textarena.turns import PUT_OUT, Step, Turn, target_of

_ROUNDS = re.compile(r"(?:there are|Discuss for) (\d{1,2}) rounds(?: of discussion followed|, then a vote)")


@dataclass
class _Story:
    """A game up to the turn ``at``. ``news`` has the turn before which the host said something, to whom, and what."""

    living: frozenset[str]
    at: int = 0
    news: tuple[tuple[int, str, str], ...] = ()
    refused: frozenset[int] = frozenset()

    def tell(self, text: str, to: str = "") -> None:
        self.news += ((self.at, to, text),)

    def put_out(self, player: str, how: str) -> None:
        self.living -= {player}
        self.tell(f"{player} {how}.")


def steps(turns: Sequence[Turn], roles: Mapping[str, str | None]) -> tuple[list[Step], bool]:
    """Also whether the turns fit another story, as when a tie is broken at random just before the end."""
    stated = next(filter(None, (_ROUNDS.search(str(turn.observation)) for turn in turns)), None)
    for rounds in [int(stated[1])] if stated else (3, 2, 1, *range(4, 11)):
        for wrapping in USUAL:
            engine = _Engine(turns, [target_of(wrapping(turn.action)) for turn in turns], roles, rounds)
            if stories := list(islice(engine.night(_Story(frozenset(roles))), 2)):
                news: list[list[tuple[str, str]]] = [[] for _ in range(len(turns) + 1)]
                for at, to, text in stories[0].news:
                    news[at].append((to, text))
                refused = [*(at in stories[0].refused for at in range(len(turns) - 1)), None]
                return [*map(Step, turns, news, refused)], len(stories) > 1
    raise InputError(
        "its observations leave out the host's messages, and its turns are not in the order of a game of SecretMafia. "
        "Record every turn, under LLMObservationWrapper or no wrapper"
    )


class _Engine:
    def __init__(
        self, turns: Sequence[Turn], targets: Sequence[str | None], roles: Mapping[str, str | None], rounds: int
    ) -> None:
        self.players = [turn.player for turn in turns]
        self.targets, self.roles, self.rounds = targets, roles, rounds
        self.last_turn = {player: at for at, player in enumerate(self.players)}

    def night(self, story: _Story) -> Iterator[_Story]:
        named: dict[str, list[str]] = {}
        for role in ("Mafia", "Doctor", "Detective"):
            if group := {player for player in story.living if self.roles[player] == role}:
                if (targets := self._poll(story, group)) is None:
                    return
                named[role] = targets
                for suspect in targets if role == "Detective" else ():
                    story.tell(f"{suspect} IS {'NOT ' * (self.roles[suspect] != 'Mafia')}a Mafia member.", group.pop())
        if story.at == len(self.players):
            yield story
        elif named.keys() == {"Mafia"}:
            # With neither a Doctor nor a Detective left, the engine forgets the kill.
            yield from self._day(story)
        else:
            leaders = _leaders(named.get("Mafia", []))
            victims = [player for player in leaders if player not in named.get("Doctor", ())]
            for victim in self._gone(story, victims):
                (killed := replace(story)).put_out(victim, "was killed during the night")
                yield from self._day(killed)
            if not leaders or victims != leaders:
                story.tell("No one was killed tonight.")
                yield from self._day(story)

    def _day(self, story: _Story) -> Iterator[_Story]:
        story.tell(f"Day breaks. Discuss for {self.rounds} rounds, then a vote will follow.")
        size = len(story.living)
        talk = self.players[story.at : story.at + size * self.rounds]
        order = talk[:size]
        if len(story.living.intersection(order)) < len(order) or talk != (order * self.rounds)[: len(talk)]:
            return
        story.at += len(talk)
        story.tell("Voting phase - submit one vote in format [X].")
        if (votes := self._poll(story, set(story.living))) is None:
            return
        if story.at == len(self.players):
            yield story
            return
        for player in self._gone(story, _leaders(votes)):
            (after := replace(story)).put_out(player, "was eliminated by vote")
            yield from self.night(after)

    def _poll(self, story: _Story, waiting: set[str]) -> list[str] | None:
        """Whom these players name, or None if the next turns are not theirs."""
        named, waiting, retrying = [], set(waiting), None
        while waiting and story.at < len(self.players):
            player, target = self.players[story.at], self.targets[story.at]
            if player not in waiting or retrying not in (None, player):
                return None
            story.at += 1
            if target in story.living:
                named.append(str(target))
            else:
                story.refused |= {story.at - 1}
                if retrying is None:
                    retrying = player
                    continue
                story.put_out(player, PUT_OUT)
            waiting.remove(player)
            retrying = None
        return named

    def _gone(self, story: _Story, players: list[str]) -> list[str]:
        return [player for player in players if self.last_turn.get(player, -1) < story.at]


def _leaders(votes: list[str]) -> list[str]:
    tally = Counter(votes)
    return [player for player, count in tally.items() if count == max(tally.values())]
