"""One exchange with an OpenAI-compatible endpoint: retried, adapted to the server, and kept on disk."""

import warnings

from turncoat.errors import EndpointError
from turncoat.llm import complaints
from turncoat.llm.completion import Completion, count_tokens, error_in, failure_of, read_completion, seems_cut
from turncoat.llm.source import RESUME, Body, Source
from turncoat.llm.transport import Response, Transport
from turncoat.terminal import printable
from turncoat.thoughts import split_thoughts
from turncoat.web import Patience, Stopped, TryAgain, is_transient, seconds_to_wait, unless_abandoned

FIRST_PAUSE = 0.5
LONGEST_WAIT = 120.0
# With five attempts, the pauses outlast a limit that is counted by the minute.
_SLOWER_WHEN_LIMITED = 10
# One prompt may make a model fail every time. This many in a row are an outage.
_MOST_LOST_IN_A_ROW = 8
# Every server that gives logprobs gives those of so many tokens.
_FEW_LOGPROBS = 5
# Some take no lower max_tokens.
_FEW_TOKENS = 16
_NO_LOGPROBS = Completion("", refused="the server gives no logprobs", dropped=("logprobs",))
_INSTEAD = {
    "logprobs": "Each choice is asked for in words, and counts as certain.",
    "tools": "Each action is asked for as JSON.",
}


class _BrokeOff(TryAgain):
    """The server took the request, and the model failed while it answered."""


