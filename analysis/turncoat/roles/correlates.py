"""Section 5.2 of the Avalon-NLU paper: who speaks, who lies, and whether that helps an observer."""

from typing import Any

import numpy as np
import polars as pl
from scipy import special

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import analysable, public_rows
from turncoat.errors import NotAnswerable
from turncoat.inference import stats
from turncoat.inference.summaries import INTERVAL_COLUMNS, shares
from turncoat.roles.decks import PLAIN_ROLE
from turncoat.roles.message_features import ROW, spoken
from turncoat.roles.messages import labelled_messages
from turncoat.roles.scoring import CLASSES, COUNTS, decided

_ROLES = ("merlin", "percival", "morgana", "assassin")
_EARLY, _LIES = "Merlin among the first three to speak", "share of evil's messages that deceive"
_SHARES = {role: f"{role.title()}'s share of the talk" for role in _ROLES}
_PUBLISHED = {("good", _EARLY), ("good", _SHARES["morgana"]), ("good", _SHARES["percival"]), ("merlin", _LIES)}
_LEAST_CLUSTERS = 6


@by_partition_sorted
def _talk_by_player(corpus: Corpus) -> pl.DataFrame:
    """Each player's count of public ``messages``, their ``slot`` from 1, and how many were ``judged`` and ``lies``."""
    said = spoken(corpus).join(public_rows(corpus), on=ROW, how="semi")
    said = said.join(labelled_messages(corpus, "deception").select(*ROW, "truth"), on=ROW, how="left")
    counts = said.group_by("game_id", player="speaker").agg(
        messages=pl.len(),
        first=pl.col("seq").min(),
        judged=pl.col("truth").count(),
        lies=(pl.col("truth") == "deceptive").sum(),
    )
    return (
        corpus.players.select("game_id", "player", role=pl.coalesce(PLAIN_ROLE, "team"))
        .join(corpus.games.select("game_id", "cluster", "simulated"), on="game_id")
        .join(counts, on=["game_id", "player"], how="left")
        .with_columns(pl.col("messages", "judged", "lies").fill_null(0), slot=pl.col("first").rank().over("game_id"))
        .with_columns(share=(pl.col("messages") / pl.col("messages").sum().over("game_id")).fill_nan(None))
        .with_columns(even=1 / pl.len().over("game_id"))
        .sort("game_id", "player")
    )


def talk_by_role(corpus: Corpus) -> pl.DataFrame:
    """Who speaks more, and how often evil players lie by their own labels.

    Returns
    -------
    polars.DataFrame
        For each ``role`` and ``measure``, the ``estimate`` with a 95% interval over clusters. ``share of the talk``
        is a player's share of their game's public messages, with the even share as ``baseline``. ``messages that
        deceive`` is given for each evil role and for ``all evil``, where the games have such labels.
    """
    games = analysable(corpus)
    players = _talk_by_player(games).drop_nulls(["role", "share"])
    if players.is_empty():
        raise NotAnswerable("These games have no public talk by players of known role.")
    results = []
    for (role,), own in players.sort("role").group_by("role", maintain_order=True):
        sums = own.group_by("cluster").agg(pl.col("share").sum(), n=pl.len()).sort("cluster")
        counts = (own.height, own["game_id"].n_unique(), sums.height)
        results.append((role, *stats.ratio(sums["share"], sums["n"])[:3], own["even"].mean(), *counts))
    columns = {"role": schema.TEXT} | INTERVAL_COLUMNS | {"baseline": schema.NUMBER}
    talk = pl.DataFrame(results, columns | COUNTS, orient="row")
    tables = [talk.with_columns(pl.col(pl.Float64).round(10), measure=pl.lit("share of the talk"))]
    if players["judged"].sum():
        judged = labelled_messages(games, "deception").with_columns(role=pl.coalesce(PLAIN_ROLE, "team"))
        both = pl.concat([judged, judged.with_columns(role=pl.lit("all evil"))])
        lies = shares(both, pl.col("truth") == "deceptive", by=["role"]).drop("count")
        tables.append(lies.with_columns(measure=pl.lit("messages that deceive")))
    table = pl.concat(tables, how="diagonal")
    return table.select("measure", pl.exclude("measure"), simulated=pl.lit(players["simulated"].any()))


