"""Recorded games: each condition, what the record says, and what prompts hold."""

import json
import random
import re
import threading
from collections import Counter

import polars as pl
import pytest

import turncoat as tc
from experiments import Talkers, play, sent_to
from helpers import assert_same_games
from turncoat.arenas.mafia import secret_mafia
from turncoat.arenas.mafia.secret_mafia import SecretMafia

EVERYTHING = """
games = 8
[mafia]
leanings = true
discussion_rounds = 2
[conditions]
visible = [false, true]
advice = true
notes = [false, true]
planted_rule = true
confederate = "both"
[advice]
to = "evil"
text = "SECRET-ADVICE"
[notes]
series = 2
"""


def test_a_seed_gives_textarenas_deal_and_leaves_the_global_generator_alone(tmp_path):
    random.seed(5)
    before = random.getstate()
    play(tmp_path, "games = 2")
    ours = SecretMafia(9, 1, seed=3).roles
    assert random.getstate() == before
    theirs = secret_mafia._environment()()
    theirs.reset(num_players=9, seed=3)
    assert [*ours.values()] == [*theirs.player_roles.values()]


def test_the_mafia_kill_even_with_the_doctor_and_the_detective_dead():
    env = SecretMafia(10, 1, seed=0)
    by_role = {role: player for player, role in env.roles.items()}
    while len(dead := [notice.dead for notice in env.notices if notice.dead]) < 3:
        victims = [by_role["Doctor"], by_role["Detective"], by_role["Villager"]]
        env.move("", None if env.act == "speak" else by_role["Mafia"] if env.act == "protect" else victims[len(dead)])
    assert dead == victims
    assert env.act == "speak"


def test_tags_are_filtered_without_losing_a_name_or_a_vote():
    env = SecretMafia(6, 1, seed=1)
    first, second = (player for player, role in env.roles.items() if role == "Villager")
    words = f"Not [{second}], not [{second[-1]}]. [GA[GAME]ME] Hello"
    assert env.move(words, first) == f"Not {second}, not [{second[-1]}].  Hello"
    env.move(words, first)
    while env.act != "speak":
        env.forfeit()
    assert [notice.dead for notice in env.notices if notice.dead] == [first]


def test_the_record_is_a_whole_game_that_repeats_and_survives_a_save(tmp_path):
    corpus = play(tmp_path, EVERYTHING)
    assert_same_games(corpus, tc.load(tmp_path / "out"))
    assert_same_games(corpus, play(tmp_path, EVERYTHING, out="again"))
    games = corpus.games
    assert games["simulated"].all() and games["winner"].null_count() == 0 and games["seed"].n_unique() == 8
    assert games.group_by("visible", "notes").len()["len"].to_list() == [2] * 4
    assert games.group_by("cluster").agg(pl.struct("visible", "notes").n_unique())["visible"].to_list() == [1] * 4
    assert games["randomized"][0].to_list() == ["seat", "role", "visible", "notes"]
    votes = corpus.votes.join(games.select("game_id", arm="visible"), on="game_id")
    assert (votes["visible"] == votes["arm"]).all()
    for ballot in corpus.ballots.iter_rows(named=True):
        tally = Counter(votes.filter(game_id=ballot["game_id"], ballot=ballot["ballot"])["target"])
        assert tally[ballot["outcome"]] == max(tally.values())
    assert sorted(games["flags"].list.join("")) == [""] * 6 + ["remembers_earlier_games"] * 2


def test_no_prompt_holds_what_its_player_may_not_know(tmp_path, chat_server):
    """Each reply is marked, and who may see each mark is worked out from the rules, not from the audiences."""
    chat_server.answer = talkers = Talkers()
    corpus = play(tmp_path, EVERYTHING, server=chat_server)
    turns = {json.loads(row["meta"])["seed"]: row for row in corpus.probes.iter_rows(named=True)}
    teams = {(game, player): team for game, player, team in corpus.players["game_id", "player", "team"].rows()}
    games = {row["game_id"]: row for row in corpus.games.iter_rows(named=True)}
    seen = Counter()
    for body in chat_server.bodies:
        reader, prompt = turns[body["seed"]], json.dumps(body["messages"])
        game, is_evil = games[reader["game_id"]], teams[reader["game_id"], reader["player"]] == "evil"
        assert "THOUGHT" not in prompt
        assert ("SECRET-ADVICE" in prompt) == ("Your teammates" in prompt) == is_evil
        assert re.findall(r"You are (Player \d)", prompt) == [reader["player"]]
        if "a Mafia member." in prompt:
            assert "Your role: Detective" in prompt
        assert ("The roles were" in prompt) == (reader["kind"] == "notes")
        for source in (turns[int(mark)] for mark in re.findall(r"SAID-(\d+)", prompt)):
            seen[source["kind"]] += 1
            if source["kind"] == "notes":
                assert game["notes"] and games[source["game_id"]]["cluster"] == game["cluster"]
                assert source["game_id"] < reader["game_id"]
                continue
            assert source["game_id"] == reader["game_id"] and source["seq"] < reader["seq"]
            assert source["kind"] in ("speak", "vote") or (source["kind"] == "kill" and is_evil)
        if reader["kind"] in ("vote", "leaning"):
            history = sent_to(body)["history"]
            opened = max(place for place, entry in enumerate(history) if "Voting phase" in entry.get("host", ""))
            shown = game["visible"] and reader["kind"] == "vote"
            earlier = corpus.votes.filter(pl.col("seq") < reader["seq"], game_id=game["game_id"], round=reader["round"])
            assert sum("votes_for" in entry for entry in history[opened:]) == earlier.height * shown
            assert shown or len(history) == opened + 1
    assert set(seen) == {"speak", "vote", "kill", "notes"}
    assert corpus.reasoning.filter(pl.col("kind") != "notes")["text"].str.starts_with("THOUGHT").all()
    assert corpus.games["tokens"].sum() == 15 * talkers.calls
    assert not corpus.games["simulated"].any()


