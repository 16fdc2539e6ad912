"""Whether those who speak early on the first day are voted out more often."""

import polars as pl
from scipy import special

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import NotAnswerable
from turncoat.inference.summaries import shares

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
    by_day = pl.col("phase").is_null() | ~pl.col("phase").is_in(["night", "intro"])
    slots = (
        games.utterances.filter(by_day, kind="speech")
        .join(days, on=["game_id", "round"], how="semi")
        .group_by("game_id", "speaker")
        .agg(pl.col("seq").min())
        .select("game_id", eliminated="speaker", slot=pl.col("seq").rank("ordinal").over("game_id").cast(pl.Int64))
    )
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


def eliminations_by_slot(corpus: Corpus) -> pl.DataFrame:
    """The share of first-day eliminations that falls on each speaking slot, for each number of speakers.

    A difference is an effect of the seat only where seats were assigned at random (``games.randomized``).

    Returns
    -------
    polars.DataFrame
        For each ``speakers`` and ``slot``: ``count`` of ``n`` eliminations as ``estimate``, with a 95% interval
        over clusters, and ``baseline``, the equal share. ``p_value`` is the chi-square test of equal shares at
        that table size. It is null where games share a cluster, or a slot expects fewer than 5 eliminations.

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.eliminations_by_slot(tc.simulate_games(60))
    >>> table["slot"].to_list(), round(table["estimate"].sum(), 6)
    ([1, 2, 3, 4, 5, 6, 7], 1.0)
    """
    games = first_eliminations(corpus).drop_nulls("slot").rename({"slot": "fell_on"})
    if games.is_empty():
        raise NotAnswerable(
            "In no game is a speaker voted out by plurality on the first day. "
            "A flat log needs votes with a target, and the column `eliminated`."
        )
    slots = games.with_columns(slot=pl.int_ranges(1, pl.col("speakers") + 1)).explode("slot")
    table = shares(slots, pl.col("slot") == pl.col("fell_on"), by=["speakers", "slot"])
    expected = pl.col("n") / pl.col("speakers")
    chi_square = table.select(((pl.col("count") - expected) ** 2 / expected).sum().over("speakers")).to_series()
    p_value = pl.Series(special.chdtrc(table["speakers"].to_numpy() - 1, chi_square.to_numpy())).fill_nan(None)
    testable = (pl.col("n") == pl.col("n_clusters")) & (expected >= _LEAST_EXPECTED)
    return table.with_columns(
        baseline=1 / pl.col("speakers"),
        p_value=pl.when(testable).then(pl.lit(p_value)),
        simulated=games["simulated"].any(),
    )
