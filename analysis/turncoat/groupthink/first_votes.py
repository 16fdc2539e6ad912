"""What one vote seems to do where nobody assigned it, on the scale of an injected vote's effect."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.features import needs
from turncoat.features.ballots import QUESTION
from turncoat.features.declaration import study
from turncoat.features.living import living_at
from turncoat.features.prior_views import accusations_before, prior_views
from turncoat.features.tallies import free_votes
from turncoat.inference.measures import Slope
from turncoat.inference.slopes import sums

_VOTE = ("game_id", "seq")
_KNOWN_BEFORE = ("accusers", "accused", "leans")
_SHARED = (
    "Nobody assigned the first vote. Voters who share evidence agree without copying, and adjusting takes out only "
    "the evidence that was recorded."
)


@study(
    question="How much more often do later voters name the player whom the first voter named?",
    needs=[needs.votes, needs.exact_answers],
    table=lambda slope: slope.results(obstacle=_SHARED, in_family=False).sort("design", descending=True),
)
def first_vote_agreement(corpus: Corpus) -> Slope:
    """The chance of a later vote for a player if the ballot's first vote named them, less that if it named another.

    It is the least-squares b in :math:`y = a_s + b x`, over each later vote and each other living player, where x is
    whether the first vote named that player, and y whether this one did. For ``observational``, the strata s are the
    numbers of players to choose from. For ``adjusted`` they also hold what was known before the ballot: how many had
    accused that player in the round, whether this voter had, and whether the voter leaned to them.

    It is on the scale of :func:`fork_effects`, and so shows how far agreement overstates influence. The first vote's
    target is left out as a voter, as it is there. It is always ``not identified``.

    See Also
    --------
    fork_effects, herding

    References
    ----------
    .. [1] Aral, Muchnik and Sundararajan (2009). Distinguishing influence-based contagion from homophily-driven
       diffusion in dynamic networks. Proceedings of the National Academy of Sciences 106(51).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.groupthink.first_vote_agreement(tc.simulate_games(20, imitation=0.5))
    >>> table.select("design", pl.col("estimate").round(2)).rows()
    [('observational', 0.44), ('adjusted', 0.41)]
    """
    votes = free_votes(corpus).filter(form="player").with_columns(named=pl.col("option").first().over(QUESTION))
    later = votes.filter(~pl.col("blind"), pl.col("seq") > pl.col("seq").min().over(QUESTION))
    later = later.filter(pl.col("voter") != pl.col("named")).join(prior_views(corpus, votes), on=_VOTE, how="left")
    said, candidate = accusations_before(corpus, votes), pl.col("candidate")
    accusers = said.group_by("game_id", "ballot", "candidate").len("accusers")
    pairs = (
        living_at(later.select(*_VOTE, "ref", "ballot", "voter", "option", "named", "leaning"), corpus)
        .rename({"player": "candidate"})
        .filter(candidate != pl.col("voter"))
        .join(accusers, on=accusers.columns[:-1], how="left")
        .join(said.with_columns(accused=1), on=said.columns, how="left")
        .with_columns(leans=candidate == pl.col("leaning"), candidates=pl.len().over(_VOTE))
        .with_columns(pl.col(_KNOWN_BEFORE).cast(pl.Int64).fill_null(0))
    )
    unadjusted = pairs.with_columns(pl.col(_KNOWN_BEFORE) * 0, design=pl.lit("observational"))
    strata, took = ("candidates", *_KNOWN_BEFORE), candidate == pl.col("option")
    rows = (
        pl.concat([unadjusted, pairs.with_columns(design=pl.lit("adjusted"))])
        .group_by("design", *_VOTE, "ref", *strata, player="voter")
        .agg(**sums(candidate == pl.col("named"), took))
        .sort("design", *_VOTE, *strata)
        # A vote has a row for each stratum of its candidates, and counts once.
        .with_columns(cases=1 / pl.len().over("design", *_VOTE))
    )
    slope = Slope(rows.drop("seq"), strata=strata, by="design")
    slope.identified = False
    return slope
