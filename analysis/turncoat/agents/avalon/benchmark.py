"""Asks a model who is who after every quest."""

import warnings
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.agents import runs
from turncoat.agents.avalon.moments import Moment, moments_of, playable
from turncoat.agents.avalon.prompts import Choice, Condition, conditions, labels_from, request_for
from turncoat.corpus.bundle import Corpus
from turncoat.errors import InputError
from turncoat.llm.client import ChatModel, ask, in_parallel
from turncoat.llm.local.model import LocalModel
from turncoat.llm.rehearsal import Rehearsal

ANSWERS: schema.Columns = runs.COLUMNS | {
    **dict.fromkeys(Condition._fields, schema.TEXT),
    **{"round": schema.INTEGER, "ref": schema.TEXT, "players": schema.NAMES, "labels": schema.NAMES},
}


def run_avalon(
    corpus: Corpus,
    model: ChatModel,
    *,
    task: Choice = "roles",
    context: Choice = "full",
    evidence: Choice = "both",
    budget: int | None = None,
    seed: int = 0,
) -> pl.DataFrame:
    """Run the benchmark of Stepputtis et al. (2023, section 4). :func:`avalon_scores` scores the result.

    The model is asked after every quest, from what the whole table knew by then. An answer that breaks the schema
    gets one turn of repair. An estimate of tokens is printed first, and a stopped run resumes.

    Parameters
    ----------
    task : str or sequence of str
        ``roles``: label everyone good, evil or Merlin. ``merlin``: name Merlin, knowing who is evil.
    context : str or sequence of str
        ``full``: all the chat so far. ``rounds``: the latest quest's, with the model's last usable answer.
    evidence : str or sequence of str
        ``chat``, ``state`` or ``both``. Every combination of the three options is run.
    budget : int, optional
        Send nothing if the prompts are estimated at more tokens than this.

    Returns
    -------
    polars.DataFrame
        A row for each condition, game and ``round``, with the ``ref`` of the quest's result, the lists ``players``
        and ``labels``, and the ``tokens`` used. ``labels`` is null where ``fault`` says why.
    """
    chosen, games = conditions(task, context, evidence), _unseen(playable(corpus), model)
    followed = moments_of(games)
    jobs = [(condition, moments) for condition in chosen for moments in followed]
    rehearsal = Rehearsal()
    for job in jobs:
        _follow(rehearsal.stand_in(model), *job, seed)
    rehearsal.announce(budget)
    results = in_parallel(model, lambda job: _follow(model, *job, seed), jobs, "Following games")
    shared = runs.about_run(games, model, seed)
    about = {one: shared | one._asdict() | {"run": ".".join([shared["run"], *one])} for one in chosen}
    return pl.DataFrame([about[job[0]] | row for job, rows in zip(jobs, results, strict=True) for row in rows], ANSWERS)


def _unseen(games: Corpus, model: ChatModel) -> Corpus:
    ids = games.games["game_id"]
    seen = ids.is_in(model._weights.tuned_on if isinstance(model, LocalModel) else [])
    if seen.all():
        raise InputError(f"{model.model} was tuned on these games. Ask about others, as --test-only does.")
    if seen.any():
        warnings.warn(f"{model.model} was tuned on {seen.sum()} of these games, which are left out.", stacklevel=3)
    return games.select(ids.filter(~seen)) if seen.any() else games


def _follow(model: ChatModel, condition: Condition, moments: list[Moment], seed: int) -> list[dict[str, Any]]:
    rows = []
    beliefs: dict[str, str] = {}
    for moment in moments:
        reply = ask(model, request_for(moment, condition, beliefs, seed))
        row = {"game_id": moment.game_id, "round": moment.round, "ref": moment.ref, "players": moment.players}
        if not reply.fault:
            beliefs = labels_from(reply.answer, moment, condition)
            row["labels"] = [beliefs[player] for player in moment.players]
        rows.append(row | {"fault": reply.fault, "repaired": reply.repaired, "tokens": reply.tokens})
    return rows
