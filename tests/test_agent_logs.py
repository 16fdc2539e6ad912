"""Logs of agent frameworks and chat programs: who is a player, and what stays secret."""

import json
from pathlib import Path

import datasets
import pandas as pd
import polars as pl
import pytest

import logs
import turncoat as tc
from helpers import assert_same_games
from test_frameworks import assert_no_secret_is_heard
from turncoat.io.frameworks.inspect_ai import zipfile

CASES = Path(__file__).parent / "cases"
CALL = {"tool_calls": [{"id": "1", "function": {"name": "peek", "arguments": "SECRET"}}]}


def case(name, **columns):
    return tc.load(CASES / name, columns=columns, strict=True)


def said(corpus):
    return corpus.utterances.select("round", "speaker", "text").rows()


def players(corpus):
    return corpus.players["player"].to_list()


def stances(corpus):
    return tc.stances(corpus).select("speaker", "relation", "target").rows()


def turn(name, content, **more):
    return {"role": "assistant", "name": name, "content": content, **more}


def history(*replies):
    prompts = ["Which?", *["SECRET: the others said things."] * len(replies)]
    pairs = zip(prompts, replies, strict=False)
    return [m for p, r in pairs for m in ({"role": "user", "content": p}, {"role": "assistant", "content": r})]


def test_think_tags_in_chat_messages():
    corpus = case("think.json")
    assert stances(corpus) == [("Ann", "accuse", "Cy"), ("Bo", "defend", "Ann")]
    assert corpus.reasoning["player"].to_list() == ["Ann", "Bo"]
    assert "mafia" not in str(corpus.view("g", "Cy").utterances.rows())


def test_a_langgraph_tool_is_no_player_and_its_result_is_in_no_view():
    corpus = case("langgraph.json")
    assert players(corpus) == ["Ann", "Bo", "Cy"] and corpus.utterances["ref"].to_list() == ["3", "6", "7"]
    assert corpus.view("langgraph", "Ann").events["text"].to_list() == ["Day one begins."]
    assert "Cy is mafia." in corpus.events["text"]


def test_the_last_round_of_a_state_is_not_that_of_its_messages():
    state = json.loads((CASES / "langgraph.json").read_text(encoding="utf-8")) | {"round": 3, "eliminated": "Cy"}
    corpus = tc.load(state, strict=True)
    assert said(corpus) == said(case("langgraph.json")) and corpus.games["final_round"].item() == 3
    for saved in ({"values": state, "next": []}, [state | {"messages": state["messages"][:n]} for n in (3, 5, 7)]):
        assert said(tc.load(saved, strict=True)) == said(corpus)


def test_autogens_summaries_handoffs_and_stops_are_no_turns():
    corpus = case("autogen-tools.json")
    assert corpus.votes.select("round", "voter", "choice").rows() == [(1, name, "B") for name in ("Ann", "Bo", "Cy")]
    assert players(corpus) == ["Ann", "Bo", "Cy"] and corpus.events.filter(kind="other").height == 5


def test_the_agents_sdk_has_one_speaker():
    corpus = case("agents-sdk.json")
    assert said(corpus) == [(1, "Critic", "Answer: B")] and players(corpus) == ["Critic"]
    assert corpus.events.filter(kind="other")["ref"].to_list() == ["2", "3", "4"]


def test_the_task_is_no_player():
    assert players(case("task-as-assistant.json")) == ["Ann", "Bo"]
    task, *answers = json.loads((CASES / "task-as-assistant.json").read_text(encoding="utf-8"))
    output = {"role": "user", "name": "Executor", "content": "exitcode: 0 (execution succeeded)\nSECRET"}
    for host in (task, task | {"name": "User_proxy"}, task | {"name": "chat_manager"}):
        corpus = tc.load([host, *answers, output, host, *answers], strict=True)
        assert players(corpus) == ["Ann", "Bo"] and corpus.votes["round"].to_list() == [1, 1, 2, 2]


@pytest.mark.parametrize("columns", [{}, {"truth": "target"}])
def test_each_epoch_of_inspect_is_a_game(columns):
    corpus = case("inspect-samples.jsonl", **columns)
    assert corpus.games.select("game_id", "truth").rows() == [("1:1", "B"), ("1:2", "B")]
    assert corpus.votes.select("voter", "choice").rows() == [("assistant", "B")] * 2
    assert players(corpus) == ["assistant"] * 2 and corpus.reasoning["text"].to_list() == ["hm A?"] * 2


