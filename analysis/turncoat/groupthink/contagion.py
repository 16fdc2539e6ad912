"""Does a label of the user's own pass from those who use it to those who hear them?"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from random import Random
from statistics import fmean
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import IS_PLAY, analysable, with_game
from turncoat.features.adoption import Spell, rounds
from turncoat.features.audience import audiences
from turncoat.features.declaration import study
from turncoat.features.labels import label_names, labelled, uses_of
from turncoat.inference import stats
from turncoat.inference.measures import Cases, Excess, Slope
from turncoat.inference.results import RESULT_COLUMNS, SIZES, Result, results

HEARD, JUST_HEARD = "heard", "just heard"
_MEASURES = {
    HEARD: "what hearing a use adds to the chance of a first use",
    JUST_HEARD: "the excess of first uses that come straight after another",
}
_OBSTACLES = {
    HEARD: (
        "At no moment could some of those yet to use it hear an earlier use and others not, so there is nobody to "
        "compare. That takes messages with a private audience."
    ),
    JUST_HEARD: "No first use could have come straight after a use that its speaker heard.",
}
_LABELS_TRIED = 3
_KEYS = ("label", "design")
# The rows that are no cases, but a game's sums for the slope of `heard`, as it was and shuffled.
_SUMS = "sums"
_SLOPE_SUMS = ("covariance", "spread", "null_covariance", "null_spread", "null_variance")
_COLUMNS = {
    **dict.fromkeys(("game_id", *_KEYS), schema.TEXT),
    **dict.fromkeys(("seq", "round", "earlier_uses"), schema.INTEGER),
    **dict.fromkeys(("x", "y", "baseline", *_SLOPE_SUMS), schema.NUMBER),
}


def _cases(corpus: Corpus, label: str | None = None) -> list[Cases]:
    slope, shares = _measures(_traced(analysable(corpus), label_names(corpus, label)))
    # The share's baseline is that of the whole round, so players who hear more would seem to differ from the others.
    first_uses = Cases(shares.rows, by=_KEYS)
    return [slope, first_uses] if slope.rows.height else [first_uses]


@study(
    question="Does a label of your own, such as hedging, pass from those who use it to those who hear them?",
    needs=[labelled],
    cases=_cases,
    trial=lambda corpus: _table(corpus, label_names(corpus, None)[:_LABELS_TRIED]),
)
def label_spread(corpus: Corpus, label: str | None = None) -> pl.DataFrame:
    r"""Whether players take up a label after hearing it, beside the same games with its uses placed at random.

    Only the turns of players who have not yet used the label count, and none that is ``unread``.

    ==========  ======================================================================================
    design      ``observed``
    ==========  ======================================================================================
    heard       the chance of a first use if the speaker could hear an earlier use, less that if not
    just heard  the share of first uses that come on the turn after a use which the speaker could hear
    ==========  ======================================================================================

    For ``heard`` it is the slope :math:`\sum (x - \bar x) y / \sum (x - \bar x)^2`, where x says that the speaker
    could hear a use, y that they use it, and :math:`\bar x` is the mean within one game, round and number of earlier
    uses. Where all hear everything, only ``just heard`` is identified.

    ``baseline`` is the same number with each round's uses dealt again among those who had not used the label before
    that round, over up to 20 seeded shuffles. ``estimate`` is ``observed`` less ``baseline``. A difference is an
    ``association``: players who hear each other may also share a reason to speak alike.

    Parameters
    ----------
    label : str, optional
        One that :meth:`Corpus.with_labels` attached, or one of the log's own, such as ``persuasion: appeal`` or all
        of ``deception``. By default, every label.

    Returns
    -------
    polars.DataFrame
        A row for each ``label`` and ``design``, with the result columns, and the label's ``n_uses``, ``n_unread``
        and ``source``. ``n`` counts turns for ``heard``, and first uses for ``just heard``. Holm's correction covers
        all rows. :func:`compare` takes only ``heard``, and its ``observed`` slope.

    See Also
    --------
    llm_labels : labels from a codebook.

    References
    ----------
    .. [1] Anagnostopoulos, Kumar and Mahdian (2008). Influence and correlation in social networks. Proceedings of
       KDD 2008.
    .. [2] Shalizi and Thomas (2011). Homophily and contagion are generically confounded in observational social
       network studies. Sociological Methods & Research 40(2).

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> log = {"speaker": ["Al", "Bo", "Cy"], "audience": ["Cy", "", ""], "text": ["Maybe", "No", "Maybe"]}
    >>> corpus = tc.load(pl.DataFrame(log).with_columns(game=pl.lit("g"), round=1))
    >>> corpus = corpus.with_labels(corpus.utterances.filter(text="Maybe").with_columns(label=pl.lit("hedging")))
    >>> tc.label_spread(corpus, "hedging").select("design", "observed", "n").row(0)
    ('heard', 1.0, 2)
    """
    return _table(corpus, label_names(corpus, label))


def _table(corpus: Corpus, labels: list[str]) -> pl.DataFrame:
    corpus = analysable(corpus)
    traced = _traced(corpus, labels)
    slope, shares = _measures(traced)
    sums = traced.filter(design=_SUMS).partition_by("label", as_dict=True)
    rows = [key | _excess_slope(sums[key["label"],]) | slope.sizes(cells) for key, cells in slope.groups()]
    numbers = dict.fromkeys((*stats.Test._fields, "observed", "baseline"), schema.NUMBER)
    found = pl.DataFrame(rows, dict.fromkeys(_KEYS, schema.TEXT) | numbers | SIZES)
    if shares.rows.height:
        found = pl.concat([found, shares.estimates()], how="diagonal")
    unread = pl.col("unread")
    by_label = uses_of(corpus, labels).group_by("label")
    about = by_label.agg(n_uses=(~unread).sum(), n_unread=unread.sum(), source=pl.col("source").unique().sort())
    table = (
        pl.DataFrame([(label, design) for label in labels for design in _MEASURES], _KEYS, orient="row")
        .join(found, on=_KEYS, how="left", maintain_order="left")
        .join(about, on="label", how="left", maintain_order="left")
        .with_columns(pl.col(*SIZES, "n_uses", "n_unread").fill_null(0).cast(schema.INTEGER))
    )
    return results(
        table,
        simulated=corpus.games["simulated"].any(),
        obstacle=pl.when(n=0).then(pl.col("design").replace_strict(_OBSTACLES)),
        measures=pl.format("For “{}”, {}", "label", pl.col("design").replace_strict(_MEASURES)),
    ).select(
        *_KEYS, *RESULT_COLUMNS, "observed", "n_uses", "n_unread", pl.col("source").list.join(" and "), "simulated"
    )


def _measures(traced: pl.DataFrame) -> tuple[Slope, Excess]:
    turns = traced.filter(design=HEARD).drop(*_SLOPE_SUMS, "baseline")
    first_uses = traced.filter(design=JUST_HEARD).drop(*_SLOPE_SUMS, "x")
    first_uses = first_uses.filter((pl.col("y") + pl.col("baseline")).sum().over("label") > 0)
    return (
        Slope(turns, "x", "y", strata=("game_id", "round", "earlier_uses"), by=_KEYS),
        Excess(first_uses.rename({"y": "value"}), "value", baseline="baseline", by=_KEYS),
    )


def _excess_slope(games: pl.DataFrame) -> Result:
    """The slope less that of the shuffles, with each cluster left out of both at once."""
    sums = games.group_by("cluster").agg(pl.col(_SLOPE_SUMS).sum()).sort("cluster")
    seen, null = (stats.ratio_jackknife(sums[f"{kind}covariance"], sums[f"{kind}spread"]) for kind in ("", "null_"))
    assert seen.estimate is not None
    baseline = null.estimate or 0.0
    row = {"estimate": seen.estimate - baseline, "observed": seen.estimate, "baseline": baseline}
    if seen.left_out is None or null.left_out is None:
        return row
    # A few clusters can agree by luck, so the variance is at least that between shuffles.
    least = float(sums["null_variance"].sum()) / float(sums["spread"].sum()) ** 2
    variance = max(stats.jackknife_variance(seen.left_out - null.left_out), least)
    return row | stats.t_test(row["estimate"], variance, seen.degrees_of_freedom)._asdict()


@by_partition
def _traced(corpus: Corpus, labels: list[str]) -> pl.DataFrame:
    said = corpus.utterances.filter(IS_PLAY).select("game_id", "seq", "ref", "round", player="speaker")
    seq, unread = pl.col("seq"), pl.col("unread")
    grouped = uses_of(corpus, labels).group_by("game_id", "label", maintain_order=True)
    marked = grouped.agg(uses=seq.filter(~unread), unread=seq.filter(unread)).filter(pl.col("uses").list.len() > 0)
    by_game = {game_id: [*own] for game_id, own in groupby(marked.iter_rows(), lambda row: row[0])}
    rows: list[tuple[Any, ...]] = []
    for game, audience in audiences(corpus, said.filter(pl.col("game_id").is_in([*by_game])).sort("game_id", "seq")):
        turns = [*zip(game["seq"], game["round"], map(audience.bit, game["player"]), strict=True)]
        for game_id, label, uses, skipped in by_game[game["game_id"][0]]:
            # Seeded by the game, its shuffles are the same in whichever part it comes.
            course = rounds(turns, audience, {*uses}, {*skipped}, Random(f"{game_id}/{label}"))
            rows += [(game_id, label, *row, *[None] * (len(_COLUMNS) - 2 - len(row))) for row in _rows(course)]
    table = pl.DataFrame(rows, _COLUMNS, orient="row")
    table = table.join(said.drop("round"), on=["game_id", "seq"], how="left", maintain_order="left").drop("seq")
    return with_game(corpus.games.select("game_id").join(table, on="game_id", maintain_order="left_right"), corpus)


def _rows(course: Iterable[tuple[int | None, list[Spell], Iterator[list[Spell]]]]) -> Iterator[tuple[Any, ...]]:
    """One label in one game, as ``_COLUMNS`` from ``design`` on."""
    totals = []
    for number, spells, shuffled in course:
        seen = _summary(spells)
        shuffles = [*map(_summary, shuffled)] or [seen]
        covariance, spread, first_uses, just_heard = map(fmean, zip(*shuffles, strict=True))
        totals.append((*seen[:2], covariance, spread, fmean([(own[0] - covariance) ** 2 for own in shuffles])))
        for spell in spells:
            moment = (number, spell.earlier_uses)
            if spell.heard and spell.unheard:
                for x, turns in enumerate((spell.unheard, spell.heard)):
                    yield from ((HEARD, seq, *moment, x, seq == spell.first_use) for seq in turns)
            if spell.first_use is not None and first_uses:
                yield JUST_HEARD, spell.first_use, *moment, None, spell.just_heard, just_heard / first_uses
    yield _SUMS, *[None] * 6, *map(sum, zip(*totals, strict=True))


def _summary(spells: list[Spell]) -> tuple[float, ...]:
    """The slope's numerator and denominator. Then the first uses, and how many had just heard a use."""
    covariance = spread = first_uses = straight_after = 0.0
    for _, heard, unheard, first_use, had_heard, just_heard in spells:
        share = len(heard) / (len(heard) + len(unheard)) if heard else 0.0
        spread += share * len(unheard)
        if first_use is not None:
            covariance += had_heard - share
            first_uses += 1
            straight_after += just_heard
    return covariance, spread, first_uses, straight_after
