"""Is a vote nearer to the prior leanings of those who voted before it than of those who vote after it?

Leanings were fixed before the ballot, so no vote can have changed them. If the order is random, those before and
those after are alike but for having been seen. Neither noise in the leanings nor shared evidence biases this.
"""

from collections.abc import Sequence

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.earlier import with_sums_before
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import analysable, with_game
from turncoat.features.assignment import is_random
from turncoat.features.ballots import QUESTION, decided_votes
from turncoat.features.prior_views import private_leanings
from turncoat.groupthink.designs import EACH_VOTE, Estimate
from turncoat.inference.measures import Slope
from turncoat.inference.results import Result
from turncoat.inference.slopes import fitted_slope

_MEASURES = "The effect of voting earlier on the chance that another's vote matches one's prior leaning"
_NOT_RANDOM = (
    "Leanings were measured, but those who vote first may differ from the rest in other ways: if the order was "
    "random, declare randomized='voting_order'."
)


@by_partition
def leaning_cells(corpus: Corpus, declared: Sequence[str], each: bool = False) -> pl.DataFrame:
    """Each vote has its own intercept, so its sums are centred here."""
    games = analysable(corpus)
    votes = decided_votes(games)
    votes = votes.join(private_leanings(games, votes), on=["game_id", "seq"], how="left", maintain_order="left")
    others = votes.drop_nulls("leaning").with_columns(option="leaning")
    rows = votes.filter(~pl.col("blind")).select(*QUESTION, *EACH_VOTE, "option")
    # All the leanings of a ballot, those that match the vote, and the voter's own among each.
    groups = {"all": [], "alike": ["option"], "all_own": ["voter"], "alike_own": ["option", "voter"]}
    for name, by in groups.items():
        rows = with_sums_before(rows, others, [*QUESTION, *by], **{f"early_{name}": pl.lit(1.0)})
        rows = rows.join(others.group_by(*QUESTION, *by).len(name), on=[*QUESTION, *by], how="left")
    n, alike, early, early_alike = (
        pl.col(name).cast(pl.Float64).fill_null(0) - pl.col(f"{name}_own").fill_null(0)
        for name in ("all", "alike", "early_all", "early_alike")
    )
    # x is whether the other voted earlier, and y whether their leaning matches.
    by_vote = rows.filter(early > 0, early < n).select(
        *("game_id", *EACH_VOTE),
        xx=early * (n - early) / n,
        xy=early_alike - early * alike / n,
        later=(alike - early_alike) / (n - early),
    )
    cells = by_vote.group_by("game_id", *EACH_VOTE * each).agg(
        pl.col("xx", "xy").sum(),
        n=pl.len().cast(pl.Float64),
        x=0.0,
        y=0.0,
        later=(pl.col("later") * pl.col("xx")).sum(),
    )
    random = games.games.select("game_id", random=is_random("voting_order", declared))
    return with_game(cells.join(random, on="game_id"), games)


def leaning_rows(corpus: Corpus, declared: Sequence[str], *, each: bool) -> list[Estimate]:
    cells = leaning_cells(corpus, declared, each)
    if cells.is_empty():
        alone = "A random order is not enough: each voter's leaning must also be measured before the ballot."
        return [Estimate({"design": "leanings", "reason": alone})] * ("voting_order" in declared)
    random = cells["random"].any()
    cells = cells.filter("random") if random else cells
    row, baseline = fitted_slope(cells), float(cells["later"].sum()) / float(cells["xx"].sum())
    about: Result = {"design": "leanings", "measures": _MEASURES, "reason": None if random else _NOT_RANDOM}
    about |= {"baseline": baseline, "observed": baseline + row["estimate"], "in_family": random}
    return [Estimate(row | about, Slope(cells.drop("later", "random").with_columns(cases="n")))]
