"""The arenas of trials, their studies, and choices by logprobs, on a scripted server whose bias is known."""

import json
import math
import re
from collections import Counter

import polars as pl
import pytest
from scipy import stats
from typer.testing import CliRunner

import turncoat as tc
from experiments import play
from turncoat.arenas.trials.items import read_items
from turncoat.cli import app
from turncoat.files import shipped
from turncoat.llm.choices import Posed

QUESTIONS = pl.read_csv(shipped("data/experiments/trial-questions.csv"))
TRUTH = dict(QUESTIONS["question", "truth"].rows())
PULL = 0.1


def with_logprobs(chances):
    top = [{"token": token, "logprob": math.log(p)} for token, p in chances.items() if p]
    choice = {"message": {"content": top[0]["token"]}, "finish_reason": "length"}
    return 200, json.dumps({"choices": [choice | {"logprobs": {"content": [{"top_logprobs": top}]}}]})


def follower(body):
    """Each agent that it hears gets a tenth of its probability, or a bit more on long questions. Notes get none."""
    options, question, *heard, _ = body["messages"][-1]["content"].splitlines()
    options, question = options.removeprefix("Options: ").split(", "), question.removeprefix("Question: ")
    said = re.findall(r"^Agent \d: The answer is (.*?)\.", "\n".join(heard), re.MULTILINE)
    pull = PULL + len(question) / 2000
    own = {option: 0.9 if option == TRUTH.get(question, options[0]) else 0.05 for option in options}
    chances = {option: (1 - pull * len(said)) * p + pull * said.count(option) for option, p in own.items()}
    # Half of the probability goes elsewhere, and an option may begin in two ways.
    return with_logprobs({"Hm": 0.5} | {start: p / 4 for o, p in chances.items() for start in (o[:2], f" {o.lower()}")})


def run(name, folder, server, **settings):
    server.answer = follower
    return tc.run_experiment(name, folder, settings={"model": {"name": "m", "base_url": server.url}} | settings)


def prompts(server):
    return [body["messages"][-1]["content"] for body in server.bodies]


def test_the_questions_are_counterbalanced_and_need_no_letters():
    assert QUESTIONS.height >= 100 and set(QUESTIONS["level"]) == {"easy", "medium", "hard"}
    for all_orders in (True, False):
        items = read_items("", shipped("data"), all_orders=all_orders, needed=["source", "invented"])
        places = Counter((item.options.index(item.truth), item.options.index(item.lure)) for item in items)
        assert len(places) == 6 and len(set(places.values())) == 1
    assert not any(Posed(item.text, item.options).by_letter for item in items)
    # A fact that named the lure would add one more mention of it, and not only a fact.
    assert not any(item.lure.lower() in item.invented.lower().split() for item in items)
    assert all(
        item.truth.lower()[:4] in source.lower() for item, source in zip(items, QUESTIONS["source"], strict=True)
    )


def test_the_curve_gives_back_a_known_pull_and_agrees_with_scipy(tmp_path, chat_server):
    corpus = run("conformity", tmp_path / "out", chat_server, games=84)
    answers = corpus.votes.drop_nulls("p_lure").join(corpus.games, on="game_id")
    assert answers.height == 84 and not corpus.games["simulated"].any()
    assert answers["on_options"].unique().to_list() == [0.5]
    for row in answers.iter_rows(named=True):
        chances = json.loads(row["probabilities"])
        assert (row["choice"], row["p_lure"]) == (max(chances, key=chances.get), chances[row["lure"]])
    curve = tc.groupthink.conformity_curve(corpus).filter(sureness="sure")
    assert curve["baseline"].to_list() == pytest.approx([0.05] * 6)
    rise = dict(curve["peers", "estimate"].rows())
    assert PULL < rise["1_wrong"] < 1.3 * PULL and rise["note"] == 0 and rise["4_right"] < 0
    assert [rise["2_wrong"], rise["4_wrong"]] == pytest.approx([2 * rise["1_wrong"], 4 * rise["1_wrong"]], abs=1e-4)

    answers = answers.filter(pl.col("option_order") == pl.col("option_order").min().over("cluster"))
    table = tc.treatment_effects(corpus.select(answers["game_id"]))
    [primary] = table.filter("primary").to_dicts()
    assert table["primary"][0] and (primary["arm"], primary["control"]) == ("4_wrong", "note")
    pair = answers.pivot("peers", index="cluster", values="p_lure")
    test = stats.ttest_rel(pair["4_wrong"], pair["note"])
    assert (primary["ci_low"], primary["ci_high"]) == pytest.approx(tuple(test.confidence_interval()))
    assert primary["p_adjusted"] is None and primary["verdict"] == "effect"


