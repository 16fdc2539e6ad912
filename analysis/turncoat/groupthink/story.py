"""One cascade as a story: who spoke, whose mind turned and who voted, in order."""

from typing import Any

import polars as pl

from turncoat import schema
from turncoat.annotate.stances import readable
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import as_corpus
from turncoat.corpus.pooling import IS_PLAY, analysable, public_rows
from turncoat.errors import NotAnswerable, unknown
from turncoat.features.ballots import decided_votes, is_revised_answer
from turncoat.features.living import lifetimes
from turncoat.features.open_play import open_edges
from turncoat.features.speaking_order import BY_DAY
from turncoat.features.suspects import top_suspects
from turncoat.groupthink.convergence import cascades

Episode = dict[str, Any]
_AGAINST, _FOR = ("accuse", "eliminate"), ("defend", "spare")
_ABOUT = ("episode_id", "game_id", "round", "channel", "side", "target", "size", "eligible", "right")
# `moment` orders the marks. It is `seq`, but for votes cast at once and for beliefs, which follow their row.
_MARK = {"player": schema.TEXT, "act": schema.TEXT, "seq": schema.INTEGER, "ref": schema.TEXT, "moment": schema.NUMBER}


def cascade_story(
    corpus: Corpus, episode_id: str | None = None, *, min_size: int = 3, min_share: float = 0.5
) -> pl.DataFrame:
    """All that was said, privately believed and voted about one cascade's target, in that round and in order.

    ``tc.plot.cascade_story`` draws it. It shows what happened in one case, and not what caused it.

    Parameters
    ----------
    episode_id : str, optional
        One of :func:`cascades`, with the same ``min_size`` and ``min_share``. By default it is the largest that goes
        against a player, in talk if there is one, and failing that the largest of all. Of equals, it is the first.

    Returns
    -------
    polars.DataFrame
        A row for each ``act`` of a ``player``, with their ``team``, the log's ``seq`` and ``ref``, and its ``step``
        in the story, from 1. Votes that are cast at once share a step. A living player who does nothing has one row
        with no act. Every row has the episode's columns, and ``innocent``: whether the target is good, if known.

        In open talk the acts are ``accuses``, ``defends``, ``nominates`` and the target's own ``speaks``. In private,
        a player ``already suspects`` the target most, ``turns to suspect`` them or ``stops suspecting`` them. A voter
        ``votes against`` the target or ``votes otherwise``, and ``rejects their party`` or ``approves their party``.
        The target ``is eliminated``. Where the cascade is about an answer or a motion, a player ``takes this side`` or
        ``takes another``.

    See Also
    --------
    cascades : all episodes.
    belief_shifts : whether accusations cause such turns.

    References
    ----------
    .. [1] Bikhchandani, Hirshleifer and Welch (1992). A theory of fads, fashion, custom, and cultural change as
       informational cascades. Journal of Political Economy 100(5).

    Examples
    --------
    >>> import turncoat as tc
    >>> story = tc.groupthink.cascade_story(tc.simulate_games(10))
    >>> story.filter(act="accuses").height == story["size"][0]
    True
    """
    episode = _episode(as_corpus(corpus), episode_id, {"min_size": min_size, "min_share": min_share})
    game = corpus.select(episode["game_id"])
    personal = episode["side"] in (*_AGAINST, *_FOR)
    parts = [told(game, episode) for told in ((_talk, _votes, _beliefs) if personal else (_sides,))]
    marks = pl.concat(
        part.with_columns(moment=pl.col("moment" if "moment" in part else "seq")).select(*_MARK).cast(pl.Schema(_MARK))
        for part in parts
    )
    marks = marks.with_columns(step=pl.col("moment").rank("dense").cast(schema.INTEGER)).drop("moment")
    start = marks.filter(pl.col("act") != "already suspects")["seq"].min()
    players = lifetimes(game).select("player", "team", "seat", "died_seq")
    team = dict(players.select("player", "team").iter_rows()).get(episode["target"]) if personal else None
    rows = players.join(marks, on="player", how="left")
    rows = rows.filter(pl.col("act").is_not_null() | (pl.col("died_seq") > start).fill_null(True))
    return rows.sort("step", "seq", "seat", "act", nulls_last=True).select(
        *(pl.lit(episode[name], _type(name)).alias(name) for name in _ABOUT),
        pl.lit({"good": True, "evil": False}.get(team or ""), schema.BOOLEAN).alias("innocent"),
        *("player", "team", "act", "step", "seq", "ref"),
        simulated=pl.lit(episode["simulated"], schema.BOOLEAN),
    )


def _type(name: str) -> pl.DataType:
    return (
        schema.INTEGER if name in ("round", "size", "eligible") else schema.BOOLEAN if name == "right" else schema.TEXT
    )


