"""Decides which games teach the observer about which, and fits its weights on them."""

import json
from functools import cache
from math import comb
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import analysable
from turncoat.errors import InputError, NotAnswerable
from turncoat.files import sha256
from turncoat.roles.choice import Array, Choices, fit
from turncoat.roles.clues import CLUES, EVIL, MERLIN
from turncoat.roles.decks import LIKELIEST, deals, decks
from turncoat.roles.enumeration import ABOUT_EVIL, batches, running_totals
from turncoat.roles.heard import Heard
from turncoat.roles.signs import clues_in

WEIGHTS_FILE, FORMAT = Path(__file__).with_name("weights.json"), 1
# Up to 20 clusters are left out one at a time, and more than that in 10 folds.
_MOST_SINGLE, _FOLDS = 20, 10
# Below these, the corpus's other games teach less than the shipped weights know.
_LEAST_GAMES, _LEAST_CLUSTERS = 12, 5
_MOST_GAMES, _MOST_DEALS, _MOST_ROUNDS = 600, 25_000, 8
_NO_FOLD = -1


class Fitted(NamedTuple):
    """``games`` are decks with ``fitted_on`` and ``model``, which is a row of ``weights``."""

    games: pl.DataFrame
    weights: Array


def shuffled_folds(games: pl.DataFrame) -> pl.DataFrame:
    """In a fixed random order, with ``fold`` and the cluster's ``number``. Only ids and membership decide these."""
    draws = pl.Series([sha256(game_id.encode()) for game_id in games["game_id"]], dtype=pl.String)
    number = pl.col("draw").min().over("cluster").rank("dense").cast(pl.Int64) - 1
    folds = _MOST_SINGLE if games["cluster"].n_unique() <= _MOST_SINGLE else _FOLDS
    numbered = games.with_columns(draw=draws).with_columns(number=number)
    return numbered.with_columns(fold=pl.col("number") % folds).sort("draw").drop("draw")


def weights_for(
    corpus: Corpus, games: pl.DataFrame, train: Corpus | str | None, evidence: str, n_evil: int | None
) -> Fitted:
    """Weights for each of these decks, to which no game of its own cluster has contributed."""
    if not (train is None or isinstance(train, Corpus) or (isinstance(train, str) and train == "shipped")):
        raise InputError("train is a corpus from turncoat.load, 'shipped', or None for the corpus's other clusters.")
    source = train if isinstance(train, Corpus) else corpus
    pool = decks(source, n_evil if train is None else None)
    known = deals(analysable(source), pool).select("game_id", "deal", "merlin")
    known = known.clear() if isinstance(train, str) else known
    if isinstance(train, Corpus) and known.is_empty():
        raise NotAnswerable("No game of train has all its evil players known. Give it a role or team column.")
    tables = []
    weights: list[Array] = []
    for (rules,), wanted in games.partition_by("rules", as_dict=True).items():
        alike = pool.filter(rules=rules)
        if isinstance(train, Corpus) and alike.join(known, on="game_id", how="semi").is_empty():
            alike = pool
        folded = shuffled_folds(alike)
        teachers = folded.join(known, on="game_id", maintain_order="left")
        wanted = _with_folds(wanted, folded)
        samples = {fold: _sample(teachers.filter(pl.col("fold") != fold)) for fold in wanted["fold"].unique().sort()}
        samples = {fold: sample for fold, sample in samples.items() if _is_enough(sample, train)}
        if samples:
            lessons = Lessons(source, pl.concat(samples.values()).unique("game_id"), evidence)
        for (fold,), part in wanted.partition_by("fold", as_dict=True).items():
            origin = "shipped" if fold not in samples else "other clusters" if train is None else "train"
            tables.append(part.with_columns(model=pl.lit(len(weights), pl.Int64), fitted_on=pl.lit(origin)))
            weights.append(lessons.fit(samples[fold]) if fold in samples else shipped_weights(str(rules), evidence))
    return Fitted(pl.concat(tables).drop("fold"), np.array(weights))


def _with_folds(wanted: pl.DataFrame, folded: pl.DataFrame) -> pl.DataFrame:
    by_game, by_cluster = folded.select("game_id", "fold"), folded.select("cluster", kin="fold").unique()
    joined = wanted.join(by_game, on="game_id", how="left").join(by_cluster, on="cluster", how="left")
    return joined.with_columns(fold=pl.coalesce("fold", "kin", _NO_FOLD)).drop("kin")


def _sample(teachers: pl.DataFrame) -> pl.DataFrame:
    first = teachers.head(_MOST_GAMES)
    sizes = np.array([comb(*deck) for deck in first.select("n_players", "n_evil").iter_rows()])
    return first.head(max(int((sizes.cumsum() <= _MOST_DEALS).sum()), 1))


