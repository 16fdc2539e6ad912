"""Recorded games in which players are asked for their beliefs after each speech."""

import json
import os
import re

import polars as pl
import pytest

import turncoat as tc
from experiments import Talkers, play, sent_to
from helpers import assert_same_games, turncoat

ASKING = "games = 1\nconcurrency = 1\n[mafia]\nplayers = 6\nmax_days = 2\nbeliefs = true\n"
PLANTED = ASKING + 'leanings = true\n[conditions]\nplanted_rule = true\nconfederate = "both"\n'


def is_belief(body):
    return "suspect most" in sent_to(body)["instruction"]


def first_accusation(corpus):
    return tc.belief_shifts(corpus).row(by_predicate=pl.col("design") == "first accusation", named=True)


def test_the_example_shows_the_persuasion_of_its_scripts_and_none_without(tmp_path):
    result = turncoat("play", "persuasion", "--scripted", "--games", 25, "--out", tmp_path / "with")
    assert re.search(r"\(SIMULATED\):\n  first accusation \+.*: effect", result.stdout)
    row = first_accusation(tc.load(tmp_path / "with"))
    assert row["simulated"] and row["verdict"] == "effect"
    settings = {"games": 25, "scripted": {"persuasion": 0.0}}
    table = tc.belief_shifts(tc.run_experiment("persuasion", tmp_path / "without", scripted=True, settings=settings))
    assert table["verdict"][0] == "no evidence" and not {"effect", "association"} & set(table["verdict"])


def test_all_the_living_are_asked_before_the_talk_and_after_each_speech(tmp_path, chat_server):
    chat_server.answer = Talkers()
    corpus = play(tmp_path, PLANTED, server=chat_server)
    speeches, confederate = corpus.utterances.filter(kind="speech"), corpus.games["confederate_player"].item()
    for (day,), said in speeches.group_by("round"):
        asked = corpus.beliefs.filter(round=day).group_by("seq", maintain_order=True).agg(pl.col("player").sort())
        assert asked["seq"][0] < said["seq"][0] and asked["seq"][1:].equals(said["seq"])
        assert asked["player"].to_list() == [sorted({*said["speaker"]} - {confederate})] * (said.height + 1)
    turns = corpus.probes.filter(kind="belief").join(corpus.beliefs, on=["game_id", "ref", "player", "seq"])
    assert turns.height == corpus.beliefs.height and not turns["flag"].count()
    assert turns["answer"].str.json_path_match("$.target").equals(turns["about"])
    assert (turns["meta"].str.json_path_match("$.reasoning") == "THOUGHT").all()
    prompts = {body["seed"]: sent_to(body) for body in chat_server.bodies}
    for turn in turns.join(speeches.select("seq", "text"), on="seq").iter_rows(named=True):
        prompt = prompts[json.loads(turn["meta"])["seed"]]
        assert prompt["history"][-1]["says"] == turn["text"] and turn["player"] not in prompt["targets"]


@pytest.mark.parametrize("players", ["", '[[players]]\nkind = "revac"\nversion = "revac"\n[[players]]\nseats = 5'])
def test_asking_changes_no_other_prompt_and_nothing_in_the_game(tmp_path, chat_server, players):
    """Every other request is found in the cache, so it is the same to the letter."""
    chat_server.answer = Talkers()
    plain = play(tmp_path, PLANTED + players, server=chat_server, out="plain", mafia={"beliefs": False})
    assert plain.beliefs.is_empty() and not any(map(is_belief, chat_server.bodies))
    chat_server.bodies.clear()
    asked = play(tmp_path, PLANTED + players, server=chat_server)
    assert all(map(is_belief, chat_server.bodies)) and "THOUGHT" not in json.dumps(
        [sent_to(body)["history"] for body in chat_server.bodies]
    )
    assert (asked.games["tokens"] - plain.games["tokens"]).item() == 15 * len(chat_server.bodies) > 0
    for table in ("utterances", "votes", "ballots", "events", "audiences", "reasoning"):
        assert getattr(asked, table).equals(getattr(plain, table))


