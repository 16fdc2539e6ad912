"""What voters do when the running lead goes against their own prior view."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import analysable
from turncoat.errors import NotAnswerable
from turncoat.features.ballots import decided_votes
from turncoat.features.prior_views import prior_views
from turncoat.features.tallies import following
from turncoat.inference.summaries import shares


@by_partition_sorted
def votes_with_views(corpus: Corpus) -> pl.DataFrame:
    games = analysable(corpus)
    views = prior_views(games, decided_votes(games))
    seeing = following(games).filter(~pl.col("blind"))
    seeing = seeing.unique(["game_id", "seq"], keep="last", maintain_order=True)
    return seeing.join(views, on=["game_id", "seq"], maintain_order="left")


def conformity(corpus: Corpus) -> pl.DataFrame:
    """Conformity and independence rates, after BenchForm (arXiv:2501.13381).

    Take the votes cast when one option led the earlier votes, and the voter had leaned to another. ``conformity``
    is the share that went to the leader, and ``independence`` the share that stayed. A leaning is a private one
    where the games record it, the voter's answer before in a debate, and otherwise their last open stance.

    The baselines come from voters whose leaning was the leader: the share who stayed, and the share who left,
    divided by the other options. A leaning is a noisy measure and the leader is evidence about it, so a gap is no
    proof of influence.

    Returns
    -------
    polars.DataFrame
        For each ``rate`` and ``known_from`` (``private``, ``answer`` or ``stated``): ``count`` of ``n`` votes as
        ``estimate``, with a 95% interval over clusters, ``baseline``, and ``refs``: ``game_id:ref`` of the first
        few that it counts.
    """
    votes = votes_with_views(corpus).drop_nulls("leader").filter(pl.col("leader") != pl.col("voter"))
    opposed = votes.filter(pl.col("leaning") != pl.col("leader"))
    if opposed.is_empty():
        raise NotAnswerable("No voter with a known leaning sees another option in the lead.")
    stayed = pl.col("option") == pl.col("leaning")
    rates = {
        "conformity": (pl.col("option") == pl.col("leader"), ~stayed / (pl.col("options") - 1)),
        "independence": (stayed, stayed),
    }
    tables = []
    for rate, (counted, usual) in rates.items():
        agreed = votes.filter(pl.col("leaning") == pl.col("leader")).group_by("known_from").agg(baseline=usual.mean())
        examples = opposed.group_by("known_from").agg(refs=pl.format("{}:{}", "game_id", "ref").filter(counted).head(5))
        table = shares(opposed.with_columns(rate=pl.lit(rate)), counted, by=["rate", "known_from"])
        tables.append(table.join(agreed, on="known_from", how="left").join(examples, on="known_from"))
    return pl.concat(tables).sort("rate", "known_from").with_columns(simulated=votes["simulated"].any())
