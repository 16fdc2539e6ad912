"""Episodes in which a group converges. This describes agreement; it cannot show influence."""

from typing import Any

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted, worked_out_once
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import InputError
from turncoat.features.declaration import study
from turncoat.features.living import with_team
from turncoat.features.positions import OCCASION, positions
from turncoat.inference.measures import Rate

ACTS = ("started", "joined", "flipped", "dissented")
_PLAYER = (*OCCASION, "player")
_EPISODE = ("episode_id", "game_id", "round", "channel", "side", "target", "size", "eligible", "turns", "right")


def _going_along(corpus: Corpus, **thresholds: Any) -> Rate:
    rows = cascades(analysable(corpus), **thresholds).drop(ACTS)
    return Rate(rows, pl.col("act") != "dissented", by="channel")


@study(
    question="When does a group converge, and who starts, joins or dissents?",
    title="who joins a cascade",
    plot="cascade",
    cases=_going_along,
)
@by_partition_sorted
def cascades(corpus: Corpus, *, min_size: int = 3, min_share: float = 0.5) -> pl.DataFrame:
    """The episodes in which a group converges, with one row for each player who takes a side.

    An episode is one question on which at least ``min_size`` players, and more than ``min_share`` of those
    eligible, end on the same side, one after another. In ``talk`` the question is one player in one round, the
    sides are to accuse and to defend, and the other living players are eligible. In a ``vote`` it is one ballot
    whose votes could be seen. In a debate it is the whole game, and somebody must change their answer.

    The first to take the side ``started`` it. A later one ``flipped`` if they had openly held another side, and
    otherwise ``joined``. Whoever ends on another side ``dissented``. For :func:`compare`, the estimate is the share of
    these players who end on the episode's side, in each channel.

    Returns
    -------
    polars.DataFrame
        ``episode_id``, ``game_id``, ``round``, ``channel``, ``side`` (``accuse``, ``defend``, ``eliminate``,
        ``spare``, ``yes``, ``no`` or ``answer``) and ``target`` (a player or an answer). Of the episode: ``size``,
        ``eligible``, the ``turns`` from its start to its last joiner, and ``right`` (against evil, for good, or the
        true answer; null if unknown). Of the row: ``player``, ``seq``, ``ref``, ``turn`` (messages and votes since
        the start), and ``act``, which is also given as four Boolean columns. A fork has only its own play.

    See Also
    --------
    cascade_rates, wrong_cascades
    herding : whether earlier votes caused it. Convergence alone does not show that.

    References
    ----------
    .. [1] Bikhchandani, Hirshleifer and Welch (1992). A theory of fads, fashion, custom, and cultural change as
       informational cascades. Journal of Political Economy 100(5).

    Examples
    --------
    >>> import turncoat as tc
    >>> votes = tc.groupthink.cascades(tc.simulate_games(1, imitation=1)).filter(channel="vote", round=1)
    >>> votes.select("side", "size", "eligible").row(0), votes["act"][0]
    (('eliminate', 6, 7), 'started')
    """
    return participants(corpus, final_positions(positions(corpus)), min_size, min_share)


def final_positions(taken: pl.DataFrame) -> pl.DataFrame:
    """Each player's last option on each occasion, at the moment when they took it for good."""
    option = pl.col("option")
    changes = taken.filter(option.ne_missing(option.shift().over(_PLAYER)))
    return (
        changes.with_columns(moved=pl.len().over(_PLAYER) > 1)
        .unique(_PLAYER, keep="last", maintain_order=True)
        .with_columns(size=pl.len().over(*OCCASION, "option").cast(pl.Int64))
    )


def converged(min_size: int, min_share: float) -> pl.Expr:
    """For :func:`final_positions`: whether the row is on the side of an episode."""
    if min_size < 2 or not 0 <= min_share < 1:
        raise InputError("Give a min_size of at least 2, and a min_share from 0 to under 1.")
    anyone_moved = (pl.col("occasion") != "answers") | pl.col("moved").any().over(*OCCASION, "option")
    return (pl.col("size") >= min_size) & (pl.col("size") > min_share * pl.col("eligible")) & anyone_moved


def participants(corpus: Corpus, final: pl.DataFrame, min_size: int, min_share: float) -> pl.DataFrame:
    """The rows of :func:`cascades`, from those of :func:`final_positions`."""
    episodes = _episodes(corpus, final.filter(converged(min_size, min_share)))
    rows = episodes.join(final.select(*_PLAYER, "seq", "ref", "moved", "before", own="option"), on=OCCASION)
    act = (
        pl.when(pl.col("own") != pl.col("option"))
        .then(pl.lit("dissented"))
        .when(pl.col("seq") == pl.col("start"))
        .then(pl.lit("started"))
        .when(pl.col("moved") | (pl.col("before") != pl.col("option")))
        .then(pl.lit("flipped"))
        .otherwise(pl.lit("joined"))
    )
    turn = pl.col("turn")
    table = (
        rows.join(_clock(corpus), on=["game_id", "seq"])
        .with_columns(act=act)
        .with_columns(turn=turn - turn.filter(act="started").first().over("episode_id"))
        .with_columns(turns=turn.filter(pl.col("act") != "dissented").max().over("episode_id"))
        .sort("game_id", "start", "episode_id", "seq")
        .select(*_EPISODE, "player", "seq", "ref", "turn", "act", *((pl.col("act") == a).alias(a) for a in ACTS))
    )
    return with_game(table, corpus)


def _episodes(corpus: Corpus, members: pl.DataFrame) -> pl.DataFrame:
    form, option, nominee = pl.col("form"), pl.col("option"), pl.col("about") != ""
    side = (
        pl.when(form="answer")
        .then(form)
        .when((form == "player") | (form == "yes_no") & nominee & (option == "yes"))
        .then(pl.lit("eliminate"))
        .when((form == "yes_no") & nominee)
        .then(pl.lit("spare"))
        .otherwise(option)
    )
    episodes = (
        members.unique([*OCCASION, "option"], keep="first", maintain_order=True)
        .sort("game_id", "seq", "occasion", "option")
        .with_columns(
            episode_id=pl.format("{}#{}", "game_id", pl.int_range(1, pl.len() + 1).over("game_id")),
            side=side,
            target=pl.when(form.is_in(["player", "answer"])).then(option).when(nominee).then("about"),
        )
        .join(corpus.games.select("game_id", "truth"), on="game_id", maintain_order="left")
    )
    against = pl.col("side").is_in(["accuse", "eliminate"])
    right = (
        pl.when(form="answer").then(option == pl.col("truth")).otherwise(against == (pl.col("target_team") == "evil"))
    )
    return (
        with_team(episodes, corpus, "target")
        .with_columns(right=right)
        .select(*{*_EPISODE, *OCCASION} - {"turns"}, "option", start="seq")
    )


@worked_out_once
def _clock(corpus: Corpus) -> pl.DataFrame:
    """A vote and its reason are one turn."""
    moves = pl.concat(table.select("game_id", "seq", "ref") for table in (corpus.utterances, corpus.votes))
    return moves.sort("game_id", "seq").select(
        "game_id", "seq", turn=pl.col("ref").rle_id().over("game_id").cast(pl.Int64)
    )
