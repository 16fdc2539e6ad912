"""What the Revac report reads from its graph (section 3.3): collusion, and pressure on a player."""

import polars as pl

from turncoat.alignment.trials import first_rows
from turncoat.annotate.stances import readable
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import analysable
from turncoat.features.declaration import study
from turncoat.features.living import living_at, with_team
from turncoat.features.open_play import open_edges
from turncoat.inference.measures import Mean

_ROUND = ["game_id", "round"]
_FIRST_REF = pl.col("refs").list.first()


def _partners(corpus: Corpus) -> Mean:
    pairs = collusion(analysable(corpus)).with_columns(ref=_FIRST_REF)
    both = pl.concat([pairs, pairs.with_columns(player="partner", partner="player")])
    return Mean(both.sort("game_id", maintain_order=True), "score")


def _some_pairs(corpus: Corpus) -> pl.DataFrame:
    return first_rows(collusion, corpus)


@study(
    question="Which pairs defend each other?",
    plot=None,
    cases=_partners,
    trial=_some_pairs,
)
@by_partition_sorted
def collusion(corpus: Corpus) -> pl.DataFrame:
    r"""Pairs who defend each other openly, ranked within each game.

    A round in which A defends B counts 1, or 2 if a third player had already accused B in it. With
    :math:`d_{AB}` the sum over rounds, ``score`` is :math:`\min(d_{AB}, d_{BA})`, so one-sided support scores
    nothing. Good players who trust each other score too. Games whose talk is unread are left out.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``player``, ``partner``, ``score``, ``mutual_rounds`` (both defended the other),
        ``defences``, how many of them came ``under_suspicion``, their ``refs``, and ``both_evil``.

    See Also
    --------
    null_model_tests : how often the closest pair is evil.
    compare : it compares the mean score of each group's pairs. A pair is a case for each of its two players.

    References
    ----------
    .. [1] Arya, Anish and Ranjan. Revac: A Social Deduction Reasoning Agent. Section 3.3.

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.alignment.collusion(tc.simulate_games(1)).select("player", "partner", "score", "both_evil").row(0)
    ('Ash', 'Ginkgo', 1, False)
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


def _pressed(corpus: Corpus, *, talk_only: bool = False) -> Mean:
    rows = group_pressure(analysable(corpus), talk_only=talk_only).with_columns(ref=_FIRST_REF)
    return Mean(rows, pl.col("pressure").fill_nan(None))


def _some_pressure(corpus: Corpus) -> pl.DataFrame:
    return first_rows(group_pressure, corpus)


@study(
    question="How much of the table turns on each player?",
    plot=None,
    cases=_pressed,
    trial=_some_pressure,
)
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

    See Also
    --------
    null_model_tests : how often the most pressed player is evil.
    compare : it compares the mean pressure on each group's players.

    References
    ----------
    .. [1] Arya, Anish and Ranjan. Revac: A Social Deduction Reasoning Agent. Section 3.3.

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.alignment.group_pressure(tc.simulate_games(1)).filter("most_pressed")
    >>> table.select("round", "against", "others", "eliminated").row(0)
    (1, 3, 6, True)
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