def test_an_unusable_answer_is_no_belief_and_costs_no_turn(tmp_path, chat_server):
    talkers, file = Talkers(), tmp_path / "trial.toml"
    chat_server.answer = lambda body: "Hm." if is_belief(body) and body["seed"] % 3 == 0 else talkers(body)
    file.write_text(ASKING, encoding="utf-8")
    options = ("--model", "m", "--base-url", chat_server.url, "--out", tmp_path / "out")
    result = turncoat("play", file, *options, env=os.environ | {"TURNCOAT_CACHE": str(tmp_path / "cache")})
    corpus = tc.load(tmp_path / "out")
    asked = corpus.probes.filter(kind="belief")
    lost = asked["flag"].count()
    assert lost and f"{lost} of {asked.height} answers about beliefs could not be used" in result.stderr
    assert "less the placebo:" in result.stdout and "points" not in result.stdout  # nobody accuses
    assert corpus.beliefs.height == asked.height - lost and not corpus.events["flag"].count()


def test_the_forecast_and_the_budget_count_the_questions_and_a_stopped_run_resumes(tmp_path, chat_server, capsys):
    chat_server.answer = talkers = Talkers()
    small = {"server": chat_server, "mafia": {"max_days": 1}}
    with pytest.raises(tc.TurncoatError, match="budget"):
        play(tmp_path, ASKING, budget=2_400, model={"max_tokens": 1000}, **small)
    assert is_belief(chat_server.bodies[-1])
    forecast = int(re.search(r"in (\d+) requests", capsys.readouterr().out)[1])
    resumed = play(tmp_path, ASKING, model={"max_tokens": 1000}, **small)
    assert resumed.probes.height == talkers.calls == pytest.approx(forecast, rel=0.3)
    assert_same_games(resumed, play(tmp_path, ASKING, out="unbroken", model={"max_tokens": 1000}, **small))
    with pytest.raises(tc.InputError, match=r"another `mafia\.beliefs`"):
        play(tmp_path, ASKING.replace("true", "false"), model={"max_tokens": 1000}, **small)


@pytest.mark.parametrize("at", ["discussion", "vote"])
def test_a_fork_is_asked_from_its_fork_point_on(tmp_path, chat_server, at):
    talkers = Talkers()
    chat_server.answer = lambda body: json.dumps(talkers(body)).replace("SAID-", "I suspect Player 3. I have said so: ")
    parent = play(tmp_path, ASKING, server=chat_server, mafia={"players": 9})
    paid, fork = len(chat_server.bodies), f'[fork]\nof = "out"\nat = "{at}"\n[conditions]\ninjection = [false, true]'
    forks = play(tmp_path, fork, server=chat_server, out="forks", name="forks")
    assert len(chat_server.bodies) - paid == forks.probes.height
    beliefs = forks.beliefs.join(forks.games.select("game_id", "fork_seq"), on="game_id")
    assert (beliefs["seq"] >= beliefs["fork_seq"]).all() and beliefs["round"].min() == (2 if at == "vote" else 1)
    assert forks.utterances.filter(kind="speech").join(beliefs, on=["game_id", "seq"], how="anti").is_empty()
    assert tc.belief_shifts(parent.join(forks)).equals(tc.belief_shifts(parent))


def test_a_fork_may_repeat_its_parents_table_without_the_newer_keys(tmp_path):
    table = "[mafia]\nplayers = 6\ndiscussion_rounds = 1\nmax_days = 1\nleanings = false\n"
    play(tmp_path, f"games = 1\n{table}")
    fork = f'[fork]\nof = "out"\n[conditions]\nvisible = false\n{table}'
    assert len(play(tmp_path, fork, out="forks", name="forks")) == 1
    with pytest.raises(tc.InputError, match="`mafia` is taken from the parents"):
        play(tmp_path, f"{fork}beliefs = true", out="other", name="forks")
