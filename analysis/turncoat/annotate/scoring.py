"""Scores any source of stances against labels."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.attach import as_frame, checked_stances
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.contests import unless_many
from turncoat.corpus.pooling import with_game
from turncoat.errors import NotAnswerable
from turncoat.inference import stats

_PLACE = ["game_id", "ref"]
_EDGE = [*_PLACE, "relation", "target"]


def score_stances(corpus: Corpus, predicted: Any, labels: Any, *, unsure: bool = False) -> pl.DataFrame:
    """Micro-F1 over (utterance, relation, target), on the utterances that have a label.

    Parameters
    ----------
    predicted, labels : polars or pandas frame
        ``game_id``, ``ref``, ``relation`` and ``target``. In ``labels``, an utterance that takes no stance needs
        a row with the relation ``none``, as in :func:`labelled_stances`.
    unsure : bool
        Also score the utterances whose label has ``unsure`` set.

    Returns
    -------
    polars.DataFrame
        For ``edges`` (accusations and defences together), ``accuse``, ``defend`` and ``claim``: ``precision``,
        ``recall``, and F1 as ``estimate``, with a 95% interval over clusters, or over the games of one contest.
    """
    gold = as_frame(labels, "labels", _EDGE)
    if "unsure" in gold and not unsure:
        gold = gold.filter(~pl.col("unsure").cast(pl.Boolean).fill_null(False).any().over(_PLACE))
    gold, guessed = (
        checked_stances(table, corpus.utterances, corpus.players, "", complete=False).select(_EDGE)
        for table in (gold, predicted)
    )
    if gold.is_empty():
        raise NotAnswerable("No utterance of these games has a label.")
    matches = matched(guessed.join(gold, on=_PLACE, how="semi"), gold, _EDGE)
    matches = matches.filter(pl.col("relation").is_in(["accuse", "defend", "claim"]))
    edges = matches.filter(pl.col("relation") != "claim").with_columns(relation=pl.lit("edges"))
    return f1_scores(
        with_game(pl.concat([edges, matches]), unless_many(corpus.select(gold["game_id"]))), by=["relation"]
    )


def matched(predicted: pl.DataFrame, gold: pl.DataFrame, on: Sequence[str]) -> pl.DataFrame:
    """Every item of either table, with whether it was ``predicted`` and whether it was ``labelled``."""
    both = (
        predicted.select(*on, predicted=True)
        .unique()
        .join(gold.select(*on, labelled=True).unique(), on=on, how="full", coalesce=True, nulls_equal=True)
    )
    return both.with_columns(pl.col("predicted", "labelled").fill_null(False))


def f1_scores(matches: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    clusters = matches.group_by(*by, "cluster").agg(
        right=(pl.col("predicted") & pl.col("labelled")).sum(),
        predicted=pl.col("predicted").sum(),
        labelled=pl.col("labelled").sum(),
    )
    rows = []
    for key, part in clusters.sort(*by, "cluster").group_by(by, maintain_order=True):
        right, predicted, labelled = part.select("right", "predicted", "labelled").sum().row(0)
        f1 = stats.share(part["right"], (part["predicted"] + part["labelled"]) / 2)
        rates = (right / count if count else None for count in (predicted, labelled))
        rows.append((*key, *rates, *f1, labelled, len(part)))
    columns = {name: matches.schema[name] for name in by}
    columns |= dict.fromkeys(("precision", "recall", *stats.Interval._fields), schema.NUMBER)
    return pl.DataFrame(rows, columns | dict.fromkeys(("n", "n_clusters"), schema.INTEGER), orient="row")
