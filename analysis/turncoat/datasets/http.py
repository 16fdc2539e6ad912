"""Fetches files over HTTP: a cut transfer resumes, and a rate limit is waited out."""

import threading
from pathlib import Path
from urllib.parse import quote

import httpx

from turncoat.errors import DownloadError, OfflineError
from turncoat.web import Patience, Stopped, TryAgain, is_transient, seconds_to_wait, unless_abandoned, without_secrets

FIRST_PAUSE = 0.25
LONGEST_WAIT = 900.0
# For ordinary failures and for rate limits. The second comes to three minutes if the host names no time.
_ATTEMPTS = (6, 11)
_SLOWER_WHEN_LIMITED = 4
_TIMEOUT = httpx.Timeout(30, connect=4)
_UNREACHABLE = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)


class NotFound(DownloadError):
    """The file is not there, and asking again will not change that."""


class HttpSource:
    """Safe to share between threads."""

    def __init__(self, base: str, stop: threading.Event) -> None:
        try:
            self.name = without_secrets(base)
        except httpx.InvalidURL:
            raise DownloadError("TURNCOAT_MIRROR is not a valid address. Correct it or unset it.") from None
        self._base, self._stop = base, stop
        self._client = httpx.Client(timeout=_TIMEOUT, follow_redirects=True)
        pauses = (FIRST_PAUSE, FIRST_PAUSE * _SLOWER_WHEN_LIMITED)
        self._patience = Patience(self.name, stop, _ATTEMPTS, pauses, LONGEST_WAIT)
        self._has_answered = False

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, partial: Path, limit: int) -> bytes:
        """The content of a file. Until it is whole it grows in ``partial``, and never far beyond ``limit``."""
        furthest = _size(partial)

        def attempt() -> None:
            nonlocal furthest
            try:
                self._transfer(path, partial, limit)
            except httpx.HTTPError as error:
                if not self._has_answered and isinstance(error, _UNREACHABLE):
                    raise OfflineError(f"{httpx.URL(self.name).host} cannot be reached.") from None
                before, furthest = furthest, max(furthest, _size(partial))
                raise TryAgain(type(error).__name__, advanced=furthest > before) from None

        try:
            unless_abandoned(self._stop, lambda: self._patience.call(attempt))
        except TryAgain as failure:
            what = "limits how much may be fetched" if failure.limited else f"keeps failing at {path}"
            raise DownloadError(f"{self.name} {what} ({failure}).") from None
        except Stopped:
            raise DownloadError("The download was stopped.") from None
        content = partial.read_bytes()
        partial.unlink()
        return content

    def _transfer(self, path: str, partial: Path, limit: int) -> None:
        have = _size(partial)
        # A range counts the bytes as sent, so a resumed transfer must not be compressed.
        headers = {"Range": f"bytes={have}-", "Accept-Encoding": "identity"} if have else {}
        with self._client.stream("GET", f"{self._base}/{quote(path)}", headers=headers) as response:
            self._has_answered = True
            self._go_on()
            if response.status_code == 416:
                partial.unlink(missing_ok=True)
                raise TryAgain("HTTP 416")
            self._check(response, path)
            with partial.open("ab" if response.status_code == 206 else "wb") as stream:
                for chunk in response.iter_bytes():
                    self._go_on()
                    stream.write(chunk)
                    if stream.tell() > limit:
                        return

    def _go_on(self) -> None:
        """A transfer that was left behind must not write where the next run does."""
        if self._stop.is_set():
            raise Stopped

    def _check(self, response: httpx.Response, path: str) -> None:
        status, headers = response.status_code, response.headers
        # GitHub reports some of its limits as 403.
        used_up = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
        limited = status == 429 or (status == 403 and used_up)
        if limited or is_transient(status):
            raise TryAgain(f"HTTP {status}", wait=seconds_to_wait(headers, limited=limited), limited=limited)
        if status not in (200, 206):
            failure = NotFound if status == 404 else DownloadError
            raise failure(f"{self.name}/{path} answers {status} {response.reason_phrase}.")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
