"""``ChatModel``: asks any OpenAI-compatible model, and checks what it answers."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from turncoat.errors import BatchPending, InputError
from turncoat.interrupts import as_finished
from turncoat.llm.answers import Schema, parse
from turncoat.llm.batch import Batch
from turncoat.llm.completion import Completion, count_tokens
from turncoat.llm.endpoint import Endpoint
from turncoat.llm.source import Source
from turncoat.llm.tools import ACTION, Tool, offered
from turncoat.llm.transport import Transport
from turncoat.terminal import printable, progress_bar
from turncoat.thoughts import split_thoughts

Item = TypeVar("Item")
Result = TypeVar("Result")


class Request(NamedTuple):
    """With a ``schema`` the answer is JSON. Requests that differ only in ``seed`` are separate samples.

    With ``tools``, the model calls one where it can, and the answer is the same JSON: the tool's name as ``action``,
    beside its arguments. Any key of the schema may then be missing. ``check`` says what else is wrong with an answer.
    """

    system: str
    user: str
    schema: Schema | None = None
    seed: int = 0
    tools: Sequence[Tool] = ()
    check: Callable[[Any], str | None] | None = None


class Reply(NamedTuple):
    """``answer`` is None if ``fault`` says why. ``text`` is the last reply as it came."""

    answer: Any
    fault: str | None
    text: str
    tokens: int
    repaired: bool


class ChatModel:
    """A model at an OpenAI-compatible endpoint. Every whole reply is kept on disk, so a stopped run resumes.

    Parameters
    ----------
    model : str
        Its name at the endpoint.
    base_url : str, optional
        Such as ``http://localhost:8080/v1``. By default ``OPENAI_BASE_URL``. No host is assumed, since the
        talk of your games is sent there.
    key_variable : str
        The environment variable that holds the key, if one is needed. The key is never stored or printed.
    concurrency : int
        The most requests under way at once.
    max_tokens : int
        The longest reply. A model that reasons first needs several thousand.
    timeout, attempts
        Seconds to wait for one reply, and how often to try before giving up.
    batch : path, optional
        A folder. Nothing is then sent: a call writes its unanswered requests there as an OpenAI Batch file, and raises
        :class:`BatchPending`. Add the results file to the folder and repeat the call, until it returns.
    """

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        *,
        key_variable: str = "OPENAI_API_KEY",
        concurrency: int = 4,
        temperature: float = 0.0,
        max_tokens: int = 1024,
        timeout: float = 180.0,
        attempts: int = 5,
        batch: str | os.PathLike[str] | None = None,
    ) -> None:
        address = base_url or os.environ.get("OPENAI_BASE_URL")
        if not address and batch is None:
            raise InputError("Give the endpoint's address, such as http://localhost:8080/v1, or set OPENAI_BASE_URL.")
        if min(concurrency, max_tokens, attempts) < 1 or timeout <= 0:
            raise InputError("concurrency, max_tokens, attempts and timeout must all be positive.")
        if not key_variable.isidentifier():
            raise InputError("key_variable is the name of an environment variable, not the key itself.")
        if batch is None:
            source = Endpoint(Transport(str(address), key_variable, timeout), attempts)
        else:
            source = Batch(batch, address, key_variable)
        self._serve(model, source, concurrency, temperature, max_tokens)

    def _serve(self, model: str, source: Source, concurrency: int, temperature: float, max_tokens: int) -> None:
        self.model, self._endpoint, self._concurrency, self._max_tokens = model, source, concurrency, max_tokens
        self._options = {"model": model, "temperature": temperature, "max_tokens": max_tokens}

    @property
    def dropped_options(self) -> list[str]:
        """The options, such as ``temperature``, that replies so far were given without, as the server lacks them."""
        return sorted(self._endpoint.dropped)

    def __repr__(self) -> str:
        return f"<ChatModel {self.model} at {self._endpoint.name}>"


def ask(model: ChatModel, request: Request) -> Reply:
    """A reply that is cut off or empty, or that fails the schema or the check, gets one turn of repair."""
    endpoint, body = model._endpoint, _body(model, request)
    first = endpoint.cached(body) or endpoint.complete(body)
    answer, fault = _answer_in(first, request)
    if not fault or first.refused:
        return Reply(answer, fault, first.text, first.prompt_tokens + first.completion_tokens, first.repaired)
    again = f"That reply cannot be used: {fault}. Answer again, briefly and in the form asked for."
    turns = [{"role": "assistant", "content": first.text or "(nothing)"}, {"role": "user", "content": again}]
    repair = body | {"messages": [*body["messages"], *turns]}
    # The first release kept broken replies too. Such a one may lead to its repair, but never has the last word.
    second = kept if (kept := endpoint.cached(repair)) and kept.is_whole else endpoint.complete(repair)
    answer, fault = _answer_in(second, request)
    both = second.after(first)._replace(repaired=True)
    if not fault and not first.is_whole and second is not kept:
        # The first reply was not kept, so its repair takes its place, or a resumed run would pay for both again.
        endpoint.keep(body, both)
    return Reply(answer, fault, second.text, both.prompt_tokens + both.completion_tokens, True)


def _answer_in(completion: Completion, request: Request) -> tuple[Any, str | None]:
    if completion.refused or completion.cut_off:
        return None, completion.refused or "it was cut off at max_tokens"
    if schema := request.schema:
        answer, fault = parse(completion.text, {**schema, "required": []} if request.tools else schema)
        fault = fault or (request.check(answer) if request.check else None)
        return (None, fault) if fault else (answer, None)
    said = split_thoughts(completion.text)[0].strip()
    return (said, None) if said else (None, "it is empty")


def ask_all(model: ChatModel, requests: Sequence[Request], description: str) -> list[Reply]:
    return in_parallel(model, lambda request: ask(model, request), requests, description)


def in_parallel(
    model: ChatModel, work: Callable[[Item], Result], items: Sequence[Item], description: str
) -> list[Result]:
    """The first failure, or an interrupt, stops whatever has not started."""
    with model._endpoint.one_pass(), progress_bar() as bar, ThreadPoolExecutor(model._concurrency) as pool:
        jobs = [pool.submit(work, item) for item in items]
        try:
            for job in bar.track(as_finished(jobs), total=len(jobs), description=description):
                with suppress(BatchPending):
                    job.result()
        finally:
            model._endpoint.halt()
            pool.shutdown(cancel_futures=True)
            model._endpoint.go_on()
    return [job.result() for job in jobs]


def announce(model: ChatModel, requests: Sequence[Request], budget: int | None) -> None:
    """Say what the requests will cost before any is sent, and refuse if their prompts alone exceed the budget."""
    new = [body for body in (_body(model, request) for request in requests) if not model._endpoint.cached(body)]
    prompts = sum(count_tokens(message["content"]) for body in new for message in body["messages"])
    estimate = (
        f"{len(new):,} request(s) to {model.model} ({len(requests) - len(new):,} more are cached): about "
        f"{prompts:,} tokens of prompts, and at most {len(new) * model._max_tokens:,} of replies, before repairs."
    )
    if budget is not None and prompts > budget:
        raise InputError(f"{estimate} That is over the budget of {budget:,}, so nothing was sent.")
    print(printable(estimate), file=sys.stderr)


def as_data(value: Any) -> str:
    """Log text goes into a prompt as JSON, so that no message can pose as an instruction or as another speaker."""
    return json.dumps(value, ensure_ascii=False)


def as_messages(request: Request) -> list[dict[str, str]]:
    """The prompt exactly as it is sent."""
    system = request.system
    if request.tools:
        system += (
            f"\n\nAct by calling one tool. If you have no tools, answer with one JSON object that fits this schema, in "
            f"which `{ACTION}` is what you do: {as_data(request.schema)}"
        )
    elif request.schema:
        system += f"\n\nAnswer with one JSON object that fits this schema: {as_data(request.schema)}"
    return [{"role": "system", "content": system}, {"role": "user", "content": request.user}]


def _body(model: ChatModel, request: Request) -> dict[str, Any]:
    body = model._options | {"seed": request.seed}
    if request.schema:
        form = {"name": "answer", "strict": True, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": form}
    if request.tools:
        body |= offered(request.tools)
    return body | {"messages": as_messages(request)}
