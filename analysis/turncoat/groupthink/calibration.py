"""Tries every estimator of herding, the naive ones included, in worlds whose truth is known."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import InputError
from turncoat.groupthink.designs import assigned
from turncoat.groupthink.designs.assigned import arm_cells, arm_sums
from turncoat.groupthink.designs.forks import combined, family_sums, injected_votes
from turncoat.groupthink.designs.leanings import leaning_cells
from turncoat.groupthink.designs.observed import tally_cells
from turncoat.inference import stats
from turncoat.inference.slopes import slope_arrays, sums
from turncoat.simulate.ballots import FORKS_IN_A_FAMILY, WORLDS, Design, simulate_ballots
from turncoat.terminal import progress_bar

_BALLOT = ("game_id", "ballot")
_YES = (pl.col("choice") == "yes").cast(pl.Float64)
_EARLIER = (_YES.cum_sum() - _YES).over(_BALLOT) / (pl.col("position") - 1)
_LATER = (_YES.cum_sum(reverse=True) - _YES).over(_BALLOT) / (pl.len().over(_BALLOT) - pl.col("position"))


class _Estimator(NamedTuple):
    """``cells`` sums up the clusters of a corpus. ``strata`` is None for the forks, which are no regression."""

    design: Design
    cells: Callable[[Corpus], pl.DataFrame]
    strata: tuple[str, ...] | None = ()


def _regression(x: pl.Expr, y: pl.Expr = _YES, strata: tuple[str, ...] = ()) -> _Estimator:
    def cells(corpus: Corpus) -> pl.DataFrame:
        rows = corpus.votes.with_columns(x=x, y=y, cluster="game_id").drop_nulls(["x", "y"]).drop_nans(["x", "y"])
        return rows.group_by("cluster", *strata).agg(**sums(pl.col("x"), pl.col("y")))

    return _Estimator("open", cells, strata)


def _beyond(x: pl.Expr, control: pl.Expr) -> pl.Expr:
    """What is left of x after its regression on the control."""
    both = x.is_not_nan() & control.is_not_nan()
    x, control = pl.when(both).then(x), pl.when(both).then(control)
    return x - control * pl.cov(x, control) / control.var()


def _by_arm(design: Design) -> _Estimator:
    return _Estimator(design, lambda games: arm_sums(arm_cells(games, "visible", ()), pl.col("level")), assigned.STRATA)


_ESTIMATORS = {
    "vote on the running tally": _Estimator("open", tally_cells),
    "the same, within each ballot": _regression(_EARLIER, strata=_BALLOT),
    "later votes as a control": _regression(_beyond(_EARLIER, _LATER)),
    "previous seat, beyond the one before": _regression((_YES.shift() - _YES.shift(2)).over(_BALLOT)),
    "tally hidden by game": _by_arm("tally_by_game"),
    "tally hidden by voter": _by_arm("tally_by_voter"),
    "leanings, random order": _Estimator("leanings", lambda games: leaning_cells(games, ())),
    "injected vote": _Estimator("forks", lambda games: family_sums(injected_votes(games)), None),
}


def herding_calibration(*, corpora: int = 200, n_games: int = 60, seed: int = 0) -> pl.DataFrame:
    """How often each estimator reports an effect, in simulated worlds with and without imitation.

    Each world gives ``corpora`` corpora of ``n_games`` games, with three yes-or-no ballots among seven voters.
    Evidence is private, shared by all, or local to neighbours. Imitation is a 25% chance of copying a vote.

    Returns
    -------
    polars.DataFrame
        For each ``estimator`` and ``world``: the share of corpora with an effect as ``estimate``, with its 95%
        interval; whether the world has ``imitation``; whether :func:`herding` takes the estimator as ``identified``;
        its ``mean_estimate``; and the ``coverage`` of its intervals. Without imitation the truth is 0, and with it
        the estimate over all the corpora together.

    See Also
    --------
    herding, games_needed

    References
    ----------
    .. [1] Morris, White and Crowther (2019). Using simulation studies to evaluate statistical methods. Statistics in
       Medicine 38(11).

    Examples
    --------
    Where voters share evidence and copy nothing, the running tally finds herding in every corpus.

    >>> import turncoat as tc
    >>> table = tc.groupthink.herding_calibration(corpora=2, n_games=40)
    >>> table.filter(estimator="vote on the running tally", world="shared evidence")["estimate"].item()
    1.0
    """
    if corpora < 2 or n_games < 2 * FORKS_IN_A_FAMILY or n_games % FORKS_IN_A_FAMILY:
        raise InputError(f"Ask for 2 or more corpora, and a multiple of {FORKS_IN_A_FAMILY} games from 10 up.")
    with progress_bar() as bar:
        worlds = bar.track([*enumerate(WORLDS)], description="Simulating worlds")
        rows = [
            row for number, world in worlds for row in _try_all(world, corpora, n_games, seed * len(WORLDS) + number)
        ]
    columns: schema.Columns = dict.fromkeys(("estimator", "world"), schema.TEXT) | dict.fromkeys(
        ("identified", "imitation"), schema.BOOLEAN
    )
    columns |= dict.fromkeys(("estimate", "ci_low", "ci_high", "mean_estimate", "coverage"), schema.NUMBER)
    return pl.DataFrame(rows, columns, orient="row").with_columns(n=corpora, games_each=n_games, simulated=True)


def _try_all(name: str, corpora: int, n_games: int, seed: int) -> Iterator[tuple[object, ...]]:
    world, simulated = WORLDS[name], dict[Design, Corpus]()
    for title, (design, summarise, strata) in _ESTIMATORS.items():
        if design not in simulated:
            simulated = {design: simulate_ballots(world, design, corpora * n_games, seed=seed)}
        clusters = n_games // (FORKS_IN_A_FAMILY if design == "forks" else 1)
        cells = summarise(simulated[design]).with_columns(pl.col("cluster").cast(pl.Int64))
        pooled, *results = _fork_tests(cells, clusters) if strata is None else _slopes(cells, strata, clusters)
        truth = pooled.estimate if world.imitation else 0.0
        tests = pl.DataFrame(results, dict.fromkeys(stats.Test._fields, schema.NUMBER), orient="row")
        found = (tests["p_value"] < 1 - stats.LEVEL) & (tests["ci_low"] * tests["ci_high"] > 0)
        covered = (tests["ci_low"] <= truth) & (tests["ci_high"] >= truth)
        share = stats.share(found.fill_null(False), [1] * corpora)
        yield title, name, design != "open", world.imitation > 0, *share, tests["estimate"].mean(), covered.mean()


def _fork_tests(families: pl.DataFrame, clusters: int) -> Iterator[stats.Test]:
    """Of all the corpora together, and then of each."""
    parts = families.with_columns(corpus=pl.col("cluster") // clusters).sort("cluster").partition_by("corpus")
    for result in map(combined, (families, *parts)):
        yield stats.Test(*(result[field] for field in stats.Test._fields))


def _slopes(cells: pl.DataFrame, strata: tuple[str, ...], clusters: int) -> Iterator[stats.Test]:
    """Likewise, and on bare arrays, since there are thousands."""
    cluster, stratum, own = slope_arrays(cells, strata)
    yield stats.slope(cluster, stratum, own)
    cuts = np.flatnonzero(np.diff(cluster // clusters)) + 1
    for part in np.split(np.arange(len(cluster)), cuts):
        yield stats.slope(cluster[part] % clusters, np.unique(stratum[part], return_inverse=True)[1], own[part])
