"""How often false claims are made, and how they fare, over many games."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from turncoat import schema
from turncoat.annotate.coverage import claim_gaps
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import IS_PLAY, analysable, with_game
from turncoat.errors import NotAnswerable, unknown
from turncoat.features.standing import with_speaker
from turncoat.hallucination.spread import spread_of
from turncoat.hallucination.statements import checked_against, checked_games, sources, statements_of
from turncoat.hallucination.tallies import difference, pooled_mean, pooled_share
from turncoat.inference import stats
from turncoat.inference.summaries import INTERVAL_COLUMNS, verdict

Groupings = str | Sequence[str] | None
_ONE = pl.lit(1)
_GROUP = ("by", "group")
_OF_THE_SPEAKER = ("model", "team", "role", "standing")
_SIZES = dict.fromkeys(("count", "n", "n_games", "n_clusters"), schema.INTEGER)
_AGAINST = ("baseline", "baseline_low", "baseline_high", "difference", "difference_low", "difference_high", "p_value")


class _Measure(NamedTuple):
    total: pl.Expr
    n: pl.Expr
    meaning: str
    is_share: bool = True


_MEASURES = {
    "spread": _Measure(pl.col("adopted") > 0, _ONE, "Claims that another player adopts"),
    "adoption": _Measure(pl.col("adopted"), pl.col("could_adopt"), "Exposed speakers who adopt"),
    "second_origin": _Measure(
        pl.col("second_origins"), pl.col("second_origins") + pl.col("adopted"), "Other asserters who are second origins"
    ),
    "challenged": _Measure(pl.col("challenges") > 0, _ONE, "Claims that are challenged"),
    "stopped": _Measure(pl.col("stopped"), _ONE, "First challenges that end the claim"),
    "lapsed": _Measure(pl.col("lapsed"), pl.col("unchallenged"), "Unchallenged assertions that are the last"),
    "vote_reason": _Measure(pl.col("vote_reasons") > 0, _ONE, "Claims given as a reason for a vote"),
    "noted": _Measure(pl.col("noted"), pl.col("note_takers"), "Others whose later notes state it"),
    "noted_before": _Measure(
        pl.col("noted_before"), pl.col("earlier_note_takers"), "Others whose earlier notes seem to (placebo)"
    ),
    "repeats": _Measure(pl.col("repeats"), _ONE, "Repeats of a claim", False),
    "depth": _Measure(pl.col("depth"), pl.col("adopted") > 0, "Depth of an adopted claim", False),
    "turns_to_adoption": _Measure(pl.col("turns_to_adoption"), _ONE, "Turns to the first adopter", False),
    "turns_to_challenge": _Measure(pl.col("turns_to_challenge"), _ONE, "Turns to the first challenge", False),
}


def propagation(corpus: Corpus, claims: Any = None, *, by: Groupings = None, baseline: Any = None) -> pl.DataFrame:
    """The columns of :func:`reach` as rates over all claims, with 95% intervals over clusters.

    Parameters
    ----------
    claims : polars or pandas frame, optional
        By default ``false_claims(corpus)``.
    by : str or list of str, optional
        ``kind``, ``deliberate``, the origin's ``model``, ``team``, ``role`` or ``standing``, or a column of
        ``games``. Several are taken one at a time. Groups differ in other ways too, so a gap is no effect.
    baseline : polars or pandas frame, optional
        Other claims to compare with, such as the true ones of ``labelled_claims(corpus, truth=True)``.

    Returns
    -------
    polars.DataFrame
        A row for each ``measure`` that the logs can show, and each ``by`` and ``group``: its ``meaning``,
        ``estimate`` (``count`` over ``n``), whether it ``is_share`` or a mean, and ``source``. With a baseline, also
        ``baseline`` and ``difference`` with their bounds, ``n_baseline``, ``p_value``, Holm's ``p_adjusted`` over
        the table, and the ``verdict`` by that. ``not_checked`` is as in :func:`prevalence`.
    """
    games = analysable(corpus)
    by = _listed(by, (*_OF_THE_SPEAKER, "kind", "deliberate"), games)
    spread, *others = (
        _grouped(spread_of(games, checked_against(corpus, table), standing="standing" in by), games, by)
        for table in ([claims] if baseline is None else [claims, baseline])
    )
    gaps = claim_gaps(games) if claims is None else ""
    if spread.is_empty():
        raise NotAnswerable(f"No false claim is known in these games. {gaps}".strip())
    rows = []
    for name, (count, n, meaning, is_share) in _MEASURES.items():
        pooled = pooled_share if is_share else pooled_mean
        for group, part in _groups(spread, by):
            row = {"measure": name, "meaning": meaning, "is_share": is_share} | group | pooled(part, count, n)
            for other in others:
                own = other.filter(**group)
                base, gap = pooled(own, count, n), difference(part, own, count, n, share=is_share)
                row |= dict(zip(_AGAINST, (*map(base.get, INTERVAL_COLUMNS), *gap), strict=True))
                row["n_baseline"] = base["n"]
            if row["n"]:
                rows.append(row)
    columns = dict.fromkeys(("measure", "meaning", *_GROUP), schema.TEXT) | {"is_share": schema.BOOLEAN}
    compared = dict.fromkeys(_AGAINST, schema.NUMBER) | {"n_baseline": schema.INTEGER} if others else {}
    table = pl.DataFrame(rows, columns | INTERVAL_COLUMNS | _SIZES | compared)
    if others:
        table = table.with_columns(p_adjusted=pl.Series(stats.holm(table["p_value"].to_list()), dtype=schema.NUMBER))
        table = table.with_columns(verdict=verdict(pl.col("p_adjusted")))
    return table.with_columns(sources(spread), _not_checked(gaps), simulated=pl.lit(spread["simulated"].any()))


def prevalence(corpus: Corpus, *, by: Groupings = None) -> pl.DataFrame:
    """How many utterances in 100 start a false claim, with 95% intervals over clusters.

    The claims are those of :func:`false_claims`, and only games that were checked count. The offline detector
    misses many claims and flags true ones. For others, attach them with :meth:`Corpus.with_claims`.

    Parameters
    ----------
    by : str or list of str, optional
        ``kind``, the speaker's ``model``, ``team``, ``role`` or ``standing``, or a column of ``games``.
        Several are taken one at a time.

    Returns
    -------
    polars.DataFrame
        A row for each ``by`` and ``group``: ``estimate``, from ``count`` utterances that start a claim among ``n``.
        ``not_checked`` says which talk was unread or had no rulebook, and is null if none.
    """
    games = analysable(corpus)
    by = _listed(by, (*_OF_THE_SPEAKER, "kind"), games)
    counts = _starts(games, by)
    if counts.is_empty():
        raise NotAnswerable("No talk of these games was checked for false claims. Attach claims with with_claims.")
    rows = [group | pooled_share(part, pl.col("count"), pl.col("n")) for group, part in _groups(counts, by)]
    table = pl.DataFrame(rows, dict.fromkeys(_GROUP, schema.TEXT) | INTERVAL_COLUMNS | _SIZES)
    per_hundred = pl.col(*INTERVAL_COLUMNS) * 100
    gaps = _not_checked(claim_gaps(games))
    return table.with_columns(per_hundred, sources(counts), gaps, simulated=pl.lit(counts["simulated"].any()))


def _not_checked(gaps: str) -> pl.Expr:
    return pl.lit(gaps or None, schema.TEXT).alias("not_checked")


@by_partition
def _starts(corpus: Corpus, by: Sequence[str]) -> pl.DataFrame:
    checked = checked_games(corpus)
    games, place = corpus.select(checked["game_id"]), ["game_id", "seq"]
    said = with_speaker(games.utterances.filter(IS_PLAY).select(*place, "speaker"), games, standing="standing" in by)
    origins = statements_of(games, None).filter(act="origin")
    origins = origins.select(*place, pl.col("kind").fill_null("unknown"), count=1).unique()
    parts = []
    for name in by:
        rows, on = said, place
        if name == "kind":
            # Any utterance could start a claim of either kind.
            kinds = pl.DataFrame({"kind": ["record", "rule", *origins["kind"].unique()]}).unique()
            rows, on = said.join(kinds, how="cross"), [*place, "kind"]
        rows = _grouped(rows.join(origins.select(*on, "count").unique(), on=on, how="left"), games, [name])
        parts.append(rows.group_by("game_id", *_GROUP).agg(pl.sum("count"), n=pl.len()))
    return with_game(pl.concat(parts).join(checked, on="game_id"), games)


def _listed(by: Groupings, own: Sequence[str], corpus: Corpus) -> list[str]:
    names = [by] if isinstance(by, str) else list(dict.fromkeys(by or ["all"]))
    known = [*own, "all", *(name for name, kind in corpus.games.schema.items() if not kind.is_nested())]
    for name in names:
        if name not in known:
            raise unknown("grouping", name, known)
    return names


def _grouped(rows: pl.DataFrame, corpus: Corpus, by: Sequence[str]) -> pl.DataFrame:
    """The rows once for each grouping."""
    of_games = [name for name in by if name not in rows and name != "all"]
    rows = rows.join(corpus.games.select("game_id", *of_games), on="game_id", maintain_order="left")
    values = {name: pl.lit("all") if name == "all" else pl.col(name).cast(pl.String) for name in by}
    return pl.concat(rows.with_columns(by=pl.lit(name), group=values[name].fill_null("unknown")) for name in by)


def _groups(rows: pl.DataFrame, by: Sequence[str]) -> Iterator[tuple[dict[str, str], pl.DataFrame]]:
    for name in by:
        for part in rows.filter(by=name).sort("group").partition_by("group"):
            yield {"by": name, "group": part["group"][0]}, part