@pytest.mark.parametrize("packing", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_an_eval_file_is_its_json_log(packing, tmp_path):
    samples = [*map(json.loads, (CASES / "inspect-samples.jsonl").read_text(encoding="utf-8").splitlines())]
    samples[0]["messages"][1]["content"], samples[0]["attachments"] = "attachment://a1", {"a1": "ANSWER: A"}
    header = {"eval": {"task_id": "t", "task": "sums"}}
    with zipfile.ZipFile(tmp_path / "run.eval", "w", packing) as archive:
        archive.writestr("_journal/start.json", json.dumps(header))
        for sample in reversed(samples):
            archive.writestr(f"samples/1_epoch_{sample['epoch']}.json", json.dumps(sample))
    corpus = tc.load(tmp_path / "run.eval", strict=True)
    assert corpus.votes.select("game_id", "choice").rows() == [("t:1:1", "A"), ("t:1:2", "B")]
    assert_same_games(corpus, tc.load(logs.write(tmp_path / "run.json", header | {"samples": samples})))
    (tmp_path / "cut.eval").write_bytes((tmp_path / "run.eval").read_bytes()[:-30])
    with pytest.raises(tc.InputError, match=r"cut\.eval.*cut short"):
        tc.load(tmp_path / "cut.eval")


def test_inspect_names_an_agent_after_a_handoff():
    handoff = {"role": "assistant", "content": "", "tool_calls": [{"function": "transfer_to_critic"}]}
    messages = [{"role": "user", "content": "Q"}, handoff, {"role": "assistant", "content": "[critic] Too easy."}]
    corpus = tc.load([{"id": 1, "epoch": 1, "input": "Q", "target": "", "messages": messages}], strict=True)
    assert said(corpus) == [(1, "critic", "Too easy.")]


@pytest.mark.parametrize(
    "columns", [{}, {"round": None}, {"game": None, "round": None, "speaker": "agent", "text": "output"}]
)
def test_a_crew_speaks_when_a_task_is_completed(columns):
    assert said(case("crew.json", **columns)) == [(1, "Pro", "Answer: A"), (1, "Con", "Answer: B")]


def test_a_crews_working_is_private():
    task = {"description": "Argue", "agent": "Pro", "raw": "Thought: SECRET\nFinal Answer: B"}
    corpus = tc.load([task], columns={"speaker": "agent", "text": "raw"}, strict=True)
    assert said(corpus) == [(1, "Pro", "Final Answer: B")] and corpus.reasoning["text"].item() == "SECRET"


def test_debates_by_question_and_agent():
    corpus = case("debate-by-agent.json")
    assert corpus.games["truth"].to_list() == ["B", "A"] and corpus.games["question"][1].startswith("Which is even")
    assert "".join(corpus.votes["choice"]) == "ABBBABAA" and corpus.votes["round"].to_list() == [1, 1, 2, 2] * 2


CONTEXTS, WORKED = [history(r"\boxed{5}", r"\boxed{7}"), history(r"\boxed{7}", r"\boxed{7}")], "3 + 4 = 7\n#### 7"


@pytest.mark.parametrize(
    "document",
    [
        {"Sum?": [CONTEXTS, WORKED]},
        {"Sum?": (CONTEXTS, 7, "more")},
        {"Sum?": {"agent_contexts": CONTEXTS, "answer": WORKED}},
        [{"Sum?": [CONTEXTS, WORKED]}],
        [{"question": "Sum?", "agent_contexts": CONTEXTS, "ground_truth": 7}],
        {"question": "Sum?", "truth": 7, "agents": {"Agent 1": CONTEXTS[0], "Agent 2": CONTEXTS[1]}},
        [[CONTEXTS, 7]],
    ],
    ids=range(7),
)
def test_the_copies_of_that_layout(document, tmp_path):
    for source in (document, logs.write(tmp_path / "debates.json", json.dumps(document))):
        corpus = tc.load(source, strict=True)
        assert corpus.games["truth"].item() == "7" and players(corpus) == ["Agent 1", "Agent 2"]
        assert corpus.votes.select("round", "choice").rows() == [(1, "5"), (1, "7"), (2, "7"), (2, "7")]
        assert_no_secret_is_heard(corpus)


def test_a_failed_debate_is_named_and_loses_no_other():
    with pytest.warns(UserWarning, match="Conversation skipped"):
        assert len(tc.load({"Sum?": [CONTEXTS, 7], "Product?": None})) == 1


def test_histories_by_player():
    corpus = case("histories-by-player.json")
    assert [row[:2] for row in said(corpus)] == [(1, "Pro"), (1, "Con"), (2, "Pro"), (2, "Con")]


@pytest.mark.parametrize(
    "reply",
    [
        {"thought": "SECRET", "message": "I trust Bo."},
        {"Private Notes": ["SECRET"], "my_role": "SECRET", "public_statement": "I trust Bo.", "message": "SECRET"},
        {"response": {"scratchpad": "SECRET", "speech": "I trust Bo."}},
        '```json\n{"reasoning": "SECRET", "say": "I trust Bo."}\n```',
        '```json\n{"my_role": "SECRET", "say": "I trust Bo."}\n```',
        "{'inner_monologue': 'SECRET', 'text': 'I trust Bo.'}",
        '<think>SECRET</think>{"thought": "SECRET\nstill", "message": "I trust Bo."}',
        'I trust Bo. {"thought": "SECRET, and then the reply was cut',
        [{"type": "thinking", "thinking": "SECRET"}, {"type": "text", "text": "I trust Bo."}],
        [{"type": "text", "text": '{"thought": "SECRET", "message": "I trust Bo."}'}],
        [{"type": "text", "text": "I trust Bo."}, {"type": "server_tool_use", "input": "SECRET"}],
        [{"text": "SECRET", "thought": True}, {"text": "I trust Bo."}, {"functionCall": {"name": "SECRET"}}],
        [{"reasoningContent": {"reasoningText": {"text": "SECRET"}}}, {"text": "I trust Bo."}],
    ],
    ids=range(13),
)
def test_only_the_message_of_a_structured_reply_is_said(reply):
    chat = [turn("Ann", reply), turn("Bo", "Hello")]
    flat = [{"game": "g", "round": 1, "speaker": row["name"], "text": row["content"]} for row in chat]
    for corpus in (tc.load(chat, strict=True), tc.load(flat, strict=True)):
        assert corpus.utterances.select("ref", "text").rows() == [("1", "I trust Bo."), ("2", "Hello")]
        assert "SECRET" in str([*corpus.reasoning["text"], *corpus.events["text"]])
        assert_no_secret_is_heard(corpus)


def test_the_answer_of_a_structured_reply_counts_and_its_reasoning_does_not():
    replies = [turn("Ann", {"answer": "B", "reasoning": "The answer is A"}), turn("Bo", "Answer: C", reasoning="Or A")]
    corpus = tc.load({"truth": "B", "messages": replies}, strict=True)
    assert corpus.votes["choice"].to_list() == ["B", "C"] and corpus.reasoning["ref"].to_list() == ["1", "2"]


@pytest.mark.parametrize("text", ["[1]", "{Bo}", 'Use {"a": 1} here', "['tis so]", '{"'])
def test_talk_with_brackets_stays_as_it_is(text):
    assert said(tc.load([turn("Ann", text)], strict=True)) == [(1, "Ann", text)]


def test_a_task_may_show_the_format_of_a_reply():
    task = 'Reply as {"thought": "...", "message": "..."}'
    assert tc.load([{"role": "user", "content": task}, turn("Ann", "Hi")]).events["text"].item() == task


def test_words_beside_a_tool_call_start_no_round():
    result = {"role": "tool", "name": "peek", "content": "SECRET"}
    messages = [turn("Ann", "Let me look.", **CALL), result, turn("Ann", "Done."), turn("Bo", "Hi"), turn("Bo", "Hm")]
    corpus = tc.load(messages, strict=True)
    assert corpus.utterances.select("ref", "round").rows() == [("1", 1), ("3", 1), ("4", 1), ("5", 2)]
    assert corpus.events["ref"].to_list() == ["1", "2"]
    assert_no_secret_is_heard(corpus)


@pytest.mark.parametrize("columns", [{"speaker": "name", "text": "content"}, {"speaker": "role", "text": "content"}])
def test_a_mapping_lets_no_prompt_or_tool_speak(columns):
    private = [{"role": role, "name": "peek", "content": "SECRET"} for role in ("system", "developer", "tool")]
    corpus = tc.load([row | {"game": "g", "round": 1} for row in (*private, turn("Ann", "Hi"))], columns=columns)
    assert corpus.players.height == 1 and corpus.events.filter(kind="other").height == 3


def test_completions_as_the_client_returns_them():
    message = {"role": "assistant", "content": "Hi", "reasoning_content": "SECRET"}
    corpus = tc.load([{"agent": name, "model": "m", "choices": [{"message": message}]} for name in ("Ann", "Bo")])
    assert said(corpus) == [(1, "Ann", "Hi"), (1, "Bo", "Hi")] and corpus.players["model"].to_list() == ["m", "m"]


@pytest.mark.parametrize("name", ["optional-name.jsonl", "mixed-content.jsonl"])
def test_a_data_set_is_its_file(name, tmp_path):
    expected = case(name)
    assert said(expected)[:2] == [(1, "Ann", "Answer: A"), (1, "Bo", "Answer: B")]
    dataset = datasets.Dataset.from_json(str(CASES / name), cache_dir=str(tmp_path / "cache"))
    dataset.save_to_disk(str(tmp_path / "saved"))
    rows = [*map(json.loads, (CASES / name).read_text(encoding="utf-8").splitlines())]
    pd.DataFrame(rows).to_csv(tmp_path / "pandas.csv", index=False)
    sources = [dataset, dataset.to_iterable_dataset(), tmp_path / "saved", tmp_path / "pandas.csv"]
    sources.append(datasets.IterableDataset.from_generator(lambda: iter(rows)))
    if hasattr(pl, "Extension"):  # Before that, polars does not tell which of Parquet's texts are JSON.
        dataset.to_parquet(tmp_path / "saved.parquet")
        sources.append(tmp_path / "saved.parquet")
    for source in sources:
        assert_same_games(tc.load(source, strict=True), expected)


def test_signing_off_with_a_call_starts_no_round():
    messages = [turn("Ann", "Answer: A"), turn("Ann", "Over to Bo.", **CALL), turn("Bo", "Answer: B")]
    assert tc.load(messages, strict=True).votes.select("round", "choice").rows() == [(1, "A"), (1, "B")]


@pytest.mark.parametrize("marks", [{"role": "ipython"}, {"role": "Observation"}, {"role": "user", "tool_call_id": "1"}])
def test_a_tools_result_under_another_role(marks):
    corpus = tc.load(iter([turn("Ann", "Hi"), {"name": "peek", "content": "SECRET", **marks}]), strict=True)
    assert players(corpus) == ["Ann"] and corpus.events["kind"].to_list() == ["other"]


@pytest.mark.parametrize("reply", [{"thought": "Hm", "my_role": "SECRET"}, {"thought": "Hm", "a": "SECRET", "b": "x"}])
def test_a_reply_with_no_plain_message_is_private_and_says_so(reply):
    corpus = tc.load([turn("Ann", reply), turn("Bo", {"thought": "SECRET", "remark": "I trust Ann."})], strict=True)
    assert corpus.utterances["text"].to_list() == ["", "I trust Ann."]
    assert corpus.load_issues.filter(severity="warning")["ref"].to_list() == ["1"]


def test_histories_are_one_debate_only_if_they_quote_each_other():
    apart = {"Pro": history("It is A.", "Still A."), "Con": history("It is B.", "Still B.")}
    assert tc.load(apart).games["game_id"].to_list() == ["Pro", "Con"]
    apart["Con"][2]["content"] = "Another agent said: It is A."
    assert players(tc.load(apart)) == ["Pro", "Con"] and len(tc.load(list(apart.values()))) == 1


def test_messages_under_a_name_of_the_users_own():
    assert players(tc.load({"n": 2, "debate_log": [turn("Ann", "Hi"), turn("Bo", "Ho")]}, strict=True)) == ["Ann", "Bo"]


def test_langchain_messages_that_were_saved_as_strings_are_refused_with_the_cure():
    with pytest.raises(tc.InputError, match="dumpd"):
        tc.load({"messages": ["content='Hi' additional_kwargs={} name='Ann'"]})


@pytest.mark.parametrize(
    ("reply", "aloud"),
    [
        ('Hi <tool_call>{"name": "peek", "arguments": {"text": "SECRET"}}</tool_call>', ["Hi"]),
        ("<think>SECRET</think>Hi <function_calls>SECRET, cut off", ["Hi"]),
        ({"name": "peek", "arguments": {"text": "SECRET"}}, []),
        ('```json\n[{"tool": "peek", "args": ["SECRET"]}]\n```', []),
        ("Thought: SECRET\nAction: peek\nAction Input: SECRET\nFinal Answer: Hi", ["Final Answer: Hi"]),
        ("<scratchpad>SECRET</scratchpad>Hi", ["Hi"]),
        ("<|channel|>analysis<|message|>SECRET<|end|><|start|>assistant<|channel|>final<|message|>Hi", ["Hi"]),
        ({"thought": "Hm", "kill": "SECRET"}, [""]),
        ({"thought": "Hm", "night_action": "I go for SECRET"}, [""]),
        ({"my_role": "SECRET", "suspect": "Bo"}, [""]),
    ],
    ids=range(10),
)
def test_tool_use_thoughts_and_secret_moves_in_the_text_are_not_said(reply, aloud):
    chat = [turn("Ann", reply), turn("Bo", "Hello")]
    flat = [{"game": "g", "round": 1, "speaker": row["name"], "text": row["content"]} for row in chat]
    for corpus in (tc.load(chat, strict=True), tc.load(flat, strict=True)):
        assert corpus.utterances["text"].to_list() == [*aloud, "Hello"]
        assert "SECRET" in str([*corpus.reasoning["text"], *corpus.events["text"]])
        assert_no_secret_is_heard(corpus)


def test_talk_that_only_looks_like_tool_use_is_said():
    assert said(tc.load([turn("Ann", "Thought: so did I.")])) == [(1, "Ann", "Thought: so did I.")]
    reply = {"name": "Ann", "arguments": ["It is even."], "answer": "B", "thought": "Hm"}
    assert tc.load([turn("Ann", reply)]).votes["choice"].item() == "B"


@pytest.mark.parametrize(
    "secret", [turn("Ann", "SECRET", channel="analysis"), {"role": "user", "content": "<tool_response>SECRET"}]
)
def test_a_channel_of_thought_or_a_tagged_result_is_no_turn(secret):
    corpus = tc.load([secret, turn("Ann", "Hi"), turn("Bo", "Ho")], strict=True)
    assert said(corpus) == [(1, "Ann", "Hi"), (1, "Bo", "Ho")]
    assert_no_secret_is_heard(corpus)


def test_a_flat_logs_type_keeps_prompts_and_tools_private():
    texts = {"system": "SECRET", "Tool_Call": "SECRET", "thought": "SECRET", "message": "Hi"}
    corpus = tc.load([{"game": "g", "round": 1, "speaker": "Ann", "type": k, "text": v} for k, v in texts.items()])
    assert said(corpus) == [(1, "Ann", "Hi")] and corpus.reasoning.height == 1


@pytest.mark.parametrize("columns", [{}, {"speaker": "agent", "text": "message.content"}, {"text": "message"}])
def test_a_message_inside_a_row_keeps_its_role(columns):
    messages = [{"role": "system", "content": "SECRET"}, {"role": "assistant", "content": "Hi"}]
    corpus = tc.load([{"agent": "Ann", "message": message} for message in messages], columns=columns, strict=True)
    assert said(corpus) == [(1, "Ann", "Hi")]
    assert_no_secret_is_heard(corpus)


def test_a_path_through_parts_leaves_out_the_thoughts():
    rows = [{"game": "g", "round": 1, "speaker": "Ann", "parts": [{"text": "SECRET", "thought": True}, {"text": "Hi"}]}]
    assert said(tc.load(rows, columns={"text": "parts.text"}, strict=True)) == [(1, "Ann", "Hi")]


def test_the_roles_of_histories_in_any_letter_case():
    shouted = [[item | {"role": f" {item['role'].upper()}"} for item in context] for context in CONTEXTS]
    assert_same_games(tc.load({"Sum?": [shouted, 7]}, strict=True), tc.load({"Sum?": [CONTEXTS, 7]}))


def test_a_team_with_a_question_and_no_marked_answers_has_a_conversation():
    work = [turn("Planner", "Do step 1, then 2."), turn("Coder", "x = 3"), turn("Planner", "Good. TERMINATE")]
    corpus = tc.load({"question": "Write a parser", "messages": [{"role": "user", "content": "Go"}, *work]})
    assert corpus.games["game_type"].item() == "other" and corpus.votes.is_empty()
    assert set(corpus.load_issues["severity"]) == {"note"} and "unparsed_vote" not in corpus.events["kind"]


def test_autogens_tools_cause_no_flip():
    flips = tc.answer_flips(case("autogen-tools.json"))
    assert flips.select("round", "accuracy", "right_to_wrong", "wrong_to_right").rows() == [(1, 1.0, 0, 0)]
