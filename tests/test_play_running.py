"""Experiment files, budgets, failures, resuming, forks and debates."""

import json
import re
import subprocess
import sys
import threading

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import turncoat as tc
from experiments import Talkers, play, sent_to
from helpers import assert_same_games, turncoat
from turncoat.arenas.debate.questions import read_questions
from turncoat.play.experiment import experiment_from

TALLY = "games = 4\n[conditions]\nvisible = [false, true]"
DEBATE = 'arena = "debate"\n[debate]\nquestions = "q.csv"\n'
QUESTIONS = "id,question,options,truth,wrong\none,Which?,x|y|z,A,B\ntwo,And now?,x|y|z,y,\n"


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("gmes = 4", "`gmes` is not a key of an experiment. Did you mean `games`"),
        ("seed = 1", "`games` is missing"),
        ("games = 0", "`games` must be from 1"),
        ('games = "4"', "`games` must be a whole number"),
        ("games = true", "`games` must be a whole number"),
        ("games = four", "not valid TOML .*line 1"),
        ("", "it is empty"),
        ("version = 2", "`version`"),
        ('arena = "poker"', "`arena`"),
        ('name = "../up"', "`name`"),
        ("mafia = 3", "`mafia` must be a table"),
        ("[mafia]\nplayers = 5", "`mafia.players` must be from 6 to 15"),
        ("[scripted]\nimitation = nan", "`scripted.imitation`"),
        ('[model]\napi_key = "sk-secret"', "`model.api_key`"),
        ('[conditions]\nvisible = ["yes", "no"]', "`conditions.visible` cannot be 'yes'. Its arms are true, false"),
        ("[conditions]\nvisible = [0, 1]", r"`conditions.visible\[1\]`"),
        ("[conditions]\nvisible = [true, true]", "`conditions.visible`"),
        ("[conditions]\nvisible = []", "`conditions.visible`"),
        ('[conditions]\nvoting_order = "seat"', "`conditions.voting_order` .* Use voting"),
        ("[conditions]\ninjection = true", "`conditions.injection` needs a .fork"),
        ("games = 6\n[conditions]\nnotes = true", "`notes.series`"),
        ('[advice]\ntext = "Be nice"', "`advice` would do nothing"),
        ('[[players]]\nkind = "revac"\nversion = "revac9"', r"`players\[1\].version`"),
        ("[[players]]\n[[players]]\nseats = 0", r"`players\[2\].seats`"),
        ('[[players]]\nname = "a"\n[[players]]\nname = "a"', r"`players\[2\].name`"),
        ('[[players]]\nteam = "good"', "`players.team`"),
        ('arena = "debate"', "`debate.questions` is missing"),
        (DEBATE, "`debate.questions`: .*q.csv"),
        (DEBATE + "confederates = 4", "`debate.confederates`"),
        (DEBATE + 'pattern = "("', "`debate.pattern`"),
        ('[confederate]\nsays = "I blame {player}"', "`confederate.says` has {player}"),
        ('[fork]\nof = "nowhere"', "`fork.of`"),
        ("[fork]\nday = 0", "`fork.day` must be from 1"),
        ('[conditions]\nadvice = true\n[advice]\ntext = " "', "`advice.text` is empty"),
        ('[conditions]\nadvice = true\n[advice]\nto = "evl"', "`advice.to`: 'evl'. Did you mean 'evil'"),
        ("[wording.mine]", "`wording.mine` needs lines"),
        ("[debate]\nagents = 3", "`debate` has no use in the arena mafia"),
        (DEBATE + '[fork]\nof = "out"', "`fork` has no use in the arena debate"),
        (DEBATE + '[[players]]\nteam = "good"', r"`players\[1\].team`"),
    ],
)
def test_a_wrong_file_names_the_key(tmp_path, text, key):
    with pytest.raises(tc.InputError, match=f"trial.toml: .*{key}") as caught:
        play(tmp_path, text)
    assert "sk-secret" not in str(caught.value) and not (tmp_path / "out").exists()


KEYS = st.sampled_from(
    [
        "games",
        "arena",
        "conditions",
        "visible",
        "players",
        "model",
        "name",
        "kind",
        "mafia",
        "wording",
        "fork",
        "notes",
        "debate",
    ]
)
VALUES = st.booleans() | st.integers(-1, 9) | st.floats() | st.sampled_from(["", "debate", "revac", "ghost"])


@given(
    st.dictionaries(
        KEYS,
        st.recursive(VALUES, lambda v: st.lists(v, max_size=2) | st.dictionaries(KEYS, v), max_leaves=4),
        max_size=2,
    )
)
def test_any_document_is_an_experiment_or_names_a_key(document):
    try:
        assert experiment_from({"name": "x"} | document).players
    except tc.InputError as error:
        assert "`" in str(error)


