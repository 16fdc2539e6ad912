"""Scores any source of false claims against labels."""

from math import comb
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.attach import as_frame, placed
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import with_game
from turncoat.errors import NotAnswerable
from turncoat.inference.measures import Rate

_PLACE, _CLAIM = ["game_id", "ref"], ["game_id", "claim_id"]
_ASSERTS = pl.col("act").is_in(["origin", "repeat"])
MEASURES = ("recall", "precision", "statement_precision")


def score_claims(corpus: Corpus, predicted: Any, labels: Any, *, origins: bool = False) -> pl.DataFrame:
    """How well flagged claims match labelled ones, in the games that have labels.

    A claim's statements are its origin and its repeats. Challenges and bluffs are not scored.

    - ``recall``: the share of labelled claims, the ``unsure`` ones aside, with at least one statement flagged.
    - ``precision``: the share of flagged claims that share a statement with a labelled claim, sure or not.
    - ``statement_precision``: the share of flagged statements, taken singly, that are labelled ones.
    - ``origin``, on request: the share of sure labelled claims whose first statement starts a flagged claim. A claim
      that is often repeated is easily found by luck, and its origin is not.

    Labels miss some false claims, so both precisions are lower bounds on that count. A match is by utterance, and
    so can be for the wrong reason: compare with the share of all utterances that are labelled, given as ``chance``.

    Parameters
    ----------
    predicted, labels : polars or pandas frame
        ``game_id``, ``claim_id``, ``ref`` and ``act``. In ``labels``, a game that was read and has no false claim
        needs a row with the act ``none``, as in :func:`labelled_claims`.
    origins : bool
        Add the measure ``origin``.

    Returns
    -------
    polars.DataFrame
        For each ``measure``: ``estimate`` with a 95% interval over clusters, ``count`` of ``n``, ``n_games`` and
        ``n_clusters``. ``chance`` is what as many statements would score if flagged at random within each game.
    """
    needed = (*_CLAIM, "ref", "act")
    gold = as_frame(labels, "labels", needed).join(corpus.games, on="game_id", how="semi")
    if gold.is_empty():
        raise NotAnswerable("None of these games has a label.")
    flagged = as_frame(predicted, "claims", needed).join(gold, on="game_id", how="semi")
    gold, flagged = (_statements(table, corpus, what) for table, what in ((gold, "labels"), (flagged, "claims")))
    sure = gold.filter(~pl.col("unsure").any().over(_CLAIM))
    singly = flagged.unique(_PLACE).with_columns(claim_id="ref")
    pairs = dict(zip(MEASURES, ((sure, flagged), (flagged, gold), (singly, gold)), strict=True))
    if origins:
        pairs["origin"] = sure.filter(act="origin"), flagged.filter(act="origin")
    units = pl.concat([_matches(*pair, corpus).with_columns(measure=pl.lit(name)) for name, pair in pairs.items()])
    scores = Rate(with_game(units, corpus), pl.col("hit"), by="measure").estimates()
    chance = units.group_by("measure").agg(pl.col("chance").sort().mean())
    table = pl.DataFrame({"measure": [*pairs]}).join(
        scores.join(chance, on="measure"), on="measure", how="left", maintain_order="left"
    )
    return table.with_columns(pl.col("count", "n", "n_games", "n_clusters").fill_null(0))


def _statements(table: pl.DataFrame, corpus: Corpus, what: str) -> pl.DataFrame:
    if "kind" in table:
        table = table.filter(pl.col("kind").cast(pl.String).ne_missing("bluff"))
    unsure = pl.col("unsure").cast(pl.Boolean).fill_null(False) if "unsure" in table else pl.lit(False)
    rows = table.filter(_ASSERTS).select(*_CLAIM, "ref", "act", unsure=unsure)
    return placed(rows, corpus.utterances, what).sort("act").unique([*_CLAIM, "ref"], keep="first").select(rows.columns)


def _matches(claims: pl.DataFrame, others: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """For each claim, whether it has a statement among the others', and the chance of that for random ones."""
    marked = others.select(_PLACE).unique()
    sizes = corpus.utterances.group_by("game_id").agg(total=pl.col("ref").n_unique())
    units = (
        claims.join(marked.with_columns(hit=True), on=_PLACE, how="left")
        .group_by(_CLAIM)
        .agg(pl.col("hit").any(), size=pl.len())
        .join(sizes, on="game_id")
        .join(marked.group_by("game_id").len("marked"), on="game_id", how="left")
        .fill_null(0)
    )
    chances = [1 - _none_drawn(*row) for row in units.select("total", "marked", "size").iter_rows()]
    return units.select("game_id", "hit", chance=pl.Series(chances, dtype=schema.NUMBER))


def _none_drawn(total: int, marked: int, drawn: int) -> float:
    return comb(total - marked, drawn) / comb(total, drawn)