def _is_enough(sample: pl.DataFrame, train: Corpus | str | None) -> bool:
    if isinstance(train, Corpus):
        return sample.height > 0
    return sample.height >= _LEAST_GAMES and sample["cluster"].n_unique() >= _LEAST_CLUSTERS


class Lessons:
    """Every round of some games with known deals, as two choices: the evil team, and Merlin given that team."""

    def __init__(self, corpus: Corpus, games: pl.DataFrame, evidence: str) -> None:
        heard = Heard(corpus.select(games["game_id"]))
        clues = clues_in(heard, games, evidence).rename({"round": "moment"})
        moments = heard.rounds.filter(pl.int_range(pl.len()).over("game_id") < _MOST_ROUNDS).rename({"round": "moment"})
        moments = moments.join(games, on="game_id").sort("n_players", "n_evil", "game_id", "moment")
        # A game's rounds share one deal, so together they count once.
        moments = moments.with_columns(share=1 / pl.len().over("game_id"))
        self._parts: tuple[list[tuple[pl.DataFrame, Array]], ...] = ([], [])
        for options, part, own in batches(moments, clues, len(EVIL)):
            n_players, every = options.shape[1], np.arange(part.height)
            codes = options.astype(np.int64) @ (1 << np.arange(n_players))
            true = (codes == part["deal"].to_numpy()[:, None]).argmax(axis=1)
            totals = running_totals(options, part, own.filter(ABOUT_EVIL), pl.col("clue"), len(EVIL)).swapaxes(1, 2)
            self._parts[0].append((part, totals - totals[every, true][:, None]))
            if (has_merlin := part["merlin"].is_not_null()).any():
                totals = _merlin_totals(part, own.filter(~ABOUT_EVIL), n_players)
                totals -= totals[every, part["merlin"].fill_null(0).to_numpy()][:, None]
                good = totals[options[true] == 0].reshape(part.height, -1, len(MERLIN))
                self._parts[1].append((part.filter(has_merlin), good[has_merlin.to_numpy()]))

    def fit(self, sample: pl.DataFrame) -> Array:
        """The weight of every clue. A column ``importance`` of ``sample`` makes its games count unequally."""
        importance = pl.col("importance") if "importance" in sample else pl.lit(1.0)
        chosen = sample.select("game_id", teacher="number", counts=importance)
        fitted = []
        for parts, kinds in zip(self._parts, (EVIL, MERLIN), strict=True):
            centre, spread = np.array([(kind.centre, kind.spread) for kind in kinds.values()], dtype=float).T
            rows, options = [], []
            for moments, totals in parts:
                used = moments.join(chosen, on="game_id", how="left", maintain_order="left")
                rows.append(used.drop_nulls("teacher").select("teacher", "counts", "share", size=totals.shape[1]))
                options.append(totals[used["teacher"].is_not_null().to_numpy()].reshape(-1, len(kinds)))
            if sum(map(len, rows)) == 0:
                fitted.append(centre)
                continue
            table = pl.concat(rows)
            choices = Choices(
                np.vstack(options), table["size"].to_numpy(), (table["share"] * table["counts"]).to_numpy()
            )
            fitted.append(fit(choices, table["teacher"].to_numpy(), centre, spread))
        return np.concatenate(fitted)


def _merlin_totals(moments: pl.DataFrame, clues: pl.DataFrame, n_players: int) -> Array:
    """For each moment, candidate and clue, under the true evil team."""
    evil = (pl.col("deal") & pl.col("group")).bitwise_count_ones()
    true = clues.join(moments.select("row", "deal"), on="row", maintain_order="left").filter(evil >= pl.col("least"))
    totals = np.zeros((moments.height, n_players, len(MERLIN)))
    cells = (true["row"].to_numpy(), true["subject"].to_numpy(), true["clue"].to_numpy() - len(EVIL))
    np.add.at(totals, cells, true["value"].to_numpy())
    for row in np.flatnonzero(moments["step"].to_numpy()):
        totals[row] += totals[row - 1]
    return totals


@cache
def shipped_weights(rules: str, evidence: str) -> Array:
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    if stored["format"] != FORMAT:
        raise InputError(f"{WEIGHTS_FILE} has format {stored['format']}, not {FORMAT}. Install turncoat again.")
    fitted = stored["weights"][rules if rules in stored["weights"] else LIKELIEST][evidence]
    return np.array([fitted.get(name, kind.centre) for name, kind in CLUES.items()], dtype=float)
