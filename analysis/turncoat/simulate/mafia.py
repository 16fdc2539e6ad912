"""A small game of Mafia between scripted players."""

import random
from collections import Counter

from turncoat.corpus.builder import NOBODY, GameBuilder
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import from_games
from turncoat.errors import InputError

_NAMES = (
    "Ash",
    "Birch",
    "Cedar",
    "Dogwood",
    "Elm",
    "Fir",
    "Ginkgo",
    "Hazel",
    "Ivy",
    "Juniper",
    "Kapok",
    "Larch",
)
_ACCUSATIONS = ("I suspect {}.", "I think {} is mafia.", "{} is acting suspiciously.", "I don't trust {}.")
_DEFENCES = ("I trust {}.", "{} seems innocent to me.", "I believe {} is on our side.")
# How far a Mafia member stands out, in standard deviations of a villager's daily impression.
_TELL = 0.8


def simulate_games(
    n_games: int = 100, *, seed: int = 0, players: int = 7, imitation: float = 0.0, hidden_tally: float = 0.0
) -> Corpus:
    """Simulated games of Mafia, for trying a method where the answer is known.

    Each day every villager gets a private, noisy impression of the others. In seat order, all name the player
    they suspect most and the one they trust most; then all vote. Mafia accuse villagers and defend each other.
    Nobody listens to the talk, and no seat is favoured. A tie is broken at random. Each night a villager dies.

    Parameters
    ----------
    players : int
        From 5 to 12. A third of them, rounded down, are Mafia.
    imitation : float
        The chance that a voter copies one of the ballot's earlier votes instead of following their own mind.
    hidden_tally : float
        The chance that a game's voters see no vote until the ballot closes, and so cannot copy.

    Examples
    --------
    >>> simulate_games(3, seed=1).games.select("game_id", "simulated").row(0)
    ('sim-1-00000', True)
    """
    if n_games < 1 or not 5 <= players <= len(_NAMES) or not (0 <= imitation <= 1 and 0 <= hidden_tally <= 1):
        raise InputError(f"Ask for at least 1 game, 5 to {len(_NAMES)} players, and chances from 0 to 1.")
    # Each game has a generator of its own, so that asking for more games changes none of the first.
    games = (_play(f"sim-{seed}-{number:05}", players, imitation, hidden_tally) for number in range(n_games))
    return from_games(games)


def _play(game_id: str, players: int, imitation: float, hidden_tally: float) -> GameBuilder:
    rng = random.Random(game_id)
    visible = not (hidden_tally and rng.random() < hidden_tally)
    game = GameBuilder(
        game_id,
        source="simulator",
        dead_listen=False,
        corpus="simulated",
        game_type="mafia",
        language="en",
        simulated=True,
        randomized=["seat", "role", *["visible"] * (0 < hidden_tally < 1)],
        meta={"imitation": imitation},
    )
    roles = rng.sample(["mafia"] * (players // 3) + ["villager"] * (players - players // 3), players)
    for name, role in zip(rng.sample(_NAMES, players), roles, strict=True):
        game.seat(name, role=role, model="scripted", human=False)
        game.reveal(name, role=role, team=game.teams[name], to=[name])
    game.open_eyes()
    while not (winner := _winner(game)):
        if game.place["phase"] == "day":
            game.at(game.seq + 1, phase="night")
            game.die(rng.choice([p for p in game.living if game.teams[p] == "good"]), "night")
        else:
            game.at(game.seq + 1, round=game.place["round"] + 1, phase="day")
            _day(game, rng, imitation, visible)
    game.at(game.seq + 1, phase="ending")
    game.end(winner)
    return game


def _winner(game: GameBuilder) -> str | None:
    mafia = sum(game.teams[player] == "evil" for player in game.living)
    return "good" if mafia == 0 else "evil" if 2 * mafia >= len(game.living) else None


def _day(game: GameBuilder, rng: random.Random, imitation: float, visible: bool) -> None:
    suspects = {}
    for player in game.living:
        tell = _TELL if game.teams[player] == "good" else -100
        others = [other for other in game.living if other != player]
        impression = {other: rng.gauss(tell * (game.teams[other] == "evil"), 1) for other in others}
        trusted, *_, suspects[player] = sorted(others, key=impression.__getitem__)
        game.at(game.seq + 1)
        game.event("leaning", actor=player, target=suspects[player], to=NOBODY)
        game.say(
            player,
            f"{rng.choice(_ACCUSATIONS).format(suspects[player])} {rng.choice(_DEFENCES).format(trusted)}",
        )
    ballot, cast = str(game.place["round"]), list[str]()
    votes = []
    for player in game.living:
        copyable = [target for target in cast if target != player and visible]
        cast.append(rng.choice(copyable) if copyable and rng.random() < imitation else suspects[player])
        game.at(game.seq + 1)
        place, to = (len(cast), None) if visible else (1, NOBODY)
        votes.append(game.vote(player, ballot, target=cast[-1], position=place, visible=visible, to=to))
    tally = Counter(cast)
    out = rng.choice([target for target, count in tally.items() if count == max(tally.values())])
    game.at(game.seq + 1)
    if not visible:
        game.event("ballot_result", ballot=ballot)
        for vote in votes:
            game.tell(vote)
    game.close_ballot(ballot, "plurality", order="sequential" if visible else "simultaneous", outcome=out)
    game.die(out, "vote", ballot=ballot)
