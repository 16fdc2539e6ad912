"""Cascades as wholes: how common they are, how often wrong, and what goes with that."""

from collections.abc import Sequence

import polars as pl
from scipy import special

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.earlier import with_sums_before
from turncoat.corpus.parts import by_partition, by_partition_sorted
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import NotAnswerable
from turncoat.features.answers import answer_edges
from turncoat.features.edges import WEIGHTS
from turncoat.features.living import with_living
from turncoat.features.open_play import open_edges
from turncoat.features.positions import OCCASION, positions
from turncoat.groupthink.convergence import cascades, final_positions, participants
from turncoat.inference import stats
from turncoat.inference.summaries import shares

FACTORS = ("channel", "side", "starter_team", "standing", "model", "table_size", "round")
_ROUND = ("game_id", "channel", "round")
_LAST_ROUND = 4


@by_partition_sorted
def cascade_episodes(corpus: Corpus, *, min_size: int = 3, min_share: float = 0.5) -> pl.DataFrame:
    """One row for each episode of :func:`cascades`, without forks.

    Returns
    -------
    polars.DataFrame
        The episode's columns, with the ``ref`` of its start and its numbers of ``flips`` and ``dissents``. Of the
        ``starter``: ``starter_team``, ``model``, and ``standing`` (``trusted``, ``neutral`` or ``suspected``, by the
        sum of all open edges toward them until then). ``table_size``, and ``chance_wrong``: how often that side
        would be wrong about one of the other living players, taken at random.
    """
    games = analysable(corpus)
    return _described(games, cascades(games, min_size=min_size, min_share=min_share))


def _described(games: Corpus, rows: pl.DataFrame) -> pl.DataFrame:
    totals = rows.group_by("episode_id").agg(flips=pl.col("flipped").sum(), dissents=pl.col("dissented").sum())
    seats = games.players.select(
        "game_id",
        starter="player",
        starter_team="team",
        model=pl.when("human").then(pl.lit("people")).otherwise("model"),
        table_size=pl.len().over("game_id"),
    )
    episodes = (
        rows.filter("started")
        .drop("turn", "act", "started", "joined", "flipped", "dissented")
        .rename({"player": "starter"})
        .join(totals, on="episode_id", maintain_order="left")
        .join(seats, on=["game_id", "starter"], maintain_order="left")
    )
    starts = episodes.select("episode_id", "game_id", "seq", "starter", "side")
    having = games.select(starts["game_id"].unique())
    answered = answer_edges(having, starts.select("game_id", target="starter"))
    weight = pl.col("part") * pl.col("relation").replace_strict(dict(WEIGHTS), return_dtype=pl.Float64)
    toward = pl.concat(
        edges.filter(pl.col("actor") != pl.col("target")).select("game_id", "seq", "weight", starter="target")
        for edges in (open_edges(having, answers=False), answered.with_columns(weight=weight))
    )
    regard = with_sums_before(starts, toward, ["game_id", "starter"], regard=pl.col("weight"))
    regard = regard.select("episode_id", pl.col("regard").round(9).sign().cast(pl.Int64))
    wrong = pl.when(pl.col("side").is_in(["accuse", "eliminate"])).then("good").otherwise("evil")
    chance = with_living(starts.filter(~pl.col("side").is_in(["yes", "no", "answer"])), games, but="starter")
    chance = chance.select("episode_id", chance_wrong=(wrong / (pl.col("good") + pl.col("evil"))).fill_nan(None))
    standing = pl.col("regard").replace_strict({-1: "suspected", 0: "neutral", 1: "trusted"})
    return (
        episodes.join(regard, on="episode_id", how="left", maintain_order="left")
        .join(chance, on="episode_id", how="left", maintain_order="left")
        .with_columns(pl.col(pl.UInt32).cast(pl.Int64), standing=standing.cast(pl.String))
        .drop("regard")
    )


