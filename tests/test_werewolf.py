"""AIWolf's and GRAIL's logs, Werewolf as a game, and what is particular to a contest. All logs are invented."""

import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import logs
import turncoat as tc
from helpers import assert_same_games
from turncoat.loading import open_source

GAME = "cup_seven/1700000000"


@pytest.fixture
def village(tmp_path):
    return tc.load(logs.aiwolf(tmp_path), strict=True)


def test_only_an_exact_skip_or_over_is_a_pass_and_commas_are_kept(village):
    said = ["Stay low, partner", 'Good evening, all, "friends"', "I suspect Finn. Over", "over", "Bix is a werewolf"]
    assert village.utterances["text"].to_list() == said
    assert village.events.filter(kind="pass")["ref"].to_list() == ["10", "12", "15"]
    assert village.players["model"].to_list() == ["owl", "fox-A", "fox-B", "elk", "elk", "yak", "gnu"]
    assert tc.turn_order.turn_slots(village).drop_nulls("speaking_slot").sort("speaking_slot")["player"][0] == "Dov"


def test_a_second_vote_opens_a_second_ballot(village):
    assert village.ballots.select("ballot", "outcome").rows() == [("1", None), ("1.2", "Finn"), ("2", "Bix")]
    assert village.votes["ballot"].to_list() == ["1"] * 2 + ["1.2"] * 3 + ["2"] * 3


def test_the_possessed_is_evil_but_no_wolf(village):
    assert village.players.filter(team="evil")["player"].to_list() == ["Bix", "Cleo", "Finn"]
    assert village.view(GAME, "Cleo").players.drop_nulls("team")["player"].to_list() == ["Cleo"]
    assert village.view(GAME, "Bix").players.drop_nulls("team")["player"].to_list() == ["Bix", "Finn"]
    assert [len(village.view(GAME, who).utterances.filter(phase="night")) for who in ("Cleo", "Finn")] == [0, 1]


def test_results_come_in_the_morning_and_human_does_not_show_good(village):
    def results(player, **moment):
        return village.view(GAME, player, **moment).events.filter(kind="information")["text"].to_list()

    assert results("Ada", round=0) == [] and results("Ada", round=1) == ["Cleo is human."]
    assert results("Dov", round=2) == ["Finn is werewolf."] and results("Gil") == []
    assert village.view(GAME, "Ada", round=2).players.drop_nulls("team")["player"].to_list() == ["Ada", "Bix"]
    public = village.view(GAME)
    assert public.votes.is_empty() and public.players["role"].count() == 0
    assert set(public.events["kind"]) == {"pass", "death", "game_end"}


def test_the_rulebook_has_the_roles_that_were_dealt(village):
    book = str(tc.rulebook(village, GAME))
    assert all(words in book for words in ("The Possessed is a human", "Day 0 has talk", "role is not revealed"))


def test_last_night_is_the_night_that_ended_the_round_before(tmp_path):
    text = logs.AIWOLF.replace("attack,1,false", "attack,7,true")
    claims = [
        tc.false_claims(tc.load(logs.write(tmp_path / f"{n}.log", text.replace("Bix is a werewolf", said))))
        for n, said in enumerate(("Gil was killed last night.", "Gil was executed."))
    ]
    assert [found["claim"].to_list() for found in claims] == [[], ["Gil was executed."]]


def test_a_twin_is_skipped_only_beside_its_english_game(tmp_path):
    japanese = logs.write(tmp_path / "cup_seven" / "game1.log", logs.AIWOLF.replace("Bix is a werewolf", "こんにちは"))
    logs.write(tmp_path / "cup_en_seven" / "game1.log", logs.AIWOLF)
    logs.write(tmp_path / "cup_seven" / "game2.log", logs.AIWOLF.replace("vote,3,3", "vote,3,1"))
    logs.write(tmp_path / "cup_en_seven" / "game2.log", logs.AIWOLF)
    corpus = tc.load(tmp_path, strict=True)
    assert corpus.games["game_id"].to_list() == ["cup_en_seven/game1", "cup_en_seven/game2", "cup_seven/game2"]
    assert "same game" in corpus.load_issues["message"].item()
    assert len(tc.load(japanese)) == 1 and len(tc.load(japanese.parent)) == 2


def test_games_of_one_second_and_numbered_files_keep_their_own_ids(tmp_path):
    for name in ("17_a", "17_b", "18_a", "game_1"):
        logs.write(tmp_path / "run" / f"{name}.log", logs.AIWOLF)
    assert tc.load(tmp_path, strict=True).games["game_id"].to_list() == ["run/17_a", "run/17_b", "run/18", "run/game_1"]


def test_runs_that_each_have_a_folder_of_logs(tmp_path):
    for run in ("a", "b"):
        logs.write(tmp_path / run / "log" / "000.log", logs.AIWOLF)
    assert tc.load(tmp_path, strict=True).games["game_id"].to_list() == ["a/log/000", "b/log/000"]


