"""A model that is asked through OpenAI Batch files."""

import json
import shutil

import pytest

import turncoat as tc
from scripted_judge import game, judge
from turncoat.llm import batch, source
from turncoat.llm.client import Request, ask, ask_all

REQUESTS = [Request("Be brief.", word) for word in ("one", "two", "thrée")]


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(source, "cache_folder", lambda: folder)


def requests_in(pending):
    return [json.loads(line) for path in pending.files for line in path.read_bytes().splitlines()]


def result(request, content, finish="stop"):
    message = {"role": "assistant", "content": content if isinstance(content, str) else json.dumps(content)}
    body = {"choices": [{"message": message, "finish_reason": finish}]}
    return {"custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}, "error": None}


def failure(request, status, message):
    response = {"status_code": status, "body": {"error": {"message": message}}}
    return {"custom_id": request["custom_id"], "response": response, "error": None}


def echo(request):
    return result(request, request["body"]["messages"][1]["content"].upper())


def passes(folder, call, answer, encoding="utf-8"):
    """The call's value, and each pass's requests. Every pass has a new model, as another process would."""
    asked = []
    for number in range(9):
        try:
            return call(tc.ChatModel("m", batch=folder)), asked
        except tc.BatchPending as pending:
            asked.append(requests_in(pending))
            lines = [json.dumps(line, ensure_ascii=False) for line in map(answer, reversed(asked[-1])) if line]
            (folder / f"batch_{number}_output.jsonl").write_text("\r\n".join(lines) + "\r\n", encoding, newline="")
    raise AssertionError("The passes never end.")


def answers(model):
    return [reply.answer for reply in ask_all(model, REQUESTS, "Asking")]


def test_the_judge_gives_pass_by_pass_what_it_gives_live(tmp_path, chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-a-key-that-is-never-written")
    corpus, chat_server.answer = game(), judge
    live = tc.judge_claims(corpus, tc.ChatModel("m", chat_server.url)).claims
    judged, asked = passes(
        tmp_path, lambda model: tc.judge_claims(corpus, model), lambda r: result(r, judge(r["body"]))
    )
    assert judged.claims.equals(live) and [own[0]["body"] for own in asked] == chat_server.bodies
    assert {(r["method"], r["url"]) for own in asked for r in own} == {("POST", "/v1/chat/completions")}
    assert not any(b"sk-a-key" in path.read_bytes() for path in tmp_path.glob("*.jsonl"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_results_go_into_the_cache_which_a_live_model_at_that_address_shares(
    tmp_path, chat_server, monkeypatch, encoding
):
    monkeypatch.setenv("OPENAI_BASE_URL", chat_server.url)
    found, asked = passes(tmp_path / "b", answers, echo, encoding)
    shutil.rmtree(tmp_path / "b")
    assert found == answers(tc.ChatModel("m")) == ["ONE", "TWO", "THRÉE"]
    assert [len(own) for own in asked] == [3] and not chat_server.bodies


def test_only_what_is_missing_expired_or_lost_is_asked_again(tmp_path):
    faults = {
        "one": [lambda r: None],
        "two": [
            lambda r: {
                "custom_id": r["custom_id"],
                "response": None,
                "error": {"code": "batch_expired", "message": "x"},
            },
            lambda r: failure(r, 500, "Oops"),
        ],
    }
    found, asked = passes(
        tmp_path, answers, lambda r: (faults.get(r["body"]["messages"][1]["content"]) or [echo]).pop()(r)
    )
    assert found == ["ONE", "TWO", "THRÉE"] and [len(own) for own in asked] == [3, 2, 1]


def test_a_cut_reply_gets_one_repair_and_a_refusal_none(tmp_path):
    found, asked = passes(tmp_path / "cut", answers, lambda r: result(r, "Well", "length"))
    assert found == [None] * 3 and [len(own[0]["body"]["messages"]) for own in asked] == [2, 4]
    found, asked = passes(tmp_path / "long", answers, lambda r: failure(r, 400, "Maximum context length exceeded"))
    assert found == [None] * 3 and len(asked) == 1


def test_an_option_that_the_model_lacks_is_left_out_of_all_later_passes(tmp_path):
    def answer(request):
        if "max_tokens" in request["body"]:
            return failure(request, 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return result(request, judge(request["body"]))

    judged, asked = passes(tmp_path, lambda model: tc.judge_claims(game(), model), answer)
    assert judged.claims.height == 4 and len(asked) == 5 and "max_completion_tokens" in asked[-1][0]["body"]


def test_a_wrong_name_of_the_model_is_an_error_and_no_endless_loop(tmp_path):
    with pytest.raises(tc.EndpointError, match=r"does not exist.*take the file"):
        passes(tmp_path, answers, lambda r: failure(r, 404, "The model m does not exist"))


def test_no_file_is_replaced_or_written_twice_and_large_passes_are_split(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "MOST_REQUESTS", 2)
    (tmp_path / "requests-1.jsonl").write_text("mine")
    model = tc.ChatModel("m", batch=tmp_path)
    for _ in range(2):
        with pytest.raises(tc.BatchPending, match="3 request") as pending:
            ask_all(model, REQUESTS * 2, "Asking")
        assert [path.name for path in pending.value.files] == ["requests-2.jsonl", "requests-3.jsonl"]
    assert (tmp_path / "requests-1.jsonl").read_text() == "mine"
    (tmp_path / "out.jsonl").write_text("\n".join(json.dumps(echo(r)) for r in requests_in(pending.value)))
    assert answers(model) == ["ONE", "TWO", "THRÉE"]


def test_a_single_request_is_a_pass_too(tmp_path):
    assert passes(tmp_path, lambda model: ask(model, REQUESTS[0]).answer, echo)[0] == "ONE"


@pytest.mark.parametrize("line", ['{"custom_id": "a", "respo', "[1]", '{"id": 1}', '{"custom_id": "a", "response": 3}'])
def test_a_damaged_result_is_named_with_its_line(tmp_path, line):
    (tmp_path / "out.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(tc.InputError, match=r"out\.jsonl, line 2: not a Batch result.*Fetch"):
        answers(tc.ChatModel("m", batch=tmp_path))
