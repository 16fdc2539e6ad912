"""Invented flat logs of estimates with a planted weight, from a simulator that shares no code with the package's."""

import numpy as np
import polars as pl


def answers(rng, weights, players, rounds, *, shared=0.0, rethink=0.0, drift=0.0, sees=None):
    """In standard deviations of a person's view. ``sees`` limits each to so many of those seated before them."""
    games, weights = len(weights), weights[:, None]
    lean = rng.normal(0, shared, (games, 1))
    given = lean + rng.normal(size=(rounds, games, players))
    for place in range(1, players) if rounds == 1 else ():
        seen = given[0, :, max(place - (sees or place), 0) : place].mean(axis=1)
        given[0, :, place] += weights[:, 0] * (seen - given[0, :, place])
    for now in range(1, rounds):
        before = given[now - 1]
        seen = np.mean([np.roll(before, step, axis=1) for step in range(1, (sees or players - 1) + 1)], axis=0)
        own = (1 - rethink) * before + rethink * given[now] + drift + rng.normal(0, 0.2, before.shape)
        given[now] = own + weights * (seen - own)
    return given.transpose(1, 0, 2)


def estimate_log(seed=0, *, weight=0.0, games=24, players=10, rounds=2, truths=False, logs=False, **world):
    """Everybody is a standard deviation too high. Odd games are the arm ``peers``."""
    rng = np.random.default_rng(seed)
    game, now, seat = np.indices((games, rounds, players)).reshape(3, -1)
    errors = 1 + answers(rng, weight * (np.arange(games) % 2), players, rounds, **world).ravel()
    truth = (rng.integers(50, 5000, games) if truths else np.full(games, 40))[game]
    columns = {"game": game, "round": now + 1, "speaker": [f"P{n}" for n in seat], "truth": truth, "simulated": True}
    columns["choice"] = (truth * np.exp(errors) if logs else truth + 30 * errors).round(2)
    columns["arm"] = np.where(game % 2, "peers", "alone")
    if sees := world.get("sees"):
        ends = seat + sees + 1 if rounds > 1 else np.minimum(seat + sees + 1, players)
        hearers = ["|".join(f"P{n % players}" for n in range(*span)) for span in zip(seat, ends, strict=True)]
        columns["audience"] = np.where(game % 2, hearers, columns["speaker"])
    return pl.DataFrame(columns)
