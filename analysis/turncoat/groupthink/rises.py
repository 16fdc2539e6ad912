"""What both curves of trials estimate: how far the lure's probability rises over a control's."""

from collections.abc import Sequence

import polars as pl

from turncoat.inference.measures import Excess, Measure
from turncoat.inference.results import results


def rise(trials: pl.DataFrame, control: str, by: Sequence[str], who: Sequence[str]) -> Excess:
    """``by`` and ``who`` follow the experiment and the model."""
    first, rows = ["experiment", "model"], trials.with_columns(in_words=pl.col("on_options").is_null())
    measure = Excess(rows, "p_lure", baseline=control, trials=False, by=[*first, *by], who=[*first, *who])
    measure.sums = [*measure.sums, "on_options", "in_words"]
    return measure


def rise_table(measure: Measure, measures: pl.Expr) -> pl.DataFrame:
    """Arms may differ in how the model begins its reply, so each row says what its probabilities rest on."""
    read = pl.sum("on_options") / (pl.sum("n") - pl.sum("in_words"))
    forms = measure.rows.group_by(measure.by).agg(on_options=read.fill_nan(None), in_words=pl.sum("in_words"))
    table = measure.estimates().with_columns(
        pl.col("ci_low", "ci_high").clip(-pl.col("baseline"), 1 - pl.col("baseline"))
    )
    table = results(table, simulated=measure.rows["simulated"].any(), cause=True, measures=measures)
    return table.join(forms, on=measure.by, how="left", nulls_equal=True, maintain_order="left")
