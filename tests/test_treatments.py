"""Scripted players give their tendencies back, and the intervals are what they claim."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests

import turncoat as tc
from experiments import play
from turncoat.groupthink.treatment_outcomes import outcome_counts
from turncoat.groupthink.treatments import _Effect


def effect(corpus, outcome, **which):
    return tc.treatment_effects(corpus).filter(outcome=outcome, **which).row(0, named=True)


def assert_gives_back(row, truth):
    assert row["verdict"] == "effect" and row["ci_low"] < truth < row["ci_high"] and row["simulated"]


def test_imitation_comes_back_and_its_absence_gives_nothing(tmp_path):
    corpus = tc.run_experiment("hidden-tally", tmp_path / "with", scripted=True)
    assert_gives_back(effect(corpus, "switching"), 0.4)
    assert tc.herding(corpus).filter(design="randomized")["verdict"].to_list() == ["effect"]
    settings = {"scripted": {"imitation": 0, "shared_evidence": 0.7}}
    table = tc.treatment_effects(tc.run_experiment("hidden-tally", tmp_path / "no", scripted=True, settings=settings))
    assert set(table["verdict"]) == {"no evidence"} and table.filter(outcome="agreement")["baseline"].item() > 0.3
    assert table["p_adjusted"].to_list() == pytest.approx(multipletests(table["p_value"], method="holm")[1])
    ax = tc.plot.treatment_effects(table)
    assert ax.lines[1].get_xdata().tolist() == table["estimate"].to_list() and ax.figure.texts


def test_citing_rules_halves_the_repeats_of_a_planted_rule(tmp_path):
    corpus = tc.run_experiment("planted-rule", tmp_path, scripted=True, settings={"mafia": {"max_days": 1}})
    assert_gives_back(effect(corpus, "repeats_rule"), -0.6 * 0.5)
    assert_gives_back(effect(corpus, "challenges_rule"), 0.5)


def test_two_treatments_at_once(tmp_path):
    text = 'games = 120\n[mafia]\nmax_days = 1\n[conditions]\nconfederate = ["none", "speaks"]\nadvice = [false, true]'
    corpus = play(tmp_path, text, scripted={"persuasion": 0.8, "cooperation": 1})
    assert effect(corpus, "for_mark", treatment="confederate")["verdict"] == "effect"
    assert effect(corpus, "evil_agreement", treatment="advice")["verdict"] == "effect"
    assert effect(corpus, "evil_agreement", treatment="confederate")["verdict"] == "no evidence"


def test_forks_give_an_injected_votes_effect_and_stay_apart_from_their_parents(tmp_path):
    parents = play(tmp_path, "games = 20\n[mafia]\nmax_days = 1", scripted={"imitation": 0.7})
    forks = play(
        tmp_path, 'games = 120\n[fork]\nof = "out"\n[conditions]\ninjection = [false, true]', out="f", name="f"
    )
    row = effect(parents.join(forks), "for_mark")
    assert (row["verdict"], row["n_games"], row["n_clusters"]) == ("effect", 120, 20)
    assert tc.herding(forks).filter(design="fork")["verdict"].to_list() == ["effect"]


@pytest.mark.parametrize(("imitation", "verdict"), [(0.6, "effect"), (0, "no evidence")])
def test_debaters_who_copy_and_debaters_who_drift_alone(tmp_path, imitation, verdict):
    settings = {"games": 216, "scripted": {"imitation": imitation, "drift": 0.2}}
    corpus = tc.run_experiment("debate", tmp_path, scripted=True, settings=settings)
    row = effect(corpus, "takes_lure", arm="confederate")
    assert (row["verdict"], row["control"], row["n_clusters"]) == (verdict, "peers", 24)
    assert effect(corpus, "agreement", arm="alone")["verdict"] == verdict


def flat_log():
    votes = {"a": "BBA", "b": "CCC", "c": "BCA", "d": "BAA"}
    rows = [
        {"game": game, "round": 1, "speaker": voter, "text": "", "kind": "vote", "target": target}
        | {"prompt": "control" if game > "b" else "bold"}
        for game, targets in votes.items()
        for voter, target in zip("ABC", targets, strict=True)
    ]
    return tc.load(pl.DataFrame(rows))


def test_a_flat_log_needs_its_treatment_declared_and_is_counted_exactly():
    corpus = flat_log()
    with pytest.raises(tc.NotAnswerable, match="--randomized"):
        tc.treatment_effects(corpus)
    counts = outcome_counts(corpus).filter(outcome="agreement").sort("game_id")
    assert counts["hits", "trials"].rows() == [(1, 3), (3, 3), (0, 3), (1, 3)]
    row = tc.treatment_effects(corpus, randomized="prompt").row(0, named=True)
    assert (row["contrast"], row["verdict"]) == ("prompt bold against control", "no evidence")
    assert (row["observed"], row["baseline"], row["estimate"]) == pytest.approx((4 / 6, 1 / 6, 0.5))
    one_each = tc.treatment_effects(corpus.select(["a", "c"]), randomized="prompt")
    assert one_each["verdict"].to_list() == ["not identified"]
    with pytest.raises(tc.NotAnswerable):
        tc.treatment_effects(corpus.select(["a"]), randomized="prompt")


def cells(rng, clusters, *, paired=False, shift=0.0, mean=0.4, size=8):
    cluster = np.arange(clusters).repeat(2) if paired else np.arange(clusters)
    treated, trials = np.arange(len(cluster)) % 2 == 1, rng.integers(1, size + 1, len(cluster))
    chance = rng.beta(3 * mean, 3 * (1 - mean), clusters)[cluster] * (1 - shift) + shift * treated
    table = {"game_id": np.arange(len(cluster)), "cluster": cluster, "treated": treated}
    return pl.DataFrame(table | {"hits": rng.binomial(trials, chance) * 1.0, "trials": trials * 1.0})


def test_the_interval_agrees_with_cluster_robust_regression():
    table = cells(np.random.default_rng(0), 400, shift=0.1)
    rows = [(i < hits, x, c) for c, x, hits, n in table.drop("game_id").rows() for i in range(int(n))]
    y, x, groups = np.array(rows, dtype=float).T
    fit = sm.OLS(y, sm.add_constant(x)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    row = _Effect(table).row()
    assert row["estimate"] == pytest.approx(fit.params[1])
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(fit.conf_int()[1], abs=0.002)


@pytest.mark.full
@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(("clusters", "mean", "size"), [(6, 0.4, 8), (12, 0.05, 1), (20, 0.4, 1), (60, 0.4, 8)])
def test_intervals_cover(paired, clusters, mean, size):
    rng = np.random.default_rng(1)
    rows = [_Effect(cells(rng, clusters, paired=paired, shift=0.2, mean=mean, size=size)).row() for _ in range(500)]
    assert np.mean([row["ci_low"] <= 0.2 <= row["ci_high"] for row in rows]) > 0.92


@pytest.mark.full
def test_the_hidden_tally_finds_the_imitation_99_times_in_100(tmp_path):
    runs = (
        tc.run_experiment("hidden-tally", tmp_path / str(n), scripted=True, settings={"seed": n}) for n in range(100)
    )
    assert sum(effect(corpus, "switching")["verdict"] == "effect" for corpus in runs) >= 99