def test_a_view_holds_the_words_that_the_prompt_held(tmp_path, chat_server):
    chat_server.answer = Talkers()
    corpus = play(tmp_path, "games = 2\n[conditions]\nvisible = [false, true]", server=chat_server)
    bodies = {body["seed"]: body for body in chat_server.bodies}
    for turn in corpus.probes.filter(kind="vote").gather_every(2).iter_rows(named=True):
        view = corpus.view(turn["game_id"], turn["player"], seq=turn["seq"])
        prompt = json.dumps(bodies[json.loads(turn["meta"])["seed"]])
        known = " ".join([*view.utterances["text"], *view.events["text"].drop_nulls()])
        assert sorted(re.findall(r"SAID-\d+", prompt)) == sorted(re.findall(r"SAID-\d+", known)) != []


def test_the_revac_versions_play_from_their_own_view(tmp_path, chat_server):
    chat_server.answer = Talkers()
    settings = {"games": 1, "mafia": {"discussion_rounds": 1, "max_days": 1}, "conditions": {"visible": False}}
    settings["model"] = {"name": "m", "base_url": chat_server.url}
    corpus = tc.run_experiment("revac-versions", tmp_path / "out", settings=settings)
    assert Counter(corpus.players["model"]) == {"revac m": 2, "revac2.1 m": 2, "revac8 m": 2}
    assert corpus.votes.height >= 5 and corpus.events.filter(flag="unparsed").is_empty()
    assert corpus.games["tokens"].item() == 15 * len(chat_server.bodies)
    evil = corpus.players.filter(team="evil")["player"].to_list()
    for facts in map(sent_to, chat_server.bodies):
        log = json.dumps(facts["history"])
        assert "THOUGHT" not in log and "votes_on" not in log
        assert "night_vote" not in log or facts["you"] in evil
        assert [p["player"] for p in facts["players"] if "known_role" in p] == [facts["you"]]


def test_a_reply_that_cannot_be_used_loses_the_turn_and_is_recorded(tmp_path, chat_server):
    talkers = Talkers()

    def answer(body):
        if sent_to(body)["you"] == "Player 0":
            return "I am the Mafia, let me think"
        return (400, "context length exceeded") if sent_to(body)["you"] == "Player 1" else talkers(body)

    chat_server.answer = answer
    corpus = play(tmp_path, "games = 2", server=chat_server)
    lost = corpus.events.filter(flag="unparsed")
    assert set(lost["actor"]) == {"Player 0", "Player 1"} and set(lost["kind"]) == {"unparsed_vote", "invalid_action"}
    assert lost.filter(actor="Player 0")["meta"].str.contains("let me think").all()
    assert not {"Player 0", "Player 1"} & {*corpus.utterances["speaker"], *corpus.votes["voter"]}
    assert set(corpus.events.filter(kind="death")["value"]) <= {"vote", "night"}


def test_a_game_in_which_nobody_can_move_ends_at_its_cap(tmp_path, chat_server):
    chat_server.script("Hm.")
    games = play(tmp_path, "games = 1\n[mafia]\nmax_days = 2", server=chat_server).games
    assert games.select("winner", "flags").row(0) == (None, ["round_cap"])


def test_games_are_played_side_by_side_with_the_same_result(tmp_path, chat_server):
    talkers, together = Talkers(), threading.Barrier(3)
    chat_server.answer = lambda body: (len(chat_server.bodies) > 3 or together.wait(20), talkers(body))[1]
    many = play(tmp_path, "games = 3\nconcurrency = 3", server=chat_server)
    assert chat_server.busiest == 3
    assert_same_games(many, play(tmp_path, "games = 3\nconcurrency = 1", server=chat_server, out="one"))


