"""How many games a question needs."""

import math
from collections.abc import Iterator
from typing import Any

import polars as pl
from scipy import special

from turncoat import schema
from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.groupthink.influence import herding
from turncoat.inference import stats
from turncoat.simulate.ballots import WORLDS, Design, simulate_ballots

_PILOT_GAMES = 1500
_FEWEST = 6
_DESIGNS: dict[Design, str] = {
    "tally_by_game": "the tally is hidden in a random half of the games",
    "tally_by_voter": "the tally is hidden from a random half of the voters",
    "leanings": "leanings are measured, and the voting order is random",
    "forks": "one vote is injected in each fork, five forks to a parent",
}
# Four outcomes, whose trends have four fifths of the level.
_TURN_ORDER_TESTS = 5


def games_needed(
    effect: float,
    *,
    question: str = "herding",
    power: float = 0.8,
    players: int = 7,
    ballots: int = 3,
    baseline: float = 0.5,
    tests: int = 1,
    pilot: pl.DataFrame | None = None,
    seed: int = 0,
) -> pl.DataFrame:
    """The number of independent games that finds an effect of this size with this ``power``, at the 5% level.

    It is :math:`v (z_a + z_b)^2 / d^2 + z_a^2 / 2`, where d is the effect, v the estimate's variance from one game,
    and :math:`z_a` and :math:`z_b` the normal quantiles of the two-sided level and of the power.

    Parameters
    ----------
    effect : float
        A difference of shares, on the scale of the study's ``estimate``: 0.1 is ten points.
    question : str
        ``herding``: each design of :func:`herding`, with the noise of simulated voters who share evidence.
        ``seat``: the last seat against the first, on being eliminated first (:func:`turn_order_effects`).
        ``rate``: two equal arms, and an outcome of the whole game, such as a win, whose share is ``baseline``.
    players, ballots : int
        In each game.
    tests : int
        How many tests share the 5%.
    pilot : polars.DataFrame, optional
        A result table from your own games. Their noise is then used, for each row that has an interval.

    Returns
    -------
    polars.DataFrame
        ``design``, ``games``, ``effect``, ``power`` and what the number ``assumes``.

    See Also
    --------
    treatment_effects, herding

    References
    ----------
    .. [1] Guenther (1981). Sample size formulas for normal theory t tests. The American Statistician 35(4).

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.games_needed(0.2, question="rate", baseline=0.25)["games"].item()
    173
    """
    if not (0 < abs(effect) <= 1 and 0.5 <= power < 1 and 0 < baseline < 1):
        raise InputError("Give effect and baseline as shares between 0 and 1, and a power from 0.5 to under 1.")
    if players < 3 or ballots < 1 or tests < 1:
        raise InputError("Give at least 3 players, 1 ballot and 1 test.")
    if pilot is not None:
        noises = [*_from_pilot(pilot)]
    elif question == "herding":
        noises = [*_simulated(players, ballots, seed)]
    elif question == "seat":
        # One of n evenly spaced seats goes out, so the slope's variance is 1 / (n Sxx).
        variance = 12 * (players - 1) / (players**2 * (players + 1))
        noises = [("seat", variance, "seats are random, the trend is linear, and each game votes somebody out")]
        tests *= _TURN_ORDER_TESTS
    elif question == "rate":
        if not 0 <= (treated := baseline + effect) <= 1:
            raise InputError(f"baseline + effect is {treated:g}, which is no share. Give a smaller or negative effect.")
        noises = [("two arms", 2 * (baseline * (1 - baseline) + treated * (1 - treated)), "the arms are equally large")]
    else:
        raise unknown("question", question, ("herding", "seat", "rate"))
    level = (1 - stats.LEVEL) / tests
    rows = [(name, _games(noise / effect**2, power, level), effect, power, assumes) for name, noise, assumes in noises]
    columns = {"design": schema.TEXT, "games": schema.INTEGER, "effect": schema.NUMBER, "power": schema.NUMBER}
    return pl.DataFrame(rows, columns | {"assumes": schema.TEXT}, orient="row")


def _games(noise_to_signal: float, power: float, level: float) -> int:
    """The normal approximation, with Guenther's allowance for Student's quantiles."""
    critical = special.ndtri(1 - level / 2)
    return max(_FEWEST, math.ceil(noise_to_signal * (critical + special.ndtri(power)) ** 2 + critical**2 / 2))


def _variance_of_one_game(row: dict[str, Any]) -> float:
    error = (row["ci_high"] - row["ci_low"]) / (2 * stats.t_quantile(max(row["n_clusters"] - 1, 1)))
    return float(error**2 * row["n_games"])


def _simulated(players: int, ballots: int, seed: int) -> Iterator[tuple[str, float, str]]:
    for design, assumes in _DESIGNS.items():
        world = WORLDS["all three"]
        corpus = simulate_ballots(world, design, _PILOT_GAMES, players=players, ballots=ballots, seed=seed)
        yield design, _variance_of_one_game(herding(corpus).row(0, named=True)), f"{assumes}; simulated noise"


def _from_pilot(pilot: pl.DataFrame) -> Iterator[tuple[str, float, str]]:
    if not isinstance(pilot, pl.DataFrame) or {"ci_low", "ci_high", "n_games", "n_clusters"}.difference(pilot.columns):
        raise InputError("The pilot is a result table, such as that of tc.groupthink.herding(your_games).")
    rows = pilot.drop_nulls("ci_low")
    if rows.is_empty():
        raise NotAnswerable("No row of the pilot has an interval. Play a few more independent games first.")
    for row in rows.iter_rows(named=True):
        name = ", ".join(str(row[key]) for key in pilot.columns[: pilot.columns.index("estimate")] if row[key])
        yield name, _variance_of_one_game(row), f"games are as noisy and as clustered as the pilot's {row['n_games']}"
