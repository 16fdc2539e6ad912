"""What a study measures: its cases, and the one estimate that is made of them.

The numbers of a case add up, so cases may be summed game by game, and in parts, before anything is estimated.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import polars as pl

from turncoat import schema
from turncoat.inference import stats
from turncoat.inference.results import SIZES, Result, results
from turncoat.inference.slopes import SUMS, fitted_slope, slope_arrays

Column = pl.Expr | str
_INTERVAL = dict.fromkeys(stats.Interval._fields, schema.NUMBER)
_TEST = dict.fromkeys(stats.Test._fields, schema.NUMBER)


class Cases:
    """The rows behind a study. By themselves they serve one whose estimate is no sum over cases.

    Parameters
    ----------
    rows : polars.DataFrame
        With ``game_id``, and the ``ref`` of the log's row where a case has one.
    player : str or expression
        Who acted. Cases of whole games need none.
    by : str or sequence of str
        The key columns: each of their values gets a row of results.
    who : sequence of str
        Those of ``by`` that only say who acted, such as ``model``. Where one tells a group of :func:`compare`
        from the reference, it is pooled.
    """

    def __init__(
        self, rows: pl.DataFrame, *, player: Column = "player", by: str | Sequence[str] = (), who: Sequence[str] = ()
    ) -> None:
        blank = (pl.lit(None, schema.TEXT).alias(name) for name in ("player", "ref") if name not in rows)
        self.rows = rows.with_columns(blank).with_columns(player=player)
        self.by, self.who = [by] if isinstance(by, str) else [*by], [*who]

    def with_rows(self, rows: pl.DataFrame) -> Self:
        other = copy(self)
        other.rows = rows
        return other

    def named(self, **keys: str | None) -> Self:
        """With more keys, each of one value, that tell these cases from a study's others."""
        other = self.with_rows(self.rows.with_columns(pl.lit(value, schema.TEXT).alias(k) for k, value in keys.items()))
        other.by = [*keys, *self.by]
        return other


class Measure(Cases):
    """Cases with an estimate."""

    unit = ""
    #: The columns that add up, the number of cases first, and the others that the estimate needs.
    sums: Sequence[str] = ()
    strata: Sequence[str] = ()
    #: False where the study calls its own estimate ``not identified``. No difference in it is then an ``effect``.
    identified = True

    def summed(self, *also: str) -> Self:
        """The same measure on one row for each game and key."""
        keys = dict.fromkeys((*self.by, *also, *self.strata, "cluster", "game_id", "simulated"))
        return self.with_rows(self.rows.group_by(*keys, maintain_order=True).agg(pl.col(self.sums).sum()))

    def estimates(self) -> pl.DataFrame:
        """For each key in sorted order, the estimate with its interval over clusters, and its sizes."""
        raise NotImplementedError

    def results(self, **how: Any) -> pl.DataFrame:
        """The estimates with every result column. ``how`` is for :func:`results`."""
        return results(self.estimates(), simulated=self.rows["simulated"].any(), unit=how.pop("unit", self.unit), **how)

    def groups(self) -> Iterator[tuple[Result, pl.DataFrame]]:
        cells = self.rows.sort(*self.by, "cluster", "game_id", maintain_order=True)
        for part in cells.partition_by(self.by) if self.by else [cells] * (cells.height > 0):
            yield {name: part[name][0] for name in self.by}, part

    def jackknife(self, cells: pl.DataFrame) -> stats.Jackknife:
        """The estimate from these rows, with their clusters left out in sorted order."""
        raise NotImplementedError

    def least_variance(self, one: pl.DataFrame, other: pl.DataFrame) -> float:
        """Of a difference between two groups. A few clusters can agree by luck, and then their spread says little."""
        return 0.0

    def sizes(self, cells: pl.DataFrame) -> Result:
        counted = cells.filter(pl.col(self.sums[0]) > 0)
        games, clusters = counted["game_id"].n_unique(), counted["cluster"].n_unique()
        return {"n": round(float(counted[self.sums[0]].sum())), "n_games": games, "n_clusters": clusters}


