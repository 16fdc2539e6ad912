"""Ctrl-C ends a command at once, whatever its threads and libraries are doing, and leaves nothing behind."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NoReturn, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

Thing = TypeVar("Thing")
# How long a command may take to stop by itself, and so to save what it has.
_GRACE_SECONDS = 1.0
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SHOW_CURSOR = b"\x1b[?25h"
_held: dict[object, Callable[[], object]] = {}
_gate = threading.RLock()
_thread = threading.local()


@contextmanager
def holding(make: Callable[[], Thing], undo: Callable[[Thing], object]) -> Iterator[Thing]:
    """Something that must not outlive the block, such as a draft or a process, even if the block is never left."""
    key = object()
    try:
        with _gate:
            _thread.making = True
            thing = make()
            _held[key] = lambda: undo(thing)
            _thread.making = False
        yield thing
    finally:
        _thread.making = False
        if key in _held:
            undo(thing)
            with _gate:
                del _held[key]


def as_finished(jobs: Collection["Future[Thing]"]) -> Iterator["Future[Thing]"]:
    """Like ``as_completed``, whose endless wait Ctrl-C cannot break once polars is imported."""
    finished: SimpleQueue[Future[Thing]] = SimpleQueue()
    for job in jobs:
        job.add_done_callback(finished.put)
    left = len(jobs)
    while left:
        try:
            job = finished.get(timeout=0.1)
        except Empty:
            continue
        left -= 1
        yield job


@contextmanager
def ending_promptly() -> Iterator[None]:
    """Around a whole command. Python runs no handler during a library's long call, so a thread keeps the deadline."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        if not received:
            received.append(number)
            sys.unraisablehook, threading.excepthook = (lambda _: None), (lambda _: None)
            # What is half made could not be undone, so that case is left to the deadline.
            if not getattr(_thread, "making", False):
                raise KeyboardInterrupt

    def watch() -> None:
        while (number := heard.recv(1)[0]) not in _SIGNALS:
            pass
        time.sleep(_GRACE_SECONDS)
        _leave(number)

    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach(), warn_on_full_buffer=False)
    threading.Thread(target=watch, daemon=True).start()
    try:
        for number in _SIGNALS:
            signal.signal(number, interrupt)
        yield
    finally:
        # The interrupt may have become any other error on its way here.
        if received:
            _leave(received[0])


def _leave(number: int) -> NoReturn:
    # Never released, so that the threads that still run can start nothing new.
    _gate.acquire()
    for undo in reversed([*_held.values()]):
        with suppress(Exception):
            undo()
    with suppress(OSError):
        os.write(2, (_SHOW_CURSOR + b"\n") * os.isatty(2) + b"Stopped.\n")
    os._exit(128 + number)
