"""Actions through tool calls, and as JSON where a server has none."""

import json

import pytest

import turncoat as tc
from turncoat.llm.answers import object_of
from turncoat.llm.client import Request, ask
from turncoat.llm.tools import Tool

TEXT = {"type": "string"}
TOOLS = [Tool("greet", "Say hello.", object_of(say=TEXT)), Tool("wait", "Do nothing.", object_of())]
ACT = Request(
    "Be polite.",
    "Act.",
    object_of(action={"enum": ["greet", "wait"]}, say=TEXT),
    tools=TOOLS,
    check=lambda answer: "that is rude" if answer.get("say") == "Go away" else None,
)
HELLO = {"action": "greet", "say": "Hi"}


def call(name, arguments, content=None):
    arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
    message = {"content": content, "tool_calls": [{"function": {"name": name, "arguments": arguments}}]}
    return 200, json.dumps({"choices": [{"message": message, "finish_reason": "tool_calls"}]})


def complaint(status, message):
    return status, json.dumps({"error": {"message": message}})


@pytest.fixture
def model(chat_server):
    return tc.ChatModel("m", chat_server.url, attempts=1)


def test_a_call_is_the_answer_and_is_kept(chat_server, model):
    chat_server.script(call("greet", {"say": "Hi"}, content='I could {"action": "wait"}'))
    assert ask(model, ACT).answer == ask(model, ACT).answer == HELLO and not model.dropped_options
    [body] = chat_server.bodies
    assert [tool["function"]["name"] for tool in body["tools"]] == ["greet", "wait"]
    assert body["tool_choice"] == "required" and "response_format" not in body


@pytest.mark.parametrize(
    ("first", "fault"),
    [
        (call("greet", {"say": "Go away"}), "that is rude"),
        (call("shout", {}), "'shout' is not one of"),
        (call("greet", '{"say": "H'), "unreadable_arguments"),
    ],
)
def test_a_wrong_call_gets_one_repair(chat_server, model, first, fault):
    chat_server.script(first, call("wait", ""), first)
    assert (
        ask(model, ACT)[:2] == ({"action": "wait"}, None) and fault in chat_server.bodies[1]["messages"][-1]["content"]
    )
    reply = ask(model, ACT._replace(seed=1))
    assert reply.answer is None and fault in reply.fault and len(chat_server.bodies) == 4


@pytest.mark.parametrize(
    "refusal",
    [
        "I know of no tools.",
        complaint(400, "tiny does not support tools"),
        complaint(500, "tools param requires --jinja flag"),
        complaint(404, "No endpoints found that support tool use."),
        complaint(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
    ],
)
def test_a_server_without_tools_is_asked_for_json(chat_server, model, refusal):
    chat_server.answer = lambda body: refusal if "tools" in body else HELLO
    with pytest.warns(UserWarning, match="does not support `tools`.*as JSON"):
        assert ask(model, ACT)[:2] == (HELLO, None)
    assert model.dropped_options == ["tools"] and {"response_format"} == {*chat_server.bodies[-1]} & {
        *("tools", "tool_choice", "response_format")
    }
    sent = len(chat_server.bodies)
    assert ask(model, ACT._replace(seed=1)).answer == HELLO and len(chat_server.bodies) == sent + 1


def test_a_model_that_has_called_a_tool_keeps_them_when_it_talks(chat_server, model):
    chat_server.script(call("wait", {}), "Hello there", call("wait", {}))
    assert [ask(model, ACT._replace(seed=seed)).repaired for seed in (0, 1)] == [False, True]
    assert all("tools" in body for body in chat_server.bodies)


def test_a_server_that_cannot_force_a_call_keeps_its_tools(chat_server, model):
    refusal = complaint(400, "tool_choice 'required' is not supported with this model")
    chat_server.answer = lambda body: refusal if "tool_choice" in body else call("greet", {"say": "Hi"})
    with pytest.warns(UserWarning, match="`tool_choice`"):
        assert ask(model, ACT).answer == HELLO and "tools" in chat_server.bodies[-1]


@pytest.mark.parametrize(
    "message",
    [
        "Invalid request: the maximum context length is 10 tokens (9 in the messages, 5 in the tools)",
        "Failed to call a function (tool_use_failed)",
    ],
)
def test_one_refused_request_does_not_turn_tools_off(chat_server, model, message):
    chat_server.script(complaint(400, message), call("greet", {"say": "Hi"}))
    assert "refused" in ask(model, ACT).fault
    assert ask(model, ACT).answer == HELLO and "tools" in chat_server.bodies[-1]
