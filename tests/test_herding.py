import itertools
import random

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.multitest import multipletests

import turncoat as tc
from turncoat.files import shipped
from turncoat.groupthink.designs.forks import combined, family_sums
from turncoat.inference import stats
from turncoat.report.tables import as_csv
from turncoat.simulate.ballots import WORLDS, World, simulate_ballots


def flat_votes(seed, games=40, *, copying=0.0, by="game", plurality=False, bolder=0.0, players=6):
    """Voters with shared and neighbourly evidence, as a flat log. With ``bolder``, seeing the tally adds yes votes."""
    rng, rows = random.Random(seed), []
    for game in range(games):
        shown = rng.random() < 0.5
        for now in (1, 2):
            options = [f"P{seat}" for seat in range(players)] if plurality else ["yes", "no"]
            shared, cast = {option: rng.gauss(option == "yes", 1) for option in options}, []
            local = [{option: rng.gauss(0, 0.7) for option in options} for _ in range(players + 1)]
            for seat in range(players):
                visible = rng.random() < 0.5 if by == "voter" else shown
                worth = {o: shared[o] + local[seat][o] + local[seat + 1][o] + rng.gauss(0, 1) for o in options}
                vote = max((option for option in options if option != f"P{seat}"), key=worth.get)
                vote = "yes" if visible and rng.random() < bolder else vote
                cast.append(rng.choice(cast) if cast and visible and rng.random() < copying else vote)
                row = {"game": game, "round": now, "speaker": f"P{seat}", "text": "", "kind": "vote"}
                rows.append(row | {"target" if plurality else "choice": cast[-1], "visible": visible})
    return pl.DataFrame(rows)


def design(table, name="randomized"):
    return table.filter(design=name).row(0, named=True)


def test_the_slope_and_its_jackknife_are_those_of_statsmodels():
    rng = np.random.default_rng(0)
    rows = pl.DataFrame({"c": np.repeat(range(12), 9), "s": rng.integers(3, size=108), "x": rng.random(108)})
    rows = rows.with_columns(y=pl.col("x") + pl.col("s") + rng.normal(size=108))
    x, y = pl.col("x"), pl.col("y")
    cells = rows.group_by("c", "s").agg(pl.len(), x.sum(), y.sum(), xx=(x * x).sum(), xy=(x * y).sum())
    test = stats.slope(cells["c"], cells["s"], cells.drop("c", "s").to_numpy())

    def fit(part):
        return smf.ols("y ~ x + C(s)", part.to_pandas()).fit().params["x"]

    error = np.sqrt(stats.jackknife_variance([fit(rows.filter(pl.col("c") != c)) for c in range(12)]))
    assert test.estimate == pytest.approx(fit(rows))
    assert stats.t_quantile(11) <= (test.ci_high - test.estimate) / error < stats.t_quantile(8)


def test_holm_is_that_of_statsmodels():
    p_values = np.random.default_rng(1).random(9) ** 3
    assert stats.holm(p_values.tolist()) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_each_vote_beside_those_before_it():
    rows = {"speaker": [*"ABCDE"], "target": [*"EDEAD"], "game": "g", "round": 1, "text": "", "kind": "vote"}
    votes = tc.following(tc.load(pl.DataFrame(rows)))
    assert votes["agreement"].to_list() == [0, 1 / 2, 0, 1 / 4]
    assert votes["leader"].to_list() == ["E", None, "E", "E"]
    assert votes["concentration"].to_list() == pytest.approx([1, 1 / 2, 5 / 9, 6 / 16])


@pytest.mark.parametrize(("by", "plurality"), [("game", False), ("voter", False), ("game", True), ("voter", True)])
def test_copying_is_found_once_it_is_declared(by, plurality):
    corpus = tc.load(flat_votes(0, 120, copying=0.7, by=by, plurality=plurality))
    found = design(tc.herding(corpus, randomized="visible"))
    assert found["verdict"] == "effect" and found["ci_low"] > 0
    undeclared = tc.herding(corpus)
    assert set(undeclared["verdict"]) == {"not identified"} and "randomized='visible'" in design(undeclared)["reason"]


def test_shared_evidence_fools_only_the_observational_row():
    table = tc.herding(tc.load(flat_votes(1, 120)), randomized="visible")
    assert design(table, "observational")["p_value"] < 1e-3 and design(table, "negative_control")["p_value"] < 1e-3
    assert "effect" not in table["verdict"]