class Endpoint(Source):
    def __init__(self, transport: Transport, attempts: int) -> None:
        self._transport = transport
        super().__init__(self._transport.name)
        pauses = (FIRST_PAUSE, FIRST_PAUSE * _SLOWER_WHEN_LIMITED)
        self._patience = Patience(self.name, self.stop, (attempts, attempts), pauses, LONGEST_WAIT)
        self._unsupported: set[str] = set()
        self._warned: dict[str, object] = {}
        self._lost_in_a_row, self._has_called = 0, False

    def cached(self, body: Body) -> Completion | None:
        if kept := super().cached(body):
            self._lost_in_a_row = 0
        return kept and self._noted(body, kept)

    def complete(self, body: Body) -> Completion:
        try:
            completion = self._patience.call(lambda: unless_abandoned(self._abandon, lambda: self._ask(body)))
            self._lost_in_a_row = 0
        except Stopped:
            raise EndpointError(f"The run was stopped. {RESUME}") from None
        except TryAgain as failure:
            self._lost_in_a_row += 1
            if not isinstance(failure, _BrokeOff) or self._lost_in_a_row >= _MOST_LOST_IN_A_ROW:
                cure = "Try later, or with less concurrency." if failure.limited else "Try later, or see that it is up."
                raise EndpointError(f"{self.name} keeps failing ({failure}). {cure} {RESUME}") from None
            self._warn("broke off", f"A request to {self.name} is lost: at every attempt {failure}.")
            return Completion("", refused=str(failure))
        self.keep(body, completion)
        return self._noted(body, completion)

    def _as_sent(self, body: Body) -> Body:
        sent = {name: value for name, value in body.items() if name not in self._unsupported}
        if "top_logprobs" in self._unsupported.intersection(body):
            sent["top_logprobs"] = _FEW_LOGPROBS
        # A request with tools also has a JSON form, which is for a server without them.
        sent.pop("response_format" if "tools" in sent else "tool_choice", None)
        length = _FEW_TOKENS if "logprobs" in sent and "one token" in self._unsupported else body["max_tokens"]
        sent["max_tokens" if "max_tokens" in sent else "max_completion_tokens"] = length
        return sent

    def _ask(self, body: Body) -> Completion:
        if "logprobs" in self._unsupported.intersection(body):
            return _NO_LOGPROBS
        sent = self._as_sent(body)
        response = self._transport.post(sent)
        if response.status == 200 and not error_in(response.content):
            completion, dropped = self._read(response), body.keys() - sent.keys() - {"max_tokens"}
            dropped.discard("response_format" if "tools" in sent else "tool_choice")
            if "logprobs" in sent and completion.text and not completion.first_tokens:
                self._unsupported.add("logprobs")
                dropped.add("logprobs")
            if "tool_choice" in sent and self._ignores_tools(response, completion):
                self._unsupported.add("tools")
                return self._ask(body).after(completion)
            return completion._replace(dropped=tuple(sorted(dropped)))
        error = error_in(response.content) if response.status == 200 else response.content
        status = complaints.status_of(error) if response.status == 200 else response.status
        message = complaints.message_of(error)
        if status in (None, 400, 403, 422, 501) and "logprobs" in sent and complaints.is_about_logprobs(message):
            self._unsupported.add("top_logprobs" if sent["top_logprobs"] > _FEW_LOGPROBS else "logprobs")
            return self._ask(body)
        if "tools" in sent and complaints.lacks_tools(status, message):
            self._unsupported.add("tool_choice" if "tool_choice" in sent and "choice" in message else "tools")
            return self._ask(body)
        if status in (None, 400, 422, 501) and (option := complaints.unsupported_option(message, sent)):
            self._unsupported.add(option)
            return self._ask(body)
        if status in (None, 400, 422) and "logprobs" in sent and complaints.option_named(message) == "max_tokens":
            length = sent.get("max_tokens") or sent["max_completion_tokens"]
            self._unsupported.add("one token" if length < _FEW_TOKENS else "logprobs")
            return self._ask(body)
        return self._refusal(status, message, response)

    def _ignores_tools(self, response: Response, completion: Completion) -> bool:
        """As llama.cpp does in silence for a model whose template has none: it talks where it must call, every time."""
        if completion.refused or not split_thoughts(completion.text)[0].strip():
            return False
        self._has_called |= bool(response.content["choices"][0]["message"].get("tool_calls"))
        return not self._has_called

    def _read(self, response: Response) -> Completion:
        try:
            choice = response.content["choices"][0]
            if not (error := failure_of(choice)):
                return read_completion(choice, response.content.get("usage") or {}, self._transport.without_key)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise TryAgain("no completion in the reply") from None
        status, message = complaints.status_of(error), complaints.message_of(error)
        if status == 429 or complaints.concerns_one_request(status, message):
            return self._refusal(status, message, response)
        raise _BrokeOff(f"the model failed while it answered: {self._transport.excerpt(message)}")

    def _refusal(self, status: int | None, message: str, response: Response) -> Completion:
        """Raises, unless the error costs only this request."""
        said = f"{f'HTTP {status}' if status else 'an error'}: {self._transport.excerpt(message)}"
        if complaints.concerns_one_request(status, message):
            return Completion("", refused=f"the server refused it ({said})")
        option = complaints.option_named(message) if status in (None, 400, 422) else None
        if complaints.lacks_credit(status, message):
            cure = f"Add credit to the account. {RESUME}"
        elif is_transient(status) if status else not option:
            wait = seconds_to_wait(response.headers, message, limited=status == 429)
            raise TryAgain(said, wait=wait, limited=status == 429)
        elif status in (401, 403):
            cure = f"Put a valid key in the environment variable {self._transport.key_variable}."
        elif option:
            cure = f"It does not accept this value of `{option}`. Choose another value, or another model."
        else:
            cure = "Check the model's name, and the address, which usually ends in /v1."
        raise EndpointError(f"{self.name} answers {said.removeprefix('HTTP ').rstrip('.')}. {cure}")

    def _noted(self, body: Body, completion: Completion) -> Completion:
        """Warn of what differs from the request, also when the reply comes from the cache."""
        self.dropped.update(completion.dropped)
        for option in completion.dropped:
            instead = _INSTEAD.get(option, "The server's own default applies.")
            lacks = f"{body['model']} at {self.name} does not support `{option}`, so it was left out."
            self._warn(option, f"{lacks} {instead}")
        prompt = "".join(message["content"] for message in body["messages"])
        if seems_cut(prompt, completion.prompt_tokens):
            self._warn(
                "prompt",
                f"{self.name} seems to have cut a long prompt: it read {completion.prompt_tokens:,} tokens of about "
                f"{count_tokens(prompt):,}. Serve the model with a longer context (num_ctx in Ollama), and under "
                "another name, so that these replies are not used again.",
            )
        return completion

    def _warn(self, topic: str, message: str) -> None:
        """Once for each topic, however many threads meet it."""
        if self._warned.setdefault(topic, mine := object()) is mine:
            warnings.warn(printable(message), stacklevel=2)
