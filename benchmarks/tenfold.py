"""Loading, every study, ``check`` and ``explore``, timed on one log and on a log of ten times its size."""

import gc
import io
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import turncoat as tc
from benchmarks.long_logs import SHAPES, game, write_log
from benchmarks.measure import peak_memory
from benchmarks.studies import run_studies, studies
from turncoat.cli import app


def time_shape(name: str, size: int) -> dict[str, Any]:
    """The CPU seconds of each piece of work that these logs can feed, and the bytes of the explorer's page."""
    warnings.simplefilter("ignore")
    shape = SHAPES[name]
    chosen = {study: call for study, call in studies().items() if study not in shape.of_pairs}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        # The first pass pays for imports and shipped weights, which would flatter the growth.
        for count in (5, size):
            log = write_log(shape.rows(**{shape.grows: count}), Path(f"{count}.csv"))
            page = log.with_suffix(".html")
            seconds = {
                "load": _seconds(tc.load, log),
                "check": _seconds(_command, "check", log),
                "explore": _seconds(_command, "explore", log, "--out", page),
            }
            # Or the collection before each study would go through every library's objects, for most of the run.
            gc.collect()
            gc.freeze()
            timed = run_studies(corpus := tc.load(log), chosen)
        seconds |= {study: own["seconds"] for study, own in timed.items() if own["answered"]}
        return {"seconds": seconds, "messages": corpus.utterances.height, "page": page.stat().st_size}


def write_long_game(messages: int, path: str) -> None:
    """Five players outlive the first two rounds, and each speaks twice a round."""
    write_log(game(rounds=messages // 10), Path(path))


def check_alone(path: str) -> dict[str, Any]:
    return {"seconds": _seconds(_command, "check", path), "peak": peak_memory()}


def _seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def _command(*words: object) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(said := io.StringIO()):
        failed = app([*map(str, words)], standalone_mode=False)
    if failed:
        raise SystemExit(f"turncoat {words[0]} failed: {said.getvalue()}")
