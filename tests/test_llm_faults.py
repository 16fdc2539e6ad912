"""What servers really answer, and what the client makes of it."""

import json
import shutil
import subprocess
import sys
import threading
import time
import warnings
from email.utils import formatdate
from pathlib import Path

import pytest

import logs
import turncoat as tc
from chat_server import ChatServer
from experiments import Talkers, play
from helpers import talk
from saved import make_replies
from turncoat import web
from turncoat.llm import client
from turncoat.llm.answers import object_of
from turncoat.llm.client import Request, ask, ask_all

NUMBER = Request("Count.", "How many?", object_of(n={"type": "integer"}))
GOOD, DRAFT = '{"n": 2}', '{"n": 1}'
OPTIONS = {"temperature", "seed", "response_format", "max_tokens"}
KEY = "key-of-one-host-0123"


def reply(content, finish="stop", error=None, read=10, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish, "error": error}
    return 200, json.dumps({"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": 5}})


def error(status, message, headers=None, **more):
    return status, json.dumps({"error": {"message": message, **more}}), headers or {}


@pytest.fixture
def new_model(chat_server):
    return lambda **options: tc.ChatModel("m", chat_server.url, **{"concurrency": 1} | options)


@pytest.fixture
def kept(tmp_path):
    return lambda: [path.read_text(encoding="utf-8") for path in (tmp_path / "cache").rglob("*.json")]


@pytest.fixture
def pauses(monkeypatch):
    """The pauses are noted, and take no time."""
    noted = []
    monkeypatch.setattr(
        web.Patience, "_sleep", lambda self, seconds: (noted.append(seconds), vars(self).update(_not_before=0))
    )
    monkeypatch.setattr("turncoat.llm.endpoint.FIRST_PAUSE", 0.5)
    return noted


def debate(folder, server):
    (folder / "q.csv").write_text("question,truth,options\nWhich is larger?,B,2|3\n", encoding="utf-8")
    text = 'arena="debate"\ngames=1\n[conditions]\narm="peers"\n[debate]\nquestions="q.csv"\nagents=2\nrounds=2\n'
    return play(folder, text, server=server)


UNUSABLE = {
    "cut-off draft": (reply(f"Perhaps {DRAFT} but no", "length"), "cut off", 2),
    "cut off by another name": (reply(DRAFT, "MAX_TOKENS"), "cut off", 2),
    "cut off in thought": (reply(None, "length", reasoning_content=DRAFT), "cut off", 2),
    "only thought": (reply("", reasoning=DRAFT), "no JSON", 2),
    "refusal": (reply(None, refusal="I cannot help."), "refused.*I cannot help", 1),
    "refusal as a part": (reply([{"type": "refusal", "refusal": "No."}]), "refused.*No", 1),
    "filter": (reply(None, "content_filter"), "content_filter", 1),
    "filter in mid-reply": (reply(DRAFT, "content_filter"), "content_filter", 1),
    "moderation": (error(403, "Your input was flagged"), "flagged", 1),
    "no valid JSON": (
        error(400, "No valid JSON.", code="json_validate_failed", failed_generation="{"),
        "valid JSON",
        1,
    ),
    "too long": (error(400, "max_completion_tokens leaves no room in the context"), "no room", 1),
    "too long in a 200": (error(200, "The context is too long", code=400), "too long", 1),
    "too long without a status": (error(200, "Shorten it.", code="context_length_exceeded"), "Shorten", 1),
    "too long in a choice": (reply("", "error", {"code": 400, "message": "prompt is too long"}), "too long", 1),
    "error in a choice": (reply("", "error", {"code": 502, "message": "Provider died"}), "Provider died", 5),
    "error after a draft": (reply(DRAFT, "error"), "failed while it answered", 5),
    "aborted": (reply(DRAFT, "abort"), "abort", 5),
}


