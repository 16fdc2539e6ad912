"""Every study, timed on a saved corpus. A new public study is found by itself."""

import gc
import inspect
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import polars as pl

import turncoat as tc
from benchmarks.measure import peak_memory
from turncoat.catalogue import TOPICS
from turncoat.corpus.packed import forget_decoded

Study = Callable[[tc.Corpus], Any]
# These read text once for each game and remember it, so they go first and the later studies do not pay for them.
_READERS = {
    "stances": tc.stances,
    "tones": tc.tones,
    "false_claims": tc.hallucination.false_claims,
    "infer": tc.roles.infer,
}


def studies() -> dict[str, Study]:
    """The topics' functions that need only a corpus, a game of it, or the result of ``infer``."""
    calls: dict[Any, str] = {call: name for name, call in _READERS.items()} | {tc.overview: "overview"}
    for topic in (getattr(tc, name) for name in TOPICS):
        # A function with an earlier name too is known by today's.
        for name in (*dir(topic), *sorted(topic.__all__, key=lambda name: name != getattr(topic, name).__name__)):
            calls.setdefault(getattr(topic, name), name)
    found: dict[str, Study] = {}
    for call, name in calls.items():
        needs = [p.name for p in inspect.signature(call).parameters.values() if p.default is p.empty]
        if needs == ["corpus"] and "predicted" in inspect.signature(call).parameters:
            found[name] = partial(_of_predictions, call)
        elif needs == ["corpus"]:
            found[name] = call
        elif needs == ["corpus", "game_id"]:
            found[name] = partial(_of_one_game, call)
    # Every simulated seat has the same model, so the names are rated.
    return found | {"skill_ratings": partial(tc.roles.skill_ratings, by="player")}


def _of_one_game(call: Any, corpus: tc.Corpus) -> Any:
    return call(corpus, corpus.games["game_id"][-1])


def _of_predictions(call: Any, corpus: tc.Corpus, predicted: pl.DataFrame | None = None) -> Any:
    return call(corpus, tc.roles.infer(corpus) if predicted is None else predicted)


def time_studies(folder: str, names: Sequence[str] | None = None) -> dict[str, Any]:
    """Each study's CPU seconds, whether it gave rows, and the peak of memory so far."""
    warnings.simplefilter("ignore")
    chosen = {name: study for name, study in studies().items() if names is None or name in names}
    # Imports and shipped weights are no part of growth, and would flatter it.
    run_studies(tc.simulate_games(20), chosen)
    corpus = tc.load(folder)
    timed = run_studies(corpus, chosen, label=f"{len(corpus):,} games")
    return {"games": len(corpus), "studies": timed, "peak": peak_memory()}


def run_studies(corpus: tc.Corpus, chosen: dict[str, Study], label: str = "") -> dict[str, Any]:
    timed, predicted = {}, None
    for name, study in chosen.items():
        corpus._kept.clear()
        forget_decoded()
        gc.collect()
        start = time.process_time()
        try:
            result = study(corpus, predicted) if getattr(study, "func", None) is _of_predictions else study(corpus)  # type: ignore[call-arg]
        except tc.NotAnswerable:
            result = ()
        seconds = time.process_time() - start
        timed[name] = {"seconds": seconds, "answered": len(result) > 0, "peak": peak_memory()}
        if name == "infer" and len(result):
            predicted = result
        del result
        if label:
            print(f"{label}: {name} {seconds:.2f} s, peak {peak_memory() / 1e6:,.0f} MB", file=sys.stderr)
    return timed
