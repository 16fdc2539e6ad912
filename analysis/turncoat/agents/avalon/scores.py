"""The Avalon-NLU paper's table of F1, with chance and our observer."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.agents import published
from turncoat.agents.avalon.benchmark import ANSWERS
from turncoat.agents.avalon.moments import cuts_of, evil_viewers, playable
from turncoat.agents.avalon.prompts import EVIDENCE, LABELS, TASKS
from turncoat.agents.runs import Runs, by_games, gather_runs
from turncoat.agents.scoreboard import SCORES
from turncoat.corpus.bundle import Corpus
from turncoat.roles.observer import infer
from turncoat.roles.scoring import detection_scores

Row = dict[str, Any]
_COLUMNS = SCORES | dict.fromkeys(("context", "evidence", "when"), schema.TEXT)
_FOR_EVIL = "merlin_for_evil"


def avalon_scores(corpus: Corpus, runs: Runs = ()) -> pl.DataFrame:
    """F1 of models on the Avalon-NLU benchmark, beside chance, our observer and the published scores.

    Scoring is that of ``tc.roles.detection_scores``. An answer that could not be used misses every player. Runs on only
    some of the games get baselines on just those, though the observer still learns from all the others.

    Parameters
    ----------
    runs : frame, folder, or a list of these
        Results of :func:`run_avalon`, or the ``--out`` of ``turncoat bench avalon``.

    Returns
    -------
    polars.DataFrame
        A row for each set of ``games``, system (``source``, ``name``, ``context``, ``evidence``), ``when`` (``end``
        or ``all rounds``) and ``metric``: ``good``, ``evil``, ``merlin``, or ``merlin_for_evil`` for the task of
        naming Merlin from evil's view. ``estimate`` has a 95% interval over clusters. A run has the number of its
        ``answers``, and of those ``unparsed``. Published rows say in ``note`` how their protocol differs.
    """
    games, answers = playable(corpus), gather_runs(runs, "avalon", ANSWERS)
    viewers, cuts = {"roles": None, "merlin": evil_viewers(games)}, cuts_of(games)
    observed = {
        (task, evidence): infer(games, viewer=viewers[task], evidence=evidence).join(
            cuts, on=["game_id", "round"], how="semi"
        )
        for evidence, task in product(EVIDENCE, TASKS)
    }
    rows: list[Row] = []
    for label, part, members in by_games(answers, games):
        guesses = {key: table.join(part.games, on="game_id", how="semi") for key, table in observed.items()}
        own = [*_baselines(part, guesses), *(row for run in members for row in _run(part, run))]
        rows += [row | {"games": label} for row in sorted(own, key=lambda row: row["when"] != "end")]
    if set(games.games["corpus"]) == {"avalon-nlu"}:
        about = {"source": "published", "note": published.AVALON_NOTE}
        rows += [
            about | {"name": name, "context": context, "evidence": evidence, "metric": role, "estimate": f1}
            for name, context, evidence, scores in published.AVALON
            for role, f1 in zip(LABELS, scores, strict=True)
        ]
    return pl.DataFrame(rows, _COLUMNS).with_columns(simulated=pl.lit(games.games["simulated"].any()))


def _scored(corpus: Corpus, predicted: pl.DataFrame, task: str) -> list[Row]:
    table = detection_scores(corpus, predicted).rename({"role": "metric"})
    if task == "merlin":
        table = table.filter(metric="merlin").with_columns(metric=pl.lit(_FOR_EVIL))
    return table.to_dicts()


def _baselines(corpus: Corpus, guesses: dict[tuple[str, str], pl.DataFrame]) -> Iterator[Row]:
    scored = {(task, evidence): _scored(corpus, table, task) for (task, evidence), table in guesses.items()}
    exact = {"source": "baseline", "name": "random deal", "ci_low": None, "ci_high": None, "note": "Its expected F1."}
    for task in TASKS:
        yield from (row | exact | {"estimate": row["baseline"]} for row in scored[task, "both"])
    for (_, evidence), rows in scored.items():
        about = {"source": "observer", "name": "our observer", "context": "full", "evidence": evidence}
        yield from (
            row | about | {"note": "It learns from other games, where a prompted model has none."} for row in rows
        )


def _run(corpus: Corpus, run: pl.DataFrame) -> Iterator[Row]:
    first = run.row(0, named=True)
    guesses = [
        (game_id, number, player, labels[seat] if labels else "unparsed")
        for game_id, number, players, labels in run["game_id", "round", "players", "labels"].iter_rows()
        for seat, player in enumerate(players)
    ]
    predicted = pl.DataFrame(guesses, ["game_id", "round", "player", "predicted"], orient="row")
    about = {"source": "run", "name": first["model"], "note": first["settings"]}
    # The two tasks of one condition are runs of their own, which share the first part of their id and a row.
    about |= {"run": first["run"].partition(".")[0], "context": first["context"], "evidence": first["evidence"]}
    last = run.filter(pl.col("round") == pl.col("round").max().over("game_id"))
    for row in _scored(corpus, predicted, first["task"]):
        counted = last if row["when"] == "end" else run
        yield row | about | {"answers": counted.height, "unparsed": counted["fault"].count()}
