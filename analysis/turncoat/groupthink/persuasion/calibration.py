"""How often ``belief_shifts`` finds persuasion in simulated worlds, with it and without."""

from collections.abc import Iterator, Mapping

import polars as pl

from turncoat.groupthink.persuasion.designs import FIRST
from turncoat.groupthink.persuasion.listeners import placebo_cases
from turncoat.groupthink.persuasion.shifts import primary_tests
from turncoat.inference.results import EFFECT
from turncoat.simulate.beliefs import WORLDS, World, simulate_beliefs

_RUNS_AT_ONCE = 20


def belief_calibration(worlds: Mapping[str, World] = WORLDS, *, runs: int = 200, n_games: int = 100) -> pl.DataFrame:
    """For each world, the first accusation's mean ``estimate``, and in how many ``runs`` rows were an ``effect``.

    ``any_row`` is for the whole table: no other row can be an effect or an association unless a primary one is.
    """
    found, design = pl.col("verdict") == EFFECT, pl.col("design")
    return pl.concat(
        pl.concat(_runs(world, runs, n_games)).select(
            world=pl.lit(name),
            persuasion=pl.lit(float(world.persuasion)),
            games=n_games,
            runs=runs,
            estimate=pl.col("estimate").filter(design == FIRST).mean(),
            first_accusation=found.filter(design == FIRST).sum(),
            second_accuser=found.filter(design == "second accuser").sum(),
            any_row=pl.col("run").filter(found).n_unique(),
            simulated=True,
        )
        for name, world in worlds.items()
    )


def _runs(world: World, runs: int, n_games: int) -> Iterator[pl.DataFrame]:
    """Games are independent, so one simulation is cut into several runs."""
    for start in range(0, runs, _RUNS_AT_ONCE):
        count = min(_RUNS_AT_ONCE, runs - start)
        cases = placebo_cases(simulate_beliefs(world, count * n_games, seed=1000 + start))
        for run in range(count):
            own = cases.filter(pl.col("game_id").cast(pl.Int64) // n_games == run)
            yield primary_tests(own, simulated=True).with_columns(run=start + run)
