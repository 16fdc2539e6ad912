"""The effects of an experiment's treatments."""

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from turncoat.groupthink.treatment_outcomes import OUTCOMES
from turncoat.plot.forest import estimates
from turncoat.plot.style import PAGE, axes_or_new, label, styled


@styled
def treatment_effects(table: pl.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw :func:`turncoat.treatment_effects`, comparison by comparison. A star marks the verdict ``effect``."""
    several = table["experiment"].n_unique() > 1
    title = pl.concat_str(*["experiment"] * several, "contrast", separator=": ", ignore_nulls=True)
    blank = {name: pl.lit(None, table.schema[name]) for name in ("estimate", "ci_low", "ci_high", "n")}
    parts, names = [], {}
    for number, ((heading,), rows) in enumerate(table.group_by(title, maintain_order=True)):
        rows = rows.with_columns(line=pl.format("{} {}", pl.lit(number), "outcome"))
        parts += [rows.head(1).with_columns(**blank, line=pl.lit(str(number))), rows]
        names[str(number)] = f"Effect of {label(heading, 56)}"
        for row in rows.iter_rows(named=True):
            star = " *" if row["verdict"] == "effect" else ""
            words = OUTCOMES[row["outcome"]]
            names[row["line"]] = f"{words[0].upper()}{words[1:]} ({row['baseline']:.0%}){star}"
    ax = axes_or_new(ax, PAGE, 0.9 + 0.2 * len(names))
    estimates(pl.concat(parts), "line", names=names, ax=ax)
    for line, tick in zip(names, ax.get_yticklabels(), strict=True):
        tick.set_fontweight("bold" if line.isdigit() else "normal")
    ax.xaxis.set_major_formatter(
        FuncFormatter(lambda share, _: f"{100 * share:+g}".replace("-", "−") if abs(share) > 1e-9 else "0")
    )
    ax.set_xlabel("Difference in points, with 95% interval\nIn brackets: the control's share. * Holm's p < 0.05")
    return ax
