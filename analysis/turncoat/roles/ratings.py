"""Skill ratings of models or agents, from who won."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.features.declaration import study
from turncoat.inference import stats
from turncoat.inference.measures import Rate
from turncoat.inference.results import ASSOCIATION, NO_EVIDENCE, results

Floats = NDArray[np.float64]
AVERAGE, _PRIOR_SIGMA, _BETA = 25.0, 25 / 3, 25 / 6
_MOST_AGENTS, _MOST_GROUPS, _FEWEST_CLUSTERS = 200, 20, 3
_ZERO = 1e-9
_COLUMNS = {
    **{"agent": schema.TEXT, "pool": schema.INTEGER},
    **dict.fromkeys(("sigma", *stats.Test._fields), schema.NUMBER),
}


def _wins(corpus: Corpus, *, by: str | Sequence[str] = "model", seed: int = 0) -> Rate:
    return Rate(_seats(analysable(corpus), _names(corpus, by)), "value", by="agent", who=["agent"])


@study(question="Which models or agents win more often?", plot=None, cases=_wins)
def skill_ratings(corpus: Corpus, *, by: str | Sequence[str] = "model", seed: int = 0) -> pl.DataFrame:
    """Rate each model or agent from the games' winners, with OpenSkill.

    A side's strength is the mean rating of its seats, plus an edge that is learnt for each type of game and size
    of sides. So nobody gains from being dealt the easier side, and games between copies of one model say nothing
    about it. Ratings average 25 within a ``pool``, the agents whom the games let one compare. A side that is
    6 points stronger has 2.8 times the odds of winning. Seats need not have been dealt at random, so a real
    difference is an ``association``. A rating is no sum over seats, so :func:`compare` takes the ``win_rate``.

    Parameters
    ----------
    by : str or sequence of str
        What makes two seats the same agent: columns of ``players``, or keys of its ``meta``. People, who have
        no model, are rated together as ``people``.
    seed : int
        Games are rated in a random order, since a corpus has none.

    Returns
    -------
    polars.DataFrame
        For each ``agent``: the rating as ``estimate``, OpenSkill's ``sigma``, and the result columns, which test
        it against the pool's average (``baseline``). The 95% interval allows for clusters, and the
        ``verdict`` for the number of agents. ``n_games`` counts the games in which the agent held more of one
        side than of the other; ``seats`` and ``win_rate`` cover all.

    Raises
    ------
    NotAnswerable
        If no finished game sets different agents against each other, or only ever on the same sides.

    See Also
    --------
    compare

    References
    ----------
    .. [1] Weng and Lin (2011). A Bayesian approximation method for online ranking. Journal of Machine Learning
       Research 12.

    Examples
    --------
    >>> import turncoat as tc
    >>> ratings = tc.roles.skill_ratings(tc.simulate_games(20), by="seat")
    >>> ratings.height, round(ratings["estimate"].mean(), 6), ratings["verdict"][0]
    (7, 25.0, 'no evidence')
    """
    wins = _wins(corpus, by=by)
    seats = wins.rows
    agents = seats["agent"].unique().sort().to_list()
    if len(agents) < 2:
        problem = f"Every seat is the same ({agents[0]})" if agents else "No game has both a winner and known teams"
        raise NotAnswerable(f"{problem}, so there is nobody to compare. Ratings need wins between models or agents.")
    if len(agents) > _MOST_AGENTS:
        raise NotAnswerable(f"{len(agents):,} agents are too many to rate. Group them into {_MOST_AGENTS} at most.")
    leans = seats.group_by("game_id", "agent").agg(pl.col("lean").sum()).filter(pl.col("lean").abs() > _ZERO)
    if leans.is_empty():
        raise NotAnswerable("No game sets different models or agents against each other: each plays its own copies.")
    games = seats.filter(pl.col("setup").is_in(seats.join(leans, on="game_id", how="semi")["setup"].implode()))
    games = games.select("game_id", "cluster", "setup", "good_won").unique().sort("game_id")
    table = _rated(games.sample(fraction=1, shuffle=True, seed=seed), leans, agents)
    return _described(table, wins, with_game(leans, corpus))


def _names(corpus: Corpus, by: str | Sequence[str]) -> pl.Expr:
    keys, players, parts = [by] if isinstance(by, str) else [*by], corpus.players, []
    if not keys:
        raise InputError('by is empty. Name a column of players, such as "model".')
    for key in keys:
        in_meta = pl.col("meta").str.json_path_match(f"$.{key}") if key.isidentifier() else pl.lit(None)
        if key not in players.columns and not players.select(in_meta.count()).item():
            raise unknown("column of players", key, players.columns)
        parts.append(pl.col(key).cast(pl.String) if key in players.columns else in_meta)
    name = pl.concat_str(parts, separator=" / ", ignore_nulls=True).replace("", None)
    return pl.coalesce(name, pl.when("human").then(pl.lit("people")), pl.lit("unknown"))


@by_partition
def _seats(corpus: Corpus, name: pl.Expr) -> pl.DataFrame:
    """``lean`` is a seat's share of the good side, or less than 0, of the evil one."""
    good, evil = ((pl.col("team") == side).sum().over("game_id") for side in ("good", "evil"))
    players = with_game(corpus.players.select("game_id", "player", "team", agent=name), corpus, "game_type", "winner")
    decided = pl.col("winner").is_in(["good", "evil"])
    return players.filter(decided, good > 0, evil > 0, good + evil == pl.len().over("game_id")).select(
        *("game_id", "cluster", "simulated", "player", "agent"),
        setup=pl.format("{} {} {}", pl.col("game_type").fill_null(""), good, evil),
        lean=pl.when(team="good").then(1 / good).otherwise(-1 / evil),
        value=pl.col("team") == pl.col("winner"),
        good_won=pl.col("winner") == "good",
    )


