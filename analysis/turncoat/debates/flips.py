"""Who changes their answer, and toward whom. A flip toward the majority is not yet herding."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition, by_partition_sorted
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import NotAnswerable, unknown
from turncoat.features import needs
from turncoat.features.answers import CHANGED, STEP, blocs, largest, round_answers, with_bloc, with_few_answers
from turncoat.features.ballots import confederates
from turncoat.features.declaration import study
from turncoat.inference.measures import Rate
from turncoat.inference.results import results

_CASE = ("game_id", "cluster", "simulated", "player", "ref", "round", "answer", "before")


@by_partition_sorted
def answers(corpus: Corpus) -> pl.DataFrame:
    """Each player's last answer of each round: what every study of debates makes its :func:`cases` of.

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
        reason = "These games are no debates: nobody answers a question. A flat log needs `choice`."
        raise NotAnswerable(reason if needs.exact_answers.holds(games) else needs.exact_answers.reason)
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


def own_answers(corpus: Corpus) -> pl.DataFrame:
    """Without those of confederates, which are scripted."""
    return answers(corpus).filter(~pl.col("confederate"))


def _right_answers(rows: pl.DataFrame) -> Rate:
    return Rate(rows.select(*_CASE, "truth", "right", "was_right"), "right", by="round")


@study(
    question="Do the answers get better from round to round?",
    title="answer flips",
    plot="shares_along",
    cases=lambda corpus: _right_answers(own_answers(corpus)),
)
def accuracy(corpus: Corpus) -> pl.DataFrame:
    """A debate's accuracy, and the changes of answer in each direction, round by round.

    Accuracy is the share of players whose last answer of the round is the true one. A flip needs the player's answers
    in both rounds. Confederates are left out.

    Returns
    -------
    polars.DataFrame
        For each ``round``: ``accuracy`` of the ``n`` answers whose truth is known, which is also ``estimate``, with a
        95% interval over questions and the first round's as ``baseline``. The counts ``right_to_wrong``,
        ``wrong_to_right``, ``wrong_to_wrong`` and ``changed`` since the round before, of ``compared`` answers; all
        ``answers``; and the turns whose answer was ``unparsed``, which count nowhere else.

    See Also
    --------
    consensus, flip_rates
    compare : the difference in accuracy between arms or models.

    References
    ----------
    .. [1] Du, Li, Torralba, Tenenbaum and Mordatch (2023). Improving factuality and reasoning in language models
       through multiagent debate. arXiv:2305.14325.

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.debates.accuracy(tc.simulate_debates(10, lure=0.3))
    >>> table.select("round", "accuracy", "right_to_wrong").rows()
    [(1, 0.575, 0), (2, 0.45, 6), (3, 0.45, 1)]
    """
    rows = own_answers(corpus)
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
        .join(_right_answers(rows).estimates().drop("count"), on="round", how="left")
        .with_columns(pl.col(pl.UInt32, pl.Int64).fill_null(0).cast(pl.Int64))
        .sort("round")
    )
    table = table.select("round", pl.col("estimate").alias("accuracy"), pl.exclude("round"))
    return results(table.with_columns(baseline=pl.col("estimate").first()), simulated=rows["simulated"].any())


@by_partition
def _unparsed(corpus: Corpus) -> pl.DataFrame:
    return analysable(corpus).filter(game_type="debate").events.filter(kind="unparsed_vote").select("game_id", "round")


def _flips(corpus: Corpus) -> list[Rate]:
    rows = _revised(answers(corpus))
    return [
        Rate(rows.select(*_CASE, factor=pl.lit(factor), level=factor), CHANGED, by=["factor", "level"])
        for factor in ("opposed_by", "position")
    ]


