"""A result table as CSV, as cells to read, and as LaTeX."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from turncoat.export.tables import inert

_DIGITS = 6
_WIDEST_PLAIN_CELL = 28
_HEADINGS = {"n_clusters": "independent groups", "n_games": "games", "p_adjusted": "corrected p", "game_id": "game"}
_LATEX = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "\n": " ",
}


def as_csv(table: pl.DataFrame) -> str:
    """Rounded, so that every machine writes the same digits. A spreadsheet will run no cell as a formula."""
    text, numbers = pl.col(pl.String), pl.col(pl.Float64)
    joined = table.with_columns(pl.col(pl.List(pl.String)).list.join("|"))
    # Sums that should cancel leave dust, which differs with their order.
    rounded = pl.when(numbers.abs() < 1e-13).then(0.0).otherwise(numbers.round_sig_figs(_DIGITS)).name.keep()
    return joined.with_columns(inert(text), rounded).write_csv()


def as_cells(table: pl.DataFrame, columns: Mapping[str, str] | Sequence[str] | None) -> pl.DataFrame:
    """Text for a reader, under its headings.

    >>> as_cells(pl.DataFrame({"estimate": [0.5], "ci_low": [-0.1], "ci_high": [0.912], "n": [1200]}), None).row(0)
    ('0.50 (−0.10 to 0.91)', '1,200')
    """
    names = columns or [name for name in table.columns if name not in ("ci_low", "ci_high", "simulated")]
    headings = (
        names if isinstance(names, Mapping) else {name: _HEADINGS.get(name, name.replace("_", " ")) for name in names}
    )
    rows = [[_cell(row, name) for name in headings] for row in table.iter_rows(named=True)]
    return pl.DataFrame(rows, dict.fromkeys(headings.values(), pl.String), orient="row")


def _cell(row: Mapping[str, Any], name: str) -> str:
    value = row[name]
    if name == "estimate" and value is not None and row.get("ci_low") is not None:
        return f"{_plain(value)} ({_plain(row['ci_low'])} to {_plain(row['ci_high'])})"
    if name in ("p_value", "p_adjusted") and value is not None:
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    return _plain(value)


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{round(value, 2) + 0.0:,.2f}".replace("-", "−")
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def as_latex(cells: pl.DataFrame, caption: str, name: str) -> str:
    """Needs the packages ``booktabs`` and ``tabularx``."""

    def escaped(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    def line(row: Sequence[str]) -> str:
        # The braces keep a leading [ from being read as the argument of the row before.
        return "{}" + " & ".join(map(escaped, row)) + r" \\"

    wraps = [max(map(len, cells[name]), default=0) > _WIDEST_PLAIN_CELL for name in cells.columns]
    layout = "".join("X" if wrapped else "l" for wrapped in wraps)
    kind, width = ("tabularx", r"{\textwidth}") if any(wraps) else ("tabular", "")
    lines = [
        r"\begin{table*}\centering\footnotesize",
        rf"\caption{{{escaped(caption)}}}\label{{tab:{name}}}",
        rf"\begin{{{kind}}}{width}{{{layout}}}",
        *(r"\toprule", line(cells.columns), r"\midrule", *map(line, cells.rows()), r"\bottomrule"),
        rf"\end{{{kind}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
