"""``turncoat paper`` and ``turncoat report``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from turncoat.cli.common import (
    AnswerPattern,
    Columns,
    Encoding,
    GameFile,
    Logs,
    Out,
    Probes,
    read_logs,
    say,
    warn_of_issues,
)
from turncoat.terminal import printable


def paper(
    corpora: Annotated[list[str] | None, typer.Argument(help="Only these corpora. By default all.")] = None,
    out: Out = Path("figures"),
    require_data: Annotated[bool, typer.Option("--require-data", help="Fail if a corpus cannot be fetched.")] = False,
    only: Annotated[
        list[str] | None, typer.Option("--only", help="Rebuild just this figure, table or notebook. May be repeated.")
    ] = None,
    probes: Annotated[
        bool | None,
        typer.Option(
            "--probes/--no-probes",
            help="Insist on MafiaScope's belief probes (339 MB), or do without. By default they are used if they can "
            "be fetched.",
        ),
    ] = None,
    all_lines: Annotated[
        bool, typer.Option("--all-lines", help="Let every ref open the explorer, and not those of a few games.")
    ] = False,
) -> None:
    """Make the paper's figures from the public corpora."""
    from turncoat.report.builds import build_paper

    how: dict[str, Any] = {"require_data": require_data, "only": only or [], "probes": probes, "all_lines": all_lines}
    _conclude(*build_paper(corpora or [], out.expanduser(), say=say, **how))


def report(
    logs: Logs,
    out: Out = Path("report"),
    randomized: Annotated[
        list[str] | None,
        typer.Option(
            "--randomized", help="What you assigned at random: `seat`, `visible` or a column. May be repeated."
        ),
    ] = None,
    columns: Columns = None,
    answer_pattern: AnswerPattern = None,
    encoding: Encoding = None,
    game: GameFile = None,
    probes: Probes = False,
) -> None:
    """Make the figures that your own logs can support."""
    from turncoat.report.builds import build_report, prepare_report

    out = out.expanduser()
    prepare_report(out)
    corpus = read_logs(logs, columns, answer_pattern, encoding, game, probes=probes)
    warn_of_issues(corpus)
    names = ", ".join(Path(source).name or source for source in logs[:3]) + ", ..." * (len(logs) > 3)
    _conclude(out, build_report(corpus, out, title=f"turncoat: {printable(names)}", randomized=randomized or []))


def _conclude(out: Path, entries: list[dict[str, Any]]) -> None:
    for entry in entries:
        if "files" in entry:
            say(f"  made     {entry['name']}")
        elif "failed" in entry:
            say(f"  FAILED   {entry['name']}: {entry['failed']}", err=True)
        else:
            say(f"  skipped  {entry['name']}: {entry['skipped']}")
    say(f"Open {out / 'index.html'}")
    if any("failed" in entry for entry in entries):
        raise typer.Exit(1)
