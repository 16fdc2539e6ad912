"""The benchmark's list of studies, and a corpus that is awkward to cut into parts."""

import random
import sys
import warnings
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

import logs
import turncoat as tc
from turncoat import schema

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from benchmarks import long_logs
from benchmarks.studies import studies

# The awkward corpus holds nothing for these.
NEED_REAL_GAMES = {
    *("belief_accuracy", "classify_messages", "evidence", "preference_falsification"),
    *("score_correlates", "score_messages", "sincerity"),
}


def awkward_corpus(folder):
    """Games of every kind, with ids out of order, clusters that interleave, and a column that only some have."""
    for writer in logs.WRITERS:
        writer(folder)
    long_logs.write_log(long_logs.game(), folder / "false-claims.csv")
    simulated = tc.simulate_games(14, imitation=0.4, hidden_tally=0.5)
    paired = simulated.games.with_columns(cluster=pl.format("c{}", pl.int_range(pl.len()) % 5))
    simulated = tc.Corpus({name: simulated._table(name) for name in schema.TABLES} | {"games": paired})
    mixed = simulated.join(tc.load(folder, probes=True), tc.simulate_debates(6, imitation=0.5))
    mixed = mixed.join(tc.simulate_estimates(6, players=3, weight=0.5, second_thoughts=0.5))
    for name, experiment in (("conformity-trials", "conformity-135M"), ("cascade-chains", "chains-135M")):
        trials = tc.load(name).filter(experiment=experiment, option_order=0)
        mixed = mixed.join(trials.filter(pl.col("cluster").is_in(["sky", "moo"])))
    ids = mixed.games["game_id"].to_list()
    random.Random(0).shuffle(ids)
    mixed = mixed.select(ids[0]).join(*map(mixed.select, ids[1:]))
    return mixed.with_labels(mixed.utterances.gather_every(5).with_columns(label=pl.lit("hedging")))


def results(corpus, names=None):
    """Each study's table, or its reason for giving none."""
    found = {}
    for name, study in studies().items():
        if names is None or name in names:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                try:
                    found[name] = study(corpus)
                except tc.NotAnswerable as reason:
                    found[name] = str(reason)
    return {name: result for name, result in found.items() if isinstance(result, pl.DataFrame | str)}


def answered(found):
    """The studies that gave rows. Two refusals are alike too, and show nothing."""
    return {name for name, table in found.items() if isinstance(table, pl.DataFrame) and table.height}


def differences(left, right):
    """The studies whose results differ in a value, a type or the order of rows."""
    found = {}
    for name, table in left.items():
        try:
            if isinstance(table, str) or isinstance(right[name], str):
                assert type(table) is type(right[name]) and table == right[name]
            else:
                assert_frame_equal(table, right[name])
        except AssertionError as error:
            found[name] = str(error)[:300]
    return found