class Mean(Measure):
    """The mean of a number over cases: the sum of ``value`` over the sum of ``n``.

    Parameters
    ----------
    rows : polars.DataFrame
        With ``game_id``, and the ``ref`` of the log's row where a case has one.
    value : str or expression
        A case whose value is null is left out.
    n : str or expression, optional
        How many trials the value is summed over. By default, one.
    baseline : str or expression, optional
        The value that chance would give for the case. With it, the mean is tested against chance.
    player : str or expression
        Who acted. By default the column ``player``, if there is one.
    by : str or sequence of str
        The key columns: each of their values gets a row of results.
    """

    def __init__(
        self,
        rows: pl.DataFrame,
        value: Column,
        *,
        n: Column | None = None,
        baseline: Column | float | None = None,
        **about: Any,
    ) -> None:
        self.tested = baseline is not None
        terms = {"n": 1 if n is None else n, "value": value} | ({"baseline": baseline} if self.tested else {})
        self.sums = [*terms]
        rows = rows.with_columns(**terms).cast(dict.fromkeys(terms, schema.NUMBER)).drop_nulls(self.sums)
        super().__init__(rows, **about)

    def estimates(self) -> pl.DataFrame:
        clusters = self._by_cluster()
        table = (
            clusters.with_columns(_all=0)
            .group_by(*self.by, "_all", maintain_order=True)
            .agg(pl.col(*self.sums, "n_games").sum(), n_clusters=pl.len())
        )
        sizes = table.select(pl.col(*SIZES).round().cast(schema.INTEGER))
        return pl.DataFrame([*table.select(self.by), *self._intervals(clusters, table), *sizes])

    def results(self, **how: Any) -> pl.DataFrame:
        return super().results(**({"null": pl.col("baseline")} if self.tested else {}) | how)

    def _by_cluster(self) -> pl.DataFrame:
        counted = pl.col("game_id").filter(pl.col("n") > 0)
        clusters = self.rows.group_by(*self.by, "cluster").agg(pl.col(self.sums).sum(), n_games=counted.n_unique())
        return clusters.filter(pl.col("n") > 0).sort(*self.by, "cluster")

    def _intervals(self, clusters: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
        rows = [stats.ratio(own["value"], own["n"])[:3] for own in _runs(clusters, table)]
        return self._with_test(pl.DataFrame(rows, _INTERVAL, orient="row"), clusters, table)

    def _with_test(self, intervals: pl.DataFrame, clusters: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
        if not self.tested:
            return intervals
        p_value = self._excesses(clusters, table)["p_value"]
        return intervals.with_columns(p_value, table["baseline"] / table["n"])

    def _excesses(self, clusters: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
        runs = _runs(clusters, table)
        tests = [stats.ratio(own["value"] - own["baseline"], own["n"], self._noise(own)) for own in runs]
        return pl.DataFrame(tests, _TEST, orient="row")

    def _with_noise(self) -> None:
        """For shares: the variance of independent trials, where the value is a count of them."""
        value, baseline = pl.col("value"), pl.col("baseline")
        noise = (baseline * (1 - baseline / pl.col("n"))).fill_nan(0) * (value == value.round())
        self.rows, self.sums = self.rows.with_columns(noise=noise), [*self.sums, "noise"]

    def _noise(self, cells: pl.DataFrame) -> float:
        return float(cells["noise"].sum()) / float(cells["n"].sum()) ** 2 if "noise" in self.sums else 0.0

    def jackknife(self, cells: pl.DataFrame) -> stats.Jackknife:
        clusters = cells.group_by("cluster").agg(pl.col(self.sums).sum()).sort("cluster")
        return stats.ratio_jackknife(self._totals(clusters), clusters["n"])

    def _totals(self, clusters: pl.DataFrame) -> pl.Series:
        return clusters["value"]


class Rate(Mean):
    """The share of cases that are a ``hit``, with Wilson's interval over clusters.

    The arguments are those of :class:`Mean`. With ``n``, ``hit`` counts the hits among so many trials.

    Examples
    --------
    >>> votes = pl.DataFrame({"game_id": [*"aabb"], "cluster": [*"aabb"], "yes": [True, False, True, True]})
    >>> Rate(votes, "yes").estimates().select("estimate", "count", "n", "n_games").row(0)
    (0.75, 3, 4, 2)
    """

    unit = "%"

    def __init__(self, rows: pl.DataFrame, hit: Column, **about: Any) -> None:
        super().__init__(rows, hit, **about)
        if self.tested:
            self._with_noise()

    def _intervals(self, clusters: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
        bounds = stats.shares(clusters["value"], clusters["n"], table["n_clusters"])
        intervals = pl.DataFrame(dict(zip(_INTERVAL, bounds, strict=True))).fill_nan(None)
        return self._with_test(intervals, clusters, table).with_columns(count=table["value"].round().cast(pl.Int64))

    def least_variance(self, one: pl.DataFrame, other: pl.DataFrame) -> float:
        hits, trials = np.array([group.select("value", "n").sum().row(0) for group in (one, other)]).T
        pooled = (hits.sum() + 1) / (trials.sum() + 2)
        return float(pooled * (1 - pooled) * (1 / trials).sum())


class Excess(Mean):
    """How far a share lies above its ``baseline``: the estimate is ``observed`` less ``baseline``.

    The arguments are those of :class:`Mean`. Values of 0 and 1 are taken for ``trials``, and the variance is then
    at least that of independent ones.
    """

    unit = "points"

    def __init__(
        self, rows: pl.DataFrame, value: Column, *, baseline: Column | float, trials: bool = True, **about: Any
    ) -> None:
        super().__init__(rows, value, baseline=baseline, **about)
        if trials:
            self._with_noise()

    def results(self, **how: Any) -> pl.DataFrame:
        return super().results(**{"null": 0.0} | how)

    def _intervals(self, clusters: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
        means = table.select(observed=pl.col("value") / pl.col("n"), baseline=pl.col("baseline") / pl.col("n"))
        possible = pl.col("ci_low", "ci_high").clip(-pl.col("baseline"), 1 - pl.col("baseline"))
        tests = means.hstack(self._excesses(clusters, table))
        return tests.with_columns(possible) if "noise" in self.sums else tests

    def _totals(self, clusters: pl.DataFrame) -> pl.Series:
        return clusters["value"] - clusters["baseline"]

    def least_variance(self, one: pl.DataFrame, other: pl.DataFrame) -> float:
        return self._noise(one) + self._noise(other)


class Slope(Measure):
    """The least-squares slope of ``y`` on ``x``, with an intercept for each value of the ``strata``.

    Without ``x`` and ``y``, each row stands for several pairs and brings their ``SUMS``.
    """

    unit = "points"
    sums: Sequence[str] = ("cases", *SUMS)

    def __init__(
        self,
        rows: pl.DataFrame,
        x: Column | None = None,
        y: Column | None = None,
        *,
        strata: Sequence[str] = (),
        **about: Any,
    ) -> None:
        if x is not None:
            rows = rows.with_columns(x=x, y=y).cast({"x": schema.NUMBER, "y": schema.NUMBER}).drop_nulls(["x", "y"])
            rows = rows.with_columns(n=1.0, xx=pl.col("x") ** 2, xy=pl.col("x") * pl.col("y"))
        super().__init__(rows if "cases" in rows else rows.with_columns(cases=1), **about)
        self.strata = strata

    def estimates(self) -> pl.DataFrame:
        rows = [key | fitted_slope(cells, self.strata) for key, cells in self.groups()]
        return pl.DataFrame(rows, {name: self.rows.schema[name] for name in self.by} | _TEST | SIZES)

    def jackknife(self, cells: pl.DataFrame) -> stats.Jackknife:
        return stats.slope_jackknife(*slope_arrays(cells, self.strata))


def _runs(clusters: pl.DataFrame, table: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The clusters of each row of the table, which follow each other."""
    for end, length in zip(table["n_clusters"].cum_sum(), table["n_clusters"], strict=True):
        yield clusters.slice(end - length, length)
