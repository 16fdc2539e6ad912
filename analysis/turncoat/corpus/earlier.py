"""Sets rows beside what came before them, without forming every pair of the two."""

from collections.abc import Sequence

import polars as pl


def with_latest(rows: pl.DataFrame, earlier: pl.DataFrame, by: Sequence[str], *, before: str = "seq") -> pl.DataFrame:
    """Add the last row of ``earlier`` that agrees in ``by``, and whose ``then`` is less than the row's ``before``.

    >>> said = pl.DataFrame({"player": "Ann", "then": [1, 3, 5], "word": ["a", "b", "c"]})
    >>> with_latest(pl.DataFrame({"player": "Ann", "seq": [5, 1]}), said, ["player"])["word"].to_list()
    ['b', None]
    """
    joined = (
        rows.with_row_index("_row")
        .sort(before)
        .join_asof(
            earlier.sort("then", maintain_order=True),
            left_on=before,
            right_on="then",
            by=by,
            allow_exact_matches=False,
            check_sortedness=False,
        )
    )
    return joined.sort("_row").drop("_row")


def with_sums_before(rows: pl.DataFrame, earlier: pl.DataFrame, by: Sequence[str], /, **terms: pl.Expr) -> pl.DataFrame:
    """Add each term's sum over the rows of ``earlier`` that agree in ``by`` and have a lower ``seq``.

    >>> votes = pl.DataFrame({"ballot": "1", "seq": [1, 2, 3], "yes": [1, 0, 1]})
    >>> with_sums_before(votes, votes, ["ballot"], ayes=pl.col("yes"))["ayes"].to_list()
    [0, 1, 1]
    """
    values = earlier.with_columns(**terms).select(*by, pl.col(*terms).fill_null(0), then="seq").sort("then")
    sums = values.with_columns(pl.col(*terms).cum_sum().over(by))
    return with_latest(rows, sums, by).with_columns(pl.col(*terms).fill_null(0)).drop("then")
