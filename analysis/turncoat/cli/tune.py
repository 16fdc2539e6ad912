"""``turncoat tune``."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from turncoat.cli.common import Encoding, Out, say


def tune(
    model: Annotated[str, typer.Argument(help="An open model on the hub or in a folder.", show_default=False)],
    out: Out = Path("tuned"),
    logs: Annotated[list[str] | None, typer.Option("--logs", help="Other games in place of the benchmark's.")] = None,
    task: Annotated[list[str] | None, typer.Option("--task", help="roles (the default) or merlin.")] = None,
    context: Annotated[list[str] | None, typer.Option("--context", help="rounds (the default) or full.")] = None,
    evidence: Annotated[list[str] | None, typer.Option("--evidence", help="both (the default), chat or state.")] = None,
    epochs: Annotated[int, typer.Option("--epochs", help="How often each example is seen.")] = 3,
    seed: Annotated[int, typer.Option("--seed", help="For the start and the order of examples.")] = 0,
    encoding: Encoding = None,
) -> None:
    """Fine-tune a model with LoRA on the training examples of `bench avalon --export`. Running it again resumes."""
    from turncoat.agents.avalon.tuning import tune_avalon
    from turncoat.llm.local.model import LocalModel
    from turncoat.loading import open_source

    asked: dict[str, Any] = {"task": task or ["roles"], "context": context or ["rounds"]}
    asked["evidence"] = evidence or ["both"]
    base = LocalModel(model)
    tune_avalon(open_source(logs or "avalon-nlu", encoding=encoding), base, out, **asked, epochs=epochs, seed=seed)
    flags = [
        word for name, values in (asked | {"logs": logs or []}).items() for own in values for word in (f"--{name}", own)
    ]
    say(f"Wrote the tuned model to {out}. To score it before and after, on the games held out:")
    for which in (model, str(out)):
        say(f"  turncoat bench avalon --test-only {shlex.join([*flags, '--max-tokens', '128', '--local', which])}")
