import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from polars.testing import assert_frame_equal

import turncoat as tc
from turncoat import schema
from turncoat.inference import stats

POINTS_IN_A_LOGIT = 25 / 6 * 2**0.5


def corpus_of(lineups, good_won, copies=1):
    """Each line-up is (the good side's agents, the evil side's). ``copies`` repeats each game within its cluster."""
    games, players = [], []
    for number, (sides, won) in enumerate(zip(lineups, good_won, strict=True)):
        for game_id in (f"{number}.{copy}" for copy in range(copies)):
            games.append((game_id, str(number), "good" if won else "evil", "mafia", True, False))
            for team, side in zip(("good", "evil"), sides, strict=True):
                players += [(game_id, team, str(agent), f'{{"agent": "v-{agent}"}}') for agent in side]
    tables = {
        "games": pl.DataFrame(
            games, ["game_id", "cluster", "winner", "game_type", "simulated", "excluded"], orient="row"
        ),
        "players": pl.DataFrame(players, ["game_id", "team", "model", "meta"], orient="row"),
    }
    return tc.Corpus({name: schema.conform(name, rows) for name, rows in tables.items()})


def tournament(skills, deal, games, seed, edge=-1.0):
    """Skills and the good side's edge are in logits."""
    rng = np.random.default_rng(seed)
    lineups = [deal(rng) for _ in range(games)]
    leads = np.array(
        [np.mean([skills[a] for a in good]) - np.mean([skills[a] for a in evil]) for good, evil in lineups]
    )
    return lineups, rng.random(games) < 1 / (1 + np.exp(-edge - leads))


def mixed(rng):
    return rng.choice([*"abc"], 4), rng.choice([*"abc"], 2)


def mostly_evil(rng):
    return ("aaaa", "bb") if rng.random() < 0.85 else ("bbbb", "aa")


def chain(rng):
    good, evil = rng.permutation([*("ab" if rng.random() < 0.15 else "bc")])
    return good * 4, evil * 2


def test_ratings_agree_with_logistic_regression():
    lineups, won = tournament({"a": 1, "b": 0, "c": -1}, mixed, 600, seed=0)
    table = tc.skill_ratings(corpus_of(lineups, won))
    leans = np.array([[np.mean(good == a) - np.mean(evil == a) for a in "abc"] for good, evil in lineups])
    fit = sm.Logit(won, sm.add_constant(leans[:, :2] - leans[:, 2:])).fit(disp=0)
    assert table["agent"].to_list() == ["a", "b", "c"]
    assert (table["estimate"][:2] - 25).to_list() == pytest.approx(fit.params[1:] * POINTS_IN_A_LOGIT, abs=0.5)
    assert table["sigma"][:2].to_list() == pytest.approx(fit.bse[1:] * POINTS_IN_A_LOGIT, rel=0.15)
    assert table["verdict"].to_list() == ["association", "no evidence", "association"]
    assert table["estimate"].mean() == pytest.approx(25)
    assert table["simulated"].all()


def test_being_dealt_the_easier_side_is_not_skill():
    table = tc.skill_ratings(corpus_of(*tournament({"a": 0, "b": 0}, mostly_evil, 300, seed=0))).sort("agent")
    assert table["win_rate"][1] > table["win_rate"][0] + 0.2
    assert set(table["verdict"]) == {"no evidence"}


def test_the_interval_sees_through_copies_of_a_game_though_sigma_does_not():
    games = tournament({"a": 0, "b": 0}, mostly_evil, 80, seed=1)
    once, often = (tc.skill_ratings(corpus_of(*games, copies=copies)).row(0, named=True) for copies in (1, 6))
    assert often["sigma"] < 0.6 * once["sigma"]
    assert often["ci_high"] - often["estimate"] > 1.5 * stats.t_quantile(19) * often["sigma"]


def test_only_those_who_can_be_compared_share_a_pool():
    lineups = [("aa", "b"), ("bb", "a"), ("cc", "d"), ("dd", "c"), ("ee", "e")] * 4 + [("aaa", "f")] * 4
    table = tc.skill_ratings(corpus_of(lineups, [True, False, False] * 8)).sort("agent")
    assert table["pool"].to_list() == [1, 1, 2, 2, None, None]
    assert table["verdict"].to_list()[4:] == ["not identified"] * 2
    assert table["estimate"].null_count() == 2


def test_two_games_give_no_interval():
    table = tc.skill_ratings(corpus_of([("aa", "b"), ("bb", "a")], [True, False]))
    assert table.select("agent", "ci_low", "verdict").row(0) == ("a", None, "not identified")


@pytest.mark.parametrize(
    ("lineups", "reason"),
    [
        ([("aa", "a")] * 4, "Every seat is the same"),
        ([("aa", "a"), ("bb", "b")] * 2, "own copies"),
        ([("aa", "b")] * 4, "vary too little"),
        ([("aa", "")] * 4, "winner and known teams"),
    ],
)
def test_games_that_cannot_answer_say_why(lineups, reason):
    with pytest.raises(tc.NotAnswerable, match=reason):
        tc.skill_ratings(corpus_of(lineups, [True, False] * 2))


def test_agents_can_be_named_by_meta_and_the_result_repeats():
    corpus = corpus_of(*tournament({"a": 2, "b": 0}, mostly_evil, 30, seed=0))
    assert set(tc.skill_ratings(corpus, by=["model", "agent"])["agent"]) == {"a / v-a", "b / v-b"}
    assert_frame_equal(tc.skill_ratings(corpus), tc.skill_ratings(corpus))
    with pytest.raises(tc.InputError, match="Did you mean 'model'"):
        tc.skill_ratings(corpus, by="modle")


def test_public_games_compare_only_people_with_one_model(public):
    assert set(tc.skill_ratings(public("llmafia"))["agent"]) == {"people", "meta-llama/Llama-3.1-8B-Instruct"}
    with pytest.raises(tc.NotAnswerable, match="own copies"):
        tc.skill_ratings(public("clocktower"))


@pytest.mark.full
@pytest.mark.parametrize(
    ("skills", "deal", "games", "copies"),
    [
        ({"a": 0, "b": 0, "c": 0}, mixed, 30, 1),
        ({"a": 0, "b": 0}, mostly_evil, 100, 1),
        ({"a": 0.5, "b": 0, "c": -0.5}, mixed, 100, 1),
        ({"a": -0.5, "b": -0.5, "c": 1}, chain, 100, 1),
        ({"a": 0, "b": 0}, mostly_evil, 40, 4),
    ],
)
def test_intervals_cover_the_true_skills(skills, deal, games, copies):
    truth = 25 + POINTS_IN_A_LOGIT * pl.col("agent").replace_strict(skills, return_dtype=pl.Float64)
    tables = pl.concat(
        tc.skill_ratings(corpus_of(*tournament(skills, deal, games, seed), copies)) for seed in range(100)
    )
    covered = tables.select(truth.is_between("ci_low", "ci_high").mean()).item()
    print(f"coverage {covered:.3f}")
    assert covered >= 0.92
