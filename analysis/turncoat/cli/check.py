"""``turncoat check``."""

from typing import Annotated

import typer

from turncoat.cli.common import AnswerPattern, Columns, Encoding, GameFile, Logs, Probes, read_logs, say

_PLACES_SHOWN = 3
_MESSAGES_SHOWN = 25


def check(
    logs: Logs,
    columns: Columns = None,
    answer_pattern: AnswerPattern = None,
    encoding: Encoding = None,
    game: GameFile = None,
    everything: Annotated[bool, typer.Option("--all", help="List every issue at every place.")] = False,
    probes: Probes = False,
) -> None:
    """Show what is read, what is skipped and which studies apply. Exits with 1 if anything cannot be read.

    If your columns have other names, it proposes how to map them.
    """
    from turncoat.report.check import grouped_issues, table_sizes

    corpus = read_logs(logs, columns, answer_pattern, encoding, game, probes=probes)
    for name, size in table_sizes(corpus).items():
        say(f"  {size:>9,} {name}")
    issues = grouped_issues(corpus)
    say("\nIssues:" if issues else "\nNothing was skipped or repaired.")
    for issue in issues[: None if everything else _MESSAGES_SHOWN]:
        say(f"  {issue['severity']}: {issue['message']}")
        shown = issue["places"][: None if everything else _PLACES_SHOWN]
        for place in shown:
            say(f"    {place}")
        if len(shown) < issue["times"]:
            say(f"    and {issue['times'] - len(shown):,} more (--all lists them)")
    if not everything and len(issues) > _MESSAGES_SHOWN:
        say(f"  and {len(issues) - _MESSAGES_SHOWN:,} other messages (--all lists them)")
    from turncoat.catalogue import obstacles
    from turncoat.report.studies import not_checked

    say("\nStudies:")
    for study, reason in obstacles(corpus):
        say(f"  no   {study.title}: {reason}" if reason else f"  yes  {study.title}")
    if gaps := not_checked(corpus):
        say("\n  ".join(["\nNot checked:", *gaps]))
    if any(issue["severity"] == "error" for issue in issues):
        raise typer.Exit(1)