def test_a_treatment_that_only_adds_yes_votes_is_no_herding():
    found = design(tc.herding(tc.load(flat_votes(2, 400, bolder=0.5)), randomized="visible"))
    assert found["ci_low"] > 0 and found["verdict"] == "not identified" and "votes yes" in found["reason"]


def test_any_column_can_be_the_randomised_one():
    arm = pl.when("visible").then(pl.lit("a shown tally")).otherwise(pl.lit("control"))
    corpus = tc.load(flat_votes(0, 120, copying=0.7).with_columns(Condition=arm).drop("visible"))
    found = design(tc.herding(corpus, randomized="Condition"))
    assert found["contrast"] == "Condition a shown tally against control" and found["ci_low"] > 0
    with pytest.raises(tc.InputError, match="Did you mean 'Condition'"):
        tc.herding(corpus, randomized="conditon")


def test_games_in_one_cluster_count_once():
    votes = flat_votes(0, 40, copying=0.7)
    copies = pl.concat(votes.with_columns(cluster="game", game=pl.col("game") + 100 * copy) for copy in range(3))
    once, thrice = (design(tc.herding(tc.load(rows), "visible")) for rows in (votes, copies))
    assert (thrice["n_games"], thrice["n_clusters"]) == (120, 40) and thrice["ci_low"] == pytest.approx(once["ci_low"])


def test_leanings_need_a_random_order():
    corpus = simulate_ballots(WORLDS["imitation"], "leanings", 400)
    assert design(tc.herding(corpus), "leanings")["verdict"] == "effect"
    fixed = tc.simulate_games(60, imitation=0.6)
    assert design(tc.herding(fixed), "leanings")["verdict"] == "not identified"
    assert "not enough" in design(tc.herding(tc.load(flat_votes(0, 5)), "voting_order"), "leanings")["reason"]


def test_the_forks_null_is_that_of_every_permutation():
    votes = tc.injected_votes(simulate_ballots(WORLDS["imitation"], "forks", 5, seed=3))
    forks = votes.group_by("game_id", maintain_order=True).agg("option", pl.col("injected").first())
    yes = [later.count("yes") - len(later) * (votes["option"] == "yes").mean() for later in forks["option"].to_list()]
    scores = [
        np.dot(yes, np.where(np.array(order) == "yes", 1, -1)) for order in itertools.permutations(forks["injected"])
    ]
    sums = family_sums(votes)
    assert np.var(scores) > 0 and np.mean(scores) == pytest.approx(0)
    assert sums.select("xy", "variance").row(0) == pytest.approx((scores[0], np.var(scores)))
    assert combined(sums)["ci_low"] is None


@pytest.mark.parametrize("injected", ["AB", "AAAAAAAAAB", "AABBCC"])
def test_voters_who_always_copy_give_100_points_however_many_forks_share_a_target(injected):
    family = {"cluster": "c", "parent_id": "p", "fork_seq": 0, "voter": "V"}
    votes = pl.DataFrame([family | {"game_id": fork, "injected": o, "option": o} for fork, o in enumerate(injected)])
    row = combined(family_sums(votes))
    assert (row["estimate"], row["observed"], row["baseline"]) == pytest.approx((1, 1, 0))


@pytest.mark.parametrize("copying", [0, 0.5])
def test_the_fork_row_is_the_true_effect_of_one_vote(copying):
    # A voter copies one of the earlier votes, each of which carries its own share of the injected one.
    carried = [1.0]
    for _ in range(6):
        carried.append(copying * np.mean(carried))
    row = design(tc.herding(simulate_ballots(World(1, 1, copying), "forks", 3000, ballots=1)), "fork")
    assert row["ci_low"] < np.mean(carried[1:]) < row["ci_high"] < row["ci_low"] + 0.06


def test_mafiascopes_later_voters_follow_an_injected_vote(public):
    table = tc.fork_effects(public("mafiascope"))
    assert table["n"].to_list() == [789, 280, 509, 453, 1008]
    assert table["estimate"][:2].to_list() == pytest.approx([0.268, 0.119], abs=0.001)
    assert table.select("ci_low", "ci_high").row(0) == pytest.approx((0.158, 0.378), abs=0.001)
    row = design(tc.herding(public("mafiascope")), "fork")
    assert (row["verdict"], row["estimate"]) == ("effect", pytest.approx(table["estimate"][0]))


