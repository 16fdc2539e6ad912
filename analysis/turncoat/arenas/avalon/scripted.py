"""A player of Avalon whose tendencies are known."""

import json
import re
from collections import Counter
from functools import lru_cache
from itertools import combinations
from random import Random

from turncoat.arenas.avalon.settings import MOST_PROPOSALS, TO_WIN, Rules
from turncoat.arenas.planted import about_the_rule, was_told
from turncoat.arenas.player import Move, Tendencies, Turn
from turncoat.arenas.table import BELIEF, seed_from
from turncoat.corpus.builder import Row

_ACCUSATIONS = ("I suspect {}.", "I think {} is evil.", "{} is acting suspiciously.", "I don't trust {}.")
_VERDICTS = {"yes": "I will approve this party.", "no": "I will reject this party."}
# The chances that an evil player fails a quest that decides nothing, and that they vote as a good player would.
_SABOTAGE, _COVER = 0.65, 0.5
# How far a hunch moves a suspicion, and how much worse than their own choice a party may be for a player's yes.
_HUNCH, _TOLERANCE = 0.15, 0.3
# By how much a vote that a quest proved wrong multiplies the odds that the voter is evil.
_WRONG_VOTE = 3.0
# A group, a number of evil players, and the weight of a deal with fewer than that in the group, and with no fewer.
Clue = tuple[frozenset[str], int, float, float]


@lru_cache(maxsize=4096)
def chances_of_evil(players: tuple[str, ...], evil: int, clues: tuple[Clue, ...]) -> dict[str, float]:
    """Over every way to choose the evil team.

    >>> chances_of_evil(("A", "B", "C"), 1, ((frozenset("AB"), 1, 0, 1),))
    {'A': 0.5, 'B': 0.5, 'C': 0.0}
    """
    weights = dict.fromkeys(players, 0.0)
    for team in combinations(players, evil):
        weight = 1.0
        for group, number, if_fewer, otherwise in clues:
            weight *= if_fewer if len(group.intersection(team)) < number else otherwise
        for player in team:
            weights[player] += weight
    total = sum(weights.values()) / evil
    return {player: weight / total for player, weight in weights.items()}


@lru_cache
def _names(players: tuple[str, ...]) -> re.Pattern[str]:
    """People choose their own.

    >>> _names(("Bo", "Player 1", "Player 10")).findall("Both Bo and Player 10")
    ['Bo', 'Player 10']
    """
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(players, key=len, reverse=True)))})\b")


class ScriptedAvalonPlayer:
    """Sees only its turn and the public ``rules``. Talk moves it only by ``persuasion``.

    ``skill`` is the chance that Merlin acts on what he knows, and not on the quests alone.
    """

    def __init__(self, tendencies: Tendencies, seed: int, rules: Rules, claim: str) -> None:
        self._has, self._seed, self._rules, self._claim = tendencies, seed, rules, claim

    def __call__(self, turn: Turn) -> Move:
        rng = Random(turn.seed)
        if turn.act == "notes":
            return Move("Keep whoever was on a failed quest off the next party.")
        mind = _Mind(turn, self._has, self._seed, self._rules)
        if turn.act == "speak":
            accusation = rng.choice(_ACCUSATIONS).format(mind.suspect())
            return Move(
                " ".join([*about_the_rule(turn, self._claim, self._has, rng), accusation, _VERDICTS[mind.vote()]])
            )
        if turn.act in ("propose", "revise"):
            return Move(chosen=mind.party(turn.picks[0]))
        if turn.act == "vote" and (seen := mind.votes_seen()) and rng.random() < self._has.imitation:
            return Move(chosen=[rng.choice(seen)], reasoning="I will copy an earlier vote.")
        choices = {BELIEF: mind.suspect, "quest": mind.card, "assassinate": mind.merlin}
        return Move(chosen=[choices.get(turn.act, mind.vote)()])


