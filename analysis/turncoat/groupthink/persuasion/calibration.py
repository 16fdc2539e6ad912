"""How often ``belief_shifts`` finds persuasion in simulated worlds, with it and without."""

from collections.abc import Iterator, Sequence

import polars as pl

from turncoat.errors import InputError, unknown
from turncoat.groupthink.persuasion.designs import FIRST
from turncoat.groupthink.persuasion.listeners import placebo_cases
from turncoat.groupthink.persuasion.shifts import primary_tests
from turncoat.inference import stats
from turncoat.inference.results import EFFECT, Result
from turncoat.simulate.beliefs import WORLDS, World, simulate_beliefs
from turncoat.terminal import progress_bar

_GAMES_AT_ONCE = 2000


def belief_calibration(
    worlds: Sequence[str] | None = None, *, corpora: int = 200, n_games: int = 100, seed: int = 0
) -> pl.DataFrame:
    """How often :func:`belief_shifts` reports an effect, in simulated worlds with and without persuasion.

    Each world gives ``corpora`` corpora of ``n_games`` games, with two rounds of talk among seven players. All the
    ``worlds`` take a few minutes. ``turncoat.simulate.beliefs.WORLDS`` defines them.

    Returns
    -------
    polars.DataFrame
        A row for each ``world`` and each ``design`` that it tries. ``estimate`` is the share of corpora with an
        effect, with its 95% interval: the power where one is ``planted``, and else the rate of false alarms.
        ``mean_estimate`` is that design's own estimate. In a world with no persuasion the design is ``any row``,
        which counts an effect or an association anywhere in the table, beside the first accusation's estimate.

    See Also
    --------
    belief_shifts, herding_calibration

    References
    ----------
    .. [1] Morris, White and Crowther (2019). Using simulation studies to evaluate statistical methods. Statistics in
       Medicine 38(11).

    Examples
    --------
    >>> belief_calibration(["simple contagion"], corpora=2, n_games=40).select("design", "planted", "estimate").row(0)
    ('first accusation', True, 1.0)
    """
    names = [worlds] if isinstance(worlds, str) else [*(worlds or WORLDS)]
    if strange := [name for name in names if name not in WORLDS]:
        raise unknown("world", strange[0], WORLDS)
    if corpora < 2 or n_games < 2:
        raise InputError("Ask for 2 or more corpora, of 2 or more games.")
    with progress_bar() as bar:
        tracked = bar.track(names, description="Simulating worlds")
        rows = [row for name in tracked for row in _tried(name, corpora, n_games, seed)]
    return pl.DataFrame(rows).with_columns(n=corpora, games_each=n_games, simulated=True)


def _planted(world: World) -> dict[str, bool]:
    """The designs that a world tries, and whether each has an effect to find."""
    if not world.persuasion:
        return {"any row": False}
    if world.threshold > 1:
        return {FIRST: False, "second accuser": True}
    return {"defence": True} if world.undoing else {FIRST: True, "defence": False}


def _tried(name: str, corpora: int, n_games: int, seed: int) -> Iterator[Result]:
    tests = pl.concat(_corpora(WORLDS[name], corpora, n_games, seed))
    for design, planted in _planted(WORLDS[name]).items():
        # No other row is tested unless a primary one is an effect, so these stand for the whole table.
        own, shown = (tests, FIRST) if design == "any row" else (tests.filter(design=design), design)
        found = own.group_by("corpus").agg((pl.col("verdict") == EFFECT).any())["verdict"]
        share = stats.share(found.sort(), [1] * corpora)._asdict()
        mean = own.filter(design=shown)["estimate"].mean()
        yield {"world": name, "design": design, "planted": planted, **share, "mean_estimate": mean}


def _corpora(world: World, corpora: int, n_games: int, seed: int) -> Iterator[pl.DataFrame]:
    """Games are independent, so one simulation is cut into several corpora."""
    at_once = max(1, _GAMES_AT_ONCE // n_games)
    for start in range(0, corpora, at_once):
        count = min(at_once, corpora - start)
        cases = placebo_cases(simulate_beliefs(world, count * n_games, seed=seed * corpora + start))
        for number in range(count):
            own = cases.filter(pl.col("game_id").cast(pl.Int64) // n_games == number)
            yield primary_tests(own, simulated=True).with_columns(corpus=start + number)
