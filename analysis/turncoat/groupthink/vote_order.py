"""Up-or-down votes in the order cast. This describes agreement; it cannot show influence."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import NotAnswerable
from turncoat.features.declaration import study
from turncoat.inference.measures import Rate
from turncoat.inference.results import results

_BALLOT = ("game_id", "ballot")


@by_partition
def vote_sequence(corpus: Corpus) -> pl.DataFrame:
    """Every vote of the yes-or-no ballots that were cast one after another.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``ref``, ``ballot``, ``place`` (from 1), ``voter``, ``target``, ``choice``, ``automatic``, and
        ``stake``: ``nominee``, ``nominator`` (of a party, its leader) or ``other``.

    See Also
    --------
    support_by_place : the share of yes at each place.

    References
    ----------
    .. [1] Dekel and Piccione (2000). Sequential voting procedures in symmetric binary elections. Journal of
       Political Economy 108(1).

    Examples
    --------
    >>> import turncoat as tc
    >>> votes = {"game": "a", "round": 1, "speaker": ["Ann", "Bo"], "kind": "vote", "choice": ["no", "yes"], "text": ""}
    >>> tc.groupthink.vote_sequence(tc.load(pl.DataFrame(votes))).select("place", "voter", "choice").rows()
    [(1, 'Ann', 'no'), (2, 'Bo', 'yes')]
    """
    games = analysable(corpus)
    ballots = games.ballots.filter(pl.col("kind").is_in(["nomination", "motion", "party"]), order="sequential")
    nominators = games.proposals.filter(pl.col("kind").is_in(["nomination", "party"])).select(*_BALLOT, "proposer")
    votes = (
        games.votes.select(*_BALLOT, "ref", "round", "position", "voter", "target", "choice", "automatic")
        .join(ballots.select(_BALLOT), on=_BALLOT, how="semi", maintain_order="left")
        .join(nominators, on=_BALLOT, how="left", maintain_order="left")
    )
    if votes.is_empty():
        raise NotAnswerable("These games have no yes-or-no ballots that were cast one after another.")
    stake = (
        pl.when(pl.col("voter") == pl.col("target"))
        .then(pl.lit("nominee"))
        .when(pl.col("voter") == pl.col("proposer"))
        .then(pl.lit("nominator"))
        .otherwise(pl.lit("other"))
    )
    return with_game(votes.with_columns(stake=stake).drop("proposer").rename({"position": "place"}), games)


def _support(corpus: Corpus) -> Rate:
    votes = vote_sequence(corpus).filter(automatic=False, stake="other").drop_nulls("choice")
    if votes.is_empty():
        raise NotAnswerable("Nobody but nominees and nominators decides a vote in these games.")
    yes = pl.col("choice") == "yes"
    rows = votes.drop("automatic", "stake").rename({"voter": "player"}).with_columns(shuffled=yes.mean().over(_BALLOT))
    return Rate(rows, yes, by="place")


@study(
    question="Do later voters say yes more often than earlier ones?",
    title="votes in the order cast",
    plot="support_by_place",
    cases=_support,
)
def support_by_place(corpus: Corpus) -> pl.DataFrame:
    """The share of yes votes at each place in the order, beside what a shuffled order would give.

    It is :math:`k / n`, where n votes were cast at that place of a yes-or-no ballot, and k were yes. Automatic votes
    are left out. So are the nominee's and the nominator's: they have a stake, and fixed places.

    Returns
    -------
    polars.DataFrame
        For each ``place``: ``count`` of ``n`` votes as ``estimate``, with a 95% interval over clusters.
        ``baseline`` is the exact expectation if these votes were shuffled within each ballot.

    See Also
    --------
    herding : whether the earlier votes moved the later ones.

    References
    ----------
    .. [1] Dekel and Piccione (2000). Sequential voting procedures in symmetric binary elections. Journal of
       Political Economy 108(1).

    Examples
    --------
    >>> import turncoat as tc
    >>> votes = {"game": [*"aabb"], "speaker": ["Ann", "Bo"] * 2, "choice": ["no", "yes", "yes", "yes"]}
    >>> corpus = tc.load(pl.DataFrame(votes | {"round": 1, "kind": "vote", "text": ""}))
    >>> tc.groupthink.support_by_place(corpus).select("place", "estimate", "baseline").rows()
    [(1, 0.5, 0.75), (2, 1.0, 0.75)]
    """
    rate = _support(corpus)
    expected = rate.rows.group_by("place").agg(baseline=pl.col("shuffled").mean(), simulated=pl.col("simulated").any())
    return results(rate.estimates().join(expected, on="place", maintain_order="left"), simulated=pl.col("simulated"))
