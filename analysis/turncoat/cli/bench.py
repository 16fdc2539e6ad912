"""``turncoat bench``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from turncoat.cli import models
from turncoat.cli.common import Encoding, Out, say
from turncoat.errors import InputError, unknown

if TYPE_CHECKING:
    import polars as pl

    from turncoat.corpus.bundle import Corpus
    from turncoat.llm.client import ChatModel

_CORPORA = {"revac": "revac", "avalon": "avalon-nlu"}
_SPLITS = ("train", "test")
_JUDGES_KEY = "JUDGE_API_KEY"


def _revac(name: str, explanation: str) -> Any:
    return typer.Option(name, help=explanation, rich_help_panel="revac")


def _avalon(name: str, explanation: str) -> Any:
    return typer.Option(name, help=explanation, rich_help_panel="avalon")


def bench(
    benchmark: Annotated[str, typer.Argument(help="`revac` or `avalon`.", show_default=False)],
    out: Out = Path("scores"),
    logs: Annotated[list[str] | None, typer.Option("--logs", help="Other games in place of the benchmark's.")] = None,
    game: Annotated[list[str] | None, typer.Option("--game", help="Ask only about this game. May be repeated.")] = None,
    seed: Annotated[int, typer.Option("--seed", help="Runs that differ in this are separate samples.")] = 0,
    model: models.Model = None,
    base_url: models.BaseUrl = None,
    key_variable: models.KeyVariable = "OPENAI_API_KEY",
    concurrency: models.Concurrency = 4,
    temperature: models.Temperature = 0.0,
    max_tokens: models.MaxTokens = 4096,
    timeout: models.Timeout = 180.0,
    budget: models.Budget = None,
    agent: Annotated[list[str] | None, _revac("--agent", "revac, revac2.1 or revac8. By default all three.")] = None,
    judge: Annotated[str | None, _revac("--judge", "The model that grades explanations, for Metric B.")] = None,
    judge_url: Annotated[
        str | None,
        _revac("--judge-url", f"The judge's endpoint, if it is another. Its key is read from {_JUDGES_KEY}."),
    ] = None,
    task: Annotated[list[str] | None, _avalon("--task", "roles or merlin. By default both.")] = None,
    context: Annotated[list[str] | None, _avalon("--context", "full or rounds. By default both.")] = None,
    evidence: Annotated[list[str] | None, _avalon("--evidence", "chat, state or both. By default all three.")] = None,
    test_only: Annotated[bool, _avalon("--test-only", "Ask only about the games that --export holds out.")] = False,
    export: Annotated[bool, _avalon("--export", "Write train.jsonl and test.jsonl for fine-tuning, and stop.")] = False,
    encoding: Encoding = None,
    local: models.Local = None,
) -> None:
    """Run a model on a benchmark, and set it beside the baselines, the published scores and the runs in --out.

    Without --model or --local, only the table is made. Replies are kept on disk, so a stopped run resumes.
    """
    from turncoat.agents.avalon import prompts
    from turncoat.agents.runs import bench_outputs, save_runs
    from turncoat.llm.client import ChatModel
    from turncoat.llm.local.model import LocalModel
    from turncoat.loading import open_source

    if benchmark not in _CORPORA:
        raise unknown("benchmark", benchmark, _CORPORA)
    for_revac = {"--agent": agent, "--judge": judge, "--judge-url": judge_url}
    for_avalon = {"--task": task, "--context": context, "--evidence": evidence, "--test-only": test_only}
    _refuse(for_avalon | {"--export": export} if benchmark == "revac" else for_revac, f"is not for {benchmark}")
    _refuse({"--judge-url": judge_url and not judge}, "needs --judge")
    _refuse({"--model": local and model, "--base-url": local and base_url}, "does not go with --local")
    model = model or local
    for_a_model = {"--base-url": base_url, "--game": game, "--budget": budget is not None, **for_revac}
    if export:
        asking = {"--local": local, "--model": model, "--test-only": test_only}
        _refuse(for_a_model | asking, "does not go with --export")
    elif not model:
        _refuse(for_a_model | for_avalon, "needs --model or --local")
    choices: dict[str, Any] = {
        "task": task or prompts.TASKS,
        "context": context or prompts.CONTEXTS,
        "evidence": evidence or prompts.EVIDENCE,
    }
    prompts.conditions(**choices)
    out = out.expanduser()
    # Whatever is in the way must show before any token is spent. Only the runs' own names are not known yet.
    tables = [f"{benchmark}.{suffix}" for suffix in ("csv", "answers.csv", "tex")]
    examples = [f"{split}.{suffix}" for split in _SPLITS for suffix in ("jsonl", "csv")]
    bench_outputs(out).check(examples if export else tables + [f"runs/{benchmark}"] * bool(model))
    corpus = open_source(logs or _CORPORA[benchmark], encoding=encoding)
    if errors := corpus.load_issues.filter(severity="error").height:
        say(f"Reading gave {errors} error(s), so games may be missing. `turncoat check` lists them.", err=True)
    out.mkdir(parents=True, exist_ok=True)
    if export:
        return _export(corpus, out, choices)
    if model:
        shared: dict[str, Any] = {"concurrency": concurrency, "max_tokens": max_tokens, "timeout": timeout}

        def connect(name: str, url: str | None, key: str, temperature: float = 0.0) -> ChatModel:
            if local and not url:
                return LocalModel(name, temperature=temperature, max_tokens=max_tokens)
            return ChatModel(name, url, key_variable=key, temperature=temperature, **shared)

        asked = connect(model, base_url, key_variable, temperature)
        games = _chosen(corpus, game, test_only)
        if benchmark == "revac":
            # One host's key is never sent to another.
            url, key = (judge_url, _JUDGES_KEY) if judge_url else (base_url, key_variable)
            grader = connect(judge, url, key) if judge else None
            answers = _run_revac(games, asked, agent, judge=grader, budget=budget, seed=seed)
        else:
            from turncoat.agents.avalon.benchmark import run_avalon

            answers = run_avalon(games, asked, **choices, budget=budget, seed=seed)
        save_runs(answers, out, benchmark)
        _account_for(answers)
    return _tabulate(corpus, out, benchmark)


def _refuse(options: dict[str, Any], why: str) -> None:
    for name in (name for name, given in options.items() if given):
        raise InputError(f"{name} {why}. See `turncoat bench --help`.")


def _chosen(corpus: "Corpus", game_ids: list[str] | None, test_only: bool) -> "Corpus":
    from turncoat.agents.avalon.examples import held_out

    games = corpus.select(held_out(corpus)) if test_only else corpus
    return games.select(game_ids) if game_ids else games


def _run_revac(corpus: "Corpus", model: "ChatModel", versions: list[str] | None, **options: Any) -> "pl.DataFrame":
    from turncoat.agents.revac.agent import VERSIONS, RevacAgent
    from turncoat.agents.revac.benchmark import run_revac

    return run_revac(corpus, [RevacAgent(model, version) for version in dict.fromkeys(versions or VERSIONS)], **options)


def _account_for(answers: "pl.DataFrame") -> None:
    say(
        f"{answers.height:,} answers, {answers['repaired'].sum():,} sent back once, {answers['tokens'].sum():,} tokens."
    )
    for column, what in (("fault", "answer(s)"), ("judge_fault", "of the judge's answers")):
        if column in answers and len(faults := answers[column].drop_nulls()):
            say(f"{len(faults):,} {what} could not be used, and count as misses. The first: {faults[0]}", err=True)


def _export(corpus: "Corpus", out: Path, choices: dict[str, Any]) -> None:
    from turncoat.agents.avalon.examples import avalon_examples
    from turncoat.agents.runs import bench_outputs
    from turncoat.report.tables import as_csv

    examples, files = avalon_examples(corpus, **choices), {}
    parts = {split: examples.filter(split=split) for split in _SPLITS}
    for split, part in parts.items():
        # Services that fine-tune refuse any other key, so where each line comes from is a file of its own.
        files[f"{split}.jsonl"] = part.select("messages").write_ndjson()
        files[f"{split}.csv"] = as_csv(part.drop("messages", "split").with_row_index("line", offset=1))
    bench_outputs(out).write(files)
    for split, part in parts.items():
        say(f"Wrote {part.height:,} examples from {part['game_id'].n_unique():,} games to {out / f'{split}.jsonl'}")


def _tabulate(corpus: "Corpus", out: Path, benchmark: str) -> None:
    import polars as pl

    from turncoat.agents.avalon.benchmark import ANSWERS as AVALON_ANSWERS
    from turncoat.agents.avalon.scores import avalon_scores
    from turncoat.agents.revac.benchmark import ANSWERS as REVAC_ANSWERS
    from turncoat.agents.revac.scores import revac_scores
    from turncoat.agents.runs import bench_outputs, gather_runs
    from turncoat.agents.scoreboard import side_by_side
    from turncoat.report.tables import as_cells, as_csv, as_latex

    score, columns = (revac_scores, REVAC_ANSWERS) if benchmark == "revac" else (avalon_scores, AVALON_ANSWERS)
    runs = gather_runs(out, benchmark, columns)
    scores = score(corpus, runs)
    wide = side_by_side(scores)
    cells = as_cells(wide, wide.columns)
    cited = "".join(f" * {note}" for note in scores.filter(source="published")["note"].unique())
    caption = f"{'Scores' if benchmark == 'revac' else 'F1'} with 95% intervals over clusters of games.{cited}"
    files = {
        f"{benchmark}.answers.csv": as_csv(pl.concat([pl.DataFrame(schema=columns), *runs])),
        f"{benchmark}.csv": as_csv(scores),
        f"{benchmark}.tex": as_latex(cells, caption, benchmark),
    }
    bench_outputs(out).write(files)
    rows = [cells.columns, *cells.rows()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(map(str.ljust, row, widths)).rstrip())
    say(f"{caption}\nWrote {out / f'{benchmark}.csv'} and {out / f'{benchmark}.tex'}")