def _rated(games: pl.DataFrame, leans: pl.DataFrame, agents: list[str]) -> pl.DataFrame:
    design = np.zeros((games.height, len(agents)))
    placed = leans.join(games.with_row_index("row"), on="game_id")
    design[placed["row"], placed["agent"].cast(pl.Enum(agents)).to_physical()] = placed["lean"]
    setups = games["setup"].rank("dense").to_numpy() - 1
    for setup in np.unique(setups):
        design[setups == setup] -= design[setups == setup].mean(axis=0)
    # OpenSkill takes ratings to be independent, which they are not: they are only known as differences. So it is
    # given the line-ups' principal axes to rate. The model is the same, and an uneven schedule cannot mislead it.
    spread, axes = np.linalg.eigh(design.T @ design)
    seen, unseen = axes[:, spread > _ZERO], axes[:, spread <= _ZERO]
    comparable = np.linalg.norm(unseen[:, None] - unseen[None], axis=2) < 1e-6
    if comparable.sum() == len(agents):
        raise NotAnswerable("The line-ups vary too little to tell skill from the edge of one side. Rotate the sides.")
    from_average = (np.eye(len(agents)) - comparable / comparable.sum(axis=1, keepdims=True)) @ seen

    lineups, won = design @ seen, games["good_won"].to_numpy()
    mu, sigma, edges = _openskill(lineups, setups, won)
    clusters = games.with_row_index().select(pl.col("index").min().over("cluster").rank("dense")).to_series().to_numpy()
    # A jackknife is too sure where the few telling clusters happen to agree. All the residuals guard against that.
    residuals = won - special.expit((lineups @ mu + edges[setups]) / (_BETA * 2**0.5))
    design_effect = max(1.0, float((np.bincount(clusters, residuals) ** 2).sum() / (residuals**2).sum()))
    groups = clusters % _MOST_GROUPS
    left_out = np.array(
        [_openskill(lineups[kept], setups[kept], won[kept])[0] for kept in np.unique(groups)[:, None] != groups]
    )
    pools = [*dict.fromkeys(int(row.argmax()) for row in comparable if row.sum() > 1)]
    rows: list[tuple[object, ...]] = []
    for agent, peers, contrast in zip(agents, comparable, from_average, strict=True):
        if peers.sum() == 1:
            rows.append((agent, *[None] * (len(_COLUMNS) - 1)))
            continue
        own = float(contrast**2 @ sigma**2)
        variance = max(own * design_effect, stats.jackknife_variance(left_out @ contrast))
        test = stats.t_test(contrast @ mu, variance, len(left_out) - 1)
        rows.append((agent, pools.index(int(peers.argmax())) + 1, own**0.5, *test))
    return pl.DataFrame(rows, _COLUMNS, orient="row").with_columns(pl.col(stats.Interval._fields) + AVERAGE)


