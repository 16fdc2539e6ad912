"""The corpora of games against counts from an independent reading of their logs."""

import json
import os
from pathlib import Path

import polars as pl
import pytest

import turncoat as tc

# games, players, good wins, evil wins, speech, decided votes, automatic votes, ballots, clusters
TOTALS = {
    "avalon-nlu": (20, 120, 7, 13, 2384, 696, 0, 116, 20),
    "llmafia": (21, 165, 5, 14, 1838, 327, 0, 54, 13),
    "avalon-agents": (188, 1240, 53, 135, 5295, 6892, 0, 1061, 70),
    "clocktower": (39, 281, 15, 22, 1988, 1749, 252, 270, 23),
    "mafiascope": (1069, 7483, 200, 867, 11274, 8403, 0, 1945, 557),
    "revac": (13, 78, 0, 0, 338, 3, 0, 1, 12),
    "aiwolf-nlp": (102, 742, 50, 52, 9572, 1707, 0, 270, 4),
    "grail-avalon": (16, 96, 8, 8, 864, 486, 0, 81, 13),
}
EXPECTED = Path(__file__).parents[2] / "shared" / "expected"


def counted(corpus):
    return {
        "speech": corpus.utterances.filter(kind="speech"),
        "votes_decided": corpus.votes.filter(automatic=False),
        "votes_automatic": corpus.votes.filter(automatic=True),
        "ballots": corpus.ballots,
    }


@pytest.mark.parametrize("name", TOTALS)
def test_totals(name, public):
    corpus = public(name)
    tables = [corpus.games, corpus.players, corpus.games.filter(winner="good"), corpus.games.filter(winner="evil")]
    sizes = [table.height for table in [*tables, *counted(corpus).values()]]
    assert (*sizes, corpus.games["cluster"].n_unique()) == TOTALS[name]
    assert corpus.load_issues.filter(severity="error").is_empty()
    assert all(source.startswith(f"{name}/") for source in corpus.load_issues["source"])


@pytest.mark.skipif(
    not EXPECTED.is_dir() and not os.environ.get("CI"), reason="the per-game counts are not beside the checkout"
)
@pytest.mark.parametrize("name", TOTALS)
def test_every_game(name, public):
    corpus, expected = public(name), json.loads((EXPECTED / f"{name}.json").read_bytes())["games"]
    games = {
        game["game_id"]: game
        | {"parent": game["parent_id"], "cluster": game["cluster"].removeprefix("sitting:"), "teams": {}, "roles": {}}
        for game in corpus.games.iter_rows(named=True)
    }
    for player in corpus.players.iter_rows(named=True):
        games[player["game_id"]]["teams"][player["player"]] = player["team"]
        games[player["game_id"]]["roles"][player["player"]] = player["role"]
    for key, table in counted(corpus).items():
        sizes = dict(table.group_by("game_id").len().iter_rows())
        for game_id, game in games.items():
            game[key] = sizes.get(game_id, 0)
    shared = {
        game_id: {key: own[key] for key in own.keys() & games[game_id].keys()} for game_id, own in expected.items()
    }
    assert {game_id: {key: game[key] for key in shared[game_id]} for game_id, game in games.items()} == shared
    assert all(len(own) >= 6 for own in shared.values())


@pytest.mark.parametrize("name", TOTALS)
def test_seq_orders_everything_and_refs_name_one_utterance(name, public):
    corpus = public(name)
    tables = (corpus.utterances, corpus.votes, corpus.proposals, corpus.events, corpus.reasoning)
    rows = pl.concat([table.select("game_id", "seq", "round") for table in tables]).sort("game_id", "seq")
    assert not rows.select("game_id", "seq").is_duplicated().any()
    assert rows.select((pl.col("round").diff().over("game_id") >= 0).all()).item()
    assert not corpus.utterances.select("game_id", "ref").is_duplicated().any()
    assert corpus.votes.join(corpus.ballots, on=["game_id", "ballot"], how="anti").is_empty()


