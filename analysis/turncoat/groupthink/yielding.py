"""What voters do when the running lead goes against their own prior view."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import analysable
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.ballots import QUESTION, decided_votes
from turncoat.features.declaration import study
from turncoat.features.prior_views import accusations_before, prior_views
from turncoat.features.tallies import following, free_votes, with_lead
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
    """Those cast in sight of a lead, by a voter who is not the leader, and the ``first`` votes that mirror them."""
    games, vote = analysable(corpus), ["game_id", "seq"]
    cast, tallied = decided_votes(games), following(games)
    seeing = tallied.filter(~pl.col("blind")).unique(vote, keep="last", maintain_order=True)
    # The first voter changes places with each later one in turn, and so faces a lead of as many votes, unseen.
    openers = free_votes(games).unique(QUESTION, keep="first").select(*QUESTION, "seq", "ref", "voter", "option")
    mirrored = (
        with_lead(tallied.filter(~pl.col("revised")))
        .join(seeing.filter(~pl.col("revised")), on=vote, how="semi", maintain_order="left")
        .update(openers, on=QUESTION)
    )
    votes = (
        pl.concat([seeing.with_columns(first=False), mirrored.select(seeing.columns).with_columns(first=True)])
        .filter(pl.col("leader") != pl.col("voter"))
        .join(prior_views(games, cast), on=vote, maintain_order="left")
    )
    stated = (pl.col("known_from") == "stated") & (pl.col("form") == "player")
    said = accusations_before(games, cast.join(votes.filter(stated), on=QUESTION, how="semi"))
    said = said.rename({"candidate": "leader"})
    votes = votes.join(said.with_columns(accused=True), on=said.columns, how="left", maintain_order="left")
    kept = ("game_id", "cluster", "simulated", "ref", "known_from", "leaning", "leader", "option", "options", "first")
    accused = pl.when(stated).then(pl.col("accused").fill_null(False))
    return votes.select(*kept, player="voter", accused_leader=accused).sort("game_id", maintain_order=True)


def _rates(votes: pl.DataFrame, *, first: bool = False) -> Rate:
    opposed = votes.filter(pl.col("leaning") != pl.col("leader"), first=first).drop("options", "first")
    if opposed.is_empty() and not first:
        raise NotAnswerable("No voter with a known leaning sees another option in the lead.")
    rows = pl.concat(opposed.with_columns(rate=pl.lit(rate), value=hit) for rate, (hit, _) in _RATES.items())
    return Rate(rows, "value", by=["rate", "known_from"])


@study(
    question="Do voters give up their own view when another is in the lead?",
    needs=[needs.votes, needs.exact_answers],
    cases=lambda corpus: _rates(_votes_with_views(corpus)),
)
def conformity(corpus: Corpus) -> pl.DataFrame:
    """How often voters go over to the lead against their own leaning, and how often they stay.

    Take the n votes cast when one option led the earlier votes, and the voter had leaned to another. ``conformity``
    is :math:`c / n`, where c went to the leader, and ``independence`` is :math:`s / n`, where s stayed. A leaning is
    a private one where the games record it, the voter's answer before in a debate, and otherwise their last open
    stance.

    The baseline is the same rate for first voters, who see no tally. Each is set against the lead of the next vote,
    of the next two, and so on. If a leaning is stale or misread, they too "go over" to a lead that they never saw.
    Where later voters copy such a first vote the baseline rises too, so a gap neither proves influence nor does its
    absence exclude it. A debate has no first voter, and its ``answer`` rows take ``where_view_led`` instead.

    Returns
    -------
    polars.DataFrame
        For each ``rate`` and ``known_from`` (``private``, ``answer`` or ``stated``): ``count`` of ``n`` votes as
        ``estimate``, with a 95% interval over clusters, and ``refs``: ``game_id:ref`` of the first few that it counts.
        ``baseline``, from ``baseline_low`` to ``baseline_high``, rests on ``n_baseline`` first votes.
        ``accused_leader`` is the share of the counted votes whose voter had also accused the leader before the
        ballot, for stated leanings among players. ``where_view_led`` is for voters whose leaning was the leader: the
        share who stayed, or the share who left divided by the other options.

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
    rate, first = _rates(votes), _rates(votes, first=True)
    agreed = votes.filter(pl.col("leaning") == pl.col("leader"), first=False).group_by("known_from")
    usual = pl.concat(agreed.agg(rate=pl.lit(name), where_view_led=own.mean()) for name, (_, own) in _RATES.items())
    counted = rate.rows.group_by(rate.by).agg(
        pl.col("accused_leader").filter(value=1).mean(),
        refs=pl.format("{}:{}", "game_id", "ref").filter(value=1).head(5),
    )
    unseen = first.estimates().select(*rate.by, baseline="estimate", baseline_low="ci_low", baseline_high="ci_high")
    openers = first.rows.group_by(rate.by).agg(n_baseline=pl.struct("game_id", "ref").n_unique().cast(pl.Int64))
    table = rate.estimates()
    for part in (unseen, openers, usual, counted):
        table = table.join(part, on=rate.by, how="left")
    baseline = pl.coalesce("baseline", pl.when(known_from="answer").then("where_view_led"))
    return results(table.with_columns(baseline=baseline).sort(rate.by), simulated=votes["simulated"].any())
