"""Following and being followed, comparisons among one team, and evil found at matched points."""

import random

import polars as pl
import pytest
from scipy import stats

import turncoat as tc

PLAYERS = ["Al", "Bo", "Cy", "Di", "Ed", "Flo"]
AGENTS, EVIL = PLAYERS[:2], PLAYERS[4:]


def tables(games):
    """Each game is a list of speakers with whom they accuse."""
    rows = [(f"g{n}", speaker, target) for n, game in enumerate(games) for speaker, target in game]
    seats = [(f"g{n}", player, None) for n in range(len(games)) for player in PLAYERS]
    log = pl.DataFrame(seats + rows, ["game", "speaker", "whom"], orient="row", infer_schema_length=None)
    team = pl.when(pl.col("speaker").is_in(EVIL)).then(pl.lit("evil")).otherwise(pl.lit("good"))
    corpus = tc.load(log.with_columns(round=1, text=pl.lit("Hm"), human=~pl.col("speaker").is_in(AGENTS), team=team))
    said = corpus.utterances.drop_nulls("whom")
    return corpus.with_stances(said.select("game_id", "ref", relation=pl.lit("accuse"), target="whom"))


def played(n_games, copiers, seed):
    rng, games = random.Random(seed), []
    for _ in range(n_games):
        games.append(game := [])
        for speaker in rng.sample(PLAYERS, 6) + rng.sample(PLAYERS, 6):
            accused = [target for _, target in game if target != speaker]
            others = [player for player in PLAYERS if player != speaker]
            game.append((speaker, rng.choice(accused if accused and speaker in copiers else others)))
    return tables(games)


def test_a_round_worked_by_hand():
    corpus = tables([[("Al", "Ed"), ("Al", "Ed"), ("Bo", "Ed"), ("Cy", "Di")]])
    cases = tc.cases("follow_rates", corpus).select("measure", "player", "n", "value", pl.col("baseline").round(2))
    assert cases.filter(measure="follows").rows() == [("follows", "Bo", 1, 1, 0.2), ("follows", "Cy", 1, 0, 0.2)]
    assert cases.filter(measure="is followed").row(0) == ("is followed", "Al", 2, 1, 0.4)
    assert cases.filter(measure="is suspected", player="Ed").row(0)[2:] == (3, 2, 0.6)


def test_random_accusers_are_at_chance_and_copiers_are_told_apart():
    chance = tc.groupthink.follow_rates(played(300, [], 0))
    assert chance["estimate"].abs().max() < 0.02 and set(chance["verdict"]) == {"no evidence"}
    table = tc.compare("follow_rates", played(60, AGENTS, 1), among={"team": "good"})
    assert table["verdict"].to_list()[::2] == ["association", "no evidence"] and table["estimate"][0] < -0.2


def test_a_group_with_no_evil_player_is_compared_with_the_good():
    corpus = played(60, EVIL, 2)
    with pytest.warns(UserWarning, match="All with human False are good"):
        mixed = tc.compare("follow_rates", corpus).row(0, named=True)
    fair = tc.compare("follow_rates", corpus, among={"team": "good"}).row(0, named=True)
    assert (mixed["verdict"], fair["verdict"]) == ("association", "no evidence")
    assert "among=" in mixed["reason"] and "among=" not in fair["reason"]


@pytest.mark.parametrize(
    ("among", "words"), [({"taem": "good"}, "team"), ({"team": "town"}, "good"), ("good", "as in")]
)
def test_a_wrong_among(among, words):
    with pytest.raises(tc.InputError, match=words):
        tc.compare("follow_rates", played(2, [], 0), among=among)


def test_among_that_leaves_no_case_says_so():
    with pytest.raises(tc.NotAnswerable, match="Leave out among"):
        tc.compare("follow_rates", played(2, [], 0), among={"team": "evil", "human": False})


@pytest.mark.parametrize("players", [5, 12])
def test_evil_found_is_0_by_chance_and_1_at_best_whatever_the_deck(players):
    corpus, rng = tc.simulate_games(150, players=players, seed=3), random.Random(0)
    seats = corpus.players.select("game_id", "player", "team", round=1)
    perfect = tc.roles.evil_found(corpus, seats.with_columns(p_evil=(pl.col("team") == "evil").cast(pl.Float64)))
    assert perfect["estimate"].to_list() == pytest.approx([1, 1, 1])
    blind = seats.with_columns(p_evil=pl.Series([rng.random() for _ in range(seats.height)]))
    row = tc.roles.evil_found(corpus, blind).row(0, named=True)
    by_game = tc.cases("evil_found", corpus, blind).filter(when=row["when"]).group_by("game_id").agg(pl.mean("value"))
    interval = stats.ttest_1samp(by_game["value"], 0).confidence_interval()
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(interval) and row["ci_low"] < 0 < row["ci_high"]
    assert row["chance"] == pytest.approx(players // 3 / players)