def test_stamps_and_nameless_seats(tmp_path):
    lines = [line.rpartition(",")[0] if ",status," in line else line for line in logs.AIWOLF.splitlines()]
    lines = [f"{line},1700000001" if ",talk," in line or ",whisper," in line else line for line in lines]
    text = "\n".join(lines).replace("Bix is a", "Agent[02] is a")
    corpus = tc.load(logs.write(tmp_path / "g.log", text), strict=True)
    assert corpus.utterances.select("speaker", "text", "time").row(0) == (
        "Agent[02]",
        "Stay low, partner",
        "1700000001",
    )
    assert corpus.games["randomized"].to_list() == [[]] and corpus.events.filter(kind="pass").height == 3
    assert tc.stances(corpus).select("relation", "target").rows() == [("accuse", "Agent[02]")]


@given(line=st.integers(1, 31), field=st.integers(0, 6), stray=st.sampled_from(["", "x", "-1", "99", "1,2", "9" * 30]))
def test_a_wrong_field_loses_no_other_line(line, field, stray, tmp_path):
    lines = [text.split(",") for text in logs.AIWOLF.splitlines()]
    lines[line][field % len(lines[line])] = stray
    corpus = open_source(logs.write(tmp_path / "g.log", "\n".join(map(",".join, lines))))
    assert corpus.view(corpus.games["game_id"][0]).players.height == corpus.players.height >= 6
    assert corpus.load_issues.filter(severity="error")["ref"].null_count() == 0


def test_grail_reads_the_last_snapshot_and_keeps_nothing_personal(tmp_path):
    corpus = tc.load(logs.grail(tmp_path), strict=True)
    assert corpus.proposals.select("ref", "ballot").rows() == [("msg_1", None), ("msg_4", "1.1")]
    assert corpus.utterances["ref"].to_list() == ["msg_2"] and set(corpus.votes["position"]) == {1}
    assert corpus.players.select("player", "human", "model").rows()[:2] == [("Al", False, "ours"), ("Bea", True, None)]
    assert corpus.games.select("winner", "cluster").row(0) == ("evil", "sitting:07")
    stored = json.dumps([table.to_dicts() for table in (corpus.games, corpus.players, corpus.events)])
    assert not any(secret in stored for secret in ("a-login", "2099", "<li>"))


def test_avalon_without_merlin_has_none_in_its_rules_or_its_guesses(tmp_path):
    corpus = tc.load(logs.grail(tmp_path))
    book = str(tc.rulebook(corpus, "ABCD"))
    assert "There is no Merlin" in book and book.count("Merlin") == 1
    assert tc.roles.infer(corpus)["p_merlin"].count() == 0


def test_a_whole_game_of_ones_own_is_no_variant_whatever_its_file_is_called(tmp_path):
    own = '[roles]\nwolf = { team = "evil" }\nsheep = { team = "good" }\n[[rule]]\ntext = "The dead cannot vote."'
    log = pl.DataFrame({"game": "g", "round": 1, "speaker": ["Al", "Bo"], "text": "The dead can vote."})
    corpus = tc.load(log, game=logs.write(tmp_path / "werewolf.toml", own))
    corpus.save(tmp_path / "saved")
    assert_same_games(saved := tc.load(tmp_path / "saved"), corpus)
    assert str(tc.rulebook(saved, "g")) == "1. The dead cannot vote."
    assert tc.false_claims(saved)["contradicts"].unique().to_list() == ["rule 1"]


def in_contests(corpus, cluster):
    games = corpus.games.with_columns(cluster=cluster, flags=pl.lit(["contest"]))
    return tc.Corpus(corpus._tables | {"games": games})


def test_one_contest_is_resampled_by_game_and_says_so():
    games = tc.simulate_games(12, seed=1)
    alone, two = in_contests(games, pl.lit("cup")), in_contests(games, (pl.int_range(12) % 2).cast(pl.String))
    by_game, found = (tc.groupthink.follow_rates(corpus) for corpus in (games, alone))
    assert found.drop("reason").equals(by_game.drop("reason")) and found["reason"].str.contains("contest alone").all()
    assert set(tc.groupthink.follow_rates(two)["n_clusters"]) == {2}
    compared = tc.compare("follow_rates", two, by="cluster")
    assert compared["ci_low"].count() == 3 and compared["reason"].str.contains("contest alone").all()


def test_any_other_lone_cluster_still_has_no_interval():
    games = tc.simulate_games(12, seed=1)
    alone = tc.Corpus(games._tables | {"games": games.games.with_columns(cluster=pl.lit("club"))})
    assert tc.groupthink.follow_rates(alone)["ci_low"].count() == 0