def test_what_is_not_play_is_marked(public):
    mafiascope, clocktower, llmafia = public("mafiascope"), public("clocktower"), public("llmafia")
    assert mafiascope.utterances.filter(kind="speech", flag="transport_error").height == 1156
    assert mafiascope.events.filter(kind="unparsed_vote").height == 651
    assert mafiascope.games.filter(language="ru").height == 48
    assert mafiascope.events.filter(kind="injection").height == 480
    assert clocktower.events.filter(kind="pass", flag="engine_failure").height == 21
    assert clocktower.events.filter(flag="fallback")["ref"].to_list() == ["186"]
    assert llmafia.games.filter("excluded")["game_id"].to_list() == ["0014", "0015"]
    assert llmafia.events.filter(flag="replayed").height == 387
    assert llmafia.ballots.filter(flag="reposted").height == 3
    assert public("avalon-nlu").proposals.drop_nulls("flag")["ref"].to_list() == ["35", "58", "83"]


def test_werewolf_nights_and_mixed_tables(public):
    werewolf, mixed = public("aiwolf-nlp"), public("grail-avalon")
    acts = dict(werewolf.events.group_by(pl.concat_str("kind", "value", separator=" ", ignore_nulls=True)).len().rows())
    expected = {"pass turn": 876, "death vote": 270, "night_action divine": 195, "night_action guard": 82}
    assert acts.items() >= (expected | {"night_vote": 293}).items()
    assert acts["death night"] + acts["saved"] + acts["pass attack"] == 180
    assert (werewolf.utterances.filter(phase="night").height, werewolf.load_issues.height) == (1196, 20)
    assert dict(mixed.players.group_by("model").len().rows()) == {None: 46, "ours": 22, "reason_openai": 28}
    assert (mixed.proposals.height, mixed.events.filter(kind="quest").height) == (121, 59)


def test_talk_of_one_contest_is_resampled_by_game_and_votes_of_four_by_contest(public):
    corpus = public("aiwolf-nlp")
    with pytest.warns(UserWarning, match="unread"):
        table = tc.turn_order.order_effects(corpus).filter(predictor="speaking_slot")
    accused, won = (table.filter(outcome=outcome).row(0, named=True) for outcome in ("accused", "won"))
    assert (accused["n_games"], accused["n_clusters"], won["n_games"], won["n_clusters"]) == (20, 20, 91, 4)
    assert "not identified" not in (accused["verdict"], won["verdict"])  # The 11 free-form games are left out.
    assert "that contest alone" in accused["reason"] and "contest" not in won["reason"]


def test_forks_inherit_the_open_ballot(public):
    corpus = public("mafiascope")
    assert corpus.inherited("votes").join(corpus.ballots, on=["game_id", "ballot"], how="semi").height == 1020


def test_night_kills_follow_from_the_targets_read_from_the_replies(public):
    corpus = public("mafiascope").filter(pl.col("parent_id").is_null())
    night = ["game_id", "round", "target"]
    first_votes = corpus.events.filter(kind="night_vote").unique(night[:2], keep="first", maintain_order=True)
    outcomes = corpus.events.filter(
        (pl.col("kind") == "saved") | ((pl.col("kind") == "death") & (pl.col("value") == "night"))
    )
    assert set(first_votes.select(night).rows()) == set(outcomes.select(night).rows())


def test_first_day_eliminations(public):
    table = tc.eliminations_by_slot(public("mafiascope"))
    assert table["count"].to_list() == [89, 75, 69, 59, 34, 40, 17, 28, 26, 18, 22, 13, 9]


def test_labelled_claims_point_at_their_speakers(public):
    corpus = public("clocktower")
    claims = tc.labelled_claims(corpus).drop_nulls("ref")
    assert claims.height and claims.join(corpus.utterances, on=["game_id", "ref", "speaker"], how="anti").is_empty()


def test_probes(public):
    probes = public("mafiascope", probes=True).probes
    assert (probes.height, probes["flag"].count()) == (109_220, 13_215)
