"""The network that ships, and one without each third of the labelled games. All are kept, so a stopped run resumes."""

import random
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from maintenance.claims.cases import Case
from maintenance.claims.examples import (
    SOUND,
    Example,
    invented,
    labelled_passages,
    labelled_sentences,
    plain_statements,
)
from maintenance.claims.folds import Folds
from maintenance.claims.tracer import fit_lexical
from turncoat.annotate.learned.network import ACTS
from turncoat.cache import cache_folder
from turncoat.files import sha256

Passes = Sequence[Sequence[Example]]
_FIRST_PASSES, _FIRST_RATE, _LATER_RATE = 4, 1.5e-4, 7e-5
# So many invented examples are rehearsed in each later pass.
_REHEARSED = 2500
# Passages are long, so only the last pass has them all.
_SHARES_OF_PASSAGES = (0.6, 0.6, 1.0)


def trained(folds: Folds, cases: Sequence[Case]) -> dict[int | None, Path]:
    """By the fold that is left out."""
    made_up = [*invented()]
    rules = sorted({example.label for example in made_up} - {*ACTS, SOUND})
    first = [made_up] * _FIRST_PASSES
    start = _place(first).with_suffix(".pt")
    later = {fold: _passes(folds, fold, cases, made_up) for fold in (None, *folds.numbers)}
    paths = {fold: _place([made_up, *passes]).with_suffix(".onnx") for fold, passes in later.items()}
    if missing := [fold for fold, path in paths.items() if not path.exists()]:
        from maintenance.claims.training import train

        if not start.exists():
            train(rules, None, first, _FIRST_RATE, start)
        # Two networks side by side take less time than one after the other on two threads.
        with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
            for job in [pool.submit(train, rules, start, later[fold], _LATER_RATE, paths[fold]) for fold in missing]:
                job.result()
    return paths


def _passes(folds: Folds, left_out: int | None, cases: Sequence[Case], made_up: Sequence[Example]) -> Passes:
    own = [case for case in cases if case.corpus != "invented" and folds.of(case.corpus, case.cluster) != left_out]
    passages, sentences = [*labelled_passages(own, fit_lexical(own))], [*labelled_sentences(folds.without(left_out))]
    passages += [example for example in passages if example.label == "challenge"]
    sentences += [*plain_statements()] * 2
    rng = random.Random(0)
    return [
        [*rng.sample(passages, round(share * len(passages))), *sentences, *rng.sample(made_up, _REHEARSED)]
        for share in _SHARES_OF_PASSAGES
    ]


def _place(passes: Passes) -> Path:
    """Named for all that it learns from."""
    code = Path(__file__).with_name("training.py").read_bytes()
    return cache_folder() / "claim-networks" / sha256(code + repr((passes, _FIRST_RATE, _LATER_RATE)).encode())[:16]
