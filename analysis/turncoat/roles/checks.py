"""Holds the observer to account: its calibration, what each source adds, and the players' own beliefs."""

from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import analysable
from turncoat.errors import InputError, NotAnswerable
from turncoat.features.beliefs import private_suspicions
from turncoat.inference import stats
from turncoat.inference.summaries import INTERVAL_COLUMNS, shares
from turncoat.roles.decks import PLAIN_ROLE, places
from turncoat.roles.observer import by_round, countable_games
from turncoat.roles.scoring import COUNTS, decided, with_truth
from turncoat.roles.training import weights_for

_EDGES = (0.1, 0.2, 0.35, 0.5, 0.7, 0.9)


def calibration(corpus: Corpus, predicted: Any) -> pl.DataFrame:
    """Are players given a 70% chance of being evil indeed evil 70% of the time? Every round counts.

    Returns
    -------
    polars.DataFrame
        For each ``role`` (``evil``, ``merlin``) and ``band`` of probabilities: their mean as ``baseline``, and the
        share of players who hold the role as ``estimate``, with a 95% interval over clusters.
    """
    rows = with_truth(corpus, predicted).drop_nulls("truth")
    long = pl.concat(
        rows.select("game_id", "cluster", role=pl.lit(role), p=f"p_{role}", holds=pl.col("truth") == role)
        for role in ("evil", "merlin")
        if role in rows["truth"] or role == "evil"
    ).drop_nulls("p")
    if long.is_empty():
        raise InputError("Calibration needs probabilities: a column p_evil.")
    long = long.with_columns(band=pl.sum_horizontal(pl.col("p") >= edge for edge in _EDGES).cast(pl.Int64))
    means = long.group_by("role", "band").agg(baseline=pl.col("p").mean().round(10))
    table = shares(long, pl.col("holds"), by=["role", "band"]).join(means, on=["role", "band"], maintain_order="left")
    return table.with_columns(simulated=pl.lit(rows["simulated"].any()))


def evil_found_beyond(corpus: Corpus, predicted: Any, other: Any) -> stats.Test:
    """How much more of the evil team, over all rounds, one set of predictions names than another, paired by cluster.

    Both name as many players as are evil, so where no team is shown this is their difference in F1.
    """
    found = (pl.col("predicted") == "evil").sum().cast(pl.Int64)
    first, second = (
        decided(corpus, table).filter(truth="evil").group_by("cluster").agg(found=found, n=pl.len())
        for table in (predicted, other)
    )
    both = first.join(second, on="cluster").sort("cluster")
    return stats.ratio(both["found"] - both["found_right"], both["n"])


def belief_accuracy(corpus: Corpus, train: Corpus | str | None = None) -> pl.DataFrame:
    """Who tells evil from good better: good players, by their private beliefs, or the observer in their seats?

    It takes each good player's last belief about each other player in a round. Merlin's are left out, as are those
    that name no side or concern a team already shown. A belief is formed during its round, so the observer is given
    that player's view both before and after it, and a game's first round is left out. Players choose whom to judge,
    which favours them. For MafiaScope's beliefs, load it with ``probes=True``.

    Returns
    -------
    polars.DataFrame
        For each ``judge``, the mean of its accuracy on evil and on good players as ``estimate`` (chance is 0.5),
        with a 95% interval over clusters; and its paired ``difference`` from the players, with a ``p_value``.
    """
    games, seat = analysable(corpus), ["game_id", "player"]
    believers = places(games).filter(PLAIN_ROLE.ne_missing("merlin"), team="good").select(*seat, "place")
    beliefs = (
        private_suspicions(games)
        .sort("seq", maintain_order=True)
        .unique([*seat, "round", "about"], keep="last")
        .join(believers, on=seat)
    )
    if beliefs.is_empty():
        raise NotAnswerable("These games record no good player's private beliefs about roles.")
    believing = games.select(beliefs["game_id"].unique())
    fitted = weights_for(corpus, countable_games(believing, None, "both", None), train, "both", None)
    parts = []
    for own in beliefs.join(fitted.games, on="game_id", how="semi").partition_by("place"):
        viewers = dict(own.select(seat).unique().iter_rows())
        viewed = games.select(viewers)
        calls = decided(viewed, by_round(viewed, fitted, viewers, "both")).sort("game_id", "round")
        calls = calls.with_columns(after=pl.col("predicted") == "evil").select(
            *("game_id", "round", "cluster", "simulated", "after"),
            about="player",
            before=pl.col("after").shift().over(seat),
            evil=pl.col("truth") == "evil",
        )
        parts.append(own.join(calls.drop_nulls("before"), on=["game_id", "round", "about"]))
    return _balanced_accuracies(pl.concat(parts))


def _balanced_accuracies(rows: pl.DataFrame) -> pl.DataFrame:
    judges = {"players": "believed_evil", "observer, before the round": "before", "observer, after the round": "after"}
    if rows["evil"].n_unique() < 2:
        raise NotAnswerable("After the first round, the beliefs do not cover both evil and good players.")
    evil = pl.col("evil")
    clusters = rows.group_by("cluster").agg(
        *((pl.col(call) & evil).sum().alias(f"{call}_evil") for call in judges.values()),
        *((~pl.col(call) & ~evil).sum().alias(f"{call}_good") for call in judges.values()),
        n_evil=evil.sum(),
        n_good=(~evil).sum(),
    )
    sums = clusters.sort("cluster").drop("cluster").cast(pl.Float64)

    def test(score: pl.Expr) -> stats.Test:
        left_out = sums.select(pl.all().sum() - pl.all()).select(score).to_series()
        return stats.t_test(sums.sum().select(score).item(), stats.jackknife_variance(left_out), sums.height - 1)

    def accuracy(call: str) -> pl.Expr:
        return (pl.col(f"{call}_evil") / pl.col("n_evil") + pl.col(f"{call}_good") / pl.col("n_good")) / 2

    counts = (rows.height, rows["game_id"].n_unique(), sums.height, rows["simulated"].any())
    results = [
        (judge, *test(accuracy(call))[:3], 0.5, *test(accuracy(call) - accuracy("believed_evil")), *counts)
        for judge, call in judges.items()
    ]
    numbers = dict.fromkeys(("baseline", "difference", "difference_low", "difference_high", "p_value"), schema.NUMBER)
    columns = {"judge": schema.TEXT} | INTERVAL_COLUMNS | numbers | COUNTS | {"simulated": schema.BOOLEAN}
    return pl.DataFrame(results, columns, orient="row")