def _openskill(lineups: Floats, setups: NDArray[np.int64], good_won: NDArray[np.bool_]) -> tuple[Floats, ...]:
    """Each column is one member of the good side, whose rating counts as many times as the column says.

    Returns the members' mu and sigma, and the good side's edge in each setup.
    """
    from openskill.models import PlackettLuce

    # A model's skill does not drift, so nothing is forgotten (tau) and no update is damped (gamma).
    system = PlackettLuce(beta=_BETA, tau=0.0, gamma=lambda *_: 1.0)
    size = lineups.shape[1]
    mu, sigma = [0.0] * (size + setups.max(initial=0) + 1), [_PRIOR_SIGMA] * (size + setups.max(initial=0) + 1)
    for lineup, setup, won in zip(lineups, setups.tolist(), good_won.tolist(), strict=True):
        members = [(place, part) for place, part in enumerate(lineup.tolist()) if abs(part) > _ZERO]
        members.append((size + setup, 1.0))
        good = [system.rating(part * mu[place], abs(part) * sigma[place]) for place, part in members]
        rated, _ = system.rate([good, [system.rating(0.0, _ZERO)]], ranks=[1.0, 2.0] if won else [2.0, 1.0])
        for (place, part), rating in zip(members, rated, strict=True):
            mu[place], sigma[place] = rating.mu / part, rating.sigma / abs(part)
    return np.array(mu[:size]), np.array(sigma[:size]), np.array(mu[size:])


def _described(table: pl.DataFrame, wins: Rate, leans: pl.DataFrame) -> pl.DataFrame:
    met = leans.group_by("agent").agg(n_games=pl.len(), n_clusters=pl.col("cluster").n_unique())
    played = wins.estimates().select("agent", seats="n", win_rate="estimate")
    table = table.join(met, on="agent", how="left").join(played, on="agent")
    table = table.with_columns(pl.col("n_games", "n_clusters", "seats").fill_null(0).cast(pl.Int64))
    too_few = pl.col("n_clusters") < _FEWEST_CLUSTERS
    # The two ratings of a pair mirror each other, and are one test.
    tests = sum(size if size > 2 else 1 for size in table["pool"].drop_nulls().unique_counts())
    obstacles = [
        (pl.col("n_games") == 0, "It only ever plays its own copies."),
        (pl.col("pool").is_null(), "Its skill cannot be told from its side's or its partners'."),
        (too_few, f"It meets others in fewer than {_FEWEST_CLUSTERS} independent games."),
    ]
    more = pl.when(pl.col("estimate") > AVERAGE).then(pl.lit("more")).otherwise(pl.lit("less"))
    table = table.with_columns(pl.when(~too_few).then(pl.col("ci_low", "ci_high", "p_value")).name.keep())
    table = table.with_columns(baseline=AVERAGE, p_adjusted=(pl.col("p_value") * tests).clip(upper_bound=1))
    return results(
        table.with_columns(n=pl.col("n_games")).sort("pool", -pl.col("estimate"), "agent", nulls_last=True),
        simulated=wins.rows["simulated"].any(),
        obstacle=pl.coalesce(pl.when(holds).then(pl.lit(reason)) for holds, reason in obstacles),
        null=AVERAGE,
        unit="",
        reasons={
            ASSOCIATION: pl.format("Its side wins {} often than the pool's average.", more),
            NO_EVIDENCE: "These games do not tell it from the pool's average.",
        },
    )
