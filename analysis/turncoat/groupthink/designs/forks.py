"""Forks that replay one moment with different injected votes: do the later voters go along?"""

import numpy as np
import polars as pl
from scipy import special

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.errors import NotAnswerable
from turncoat.features.ballots import QUESTION, decided_votes
from turncoat.inference import stats
from turncoat.inference.results import Result, design_results
from turncoat.inference.slopes import counts

_FAMILY = ("parent_id", "fork_seq")
_MEASURES = "The effect of an injected vote on the chance that a later voter votes the same"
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


def fork_effects(corpus: Corpus) -> pl.DataFrame:
    """How much more often later voters take an injected vote's side than if the injections were swapped.

    Forks of one parent at one moment are a family. The baseline is the exact expectation with the injected votes
    permuted within each family, each fork's later votes kept together. ``p_value`` is that permutation test's,
    from its exact mean and variance. The interval is a jackknife over clusters. The treatment is the whole injected
    message, its argument included. The first row is the main one, and the others are not corrected for their number.

    Returns
    -------
    polars.DataFrame
        For each choice of ``parents`` and ``voters``, the result columns of :func:`herding`.
    """
    votes = injected_votes(corpus)
    if votes.is_empty():
        raise NotAnswerable("No fork of these games has an injected vote with another vote after it.")
    choices = [*((parents, "not the target") for parents in _PARENTS), *(("all", who) for who in [*_VOTERS][1:])]
    rows = [
        fork_row(votes, parents, voters) | {"parents": parents, "voters": voters, "in_family": False}
        for parents, voters in choices
    ]
    keys = dict.fromkeys(("parents", "voters"), schema.TEXT)
    return design_results([row for row in rows if row.get("n")], keys, votes["simulated"].any())


def fork_row(votes: pl.DataFrame, parents: str = "all", voters: str = "not the target") -> Result:
    families = family_sums(votes.filter(_PARENTS[parents]), voters)
    if not families["n"].sum():
        return {"reason": "No later voter was free to follow the injected vote."}
    row = combined(families) | counts(votes.filter(_PARENTS[parents], _VOTERS[voters]).with_columns(n=1))
    alike = "All forks of a family inject the same vote, so there is nothing to compare."
    return row | {"measures": _MEASURES, "reason": None if row["p_value"] is not None else alike}


def family_sums(votes: pl.DataFrame, voters: str = "not the target") -> pl.DataFrame:
    """Each fork's later votes are scored against every option that its family injects."""
    forks = votes.select(*_FAMILY, "game_id", "injected").unique()
    options = forks.group_by(*_FAMILY, "injected").agg(times=pl.len().cast(pl.Float64))
    counted, own, times = _VOTERS[voters].fill_null(False), pl.col("injected") == pl.col("own"), pl.col("times")
    pairs = (
        votes.rename({"injected": "own"})
        .join(options, on=_FAMILY)
        .with_columns(counted=counted)
        .group_by("cluster", *_FAMILY, "game_id", "own", "injected", "times")
        .agg(n=pl.col("counted").sum(), hits=(pl.col("counted") & (pl.col("option") == pl.col("injected"))).sum())
        .with_columns(size=pl.col("game_id").n_unique().over(_FAMILY).cast(pl.Float64))
        .with_columns(chance=times / pl.col("size"))
    )
    chance, score = pl.col("chance"), pl.col("score")
    rate = ((chance * pl.col("hits")).sum() / (chance * pl.col("n")).sum()).over(_FAMILY).fill_nan(0)
    # Hoeffding's variance of a permutation statistic, from the doubly centred table of scores.
    centred = (
        pairs.with_columns(score=pl.col("hits") - rate * pl.col("n"))
        .with_columns(score=score - (chance * score).sum().over("game_id"))
        .with_columns(score=score - score.mean().over(*_FAMILY, "injected"))
    )
    return (
        centred.group_by("cluster", *_FAMILY)
        .agg(
            pl.col("hits", "n").filter(own).sum().cast(pl.Float64),
            null_hits=(chance * pl.col("hits")).sum(),
            null_n=(chance * pl.col("n")).sum(),
            score=score.filter(own).sum(),
            variance=(times * score**2).sum() / (pl.col("size").first() - 1).clip(1),
        )
        .sort("cluster", *_FAMILY)
    )


def combined(families: pl.DataFrame) -> Result:
    clusters = families.group_by("cluster", maintain_order=True).agg(pl.col("hits", "n", "null_hits", "null_n").sum())
    own = clusters.filter(pl.col("n") > 0).drop("cluster").to_numpy()
    hits, n, null_hits, null_n = own.sum(axis=0)
    estimate, variance = hits / n - null_hits / null_n, np.nan
    if len(own) > 1:
        rest = own.sum(axis=0) - own
        variance = stats.jackknife_variance(rest[:, 0] / rest[:, 1] - rest[:, 2] / rest[:, 3])
    score, spread = families.select("score", "variance").sum().row(0)
    p_value = float(2 * special.ndtr(-abs(score) / np.sqrt(spread))) if spread > 1e-12 else None
    rates = {"observed": hits / n, "baseline": null_hits / null_n, "p_value": p_value}
    return stats.t_test(estimate, variance, len(own) - 1)._asdict() | rates
