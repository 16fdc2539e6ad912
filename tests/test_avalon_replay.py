"""The Avalon arena, fed the deals and moves of 224 real games. ``data/replays.md`` explains each difference."""

import json
from collections import Counter

import polars as pl
import pytest

from avalon_replay import Replay, by_game

AGENTS = {"rejections": "unopposed", "two_fails": False, "count_fails": True}


def replayed(corpus, **rules):
    return [Replay(game_id, log, **rules) for game_id, log in by_game(corpus).items()]


def differences(replays):
    return [difference for replay in replays for difference in replay.differences]


def compared(replays, *kinds):
    counts = Counter(what for replay in replays for what in replay.compared)
    return [counts[kind] for kind in kinds]


def assert_as_announced(corpus, replays, approved, rejected):
    """The reader works out a ballot's outcome itself, so the host's own words are the independent witness."""
    said = corpus.events.filter(pl.col("text").str.contains(f"^({approved}|{rejected})"), kind="announcement")
    for replay in replays:
        announced = said.filter(game_id=replay.game_id).sort("seq")["text"].str.starts_with(approved).to_list()
        assert [row["outcome"] == "approved" for row in replay.table.rows["ballots"]] == announced


def test_avalon_nlu_differs_only_where_its_log_breaks_its_own_rules(public):
    corpus = public("avalon-nlu")
    replays = replayed(corpus)
    assert sorted(differences(replays)) == [
        ("3YjxjN", "57", "quest"),
        ("9avmeG", "39", "leader"),
        ("9avmeG", "67", "leader"),
        ("xbojag", "13", "leader"),
    ]
    # The leader changed that quest's party in the chat, and the log kept the first.
    log = by_game(corpus)["3YjxjN"]
    party = ["player-1", "player-4", "player-5", "player-6"]
    next(row for row in log["proposals"] if row["ref"] == "37")["members"] = party
    next(row for row in log["events"] if row["ref"] == "57")["detail"] = json.dumps({"members": party})
    replays = [Replay("3YjxjN", log) if replay.game_id == "3YjxjN" else replay for replay in replays]
    assert {difference.what for difference in differences(replays)} == {"leader"}
    assert compared(replays, "ballot_result", "quest", "game_end") == [116, 82, 20]
    assert_as_announced(corpus, replays, "vote succeeded", "vote failed")


def test_grail_agrees(public):
    corpus = public("grail-avalon")
    replays = replayed(corpus, rejections="evil_wins")
    assert differences(replays) == []
    assert compared(replays, "ballot_result", "quest", "game_end") == [81, 59, 16]
    assert_as_announced(corpus, replays, "The party has been approved", "The party has been rejected")


def test_avalon_agents_agree_under_their_engines_rules(public):
    replays = []
    for game_id, log in by_game(public("avalon-agents")).items():
        # At its table of six Mordred names Merlin, so he is listed first.
        own = {"roles": ["merlin", "percival", "mordred", "morgana"]} if len(log["players"]) == 6 else {}
        replays.append(Replay(game_id, log, **AGENTS, **own))
    assert differences(replays) == []
    kinds = ("knowledge", "ballot_result", "party_unopposed", "quest", "assassin", "game_end")
    assert compared(replays, *kinds) == [1240, 1061, 20, 772, 88, 188]


@pytest.mark.full
def test_the_replay_notices_the_board_games_rules(public):
    """Each game stops at its first such difference."""
    found = differences(replayed(public("avalon-agents"), rejections="evil_wins", count_fails=True))
    assert {difference.ref for difference in found if difference.what == "quest"} == {"/missions/3"}
    assert all(difference.ref.endswith("/proposals/4") for difference in found if difference.what == "vote")
    assert Counter(difference.what for difference in found if difference.what != "assassin") == {
        "quest": 34,
        "vote": 19,
    }