def _episode(corpus: Corpus, episode_id: str | None, thresholds: dict[str, Any]) -> Episode:
    """The row of the player who started it."""
    own = corpus.filter(game_id=str(episode_id).rpartition("#")[0])
    starts = cascades(own if len(own) else analysable(corpus), **thresholds).filter("started")
    if starts.is_empty():
        raise NotAnswerable("No group converges in these games. In Python, lower min_size or min_share.")
    if episode_id is None:
        against = pl.col("side").is_in(_AGAINST)
        order = (against, pl.col("side") == "accuse", "size")
        return starts.sort(order, descending=True, maintain_order=True).row(0, named=True)
    if episode_id not in starts["episode_id"].to_list():
        raise unknown("episode", episode_id, starts["episode_id"])
    return starts.filter(episode_id=episode_id).row(0, named=True)


def _talk(game: Corpus, episode: Episode) -> pl.DataFrame:
    # A vote's reason says the vote again.
    reasons = game.utterances.filter(kind="vote_reason")
    edges = open_edges(readable(game), talk_only=True).join(reasons, on="seq", how="anti")
    stances = edges.filter(round=episode["round"], target=episode["target"])
    nominations = game.proposals.filter(IS_PLAY, _has_target(episode), kind="nomination", round=episode["round"])
    own = game.utterances.filter(IS_PLAY, BY_DAY, kind="speech", round=episode["round"], speaker=episode["target"])
    return pl.concat(
        rows.select("seq", "ref", player=player, act=act)
        for rows, player, act in (
            (stances.unique(["seq", "relation"]), "actor", pl.col("relation") + "s"),
            (nominations, "proposer", pl.lit("nominates")),
            (own.join(public_rows(game), on="seq", how="semi"), "speaker", pl.lit("speaks")),
        )
    ).drop_nulls("player")


def _has_target(episode: Episode) -> pl.Expr:
    return pl.col("members").list.contains(pl.lit(episode["target"]))


def _timed_votes(game: Corpus) -> pl.DataFrame:
    at_once = pl.col("order").eq_missing("simultaneous")
    moment = pl.when(at_once).then(pl.max("seq").over("ballot")).otherwise("seq")
    return decided_votes(game).with_columns(moment=moment, player="voter")


def _votes(game: Corpus, episode: Episode) -> pl.DataFrame:
    target, option = episode["target"], pl.col("option")
    # The night's votes are the Mafia's own, unless the cascade is among them.
    night = game.votes.filter(phase="night").select("ballot", "seq")
    night = night.filter((pl.col("seq") != episode["seq"]).all().over("ballot"))
    votes = _timed_votes(game).filter(round=episode["round"]).join(night, on="seq", how="anti")
    parties = game.proposals.filter(_has_target(episode), kind="party")["ballot"]
    act = (
        pl.when(pl.col("ballot").is_in(parties.implode()))
        .then(pl.when(option == "yes").then(pl.lit("approves their party")).otherwise(pl.lit("rejects their party")))
        .when((pl.col("form") == "player") & (option == target) | (pl.col("about") == target) & (option == "yes"))
        .then(pl.lit("votes against"))
        .when((pl.col("form") == "player") | (pl.col("about") == target))
        .then(pl.lit("votes otherwise"))
    )
    out = game.events.filter(pl.col("value").ne_missing("night"), kind="death", round=episode["round"], target=target)
    out = out.select("seq", "ref", player="target", act=pl.lit("is eliminated"), moment="seq")
    return pl.concat([votes.with_columns(act=act).drop_nulls("act").select(out.columns), out])


def _beliefs(game: Corpus, episode: Episode) -> pl.DataFrame:
    """A player who was last asked in an earlier round starts from that answer."""
    died = lifetimes(game).select("player", "died_seq")
    end = died.filter(player=episode["target"])["died_seq"].max()
    readings = top_suspects(game).filter(
        pl.col("round") <= episode["round"], (pl.col("seq") < pl.lit(end, schema.INTEGER)).fill_null(True)
    )
    readings = readings.with_columns(holds=pl.col("suspect").eq_missing(episode["target"]))
    now, holds = pl.col("round") == episode["round"], pl.col("holds")
    readings = readings.filter(now.any().over("player"))
    readings = readings.filter(now | now.shift(-1).over("player"))
    first, held = pl.col("player").is_first_distinct(), holds.shift().over("player")
    act = (
        pl.when(first)
        .then(pl.when(holds).then(pl.lit("already suspects")))
        .when(holds != held)
        .then(pl.when(holds).then(pl.lit("turns to suspect")).otherwise(pl.lit("stops suspecting")))
    )
    moment = pl.when(now).then(pl.col("seq") + 0.5).otherwise(-1)
    return readings.with_columns(act=act, moment=moment).drop_nulls("act")


def _sides(game: Corpus, episode: Episode) -> pl.DataFrame:
    """A debate is one question, over all its rounds."""
    votes = _timed_votes(game).with_columns(revised=is_revised_answer())
    start = votes.filter(seq=episode["seq"]).row(0, named=True)
    votes = votes.filter("revised") if start["revised"] else votes.filter(ballot=start["ballot"], about=start["about"])
    same = pl.col("option") == start["option"]
    return votes.with_columns(act=pl.when(same).then(pl.lit("takes this side")).otherwise(pl.lit("takes another")))
