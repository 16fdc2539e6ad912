"""Has a model judge the twice-labelled games through Batch files, and keeps its verdicts without their words."""

import json
import os
from collections.abc import Callable
from pathlib import Path

import polars as pl

import turncoat as tc
from turncoat.annotate.llm_claims import judged_trace
from turncoat.cache import cache_folder
from turncoat.files import write_atomically
from turncoat.llm.completion import count_tokens

# The wording of a claim, and the reason, may quote the log.
_KEPT = ("game_id", "claim_id", "ref", "act", "kind", "contradicts", "deliberate", "unsure")


def twice_labelled(public: tc.Corpus) -> tc.Corpus:
    return public.select(tc.labelled_claims(public, reference=True)["game_id"].unique().sort())


def record(public: tc.Corpus, verdicts: Path, tokens: Path) -> None:
    """One task is to find claims. In the other, the model is given the labelled ones, and traces them."""
    games, waiting = twice_labelled(public), []
    origins = tc.labelled_claims(games, reference=True).filter(act="origin")
    tasks: dict[str, Callable[[tc.ChatModel], pl.DataFrame]] = {
        "find": lambda model: tc.judge_claims(games, model).claims,
        "trace": lambda model: judged_trace(games, origins, model),
    }
    name, tables = os.environ.get("JUDGE_MODEL", "judge"), []
    for task, work in tasks.items():
        try:
            table = work(tc.ChatModel(name, batch=_folder(name, task), max_tokens=16_000))
            tables.append(table.select(pl.lit(task).alias("task"), *_KEPT))
        except tc.BatchPending as pending:
            waiting.append(str(pending))
    if waiting:
        raise tc.BatchPending("\n".join(waiting))
    write_atomically(verdicts, pl.concat(tables).write_csv())
    used = [{"task": task, "utterances": games.utterances.height} | _tokens(_folder(name, task)) for task in tasks]
    write_atomically(tokens, pl.DataFrame(used).write_csv())


def _folder(model: str, task: str) -> Path:
    return cache_folder() / "judged" / model.replace("/", "-") / task


def _tokens(folder: Path) -> dict[str, int]:
    """Estimated from the texts, so without what a model spends on reasoning."""
    asked, answered = (
        {
            line["custom_id"]: line
            for path in folder.glob(f"{kind}-*.jsonl")
            for line in map(json.loads, path.read_bytes().splitlines())
        }.values()
        for kind in ("requests", "results")
    )
    prompts = [message["content"] for line in asked for message in line["body"]["messages"]]
    replies = [line["response"]["body"]["choices"][0]["message"]["content"] for line in answered]
    counts = {"prompt_tokens": prompts, "reply_tokens": replies}
    return {"requests": len(asked)} | {name: sum(map(count_tokens, texts)) for name, texts in counts.items()}
