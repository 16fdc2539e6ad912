"""Simulated talk in which it is known whether a label spreads, and how often ``label_spread`` says that it does."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import special, stats

import turncoat as tc
from turncoat import schema

PLAYERS, LABEL = 8, "hedging"
_NAMES = [f"P{seat}" for seat in range(PLAYERS)]
# The listeners of each set of players, by its bits.
_CIRCLES = pl.Series([[name for seat, name in enumerate(_NAMES) if bits >> seat & 1] for bits in range(2**PLAYERS)])


class World(NamedTuple):
    """Each of 8 players has ``passes`` turns in each round, and by default uses the label on 8% of them.

    ``shared``, ``drift``, ``burst``, ``own`` and ``room`` are standard deviations of the log odds: by round, as a walk
    from round to round, as a walk from turn to turn, by player and by room. Who has used the label uses it again with
    the further chance ``habit``, and who has heard it from ``threshold`` players with the further chance ``lift``.
    With the chance ``answers`` a message is answered by one who heard it, and a use with the chance ``provokes``.
    """

    rounds: int = 4
    passes: int = 1
    rooms: bool = False
    shared: float = 0.0
    drift: float = 0.0
    burst: float = 0.0
    own: float = 0.0
    room: float = 0.0
    habit: float = 0.0
    answers: float = 0.0
    provokes: float = 0.0
    errs: bool = False
    lift: float = 0.0
    threshold: int = 1


NULL_WORLDS = {
    "identical players": World(),
    "shared evidence": World(shared=1.0),
    "evidence that drifts between rounds": World(drift=0.7),
    "evidence that drifts within rounds": World(burst=0.3),
    "players who differ in their own rate": World(own=1.0),
    "players who answer what they hear": World(answers=0.7),
    "players who answer a use, without taking it up": World(provokes=0.7),
    "a labeller that errs": World(errs=True),
    "a habit, and three turns a round": World(rounds=2, passes=3, habit=0.4),
    "two rooms that speak in a fixed order": World(rooms=True),
    "all of these": World(2, 2, True, shared=0.7, drift=0.5, burst=0.1, own=0.7, habit=0.2, errs=True),
}
PLANTED_WORLDS = {
    "simple contagion, +5 points": World(lift=0.05),
    "simple contagion, +10 points": World(lift=0.1),
    "simple contagion, +20 points": World(lift=0.2),
    "simple contagion, +20 points, a labeller that errs": World(lift=0.2, errs=True),
    "simple contagion, +20 points, two rooms": World(lift=0.2, rooms=True),
    "threshold contagion, +40 points from two speakers": World(lift=0.4, threshold=2),
}
# No design can tell this from contagion, which is why none says `effect`.
CONFOUNDED_WORLDS = {"two rooms, each with its own evidence": World(rooms=True, room=1.0)}


def simulate(world: World, games: int = 100, seed: int = 0) -> tc.Corpus:
    """A message reaches each other player with a chance of 0.3, or with ``rooms`` the speaker's half of the table."""
    random, game = np.random.default_rng(seed), np.arange(games)
    seats = np.broadcast_to(np.arange(PLAYERS), (games, world.rounds * world.passes, PLAYERS))
    speakers = (seats if world.rooms else random.permuted(seats, axis=2)).reshape(games, -1).copy()
    turns, side = speakers.shape[1], np.arange(PLAYERS) // (PLAYERS // 2)
    number = np.arange(turns) // (PLAYERS * world.passes)
    hears = side[speakers][..., None] == side if world.rooms else random.random((games, turns, PLAYERS)) < 0.3

    def noise(size: float, columns: int) -> np.ndarray:
        return size * random.standard_normal((games, columns))

    by_round = noise(world.shared, world.rounds) + noise(world.drift, world.rounds).cumsum(axis=1)
    by_player = noise(world.own, PLAYERS) + noise(world.room, 2)[:, side]
    odds = by_round[:, number] + noise(world.burst, turns).cumsum(axis=1)
    used, heard_from = np.zeros((games, turns), bool), np.zeros((games, PLAYERS, PLAYERS), bool)
    for turn, speaker in enumerate(speakers.T):
        if turn and (world.answers or world.provokes):
            listeners = hears[:, turn - 1] & (speakers[:, turn - 1, None] != np.arange(PLAYERS))
            answered = listeners.any(axis=1) & (
                random.random(games) < world.answers + world.provokes * used[:, turn - 1]
            )
            speaker[answered] = (listeners * random.random(listeners.shape)).argmax(axis=1)[answered]
        hears[game, turn, speaker] = True
        chance = special.expit(special.logit(0.08) + odds[:, turn] + by_player[game, speaker])
        before = heard_from[game, speaker, speaker]
        convinced = heard_from[game, speaker].sum(axis=1) - before >= world.threshold
        used[:, turn] = random.random(games) < chance + world.habit * before + world.lift * convinced
        heard_from[game, :, speaker] |= hears[:, turn] & used[:, turn, None]
    if world.errs:
        used = random.random(used.shape) < np.where(used, 0.8, 0.03)
    ids = pl.Series("game_id", [f"g{own:05}" for own in game])
    said = pl.DataFrame(
        {
            "game_id": ids.gather(game.repeat(turns)),
            "seq": np.tile(np.arange(turns), games),
            "round": np.tile(number + 1, games),
            "speaker": pl.Series(_NAMES).gather(speakers.ravel()),
            "listeners": _CIRCLES.gather((hears @ 2 ** np.arange(PLAYERS)).ravel()),
            "public": hears.all(axis=2).ravel(),
        }
    ).with_columns(ref=pl.col("seq").cast(pl.String), learned_seq="seq", kind=pl.lit("speech"), text=pl.lit("..."))
    tables = {
        "games": ids.to_frame().with_columns(
            corpus=pl.lit("labels"), cluster="game_id", simulated=True, excluded=False
        ),
        "players": ids.to_frame().join(pl.DataFrame({"player": _NAMES, "seat": range(PLAYERS)}), how="cross"),
        "utterances": said,
        "audiences": said,
    }
    corpus = tc.Corpus({name: schema.conform(name, rows).select(*schema.TABLES[name]) for name, rows in tables.items()})
    return corpus.with_labels(said.filter(used.ravel()).with_columns(label=pl.lit(LABEL)))


def alarms(name: str, world: World, runs: int) -> pl.DataFrame:
    """For each design, in how many runs of 100 games it says ``effect`` or ``association``."""
    tables = pl.concat(tc.label_spread(simulate(world, seed=seed), LABEL) for seed in range(runs))
    rows = tables.group_by("design", maintain_order=True).agg(
        runs=pl.len(),
        alarms=pl.col("verdict").is_in(["effect", "association"]).sum(),
        uncorrected=(pl.col("p_value") < 0.05).sum(),
        mean_estimate=pl.mean("estimate"),
        mean_observed=pl.mean("observed"),
    )
    bounds = [stats.binomtest(count, runs).proportion_ci() for count in rows["alarms"]]
    rows = rows.with_columns(
        rate=pl.col("alarms") / runs,
        **{f"ci_{end}": pl.Series([getattr(b, end) for b in bounds]) for end in ("low", "high")},
    )
    return rows.select(pl.lit(name).alias("world"), pl.lit(world.lift > 0).alias("spreads"), pl.all(), simulated=True)


def calibration() -> pl.DataFrame:
    plan = ((NULL_WORLDS, 100), (PLANTED_WORLDS, 50), (CONFOUNDED_WORLDS, 50))
    return pl.concat(alarms(name, world, runs) for worlds, runs in plan for name, world in worlds.items())
