"""How far votes go with the running tally. Shared evidence does that too, so this identifies nothing."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.features.tallies import following
from turncoat.features.trials import has_trials
from turncoat.groupthink.designs import EACH_VOTE, Estimate
from turncoat.inference.measures import Slope
from turncoat.inference.slopes import SUMS, fitted_slope

STRATA = ("form", "options")
_REASONS = {
    "observational": "Voters who share evidence agree without copying, and only a randomised control, such as a "
    "hidden tally or an injected vote, tells the two apart.",
    "debate": "Agents also change their answers when they think again alone, and the missing control is a randomised "
    "arm in which they answer again without seeing their peers; if a column marks one, declare it as randomized.",
    "negative_control": "These voters could not see the earlier votes, so this is the agreement that arises "
    "with no copying of votes.",
}


def yes_share() -> pl.Expr:
    """Of the earlier votes, for the rows of :func:`following` that are yes or no."""
    return pl.when(option="yes").then("agreement").otherwise(1 - pl.col("agreement"))


@by_partition
def tally_cells(corpus: Corpus, each: bool = False) -> pl.DataFrame:
    """x is an option's share of the earlier votes, and y whether this vote took it.

    A yes-or-no vote is one such pair, for yes. Any other is one for each option, which sums up in closed form.
    """
    binary, x, y = pl.col("form") == "yes_no", yes_share(), (pl.col("option") == "yes").cast(pl.Float64)
    one = pl.lit(1)
    pairs: dict[str, tuple[pl.Expr, pl.Expr | str]] = {
        "n": (one, "options"),
        "x": (x, one),
        "y": (y, one),
        "xx": (x * x, "concentration"),
        "xy": (x * y, "agreement"),
    }
    rows = following(corpus).with_columns(
        pl.when(binary).then(yes_no).otherwise(other).cast(pl.Float64).alias(name)
        for name, (yes_no, other) in pairs.items()
    )
    rows = rows.filter(pl.col("revised") == pl.col("revised").any().over("game_id"))
    keys = ("cluster", "game_id", "blind", "revised", *STRATA, *EACH_VOTE * each)
    return rows.group_by(keys).agg(pl.col(SUMS).sum(), cases=pl.len())


def observed_rows(corpus: Corpus, *, controlled: bool, each: bool) -> list[Estimate]:
    cells = tally_cells(corpus, each)
    # Few answers in one game mean that its players agree, so the options are counted over all games.
    is_answer = pl.col("form") == "answer"
    cells = cells.with_columns(
        options=pl.when(is_answer).then(pl.col("options").filter(is_answer).max()).otherwise("options")
    )
    cells = cells.with_columns(n=pl.when(is_answer).then(pl.col("cases") * pl.col("options")).otherwise("n"))
    seeing, blind = cells.filter(~pl.col("blind")), cells.filter("blind")
    reason = _REASONS["debate" if seeing["revised"].any() and not controlled else "observational"]
    if seeing.is_empty():
        reason = "No voter in these games saw an earlier vote of the same ballot."
    if has_trials(corpus):
        reason = "In trials the earlier answers are planted. conformity_curve and error_reach give their effects."
    designs = [("observational", seeing, reason)]
    designs += [("negative_control", blind, _REASONS["negative_control"])] * (blind.height > 0)
    return [
        Estimate(
            fitted_slope(own, STRATA) | {"design": design, "reason": why, "baseline": 0.0, "in_family": False},
            Slope(own.drop("blind", "revised"), strata=STRATA),
        )
        for design, own, why in designs
    ]
