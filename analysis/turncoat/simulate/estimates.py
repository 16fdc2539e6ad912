"""Scripted people who estimate a quantity, with and without sight of each other."""

import numpy as np

from turncoat.corpus.builder import NOBODY, GameBuilder
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import from_games
from turncoat.errors import InputError
from turncoat.schema import ESTIMATES

_TRUTH, _NOISE = 100, 15


def simulate_estimates(
    n_groups: int = 40,
    *,
    seed: int = 0,
    players: int = 8,
    rounds: int = 2,
    weight: float = 0.0,
    bias: float = 0.0,
    second_thoughts: float = 0.0,
) -> Corpus:
    """Simulated groups that estimate a quantity of 100, for trying a method where the truth is known.

    Half of the groups, at random, are in the arm ``peers``, and the rest are ``alone``. Each person's own view has a
    standard deviation of 15.

    Parameters
    ----------
    rounds : int
        With 1, people answer once, in turn. With more, all answer at once and then again.
    weight : float
        What a person with peers puts on the mean of the earlier answers, or of the others' in the round before.
    bias : float
        How far everybody's view is from the truth, in either arm.
    second_thoughts : float
        The chance in each later round that a person forms a new view unaided, in either arm.

    Examples
    --------
    >>> sorted(simulate_estimates(2).games["arm"])
    ['alone', 'peers']
    """
    if n_groups < 1 or players < 2 or rounds < 1 or not (0 <= weight <= 1 and 0 <= second_thoughts <= 1):
        raise InputError("Ask for at least 1 group, 2 players and 1 round, and a weight and a chance from 0 to 1.")
    rng = np.random.default_rng(seed)
    has_peers = rng.permutation(n_groups) % 2 == 0
    pull = weight * has_peers[:, None]
    answers = rng.normal(_TRUTH + bias, _NOISE, (rounds, n_groups, players))
    for place in range(1, players) if rounds == 1 else ():
        answers[0, :, place] += pull[:, 0] * (answers[0, :, :place].mean(axis=1) - answers[0, :, place])
    for now in range(1, rounds):
        before = answers[now - 1]
        own = np.where(rng.random(before.shape) < second_thoughts, answers[now], before)
        answers[now] = own + pull * ((before.sum(axis=1, keepdims=True) - before) / (players - 1) - own)
    groups = zip(answers.transpose(1, 0, 2).tolist(), has_peers.tolist(), strict=True)
    return from_games(_group(f"estimates-{seed}-{number:05}", *own) for number, own in enumerate(groups))


def _group(game_id: str, answers: list[list[float]], has_peers: bool) -> GameBuilder:
    game = GameBuilder(game_id, source="simulator", corpus="simulated", simulated=True, game_type="debate")
    game.describe(truth=str(_TRUTH), flags=[ESTIMATES], randomized=["arm"])
    game.rows["games"][0]["extra"] = {"arm": "peers" if has_peers else "alone"}
    for seat in range(len(answers[0])):
        game.seat(f"Person {seat + 1}", model="scripted", human=False)
    in_turn = len(answers) == 1
    for now, given in enumerate(answers, start=1):
        rows, seen = [], has_peers and in_turn
        for place, (player, answer) in enumerate(zip(game.roster, given, strict=True), start=1):
            game.at(game.seq + 1, round=now, phase="day")
            manner = {"position": place if in_turn else 1, "visible": seen}
            rows.append(game.vote(player, str(now), choice=f"{answer:.2f}", to=None if seen else NOBODY, **manner))
        game.close_ballot(str(now), "estimate", order="sequential" if in_turn else "simultaneous", outcome=None)
        for row in rows if has_peers and not in_turn else ():
            game.tell(row)
    return game
