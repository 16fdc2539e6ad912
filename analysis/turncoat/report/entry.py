"""What a notebook uses to hand in a figure or a table."""

import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from turncoat.files import write_atomically
from turncoat.inference.results import FEWEST_CASES
from turncoat.report.tables import as_cells, as_csv, as_latex
from turncoat.report.wording import for_a_reader, in_words, reword, with_titles

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = ("pdf", "png", "tex", "csv", "evidence.csv")


class Entry:
    """One figure or table of a report. Get it from :meth:`Run.figure`."""

    def __init__(
        self, name: str, title: str, place: int, folder: Path | None, *, quoting: bool, main: bool = False
    ) -> None:
        self._name, self._place, self._folder, self._quoting = name, place, folder, quoting
        #: Set it anew where the numbers decide what it should say.
        self.title = title
        self._findings: list[str] = []
        self._opening: dict[str, Any] = {"main": True} if main else {}
        # The paper's tables are published, and the corpora's text is not ours to publish.
        self._withheld = () if quoting else ("text", "words")

    def finding(self, statement: str) -> None:
        """State what the numbers show, before saving. The run gathers these in ``findings.md``."""
        self._findings.append(self._plain(statement))

    def headline(self, statement: str, row: Mapping[str, Any] | pl.DataFrame | None = None, test: str = "") -> None:
        """A finding for the page's first screen. ``row`` gives its verdict, and ``test`` may call it primary.

        A row with a handful of cases makes none.
        """
        row = row.row(0, named=True) if isinstance(row, pl.DataFrame) else row or {}
        if row.get("n", FEWEST_CASES) >= FEWEST_CASES:
            told = {"statement": self._plain(statement), "verdict": row.get("verdict"), "test": test}
            self._opening.setdefault("headlines", []).append(told)

    def introduce(self, statement: str) -> None:
        """Say what was studied, above the paper's findings."""
        self._opening["introduction"] = self._plain(statement)

    def _plain(self, text: str) -> str:
        text = for_a_reader(" ".join(text.split()))
        return text if self._quoting else with_titles(text)

    def save(self, figure: "Figure", table: pl.DataFrame, caption: str, evidence: pl.DataFrame | None = None) -> None:
        """``table`` holds the numbers drawn, and ``evidence`` the rows of the logs behind them."""
        files: dict[str, bytes | str] = {}
        if not self._quoting:
            reword(figure, with_titles)
        # A figure of the paper is printed at its own width, so it is finer than the others on a screen.
        dpi = 300 if "main" in self._opening else 200
        # Without dates and versions, an unchanged figure is an unchanged file.
        formats = {"pdf": {"CreationDate": None, "Creator": None, "Producer": None}, "png": {"Software": None}}
        for suffix, metadata in formats.items() if self._folder else ():
            buffer = io.BytesIO()
            figure.savefig(buffer, format=suffix, dpi=dpi, metadata=metadata)
            files[suffix] = buffer.getvalue()
        self._hand_in(files, table, caption, evidence)

    def save_table(
        self,
        table: pl.DataFrame,
        caption: str,
        evidence: pl.DataFrame | None = None,
        *,
        columns: Mapping[str, str] | Sequence[str] | None = None,
        rows: int | None = None,
    ) -> None:
        """A table with no figure. The CSV has all of it; the page and the LaTeX file show ``columns`` and ``rows``.

        ``columns`` may map names to headings. An ``estimate`` is shown with its interval.
        """
        cells = as_cells(in_words(table[:rows], titles=not self._quoting), columns)
        if self._folder is None:
            from IPython.display import display

            with pl.Config(tbl_rows=200, fmt_str_lengths=400, tbl_hide_column_data_types=True):
                display(cells)
        latex = as_latex(cells, self._plain(f"{self.title}. {caption}"), self._name)
        self._hand_in({"tex": latex}, table, caption, evidence, header=cells.columns, rows=cells.rows())

    def _hand_in(
        self, files: dict[str, bytes | str], table: pl.DataFrame, caption: str, evidence: Any, **more: Any
    ) -> None:
        caption = self._plain(caption)
        if self._folder is None:
            headlines = [headline["statement"] for headline in self._opening.get("headlines", ())]
            print(f"{self.title}. {caption}", *headlines, *self._findings, sep="\n\n")
            return
        files["csv"] = as_csv(table.drop(self._withheld, strict=False))
        if evidence is not None:
            files["evidence.csv"] = as_csv(evidence.drop(self._withheld, strict=False))
        for suffix, content in files.items():
            write_atomically(self._folder / f"{self._name}.{suffix}", content)
        names = [f"{self._name}.{suffix}" for suffix in SUFFIXES if suffix in files]
        for suffix, rows in (("csv", table), ("evidence.csv", evidence)):
            if rows is not None and "game_id" in rows and "ref" in rows:
                more["has_refs"] = f"{self._name}.{suffix}"
        self._record(caption=caption, findings=self._findings, files=names, **self._opening | more)

    def _skip(self, reason: str) -> None:
        place = {"main": True} if "main" in self._opening else {}
        self._record(skipped=self._plain(reason) if self._quoting else reason, **place)
        print(f"{self.title}: not made. {reason}")

    def _record(self, **outcome: Any) -> None:
        if self._folder:
            entry = {"name": self._name, "title": self.title, **outcome}
            write_atomically(self._folder / f"{self._place:03}.json", json.dumps(entry))
