"""The one builder of result rows: it corrects a family of tests, and gives each its verdict and the reason."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.inference import stats

Result = dict[str, Any]
EFFECT, ASSOCIATION, NO_EVIDENCE, NOT_IDENTIFIED = "effect", "association", "no evidence", "not identified"
SIZES = dict.fromkeys(("n", "n_games", "n_clusters"), schema.INTEGER)
RESULT_COLUMNS = {
    **dict.fromkeys(("estimate", "ci_low", "ci_high", "p_value", "p_adjusted", "baseline"), schema.NUMBER),
    **SIZES,
    **dict.fromkeys(("verdict", "reason"), schema.TEXT),
}
#: An estimate from fewer cases is not drawn, and makes no headline.
FEWEST_CASES = 10
TOO_FEW_CLUSTERS = "Too few independent clusters of games differ in this to give an interval."
_NO_CAUSE = "The design does not show what causes it."
# The factor, the format and the suffix of each unit.
_UNITS = {"points": (100, "+.1f", " points"), "%": (100, ".1f", "%"), "": (1, ".3g", "")}


def results(
    table: pl.DataFrame,
    *,
    simulated: bool | pl.Expr,
    cause: bool | pl.Expr = False,
    obstacle: str | pl.Expr | None = None,
    in_family: bool | pl.Expr = True,
    null: float | pl.Expr = 0.0,
    bounds: tuple[str, str] = ("ci_low", "ci_high"),
    measures: str | pl.Expr = "The estimate",
    unit: str | pl.Expr = "points",
    reasons: Mapping[str, str | pl.Expr] | None = None,
) -> pl.DataFrame:
    """Give a table of estimates every result column. Without a ``p_value`` it tests nothing, and has no verdict.

    A row differs from chance if its corrected p is small and its interval leaves out ``null``.

    Parameters
    ----------
    cause : bool or expression
        Whether the design identifies a cause. If so, a difference is an ``effect``, and if not an ``association``.
    obstacle : str or expression, optional
        Why a row is ``not identified``, whatever its numbers. Null where there is none.
    in_family : bool or expression
        The rows that Holm's correction covers, unless the table brings its own ``p_adjusted``.
    bounds : pair of str
        The columns with the interval of what is tested.
    measures, unit : str or expression
        For the reason: the subject of its sentence, and ``points`` for a difference of shares, ``%`` or nothing.
    reasons : mapping, optional
        A study's own reason for a verdict, in place of that sentence.

    Examples
    --------
    >>> gaps = pl.DataFrame({"ci_low": [0.1, -0.1], "ci_high": [0.3, 0.3], "p_value": [0.001, 0.3]})
    >>> results(gaps, simulated=True)["verdict"].to_list(), results(gaps, simulated=True, cause=True)["verdict"][0]
    (['association', 'no evidence'], 'effect')
    """
    tested, corrected = "p_value" in table, "p_adjusted" in table
    lacking = (pl.lit(None, kind).alias(name) for name, kind in RESULT_COLUMNS.items() if name not in table)
    table = table.with_columns(simulated=_expression(simulated)).with_columns(lacking)
    if not tested and obstacle is None:
        return table
    given = {"cause": cause, "obstacle": obstacle, "in_family": in_family, "null": null, "measures": measures}
    given |= {"unit": unit, **(reasons or {})}
    terms = {name: _expression(value) for name, value in given.items()}
    rows = table.select("p_value", "p_adjusted", low=bounds[0], high=bounds[1], **terms).to_dicts()[: table.height]
    if not corrected:
        adjusted = stats.holm([row["p_value"] if row["in_family"] else None for row in rows])
        rows = [row | {"p_adjusted": p} for row, p in zip(rows, adjusted, strict=True)]
    verdicts = [(row["p_adjusted"], *_verdict(row, tested)) for row in rows]
    judged = {name: RESULT_COLUMNS[name] for name in ("p_adjusted", "verdict", "reason")}
    return table.with_columns(pl.DataFrame(verdicts, judged, orient="row"))


def key_columns(table: pl.DataFrame) -> list[str]:
    """Those that say what a row is about. They come before its numbers."""
    return [*takewhile(lambda name: name not in (*RESULT_COLUMNS, "observed"), table.columns)]


def design_results(rows: Sequence[Result], keys: Mapping[str, pl.DataType], simulated: bool) -> pl.DataFrame:
    """:func:`results` for designs that identify a cause unless they give a ``reason`` why not.

    Each says what it ``measures``. One with ``in_family`` false costs the others no power.
    """
    numbers = dict.fromkeys(("estimate", "ci_low", "ci_high", "p_value", "observed", "baseline"), schema.NUMBER)
    told = {"reason": schema.TEXT, "measures": schema.TEXT, "in_family": schema.BOOLEAN}
    defaults = dict.fromkeys(SIZES, 0) | {"in_family": True}
    table = pl.DataFrame([defaults | row for row in rows], {**keys, **numbers, **SIZES, **told})
    how = {"obstacle": pl.col("reason"), "measures": pl.col("measures"), "in_family": pl.col("in_family")}
    order = ("estimate", "ci_low", "ci_high", "p_value", "p_adjusted", "observed", "baseline", *SIZES)
    table = results(table, simulated=simulated, cause=True, **how)  # type: ignore[arg-type]
    return table.select(*keys, *order, "verdict", "reason", "simulated")


def _expression(value: Any) -> pl.Expr:
    return value if isinstance(value, pl.Expr) else pl.lit(value)


def _verdict(row: Result, tested: bool) -> tuple[str | None, str | None]:
    p_value = row["p_value"] if row["p_adjusted"] is None else row["p_adjusted"]
    if row["obstacle"]:
        return NOT_IDENTIFIED, row["obstacle"]
    if not tested:
        return None, None
    if p_value is None or row["low"] is None:
        return NOT_IDENTIFIED, row.get(NOT_IDENTIFIED) or TOO_FEW_CLUSTERS
    factor, form, suffix = _UNITS[row["unit"]]
    size = f"{factor * row['low']:{form}} to {factor * row['high']:{form}}{suffix}"
    size += f", against a baseline of {factor * row['null']:{form}}{suffix}" if row["null"] else ""
    apart = not row["low"] <= row["null"] <= row["high"]
    if not (apart and p_value < 1 - stats.LEVEL):
        corrected = " once the number of tests is allowed for" * apart
        verdict, reason = NO_EVIDENCE, f"{row['measures']} may be {size}, which chance can explain{corrected}."
    elif row["cause"]:
        verdict, reason = EFFECT, f"{row['measures']} is {size}."
    else:
        verdict, reason = ASSOCIATION, f"{row['measures']} is {size}. {_NO_CAUSE}"
    return verdict, row.get(verdict) or reason