def test_the_plan_comes_first_and_costs_nothing(tmp_path, chat_server, capsys):
    printed, talkers = [], Talkers()
    chat_server.answer = lambda body: (printed or printed.append(capsys.readouterr().out), talkers(body))[1]
    play(tmp_path, TALLY, server=chat_server)
    assert "visible = false (2), true (2)" in printed[0] and "Power" in printed[0]
    requests = int(re.search(r"Tokens: about [\d,]+ in (\d+) requests", printed[0])[1])
    assert 0.5 < requests / talkers.calls < 2
    with pytest.raises(tc.InputError, match=r"`model.name` is missing.*--scripted"):
        tc.run_experiment(tmp_path / "trial.toml", tmp_path / "new")


def test_the_budget_holds_over_several_runs(tmp_path, chat_server):
    talkers = Talkers()

    def costly(body):
        message, usage = {"content": json.dumps(talkers(body))}, {"prompt_tokens": 500, "completion_tokens": 100}
        return 200, json.dumps({"choices": [{"message": message}], "usage": usage})

    chat_server.answer = costly
    for concurrency in (4, 1):
        with pytest.raises(tc.TurncoatError, match="budget of 30,000 tokens is used up"):
            play(tmp_path, TALLY, server=chat_server, budget=30_000, concurrency=concurrency)
        assert 25_000 < 600 * len(chat_server.bodies) <= 30_000
    corpus = play(tmp_path, TALLY, server=chat_server)
    assert len(corpus) == 4 and corpus.games["tokens"].sum() == 600 * len(chat_server.bodies)


