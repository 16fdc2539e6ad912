"""``LocalModel``: takes the place of a ``ChatModel``, with no key and no server."""

import os
import threading
import time
from concurrent.futures import Future
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from turncoat.errors import EndpointError, InputError
from turncoat.llm.client import ChatModel
from turncoat.llm.completion import Completion
from turncoat.llm.local.weights import Weights, find_weights
from turncoat.llm.source import RESUME, Body, Source
from turncoat.web import Stopped, unless_abandoned

if TYPE_CHECKING:
    from turncoat.llm.local.runtime import Runtime

#: Enough requests at once for many to share a prefix. They wait for one network, so more cost nothing.
CONCURRENCY = 24
_SECONDS_TO_GATHER = 0.02
# Players and judges with the same weights share one network.
_LOADED: WeakValueDictionary[str, "Embedded"] = WeakValueDictionary()


class LocalModel(ChatModel):
    """An open model that runs on this computer, wherever a :class:`ChatModel` is taken. It needs the extra ``local``.

    Replies are kept on disk, so a stopped run resumes. It uses a GPU if PyTorch finds one, which is untested.

    Parameters
    ----------
    model : str or path
        A name on the Hugging Face hub, such as ``HuggingFaceTB/SmolLM2-135M-Instruct``, which is downloaded once.
        Or a folder with such a model. It needs a chat template and weights as safetensors. No code of its own is run.
    revision : str, optional
        A commit, branch or tag on the hub. Afterwards ``revision`` is the commit, or a checksum of the folder.
    max_tokens : int
        The longest reply.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        revision: str | None = None,
        temperature: float = 0.0,
        max_tokens: int = 1024,
    ) -> None:
        if max_tokens < 1 or temperature < 0:
            raise InputError("max_tokens must be positive, and temperature cannot be negative.")
        self._weights = find_weights(os.fspath(model), revision)
        self.revision = self._weights.revision
        source = _LOADED.setdefault(self.revision, Embedded(self._weights))
        self._serve(self._weights.name, source, CONCURRENCY, temperature, max_tokens)

    def __repr__(self) -> str:
        return f"<LocalModel {self.model} at revision {self.revision[:12]}>"


class Embedded(Source):
    """One network serves all threads. Whichever gets it next answers all the choices that are waiting."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(f"local:{weights.revision}")
        self._weights, self._network = weights, threading.Lock()
        self._waiting: list[tuple[Body, Future[Completion]]] = []

    @cached_property
    def _runtime(self) -> "Runtime":
        """Loaded at the first request that is not on disk."""
        from turncoat.llm.local.runtime import Runtime

        return Runtime(self._weights, self.stop)

    def complete(self, body: Body) -> Completion:
        work = self._choose if body.get("logprobs") else self._write
        try:
            return unless_abandoned(self._abandon, lambda: work(body))
        except Stopped:
            raise EndpointError(f"The run was stopped. {RESUME}") from None

    def _write(self, body: Body) -> Completion:
        with self._network:
            completion = self._runtime.write(body)
        self.keep(body, completion)
        return completion

    def _choose(self, body: Body) -> Completion:
        reply: Future[Completion] = Future()
        self._waiting.append((body, reply))
        with self._network:
            if not reply.done():
                self._answer_all()
        return reply.result()

    def _answer_all(self) -> None:
        count = 0
        while count < (count := len(self._waiting)):
            time.sleep(_SECONDS_TO_GATHER)
        batch = [self._waiting.pop(0) for _ in range(count)]
        try:
            for at, completion in self._runtime.first_tokens([body["messages"] for body, _ in batch]):
                self.keep(batch[at][0], completion)
                batch[at][1].set_result(completion)
        except Exception as error:
            for _, reply in batch:
                if not reply.done():
                    reply.set_exception(error)