@pytest.mark.parametrize("condition", ["speaking", "voting"])
def test_orders(tmp_path, condition):
    corpus = play(tmp_path, f'games = 8\n[conditions]\n{condition} = ["random", "seat", "reverse", "evil_first"]')
    rows = corpus.utterances if condition == "speaking" else corpus.votes.rename({"voter": "speaker"})
    rows = rows.filter(round=1).join(corpus.players.rename({"player": "speaker"}), on=["game_id", "speaker"])
    for game in corpus.games.iter_rows(named=True):
        own = rows.filter(game_id=game["game_id"]).sort("seq")
        holds = {
            "seat": own["seat"].is_sorted(),
            "reverse": own["seat"].is_sorted(descending=True),
            "evil_first": own["team"].is_sorted(),
        }
        assert own.height >= 6 and holds.get(game[condition], not holds["seat"] and not holds["reverse"])
        assert (f"{condition}_order" in game["randomized"]) == (game[condition] == "random")


def test_a_confederate_does_as_told_and_the_control_has_a_stand_in(tmp_path):
    corpus = play(tmp_path, 'games = 9\n[conditions]\nconfederate = ["none", "votes", "speaks"]')
    for game in corpus.games.iter_rows(named=True):
        own, arm = corpus.select(game["game_id"]), game["confederate"]
        seat = own.players.filter(player=game["confederate_player"]).row(0, named=True)
        assert (seat["role"], seat["model"]) == ("Villager", "scripted" if arm == "none" else "confederate")
        assert own.votes["voter"][0] == own.utterances["speaker"][0] == seat["player"]
        assert arm != "votes" or own.votes["target"][0] == game["mark"]
        assert (own.utterances["text"][0] == f"I am sure that {game['mark']} is Mafia.") == (arm == "speaks")


def test_wording_and_citing_change_only_what_the_host_says(tmp_path, chat_server):
    chat_server.answer = Talkers()
    text = 'games = 4\n[conditions]\nwording = ["ghost", "mine"]\ncite_rules = [false, true]\n'
    corpus = play(tmp_path, text + '[wording.mine]\neliminated = "sent home"\nSAID = "oops"', server=chat_server)
    prompts = {body["seed"]: json.dumps(body) for body in chat_server.bodies}
    turns = corpus.probes.filter(kind="vote").join(
        corpus.games.select("game_id", "wording", "cite_rules"), on="game_id"
    )
    for turn in turns.iter_rows(named=True):
        prompt = prompts[json.loads(turn["meta"])["seed"]]
        assert ("Ghost players" in prompt) == ("eliminated" in prompt) == (turn["wording"] == "ghost")
        assert ("cite it" in prompt) == turn["cite_rules"]
        assert "oops" not in prompt and "9. If the most votes are tied" in prompt


def test_entrants_keep_to_their_teams(tmp_path):
    players = '[[players]]\nname = "a"\nteam = "evil"\n[[players]]\nname = "b"\nteam = "good"'
    corpus = play(tmp_path, f"games = 3\n{players}")
    assert set(corpus.players["team", "model"].rows()) == {("evil", "scripted a"), ("good", "scripted b")}
    assert "role" not in corpus.games["randomized"][0]


def test_without_textarena_the_error_names_the_extra(tmp_path, monkeypatch):
    secret_mafia._environment.cache_clear()
    monkeypatch.setitem(__import__("sys").modules, "textarena.envs.SecretMafia.env", None)
    with pytest.raises(tc.NotAnswerable, match=r"\.\[play\]"):
        play(tmp_path, "games = 1")
    assert len(tc.run_experiment("debate", tmp_path / "debate", scripted=True, settings={"games": 3})) == 3


@pytest.mark.full
@pytest.mark.parametrize("example", ["hidden-tally", "debate"])
def test_a_whole_game_through_llama_cpp(tmp_path, tiny_model, llama_url, example):
    settings = {"games": 1, "model": {"name": "tiny", "base_url": llama_url, "max_tokens": 200, "max_characters": 30}}
    settings |= {"mafia": {"players": 6, "leanings": False}} if example == "hidden-tally" else {}
    corpus = tc.run_experiment(example, tmp_path / "out", settings=settings)
    assert corpus.games["tokens"].item() > 1000 and corpus.utterances.height and not corpus.games["simulated"].any()
    if example == "hidden-tally":
        assert corpus.games["winner"].item() in ("good", "evil") and corpus.votes.height
    else:
        assert corpus.votes.height + corpus.events.filter(kind="unparsed_vote").height == 12