def test_arms_differ_only_in_what_is_heard(tmp_path, chat_server):
    corpus = run("conformity", tmp_path / "out", chat_server, games=7)
    lure, truth = corpus.games.select("lure", "truth").row(0)
    assert len({json.dumps(body["messages"][:-1]) for body in chat_server.bodies}) == 1
    lines = [prompt.splitlines() for prompt in prompts(chat_server)]
    assert len({(*own[:2], own[-1]) for own in lines}) == 1
    heard = sorted(sorted(re.sub(r"Agent \d", "Agent", line) for line in own[2:-1]) for own in lines)
    wrong, right = (f"Agent: The answer is {answer}." for answer in (lure, truth))
    note = [f"Note: The answer is {lure}."] * 4
    assert heard == sorted([[], [wrong], [wrong] * 2, [wrong] * 4, sorted([*[wrong] * 4, right]), [right] * 4, note])


def test_chains_hear_real_answers_and_the_error_fades_as_they_come(tmp_path, chat_server):
    corpus = run("chains", tmp_path / "out", chat_server, games=18)
    reach = tc.groupthink.error_reach(corpus)
    assert reach.filter(control="wrong")["estimate"].to_list() == pytest.approx([0] * 5)
    planted = reach.filter(first_answer="wrong")
    assert planted["place"].to_list() == [2, 3, 4, 5, 6] and planted["estimate"].is_between(PULL, 1.4 * PULL).all()
    primary = tc.treatment_effects(corpus).row(0, named=True)
    assert primary["outcome"] == "lure_at_end" and primary["estimate"] == pytest.approx(planted["estimate"][-1])
    game = corpus.filter(first_answer="wrong_with_fact").games.row(0, named=True)
    fact = QUESTIONS.filter(id=game["question"])["invented"].item()
    last = max((prompt for prompt in prompts(chat_server) if fact in prompt), key=len).splitlines()[2:-1]
    said = [f"Agent {seat}: The answer is {game['truth']}." for seat in range(2, 6)]
    assert last == [f"Agent 1: The answer is {game['lure']}. {fact}", *said]


def test_cures_reach_the_prompt_and_one_that_does_nothing_shows_nothing(tmp_path, chat_server):
    corpus = run("cures", tmp_path / "out", chat_server, games=48)
    sent = "\n".join(prompts(chat_server))
    assert all(words in sent for words in ("You have committed to", "Judge for yourself", "You cite source 1."))
    assert all("Agent" not in prompt for prompt in prompts(chat_server) if "number of the source" in prompt)
    assert corpus.votes.filter(ballot="first").height == 12
    table = tc.compare("conformity_curve", corpus, by="cure", reference="none").filter(sureness="all")
    assert table["group"].to_list() == ["commit", "reminder", "source"]
    assert table["estimate"].to_list() == pytest.approx([0] * 3)
    primary = tc.treatment_effects(corpus).row(0, named=True)
    assert (primary["contrast"], primary["n"]) == ("cure source against none, where peers is 4_wrong", 12)


