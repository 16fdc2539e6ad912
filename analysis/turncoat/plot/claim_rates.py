"""How often false claims are made, and how far they go."""

import polars as pl
from matplotlib.axes import Axes

from turncoat.errors import InputError
from turncoat.plot.forest import estimates
from turncoat.plot.style import PALE, as_percent, label, styled

_EXPOSURES = {
    "heard": "Heard it",
    "notes": "Can know it only from notes",
    "forgotten": "Has forgotten it",
    "unheard": "Could not have heard it",
}
_IS_RATE = pl.col("exposure").is_in(list(_EXPOSURES))


@styled
def spread_rates(rates: pl.DataFrame, *, baseline: str = "baseline", ax: Axes | None = None) -> Axes:
    """Draw the shares of ``propagation``: a series for each group, or for the claims and a baseline.

    ``baseline`` is the name that the legend gives it. In a table with groups, each group's baseline is a bar.
    """
    table = rates.filter("is_share").drop("verdict", strict=False)
    grouped, compared = table["group"].n_unique() > 1, "n_baseline" in table
    if compared and not grouped:
        other = {"estimate": "baseline", "ci_low": "baseline_low", "ci_high": "baseline_high", "n": "n_baseline"}
        sides = table.with_columns(group=pl.lit("false claims")), table.with_columns(**other, group=pl.lit(baseline))
        table = pl.concat(sides)
    series = "group" if grouped or compared else None
    ax = estimates(table, "meaning", series=series, reference=None, baseline=grouped and compared, ax=ax)
    ax.set(xlim=(-0.02, 1.02), xlabel="Share, with 95% interval")
    as_percent(ax.xaxis)
    if series:
        ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0.1)
    return ax


@styled
def rates_by_group(rates: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw ``prevalence``, or one measure of ``propagation``, group by group."""
    if "measure" in rates and rates["measure"].n_unique() > 1:
        raise InputError('This table has several measures. Draw one, as in rates.filter(measure="adoption").')
    lines = [f"{label(by)}: {label(group, 30)}" for by, group in rates.select("by", "group").iter_rows()]
    table = rates.drop("verdict", strict=False).with_columns(line=pl.format("{}: {}", "by", "group"))
    names = dict(zip(table["line"], lines, strict=True))
    ax = estimates(table, "line", names=names, reference=None, baseline="n_baseline" in table, ax=ax)
    for place in (table["by"] != table["by"].shift()).arg_true():
        ax.axhline(place - 0.5, color=PALE, linewidth=0.6)
    ax.set_xlabel(table["meaning"][0] if "meaning" in table else "Utterances in 100 that start a claim")
    ax.set_xlim(left=-0.02 * ax.get_xlim()[1])
    if "is_share" in table and table["is_share"][0]:
        as_percent(ax.xaxis)
    return ax


@styled
def claim_exposure(exposure: pl.DataFrame, *, series: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw the raw chances of ``exposure``. ``series`` is a column that tells stacked tables apart.

    They differ by timing alone. :func:`hearing_contrast` draws the comparison that allows for it.
    """
    table = exposure.filter(_IS_RATE).drop("verdict")
    ax = estimates(table, "exposure", series=series, names=_EXPOSURES, reference=None, ax=ax)
    ax.set_xlim(left=-0.02 * ax.get_xlim()[1])
    ax.set_xlabel("Chance of first asserting it on a turn, with 95% interval; not adjusted for timing")
    as_percent(ax.xaxis)
    if series:
        ax.legend()
    return ax


@styled
def hearing_contrast(exposure: pl.DataFrame, *, rows: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw the contrast of ``exposure`` within a claim and round. ``rows`` names each of several stacked tables."""
    ax = estimates(exposure.filter(~_IS_RATE), rows or "exposure", ax=ax)
    ax.set_xlabel(
        "Chance of first asserting it on a turn: those who heard it\nless others in the same round, with 95% interval"
    )
    as_percent(ax.xaxis)
    return ax