@pytest.mark.filterwarnings("ignore:.*is lost")
@pytest.mark.parametrize(("answer", "fault", "requests"), UNUSABLE.values(), ids=UNUSABLE)
def test_a_broken_reply_is_no_answer_and_is_not_kept(answer, fault, requests, new_model, chat_server, kept):
    chat_server.script(answer)
    with pytest.warns(UserWarning, match=f"could not be used.*{fault}"):
        assert tc.llm_stances(talk("Ann: Bo lies"), new_model())["relation"].to_list() == ["unread"]
    assert len(chat_server.bodies) == requests and ask(new_model(), NUMBER).answer is None and not kept()
    chat_server.script(GOOD)
    assert ask(new_model(), NUMBER).answer == {"n": 2}


@pytest.mark.filterwarnings("ignore:.*is lost")
@pytest.mark.parametrize("finish", ["length", "error", "content_filter"])
def test_a_broken_reply_loses_a_debaters_turn(finish, chat_server, tmp_path, kept):
    chat_server.script(reply("My first guess: the answer is A. But", finish))
    corpus = debate(tmp_path, chat_server)
    assert corpus.votes.is_empty() and corpus.utterances.is_empty() and not kept()
    assert corpus.events.filter(kind="unparsed_vote").height == 4
    assert not any("first guess" in body["messages"][1]["content"] for body in chat_server.bodies)


def test_a_cut_off_reply_finds_no_claims(new_model, chat_server):
    chat_server.script(reply('{"statements": []} or rather', "length"))
    with pytest.warns(UserWarning, match="cut off"):
        assert tc.llm_claims(talk("Ann: Hi"), new_model()).is_empty()


def test_a_repair_is_not_paid_for_twice(new_model, chat_server, kept):
    chat_server.script(reply(f"Perhaps {DRAFT}", "length"), GOOD)
    first = ask(new_model(), NUMBER)
    assert first == ({"n": 2}, None, GOOD, 30, True) == ask(new_model(), NUMBER)
    assert len(chat_server.bodies) == 2 and "Perhaps" not in "".join(kept())


def test_a_model_that_fails_on_every_prompt_stops_the_run(new_model, chat_server):
    chat_server.script(reply("", "error", {"message": "Provider died"}))
    with pytest.warns(UserWarning, match="is lost"), pytest.raises(tc.EndpointError, match="Provider died"):
        ask_all(new_model(attempts=1), [Request("", str(n)) for n in range(30)], "")
    assert len(chat_server.bodies) < 12


@pytest.mark.parametrize(
    "answer",
    [
        error(524, "timeout"),
        error(503, 'Busy. Request was {"temperature": 0.0, "seed": 0, "response_format": {"type": "json_schema"}}'),
        error(500, "temperature is not supported just now"),
        error(200, "The provider is down", code=502),
        error(200, "context deadline exceeded"),
        reply(DRAFT, "error"),
    ],
)
def test_a_passing_failure_gets_the_same_request_again(answer, new_model, chat_server):
    chat_server.script(answer, GOOD)
    assert ask(new_model(), NUMBER).answer == {"n": 2}
    assert chat_server.bodies[0] == chat_server.bodies[1] and chat_server.bodies[1].keys() >= OPTIONS


@pytest.mark.parametrize(
    ("answer", "words", "requests"),
    [
        (error(200, "The provider is down", code=502), "The provider is down.*resumes", 5),
        (error(200, "Who are you?", code=401), "Who are you.*OPENAI_API_KEY", 1),
        (error(429, "You exceeded your quota.", code="insufficient_quota"), "Add credit", 1),
        (error(429, "Slow down", {"Retry-After": "3600"}), "60 minutes", 1),
        (error(404, "No such model"), "No such model.*model's name", 1),
    ],
)
def test_a_lasting_failure_stops_with_the_servers_words(answer, words, requests, new_model, chat_server):
    chat_server.script(answer)
    with pytest.raises(tc.EndpointError, match=words):
        ask(new_model(), NUMBER)
    assert len(chat_server.bodies) == requests


