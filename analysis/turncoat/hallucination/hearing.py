"""Do players who could hear a claim state it more often than those who could not?"""

from typing import Any

import numpy as np
import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import NotAnswerable
from turncoat.features.audience import HEARD, NOTES, ROUTES
from turncoat.hallucination.at_risk import courses
from turncoat.hallucination.statements import checked_against, sources, statements_of
from turncoat.hallucination.tallies import pooled_share
from turncoat.inference import stats

_TURN_COLUMNS = {
    **dict.fromkeys(("game_id", "claim_id"), schema.TEXT),
    **dict.fromkeys(("round", "route", "turns", "stated"), schema.INTEGER),
}
_CONTRAST = "heard, less unheard or forgotten"
_REASON = "Audiences were not assigned at random, and unexposed players differ in what else they know."


def exposure(corpus: Corpus, claims: Any = None) -> pl.DataFrame:
    """The chance that a player first asserts a claim on a turn, by whether they could know of it then.

    A turn is an utterance after the claim's origin, by a player who has not asserted it yet. ``exposure`` is as
    the routes of :func:`diffusion_trees`. Exposed turns come sooner, while the topic is alive, so the last row
    compares turns within the same claim and round. It is an association: audiences are not assigned at random.

    Parameters
    ----------
    claims : polars or pandas frame, optional
        By default ``false_claims(corpus)``.

    Returns
    -------
    polars.DataFrame
        A row for each ``exposure`` that occurs, with ``count`` of ``n`` turns, and one for the difference, which
        has ``p_value``, ``verdict`` and ``reason``. Intervals are over clusters.
    """
    turns = _pooled_turns(analysable(corpus), checked_against(corpus, claims))
    if turns.is_empty():
        raise NotAnswerable("These games have no false claim after which another player speaks.")
    rows = [
        {"exposure": ROUTES[route], **pooled_share(part, pl.col("stated"), pl.col("turns"))}
        for (route,), part in turns.sort("route", descending=True).partition_by("route", as_dict=True).items()
    ]
    columns: schema.Columns = {"exposure": schema.TEXT} | dict.fromkeys(stats.Test._fields, schema.NUMBER)
    columns |= dict.fromkeys(("count", "n", "n_games", "n_clusters"), schema.INTEGER)
    table = pl.DataFrame([*rows, _contrast(turns)], columns | {"verdict": schema.TEXT, "reason": schema.TEXT})
    return table.with_columns(sources(turns), simulated=pl.lit(turns["simulated"].any()))


def _contrast(turns: pl.DataFrame) -> dict[str, Any]:
    exposed, stratum = pl.col("route") == HEARD, ["claim_id", "round"]
    mixed = turns.filter(pl.col("route") != NOTES).filter((exposed.any() & (~exposed).any()).over(stratum))
    row = {"exposure": _CONTRAST, "verdict": "not identified", "n": mixed["turns"].sum()}
    row |= {"n_games": mixed["game_id"].n_unique(), "n_clusters": mixed["cluster"].n_unique()}
    if mixed.is_empty():
        return row | {"reason": "No round has both exposed and unexposed turns, so there is nobody to compare."}
    x, xy = (pl.col(name).filter(exposed).sum() for name in ("turns", "stated"))
    sums = mixed.group_by("cluster", *stratum).agg(n=pl.sum("turns"), x=x, y=pl.sum("stated"), xx=x, xy=xy)
    sums = sums.sort("cluster", *stratum)
    clusters = sums["cluster"].rank("dense") - 1
    test = stats.slope(clusters, np.arange(sums.height), sums.select("n", "x", "y", "xx", "xy").to_numpy())
    return row | test._asdict() | {"reason": _REASON}


@by_partition
def _pooled_turns(corpus: Corpus, claims: pl.DataFrame | None) -> pl.DataFrame:
    statements = statements_of(corpus, claims)
    rows = [(*claim, *row) for *claim, course in courses(corpus, statements) for row in course.turns()]
    turns = pl.DataFrame(rows, _TURN_COLUMNS, orient="row")
    turns = turns.group_by("game_id", "claim_id", "round", "route").agg(pl.sum("turns", "stated"))
    origins = statements.filter(act="origin").select("claim_id", "source")
    return with_game(turns.join(origins, on="claim_id"), corpus)