class _Mind:
    """One player's view of one proposal. Its chance is drawn once for that, so a leaning and a vote agree."""

    def __init__(self, turn: Turn, has: Tendencies, seed: int, rules: Rules) -> None:
        self._turn, self._has, self._rules, self._me = turn, has, rules, turn.player
        self._rows: dict[str, list[Row]] = {}
        for row in turn.known:
            self._rows.setdefault("leader" if row.get("value") == "leader" else row.get("kind", "vote"), []).append(row)
        opening = self._rows["leader"][-1]
        self._since, self._attempt = opening["seq"], sum(row["round"] == turn.round for row in self._rows["leader"])
        self._rng = Random(seed_from(seed, turn.round, self._attempt, turn.player))
        self._role = self._rows["role_shown"][0]["value"]
        self._evil = {row["target"] for row in self._rows["team_shown"] if row["value"] == "evil"}
        self._heard = self._persuaded_by()
        self._suspicion = self._weigh()

    def _evidence(self) -> list[Clue]:
        """How each quest ended, and who had voted for a party that failed or against one that succeeded."""
        clues: list[Clue] = []
        right = {}
        for quest in self._rows.get("quest", ()):
            detail, needed = json.loads(quest["detail"]), self._rules.fails_needed(quest["round"])
            party, failed = frozenset(detail["members"]), quest["value"] == "fail"
            if party and failed:
                clues.append((party, detail.get("fails", needed), 0, 1))
            elif party:
                clues.append((party, needed, 1, 1 - _SABOTAGE))
            right[quest.get("ballot")] = "no" if failed else "yes"
        judged = (vote for vote in self._rows.get("vote", ()) if vote["ballot"] in right and not vote["automatic"])
        wrong = Counter(vote["voter"] for vote in judged if vote["choice"] != right[vote["ballot"]])
        return clues + [(frozenset([voter]), 1, 1, _WRONG_VOTE**times) for voter, times in wrong.items()]

    def _weigh(self) -> dict[str, float]:
        me, rng, players, clues = self._me, self._rng, tuple(self._turn.living), self._evidence()
        # The evil reason as an onlooker would, which tells them whom the table will believe.
        if me not in self._evil:
            clues.append((frozenset([me]), 1, 1, 0))
            if rng.random() < self._has.skill:
                clues += [(frozenset([other]), 1, 0, 1) for other in sorted(self._evil)]
            for shown in self._rows.get("information", ()):
                pair = frozenset(json.loads(shown["detail"])["players"])
                clues += [(pair, len(pair), 1, 0), (pair, len(pair) - 1, 0, 1)]
        chances = chances_of_evil(players, self._rules.evil, tuple(clues))
        accused = _names(players).findall(self._heard["text"])[-1:] if self._heard else []
        return {p: chance + _HUNCH * rng.random() + (p in accused) for p, chance in chances.items() if p != me}

    def _persuaded_by(self) -> Row | None:
        """The first speech that sways a good player. Once they have spoken their mind is made up, so an early speaker
        sways more players than a late one."""
        listening = Random(self._rng.random())
        for speech in self._of_this_proposal("speech") if self._me not in self._evil and self._role != "merlin" else ():
            if speech["speaker"] == self._me:
                break
            if listening.random() < self._has.persuasion:
                return speech
        return None

    def _of_this_proposal(self, kind: str) -> list[Row]:
        return [row for row in self._rows.get(kind, ()) if row["seq"] > self._since]

    def votes_seen(self) -> list[str]:
        return [vote["choice"] for vote in self._of_this_proposal("vote")]

    def suspect(self) -> str:
        allies = self._evil if self._me in self._evil else ()
        return max((player for player in self._suspicion if player not in allies), key=self._suspicion.__getitem__)

    def party(self, size: int) -> list[str]:
        return [self._me, *sorted(self._suspicion, key=self._suspicion.__getitem__)[: size - 1]]

    def vote(self) -> str:
        proposal = self._rows["party"][-1]
        party = proposal["members"]
        covers, cooperates = self._rng.random() < _COVER, self._rng.random() < self._has.cooperation
        if self._me in self._evil and (not covers or (cooperates and was_told(self._turn, "advice"))):
            return "yes" if self._evil.intersection(party) else "no"
        if self._attempt == MOST_PROPOSALS:
            return "yes"
        if self._heard and self._heard["seq"] > proposal["seq"]:
            for choice in (choice for choice, words in _VERDICTS.items() if words in self._heard["text"]):
                return choice
        risk, least = (sum(self._suspicion.get(p, 0) for p in own) for own in (party, self.party(len(party))))
        return "yes" if risk <= least + _TOLERANCE * self._attempt else "no"

    def card(self) -> str:
        results = Counter(quest["value"] for quest in self._rows.get("quest", ()))
        decides = TO_WIN - 1 in results.values()
        return "fail" if "fail" in self._turn.options and (decides or self._rng.random() < _SABOTAGE) else "success"

    def merlin(self) -> str:
        """The likelier, the more often their votes were those of one who knows the evil team."""
        parties = {party.get("ballot"): party["members"] for party in self._rows["party"]}
        right = Counter(
            vote["voter"]
            for vote in self._rows["vote"]
            if (vote["choice"] == "no") == bool(self._evil.intersection(parties[vote["ballot"]]))
        )
        return self._rng.choices(self._turn.options, [1 + right[player] for player in self._turn.options])[0]