@pytest.mark.parametrize(
    ("message", "headers", "seconds"),
    [
        ("Slow down", {"Retry-After": "2"}, 2),
        ("Limit for this minute reached. Retry in 40s.", {}, 40),
        ("Please try again in 1m2.5s. Need more?", {}, 62.5),
        ("Please retry after 20 seconds.", {}, 20),
        ("Slow down", {"x-ratelimit-reset-tokens": "9s", "x-ratelimit-reset-requests": "6m0s"}, 9),
    ],
)
def test_a_limit_is_waited_out_aloud(message, headers, seconds, new_model, chat_server, pauses, capsys):
    chat_server.script(error(429, message, headers | {"x-ratelimit-remaining-requests": "7"}), GOOD)
    assert ask(new_model(), NUMBER).answer == {"n": 2}
    assert pauses == [seconds] and f"Waiting {seconds:.0f} s" in capsys.readouterr().err


def test_a_limit_that_names_no_time_is_given_over_a_minute(new_model, chat_server, pauses):
    chat_server.script(error(429, "Too many requests"))
    with pytest.raises(tc.EndpointError, match="less concurrency"):
        ask(new_model(), NUMBER)
    assert sum(pauses) > 60


def test_a_time_to_wait_may_be_a_moment():
    soon = time.time() + 600
    moments = [formatdate(soon, usegmt=True), f"{soon:.0f}", f"{soon * 1000:.0f}"]
    waits = [web.seconds_to_wait({"x-ratelimit-reset": moment}, limited=True) for moment in moments]
    assert waits == pytest.approx([600] * 3, abs=60)
    assert web.seconds_to_wait({"x-ratelimit-reset": moments[1]}) is None


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("temperature", error(400, "Only the default temperature is supported.")),
        ("temperature", error(400, "Unsupported value: 'temperature' does not support 0. Only the default (1) is.")),
        ("temperature", error(400, "Not supported with this model.", param="temperature")),
        ("temperature", error(200, "`temperature` is deprecated for this model.", code=400)),
        ("seed", error(422, 'extra field ["body","seed"]')),
        ("seed", (422, json.dumps({"detail": [{"loc": ["body", "seed"], "msg": "Extra inputs are not permitted"}]}))),
        ("seed", (400, json.dumps([{"error": {"message": 'Unknown name "seed": Cannot find field.'}}]))),
        ("seed", error(400, "Unsupported parameter: seed. Known are temperature and response_format.")),
        ("seed", error(400, "Provider returned error", metadata={"raw": "Unrecognized request argument: seed"})),
        ("response_format", error(400, "response_format is unavailable")),
        ("response_format", error(400, "Invalid parameter: 'response_format' of type 'json_schema' is not supported")),
        ("response_format", error(400, 'response_format type must be one of "text" or "json_object"')),
    ],
)
def test_an_unsupported_option_is_dropped_with_a_warning_even_from_the_cache(option, complaint, new_model, chat_server):
    chat_server.answer = lambda body: complaint if option in body else GOOD
    for model in (new_model(), new_model()):
        with pytest.warns(UserWarning, match=f"does not support `{option}`") as warned:
            assert [ask(model, NUMBER._replace(seed=seed)).answer for seed in (0, 1)] == [{"n": 2}] * 2
        assert model.dropped_options == [option] and len(warned) == 1
    assert OPTIONS - chat_server.bodies[-1].keys() == {option} and len(chat_server.bodies) == 3


@pytest.mark.parametrize(
    "complaint",
    [
        "temperature must be at most 2",
        "temperature 7 is not supported",
        "Unsupported value for temperature",
        "A temperature above 1 is not allowed",
        "Invalid temperature",
        "seed is out of range, which is not supported",
        "max_tokens is too large: at most 512",
        "max_tokens (max_completion_tokens) must be less than 512",
        "Invalid schema for response_format: 'maxLength' is not permitted",
        'This model is not supported, in {"temperature": 7, "seed": 0, "content": "no seed in this context"}',
    ],
)
def test_any_other_complaint_is_an_error(complaint, new_model, chat_server, kept):
    chat_server.script(error(400, complaint), GOOD)
    with pytest.raises(tc.EndpointError, match=complaint[:10]):
        ask(new_model(temperature=7), NUMBER)
    assert len(chat_server.bodies) == 1 and not kept()


