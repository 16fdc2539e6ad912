"""Holds the observer to account: its calibration, what each source adds, and the players' own beliefs."""

from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import analysable
from turncoat.errors import InputError, NotAnswerable
from turncoat.features.beliefs import private_suspicions
from turncoat.features.declaration import study
from turncoat.inference import stats
from turncoat.inference.measures import Measure, Rate
from turncoat.inference.results import SIZES, results
from turncoat.roles.decks import PLAIN_ROLE, places
from turncoat.roles.observer import by_round, countable_games, rough_guess
from turncoat.roles.scoring import decided, with_truth
from turncoat.roles.training import weights_for

_EDGES = (0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
_JUDGES = {"players": "believed_evil", "observer, before the round": "before", "observer, after the round": "after"}
_GAMES_TRIED = 10


def _holders(corpus: Corpus, predicted: Any = None) -> Rate:
    rows = with_truth(corpus, predicted).drop_nulls("truth")
    long = pl.concat(
        rows.select(
            *("game_id", "cluster", "simulated", "player", "round"),
            role=pl.lit(role),
            p=f"p_{role}",
            value=pl.col("truth") == role,
        )
        for role in ("evil", "merlin")
        if role in rows["truth"] or role == "evil"
    ).drop_nulls("p")
    if long.is_empty():
        raise InputError("Calibration needs probabilities: a column p_evil.")
    long = long.with_columns(band=pl.sum_horizontal(pl.col("p") >= edge for edge in _EDGES).cast(pl.Int64))
    return Rate(long, "value", by=["role", "band"])


@study(
    question="Are players who are given a 70% chance of being evil indeed evil 70% of the time?",
    plot="role_calibration",
    title="calibration of role inference",
    cases=_holders,
    trial=lambda corpus: with_truth(corpus, rough_guess(corpus)),
)
def calibration(corpus: Corpus, predicted: Any = None) -> pl.DataFrame:
    """Are players given a 70% chance of being evil indeed evil 70% of the time? Every round counts.

    Of the n players whose probability lies in a band, k hold the role. Calibrated probabilities have the mean
    :math:`k / n`. The bands meet at 0.1, 0.2, 0.35, 0.5, 0.7 and 0.9.

    Parameters
    ----------
    predicted : polars or pandas frame, optional
        Probabilities, by default those of ``infer(corpus)``.

    Returns
    -------
    polars.DataFrame
        For each ``role`` (``evil``, ``merlin``) and ``band`` of probabilities: their mean as ``baseline``, and the
        share of players who hold the role as ``estimate``, with a 95% interval over clusters.

    See Also
    --------
    detection_scores

    References
    ----------
    .. [1] DeGroot and Fienberg (1983). The comparison and evaluation of forecasters. The Statistician 32(1/2).

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> corpus = tc.simulate_games(3)
    >>> even = corpus.players.select("game_id", "player", p_evil=2 / 7)
    >>> tc.roles.calibration(corpus, even).select(pl.col("estimate", "baseline").round(3)).row(0)
    (0.286, 0.286)
    """
    rate = _holders(corpus, predicted)
    means = rate.rows.group_by(rate.by).agg(baseline=pl.col("p").mean().round(10))
    table = rate.estimates().join(means, on=rate.by, maintain_order="left")
    return results(table, simulated=rate.rows["simulated"].any())


def evil_found_beyond(corpus: Corpus, predicted: Any, other: Any) -> stats.Test:
    """How much more of the evil team, over all rounds, one set of predictions names than another, paired by cluster.

    Both name as many players as are evil, so where no team is shown this is their difference in F1.
    """
    found = (pl.col("predicted") == "evil").sum().cast(pl.Int64)
    first, second = (
        decided(corpus, table).filter(truth="evil").group_by("cluster").agg(found=found, n=pl.len())
        for table in (predicted, other)
    )
    both = first.join(second, on="cluster").sort("cluster")
    return stats.ratio(both["found"] - both["found_right"], both["n"])


class _BalancedAccuracy(Measure):
    """The mean of the accuracy on evil players and that on good ones."""

    unit = "%"
    sums = ("n", "right", "evil", "evil_found")

    def estimates(self) -> pl.DataFrame:
        rows = [key | _test(self.jackknife(cells))._asdict() | self.sizes(cells) for key, cells in self.groups()]
        return pl.DataFrame(rows, {"judge": schema.TEXT} | dict.fromkeys(stats.Interval._fields, schema.NUMBER) | SIZES)

    def jackknife(self, cells: pl.DataFrame) -> stats.Jackknife:
        sums = cells.group_by("cluster").agg(pl.sum(*self.sums)).sort("cluster").drop("cluster").cast(pl.Float64)
        n, right, evil, found = map(pl.col, self.sums)
        accuracy = (found / evil + (right - found) / (n - evil)) / 2
        left_out = sums.select(pl.all().sum() - pl.all()).select(accuracy).to_series().to_numpy()
        return stats.Jackknife(sums.sum().select(accuracy.fill_nan(None)).item(), left_out, sums["n"].to_numpy())


def _test(fit: stats.Jackknife) -> stats.Test:
    assert fit.estimate is not None and fit.left_out is not None
    return stats.t_test(fit.estimate, stats.jackknife_variance(fit.left_out), len(fit.left_out) - 1)


def _judgements(corpus: Corpus, train: Corpus | str | None = None, *, trial: bool = False) -> _BalancedAccuracy:
    rows = _beside_observer(corpus, train, trial)
    if rows["evil"].n_unique() < 2:
        raise NotAnswerable("After the first round, the beliefs do not cover both evil and good players.")
    judged = pl.concat(
        rows.select(
            *("game_id", "cluster", "simulated", "player", "ref", "round", "about", "evil"),
            judge=pl.lit(judge),
            n=1,
            right=pl.col(call) == pl.col("evil"),
            evil_found=pl.col(call) & pl.col("evil"),
        )
        for judge, call in _JUDGES.items()
    )
    return _BalancedAccuracy(judged, by="judge")


@study(
    question="Do the players' private beliefs tell evil from good better than the observer does?",
    title="beliefs against the observer",
    cases=_judgements,
    trial=lambda corpus: _judgements(corpus, "shipped", trial=True).rows,
)
def belief_accuracy(corpus: Corpus, train: Corpus | str | None = None) -> pl.DataFrame:
    """Who tells evil from good better: good players, by their private beliefs, or the observer in their seats?

    The balanced accuracy is :math:`(a_e + a_g) / 2`, from the shares of evil and of good players judged rightly.

    It takes each good player's last belief about each other player in a round. Merlin's are left out, as are those
    that name no side or concern a team already shown. A belief is formed during its round, so the observer is given
    that player's view both before and after it, and a game's first round is left out. Players choose whom to judge,
    which favours them. For MafiaScope's beliefs, load it with ``probes=True``.

    Returns
    -------
    polars.DataFrame
        For each ``judge``, the balanced accuracy as ``estimate`` (chance is 0.5), with a 95% interval over clusters;
        and its paired ``difference`` from the players, with an uncorrected ``p_value``. A case's ``player`` is the
        one who believes.

    See Also
    --------
    detection_scores : the observer from public play alone.

    References
    ----------
    .. [1] Brodersen, Ong, Stephan and Buhmann (2010). The balanced accuracy and its posterior distribution. ICPR.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> from turncoat import schema
    >>> games = tc.simulate_games(5, seed=2)
    >>> truth = games.players.select("game_id", about="player", value="role", kind=pl.lit("role"), round=2, seq=0)
    >>> known = schema.conform("beliefs", games.players.select("game_id", "player").join(truth, on="game_id"))
    >>> corpus = tc.Corpus({name: getattr(games, name) for name in schema.OWN_TABLES} | {"beliefs": known})
    >>> tc.roles.belief_accuracy(corpus, "shipped").select("judge", "estimate").row(0)
    ('players', 1.0)
    """
    measure = _judgements(corpus, train)
    fits = [measure.jackknife(measure.rows.filter(judge=judge)) for judge in _JUDGES]
    players = fits[0]
    gaps = [
        _test(fit._replace(estimate=fit.estimate - players.estimate, left_out=fit.left_out - players.left_out))  # type: ignore[operator]
        for fit in fits
    ]
    numbers = dict.fromkeys(("difference", "difference_low", "difference_high", "p_value"), schema.NUMBER)
    table = pl.DataFrame({"judge": [*_JUDGES]}).join(measure.estimates(), on="judge", maintain_order="left")
    table = table.with_columns(baseline=0.5).hstack(pl.DataFrame(gaps, numbers, orient="row"))
    simulated = measure.rows["simulated"].any()
    tested = results(
        table[1:],
        simulated=simulated,
        in_family=False,
        bounds=("difference_low", "difference_high"),
        measures=pl.format("The lead of the {},", "judge"),
    )
    return pl.concat([results(table[:1].drop("p_value"), simulated=simulated).select(tested.columns), tested])


def _beside_observer(corpus: Corpus, train: Corpus | str | None, trial: bool) -> pl.DataFrame:
    """Each belief, with the observer's calls from that seat. A ``trial`` takes a few games, and reads no talk."""
    games, seat = analysable(corpus), ["game_id", "player"]
    believers = places(games).filter(PLAIN_ROLE.ne_missing("merlin"), team="good").select(*seat, "place")
    beliefs = (
        private_suspicions(games)
        .sort("seq", maintain_order=True)
        .unique([*seat, "round", "about"], keep="last")
        .join(believers, on=seat)
    )
    if beliefs.is_empty():
        raise NotAnswerable("These games record no good player's private beliefs about roles.")
    believing = games.select(beliefs["game_id"].unique().sort().head(_GAMES_TRIED if trial else beliefs.height))
    source = "state" if trial else "both"
    fitted = weights_for(corpus, countable_games(believing, None, source, None), train, source, None)
    parts = []
    for own in beliefs.join(fitted.games, on="game_id", how="semi").partition_by("place"):
        viewers = dict(own.select(seat).unique().iter_rows())
        viewed = games.select(viewers)
        calls = decided(viewed, by_round(viewed, fitted, viewers, source)).sort("game_id", "round")
        calls = calls.with_columns(after=pl.col("predicted") == "evil").select(
            *("game_id", "round", "cluster", "simulated", "after"),
            about="player",
            before=pl.col("after").shift().over(seat),
            evil=pl.col("truth") == "evil",
        )
        parts.append(own.join(calls.drop_nulls("before"), on=["game_id", "round", "about"]))
    return pl.concat(parts).sort("game_id", "round", "player", "about")
