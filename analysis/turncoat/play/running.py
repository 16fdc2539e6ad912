"""``tc.run_experiment``: from an experiment file to a saved corpus."""

import os
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import dropwhile
from pathlib import Path
from typing import Any

from turncoat.arenas.arena import Arena
from turncoat.arenas.player import Player
from turncoat.corpus.bundle import Corpus
from turncoat.errors import EndpointError, naming
from turncoat.interrupts import as_finished
from turncoat.llm.client import ChatModel
from turncoat.llm.local.model import CONCURRENCY, LocalModel
from turncoat.play.budget import Budget, OverBudget
from turncoat.play.design import Assignment
from turncoat.play.forecast import forecast
from turncoat.play.journal import Journal, as_corpus
from turncoat.play.models import ModelPlayer, connect, revision_of
from turncoat.play.plan import Plan, make_plan
from turncoat.play.settings import Entrant
from turncoat.terminal import printable, progress_bar


def plan_experiment(
    file: str | os.PathLike[str], *, scripted: bool = False, settings: Mapping[str, Any] | None = None
) -> str:
    """Check an experiment, and describe its design, its power and its cost in tokens. Nothing is sent or written.

    The arguments are those of :func:`run_experiment`.
    """
    return forecast(make_plan(file, settings or {}, scripted=scripted), 0)


def run_experiment(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    scripted: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> Corpus:
    """Play an experiment's games, and save them as a corpus. Running it again resumes.

    Parameters
    ----------
    file : path or str
        A TOML file (see ``docs/experiments.md``), or an example: ``conformity``, ``chains``, ``cures``,
        ``hidden-tally``, ``planted-rule``, ``persuasion``, ``revac-versions``, ``avalon``, ``clocktower`` or
        ``debate``.
    out : path
        A new folder, or that of an earlier run of the same design.
    scripted : bool
        Fill every seat with a scripted player. That needs no endpoint, and the games are marked as simulated.
    settings : mapping, optional
        Replaces keys of the file, as in ``{"games": 40, "model": {"name": "my-model"}}``. With
        ``"local": True`` beside the name, it is a :class:`LocalModel`.

    Raises
    ------
    TurncoatError
        If an endpoint keeps failing or the budget is used up. The finished games are saved first.
    """
    plan = make_plan(file, settings or {}, scripted=scripted)
    with naming(plan.path):
        models = connect(plan.experiment.players)
    revisions = {"model.revision": revision} if (revision := revision_of(models)) else {}
    journal = Journal(Path(out).expanduser(), plan.experiment, plan.fingerprint | revisions)
    finished = {*journal.finished()}
    journal.check_replaceable(game.game_id for series in plan.series for game in _to_play(series, finished))
    done = len(finished.intersection(game.game_id for game in plan.games))
    print(printable(forecast(plan, done)), flush=True)
    with journal.open():
        try:
            _play_all(plan, journal, models)
        except (EndpointError, OverBudget) as error:
            kept = f"{len(_save(journal))} of {len(plan.games)} games are saved in {out}" if journal.finished() else ""
            raise type(error)(f"{error} {kept or 'No game is finished yet'}; run it again to go on.") from None
        return _save(journal)


def _to_play(series: list[Assignment], finished: set[str]) -> list[Assignment]:
    """A game takes notes from the one before it, so a gap is played again with all that follows."""
    return [*dropwhile(lambda game: game.game_id in finished, series)]


def _save(journal: Journal) -> Corpus:
    corpus = as_corpus(map(journal.read, journal.finished()))
    corpus.save(journal.out)
    return corpus


def _play_all(plan: Plan, journal: Journal, models: Mapping[str, ChatModel]) -> None:
    """Only a finished game is written. An unfinished one starts again, and finds its replies in the cache."""
    experiment, finished, stop = plan.experiment, set(journal.finished()), threading.Event()
    budget, total, failures = Budget(experiment.budget, journal.ledger), len(plan.games), list[BaseException]()
    done, counting = sum(game.game_id in finished for game in plan.games), threading.Lock()
    revision, at_once = revision_of(models), experiment.concurrency if models else 1
    if "concurrency" not in experiment.model_fields_set and {*map(type, models.values())} == {LocalModel}:
        at_once = CONCURRENCY

    def hire(entrant: Entrant, arena: Arena[Any]) -> Player:
        model = models.get(entrant.name)
        return ModelPlayer(entrant, model, budget, arena) if model else arena.script(entrant.scripted)

    def halt() -> None:
        stop.set()
        for model in models.values():
            model._endpoint.halt()

    def work(series: list[Assignment]) -> None:
        nonlocal done
        played = len(series) - len(_to_play(series, finished))
        if stop.is_set() or played == len(series):
            return
        try:
            notes = journal.read(series[played - 1].game_id)["notes"] if played else {}
            for game_id, record in plan.play(series[played:], hire, notes):
                record["columns"] |= {"revision": revision} if revision else {}
                journal.write(game_id, record)
                with counting:
                    done += game_id not in finished
                    show()
                if stop.is_set():
                    return
        except Exception as error:
            # The first failure is the cause. Those after it only say that the run was stopped.
            failures.append(error)
            halt()

    def show() -> None:
        spent = f", {budget.spent:,} tokens" if models else ""
        bar.update(task, completed=done, description=f"Playing{spent}")
        if bar.disable and done % max(total // 10, 1) == 0 and models and not stop.is_set():
            print(f"{done:,} of {total:,} games{spent}", file=sys.stderr, flush=True)

    with ExitStack() as afterwards, progress_bar() as bar, ThreadPoolExecutor(at_once) as pool:
        # A local model's network outlives the run.
        for model in models.values():
            afterwards.callback(model._endpoint.go_on)
        task = bar.add_task("Playing", total=total, completed=done)
        try:
            for job in as_finished([pool.submit(work, series) for series in plan.series]):
                job.result()
        except KeyboardInterrupt:
            # Saved before the pool waits for the replies under way, which a command does not live to see.
            halt()
            if kept := len(journal.finished()):
                print(f"At least {kept:,} finished games are kept. Run it again to go on.", file=sys.stderr, flush=True)
                _save(journal)
            raise
        finally:
            halt()
    if failures:
        raise failures[0]
