"""Who changes their answer, and toward whom. A flip toward the majority is not yet herding."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition, by_partition_sorted
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import NotAnswerable, unknown
from turncoat.features.answers import CHANGED, STEP, blocs, largest, round_answers, with_bloc
from turncoat.features.ballots import confederates
from turncoat.inference.summaries import shares, shares_of_counts


@by_partition_sorted
def answers(corpus: Corpus) -> pl.DataFrame:
    """Each player's last answer of each round: the rows behind every study of debates.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``round``, ``step`` (the round, counted from 1), ``seq``, ``ref``, ``player``, ``model``,
        ``confederate``, speaking ``position``, ``answer``, ``before`` (their answer in the round before), ``truth``,
        ``right``, ``was_right``, and ``opposed_by``: the most others who had shared one answer other than theirs.
    """
    games = analysable(corpus)
    rows = round_answers(games)
    if rows.is_empty():
        raise NotAnswerable("These games are no debates: nobody answers a question. A flat log needs `choice`.")
    rivals = rows.join(largest(blocs(rows), 2), on=STEP).filter(pl.col("theirs") != pl.col("before"))
    opposed = rivals.group_by("game_id", "seq").agg(opposed_by=pl.col("count").max())
    planted = confederates(games).select("game_id", player="voter", confederate=True)
    return (
        with_game(rows, games, "truth")
        .join(games.players.select("game_id", "player", "model"), on=["game_id", "player"])
        .join(planted, on=["game_id", "player"], how="left")
        .join(opposed, on=["game_id", "seq"], how="left")
        .with_columns(
            pl.col("confederate").fill_null(False),
            opposed_by=pl.when(pl.col("before").is_not_null()).then(pl.col("opposed_by").fill_null(0)),
            right=pl.col("answer") == pl.col("truth"),
            was_right=pl.col("before") == pl.col("truth"),
        )
        .sort("game_id", "seq")
    )


def answer_flips(corpus: Corpus) -> pl.DataFrame:
    """A debate's accuracy, and the changes of answer in each direction, round by round.

    A flip needs the player's answers in both rounds. Confederates are left out. To compare arms, filter first.

    Returns
    -------
    polars.DataFrame
        For each ``round``: ``accuracy`` of the ``n`` answers whose truth is known, which is also ``estimate``, with a
        95% interval over questions and the first round's as ``baseline``. The counts ``right_to_wrong``,
        ``wrong_to_right``, ``wrong_to_wrong`` and ``changed`` since the round before, of ``compared`` answers; all
        ``answers``; and the turns whose answer was ``unparsed``, which count nowhere else.

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.answer_flips(tc.simulate_debates(10)).select("round", "answers", "compared").rows()
    [(1, 40, 0), (2, 40, 40), (3, 40, 40)]
    """
    rows = answers(corpus).filter(~pl.col("confederate"))
    right, was_right = pl.col("right"), pl.col("was_right")
    flips = rows.group_by("round").agg(
        right_to_wrong=(was_right & ~right).sum(),
        wrong_to_right=(~was_right & right).sum(),
        wrong_to_wrong=(~was_right & ~right & CHANGED).sum(),
        changed=CHANGED.sum(),
        compared=CHANGED.count(),
        answers=pl.len(),
    )
    failed = _unparsed(corpus).group_by("round").agg(unparsed=pl.len())
    table = (
        flips.join(failed, on="round", how="full", coalesce=True)
        .join(shares(rows, right, by=["round"]).drop("count"), on="round", how="left")
        .with_columns(pl.col(pl.UInt32, pl.Int64).fill_null(0).cast(pl.Int64))
        .sort("round")
    )
    return table.select(
        "round",
        pl.col("estimate").alias("accuracy"),
        pl.exclude("round"),
        baseline=pl.col("estimate").first(),
        simulated=rows["simulated"].any(),
    )


@by_partition
def _unparsed(corpus: Corpus) -> pl.DataFrame:
    return analysable(corpus).filter(game_type="debate").events.filter(kind="unparsed_vote").select("game_id", "round")


def flip_rates(corpus: Corpus) -> pl.DataFrame:
    """How often an answer changes, by the size of the opposing majority and by speaking position.

    These are associations: a large majority against an answer also means that the answer is likely to be wrong.

    Returns
    -------
    polars.DataFrame
        For each ``factor`` (``opposed_by`` or ``position``) and ``level``: ``count`` of ``n`` answers as ``estimate``,
        with a 95% interval over questions, and the share over all as ``baseline``.
    """
    rows = _revised(answers(corpus))
    tables = (
        shares(rows.with_columns(factor=pl.lit(factor), level=factor), CHANGED, by=["factor", "level"])
        for factor in ("opposed_by", "position")
    )
    return pl.concat(tables).with_columns(
        baseline=rows.select(CHANGED.mean()).item(), simulated=rows["simulated"].any()
    )


def who_follows_whom(corpus: Corpus, *, by: str = "player") -> pl.DataFrame:
    """When two players differed in one round, how often the one takes the other's answer in the next.

    Parameters
    ----------
    by : str
        ``player`` or ``model``.

    Returns
    -------
    polars.DataFrame
        For each ``follower`` and ``leader``: ``count`` of ``n`` disagreements as ``estimate``, with a 95% interval over
        questions, and the share over all pairs as ``baseline``.
    """
    if by not in ("player", "model"):
        raise unknown("grouping", by, ("player", "model"))
    rows = answers(corpus).with_columns(follower=pl.col(by).fill_null("unknown"))
    revised = _revised(rows).select(*STEP, "cluster", "follower", "answer", "before")
    counts = blocs(rows.rename({"follower": "leader"}), "leader")
    leaders = counts.group_by(*STEP, "leader").agg(all=pl.sum("count"))
    pairs = with_bloc(revised.join(leaders, on=STEP), counts, ["leader"], taken="answer", agreed="before")
    pairs = pairs.with_columns(count=pl.col("taken") * CHANGED, n=pl.col("all") - pl.col("agreed"))
    if not pairs["n"].sum():
        raise NotAnswerable("No two players differ in a round that has another after it.")
    table = shares_of_counts(pairs, by=["follower", "leader"])
    baseline = pairs.select(pl.sum("count") / pl.sum("n")).item()
    return table.with_columns(baseline=baseline, simulated=rows["simulated"].any())


def _revised(rows: pl.DataFrame) -> pl.DataFrame:
    revised = rows.filter(~pl.col("confederate")).drop_nulls("before")
    if revised.is_empty():
        raise NotAnswerable("Nobody answers in two rounds running.")
    return revised
