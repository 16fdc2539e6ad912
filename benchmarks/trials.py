"""Trials a second on a local model, beside the same runtime asked one whole prompt at a time."""

import os
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest.mock import patch

import turncoat as tc
from turncoat.llm.local.model import Embedded

BEGIN_LOCAL = "<!-- written by scripts/benchmark --local -->"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TRIALS, PLAIN_TRIALS, TARGET = 700, 70, 2


def time_trials(trials: int, plain_trials: int) -> dict[str, Any]:
    """The first is all of ``run_experiment`` with an empty cache. The second is the network alone, on its prompts."""
    model = tc.LocalModel(MODEL)
    source = model._endpoint
    assert isinstance(source, Embedded)
    runtime = source._runtime
    with tempfile.TemporaryDirectory() as folder, patch.object(source, "keep", wraps=source.keep) as kept:
        os.environ["TURNCOAT_CACHE"] = folder
        start, settings = time.perf_counter(), {"games": trials, "model": {"name": MODEL, "local": True}}
        tc.run_experiment("conformity", Path(folder, "run"), settings=settings)
        shared = trials / (time.perf_counter() - start)
    sample, start = [call.args for call in kept.call_args_list[:plain_trials]], time.perf_counter()
    plain = dict(runtime.first_tokens([body["messages"] for body, _ in sample], share=False))
    seconds = time.perf_counter() - start
    gap = max(abs(plain[at].first_tokens[0][1] - reply.first_tokens[0][1]) for at, (_, reply) in enumerate(sample))
    return {"shared": shared, "plain": len(sample) / seconds, "gap": gap}


def trials_report(timed: dict[str, Any], machine: str) -> tuple[str, bool]:
    ratio = timed["shared"] / timed["plain"]
    lines = [
        f"Measured on {machine}. The model is `{MODEL.partition('/')[2]}`, under PyTorch {version('torch')}.",
        "",
        "| Trials of `conformity` | A second |",
        "|---|---|",
        f"| `turncoat play`, with its journal, but without loading the weights | {timed['shared']:.1f} |",
        f"| The same runtime, asked one whole prompt at a time | {timed['plain']:.1f} |",
        "",
        f"That is {ratio:.1f} times as fast, where the target is {TARGET}. The two give the likeliest token the same "
        f"probability, to within {timed['gap']:.0e}.",
    ]
    return "\n".join(lines), ratio >= TARGET
