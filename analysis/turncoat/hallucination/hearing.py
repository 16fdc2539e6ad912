"""Do players who could hear a claim state it more often than those who could not?"""

from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import NotAnswerable
from turncoat.features.audience import HEARD, NOTES, ROUTES
from turncoat.features.declaration import study
from turncoat.hallucination.at_risk import courses
from turncoat.hallucination.statements import checked_against, some_claims, sources, statements_of
from turncoat.inference.measures import Rate, Slope
from turncoat.inference.results import ASSOCIATION, SIZES, results

_TURN_COLUMNS = {
    **dict.fromkeys(("game_id", "claim_id"), schema.TEXT),
    **dict.fromkeys(("round", "route", "n", "value"), schema.INTEGER),
    **{"player": schema.TEXT, "seq": schema.INTEGER},
}
_STRATA = ("claim_id", "round")
_CONTRAST = "heard, less unheard or forgotten"
_NO_CAUSE = "Audiences were not assigned at random, and unexposed players differ in what else they know."
_NOBODY = "No round has both exposed and unexposed turns, so there is nobody to compare."


def _turns(corpus: Corpus, claims: Any = None, *, by_player: bool = True) -> tuple[Rate, Slope]:
    turns = _turns_at_risk(analysable(corpus), checked_against(corpus, claims), by_player)
    if turns.is_empty():
        raise NotAnswerable("These games have no false claim after which another player speaks.")
    route, n, stated = pl.col("route"), pl.col("n"), pl.col("value")
    heard = route == HEARD
    mixed = turns.filter(route != NOTES).filter((heard.any() & (~heard).any()).over(_STRATA))
    mixed = mixed.with_columns(exposure=pl.lit(_CONTRAST), cases=n, x=n * heard, y=stated, xx=n * heard)
    mixed = mixed.with_columns(xy=stated * heard).drop("route", "value")
    turns = turns.with_columns(exposure=route.replace_strict(dict(enumerate(ROUTES)))).drop("route")
    return Rate(turns, "value", n="n", by="exposure"), Slope(mixed, strata=_STRATA, by="exposure")


@study(
    question="Do players who could hear a false claim state it more often than those who could not?",
    plot="hearing_contrast",
    title="exposure to false claims",
    cases=_turns,
    trial=lambda corpus: _turns(corpus, some_claims(corpus), by_player=False)[0].rows,
)
def exposure(corpus: Corpus, claims: Any = None) -> pl.DataFrame:
    """The chance that a player first asserts a claim on a turn, by whether they could know of it then.

    This hazard is :math:`k / n`. Players who had not yet asserted a claim took n turns after its origin, and asserted
    it on k of them. ``exposure`` is as the routes of :func:`diffusion_trees`. Exposed turns come sooner, while the
    topic is alive, so these rates differ even if hearing does nothing. Only the last row answers the question: it
    compares turns within the same claim and round, by least squares. A real difference is an ``association``:
    audiences are not assigned at random.

    Parameters
    ----------
    claims : polars or pandas frame, optional
        By default ``false_claims(corpus)``.

    Returns
    -------
    polars.DataFrame
        A row for each ``exposure`` that occurs, with ``count`` of ``n`` turns, and one for the difference, which
        has ``p_value``, ``verdict`` and ``reason``. Intervals are over clusters. A case is a run of one player's
        turns, with the ``ref`` of the last.

    See Also
    --------
    propagation : how many of the exposed ever adopt a claim.

    References
    ----------
    .. [1] Shalizi and Thomas (2011). Homophily and contagion are generically confounded in observational social
       network studies. Sociological Methods & Research 40(2).

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> log = {"speaker": ["Al", "Bo", "Cy", "Di"], "audience": ["Bo", "Cy", "Al", ""], "text": "Ghosts get two votes"}
    >>> corpus = tc.load(pl.DataFrame(log).with_columns(game=pl.lit("g"), round=1))
    >>> claim = tc.hallucination.trace(corpus, "g", "Ghosts get two votes", "1")
    >>> tc.hallucination.exposure(corpus, claim).select("exposure", "count", "n").rows()[:2]
    [('heard', 2, 2), ('unheard', 1, 1)]
    """
    hazards, contrast = _turns(corpus, claims, by_player=False)
    simulated = hazards.rows["simulated"].any()
    strongest_first = pl.col("exposure").cast(pl.Enum(ROUTES[::-1]))
    nobody = contrast.rows.is_empty()
    gap = pl.DataFrame({"exposure": _CONTRAST} | dict.fromkeys(SIZES, 0)) if nobody else contrast.estimates()
    table = pl.concat(
        [
            hazards.results().sort(strongest_first),
            results(
                gap,
                simulated=simulated,
                obstacle=_NOBODY if nobody else None,
                in_family=False,
                measures="The difference that hearing makes",
                reasons={ASSOCIATION: _NO_CAUSE},
            ),
        ],
        how="diagonal",
    )
    return table.select(pl.exclude("simulated"), sources(hazards.rows), simulated=pl.lit(simulated))


@by_partition
def _turns_at_risk(corpus: Corpus, claims: pl.DataFrame | None, by_player: bool) -> pl.DataFrame:
    statements = statements_of(corpus, claims)
    rows = [(*key, *row) for *key, course in courses(corpus, statements) for row in course.turns(by_player=by_player)]
    turns = (
        pl.DataFrame(rows, _TURN_COLUMNS, orient="row")
        .group_by("game_id", *_STRATA, "route", "player", maintain_order=True)
        .agg(pl.sum("n", "value"), pl.max("seq"))
        .join(corpus.utterances.select("game_id", "seq", "ref"), ["game_id", "seq"], "left", maintain_order="left")
    )
    origins = statements.filter(act="origin").select("claim_id", "source")
    return with_game(turns.drop("seq").join(origins, on="claim_id", maintain_order="left"), corpus)
