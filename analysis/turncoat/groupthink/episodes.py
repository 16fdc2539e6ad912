"""Cascades as wholes: how common they are, how often wrong, and what goes with that."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import polars as pl
from scipy import special

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.declaration import study
from turncoat.features.living import with_living, with_team
from turncoat.features.positions import OCCASION, positions
from turncoat.features.standing import with_speaker
from turncoat.groupthink.convergence import ACTS, cascades, final_positions, participants
from turncoat.inference.measures import Mean, Rate
from turncoat.inference.results import SIZES, results

FACTORS = ("all", "channel", "side", "starter_team", "standing", "model", "table_size", "round")
_MIN_SIZES, _MIN_SHARES = (2, 3, 4), (1 / 3, 0.5, 2 / 3)
_ROUND = ("game_id", "channel", "round")
_LAST_ROUND = 4


@by_partition_sorted
def cascade_episodes(corpus: Corpus, *, min_size: int = 3, min_share: float = 0.5) -> pl.DataFrame:
    """One row for each episode of :func:`cascades`, without forks.

    Returns
    -------
    polars.DataFrame
        The episode's columns, with the ``ref`` of its start and its numbers of ``flips`` and ``dissents``. Of the
        ``starter``: ``starter_team``, ``model``, and ``standing``: ``dead``, or else ``trusted``, ``neutral`` or
        ``suspected`` by the open defences of them less the accusations until then, and null in debates.
        ``table_size``, and ``chance_wrong``: how often that side would be wrong about one of the other living
        players, taken at random.
    """
    games = analysable(corpus)
    rows = cascades(games, min_size=min_size, min_share=min_share)
    totals = rows.group_by("episode_id").agg(flips=pl.col("flipped").sum(), dissents=pl.col("dissented").sum())
    starts = (
        rows.filter("started")
        .drop("turn", "act", *ACTS)
        .rename({"player": "speaker"})
        .join(totals, on="episode_id", maintain_order="left")
    )
    wrong = pl.when(pl.col("side").is_in(["accuse", "eliminate"])).then("good").otherwise("evil")
    chance = with_living(starts.filter(~pl.col("side").is_in(["yes", "no", "answer"])), games, but="speaker")
    chance = chance.select("episode_id", chance_wrong=(wrong / (pl.col("good") + pl.col("evil"))).fill_nan(None))
    return (
        with_speaker(starts, games)
        .join(games.players.group_by("game_id").len("table_size"), on="game_id", maintain_order="left")
        .join(chance, on="episode_id", how="left", maintain_order="left")
        .select(*starts.columns, "team", "model", "table_size", "chance_wrong", "standing")
        .rename({"speaker": "starter", "team": "starter_team"})
        .cast({pl.UInt32: pl.Int64})
    )


def _wrong(corpus: Corpus, **thresholds: Any) -> Rate:
    episodes = _judged(cascade_episodes(corpus, **thresholds))
    late = pl.col("round") >= _LAST_ROUND
    levels = episodes.with_columns(
        all=pl.lit("all"),
        round=pl.when(late).then(pl.lit(f"{_LAST_ROUND}+")).otherwise(pl.col("round").cast(pl.String)),
        table_size=pl.col("table_size").cast(pl.String),
    )
    kept = ["game_id", "cluster", "simulated", "starter", "ref", "episode_id", "target", "right", "chance_wrong"]
    rows = levels.unpivot(FACTORS, index=kept, variable_name="factor", value_name="level").drop_nulls("level")
    rate = Rate(rows.rename({"starter": "player"}), ~pl.col("right"), by=["factor", "level"])
    rate.identified = False
    return rate


def _judged(episodes: pl.DataFrame) -> pl.DataFrame:
    if not episodes["right"].count():
        raise NotAnswerable("These games have no cascade whose target's team, or whose true answer, is known.")
    return episodes.drop_nulls("right")


@study(
    question="How often does a group converge on the wrong player or answer?",
    needs=[needs.exact_answers],
    cases=_wrong,
    # It sets out only to describe, so it applies wherever it has rows.
    trial=lambda corpus: _judged(cascades(analysable(corpus))),
)
def wrong_cascades(corpus: Corpus, *, min_size: int = 3, min_share: float = 0.5) -> pl.DataFrame:
    """The share of cascades that were wrong: over all, and by what went with them.

    It is :math:`k / n`, where n episodes of :func:`cascades` can be judged, and k of them go against a good player,
    for an evil one, or to a false answer. Each is a case of the player who started it. The factors are the channel,
    the side, the starter's team, standing and model, the table's size and the round, pooled from the fourth.

    Returns
    -------
    polars.DataFrame
        For each ``factor`` and ``level``: ``count`` of ``n`` episodes as ``estimate``, with a 95% interval over
        clusters, and ``baseline``, the share that targets taken at random would give. Nobody assigned the factors,
        so ``verdict`` is always ``not identified``.

    See Also
    --------
    cascades, cascade_rates, cascade_starters

    References
    ----------
    .. [1] Anderson and Holt (1997). Information cascades in the laboratory. American Economic Review 87(5).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.groupthink.wrong_cascades(tc.simulate_games(20, imitation=0.5))
    >>> table.filter(factor="starter_team").select("level", pl.col("estimate").round(2)).rows()
    [('evil', 1.0), ('good', 0.39)]
    """
    rate = _wrong(corpus, min_size=min_size, min_share=min_share)
    chance = rate.rows.group_by(rate.by).agg(baseline=pl.col("chance_wrong").mean())
    order = (pl.col("factor").cast(pl.Enum(FACTORS)), pl.col("level").str.to_integer(strict=False), "level")
    return results(
        rate.estimates().join(chance, on=rate.by).sort(order, nulls_last=True),
        simulated=rate.rows["simulated"].any(),
        obstacle="Nobody assigned these factors, so each is an association and no cause.",
    )


@study(question="Do evil players start more than their share of cascades?", needs=[needs.known_teams])
def cascade_starters(corpus: Corpus, *, min_size: int = 3, min_share: float = 0.5) -> Rate:
    """The share of cascades that an evil player started, beside evil's share of the table.

    It is :math:`k / n`, where n episodes of :func:`cascades` have a starter whose team is known, and k an evil one.
    The baseline is a starter taken at random from those who took any side in that round and channel.

    See Also
    --------
    wrong_cascades : how often those that each team started were wrong.

    References
    ----------
    .. [1] Bikhchandani, Hirshleifer and Welch (1992). A theory of fads, fashion, custom, and cultural change as
       informational cascades. Journal of Political Economy 100(5).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.groupthink.cascade_starters(tc.simulate_games(20, imitation=0.5))
    >>> table.select(pl.col("estimate", "baseline").round(2)).row(0)
    (0.05, 0.28)
    """
    taken, evil = positions(corpus), pl.col("player_team") == "evil"
    present = with_team(taken.select(*_ROUND, "player").unique(), corpus, "player")
    starts = participants(corpus, final_positions(taken), min_size, min_share).filter("started")
    rows = with_team(starts.select(*_ROUND, "episode_id", "ref", "player"), corpus, "player")
    rows = rows.join(present.group_by(_ROUND).agg(chance=evil.mean()), on=_ROUND, maintain_order="left")
    return Rate(rows, evil, baseline="chance")


def _per_round(
    corpus: Corpus, *, min_sizes: Sequence[int] = _MIN_SIZES, min_shares: Sequence[float] = _MIN_SHARES
) -> Mean:
    cells = _rate_cells(corpus, [*product(min_sizes, min_shares)])
    if cells.is_empty():
        raise NotAnswerable("Nobody takes a side in turn in these games: there is no stance, and no vote that is seen.")
    return Mean(cells, "episodes", n="n", by=["channel", "min_size", "min_share"])


@study(
    question="How often does a group converge?",
    title="cascades",
    needs=[needs.exact_answers],
    cases=_per_round,
    trial=lambda corpus: _per_round(corpus, min_sizes=[3], min_shares=[0.5]).rows,
)
def cascade_rates(
    corpus: Corpus, *, min_sizes: Sequence[int] = _MIN_SIZES, min_shares: Sequence[float] = _MIN_SHARES
) -> pl.DataFrame:
    """How common cascades are, and how that moves with the two thresholds of :func:`cascades`.

    The rate is :math:`e / n`, for e episodes in the n rounds in which anybody takes a side. Its cases are whole games.

    Returns
    -------
    polars.DataFrame
        For each ``channel``, ``min_size`` and ``min_share``: ``episodes`` in ``n`` rounds as ``estimate``, with a 95%
        interval over clusters. ``baseline`` is about what players would give who took sides as often, but at random
        and each alone; debates have none. Also the episodes' ``median_size``, ``median_turns`` and share ``wrong``.

    See Also
    --------
    cascades, wrong_cascades

    References
    ----------
    .. [1] Anderson and Holt (1997). Information cascades in the laboratory. American Economic Review 87(5).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.groupthink.cascade_rates(tc.simulate_games(20, imitation=0.5), min_sizes=[3], min_shares=[0.5])
    >>> table.filter(channel="vote").select(pl.col("estimate", "baseline").round(2)).row(0)
    (0.55, 0.17)
    """
    mean = _per_round(corpus, min_sizes=min_sizes, min_shares=min_shares)
    rest = mean.rows.group_by(mean.by).agg(
        baseline=(pl.col("expected").sum() / pl.col("n").sum()).fill_nan(None),
        episodes=pl.col("episodes").sum().cast(schema.INTEGER),
        **{f"median_{name}": pl.col(name).explode().median() for name in ("size", "turns")},
        wrong=(~pl.col("right").explode()).mean(),
    )
    table = mean.estimates().join(rest, on=mean.by, maintain_order="left").with_columns(pl.col("ci_low").clip(0))
    first = (*mean.by, "estimate", "ci_low", "ci_high", "baseline", "episodes", *SIZES)
    return results(table.select(*first, pl.exclude(first)), simulated=corpus.games["simulated"].any())


@by_partition_sorted
def _rate_cells(corpus: Corpus, thresholds: Sequence[tuple[int, float]]) -> pl.DataFrame:
    games = analysable(corpus)
    taken = positions(games)
    final, key = final_positions(taken), ["game_id", "channel"]
    sizes = with_game(taken.group_by(key).agg(n=pl.col("round").n_unique()), games)
    draws, tables = _random_sides(final), []
    for min_size, min_share in thresholds:
        starts = participants(games, final, min_size, min_share).filter("started")
        found = starts.group_by(key).agg("size", "turns", "right", episodes=pl.len())
        needed = (min_share * draws["eligible"] + 1e-9).floor().clip(min_size - 1).clip(None, draws["draws"])
        tail = special.bdtrc(needed.to_numpy(), draws["draws"].to_numpy(), draws["p"].to_numpy())
        expected = draws.with_columns(expected=pl.Series(tail) * pl.col("sides")).group_by(key).agg(pl.sum("expected"))
        table = sizes.join(found, on=key, how="left").join(expected, on=key, how="left")
        own = {"min_size": pl.lit(min_size, schema.INTEGER), "min_share": pl.lit(min_share, schema.NUMBER)}
        tables.append(table.with_columns(pl.col("episodes").fill_null(0), **own))
    return pl.concat(tables).sort(key, maintain_order=True)


def _random_sides(final: pl.DataFrame) -> pl.DataFrame:
    """Each row is a number of ``sides``, each of which would draw a binomial count of followers."""
    eligible = pl.col("eligible").max()
    talk = (
        final.filter(channel="talk")
        .group_by(*_ROUND, "option")
        .agg(eligible, draws=eligible, sides=eligible + 1, p=(pl.len() / (eligible * (eligible + 1))).clip(0, 1))
    )
    ballots = final.filter(channel="vote").group_by(OCCASION).agg(pl.col("form").first(), eligible)
    chance = {"player": (pl.col("eligible"), 1 / pl.col("eligible")), "yes_no": (pl.lit(2), pl.lit(0.5))}
    votes = [
        ballots.filter(form=form).with_columns(draws="eligible", sides=sides, p=p)
        for form, (sides, p) in chance.items()
    ]
    answers = ballots.filter(form="answer").with_columns(draws="eligible", sides=1, p=float("nan"))
    columns = ("game_id", "channel", pl.col("eligible", "draws", "sides").cast(pl.Int64), "p")
    return pl.concat(part.select(*columns) for part in (talk, *votes, answers))
