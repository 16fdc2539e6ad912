"""A benchmark run as a table of answers: how it is named, kept in a folder, and read back."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import InputError
from turncoat.files import sha256
from turncoat.llm.client import ChatModel
from turncoat.llm.provenance import identity, settings_of
from turncoat.outputs import Listed, Outputs
from turncoat.ownership import read_text_file

Runs = pl.DataFrame | str | os.PathLike[str] | Sequence[pl.DataFrame | str | os.PathLike[str]]
_FORMAT = 1
# Release 0.1 kept no record of a benchmark's files, so they are known by how they begin.
_OPENINGS = {
    r"(revac|avalon)\.csv": rb"games,source,name,metric,estimate,ci_low,ci_high,n_games,n_clusters,answers,",
    r"(revac|avalon)\.answers\.csv": rb"run,model,settings,game_id,fault,repaired,tokens,",
    r"(revac|avalon)\.tex": rb"\\begin\{table\*}\\centering\\footnotesize\n\\caption\{(Scores|F1) with 95",
    r"(train|test)\.csv": rb"line,game_id,ref,task,context,evidence,round\n",
    r"runs/(revac|avalon)\..*\.json": rb'\{\n "format": 1,\n "benchmark": ',
}
COLUMNS: schema.Columns = {
    **dict.fromkeys(("run", "model", "settings", "game_id"), schema.TEXT),
    **{"fault": schema.TEXT, "repaired": schema.BOOLEAN, "tokens": schema.INTEGER},
}


def about_run(corpus: Corpus, model: ChatModel, seed: int, *conditions: Any) -> dict[str, str]:
    """Runs share an id only if they asked the same of the same model, so none replaces a different one."""
    options = identity(model)
    key = json.dumps([sorted(corpus.games["game_id"]), options, seed, conditions], sort_keys=True)
    return {"run": sha256(key.encode())[:8], "model": model.model, "settings": settings_of(model, seed)}


def bench_outputs(folder: Path) -> Outputs:
    return Outputs(folder, "bench", _unrecorded_files)


def _unrecorded_files(folder: Path) -> Listed:
    names = [path.relative_to(folder).as_posix() for path in (*folder.glob("*"), *folder.glob("runs/*"))]
    found = [
        name
        for name in names
        for pattern, opening in _OPENINGS.items()
        if re.fullmatch(pattern, name) and re.match(opening, read_text_file(folder / name))
    ]
    for split in ("train", "test"):
        # Anyone's examples look like ours, which have a line for each row of the table beside them.
        examples, table = (folder / f"{split}.{suffix}" for suffix in ("jsonl", "csv"))
        if table.name in found and read_text_file(examples).count(b"\n") == read_text_file(table).count(b"\n") - 1:
            found.append(examples.name)
    return dict.fromkeys(found)


def save_runs(answers: pl.DataFrame, folder: Path, benchmark: str) -> None:
    """One JSON file for each run."""
    files = {}
    for (run, model), rows in answers.group_by("run", "model", maintain_order=True):
        name = re.sub(r"[^A-Za-z0-9_-]+", "-", str(model))[-60:]
        content = {"format": _FORMAT, "benchmark": benchmark, "answers": rows.to_dicts()}
        files[f"runs/{benchmark}.{name}.{run}.json"] = json.dumps(content, indent=1)
    bench_outputs(folder).write(files)


def gather_runs(runs: Runs, benchmark: str, columns: schema.Columns) -> list[pl.DataFrame]:
    """The answers of each run, from frames and from folders that ``turncoat bench`` wrote."""
    found: dict[str, pl.DataFrame] = {}
    for source in [runs] if isinstance(runs, pl.DataFrame | str | os.PathLike) else runs:
        if isinstance(source, pl.DataFrame):
            if missing := [column for column in columns if column not in source]:
                raise InputError(f"These are not the answers of run_{benchmark}: they lack {', '.join(missing)}.")
            frames = [source]
        elif isinstance(source, str | os.PathLike) and Path(source).is_dir():
            files = sorted((Path(source) / "runs").glob(f"{benchmark}.*.json"))
            frames = [_read(file, columns) for file in files]
        else:
            raise InputError(f"{source!s:.200}: no such folder. Give the --out of `turncoat bench`, or a run's frame.")
        for run in (run for frame in frames for run in frame.select(list(columns)).partition_by("run")):
            if not found.setdefault(run["run"][0], run).equals(run):
                raise InputError(f"Two different runs have the id {run['run'][0]}. Leave one out, or rename its agent.")
    return [*found.values()]


def _read(file: Path, columns: schema.Columns) -> pl.DataFrame:
    cure = "Delete it and repeat its command: the model's replies are still on disk."
    try:
        content = json.loads(file.read_bytes())
        version = content["format"]
        rows = [[row[column] for column in columns] for row in content["answers"]] if version == _FORMAT else []
        frame = pl.DataFrame(rows, columns, orient="row")
    except (ValueError, LookupError, TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{file} is damaged ({type(error).__name__}). {cure}") from error
    if version != _FORMAT:
        raise InputError(f"{file} has format {version!r:.20}, and this release reads {_FORMAT}. Upgrade turncoat.")
    return frame


def by_games(runs: list[pl.DataFrame], corpus: Corpus) -> list[tuple[str, Corpus, list[pl.DataFrame]]]:
    """Runs on the same games, with a name for these. Only such runs can be compared, and each set needs baselines."""
    everything = frozenset(corpus.games["game_id"])
    sets: dict[frozenset[str], list[pl.DataFrame]] = {everything: []}
    for run in runs:
        games = frozenset(run["game_id"])
        if strays := sorted(games - everything):
            raise InputError(
                f"Run {run['run'][0]} of {run['model'][0]} has the game {strays[0]!r}, which this corpus lacks. "
                "Keep the runs on different logs in different folders."
            )
        sets.setdefault(games, []).append(run)
    return [
        (f"subset {number} ({len(games)})" if number else f"all {len(games)}", corpus.select(sorted(games)), members)
        for number, (games, members) in enumerate(sets.items())
    ]
