"""The tables of scores in ``docs/``, from ``data/scores``."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

_SOURCES = {"patterns": "Patterns", "learned reader": "Learned reader", "both": "Both: the default", "judge": "Judge"}
_MEASURES = {
    "recall": "Recall",
    "precision": "Precision",
    "statement_precision": "Statement precision",
    "origin": "Right origin",
}


def sources(scores: Path) -> str:
    found = pl.read_csv(scores / "claim_detection.csv").filter(games="labelled twice", labels="reference")
    speed = pl.read_csv(scores / "claim_speed.csv").select("source", pl.col("utterances") / pl.col("cpu_seconds"))
    costs = {source: f"{float(f'{rate:.2g}'):,.0f} messages a second" for source, rate in speed.rows()}
    judge = pl.read_csv(scores / "claim_judge_tokens.csv").filter(task="find").row(0, named=True)
    read, written = (judge[name] / judge["utterances"] for name in ("prompt_tokens", "reply_tokens"))
    costs["judge"] = f"{read:.0f} tokens in and {written:.0f} out, for each message"
    rows = [[name, *_scores(found.filter(source=source)), costs[source]] for source, name in _SOURCES.items()]
    return _table(["Source", *_MEASURES.values(), "Cost"], rows)


def set_aside(scores: Path) -> str:
    found = pl.read_csv(scores / "claim_detection.csv").filter(games="set aside", labels="main")
    rows = [
        [f"`{corpus}`, {own.filter(measure='recall')['n'].item()} claims", _SOURCES[source], *_scores(own)]
        for (corpus, source), own in found.group_by("corpus", "source", maintain_order=True)
    ]
    return _table(["Games", "Source", *_MEASURES.values()], rows)


def tracing(scores: Path) -> str:
    found = pl.read_csv(scores / "claim_tracing.csv")
    lines = {
        "Clocktower, labelled twice; the judge": ("games left out", "clocktower", "reference", "judge"),
        "The same; the tracer": ("games left out", "clocktower", "reference", "tracer"),
        "Clocktower, false claims": ("games left out", "clocktower", "false claims", "tracer"),
        "The same, deals set aside": ("games set aside", "clocktower", "false claims", "tracer"),
        "Clocktower, true claims": ("games left out", "clocktower", "true claims", "tracer"),
        **{
            f"`{name}`": ("games left out", name, "false and true claims", "tracer")
            for name in ("mafiascope", "avalon-agents", "llmafia", "avalon-nlu")
        },
    }
    rows = []
    for line, (protocol, corpus, labels, method) in lines.items():
        games = found.filter(protocol=protocol, corpus=corpus, labels=labels)
        own = [
            games.filter(method=method, measure=measure)
            for measure in ("F1 of repeats", "F1 of challenges", "repeats that are challenges")
        ]
        overlap = games.filter(method="word overlap", measure="F1 of repeats")["estimate"].item()
        repeats, challenges, opposite = (f"{_interval(row)}; n = {row['n'].sum()}" for row in own)
        rows.append([line, repeats, f"{overlap:.2f}", challenges, opposite])
    return _table(["Claims", "F1 of repeats", "By word overlap", "F1 of challenges", "Repeats that deny"], rows)


def _scores(scores: pl.DataFrame) -> list[str]:
    rows = [scores.filter(measure=measure) for measure in _MEASURES]
    return [f"{_interval(row)}; {row['chance'].item():.2f}" if row["n"].sum() else "none" for row in rows]


def _interval(row: pl.DataFrame) -> str:
    estimate, low, high = row.select("estimate", "ci_low", "ci_high").row(0) if row.height else (None,) * 3
    if estimate is None:
        return "none"
    return f"{estimate:.2f}" + (f" ({low:.2f} to {high:.2f})" if low is not None else "")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