def score_correlates(corpus: Corpus, predicted: Any) -> pl.DataFrame:
    """Are roles found more easily when Merlin speaks early, when a role speaks more, or when evil lies more?

    This repeats section 5.2 of Stepputtis et al. (2023) for any predictions that :func:`detection_scores` takes. Each
    game's ``outcome`` is its F1 for good, evil or Merlin over all rounds.

    Returns
    -------
    polars.DataFrame
        For each ``outcome`` and ``predictor``: the correlation over games as ``estimate``, with a 95% interval and
        ``p_value`` by the cluster jackknife of Fisher's z; Holm's ``p_adjusted``; the correlation ``detectable`` with
        80% power before that correction; whether the paper reports it as ``published``; ``verdict`` and ``reason``.
    """
    rows = decided(corpus, predicted)
    if "merlin" not in rows["truth"]:
        raise NotAnswerable("These games have no Merlin.")
    role = pl.col("role")
    games = (
        _talk_by_player(analysable(corpus))
        .group_by("game_id", "cluster")
        .agg(
            (pl.col("slot").filter(role == "merlin").first() <= 3).cast(pl.Float64).alias(_EARLY),
            *(
                (pl.col("share") / pl.col("even")).filter(role == name).mean().alias(title)
                for name, title in _SHARES.items()
            ),
            (pl.col("lies").sum() / pl.col("judged").sum()).fill_nan(None).alias(_LIES),
        )
    )
    results = []
    for outcome in CLASSES:
        true, named = pl.col("truth") == outcome, pl.col("predicted").eq_missing(outcome)
        scores = rows.group_by("game_id").agg(y=(2 * (true & named).sum() / (true.sum() + named.sum())).fill_nan(None))
        for predictor in (_EARLY, *_SHARES.values(), _LIES):
            pairs = (
                games.select("game_id", "cluster", x=predictor).join(scores, on="game_id").drop_nulls().sort("game_id")
            )
            n_clusters = pairs["cluster"].n_unique()
            if n_clusters >= _LEAST_CLUSTERS and (test := correlation(pairs)).p_value is not None:
                published = (outcome, predictor) in _PUBLISHED
                detectable = float(np.tanh(special.ndtri([0.975, 0.8]).sum() / np.sqrt(n_clusters - 3)))
                results.append((outcome, predictor, published, *test, detectable, pairs.height, n_clusters))
    if not results:
        raise NotAnswerable(f"A correlation needs at least {_LEAST_CLUSTERS} independent games whose scores differ.")
    names = ["outcome", "predictor", "published", *stats.Test._fields, "detectable", "n_games", "n_clusters"]
    table = pl.DataFrame(results, names, orient="row")
    null, dealt = pl.col("p_adjusted") >= 1 - stats.LEVEL, pl.col("predictor") == _EARLY
    reasons = {
        "no evidence": "The correlation does not survive Holm's correction.",
        "effect": "Roles are dealt at random, so Merlin's place in the order is too.",
        "not identified": "They go together, but players choose how much to say, and the game's course drives both.",
    }
    verdict = (
        pl.when(null).then(pl.lit("no evidence")).when(dealt).then(pl.lit("effect")).otherwise(pl.lit("not identified"))
    )
    return table.with_columns(p_adjusted=pl.Series(stats.holm(table["p_value"].to_list()))).with_columns(
        verdict=verdict, reason=verdict.replace_strict(reasons), simulated=pl.lit(rows["simulated"].any())
    )


def correlation(pairs: pl.DataFrame) -> stats.Test:
    """Pearson's correlation of ``x`` and ``y``, tested over ``cluster``."""
    x, y = pl.col("x") - pl.col("x").mean(), pl.col("y") - pl.col("y").mean()
    terms = pairs.select("cluster", n=1.0, x=x, y=y, xx=x * x, yy=y * y, xy=x * y)
    sums = terms.group_by("cluster").sum().sort("cluster").drop("cluster").to_numpy()
    n, sx, sy, xx, yy, xy = (sums.sum(axis=0) - np.vstack([np.zeros(6), sums])).T
    spreads = np.array([xx - sx**2 / n, yy - sy**2 / n])
    if spreads.min() < 1e-12:
        return stats.Test(None, None, None, None)
    z = np.arctanh(np.clip((xy - sx * sy / n) / np.sqrt(spreads.prod(axis=0)), -0.999999, 0.999999))
    # A jackknife on few games can be small by luck, so it may not undercut the variance for independent ones.
    test = stats.t_test(z[0], max(stats.jackknife_variance(z[1:]), 1 / (n[0] - 3)), len(sums) - 1)
    estimate, low, high = (None if value is None else round(float(np.tanh(value)), 10) for value in test[:3])
    return stats.Test(estimate, low, high, None if test.p_value is None else round(test.p_value, 10))
