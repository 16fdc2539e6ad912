"""One exchange with an OpenAI-compatible endpoint: retried, adapted to the server, and kept on disk."""

import json
import sys
import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from turncoat.cache import cache_folder
from turncoat.errors import EndpointError, InputError
from turncoat.files import sha256, write_atomically
from turncoat.llm import complaints
from turncoat.llm.completion import Completion, count_tokens, error_in, failure_of, read_completion, seems_cut
from turncoat.llm.transport import Response, Transport
from turncoat.terminal import printable
from turncoat.web import Patience, Stopped, TryAgain, is_transient, seconds_to_wait, unless_abandoned

FIRST_PAUSE = 0.5
LONGEST_WAIT = 120.0
# With five attempts, the pauses outlast a limit that is counted by the minute.
_SLOWER_WHEN_LIMITED = 10
# One prompt may make a model fail every time. This many in a row are an outage.
_MOST_LOST_IN_A_ROW = 8
_CACHE_VERSION = 1
_RESUME = "The replies so far are kept, so running it again resumes."
Body = dict[str, Any]


class _BrokeOff(TryAgain):
    """The server took the request, and the model failed while it answered."""


class Endpoint:
    """Safe to share between threads. ``dropped`` holds the options that any reply so far was given without."""

    def __init__(self, base_url: str, key_variable: str, timeout: float, attempts: int) -> None:
        self._transport = Transport(base_url, key_variable, timeout)
        self.name = self._transport.name
        self.dropped: set[str] = set()
        self.stop, self._abandon = threading.Event(), threading.Event()
        pauses = (FIRST_PAUSE, FIRST_PAUSE * _SLOWER_WHEN_LIMITED)
        self._patience = Patience(self.name, self.stop, (attempts, attempts), pauses, LONGEST_WAIT)
        self._unsupported: set[str] = set()
        self._warned: dict[str, object] = {}
        self._lost_in_a_row = 0

    def halt(self) -> None:
        """Send nothing more. Replies under way are paid for, and so awaited, unless the user has interrupted."""
        self.stop.set()
        if isinstance(sys.exception(), KeyboardInterrupt):
            self._abandon.set()

    def go_on(self) -> None:
        self.stop.clear()
        self._abandon.clear()

    def cached(self, body: Body) -> Completion | None:
        with suppress(OSError, ValueError, TypeError):
            kept = Completion(**json.loads(self._file(body).read_bytes()))
            self._lost_in_a_row = 0
            return self._noted(body, kept._replace(dropped=tuple(kept.dropped)))
        return None

    def complete(self, body: Body) -> Completion:
        try:
            completion = self._patience.call(lambda: unless_abandoned(self._abandon, lambda: self._ask(body)))
            self._lost_in_a_row = 0
        except Stopped:
            raise EndpointError(f"The run was stopped. {_RESUME}") from None
        except TryAgain as failure:
            self._lost_in_a_row += 1
            if not isinstance(failure, _BrokeOff) or self._lost_in_a_row >= _MOST_LOST_IN_A_ROW:
                cure = "Try later, or with less concurrency." if failure.limited else "Try later, or see that it is up."
                raise EndpointError(f"{self.name} keeps failing ({failure}). {cure} {_RESUME}") from None
            self._warn("broke off", f"A request to {self.name} is lost: at every attempt {failure}.")
            return Completion("", refused=str(failure))
        self.keep(body, completion)
        return self._noted(body, completion)

    def keep(self, body: Body, completion: Completion) -> None:
        """What was cut off, refused or empty may be mended on the server, so it is asked again next time."""
        if not completion.is_whole:
            return
        fields = {name: value for name, value in completion._asdict().items() if value}
        try:
            write_atomically(self._file(body), json.dumps(fields))
        except OSError as error:
            raise InputError(
                f"{cache_folder()}: cannot keep replies ({error.strerror}). "
                "Free some space, or set TURNCOAT_CACHE to a folder that you can write to."
            ) from None

    def _file(self, body: Body) -> Path:
        key = sha256(json.dumps([self.name, body], sort_keys=True).encode())
        return cache_folder() / f"replies-{_CACHE_VERSION}" / key[:2] / f"{key[2:]}.json"

    def _ask(self, body: Body) -> Completion:
        sent = {name: value for name, value in body.items() if name not in self._unsupported}
        if "max_tokens" not in sent:
            sent["max_completion_tokens"] = body["max_tokens"]
        response = self._transport.post(sent)
        if response.status == 200 and not error_in(response.content):
            return self._read(response)._replace(dropped=tuple(sorted(body.keys() - sent.keys() - {"max_tokens"})))
        error = error_in(response.content) if response.status == 200 else response.content
        status = complaints.status_of(error) if response.status == 200 else response.status
        message = complaints.message_of(error)
        if status in (None, 400, 422, 501) and (option := complaints.unsupported_option(message, sent)):
            self._unsupported.add(option)
            return self._ask(body)
        return self._refusal(status, message, response)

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
            cure = f"Add credit to the account. {_RESUME}"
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
            self._warn(
                option,
                f"{body['model']} at {self.name} does not support `{option}`, so it was left out. "
                "The server's own default applies.",
            )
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
