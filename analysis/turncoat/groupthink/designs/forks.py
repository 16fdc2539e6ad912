"""Forks that replay one moment with different injected votes: do the later voters go along?"""

from typing import Self

import numpy as np
import polars as pl
from scipy import special

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.errors import NotAnswerable
from turncoat.features.ballots import QUESTION, decided_votes
from turncoat.features.declaration import study
from turncoat.inference import stats
from turncoat.inference.measures import Measure
from turncoat.inference.results import Result, design_results

_FAMILY = ("parent_id", "fork_seq")
_NO_SPREAD = 1e-12
_MEASURES = "The effect of one injected vote on the chance that a later voter takes its side"
_VOTERS = {
    "not the target": pl.col("voter") != pl.col("injected"),
    "good, and not the target": (pl.col("voter") != pl.col("injected")) & (pl.col("team") == "good"),
    "all": pl.lit(True),
}
_PARENTS = {
    "all": pl.lit(True),
    "without transport errors": ~pl.col("errors"),
    "with transport errors": pl.col("errors"),
}


@by_partition_sorted
def injected_votes(corpus: Corpus) -> pl.DataFrame:
    """Every vote cast after an injected one in its ballot: the rows behind :func:`fork_effects`.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``parent_id``, ``fork_seq``, ``ref``, ``voter`` and their ``team``, the ``option`` taken, the
        ``injected`` option and its ``injected_ref``, and whether the parent's shared talk has transport ``errors``.
    """
    forks = corpus.filter(pl.col("parent_id").is_not_null(), ~pl.col("excluded"))
    votes = decided_votes(forks)
    injected = votes.filter(flag="injected").unique("game_id", keep="first")
    broken = forks.inherited("utterances").filter(flag="transport_error")["game_id"].unique()
    games = forks.games.select(
        "game_id", *_FAMILY, "cluster", "simulated", errors=pl.col("game_id").is_in(broken.implode())
    )
    return (
        votes.join(injected.select(*QUESTION, injected="option", injected_ref="ref", then="seq"), on=QUESTION)
        .filter(pl.col("seq") > pl.col("then"))
        .join(forks.players.select("game_id", "team", voter="player"), on=["game_id", "voter"])
        .join(games.with_columns(pl.col("errors").any().over("parent_id")), on="game_id")
        .sort("game_id", "seq")
        .select(pl.col(games.columns), "ref", "voter", "team", "option", "injected", "injected_ref")
    )


class Injections(Measure):
    """The later votes of some forks, with ``n`` for whether each counts and ``value`` for whether it follows.

    A group's votes are compared among its own forks, so groups may share a family or split one.
    """

    unit, sums = "points", ("n",)

    def __init__(self, votes: pl.DataFrame, parents: str = "all", voters: str = "not the target") -> None:
        counts = _VOTERS[voters].fill_null(False)
        terms = {"n": counts, "value": counts & (pl.col("option") == pl.col("injected"))}
        rows = votes.filter(_PARENTS[parents]).with_columns(**terms).cast(dict.fromkeys(terms, schema.NUMBER))
        super().__init__(rows.drop("errors").rename({"voter": "player"}))
        self.voters = voters

    def summed(self, *also: str) -> Self:
        return self

    def jackknife(self, cells: pl.DataFrame) -> stats.Jackknife:
        return _jackknife(self._families(cells))

    def _families(self, cells: pl.DataFrame) -> pl.DataFrame:
        return family_sums(cells.rename({"player": "voter"}), self.voters)

    def row(self) -> Result:
        if not self.rows["n"].sum():
            return {"reason": "No later voter was free to follow the injected vote."}
        row = combined(self._families(self.rows)) | self.sizes(self.rows)
        alike = "The forks of a family all inject the same vote, or all go on alike, so there is nothing to compare."
        return row | {"measures": _MEASURES, "reason": None if row["p_value"] is not None else alike}


def _injections(corpus: Corpus) -> list[Injections]:
    votes = injected_votes(corpus)
    if votes.is_empty():
        raise NotAnswerable("No fork of these games has an injected vote with another vote after it.")
    choices = [*((parents, "not the target") for parents in _PARENTS), *(("all", who) for who in [*_VOTERS][1:])]
    found = (Injections(votes, parents, voters).named(parents=parents, voters=voters) for parents, voters in choices)
    return [own for own in found if own.rows["n"].sum()]


