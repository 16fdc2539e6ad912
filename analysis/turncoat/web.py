"""When to ask a server again, for the downloader and the model client alike."""

import re
import sys
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TypeVar

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential, wait_random

from turncoat.terminal import printable

Result = TypeVar("Result")
_LONGEST_PAUSE = 30.0
_WORTH_SAYING = 1.0
_SECONDS = {"ms": 0.001, "millisecond": 0.001, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_SECONDS |= {"h": 3600, "hour": 3600}
_SPAN = rf"(\d+(?:\.\d+)?) ?({'|'.join(_SECONDS)})s?(?![a-z])"
_ASKS_TO_WAIT = re.compile(rf"(?:(?:retry|again) (?:in|after)|wait|retrydelay)\W+((?:{_SPAN} ?)+)")


class TryAgain(Exception):
    """A failure that may pass.

    ``wait`` is the time that the server names. ``limited`` is for a rate limit, and ``advanced`` for a try that got
    further than any before.
    """

    def __init__(self, cause: str, *, wait: float | None = None, limited: bool = False, advanced: bool = False) -> None:
        super().__init__(cause)
        self.wait, self.limited, self.advanced = wait, limited, advanced


class Stopped(Exception):
    """Another thread has failed, or the user has interrupted."""


class Patience:
    """Tries again after growing pauses. Safe to share between threads: when the server limits one, all wait.

    ``attempts`` and ``first_pause`` hold one value for ordinary failures and one for rate limits, which last longer.
    """

    def __init__(
        self,
        name: str,
        stop: threading.Event,
        attempts: tuple[int, int],
        first_pause: tuple[float, float],
        longest_wait: float,
    ) -> None:
        self._name, self._stop, self._attempts, self._longest_wait = name, stop, attempts, longest_wait
        self._pauses = [wait_exponential(first, _LONGEST_PAUSE) + wait_random(0, first / 4) for first in first_pause]
        self._not_before, self._lock = 0.0, threading.Lock()

    def call(self, work: Callable[[], Result]) -> Result:
        """Raises the last :class:`TryAgain` when the attempts run out, or the server asks for too long a wait."""

        def attempt() -> Result:
            if self._stop.wait(max(0.0, self._not_before - time.monotonic())):
                raise Stopped
            return work()

        return Retrying(
            retry=retry_if_exception_type(TryAgain),
            after=self._count,
            wait=self._pause,
            stop=lambda state: state.attempt_number >= self._attempts[_failure(state).limited],
            before_sleep=self._hold_all,
            sleep=self._sleep,
            reraise=True,
        )(attempt)

    def _count(self, state: RetryCallState) -> None:
        failure = _failure(state)
        if failure.wait and failure.wait > self._longest_wait:
            raise TryAgain(f"{failure}; it asks to wait for {failure.wait / 60:.0f} minutes", limited=True)
        if failure.advanced:
            state.attempt_number = 1

    def _pause(self, state: RetryCallState) -> float:
        failure = _failure(state)
        return max(failure.wait or 0.0, self._pauses[failure.limited and failure.wait is None](state))

    def _hold_all(self, state: RetryCallState) -> None:
        failure, pause, now = _failure(state), state.upcoming_sleep, time.monotonic()
        if not failure.limited and not failure.wait:
            return
        with self._lock:
            if pause >= _WORTH_SAYING and self._not_before <= now:
                print(printable(f"Waiting {pause:.0f} s for {self._name} ({failure})."), file=sys.stderr, flush=True)
            self._not_before = max(self._not_before, now + pause)

    def _sleep(self, seconds: float) -> None:
        self._stop.wait(seconds)


def _failure(state: RetryCallState) -> TryAgain:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, TryAgain)
    return failure


def unless_abandoned(abandon: threading.Event, work: Callable[[], Result]) -> Result:
    """A thread that waits on a socket cannot be interrupted, so the work gets one that can be left behind."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], timeout=0.1).done:
        if abandon.is_set():
            raise Stopped
    return outcome.result()


def is_transient(status: int) -> bool:
    """Proxies and providers have statuses of their own, such as 524 and 529."""
    return status in (408, 409, 425, 429) or (status >= 500 and status not in (501, 505))


def without_secrets(address: str) -> str:
    """An address fit for a message: it may hold a password or a key."""
    return str(httpx.URL(address).copy_with(userinfo=b"", query=None))


def seconds_to_wait(headers: Mapping[str, str], message: str = "", *, limited: bool = False) -> float | None:
    """What ``Retry-After`` or the server's message asks for, or else the time until a limit is reset.

    >>> seconds_to_wait({"retry-after": "7"}), seconds_to_wait({}, "Please try again in 1m2.5s.")
    (7.0, 62.5)
    >>> seconds_to_wait({"x-ratelimit-reset-tokens": "6s", "x-ratelimit-remaining-tokens": "0"}, limited=True)
    6.0
    """
    if "retry-after-ms" in headers:
        return _seconds(headers["retry-after-ms"]) / 1000
    if "retry-after" in headers:
        return _seconds(headers["retry-after"])
    if words := _ASKS_TO_WAIT.search(message.lower()):
        return _seconds(words[1])
    if not limited:
        return None
    resets = [
        value
        for name, value in headers.items()
        if re.search("rate-?limit.*-reset", name) and headers.get(name.replace("reset", "remaining"), "0") == "0"
    ]
    return max(map(_seconds, resets + re.findall(r"\b(?:t|reset)=(\d+)", headers.get("ratelimit", ""))), default=None)


def _seconds(value: str) -> float:
    """Seconds, a span such as ``6m0s``, a date, or a Unix time in seconds or milliseconds."""
    if re.fullmatch(r"\d+(\.\d+)?", value):
        number = float(value)
        return number if number < 1e9 else max(0.0, (number / 1000 if number > 1e12 else number) - time.time())
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return float(sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_SPAN, value)))
