"""What the Revac report reads from its graph (section 3.3): collusion, and pressure on a player."""

import polars as pl

from turncoat.annotate.stances import readable
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.features.living import living_at, with_team
from turncoat.features.open_play import open_edges

_ROUND = ["game_id", "round"]


@by_partition_sorted
def collusion(corpus: Corpus) -> pl.DataFrame:
    r"""Pairs who defend each other openly, ranked within each game.

    A round in which A defends B counts 1, or 2 if a third player had already accused B in it. With
    :math:`d_{AB}` the sum over rounds, ``score`` is :math:`\min(d_{AB}, d_{BA})`, so one-sided support scores
    nothing. Good players who trust each other score too: :func:`alignment_tests` tells how often it finds evil.
    Games whose talk is unread are left out.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``player``, ``partner``, ``score``, ``mutual_rounds`` (both defended the other),
        ``defences``, how many of them came ``under_suspicion``, their ``refs``, and ``both_evil``.
    """
    games = readable(corpus)
    edges = open_edges(games, talk_only=True)
    # Of a player's first two accusers, one at least is not the defender.
    accusations = (
        edges.filter(relation="accuse")
        .group_by(*_ROUND, "target", accuser="actor")
        .agg(accused_at=pl.col("seq").min())
        .filter(pl.col("accused_at").rank("ordinal").over(*_ROUND, "target") <= 2)
    )
    by_another = (pl.col("accuser") != pl.col("actor")) & (pl.col("accused_at") < pl.col("seq"))
    defences = (
        edges.filter(relation="defend")
        .join(accusations, on=[*_ROUND, "target"], how="left")
        .group_by(*_ROUND, "seq", "ref", "actor", "target")
        .agg(under_suspicion=by_another.any())
        .with_columns(player=pl.min_horizontal("actor", "target"), partner=pl.max_horizontal("actor", "target"))
        .sort("game_id", "seq")
    )

    def strength(defender: str) -> pl.Expr:
        own = pl.col("actor") == pl.col(defender)
        return pl.col("round").filter(own).n_unique() + pl.col("round").filter(own, "under_suspicion").n_unique()

    mutual = pl.col("actor").n_unique().over(*_ROUND, "player", "partner") == 2
    pairs = (
        defences.with_columns(mutual=mutual)
        .group_by("game_id", "player", "partner")
        .agg(
            score=pl.min_horizontal(strength("player"), strength("partner")).cast(pl.Int64),
            mutual_rounds=pl.col("round").filter("mutual").n_unique().cast(pl.Int64),
            defences=pl.len().cast(pl.Int64),
            under_suspicion=pl.col("under_suspicion").sum().cast(pl.Int64),
            refs="ref",
        )
        .filter(pl.col("score") > 0)
    )
    both_evil = (pl.col("player_team") == "evil") & (pl.col("partner_team") == "evil")
    pairs = with_team(pairs, games, "player", "partner").with_columns(both_evil=both_evil)
    return pairs.drop("player_team", "partner_team").sort("game_id", -pl.col("score"), "player", "partner")


@by_partition_sorted
def group_pressure(corpus: Corpus, *, talk_only: bool = False) -> pl.DataFrame:
    """How much of the table turns on each living player in each round, and whether that player is innocent.

    Another player is ``against`` if their open edges toward the player sum to less than 0 in the round. Games
    whose talk is unread are left out.

    Parameters
    ----------
    talk_only : bool
        Leave out votes, nominations and proposals.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``round``, ``player``, the numbers ``against`` and ``supporting``, ``others`` (the living, and
        the dead who still take part), ``pressure`` (against over others), ``weight`` (the sum of incoming edges),
        ``most_pressed``, ``innocent``, ``eliminated`` (by the table, in this round) and the ``refs`` of the edges.
    """
    games = readable(corpus)
    edges = open_edges(games, talk_only=talk_only).filter(pl.col("actor") != pl.col("target"))
    living = living_at(edges.group_by(_ROUND).agg(pl.col("seq").min()), games)
    present = pl.concat([living.select(*_ROUND, "player"), edges.select(*_ROUND, player="actor")])
    others = present.group_by(_ROUND).agg(others=pl.col("player").n_unique().cast(pl.Int64) - 1)
    net = pl.col("weight").sum().over(*_ROUND, "actor", "target").round(9)
    incoming = (
        edges.with_columns(net=net)
        .group_by(*_ROUND, player="target")
        .agg(
            against=pl.col("actor").filter(pl.col("net") < 0).n_unique().cast(pl.Int64),
            supporting=pl.col("actor").filter(pl.col("net") > 0).n_unique().cast(pl.Int64),
            weight=pl.col("weight").sum(),
            refs=pl.col("ref").unique(maintain_order=True),
        )
    )
    table = living.join(others, on=_ROUND).join(incoming, on=[*_ROUND, "player"], how="left")
    against, by_the_table = pl.col("against"), ~pl.col("cause").is_in(["night", "before_log", "unknown"])
    return (
        table.with_columns(pl.col("against", "supporting", "weight").fill_null(0), pl.col("refs").fill_null([]))
        .sort(*_ROUND, "seat")
        .select(
            *(*_ROUND, "player", "against", "supporting", "others"),
            (against / pl.col("others")).alias("pressure"),
            "weight",
            most_pressed=(against > 0) & (against == against.max().over(_ROUND)),
            innocent=pl.col("team") == "good",
            eliminated=((pl.col("died_round") == pl.col("round")) & by_the_table).fill_null(False),
            refs="refs",
        )
    )