def reasoning_model(body):
    if "max_tokens" in body:
        return error(400, "max_tokens is unsupported here; use max_completion_tokens.")
    return error(400, "Only the default temperature is supported.") if "temperature" in body else Talkers()(body)


@pytest.mark.filterwarnings("ignore:.*does not support")
def test_every_kind_of_run_records_what_was_dropped(new_model, chat_server, tmp_path):
    chat_server.answer, corpus = reasoning_model, talk("Ann: Bo lies", "Bo: No")
    debate(tmp_path, chat_server)
    (game,) = (tmp_path / "out" / "journal" / "games").iterdir()
    about = json.loads(tc.load(tmp_path / "out").games["meta"].item())
    assert about["dropped_options"] == {"Agent 1": ["temperature"], "Agent 2": ["temperature"]}
    assert "dropped_options" in game.read_text(encoding="utf-8")
    assert chat_server.bodies[-1]["max_completion_tokens"] == 1024
    chat_server.answer = lambda body: reasoning_model(body) if "temperature" in body else "?"
    with pytest.warns(UserWarning, match="could not be used"):
        stances = corpus.with_stances(tc.llm_stances(corpus, new_model())).stances
    assert set(stances["source"]) == {"llm:m, without temperature"}
    chat_server.answer = reasoning_model
    assert set(tc.llm_claims(corpus, new_model())["source"]) == {"llm:m, without temperature"}


@pytest.mark.filterwarnings("ignore:.*does not support")
def test_a_benchmark_run_records_what_was_dropped(new_model, chat_server, tmp_path):
    chat_server.answer = reasoning_model
    logs.revac(tmp_path / "revac")
    logs.avalon_nlu(tmp_path / "avalon")
    dropped = "max_tokens 1024, seed 0; dropped as unsupported: temperature"
    for _from_the_cache_too in range(2):
        run = tc.run_revac(tc.load(tmp_path / "revac"), tc.RevacAgent(new_model(), "revac"), judge=new_model())
        assert set(run["settings"]) == {f"{dropped}, the judge's temperature"}
        assert set(tc.run_avalon(tc.load(tmp_path / "avalon"), new_model())["settings"]) == {dropped}


THOUGHTFUL = {
    "paired": lambda said: reply(f"<think>SECRET {DRAFT}</think>{said}"),
    "only closed": lambda said: reply(f"SECRET {DRAFT}</think>{said}"),
    "unclosed": lambda said: reply(f"{said}<think>SECRET {DRAFT} Answer: A"),
    "another tag": lambda said: reply(f"{said}\n<Thinking>SECRET {DRAFT}\nAnswer: A</Thinking>"),
    "field": lambda said: reply(said, reasoning_content=f"SECRET {DRAFT}"),
    "parts": lambda said: reply(
        [
            {"type": "thinking", "thinking": [{"type": "text", "text": "SECRET"}]},
            {"type": "text", "text": said},
            {"type": "reasoning", "text": f"SECRET {DRAFT}"},
        ]
    ),
}


@pytest.mark.parametrize("thinking", THOUGHTFUL.values(), ids=THOUGHTFUL)
def test_thoughts_are_private_and_no_answer(thinking, new_model, chat_server, tmp_path):
    chat_server.script(thinking(GOOD))
    assert ask(new_model(), NUMBER).answer == {"n": 2}
    chat_server.script(thinking("Answer: B"))
    corpus = debate(tmp_path, chat_server)
    assert set(corpus.utterances["text"]) == {"Answer: B"} and corpus.votes["choice"].to_list() == ["B"] * 4
    assert corpus.reasoning["text"].str.contains("SECRET").sum() == 4 and "SECRET" not in json.dumps(chat_server.bodies)


def test_a_draft_before_a_lone_closing_tag_is_no_answer(new_model, chat_server):
    chat_server.script(f'Perhaps {DRAFT} but no.</think>{{"n": "two"}}')
    assert ask(new_model(), NUMBER).answer is None and len(chat_server.bodies) == 2


