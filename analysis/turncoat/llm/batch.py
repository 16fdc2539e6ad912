"""An endpoint that is a folder: requests go out as OpenAI Batch files, and their results come back as files."""

import json
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from turncoat.decoding import Undecodable, decode
from turncoat.errors import BatchPending, EndpointError, InputError
from turncoat.files import sha256, write_atomically
from turncoat.llm import complaints
from turncoat.llm.completion import Completion
from turncoat.llm.endpoint import Endpoint
from turncoat.llm.source import Body
from turncoat.llm.transport import Response, Transport
from turncoat.ownership import read_text_file, refuse_to_replace
from turncoat.web import TryAgain

# OpenAI's limits for one file.
MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000
_OPTIONS = ("max_tokens", "temperature", "seed", "response_format")


class _Results(Transport):
    """Answers a request with the line of a results file that bears its id. It opens no connection."""

    def __init__(self, folder: Path, base_url: str | None, key_variable: str) -> None:
        super().__init__(base_url or "http://localhost", key_variable, 1)
        self.name, self._folder = self.name if base_url else "the batch", folder
        self._read: list[tuple[int, int, Path]] = []
        self.responses: dict[str, Response] = {}

    def refresh(self) -> bool:
        """Whether the folder has changed. Of two results to one request the later counts, unless it failed."""
        files = [path for path in self._folder.glob("*.json*") if not path.name.startswith(("requests-", "."))]
        listed = sorted((path.stat().st_mtime_ns, path.stat().st_size, path) for path in files if path.is_file())
        if listed == self._read:
            return False
        results = [result for *_, path in listed for result in _results_in(path)]
        self.responses, self._read = dict(sorted(results, key=lambda result: result[1].status == 200)), listed
        return True

    def post(self, body: Mapping[str, Any]) -> Response:
        if response := self.responses.get(_id_of(body)):
            return response
        raise TryAgain("")


class Batch(Endpoint):
    """A result is read as a live reply would be. One that is missing, expired or lost is asked for again."""

    def __init__(self, folder: str | os.PathLike[str], base_url: str | None, key_variable: str) -> None:
        self._folder = Path(folder).expanduser()
        self._results = _Results(self._folder, base_url, key_variable)
        super().__init__(self._results, attempts=1)
        self._lock = threading.Lock()
        self._waiting: list[tuple[Body, str]] | None = None

    def cached(self, body: Body) -> Completion | None:
        with suppress(TryAgain):
            return super().cached(body) or self._taken_in(body)
        return None

    def complete(self, body: Body) -> Completion:
        try:
            return self._taken_in(body)
        except TryAgain as failure:
            unanswered = self._as_sent(body), str(failure)
        if self._waiting is None:
            raise self._written([unanswered])
        self._waiting.append(unanswered)
        raise BatchPending("The request waits for the others of its pass.")

    @contextmanager
    def one_pass(self) -> Iterator[None]:
        self._waiting = waiting = list[tuple[Body, str]]()
        try:
            yield
        finally:
            self._waiting = None
        if waiting:
            raise self._written(waiting)

    def _taken_in(self, body: Body) -> Completion:
        with self._lock:
            if self._results.refresh():
                # What one pass learnt of the model's options must hold for the next, which may be another process.
                errors = {complaints.message_of(r.content) for r in self._results.responses.values() if r.status == 400}
                self._unsupported.update(filter(None, (complaints.unsupported_option(e, _OPTIONS) for e in errors)))
        try:
            completion = self._ask(body)
        except EndpointError as error:
            raise EndpointError(f"{error} Then take the file with that error out of {self._folder}.") from None
        self.keep(body, completion)
        return self._noted(body, completion)

    def _written(self, unanswered: Sequence[tuple[Body, str]]) -> BatchPending:
        requests = {_id_of(body): body for body, _ in unanswered}
        lines = [
            json.dumps({"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": requests[key]})
            for key in sorted(requests)
        ]
        files = [self._file_with(content) for content in _in_files(lines)]
        failures = [failure for _, failure in unanswered if failure]
        failed = f" {len(failures):,} of them failed before (first: {failures[0]})." if failures else ""
        pending = BatchPending(
            f"{len(lines):,} request(s) wait in {' and '.join(map(str, files))}.{failed} Have them answered, add the "
            f"results to that folder under a new name, such as {files[0].name.replace('requests', 'results')}, and "
            "run this again."
        )
        pending.files = files
        return pending

    def _file_with(self, content: bytes) -> Path:
        """No file is replaced: a pass that is run twice finds its own, and any other takes the next number."""
        paths = (self._folder / f"requests-{number}.jsonl" for number in count(1))
        path = next(path for path in paths if not os.path.lexists(path) or read_text_file(path) == content)
        if not path.exists():
            refuse_to_replace({path: ()})
            write_atomically(path, content)
        return path


def _id_of(body: Mapping[str, Any]) -> str:
    return sha256(json.dumps(body, sort_keys=True).encode())[:32]


def _in_files(lines: Sequence[str]) -> Iterator[bytes]:
    part, size = list[bytes](), 0
    for line in lines:
        if part and (len(part) == MOST_REQUESTS or size + len(line) >= MOST_BYTES):
            yield b"".join(part)
            part, size = [], 0
        part.append(f"{line}\n".encode())
        size += len(part[-1])
    yield b"".join(part)


def _results_in(path: Path) -> Iterator[tuple[str, Response]]:
    cure = "Fetch the batch's results again, or move the file out of this folder."
    try:
        text = decode(path.read_bytes()).text
    except (OSError, Undecodable) as error:
        raise InputError(f"{path} cannot be read as text ({error}). {cure}") from None
    for number, line in enumerate(text.replace("\r", "\n" * ("\n" not in text)).split("\n"), 1):
        if not line.strip():
            continue
        try:
            result = json.loads(line)
            key, response = str(result["custom_id"]), result.get("response") or {}
            content = response.get("body") or result.get("error")
            status = int(response.get("status_code") or (200 if response.get("body") else 500))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"{path}, line {number}: not a Batch result, which is a JSON object with custom_id and response. {cure}"
            ) from None
        if content:
            yield key, Response(status, {}, content)