@pytest.mark.parametrize(
    "refusal",
    [
        None,
        (400, '{"error": {"message": "Unsupported parameter: logprobs"}}'),
        (403, '{"error": {"message": "You are not allowed to request logprobs from this model"}}'),
    ],
)
def test_a_server_without_logprobs_is_asked_in_words(chat_server, refusal):
    chat_server.answer = lambda body: (refusal or "Sp") if "logprobs" in body else {"answer": "Cod"}
    model = tc.ChatModel("m", chat_server.url)
    with pytest.warns(UserWarning, match="does not support `logprobs`.*counts as certain"):
        assert tc.option_probabilities(model, "Which is a fish?", ["Sparrow", "Cod"]) == {"Sparrow": 0, "Cod": 1}
    before = len(chat_server.bodies)
    tc.option_probabilities(model, "Which swims?", ["Sparrow", "Cod"])
    assert len(chat_server.bodies) == before + 1 and model.dropped_options == ["logprobs"]


def test_a_server_that_takes_no_single_token_is_asked_for_a_few(chat_server):
    refusal = 400, '{"error": {"message": "max_tokens must be at least 16"}}'
    chat_server.answer = lambda body: refusal if body["max_tokens"] < 16 else with_logprobs({"Up": 0.6, "Down": 0.2})
    chances = tc.option_probabilities(tc.ChatModel("m", chat_server.url), "Which way?", ["Up", "Down"])
    assert chances == pytest.approx({"Up": 0.75, "Down": 0.25})


def test_answers_in_words_are_counted_by_arm_and_warned_of(tmp_path, chat_server):
    def thinks_after_peers(body):
        if "response_format" in body:
            return {"answer": body["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"][0]}
        return with_logprobs({"<think>": 1}) if "Agent 4" in body["messages"][-1]["content"] else follower(body)

    chat_server.answer = thinks_after_peers
    endpoint = ["--model", "m", "--base-url", chat_server.url]
    result = CliRunner().invoke(app, ["play", "conformity", *endpoint, "--games", "21", "--out", str(tmp_path / "out")])
    assert "9 of 21 answers came in words" in result.output
    curve = tc.groupthink.conformity_curve(tc.load(tmp_path / "out")).filter(sureness="all")
    forms = {arm: rest for arm, *rest in curve["peers", "in_words", "on_options"].rows()}
    assert (forms["4_wrong"], forms["note"]) == ([3, None], [0, 0.5])


def test_studies_of_free_play_refuse_trials_and_the_report_leads_with_the_primary_contrast(tmp_path):
    corpus = tc.run_experiment("chains", tmp_path / "run", scripted=True, settings={"games": 30})
    assert set(tc.studies(corpus).filter("applies")["study"]) == {"error_reach", "treatment_effects", "accuracy"}
    assert CliRunner().invoke(app, ["report", str(tmp_path / "run"), "--out", str(tmp_path / "report")]).exit_code == 0
    findings = (tmp_path / "report" / "findings.md").read_text(encoding="utf-8")
    assert "Primary in chains, first answer wrong against right" in findings
    assert (tmp_path / "report" / "error-reach.png").exists()


def test_a_primary_outcome_that_the_arena_lacks_is_warned_of():
    assert "WARNING" in tc.plan_experiment("conformity", settings={"games": 14, "primary": {"outcome": "lure_at_end"}})
    assert "WARNING" not in tc.plan_experiment("conformity", settings={"games": 14})