@pytest.mark.parametrize("say", ["<think>SECRET</think>Hi", r"\u003cthink\u003eSECRET\u003c/think\u003eHi"])
def test_a_thought_inside_the_json_is_not_said(say, new_model, chat_server):
    chat_server.script(f'{{"say": "{say}"}}')
    assert ask(new_model(), Request("", "", object_of(say={"type": "string"}))).answer["say"].strip() == "Hi"


@pytest.mark.parametrize(
    ("prompt", "read", "cut"),
    [("word " * 6000, 4096, True), ("word " * 6000, 6100, False), ("слово " * 3000, 4500, False), ("Hi", 1, False)],
    ids=["cut", "whole", "Cyrillic", "short"],
)
def test_a_prompt_that_the_server_cuts_gets_a_warning(prompt, read, cut, new_model, chat_server):
    chat_server.script(reply("Hello", read=read))
    with warnings.catch_warnings(record=True, action="always") as warned:
        ask(new_model(), Request("", prompt))
    assert any("cut a long prompt" in str(warning.message) for warning in warned) == cut


@pytest.mark.parametrize("own", [None, KEY])
def test_only_the_named_key_is_sent(own, new_model, chat_server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "FOR-OPENAI")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: FOR-OPENAI\nX-Gateway-Key: FOR-OPENAI")
    monkeypatch.setenv("OWN_KEY", own or "")
    ask(new_model(key_variable="OWN_KEY"), Request("", "Hi"))
    assert chat_server.keys == [own and f"Bearer {own}"] and "FOR-OPENAI" not in chat_server.heads[0]
    assert "application/json" in chat_server.heads[0]


def test_a_redirect_is_not_followed(new_model, chat_server):
    other = ChatServer()
    chat_server.script((307, "", {"Location": f"{other.url}/chat/completions"}))
    with pytest.raises(tc.EndpointError, match="307"):
        ask(new_model(), NUMBER)
    other.shutdown()
    other.server_close()
    assert not other.bodies


def test_secrets_in_the_address_are_sent_but_not_shown(chat_server):
    model = tc.ChatModel("m", chat_server.url.replace("//", "//me:hunter2@") + f"/chat/completions?code={KEY}")
    chat_server.script(error(401, f"Neither hunter2 nor {KEY} is right"))
    with pytest.raises(tc.EndpointError) as refusal:
        ask(model, NUMBER)
    assert chat_server.heads[0].startswith(f"/v1/chat/completions?code={KEY}\n") and "Basic" in chat_server.keys[0]
    assert repr(model) == f"<ChatModel m at {chat_server.url}>" and "Neither *** nor ***" in str(refusal.value)


def test_an_interrupt_does_not_wait_for_a_reply(new_model, chat_server, monkeypatch):
    asked, released, answered = threading.Event(), threading.Event(), threading.Event()
    chat_server.answer = lambda body: (asked.set(), released.wait(30), answered.set()) and "Late"

    def interrupted(jobs):
        asked.wait(30)
        raise KeyboardInterrupt

    monkeypatch.setattr(client, "as_finished", interrupted)
    with pytest.raises(KeyboardInterrupt):
        ask_all(new_model(), [NUMBER], "")
    assert not answered.is_set()
    released.set()


@pytest.mark.parametrize(
    ("text", "requests"),
    [("Bo lügt", 0), ("Bo is odd", 0), ("Bo hides", 0), ("Bo stalls", 0), ("Bo wavers", 1), ("Bo is silent", 1)],
)
def test_replies_of_the_first_release_serve_unless_they_were_broken(text, requests, chat_server, tmp_path):
    shutil.copytree(Path(make_replies.__file__).with_name("replies"), tmp_path / "cache")
    chat_server.script(make_replies.stance("accuse"))
    assert [make_replies.relations(text, chat_server) for _ in range(2)] == [["accuse"]] * 2
    assert len(chat_server.bodies) == requests


def test_the_openai_package_is_imported_only_to_send():
    code = "import sys, turncoat as tc; tc.ChatModel('m', 'http://models.invalid'); sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