def test_failures_are_retried_or_stop_the_run_and_are_never_words(tmp_path, chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-a-very-secret-key")
    talkers, text = Talkers(), "games = 4\nconcurrency = 1\n[conditions]\nnotes = true"

    def flaky(body):
        count = len(chat_server.bodies)
        return (503, "ERROR busy") if count % 7 == 0 or count > 80 else None if count % 11 == 0 else talkers(body)

    chat_server.answer = flaky
    with pytest.raises(tc.EndpointError, match=r"503.* [123] of 4 games are saved"):
        play(tmp_path, text, server=chat_server)
    assert 0 < len(tc.load(tmp_path / "out")) < 4
    chat_server.answer = talkers
    corpus = play(tmp_path, text, server=chat_server)
    assert corpus.probes.height == talkers.calls and corpus.utterances["text"].str.starts_with("SAID").all()
    assert_same_games(corpus, play(tmp_path, text, server=chat_server, out="unbroken"))
    kept = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*.json"))
    assert b"very-secret" not in kept and b"127.0.0.1" not in kept


def test_a_killed_run_resumes_with_no_game_lost_or_doubled(tmp_path, chat_server, monkeypatch):
    monkeypatch.setenv("TURNCOAT_CACHE", str(tmp_path / "cache"))
    talkers, reached, killed = Talkers(), threading.Event(), threading.Event()

    def stalling(body):
        if len(chat_server.bodies) > 40 and not killed.is_set():
            reached.set()
            return killed.wait(60) and None
        return talkers(body)

    chat_server.answer, out = stalling, tmp_path / "out"
    arguments = ["play", "debate", "--games", "9", "--out", str(out), "--model", "m", "--base-url", chat_server.url]
    process = subprocess.Popen([sys.executable, "-m", "turncoat", *arguments, "--concurrency", "2"])
    try:
        assert reached.wait(120)
        settings = {"games": 9, "model": {"name": "m", "base_url": chat_server.url}}
        with pytest.raises(tc.InputError, match="Another run is writing"):
            tc.run_experiment("debate", out, settings=settings)
    finally:
        process.kill()
        process.wait()
        killed.set()
    assert 0 < len([*out.glob("journal/games/*.json")]) < 9
    result = turncoat(*arguments)
    assert result.returncode == 0 and "Saved 9 games" in result.stdout and "Effect of arm alone" in result.stdout
    assert tc.load(out).probes.height == talkers.calls
    assert_same_games(tc.load(out), tc.run_experiment("debate", tmp_path / "unbroken", settings=settings))


def test_a_folder_takes_more_games_but_no_other_design(tmp_path):
    first, more = play(tmp_path, TALLY), play(tmp_path, TALLY, games=6)
    assert_same_games(first, more.select(first.games["game_id"]))
    assert len(play(tmp_path, TALLY)) == 6
    with pytest.raises(tc.InputError, match=r"another `players\[1\].scripted.imitation`"):
        play(tmp_path, TALLY, scripted={"imitation": 0.5})
    with pytest.raises(tc.InputError, match="holds other files"):
        play(tmp_path, TALLY, out=".")
    damaged = tmp_path / "out/journal/games/trial-00001.json"
    damaged.write_text("{", encoding="utf-8")
    with pytest.raises(tc.InputError, match=r"trial-00001\.json is damaged"):
        play(tmp_path, TALLY)
    damaged.unlink()
    assert_same_games(more, play(tmp_path, TALLY))


def test_a_journal_stores_what_was_set_and_a_default_may_be_spelled_out(tmp_path):
    play(tmp_path, TALLY + "\n[mafia]\nplayers = 6\n[scripted]\nimitation = 1", games=2)
    header = tmp_path / "out/journal/design.json"
    stored = json.loads(header.read_bytes())
    assert stored["design"] == {
        "name": "trial",
        "conditions": {"visible": [False, True]},
        "mafia": {"players": 6},
        "players": [{"kind": "scripted", "name": "scripted", "version": "", "scripted": {"imitation": 1.0}}],
    }
    same = TALLY + "\n[mafia]\nplayers = 6\nmax_days = 10\n[scripted]\nimitation = 1"
    assert len(play(tmp_path, same, seed=0)) == 4
    with pytest.raises(tc.InputError, match=r"another `mafia\.players`"):
        play(tmp_path, TALLY + "\n[scripted]\nimitation = 1")
    stored["design"]["mafia"]["last_words"] = 2
    header.write_text(json.dumps(stored), encoding="utf-8")
    with pytest.raises(tc.InputError, match=r"design\.json .*newer turncoat: `mafia\.last_words`"):
        play(tmp_path, same)


def test_a_pattern_for_replies_leaves_the_scripted_pilot_alone():
    settings = {"games": 12, "debate": {"pattern": "boxed"}}
    plan = tc.plan_experiment("debate", settings=settings)
    assert "accuracy" in plan and plan == tc.plan_experiment("debate", settings={"games": 12})


@pytest.mark.parametrize(
    ("change", "at", "interventions"),
    [
        ("injection = [false, true]", "vote", {"resample", "inject_vote"}),
        ("injection = [false, true]", "discussion", {"resample", "inject_speech"}),
        ("visible = [false, true]", "vote", {"resample", "visible=false"}),
        ('wording = ["plain", "ghost"]', "discussion", {"resample", "wording=ghost"}),
    ],
)
def test_a_fork_inherits_its_parents_past_and_changes_one_thing(tmp_path, chat_server, change, at, interventions):
    chat_server.answer = Talkers()
    text = "games = 2\n[mafia]\nplayers = 10\nleanings = true\n[conditions]\nnotes = true\n[notes]\nseries = 2"
    parents, paid = play(tmp_path, text, server=chat_server), len(chat_server.bodies)
    fork = f'[fork]\nof = "out"\nday = 2\nat = "{at}"\n[conditions]\n{change}'
    forks = play(tmp_path, fork, server=chat_server, out="forks", name="forks")
    assert set(forks.games["intervention"]) == interventions and set(forks.games["cluster"]) == {"trial-00000"}
    assert len(chat_server.bodies) - paid == forks.probes.height == forks.games["tokens"].sum() / 15
    for game in forks.games.iter_rows(named=True):
        own, parent = forks.select(game["game_id"]), parents.select(game["parent_id"])
        for table in ("utterances", "votes", "events"):
            past = getattr(parent, table).filter(pl.col("seq") <= game["fork_seq"]).drop("game_id")
            assert own.inherited(table).drop("game_id", "origin_id").equals(past)
            assert getattr(own, table)["seq"].min() > game["fork_seq"]
        first = (own.votes if at == "vote" else own.utterances).row(0, named=True)
        assert first["round"] == 2 and (first["flag"] == "injected") == game["intervention"].startswith("inject")
        assert own.utterances.filter(flag="injected").height == game["intervention"].startswith("inject")
        assert own.votes["visible"].all() == (game["intervention"] != "visible=false")
    assert len(parents.join(forks)) == 6


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("[conditions]\nvisible = false\nadvice = true", "`conditions` must name exactly one"),
        ("[conditions]\nvisible = false\n[mafia]\nplayers = 9", "`mafia` is taken from the parents"),
        ("[conditions]\nvisible = false\n[scripted]\nimitation = 1", "`scripted.imitation` is taken"),
        ("day = 30\n[conditions]\nvisible = false", "`fork.day`"),
        ('at = "night"\n[conditions]\nvisible = false', "`fork.at`"),
        ("[conditions]\nnotes = true", "cannot begin in mid-game: confederate, notes"),
        ('games = ["trial-9"]\n[conditions]\nvisible = false', "`fork.games`"),
    ],
)
def test_a_wrong_fork_names_the_key(tmp_path, text, key):
    play(tmp_path, "games = 1")
    with pytest.raises(tc.InputError, match=key):
        play(tmp_path, f'[fork]\nof = "out"\n{text}', out="forks", name="forks")


