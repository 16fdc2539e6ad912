"""``turncoat play``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from turncoat.cli.common import say, with_verdict
from turncoat.cli.models import BaseUrl, Local, Model
from turncoat.errors import InputError

if TYPE_CHECKING:
    from turncoat.corpus.bundle import Corpus

_EXAMPLES = (
    "conformity, chains, cures, hidden-tally, planted-rule, persuasion, revac-versions, avalon, clocktower or debate"
)


def play(
    file: Annotated[str, typer.Argument(help=f"A TOML file, or an example: {_EXAMPLES}.", show_default=False)],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The folder to write to. By default runs/NAME.")
    ] = None,
    scripted: Annotated[bool, typer.Option("--scripted", help="Fill every seat with a scripted player.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the power and the cost, and stop.")] = False,
    games: Annotated[int | None, typer.Option("--games", help="How many games to play in all.")] = None,
    seed: Annotated[int | None, typer.Option("--seed", help="Another seed gives other games.")] = None,
    budget: Annotated[int | None, typer.Option("--budget", help="The most tokens to pay for, over all runs.")] = None,
    concurrency: Annotated[int | None, typer.Option("--concurrency", help="The most games under way at once.")] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    local: Local = None,
) -> None:
    """Play and record an experiment. Options replace the file's keys, and running it again resumes."""
    from turncoat.features.trials import has_trials
    from turncoat.play.running import plan_experiment, run_experiment

    settings = given(games=games, seed=seed, budget=budget, concurrency=concurrency)
    settings |= model_settings(model, base_url, local, scripted)
    if dry_run:
        say(plan_experiment(file, scripted=scripted, settings=settings))
        return
    out = out or Path("runs", Path(file).stem + "-scripted" * scripted)
    corpus = run_experiment(file, out, scripted=scripted, settings=settings)
    say(f"Saved {len(corpus):,} games in {out}. They used {corpus.games['tokens'].sum():,} tokens.")
    asked = corpus.probes.filter(kind="belief")
    for what, table, lost, total in (
        ("replies", "events", corpus.events, corpus.probes.height - asked.height),
        ("answers about beliefs", "probes", asked, asked.height),
    ):
        if count := lost.filter(flag="unparsed").height:
            say(f"{count:,} of {total:,} {what} could not be used: see the {table} flagged `unparsed`.", err=True)
    of_trials = has_trials(corpus)
    _show_results(corpus, only_primary=of_trials)
    if of_trials:
        from turncoat.cli.trials import show_curve

        show_curve(corpus, out.expanduser())
    # A bare name, such as clocktower, could be that of a public corpus.
    say(f"For figures: turncoat report {'./' * (len(out.parts) == 1)}{out}")


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def model_settings(model: str | None, base_url: str | None, local: str | None, scripted: bool) -> dict[str, Any]:
    for other, value in {"--model": model, "--base-url": base_url, "--scripted": scripted}.items():
        if value and local is not None:
            raise InputError(f"{other} does not go with --local. Give one of them.")
    chosen = {"name": local, "local": True} if local is not None else given(name=model, base_url=base_url)
    return given(model=chosen or None)


def _show_results(corpus: "Corpus", only_primary: bool) -> None:
    from contextlib import suppress

    from turncoat.corpus.prose import quote
    from turncoat.errors import NotAnswerable
    from turncoat.groupthink.treatments import treatment_effects
    from turncoat.roles.ratings import skill_ratings

    mark = " (SIMULATED)" if corpus.games["simulated"].any() else ""
    with suppress(NotAnswerable):
        effects = treatment_effects(corpus)
        effects = effects.filter("primary") if only_primary and effects["primary"].any() else effects
        for (contrast, primary), rows in effects.group_by("contrast", "primary", maintain_order=True):
            say(f"{'Primary contrast,' if primary else 'Effect of'} {contrast}{mark}:")
            for row in rows.iter_rows(named=True):
                say(f"  {row['outcome']:<16} {with_verdict(row)}")
    if corpus.beliefs.height and not corpus.games["parent_id"].count():
        say(f"Listeners who turn to the accused, less the placebo{mark}:\n  {_first_accusation(corpus)}")
    with suppress(NotAnswerable):
        ratings = skill_ratings(corpus)
        if "confederate" not in ratings["agent"]:
            say(f"Ratings{mark}:")
            for row in ratings.iter_rows(named=True):
                say(f"  {row['agent']:<16} {quote(row)}: {row['verdict']}")


def _first_accusation(corpus: "Corpus") -> str:
    from turncoat.corpus.prose import quote
    from turncoat.errors import NotAnswerable
    from turncoat.groupthink.persuasion.designs import FIRST
    from turncoat.groupthink.persuasion.shifts import belief_shifts

    try:
        [row] = belief_shifts(corpus).filter(design=FIRST).to_dicts()
    except NotAnswerable as reason:
        return str(reason)
    return f"{FIRST} {quote(row, 'points')}: {row['verdict']}" if row["ci_low"] is not None else str(row["reason"])
