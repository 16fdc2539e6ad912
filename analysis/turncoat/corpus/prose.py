"""Numbers of a result table as words, for captions and findings."""

from collections.abc import Mapping
from typing import Any

import polars as pl


def quote(row: Mapping[str, Any] | pl.DataFrame, unit: str = "", *, beside: str | None = None) -> str:
    """A row's ``estimate`` with its interval. ``unit`` may be ``%``, or ``points`` for a difference of shares.

    With ``beside``, its ``baseline`` follows, and then those words.

    >>> quote({"estimate": 0.55, "ci_low": 0.53, "ci_high": 0.58, "baseline": 0.66}, "%", beside="by chance")
    '55% (95% interval 53 to 58) against 66% by chance'
    >>> quote({"estimate": 0.146, "ci_low": -0.01, "ci_high": 0.214}, "points")
    '+14.6 points (95% interval −1.0 to +21.4)'
    """
    if isinstance(row, pl.DataFrame):
        row = row.row(0, named=True) if row.height else {"estimate": None}
    if row["estimate"] is None:
        return "not measured"
    scale, form, suffix = {"": (1, ".2f", ""), "%": (100, ".0f", "%"), "points": (100, "+.1f", " points")}[unit]
    text = f"{scale * row['estimate']:{form}}{suffix}"
    if row["ci_low"] is not None:
        text += f" (95% interval {scale * row['ci_low']:{form}} to {scale * row['ci_high']:{form}})"
    if beside is not None and row["baseline"] is not None:
        return f"{text} against {scale * row['baseline']:{form}}{suffix}".replace("-", "−") + f" {beside}".rstrip()
    return text.replace("-", "−")


def quote_each(table: pl.DataFrame, name: str = "corpus", unit: str = "", *, beside: str | None = None) -> str:
    """Every row of a table, after its value of the column ``name``."""
    rows = enumerate(table.iter_rows(named=True))
    quoted = [f"{row[name]} {quote(row, unit, beside=beside and beside * (not place))}" for place, row in rows]
    return "; ".join([*quoted[:1], *(text.replace("95% interval ", "") for text in quoted[1:])]) or "not measured"
