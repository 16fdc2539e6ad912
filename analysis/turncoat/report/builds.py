"""The three things that can be built: the paper's figures, a report on any logs, and a demo."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from turncoat.corpus.bundle import Corpus
from turncoat.datasets.catalog import NAMES, dataset
from turncoat.datasets.public import public_corpus
from turncoat.datasets.recorded import RUNS, recorded_corpus
from turncoat.errors import DownloadError, InputError, OfflineError, unknown
from turncoat.features.trials import only_trials
from turncoat.files import scratch_folder, sha256, shipped, write_atomically
from turncoat.report.check import contents, grouped_issues, losses, summary
from turncoat.report.entry import SUFFIXES
from turncoat.report.folder import check_folder, earlier_outcomes, write_folder
from turncoat.report.kept import groundwork
from turncoat.report.lines import lines_folder, write_lines
from turncoat.report.pages import SUPPLEMENT, paper_pages, report_pages
from turncoat.report.runner import Notebook, Outcome, chosen, run_notebooks
from turncoat.report.studies import not_checked
from turncoat.report.wording import for_a_reader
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
    all_lines: bool = False,
) -> tuple[Path, list[Outcome]]:
    """Returns the folder written, which is a demo's if there is no network, no mirror and nothing cached.

    By default the belief probes are read if they can be fetched. With ``probes=True`` it is an error if they cannot.
    """
    for name in names:
        if name not in NAMES:
            raise unknown("corpus", name, NAMES)
    everything = [Notebook(path) for path in sorted(shipped("notebooks").glob("[0-9]*.ipynb"))]
    notebooks = chosen(everything, only)
    check_folder(out, notebooks, SUPPLEMENT)
    lines_folder(out).check([".gitignore", *(f"{name}.html" for notebook in notebooks for name in notebook.figures)])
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
    gaps = [f"This run lacks {len(missing)} of the corpora: {', '.join(missing)}."] * bool(missing)
    if "mafiascope" in corpora and not probed:
        gaps.append(_WITHOUT_PROBES.format("were not asked for" if probes is False else "could not be fetched"))
    say(" ".join([f"Read {read}", *gaps]))
    plan = {"missing": missing, "probes": probed}
    made, files = run_notebooks(notebooks, plan if only else plan | {"groundwork": groundwork()})
    outcomes = (earlier_outcomes(out) if only else {}) | {outcome["name"]: outcome for outcome in made}
    order = [name for notebook in everything for name in (*notebook.figures, notebook.path.stem)]
    sources = {"corpora": {name: _source(name) for name in corpora}, "probes": probed, "seeds": _seeds(everything)}
    ordered = [outcomes[name] for name in order if name in outcomes]
    write_folder(out, ordered, files, sources, paper_pages(ordered, read, gaps))
    if any("has_refs" in outcome for outcome in made):
        write_lines(out, made, corpora | {name: recorded_corpus(name) for name in RUNS}, every_game=all_lines)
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
    pages = report_pages(
        outcomes,
        title=title,
        simulated=corpus.games["simulated"].any(),
        people=corpus.players["human"].any(),
        summary=summary(corpus),
        contents=contents(corpus),
        skipped=losses(corpus),
        gaps=[*map(for_a_reader, not_checked(corpus))],
        issues=[issue | {"message": for_a_reader(issue["message"])} for issue in grouped_issues(corpus)],
    )
    write_folder(out, outcomes, files, sources | {"seeds": _seeds(notebooks)}, pages, stale=stale)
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
