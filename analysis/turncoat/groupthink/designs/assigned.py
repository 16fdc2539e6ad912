"""Agreement with the earlier votes, compared between the arms of a randomised column."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.features.assignment import is_random, with_assignment
from turncoat.features.ballots import confederates
from turncoat.features.tallies import following
from turncoat.groupthink.designs import EACH_VOTE, Estimate
from turncoat.groupthink.designs.observed import yes_share
from turncoat.inference import stats
from turncoat.inference.measures import Slope
from turncoat.inference.results import Result
from turncoat.inference.slopes import SUMS, fitted_slope

# Arms are compared like with like, so that a chance of treatment that varies by place or round biases nothing.
STRATA = ("form", "place", "round")
_LAST_STRATUM = 12
_MOST_ARMS = 6
CONTROL = (
    r"(?i)^(false|0|no|none|off|control|baseline|placebo|hidden|blind|secret|private|alone|solo|isolated|"
    r"independent|self|(no|without)[ _-].*)$"
)


@by_partition
def arm_cells(corpus: Corpus, column: str, declared: Sequence[str], each: bool = False) -> pl.DataFrame:
    games = corpus.games.select("game_id", random=is_random(column, declared))
    binary = pl.col("form") == "yes_no"
    return (
        with_assignment(following(corpus), corpus, column)
        .drop_nulls("level")
        .join(games, on="game_id")
        .with_columns(
            pl.col("place", "round").clip(upper_bound=_LAST_STRATUM),
            marked=pl.col("game_id").is_in(confederates(corpus)["game_id"].implode()),
        )
        .group_by("cluster", "game_id", "random", "marked", "revised", "level", *STRATA, *EACH_VOTE * each)
        .agg(
            n=pl.len().cast(pl.Float64),
            y=(pl.col("agreement") - pl.col("agreement_before").fill_null(0)).sum(),
            before=pl.col("agreement_before").sum(),
            seen=(~pl.col("blind")).any(),
            yes=(binary & (pl.col("option") == "yes")).sum(),
            tally=yes_share().filter(binary).sum(),
        )
    )


def assigned_rows(
    corpus: Corpus, column: str, declared: Sequence[str], *, asked: bool, each: bool
) -> Iterator[Estimate]:
    """Unless it was ``asked`` for, a column that does not vary gives no row."""
    cells = arm_cells(corpus, column, declared, each)
    random = cells["random"].any()
    cells = cells.filter("random") if random else cells
    levels = cells["level"].unique().sort()
    if len(levels) < 2:
        if asked:
            yield Estimate({"design": "randomized", "contrast": column, "reason": f"No two votes differ in {column}."})
        return
    parts = cells.sort("revised", descending=True).partition_by("revised")
    # Debaters who all answer at once can follow only the round before.
    parts = [part for part in parts if part["seen"].any()] or parts[:1]
    for contrast, x, own in (found for part in parts for found in _contrasts(part, levels, column)):
        if own.is_empty():
            continue
        row, revised = arm_contrast(own, x), own["revised"][0]
        reason: str | None
        if not random:
            reason = f"{column} varies but is not known to be random: if it was, declare randomized={column!r}."
        elif row["estimate"] is None:
            reason = (
                f"{column} is the same for all who vote at one place in one round, so it cannot be told from these."
            )
        elif not own["seen"].any():
            reason = "Nobody in either arm saw the others' votes, so a difference in agreement is no herding."
        elif revised and row["estimate"] < 0 and _is_ahead(arm_contrast(own, x, "before")):
            reason = "The treated arm already agreed more before it revised, and so had less room to move."
        elif "confederate" in contrast.lower() and not own["marked"].any():
            reason = "The confederates' votes would count as agreement: give those players the role `confederate`."
        else:
            reason = _only_the_base_rate(own, x, row)
        outcome = "how far an answer moves toward the others'" if revised else "agreement with the earlier votes"
        measures = f"The effect of {contrast} on {outcome}"
        about = {
            "design": "randomized_debate" if revised else "randomized",
            "contrast": contrast,
            "measures": measures,
            "in_family": random,
        }
        sums = arm_sums(own, x).select("game_id", "cluster", *EACH_VOTE * each, *STRATA, *SUMS, cases="n")
        yield Estimate(row | about | {"reason": reason}, Slope(sums, strata=STRATA))


def _contrasts(cells: pl.DataFrame, levels: pl.Series, column: str) -> Iterator[tuple[str, pl.Expr, pl.DataFrame]]:
    level = pl.col("level")
    if len(levels) > _MOST_ARMS and levels.dtype.is_numeric():
        yield f"one more unit of {column}", level, cells
        return
    controls = levels.filter(levels.cast(pl.String).str.contains(CONTROL))
    control = (controls if len(controls) else levels)[0]
    for arm in levels.filter(levels != control):
        name = column if levels.dtype == pl.Boolean else f"{column} {arm} against {control}"
        yield name, level == arm, cells.filter((level == arm) | (level == control))


def arm_sums(cells: pl.DataFrame, x: pl.Expr, y: Any = "y") -> pl.DataFrame:
    dose, n = pl.col("dose"), pl.col("n")
    cells = cells.with_columns(dose=x.cast(pl.Float64), y=y)
    return cells.with_columns(x=n * dose, xx=n * dose**2, xy=pl.col("y") * dose)


def arm_contrast(cells: pl.DataFrame, x: pl.Expr, y: Any = "y") -> Result:
    """``baseline`` is the mean where x is lowest, and ``observed`` where it is highest."""
    cells, dose = arm_sums(cells, x, y), pl.col("dose")
    ends = {"baseline": dose == dose.min(), "observed": dose == dose.max()}
    means = cells.select(
        **{name: pl.col("y").filter(at).sum() / pl.col("n").filter(at).sum() for name, at in ends.items()}
    )
    return fitted_slope(cells, STRATA) | means.row(0, named=True)


def _only_the_base_rate(cells: pl.DataFrame, x: pl.Expr, row: Result) -> str | None:
    """A treatment that makes everyone say yes more often changes agreement too, with no following at all."""
    if not _is_clear(row) or (cells["form"] != "yes_no").any() or not _is_clear(arm_contrast(cells, x, "yes")):
        return None
    n, yes, tally = pl.col("n"), pl.col("yes"), pl.col("tally")
    mean_yes, mean_tally = ((total.sum() / n.sum()).over("level") for total in (yes, tally))
    both = (pl.col("y") - n + yes + tally) / 2
    beyond = arm_contrast(cells, x, 2 * (both - mean_yes * tally - mean_tally * yes + n * mean_yes * mean_tally))
    if _is_clear(beyond) and beyond["estimate"] * row["estimate"] > 0:
        return None
    return "The arms differ in how often anyone votes yes, and that alone can explain their difference in agreement."


def _is_ahead(row: Result) -> bool:
    return _is_clear(row) and row["estimate"] > 0


def _is_clear(row: Result) -> bool:
    return row["p_value"] is not None and row["p_value"] < 1 - stats.LEVEL
