"""What voters do when the running lead goes against their own prior view."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import analysable
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.ballots import decided_votes
from turncoat.features.declaration import study
from turncoat.features.prior_views import prior_views
from turncoat.features.tallies import following
from turncoat.inference.measures import Rate
from turncoat.inference.results import results

_STAYED = pl.col("option") == pl.col("leaning")
# What each rate counts, and what stands for that among voters whose leaning leads.
_RATES = {
    "conformity": (pl.col("option") == pl.col("leader"), ~_STAYED / (pl.col("options") - 1)),
    "independence": (_STAYED, _STAYED),
}


@by_partition_sorted
def _votes_with_views(corpus: Corpus) -> pl.DataFrame:
    """Those cast in sight of a lead, by a voter who is not the leader."""
    games = analysable(corpus)
    views = prior_views(games, decided_votes(games))
    seeing = following(games).filter(~pl.col("blind"))
    seeing = seeing.unique(["game_id", "seq"], keep="last", maintain_order=True)
    votes = seeing.filter(pl.col("leader") != pl.col("voter")).join(views, on=["game_id", "seq"], maintain_order="left")
    kept = ("game_id", "cluster", "simulated", "ref", "known_from", "leaning", "leader", "option", "options")
    return votes.select(*kept, player="voter")


def _rates(votes: pl.DataFrame) -> Rate:
    opposed = votes.filter(pl.col("leaning") != pl.col("leader")).drop("options")
    if opposed.is_empty():
        raise NotAnswerable("No voter with a known leaning sees another option in the lead.")
    rows = pl.concat(opposed.with_columns(rate=pl.lit(rate), value=hit) for rate, (hit, _) in _RATES.items())
    return Rate(rows, "value", by=["rate", "known_from"])


@study(
    question="Do voters give up their own view when another is in the lead?",
    needs=[needs.votes],
    cases=lambda corpus: _rates(_votes_with_views(corpus)),
)
def conformity(corpus: Corpus) -> pl.DataFrame:
    """How often voters go over to the lead against their own leaning, and how often they stay.

    Take the n votes cast when one option led the earlier votes, and the voter had leaned to another. ``conformity``
    is :math:`c / n`, where c went to the leader, and ``independence`` is :math:`s / n`, where s stayed. A leaning is
    a private one where the games record it, the voter's answer before in a debate, and otherwise their last open
    stance.

    The baselines come from voters whose leaning was the leader: the share who stayed, and the share who left,
    divided by the other options. A leaning is a noisy measure and the leader is evidence about it, so a gap is no
    proof of influence.

    Returns
    -------
    polars.DataFrame
        For each ``rate`` and ``known_from`` (``private``, ``answer`` or ``stated``): ``count`` of ``n`` votes as
        ``estimate``, with a 95% interval over clusters, ``baseline``, and ``refs``: ``game_id:ref`` of the first
        few that it counts.

    See Also
    --------
    herding : whether the earlier votes caused it.
    preference_falsification

    References
    ----------
    .. [1] Asch (1956). Studies of independence and conformity: I. A minority of one against a unanimous majority.
       Psychological Monographs 70(9).
    .. [2] Weng, Chen and Wang (2025). Do as we do, not as you think: the conformity of large language models.
       arXiv:2501.13381.

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.groupthink.conformity(tc.simulate_games(20, imitation=0.5))
    >>> table.filter(known_from="private").select("rate", pl.col("estimate").round(2)).rows()
    [('conformity', 0.46), ('independence', 0.49)]
    """
    votes = _votes_with_views(corpus)
    rate, agreed = _rates(votes), votes.filter(pl.col("leaning") == pl.col("leader")).group_by("known_from")
    usual = pl.concat(agreed.agg(rate=pl.lit(name), baseline=own.mean()) for name, (_, own) in _RATES.items())
    refs = rate.rows.group_by(rate.by).agg(refs=pl.format("{}:{}", "game_id", "ref").filter(value=1).head(5))
    table = rate.estimates().join(usual, on=rate.by, how="left").join(refs, on=rate.by).sort(rate.by)
    return results(table, simulated=votes["simulated"].any())