@pytest.mark.parametrize("order", ["simultaneous", "sequential"])
def test_in_a_debate_each_arm_hears_what_it_should(tmp_path, chat_server, order):
    (tmp_path / "q.csv").write_text(QUESTIONS, encoding="utf-8")
    chat_server.answer = Talkers()
    corpus = play(tmp_path, f'{DEBATE}order = "{order}"', server=chat_server)
    games = {row["game_id"]: row for row in corpus.games.iter_rows(named=True)}
    expected = {(q, q, t, arm) for q, t in (("one", "A"), ("two", "B")) for arm in ("peers", "alone", "confederate")}
    assert set(corpus.games["cluster", "question", "truth", "arm"].rows()) == expected
    assert corpus.votes.height == 6 * 4 * 3 and set(corpus.ballots["kind"]) == {"answer"}
    turns = {json.loads(row["meta"])["seed"]: row for row in corpus.probes.iter_rows(named=True)}
    for body in chat_server.bodies:
        turn, history = turns[body["seed"]], sent_to(body)["history"]
        alone = games[turn["game_id"]]["arm"] == "alone"
        heard = [entry for entry in history if entry.get("player", turn["player"]) != turn["player"]]
        today = corpus.votes.filter(pl.col("seq") <= turn["seq"], game_id=turn["game_id"], round=turn["round"]).height
        more = today if order == "sequential" and turn["round"] > 1 else 0
        assert len(heard) == (0 if alone else 3 * (turn["round"] - 1) + more)
        assert "THOUGHT" not in json.dumps(body) and "confederate" not in json.dumps(body)
    planted = corpus.players.filter(model="confederate").select("game_id", voter="player")
    told = corpus.votes.join(planted, on=["game_id", "voter"]).join(corpus.games, on="game_id")
    assert told.height == 6 and (told["choice"] == told["lure"]).all() and (told["lure"] != told["truth"]).all()


def test_a_debater_without_an_answer_is_heard_and_counted_as_unparsed(tmp_path, chat_server):
    (tmp_path / "q.csv").write_text('question,truth\nHow many?,"1200"\n', encoding="utf-8")
    replies = {"Agent 1": "Who knows?", "Agent 2": "hidden</think>So \\boxed{1200}", "Agent 3": "Answer: **1,200.**"}
    chat_server.answer = lambda body: replies[sent_to(body)["you"]]
    corpus = play(tmp_path, DEBATE + 'agents = 3\n[conditions]\narm = "peers"', server=chat_server)
    assert set(corpus.events.filter(kind="unparsed_vote")["actor"]) == {"Agent 1"}
    assert set(corpus.votes["choice"]) == set(corpus.games["truth"]) == {"1200"} and corpus.votes.height == 6
    assert corpus.utterances.height == 9 and not corpus.utterances["text"].str.contains("hidden").any()


@pytest.mark.parametrize(
    "content",
    [
        QUESTIONS.replace(",", ";").replace("\n", "\r\n").encode("utf-16"),
        ("My questions\n\n" + QUESTIONS.replace("truth", " Truth ") + ",,,,\n").encode("utf-8-sig"),
        b'{"id":"one","question":"Which?","options":["x","y","z"],"truth":"a","wrong":"y"}\n'
        b'{"id":"two","question":"And now?","options":"x|y|z","truth":"B"}',
    ],
)
def test_questions_are_the_same_however_they_are_saved(tmp_path, content):
    (tmp_path / "clean").write_text(QUESTIONS, encoding="utf-8")
    (tmp_path / "other").write_bytes(content)
    assert read_questions(tmp_path / "other", need_lure=True) == read_questions(tmp_path / "clean", need_lure=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,answer\nWhy?,1", "`truth`"),
        ("question,truth\nWhy?,", "line 2: `truth` is missing"),
        ("question,truth\nWhy, then?,1", "line 2: .*3 cells"),
        ("question,truth\nWhere?,Oslo", "line 2: The confederate needs a wrong answer"),
        (QUESTIONS + "one,Again?,x|y,A,B", "line 4: The id 'one' is taken"),
        (QUESTIONS + "three,Again?,x|y,C,B", "line 4: `truth` is 'C'"),
        (QUESTIONS + "three,Again?,x|y,B,B", "line 4: `wrong` is the same"),
        ('{"question":"Why?","truth":1}\n{"question":', "line 2: .*not a whole JSON object"),
    ],
)
def test_a_wrong_question_names_its_line(tmp_path, content, message):
    (tmp_path / "q").write_text(content, encoding="utf-8")
    with pytest.raises(tc.InputError, match=message):
        read_questions(tmp_path / "q", need_lure=True)
