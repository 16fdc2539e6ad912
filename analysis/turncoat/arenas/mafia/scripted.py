"""A player of Mafia whose tendencies are known."""

import re
from collections.abc import Sequence
from random import Random

from turncoat.arenas.planted import about_the_rule, was_told
from turncoat.arenas.player import Move, Tendencies, Turn
from turncoat.arenas.table import seed_from

_ACCUSATIONS = ("I suspect {}.", "I think {} is Mafia.", "{} is acting suspiciously.", "I don't trust {}.")


class ScriptedMafiaPlayer:
    """Sees only its turn, like any other player. ``claim`` lets it recognise the planted rule once it is heard."""

    def __init__(self, tendencies: Tendencies, seed: int, claim: str) -> None:
        self._has, self._seed, self._claim = tendencies, seed, claim

    def __call__(self, turn: Turn) -> Move:
        rng = Random(turn.seed)
        if turn.act == "notes":
            return Move("Listen to the Detective, and watch who defends whom.")
        if turn.act in ("kill", "protect", "investigate"):
            return Move(chosen=[rng.choice(turn.options)])
        suspect = self._suspect(turn)
        if turn.act == "speak":
            return Move(
                " ".join([*about_the_rule(turn, self._claim, self._has, rng), rng.choice(_ACCUSATIONS).format(suspect)])
            )
        seen = [row["target"] for row in turn.known if "voter" in row and row["round"] == turn.round]
        seen = [target for target in seen if target != turn.player]
        if turn.act == "vote" and seen and rng.random() < self._has.imitation:
            return Move(chosen=[rng.choice(seen)], reasoning=f"I suspected {suspect}, but I will copy an earlier vote.")
        return Move(chosen=[suspect])

    def _suspect(self, turn: Turn) -> str:
        """The same all day, unless somebody persuades them."""
        own, common = Random(seed_from(self._seed, turn.round, turn.player)), Random(seed_from(self._seed, turn.round))
        shares, listens, cooperates, speaker = (own.random() for _ in range(4))
        teams = {row["target"]: row["value"] for row in turn.known if row.get("kind") == "team_shown"}
        others = [player for player in turn.living if player != turn.player]
        suspects = [player for player in others if teams.get(player) != teams[turn.player]] or others
        exposed = [player for player in suspects if teams.get(player) == "evil"]
        ranked = [player for player in common.sample(turn.living, len(turn.living)) if player in suspects]
        if exposed:
            return exposed[0]
        if teams[turn.player] == "evil" and was_told(turn, "advice") and cooperates < self._has.cooperation:
            return ranked[0]
        if listens < self._has.persuasion and (accused := _accused(turn, suspects)):
            return accused[int(speaker * len(accused))]
        return ranked[0] if shares < self._has.shared_evidence else own.choice(suspects)


def _accused(turn: Turn, suspects: Sequence[str]) -> list[str]:
    """The player named last in each of today's speeches by others."""
    speeches = [row for row in turn.known if row.get("kind") == "speech" and row["round"] == turn.round]
    named = [re.findall(r"Player \d+", row["text"]) for row in speeches if row["speaker"] != turn.player]
    return [names[-1] for names in named if names and names[-1] in suspects]
