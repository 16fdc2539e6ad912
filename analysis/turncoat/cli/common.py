"""What the commands share."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from turncoat.errors import InputError
from turncoat.terminal import printable

if TYPE_CHECKING:
    from turncoat.corpus.bundle import Corpus

Logs = Annotated[
    list[str],
    typer.Argument(help="Files, folders, saved corpora or names of public corpora.", show_default=False),
]
Out = Annotated[Path, typer.Option("--out", "-o", help="The folder to write to.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        "-c",
        metavar="OURS=YOURS",
        help="Your own name for a column, as in speaker=agent. May be repeated. `turncoat check` proposes these.",
        rich_help_panel="Reading",
    ),
]
AnswerPattern = Annotated[
    str | None,
    typer.Option(
        "--answer-pattern",
        help="How to find a debate's answers in its text: letter, number, boxed, or a regular expression with a group.",
        rich_help_panel="Reading",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        help="The encoding of text files, such as gbk or cp1250. By default it is detected.",
        rich_help_panel="Reading",
    ),
]
Probes = Annotated[bool, typer.Option("--probes", help="Also read MafiaScope's belief probes.")]
GameFile = Annotated[
    str | None,
    typer.Option(
        "--game",
        metavar="FILE",
        help="What was played: your own game's TOML file, or the name of a shipped game, such as mafia.",
        rich_help_panel="Reading",
    ),
]


def say(text: str = "", *, err: bool = False) -> None:
    typer.echo(printable(text), err=err)


def read_logs(
    logs: list[str],
    columns: list[str] | None,
    answer_pattern: str | None,
    encoding: str | None,
    game: str | None,
    *,
    probes: bool = False,
) -> "Corpus":
    """Load the logs with the reading options as typed, and say what was read."""
    from turncoat.loading import open_source, unparsed_answers
    from turncoat.report.check import summary

    mapping: dict[str, str | None] = {}
    for pair in columns or ():
        ours, equals, theirs = pair.partition("=")
        if not equals:
            raise InputError(f"--column {pair} has no equals sign. Write it as in --column speaker=agent.")
        if mapping.setdefault(ours, theirs or None) != (theirs or None):
            raise InputError(f"--column gives {ours} twice. Keep one.")
    with warnings.catch_warnings(record=True) as doubts:
        corpus = open_source(
            logs, columns=mapping, answer_pattern=answer_pattern, encoding=encoding, game=game, probes=probes
        )
    for doubt in doubts:
        say(str(doubt.message), err=True)
    say(f"Read {summary(corpus)}")
    if unparsed := unparsed_answers(corpus):
        say(unparsed)
    return corpus


def warn_of_issues(corpus: "Corpus") -> None:
    for severity in ("error", "warning"):
        if count := corpus.load_issues.filter(severity=severity).height:
            say(f"Reading gave {count:,} {severity}(s). `turncoat check` lists them.", err=True)


def with_verdict(row: dict[str, Any]) -> str:
    """A difference in points, its interval and its verdict."""
    from turncoat.corpus.prose import quote

    corrected = row["verdict"] == "no evidence" and (row["ci_low"] or 0) * (row["ci_high"] or 0) > 0
    return f"{quote(row, 'points')}: {row['verdict']}" + ", once the number of tests is allowed for" * corrected
