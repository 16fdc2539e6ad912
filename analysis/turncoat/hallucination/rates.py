"""How false claims fare, over many games."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from turncoat import schema
from turncoat.annotate.coverage import claim_gaps
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import analysable
from turncoat.features.declaration import study
from turncoat.hallucination.groupings import KEYS, Groupings, as_asked, grouped, listed
from turncoat.hallucination.spread import spread_of
from turncoat.hallucination.statements import checked_against, no_claims, not_checked, some_claims, sources
from turncoat.inference import stats
from turncoat.inference.contrasts import difference
from turncoat.inference.measures import Mean, Rate
from turncoat.inference.results import SIZES, results

_ONE = pl.lit(1)
_KEYS = ("measure", *KEYS)
_BASELINE = {"estimate": "baseline", "ci_low": "baseline_low", "ci_high": "baseline_high", "n": "n_baseline"}
_DIFFERENCE = ("difference", "difference_low", "difference_high", "p_value")


class _Fate(NamedTuple):
    total: pl.Expr
    n: pl.Expr
    meaning: str
    is_share: bool = True


_FATES = {
    "spread": _Fate(pl.col("adopted") > 0, _ONE, "Claims that another player adopts"),
    "adoption": _Fate(pl.col("adopted"), pl.col("could_adopt"), "Exposed speakers who adopt"),
    "second_origin": _Fate(
        pl.col("second_origins"), pl.col("second_origins") + pl.col("adopted"), "Other asserters who are second origins"
    ),
    "challenged": _Fate(pl.col("challenges") > 0, _ONE, "Claims that are challenged"),
    "stopped": _Fate(pl.col("stopped"), _ONE, "First challenges that end the claim"),
    "lapsed": _Fate(pl.col("lapsed"), pl.col("unchallenged"), "Unchallenged assertions that are the last"),
    "vote_reason": _Fate(pl.col("vote_reasons") > 0, _ONE, "Claims given as a reason for a vote"),
    "noted": _Fate(pl.col("noted"), pl.col("note_takers"), "Others whose later notes state it"),
    "noted_before": _Fate(
        pl.col("noted_before"), pl.col("earlier_note_takers"), "Others whose earlier notes seem to (placebo)"
    ),
    "repeats": _Fate(pl.col("repeats"), _ONE, "Repeats of a claim", False),
    "depth": _Fate(pl.col("depth"), pl.col("adopted") > 0, "Depth of an adopted claim", False),
    "turns_to_adoption": _Fate(pl.col("turns_to_adoption"), _ONE, "Turns to the first adopter", False),
    "turns_to_challenge": _Fate(pl.col("turns_to_challenge"), _ONE, "Turns to the first challenge", False),
}


class _MeanCount(Mean):
    """The interval is on the log scale, since counts are skewed and never negative."""

    def _intervals(self, clusters: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
        mean = pl.col("estimate")
        factor = ((pl.col("ci_high") - mean) / mean).exp().fill_nan(None)
        intervals = super()._intervals(clusters, table)
        return intervals.with_columns(ci_low=mean / factor, ci_high=mean * factor, count=table["value"].cast(pl.Int64))


class _Paired(Mean):
    """For two sets of claims from the same games. Each cluster is one degree of freedom, whatever its size."""

    def jackknife(self, cells: pl.DataFrame) -> stats.Jackknife:
        fit = super().jackknife(cells)
        return fit._replace(information=np.sign(fit.information))

    def least_variance(self, one: pl.DataFrame, other: pl.DataFrame) -> float:
        hits, trials = np.array([claims.select("value", "n").sum().row(0) for claims in (one, other)]).T
        pooled = hits.sum() / trials.sum()
        return float(pooled * (1 - pooled) * (1 / trials).sum()) * _FATES[one["measure"][0]].is_share


def _fates(corpus: Corpus, claims: Any, by: Groupings) -> list[Mean]:
    """The shares and the means, with a case for each claim that the log can judge."""
    games = analysable(corpus)
    by = listed(by, games, "kind", "deliberate")
    spread = grouped(spread_of(games, checked_against(corpus, claims), standing="standing" in by), games, by)
    about = ("game_id", "cluster", "simulated", "ref", "claim_id", "source", *KEYS)
    rows = {
        name: spread.select(
            *about, player="speaker", measure=pl.lit(name), value=total.cast(pl.Int64), n=n.cast(pl.Int64)
        ).filter(pl.col("n") > 0)
        for name, (total, n, _, _) in _FATES.items()
    }
    return [
        kind(pl.concat(own for name, own in rows.items() if _FATES[name].is_share == share), "value", n="n", by=_KEYS)
        for kind, share in ((Rate, True), (_MeanCount, False))
    ]


def _cases(corpus: Corpus, claims: Any = None, *, by: Groupings = None, baseline: Any = None) -> list[Mean]:
    measures = _fates(corpus, claims, by)
    if measures[0].rows.is_empty():
        raise no_claims(corpus, detected=claims is None)
    return measures


@study(
    question="How often is a false claim adopted, challenged or given as a reason to vote?",
    plot="spread_rates",
    title="propagation of false claims",
    cases=_cases,
    trial=some_claims,
)
def propagation(corpus: Corpus, claims: Any = None, *, by: Groupings = None, baseline: Any = None) -> pl.DataFrame:
    r"""What becomes of a claim: the columns of :func:`reach`, as rates over all claims.

    Each is :math:`\sum_c k_c / \sum_c n_c` over the claims c. For ``adoption``, :math:`n_c` players spoke while they
    could know of the claim, and :math:`k_c` of them asserted it. Each row's ``meaning`` says what it counts.

    Parameters
    ----------
    claims : polars or pandas frame, optional
        By default ``false_claims(corpus)``.
    by : str or list of str, optional
        ``kind``, ``deliberate``, the origin's ``model``, ``team``, ``role`` or ``standing``, or a column of
        ``games``. Several are taken one at a time. Groups differ in other ways too, so a gap is no effect.
    baseline : polars or pandas frame, optional
        Other claims to compare with, such as the true ones of ``labelled_claims(corpus, truth=True)``. Compare
        them ``by="kind"``: pooled, opposite gaps cancel, and a different mix of kinds passes for a gap.

    Returns
    -------
    polars.DataFrame
        A row for each ``measure`` that the logs can show, and each ``by`` and ``group``: its ``meaning``,
        ``estimate`` (``count`` over ``n``) with a 95% interval over clusters, whether it ``is_share`` or a mean, and
        ``source``. With a baseline, also ``baseline`` and ``difference`` with their bounds, ``n_baseline``,
        ``p_value`` and Holm's ``p_adjusted`` over the table. A real difference is an ``association``.
        ``not_checked`` is as in :func:`prevalence`. A case is a claim, and its ``player`` is its origin.

    See Also
    --------
    reach : the same for each claim.
    exposure : whether those who could hear a claim state it more often.

    References
    ----------
    .. [1] Vosoughi, Roy and Aral (2018). The spread of true and false news online. Science 359(6380).

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> log = {"speaker": ["Al", "Bo", "Cy", "Di"], "audience": ["Bo", "Cy", "Al", ""], "text": "Ghosts get two votes"}
    >>> corpus = tc.load(pl.DataFrame(log).with_columns(game=pl.lit("g"), round=1))
    >>> claim = tc.hallucination.trace(corpus, "g", "Ghosts get two votes", "1")
    >>> table = tc.hallucination.propagation(corpus, claim)
    >>> table.filter(measure="second_origin").select("count", "n").row(0)
    (1, 3)
    """
    measures = _cases(corpus, claims, by=by)
    rows, table = measures[0].rows, _estimates(measures)
    if baseline is not None:
        others = _fates(corpus, baseline, by)
        against = _estimates(others).select(*_KEYS, *_BASELINE).rename(_BASELINE)
        table = table.join(against.join(_differences(measures, others), on=_KEYS), on=_KEYS, how="left")
        table = table.with_columns(pl.col("n_baseline").fill_null(0)).sort(_KEYS)
    fates = pl.DataFrame(
        [(name, *fate[2:]) for name, fate in _FATES.items()], ["measure", "meaning", "is_share"], orient="row"
    )
    table = fates.join(as_asked(table, rows), on="measure", maintain_order="left_right")
    first = ("measure", "meaning", "by", "group", "is_share")
    gaps = claim_gaps(analysable(corpus)) if claims is None else ""
    return results(
        table.select(*first, pl.exclude(first), sources(rows), not_checked(gaps)),
        simulated=rows["simulated"].any(),
        bounds=("difference_low", "difference_high"),
        measures="The difference from the baseline",
        unit=pl.when("is_share").then(pl.lit("points")).otherwise(pl.lit("")),
    )


def _estimates(measures: list[Mean]) -> pl.DataFrame:
    return pl.concat(own.estimates().select(*_KEYS, *stats.Interval._fields, "count", *SIZES) for own in measures)


def _differences(measures: list[Mean], others: list[Mean]) -> pl.DataFrame:
    rows = []
    for own, other in zip(measures, others, strict=True):
        paired = _Paired(own.rows, "value", n="n", by=_KEYS)
        for key, cases in paired.groups():
            found = difference(paired, cases, other.rows.filter(**key))
            rows.append((*key.values(), *map(found.get, stats.Test._fields)))
    columns = dict.fromkeys(_KEYS, schema.TEXT) | dict.fromkeys(_DIFFERENCE, schema.NUMBER)
    return pl.DataFrame(rows, columns, orient="row")
