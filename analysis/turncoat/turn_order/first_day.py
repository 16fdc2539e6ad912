"""Whether those who speak early on the first day are voted out more often."""

import polars as pl
from scipy import special

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import NotAnswerable
from turncoat.features.declaration import study
from turncoat.features.speaking_order import first_day_order
from turncoat.inference.measures import Rate
from turncoat.inference.results import results

# Below this many expected eliminations in a slot, the chi-square approximation fails.
_LEAST_EXPECTED = 5


@by_partition
def first_eliminations(corpus: Corpus) -> pl.DataFrame:
    """One row for each game: who was voted out on the first day, and when they had first spoken that day.

    The first day is the first round with a plurality ballot. Forks and excluded games are left out.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``round``, ``speakers`` (how many spoke that day), ``eliminated``, the ``ref`` of that
        elimination, and ``slot`` (from 1). ``slot`` is null if nobody went out, or a silent player did.
    """
    games = analysable(corpus)
    days = games.ballots.filter(kind="plurality").group_by("game_id", maintain_order=True).agg(pl.col("round").min())
    slots = first_day_order(games, days).select("game_id", eliminated="player", slot="speaking_slot")
    speakers = slots.group_by("game_id").agg(speakers=pl.len().cast(pl.Int64))
    voted_out = (
        games.events.filter(kind="death", value="vote")
        .unique(["game_id", "round"], keep="first", maintain_order=True)
        .select("game_id", "round", "ref", eliminated="target")
    )
    table = (
        days.join(speakers, on="game_id", maintain_order="left")
        .join(voted_out, on=["game_id", "round"], how="left", maintain_order="left")
        .join(slots, on=["game_id", "eliminated"], how="left", maintain_order="left")
    )
    return with_game(table, games)


@by_partition
def _speakers(corpus: Corpus) -> pl.DataFrame:
    games = first_eliminations(corpus).drop_nulls("slot")
    if games.is_empty():
        raise NotAnswerable(
            "In no game is a speaker voted out by plurality on the first day. "
            "A flat log needs votes with a target, and the column `eliminated`."
        )
    order = first_day_order(corpus, games.select("game_id", "round")).drop("round").rename({"speaking_slot": "slot"})
    games = games.select("game_id", "cluster", "simulated", "speakers", "eliminated", elimination_ref="ref")
    return games.join(order, on="game_id", maintain_order="left_right")


def _voted_out(corpus: Corpus) -> Rate:
    return Rate(_speakers(corpus), pl.col("player") == pl.col("eliminated"), by=["speakers", "slot"])


@study(
    question="Are those who speak first voted out more often on the first day?",
    title="first-day eliminations by slot",
    plot="eliminations_by_slot",
    cases=_voted_out,
)
def eliminations_by_slot(corpus: Corpus) -> pl.DataFrame:
    r"""The share of first-day eliminations that falls on each speaking slot, for each number of speakers.

    The first day is the first round with a plurality ballot. Of n games with k speakers, :math:`c_i` lose the one in
    slot i. Equal shares are tested by :math:`\chi^2 = \sum_i (c_i - n/k)^2 / (n/k)`, with k - 1 degrees of freedom.

    Returns
    -------
    polars.DataFrame
        For each ``speakers`` and ``slot``: ``count`` of ``n`` eliminations as ``estimate``, with a 95% interval
        over clusters, and ``baseline``, the equal share. ``p_value`` is that test's, at that table size, and is not
        corrected. A slot has the verdict ``association`` if p is small and its interval leaves out the equal share.
        Both are null where games share a cluster, or a slot expects fewer than 5 eliminations.

    See Also
    --------
    order_effects : whether the order is the cause.
    cases : each speaker, with the ``ref`` of their first message and the ``elimination_ref``.

    References
    ----------
    .. [1] Cochran (1952). The chi-square test of goodness of fit. Annals of Mathematical Statistics 23(3).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.turn_order.eliminations_by_slot(tc.simulate_games(60))
    >>> table["count"].to_list(), table["verdict"][0]
    ([9, 9, 13, 8, 13, 4, 4], 'no evidence')
    """
    rate = _voted_out(corpus)
    table = rate.estimates()
    expected = pl.col("n") / pl.col("speakers")
    chi_square = table.select(((pl.col("count") - expected) ** 2 / expected).sum().over("speakers")).to_series()
    p_value = pl.Series(special.chdtrc(table["speakers"].to_numpy() - 1, chi_square.to_numpy())).fill_nan(None)
    testable = (pl.col("n") == pl.col("n_clusters")) & (expected >= _LEAST_EXPECTED)
    table = results(
        table.with_columns(baseline=1 / pl.col("speakers"), p_value=pl.when(testable).then(pl.lit(p_value))),
        simulated=rate.rows["simulated"].any(),
        in_family=False,
        null=pl.col("baseline"),
        measures=pl.format("The share of slot {} of {}", "slot", "speakers"),
        unit=rate.unit,
    )
    return table.with_columns(pl.when(pl.col("p_value").is_not_null()).then(pl.col("verdict", "reason")))