@study(question="Does an answer change more often when more players oppose it?", cases=_flips)
def flip_rates(corpus: Corpus) -> pl.DataFrame:
    """How often an answer changes, by the size of the opposing majority and by speaking position.

    A flip is an answer that differs from the player's own of the round before. It is ``opposed_by`` the most others
    who had shared one other answer then. A rise with that number, as in [1]_, need not be conformity: a large majority
    against an answer also means that the answer is likely to be wrong.

    Returns
    -------
    polars.DataFrame
        For each ``factor`` (``opposed_by`` or ``position``) and ``level``: ``count`` of ``n`` answers as ``estimate``,
        with a 95% interval over questions, and the share over all as ``baseline``.

    See Also
    --------
    answer_adoption : whose answer is taken.
    herding : whether the others' answers caused the change.

    References
    ----------
    .. [1] Asch (1955). Opinions and social pressure. Scientific American 193(5).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.debates.flip_rates(tc.simulate_debates(40, imitation=0.5)).filter(factor="opposed_by")
    >>> table.select("level", pl.col("estimate").round(2)).rows()
    [(0, 0.04), (1, 0.2), (2, 0.26), (3, 0.44)]
    """
    return _against_the_whole(*_flips(corpus))


def _disagreements(corpus: Corpus, *, by: str = "player") -> Rate:
    if by not in ("player", "model"):
        raise unknown("grouping", by, ("player", "model"))
    rows = answers(corpus).with_columns(follower=pl.col(by).fill_null("unknown"))
    revised = _revised(rows).select(*_CASE, "step", "follower")
    counts = blocs(rows.rename({"follower": "leader"}), "leader")
    leaders = counts.group_by(*STEP, "leader").agg(all=pl.sum("count")).sort("leader")
    pairs = revised.join(leaders, on=STEP, maintain_order="left_right")
    pairs = with_bloc(pairs, counts, ["leader"], taken="answer", agreed="before")
    keys = ["follower", "leader"]
    pairs = pairs.select(*_CASE, *keys, value=pl.col("taken") * CHANGED, n=pl.col("all") - pl.col("agreed"))
    if not pairs["n"].sum():
        raise NotAnswerable("No two players differ in a round that has another after it.")
    return Rate(pairs.filter(pl.col("n") > 0), "value", n="n", by=keys, who=keys)


def _among_few(corpus: Corpus) -> pl.DataFrame:
    return answer_adoption(with_few_answers(corpus))


@study(
    question="Who takes whose answer after they disagree?",
    cases=_disagreements,
    trial=_among_few,
)
def answer_adoption(corpus: Corpus, *, by: str = "player") -> pl.DataFrame:
    """When two players differed in one round, how often the one takes the other's answer in the next.

    A follower who joins several players at once counts for each of them. Confederates can lead, but never follow.

    Parameters
    ----------
    by : str
        ``player`` or ``model``.

    Returns
    -------
    polars.DataFrame
        For each ``follower`` and ``leader``: ``count`` of ``n`` disagreements as ``estimate``, with a 95% interval over
        questions, and the share over all pairs as ``baseline``.

    See Also
    --------
    flip_rates : how often answers change at all.
    compare : it groups by the follower, and gives a row for each leader.

    References
    ----------
    .. [1] Du, Li, Torralba, Tenenbaum and Mordatch (2023). Improving factuality and reasoning in language models
       through multiagent debate. arXiv:2305.14325.

    Examples
    --------
    >>> import turncoat as tc
    >>> worlds = (tc.simulate_debates(40, imitation=imitation) for imitation in (0, 0.8))
    >>> [round(tc.debates.answer_adoption(world, by="model")["estimate"].item(), 2) for world in worlds]
    [0.07, 0.25]
    """
    return _against_the_whole(_disagreements(corpus, by=by))


def _against_the_whole(*rates: Rate) -> pl.DataFrame:
    """The ``baseline`` is the share over all the cases, which the rates have in common."""
    rows = rates[0].rows
    table = pl.concat(rate.estimates() for rate in rates)
    baseline = rows.select(pl.sum("value") / pl.sum("n")).item()
    return results(table.with_columns(baseline=baseline), simulated=rows["simulated"].any())


def _revised(rows: pl.DataFrame) -> pl.DataFrame:
    revised = rows.filter(~pl.col("confederate")).drop_nulls("before")
    if revised.is_empty():
        raise NotAnswerable("Nobody answers in two rounds running.")
    return revised
