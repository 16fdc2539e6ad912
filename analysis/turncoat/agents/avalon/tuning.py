"""Fine-tunes an open model on the benchmark's training games."""

import json
import os
from importlib.util import find_spec
from pathlib import Path

from turncoat.agents.avalon.examples import avalon_examples
from turncoat.agents.avalon.prompts import Choice
from turncoat.corpus.bundle import Corpus
from turncoat.errors import InputError
from turncoat.files import write_atomically
from turncoat.llm.local.model import LocalModel
from turncoat.llm.local.weights import TUNING, TUNING_VERSION
from turncoat.outputs import Outputs


def tune_avalon(
    corpus: Corpus,
    model: LocalModel,
    out: str | os.PathLike[str],
    *,
    task: Choice = "roles",
    context: Choice = "rounds",
    evidence: Choice = "both",
    epochs: int = 3,
    seed: int = 0,
) -> LocalModel:
    """Fine-tune a model with LoRA on the training games of :func:`avalon_examples`, whose options these are.

    A stopped call resumes. :func:`run_avalon` never asks the result about a game that it was tuned on.

    Parameters
    ----------
    out : path
        A folder for the whole tuned model, and for ``tuning.json`` with its settings, games and losses.

    References
    ----------
    .. [1] Hu et al. (2022). LoRA: Low-rank adaptation of large language models. ICLR.
    """
    if not isinstance(model, LocalModel) or epochs < 1:
        raise InputError("Fine-tuning takes a LocalModel, and at least one epoch.")
    if not find_spec("peft"):
        raise InputError("Fine-tuning needs peft. In a clone of turncoat: pip install '.[local]'")
    from turncoat.llm.local.lora import SETTINGS, fine_tune

    weights, asked = model._weights, {"task": task, "context": context, "evidence": evidence}
    if weights.folder and weights.folder.resolve() == Path(out).expanduser().resolve():
        raise InputError(f"{out} holds the model to start from. Choose another folder to write to.")
    examples = avalon_examples(corpus, **asked).filter(split="train")
    with Outputs(out, "tune").replacing_all([TUNING, "config.json", "model.safetensors", "tokenizer.json"]) as draft:
        losses = fine_tune(weights, examples["messages"].to_list(), epochs, seed, draft)
        record = {
            **{"version": TUNING_VERSION, "model": model.model, "revision": model.revision},
            **{**asked, "epochs": epochs, "seed": seed, **SETTINGS, "examples": examples.height, "losses": losses},
            "games": sorted({*examples["game_id"], *weights.tuned_on}),
        }
        write_atomically(draft / TUNING, json.dumps(record, indent=1) + "\n")
    return LocalModel(out)
