"""What gives a model's replies, be it a server or this computer: each whole reply is kept on disk."""

import json
import sys
import threading
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

from turncoat.cache import cache_folder
from turncoat.errors import InputError
from turncoat.files import sha256, write_atomically
from turncoat.llm.completion import Completion

_CACHE_VERSION = 1
RESUME = "The replies so far are kept, so running it again resumes."
#: A request, as OpenAI's chat completions spell it.
Body = dict[str, Any]


class Source(ABC):
    """Safe to share between threads. ``dropped`` holds the options that any reply so far was given without."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.dropped: set[str] = set()
        self.stop, self._abandon = threading.Event(), threading.Event()

    @abstractmethod
    def complete(self, body: Body) -> Completion: ...

    def one_pass(self) -> AbstractContextManager[None]:
        """A block of requests that do not wait for each other."""
        return nullcontext()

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
            return kept._replace(dropped=tuple(kept.dropped))
        return None

    def keep(self, body: Body, completion: Completion) -> None:
        """What was cut off, refused or empty may be mended on the server, so it is asked again next time."""
        if not completion.is_whole:
            return
        fields = {name: value for name, value in completion._asdict().items() if value or name == "text"}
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
