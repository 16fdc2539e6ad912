"""The three things that can be built: the paper's figures, a report on any logs, and a demo."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from turncoat.corpus.bundle import Corpus
from turncoat.datasets.catalog import NAMES, dataset
from turncoat.datasets.public import public_corpus
from turncoat.errors import DownloadError, InputError, OfflineError, unknown
from turncoat.features.trials import only_trials
from turncoat.files import scratch_folder, sha256, shipped, write_atomically
from turncoat.report.check import grouped_issues, summary
from turncoat.report.entry import SUFFIXES
from turncoat.report.folder import check_folder, earlier_outcomes, write_folder
from turncoat.report.runner import Notebook, Outcome, chosen, run_notebooks
from turncoat.simulate.mafia import simulate_games

_DEMO_GAMES = 200
_WITHOUT_PROBES = "MafiaScope's belief probes {}, so all that needs its players' private beliefs is left out."
Say = Callable[[str], None]


def build_paper(
    names: Sequence[str],
    out: Path,
    *,
    say: Say,
    require_data: bool,
    only: Sequence[str] = (),
    probes: bool | None = None,
) -> tuple[Path, list[Outcome]]:
    """Returns the folder written, which is a demo's if there is no network, no mirror and nothing cached.

    By default the belief probes are read if they can be fetched. With ``probes=True`` it is an error if they cannot.
    """
    for name in names:
        if name not in NAMES:
            raise unknown("corpus", name, NAMES)
    everything = [Notebook(path) for path in sorted(shipped("notebooks").glob("[0-9]*.ipynb"))]
    notebooks = chosen(everything, only)
    check_folder(out, notebooks)
    corpora, failures = _fetch([name for name in NAMES if not names or name in names], require_data, probes, say)
    if not corpora:
        if os.environ.get("TURNCOAT_MIRROR") or not isinstance(next(iter(failures.values())), OfflineError):
            raise DownloadError("No corpus could be fetched, so no figure was made.")
        say("No real games are at hand. Making a demo from SIMULATED games instead.")
        demo = out / "demo"
        made = build_report(simulate_games(_DEMO_GAMES), demo, title="turncoat: a demo on simulated games")
        if not os.path.lexists(demo / ".gitignore"):
            write_atomically(demo / ".gitignore", "*\n")
        return demo, made
    missing = {
        name: f"The corpus {name} {'could not be fetched' if name in failures else 'was not asked for'}."
        for name in NAMES
        if name not in corpora
    }
    read = summary(Corpus.join(*corpora.values()))
    probed = "mafiascope" in corpora and bool(corpora["mafiascope"]._height("probes"))
    if "mafiascope" in corpora and not probed:
        read += " " + _WITHOUT_PROBES.format("were not asked for" if probes is False else "could not be fetched")
    say(f"Read {read}")
    made, files = run_notebooks(notebooks, {"missing": missing, "probes": probed})
    outcomes = (earlier_outcomes(out) if only else {}) | {outcome["name"]: outcome for outcome in made}
    order = [name for notebook in everything for name in (*notebook.figures, notebook.path.stem)]
    sources = {"corpora": {name: _source(name) for name in corpora}, "probes": probed, "seeds": _seeds(everything)}
    page: dict[str, Any] = {"title": "turncoat: the paper's figures", "summary": read, "simulated": False, "issues": []}
    write_folder(out, [outcomes[name] for name in order if name in outcomes], files, sources, **page)
    return out, made


def prepare_report(out: Path, name: str = "your_logs") -> list[Notebook]:
    """The notebooks of a report, if its files can be written to ``out``."""
    notebooks = [Notebook(shipped("notebooks") / f"{name}.ipynb")]
    check_folder(out, notebooks)
    return notebooks


def build_report(corpus: Corpus, out: Path, *, title: str, randomized: Sequence[str] = ()) -> list[Outcome]:
    notebooks = prepare_report(out, "your_trials" if only_trials(corpus) else "your_logs")
    with scratch_folder() as saved:
        corpus.save(saved)
        outcomes, files = run_notebooks(notebooks, {"logs": str(saved), "randomized": randomized})
        sources = {"tables_read": sorted(path.name for path in saved.glob("*.parquet"))}
    # A figure of other logs must not pass for one of these. The paper's figures always show the same games.
    stale = [f"{outcome['name']}.{suffix}" for outcome in outcomes for suffix in SUFFIXES]
    page = {"summary": summary(corpus), "simulated": corpus.games["simulated"].any(), "issues": grouped_issues(corpus)}
    write_folder(out, outcomes, files, sources | {"seeds": _seeds(notebooks)}, stale=stale, title=title, **page)
    return outcomes


def _fetch(
    names: Sequence[str], required: bool, probes: bool | None, say: Say
) -> tuple[dict[str, Corpus], dict[str, DownloadError]]:
    corpora, failures, offline = {}, dict[str, DownloadError](), False
    for name in names:
        unprobed, known = None, offline
        if probes is not False and any(file.is_probe for file in dataset(name).files):
            try:
                corpora[name] = public_corpus(name, probes=True, offline=offline)
                continue
            except (DownloadError, InputError) as error:  # a read-only cache may hold the games alone
                unprobed, offline = error, offline or isinstance(error, OfflineError)
        try:
            corpora[name] = public_corpus(name, offline=offline)
        except DownloadError as error:
            failure = failures[name] = unprobed if isinstance(unprobed, DownloadError) else error
            if required:
                raise failure from None
            if not known:
                say(str(failure))
            offline = offline or isinstance(error, OfflineError)
            continue
        if unprobed and probes:
            raise DownloadError(f"{unprobed} Without --probes, the figures are made without the belief probes.")
        if unprobed and not known:
            say(f"{unprobed} Going on without its belief probes.")
    return corpora, failures


def _source(name: str) -> dict[str, Any]:
    pinned = dataset(name)
    listing = "".join(f"{file.sha256}  {file.path}\n" for file in sorted(pinned.files))
    return {"repository": pinned.repository, "commit": pinned.commit, "checksums_sha256": sha256(listing.encode())}


def _seeds(notebooks: Sequence[Notebook]) -> dict[str, Any]:
    """Every call's seed is 0 unless its notebook says otherwise."""
    given = {
        notebook.path.name: sorted({*map(int, re.findall(r"\bseed=(\d+)", notebook.path.read_text(encoding="utf-8")))})
        for notebook in notebooks
    }
    return {"default": 0} | {name: seeds for name, seeds in given.items() if seeds}
