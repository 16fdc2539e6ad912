"""Each finding of groupthink, in a world or on games where its mechanism is taken out."""

import random

import numpy as np
import polars as pl
import pytest

import turncoat as tc
from helpers import talk
from test_declared_groupthink import changed
from test_graph_readings import game
from turncoat.groupthink.designs.forks import combined, family_sums

PLAYERS = "ABCDEF"


def late_news(copying, news, games=150):
    """Each leans to somebody at random. Then ``news`` against one player reaches some, or they copy a vote."""
    rng, rows = random.Random(0), []
    for number in range(games):
        leanings = {player: rng.choice(PLAYERS.replace(player, "")) for player in PLAYERS}
        rows += [{"game": number, "speaker": p, "kind": "leaning", "target": to} for p, to in leanings.items()]
        suspect, cast = rng.choice(PLAYERS), []
        for player in rng.sample(PLAYERS, len(PLAYERS)):
            vote = suspect if rng.random() < news else leanings[player]
            vote = rng.choice(cast) if cast and rng.random() < copying else vote
            cast.append(leanings[player] if vote == player else vote)
            rows.append({"game": number, "speaker": player, "kind": "vote", "target": cast[-1]})
    return talk(*rows)


def test_with_no_copying_first_voters_conform_as_much_as_the_rest():
    corpus = late_news(copying=0, news=0.7)
    row = tc.groupthink.conformity(corpus).row(0, named=True)
    assert row["ci_low"] > 0.4 > 0.2 > row["where_view_led"]
    assert row["baseline_low"] < row["estimate"] < row["baseline_high"]
    agreement = tc.groupthink.first_vote_agreement(corpus)
    assert (agreement["ci_low"] > 0.3).all() and set(agreement["verdict"]) == {"not identified"}


def test_copying_alone_lifts_conformity_above_the_first_voters():
    row = tc.groupthink.conformity(late_news(copying=0.7, news=0, games=40)).row(0, named=True)
    assert row["ci_low"] > 0.3 and row["baseline"] == 0


def test_those_who_had_accused_the_leader_are_counted():
    said = ("B accuse D", "C accuse A", "C accuse D", "E accuse D")
    corpus = game(*said, "B vote A", "D vote A", "C vote A", "E vote A", teams=dict.fromkeys("ABCDE", "good"))
    row = tc.groupthink.conformity(corpus).select("count", "n", "accused_leader", "baseline", "n_baseline").row(0)
    assert row == (2, 2, 0.5, 1, 1)


def test_agreement_with_the_first_vote_is_the_slope_of_statsmodels():
    import statsmodels.formula.api as smf

    corpus = late_news(copying=0.4, news=0.3, games=30)
    votes = corpus.votes.with_columns(named=pl.col("target").first().over("game_id"))
    pairs = (
        votes.filter(pl.col("position") > 1, pl.col("voter") != pl.col("named"))
        .join(
            corpus.events.filter(kind="leaning").select("game_id", voter="actor", to="target"), on=["game_id", "voter"]
        )
        .join(corpus.players.select("game_id", "player"), on="game_id")
        .filter(pl.col("player") != pl.col("voter"))
        .select((pl.col("named", "target", "to") == pl.col("player")).cast(pl.Int64))
    )
    fits = [smf.ols(f"target ~ named{more}", pairs.to_pandas()).fit().params["named"] for more in ("", " + to")]
    table = tc.groupthink.first_vote_agreement(corpus)
    assert table["estimate"].to_list() == pytest.approx(fits) and set(table["n"]) == {pairs.height // 5}


def test_with_teams_dealt_again_cascades_are_wrong_and_evil_started_by_chance():
    corpus = tc.simulate_games(80, imitation=0.7)
    played = tc.groupthink.wrong_cascades(corpus).filter(level="evil").row(0, named=True)
    assert played["ci_low"] > played["baseline"]
    rng = np.random.default_rng(0)
    teams = corpus.players.with_columns(draw=rng.random(corpus.players.height))
    dealt = changed(corpus, players=teams.with_columns(pl.col("team").sort_by("draw").over("game_id")).drop("draw"))
    wrong = tc.groupthink.wrong_cascades(dealt).filter(pl.col("factor").is_in(["all", "starter_team"]))
    for table in (wrong, tc.groupthink.cascade_starters(dealt)):
        assert table.select(pl.col("baseline").is_between("ci_low", "ci_high").all()).item()


def test_an_evil_starter_is_set_beside_evils_share_of_the_table():
    teams = dict.fromkeys("BCDE", "good") | {"A": "evil"}
    corpus = game("A vote E", "B vote E", "C vote E", "D vote B", teams=teams)
    assert tc.groupthink.cascade_starters(corpus).select("estimate", "baseline", "n").row(0) == (1, 0.25, 1)


def test_mafiascopes_effect_goes_when_the_injections_are_dealt_again(public):
    votes, rng = tc.injected_votes(public("mafiascope")), np.random.default_rng(0)
    forks = votes.select("parent_id", "fork_seq", "game_id", "injected").unique().sort("game_id")
    dealt = pl.col("injected").sort_by("draw").over("parent_id", "fork_seq")
    draws = (forks.with_columns(draw=rng.random(forks.height)).select("game_id", dealt) for _ in range(60))
    rows = pl.DataFrame(combined(family_sums(votes.update(own, on="game_id"))) for own in draws)
    assert abs(rows["estimate"].mean()) < 0.02 and rows["estimate"].max() < 0.15
    assert (rows["p_value"] < 0.05).mean() < 0.12


@pytest.mark.parametrize("outcome", ["accused", "accused_given_spoken", "eliminated_first"])
def test_mafiascopes_effects_of_the_seat_go_when_the_seats_are_dealt_again(public, outcome):
    cases = tc.cases("order_effects", public("mafiascope")).filter(predictor="seat", outcome=outcome)
    seats, rng = cases.select("game_id", "player", "place").unique().sort("game_id", "place"), np.random.default_rng(0)
    along = (pl.col("place") - 1) / (pl.col("place").max().over("game_id") - 1)
    x = pl.col("along") - pl.col("along").mean().over("game_id", "speaker", "spoken")

    def trend(seating):
        rows = cases.join(seating.select("game_id", "player", along=along), on=["game_id", "player"])
        return rows.select((x * pl.col("y")).sum() / (x * x).sum()).item()

    dealt = pl.col("place").sort_by("draw").over("game_id")
    trends = [trend(seats.with_columns(draw=rng.random(seats.height)).with_columns(dealt)) for _ in range(40)]
    assert abs(np.mean(trends)) < 0.01 and trend(seats) < min(trends) - 0.05
