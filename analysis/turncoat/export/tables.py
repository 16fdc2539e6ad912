"""The tables as pandas frames, as a ``DatasetDict`` and as CSV files."""

import os
from importlib import import_module
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import TurncoatError
from turncoat.export.folder import staged

# What a spreadsheet takes for a formula. Apostrophes before it count too, so that dropping one always undoes this.
_FORMULA = r"^'*(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"


def _filled(corpus: Corpus) -> dict[str, pl.DataFrame]:
    tables = {name: getattr(corpus, name) for name in schema.OWN_TABLES}
    tables |= {stored: corpus.inherited(name) for name, stored in schema.INHERITED.items()}
    return {name: table for name, table in tables.items() if table.height}


def _needed(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        cure = f'Run pip install {module}, or pip install ".[{extra}]" in a clone of turncoat.'
        raise TurncoatError(f"This export needs {module}. {cure}") from error


def to_pandas(corpus: Corpus) -> dict[str, Any]:
    """Every table as a pandas frame, by its name. Whole numbers and Booleans with gaps keep their type.

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.to_pandas(tc.simulate_games(2))["players"].shape[0]
    14
    """
    pandas = _needed("pandas", "lab")
    _needed("pyarrow", "lab")
    tables = {name: getattr(corpus, name) for name in schema.OWN_TABLES} | _filled(corpus)
    nullable = {"int64": pandas.Int64Dtype(), "bool": pandas.BooleanDtype()}
    return {
        name: table.to_arrow().to_pandas(types_mapper=lambda kind: nullable.get(str(kind)))
        for name, table in tables.items()
    }


def to_datasets(corpus: Corpus) -> Any:
    """A Hugging Face ``DatasetDict`` with a split for each table that has rows. :func:`load` reads it back."""
    datasets = _needed("datasets", "datasets")
    # The oldest Arrow types, because `datasets` knows no string views.
    oldest = pl.CompatLevel.oldest()
    return datasets.DatasetDict(
        {name: datasets.Dataset(table.to_arrow(compat_level=oldest)) for name, table in _filled(corpus).items()}
    )


def save_datasets(corpus: Corpus, folder: str | os.PathLike[str]) -> None:
    splits = to_datasets(corpus)
    with staged(folder) as draft:
        splits.save_to_disk(str(draft))


def to_csv(corpus: Corpus, folder: str | os.PathLike[str]) -> None:
    """Write a CSV file for each table that has rows, for spreadsheets.

    Text that a spreadsheet would run as a formula gets an apostrophe before it. Lists are joined by ``|``.
    """
    marks = corpus.games.select("game_id", "simulated")
    tables = _filled(corpus)
    with staged(folder, (f"{name}.csv" for name in tables)) as draft:
        for name, table in tables.items():
            if marks["simulated"].any() and "simulated" not in table:
                table = table.join(marks, on="game_id", how="left", maintain_order="left")
            table = table.with_columns(pl.col(schema.NAMES).list.join("|"))
            table = table.with_columns(inert(pl.col(pl.String)).name.keep())
            table.columns = pl.DataFrame({"name": table.columns}).select(inert(pl.col("name"))).to_series().to_list()
            with (draft / f"{name}.csv").open("wb") as stream:
                # Without the mark, Excel reads UTF-8 as Windows-1252. Without the quotes, a semicolon can start a cell.
                table.write_csv(stream, include_bom=True, quote_style="non_numeric")


def inert(text: pl.Expr) -> pl.Expr:
    return (
        pl.when(~text.str.contains(_FORMULA) | text.str.contains(_NUMBER))
        .then(text)
        .otherwise(text.str.replace("^", "'"))
    )