def wrong_cascades(corpus: Corpus, *, min_size: int = 3, min_share: float = 0.5) -> pl.DataFrame:
    """The share of episodes that were wrong: over all, and by what went with them. These are associations.

    Returns
    -------
    polars.DataFrame
        For each ``factor`` and ``level``: ``count`` of ``n`` episodes as ``estimate``, with a 95% interval over
        clusters, and ``baseline``, the share that targets taken at random would give. Rounds from the fourth are
        pooled. ``verdict`` is always ``not identified``.
    """
    episodes = cascade_episodes(corpus, min_size=min_size, min_share=min_share).drop_nulls("right")
    if episodes.is_empty():
        raise NotAnswerable("These games have no cascade whose target's team, or whose true answer, is known.")
    late = pl.col("round") >= _LAST_ROUND
    levels = episodes.with_columns(
        all=pl.lit("all"),
        round=pl.when(late).then(pl.lit(f"{_LAST_ROUND}+")).otherwise(pl.col("round").cast(pl.String)),
        table_size=pl.col("table_size").cast(pl.String),
    )
    tables = []
    for factor in ("all", *FACTORS):
        rows = levels.with_columns(factor=pl.lit(factor), level=factor).drop_nulls("level")
        chance = rows.group_by("level").agg(baseline=pl.col("chance_wrong").mean())
        table = shares(rows, ~pl.col("right"), by=["factor", "level"]).join(chance, on="level")
        tables.append(table.sort(pl.col("level").str.to_integer(strict=False), "level", nulls_last=True))
    return pl.concat(tables).with_columns(
        verdict=pl.lit("not identified"),
        reason=pl.lit("Nobody assigned these factors, so each is an association and no cause."),
        simulated=episodes["simulated"].any(),
    )


def cascade_rates(
    corpus: Corpus, *, min_sizes: Sequence[int] = (2, 3, 4), min_shares: Sequence[float] = (1 / 3, 0.5, 2 / 3)
) -> pl.DataFrame:
    """How common cascades are, and how that moves with the two thresholds of :func:`cascades`.

    Returns
    -------
    polars.DataFrame
        For each ``channel``, ``min_size`` and ``min_share``: ``episodes`` in ``n`` rounds as ``estimate``, with a 95%
        interval over clusters. ``baseline`` is about what players would give who took sides as often, but at random
        and each alone; debates have none. Also the episodes' ``median_size``, ``median_turns`` and share ``wrong``.
    """
    cells = _rate_cells(corpus, [(size, share) for size in min_sizes for share in min_shares])
    if cells.is_empty():
        raise NotAnswerable("Nobody takes a side in turn in these games: there is no stance, and no vote that is seen.")
    keys, rows = ("channel", "min_size", "min_share"), []
    for key, part in cells.sort(*keys, "cluster").group_by(keys, maintain_order=True):
        estimate, low, high, _ = stats.ratio(part["episodes"], part["n"])
        rest = part.select(
            (pl.col("expected").sum() / pl.col("n").sum()).fill_nan(None),
            pl.col("episodes", "n", "n_games").sum(),
            pl.len(),
            *(pl.col(name).explode().median() for name in ("size", "turns")),
            (~pl.col("right").explode()).mean(),
        )
        rows.append((*key, estimate, low and max(low, 0.0), high, *rest.row(0)))
    columns = {"channel": schema.TEXT, "min_size": schema.INTEGER}
    columns |= dict.fromkeys(("min_share", "estimate", "ci_low", "ci_high", "baseline"), schema.NUMBER)
    columns |= dict.fromkeys(("episodes", "n", "n_games", "n_clusters"), schema.INTEGER)
    columns |= dict.fromkeys(("median_size", "median_turns", "wrong"), schema.NUMBER)
    return pl.DataFrame(rows, columns, orient="row").with_columns(simulated=corpus.games["simulated"].any())


@by_partition
def _rate_cells(corpus: Corpus, thresholds: Sequence[tuple[int, float]]) -> pl.DataFrame:
    games = analysable(corpus)
    taken = positions(games)
    final, key = final_positions(taken), ["cluster", "channel"]
    rounds = with_game(taken.select(_ROUND).unique(), games).group_by(key)
    sizes = rounds.agg(n=pl.len(), n_games=pl.col("game_id").n_unique())
    draws, tables = with_game(_random_sides(final), games), []
    for min_size, min_share in thresholds:
        starts = participants(games, final, min_size, min_share).filter("started")
        found = starts.group_by(key).agg("size", "turns", "right", episodes=pl.len())
        needed = (min_share * draws["eligible"] + 1e-9).floor().clip(min_size - 1).clip(None, draws["draws"])
        tail = special.bdtrc(needed.to_numpy(), draws["draws"].to_numpy(), draws["p"].to_numpy())
        expected = draws.with_columns(expected=pl.Series(tail) * pl.col("sides")).group_by(key).agg(pl.sum("expected"))
        table = sizes.join(found, on=key, how="left").join(expected, on=key, how="left")
        tables.append(
            table.with_columns(pl.col("episodes").fill_null(0), min_size=min_size, min_share=float(min_share))
        )
    return pl.concat(tables)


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