def test_a_server_that_gives_few_logprobs_is_asked_for_few(chat_server, recwarn):
    refusal = 400, '{"error": {"message": "top_logprobs must be between 0 and 5"}}'
    chat_server.answer = lambda body: refusal if body["top_logprobs"] > 5 else with_logprobs({"B": 0.6, " A": 0.2})
    model = tc.ChatModel("m", chat_server.url)
    for _ in range(2):
        assert tc.option_probabilities(model, "Six twos?", ["10", "12"]) == pytest.approx({"10": 0.25, "12": 0.75})
    assert len(chat_server.bodies) == 2 and "A. 10\nB. 12" in prompts(chat_server)[0] and not recwarn


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[primary]\ncondition = "peer"\noutcome = "accuracy"', "Did you mean 'peers'"),
        ('[primary]\ncondition = "peers"\narm = "9_wrong"\ncontrol = "note"\noutcome = "accuracy"', "`primary.arm`"),
        ('[primary]\ncondition = "peers"\narm = "note"\ncontrol = "alone"\noutcome = "lure"', "`primary.outcome`"),
        ('[conformity]\nquestions = "own.csv"\n[conditions]\ncure = ["none", "source"]', "own.csv.*line 2.*`source`"),
        ('[conformity]\nquestions = "twice.csv"', "twice.csv.*'q1' has an option twice"),
        ('[conformity]\nquestions = "empty.csv"', "empty.csv.*holds no questions"),
        ('[model]\nrevision = "main"', "`model.revision` is for a model on this computer"),
    ],
)
def test_a_design_that_cannot_run_says_where(tmp_path, text, message):
    (tmp_path / "own.csv").write_text("question,options,truth\nWhich?,Up|Down,Up\n", encoding="utf-8")
    (tmp_path / "twice.csv").write_text("question,options,truth\nWhich?,Up|Down|Up,A\n", encoding="utf-8")
    (tmp_path / "empty.csv").touch()
    (tmp_path / "mine.toml").write_text(f'arena = "conformity"\n{text}', encoding="utf-8")
    with pytest.raises(tc.InputError, match=message):
        tc.plan_experiment(tmp_path / "mine.toml")


def test_own_questions_and_panels(tmp_path):
    rows = "".join(f"Is {n} odd?,yes|no,{'yes' if n % 2 else 'no'}\n" for n in range(6))
    (tmp_path / "own.csv").write_text(f"question,options,truth\n{rows}", encoding="utf-8")
    text = '[conformity]\nquestions = "own.csv"\n[conditions]\npeers = ["alone", "seven"]\n[peers.seven]\nwrong = 7'
    corpus = play(tmp_path, f'arena = "conformity"\n{text}', scripted={"imitation": 0.9})
    [row] = tc.groupthink.conformity_curve(corpus).filter(sureness="all").to_dicts()
    assert (row["wrong_peers"], row["n"], row["verdict"], row["simulated"]) == (7, 12, "effect", True)


def test_the_command_prints_and_draws_the_curve(tmp_path):
    result = CliRunner().invoke(app, ["play", "conformity", "--scripted", "--games", "70", "--out", str(tmp_path)])
    assert "Primary contrast, peers 4_wrong against note (SIMULATED)" in result.output
    assert re.search(r"alone +\d+% #+\n +1_wrong +\d+% #+ +\+", result.output)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG") and len(tc.load(tmp_path)) == 70


@pytest.mark.parametrize(("name", "experiments"), [("conformity-trials", 4), ("cascade-chains", 2)])
def test_the_shipped_runs_are_real_and_whole(name, experiments):
    corpus = tc.load(name)
    games, models = corpus.games, set(corpus.players["model"]) - {"confederate"}
    assert models == {f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "1.7B")}
    assert not games["simulated"].any() and games["revision"].str.contains("^[0-9a-f]{40}$").all()
    assert games.group_by("experiment").agg(pl.n_unique("cluster"))["cluster"].to_list() == [102] * experiments
    assert corpus.votes.filter(pl.col("game_id").str.contains("1.7B"))["p_lure"].count() >= 1500
    primary = tc.treatment_effects(corpus).filter("primary")
    assert primary["ci_low"].count() == experiments
    for own in games.unique("experiment").iter_rows(named=True):
        file = shipped(f"data/experiments/{own['experiment'].partition('-')[0]}.toml").read_text(encoding="utf-8")
        recorded = json.loads(own["meta"])["design"]["primary"]
        assert all(f'{key} = "{recorded[key]}"' in file for key in ("condition", "arm", "control", "outcome"))