@pytest.mark.parametrize("name", ["avalon-nlu", "avalon-agents", "clocktower", "llmafia", "revac"])
def test_logs_without_an_experiment_identify_nothing(public, name):
    table = tc.herding(public(name))
    assert set(table["verdict"]) == {"not identified"}
    assert ("negative_control" in table["design"]) == name.startswith("avalon")


def test_the_planner_agrees_with_statsmodels_and_with_a_pilot():
    from statsmodels.stats.power import TTestIndPower

    each_arm = TTestIndPower().solve_power(0.2 / np.sqrt((0.25 * 0.75 + 0.45 * 0.55) / 2), alpha=0.05, power=0.8)
    assert tc.games_needed(0.2, question="rate", baseline=0.25)["games"].item() == pytest.approx(2 * each_arm, abs=2)
    pilot = tc.herding(simulate_ballots(WORLDS["all three"], "tally_by_game", 600, seed=9)).head(1)
    planned = tc.games_needed(0.05).filter(design="tally_by_game")["games"].item()
    assert tc.games_needed(0.05, pilot=pilot)["games"].item() == pytest.approx(planned, rel=0.2)
    with pytest.raises(tc.InputError):
        tc.games_needed(5)


def test_a_small_calibration_exposes_the_naive_estimators():
    table = tc.herding_calibration(corpora=4, n_games=60)
    shared = table.filter(world="shared evidence")
    assert shared.filter(~pl.col("identified"))["estimate"].head(3).to_list() == [1, 1, 1]
    assert table.filter("identified", ~pl.col("imitation"))["estimate"].mean() < 0.15
    assert len(tc.plot.herding_calibration(table).patches) == 2 * table.height


@pytest.mark.full
def test_the_published_calibration_is_what_the_code_makes():
    published = shipped("data/scores/herding_calibration.csv").read_text(encoding="utf-8")
    assert as_csv(tc.herding_calibration(n_games=150)) == published


@pytest.mark.full
@pytest.mark.parametrize(("by", "plurality", "games"), [("game", False, 12), ("game", True, 40), ("voter", False, 25)])
def test_flat_logs_without_copying_keep_to_the_limits(by, plurality, games):
    corpora = (tc.load(flat_votes(seed, games, by=by, plurality=plurality)) for seed in range(400))
    tables = pl.concat(tc.herding(corpus, "visible").filter(design="randomized") for corpus in corpora)
    assert (tables["verdict"] == "effect").mean() <= 0.07
    assert ((tables["ci_low"] <= 0) & (tables["ci_high"] >= 0)).mean() >= 0.92


@pytest.mark.full
def test_the_planned_number_of_games_gives_the_planned_power():
    world = WORLDS["all three"]
    effect = tc.herding(simulate_ballots(world, "tally_by_voter", 20_000, seed=1))["estimate"][0]
    games = tc.games_needed(effect).filter(design="tally_by_voter")["games"].item()
    found = [tc.herding(simulate_ballots(world, "tally_by_voter", games, seed=s))["verdict"][0] for s in range(2, 302)]
    assert found.count("effect") / 300 == pytest.approx(0.8, abs=0.08)


def test_a_treatment_of_voters_who_see_nothing_is_no_herding():
    votes = flat_votes(0, 60, copying=0.7, plurality=True).with_columns(clue="visible", visible=False)
    assert "Nobody in either arm" in design(tc.herding(tc.load(votes), "clue"))["reason"]


def test_answers_copied_within_a_round_are_found_with_the_right_sign():
    votes = flat_votes(0, 150, copying=0.8, plurality=True).rename({"target": "choice"})
    table = tc.herding(tc.load(votes.with_columns(truth=pl.lit("P0"), question="game")), "visible")
    found = table.filter(verdict="effect")
    assert "randomized" in found["design"] and (found["estimate"] > 0).all()


def test_independent_answers_have_no_slope():
    votes = flat_votes(0, 300).filter(round=1).drop("visible")
    letters = pl.Series(random.Random(0).choices("ABCD", k=votes.height))
    row = design(tc.herding(tc.load(votes.with_columns(choice=letters))), "observational")
    assert row["ci_low"] < 0 < row["ci_high"]