@study(
    question="Do later voters follow a vote that was injected into a replayed game?",
    title="injected votes",
    cases=_injections,
)
def fork_effects(corpus: Corpus) -> pl.DataFrame:
    """How much one vote for an option raises the chance that a later voter takes it, against a vote for another.

    Forks of one parent at one moment are a family. For each option that a family injects, take the share of later
    votes for it where it was injected, less that share where another was. The estimate is the mean of these
    differences, weighted by :math:`n_1 n_0 / (n_1 + n_0)` for the numbers of votes on the two sides, and ``observed``
    and ``baseline`` are the two shares. So it does not shrink when many forks inject the same option.

    ``p_value`` is that of permuting the injections within each family, each fork's later votes kept together, from
    the exact mean and variance. The interval is a jackknife over clusters. The treatment is the whole injected
    message, its argument included, and the effect includes what passes through the voters in between.

    Returns
    -------
    polars.DataFrame
        For each choice of ``parents`` and ``voters``, the result columns of :func:`herding`. The first row is the
        main one, and the others are not corrected for their number.

    See Also
    --------
    herding : this design beside the others.
    first_vote_agreement : what the same comparison gives where nothing was assigned.

    References
    ----------
    .. [1] Muchnik, Aral and Taylor (2013). Social influence bias: a randomized experiment. Science 341(6146).
    .. [2] Hoeffding (1951). A combinatorial central limit theorem. Annals of Mathematical Statistics 22(4).

    Examples
    --------
    >>> import turncoat as tc
    >>> from turncoat.simulate.ballots import World, simulate_ballots
    >>> table = tc.groupthink.fork_effects(simulate_ballots(World(imitation=0.8), "forks", 100))
    >>> table.select(pl.col("estimate").round(2), "verdict").row(0)
    (0.52, 'effect')
    """
    found, keys = _injections(corpus), dict.fromkeys(("parents", "voters"), schema.TEXT)
    rows = [own.rows.select(*keys).row(0, named=True) | own.row() | {"in_family": False} for own in found]
    return design_results(rows, keys, any(own.rows["simulated"].any() for own in found))


def family_sums(votes: pl.DataFrame, voters: str = "not the target") -> pl.DataFrame:
    """Each fork's later votes are scored against every option that its family injects.

    With x for whether that option was the fork's own, and y for whether a vote took it, ``xx`` and ``xy`` are
    centred within each option of the family.
    """
    forks = votes.select(*_FAMILY, "game_id", "injected").unique()
    options = forks.group_by(*_FAMILY, "injected").agg(times=pl.len().cast(pl.Float64))
    counted, own, times = _VOTERS[voters].fill_null(False), pl.col("injected") == pl.col("own"), pl.col("times")
    n, hits, size, score, option = pl.col("n"), pl.col("hits"), pl.col("size"), pl.col("score"), (*_FAMILY, "injected")
    pairs = (
        votes.rename({"injected": "own"})
        .join(options, on=_FAMILY)
        .with_columns(counted=counted)
        .group_by("cluster", *_FAMILY, "game_id", "own", "injected", "times")
        .agg(n=pl.col("counted").sum(), hits=(pl.col("counted") & (pl.col("option") == pl.col("injected"))).sum())
        .with_columns(
            size=pl.col("game_id").n_unique().over(_FAMILY).cast(pl.Float64),
            score=hits - n * (hits.sum() / n.sum()).over(option).fill_nan(0),
            elsewhere=(n.filter(~own).sum() / n.sum()).over(option).fill_nan(0),
        )
        # Hoeffding's variance of a permutation statistic needs the scores centred for each fork too.
        .with_columns(centred=score - (times / size * score).sum().over("game_id"))
    )
    return (
        pairs.group_by("cluster", *_FAMILY)
        .agg(
            xx=(n * pl.col("elsewhere")).filter(own).sum(),
            xy=score.filter(own).sum(),
            followed=(hits * pl.col("elsewhere")).filter(own).sum(),
            variance=(times * pl.col("centred") ** 2).sum() / (size.first() - 1).clip(1),
        )
        .sort("cluster", *_FAMILY)
    )


def _jackknife(families: pl.DataFrame) -> stats.Jackknife:
    clusters = families.group_by("cluster", maintain_order=True).agg(pl.sum("xy", "xx"))
    return stats.ratio_jackknife(clusters["xy"], clusters["xx"])


def combined(families: pl.DataFrame) -> Result:
    estimate, left_out, weights = _jackknife(families)
    if estimate is None:
        return dict.fromkeys(stats.Test._fields)
    variance = np.nan if left_out is None else stats.jackknife_variance(left_out[weights > 0])
    xy, spread, followed, xx = families.select("xy", "variance", "followed", "xx").sum().row(0)
    p_value = float(2 * special.ndtr(-abs(xy) / np.sqrt(spread))) if spread > _NO_SPREAD else None
    rates = {"observed": followed / xx, "baseline": followed / xx - estimate, "p_value": p_value}
    return stats.t_test(estimate, variance, int(np.count_nonzero(weights)) - 1)._asdict() | rates
