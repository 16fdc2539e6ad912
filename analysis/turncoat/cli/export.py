"""``turncoat export``."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from turncoat.cli.common import AnswerPattern, Columns, Encoding, GameFile, Logs, Out, read_logs, say, warn_of_issues


class Form(StrEnum):
    CSV = "csv"
    GRAPHML = "graphml"
    CONVOKIT = "convokit"
    DATASETS = "datasets"
    CORPUS = "corpus"


def export(
    logs: Logs,
    to: Annotated[
        Form, typer.Option("--to", case_sensitive=False, help="`corpus` is a saved corpus, which loads fastest.")
    ] = Form.CSV,
    out: Out = Path("export"),
    columns: Columns = None,
    answer_pattern: AnswerPattern = None,
    encoding: Encoding = None,
    game: GameFile = None,
) -> None:
    """Write the tables or the graphs of any logs in a form that other tools open."""
    from turncoat.corpus.store import check_save
    from turncoat.export.convokit import to_convokit
    from turncoat.export.folder import check_export
    from turncoat.export.graphml import to_graphml
    from turncoat.export.tables import save_datasets, to_csv

    out = out.expanduser()
    if to is Form.CORPUS:
        check_save(out)
    else:
        check_export(out, logs)
    corpus = read_logs(logs, columns, answer_pattern, encoding, game)
    warn_of_issues(corpus)
    if to is Form.CORPUS:
        corpus.save(out)
    else:
        writers = {Form.CSV: to_csv, Form.GRAPHML: to_graphml, Form.CONVOKIT: to_convokit, Form.DATASETS: save_datasets}
        writers[to](corpus, out)
    say(f"Wrote {out}")
