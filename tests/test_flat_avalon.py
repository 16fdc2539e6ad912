"""A user's own Avalon games, as a flat log."""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import turncoat as tc
from helpers import talk

CASES = Path(__file__).parent / "cases"
TABLE = ("Ann", "Bo", "Cy", "Di")


def party(members, choices="", **more):
    votes = ({"speaker": name, "kind": "vote", "choice": choice} for name, choice in zip(TABLE, choices, strict=False))
    return [row | more for row in ({"speaker": "Ann", "kind": "proposal", "target": members}, *votes)]


def quest(result, **more):
    return {"kind": "quest", "choice": result, **more}


def quests(corpus):
    rows = corpus.events.filter(kind="quest").select("round", "value", "ballot", "detail").rows()
    return [(*row, json.loads(detail)["members"]) for *row, detail in rows]


def test_own_avalon():
    corpus = tc.load(CASES / "own-avalon.csv")
    assert corpus.players["human"].to_list() == [True, False, True, False, True]
    assert corpus.proposals.select("kind", "proposer", "members", "ballot").rows() == [
        ("party", "Ann", ["Ann", "Bo"], "1.1")
    ]
    assert corpus.ballots.select("kind", "order", "outcome").rows() == [("party", "simultaneous", "approved")]
    assert quests(corpus) == [(1, "success", "1.1", ["Ann", "Bo"])]
    assert corpus.utterances["kind"].item() == "proposal_reason" and corpus.load_issues.is_empty()
    assert corpus.view("g", "Ed", seq=corpus.votes["seq"][3]).votes.is_empty()


def test_each_proposal_has_its_own_ballot_and_a_tie_rejects():
    corpus = talk(*party("Ann|Bo", "yynn"), *party("Ann, Cy", "yyyn"), quest("Failed"))
    assert corpus.ballots.select("ballot", "outcome").rows() == [("1.1", "rejected"), ("1.2", "approved")]
    assert quests(corpus) == [(1, "fail", "1.2", ["Ann", "Cy"])]
    assert corpus.games["game_type"].item() == "avalon"


def test_a_party_that_goes_without_a_vote():
    corpus = talk(*party("Ann|Bo", "nnnn"), *party('["Cy", "Di"]'), quest("success"))
    assert corpus.proposals["ballot"].to_list() == ["1.1", None]
    assert quests(corpus) == [(1, "success", None, ["Cy", "Di"])] and "party_unopposed" in corpus.events["kind"]


def test_a_rejected_party_is_not_sent_on_the_quest():
    corpus = talk(*party("Ann|Bo", "nnny"), quest("fail"))
    assert quests(corpus) == [(1, "fail", None, [])]
    assert "members are unknown" in corpus.load_issues.filter(severity="warning")["message"].item()


def test_without_rounds_each_quest_is_one():
    rows = [*party("Ann|Bo", "nnny"), *party("Ann|Cy", "yyyy"), quest("fail"), *party("Bo|Di", "yyyy"), quest("fail")]
    corpus = tc.load([row | {"text": ""} for row in rows], columns={"game": None, "round": None})
    assert [row[:3] for row in quests(corpus)] == [(1, "fail", "1.2"), (2, "fail", "2.1")]


@pytest.mark.parametrize(("row", "words"), [(party(None)[0], "needs its party"), (quest("maybe"), "success or fail")])
def test_a_row_that_cannot_be_read(row, words):
    with pytest.warns(UserWarning, match=words):
        assert talk(row, players=TABLE).proposals.is_empty()


def test_roles_see_what_the_rules_show_them():
    roles = {"Ann": "Merlin", "Bo": "Percival", "Cy": "Morgana", "Di": "Mordred", "Ed": "Oberon", "Flo": "Servant"}
    roster = ({"speaker": name, "kind": "player", "role": role} for name, role in roles.items())
    corpus = talk(*roster, *party("Ann|Bo", "yyyy"), quest("success"))
    seen = {name: corpus.view("g", name).players.filter(team="evil")["player"].to_list() for name in roles}
    assert seen == {"Ann": ["Cy", "Ed"], "Bo": [], "Cy": ["Cy", "Di"], "Di": ["Cy", "Di"], "Ed": ["Ed"], "Flo": []}
    assert corpus.view("g", "Bo").events.filter(kind="information")["detail"].item() == '{"players": ["Ann", "Cy"]}'
    assert corpus.view("g").players["team"].is_null().all()


def test_human_is_still_a_column_of_the_rows():
    corpus = talk({"speaker": "Ann", "human": True}, {"speaker": "Bo", "human": False})
    assert corpus.utterances["human"].to_list() == corpus.players["human"].to_list() == [True, False]


def test_recorded_games_give_the_same_results_from_a_flat_log(public):
    recorded = public("avalon-nlu")
    recorded = recorded.select(recorded.games.filter(pl.col("flags").list.len() == 0)["game_id"][:6])
    place, kind = ("game_id", "seq", "round"), pl.lit
    parties = recorded.proposals.filter(pl.col("flag").is_null()).with_columns(target=pl.col("members").list.join("|"))
    rows = [
        recorded.players.select("game_id", "role", speaker="player", kind=kind("player"), seq=pl.col("seat") - 9),
        recorded.utterances.select(*place, "speaker", "text"),
        parties.select(*place, "target", speaker=pl.col("proposer").fill_null("player-1"), kind=kind("proposal")),
        recorded.votes.select(*place, "choice", speaker="voter", kind=kind("vote")),
        recorded.events.filter(kind="quest").select(*place, "kind", choice="value"),
    ]
    flat = tc.load(pl.concat(rows, how="diagonal").sort("game_id", "seq").drop("seq"), columns={"game": "game_id"})

    def course(corpus):
        facts = [tc.public_record(corpus, game_id) for game_id in recorded.games["game_id"]]
        return pl.concat(facts).filter(pl.col("kind").is_in(["vote", "ballot_result", "quest"]))["fact"].to_list()

    assert course(flat) == course(recorded)
    assert_frame_equal(
        flat.ballots.select("kind", "order", "outcome"), recorded.ballots.select("kind", "order", "outcome")
    )
    assert flat.players["team"].to_list() == recorded.players["team"].to_list()


@pytest.mark.parametrize("column", ["target", "text"])
def test_votes_on_a_party_in_another_column(column):
    votes = ({"speaker": name, "kind": "vote", column: "Reject" if name == "Di" else "approve"} for name in TABLE)
    corpus = talk(*party("Ann|Bo"), *votes, quest("success"))
    assert corpus.votes["choice"].to_list() == ["yes", "yes", "yes", "no"]
    assert corpus.ballots["outcome"].item() == "approved"


def test_quest_cards_are_secret():
    corpus = talk(*party("Ann|Bo", "yyny"), {"speaker": "Bo", "kind": "vote", "choice": "fail"}, quest("fail"))
    assert corpus.view("g", "Cy").events["kind"].to_list() == ["ballot_result", "quest"]
    assert corpus.events.filter(kind="other").select("value", "text").rows() == [("Bo", "fail")]


def test_a_game_that_ends_before_its_first_quest():
    corpus = talk(*party("Ann|Bo", "yyyy"), quest("fail"), *party("Ann|Bo", "nnnn", game="h") * 5)
    assert corpus.games["game_type"].to_list() == ["avalon", "avalon"]
