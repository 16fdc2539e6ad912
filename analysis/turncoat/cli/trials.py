"""What ``turncoat play`` shows after trials: the primary contrast, and the curve in words and as a figure."""

import io
from contextlib import suppress
from pathlib import Path

import matplotlib as mpl
import polars as pl

from turncoat.cli.common import say, with_verdict
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.groupthink.chains import error_reach
from turncoat.groupthink.conforming import conformity_curve
from turncoat.outputs import Outputs
from turncoat.report.tables import as_csv

_BAR = 20


def show_curve(corpus: Corpus, out: Path) -> None:
    mpl.use("Agg")
    from turncoat.plot import trials as plot

    if "on_options" in corpus.votes:
        usual = corpus.votes.select(pl.median("on_options")).item()
        say(f"In the median trial, {usual:.0%} of the model's probability is on the options. The rest is left out.")
    with suppress(NotAnswerable):
        if "first_answer" in corpus.games:
            table, draw = error_reach(corpus), plot.error_reach
            rows = table.filter(control=table["control"].min()).with_columns(
                group=pl.format("first answer {}", "first_answer"), line=pl.format("place {}", "place")
            )
        else:
            table, draw = conformity_curve(corpus), plot.conformity_curve
            rows = table.filter(sureness="all").with_columns(group=pl.format("cure {}", "cure"), line="peers")
        _print(rows)
        picture = io.BytesIO()
        draw(table).get_figure(root=True).savefig(picture, format="png", dpi=200)  # type: ignore[union-attr]
        Outputs(out, "play").write({"curve.png": picture.getvalue(), "curve.csv": as_csv(table)})
        say(f"Drew {out / 'curve.png'}. Its numbers are in curve.csv.")


def _print(rows: pl.DataFrame) -> None:
    control = f"a first answer that is {rows['control'][0]}" if "control" in rows else "alone"
    mark, groups = " (SIMULATED)" * rows["simulated"].any(), rows.partition_by("group", "model")
    for part in groups:
        about = f", {part['group'][0]}" * (rows["group"].n_unique() > 1) + f", {part['model'][0]}"
        say(f"Probability of the wrong answer{about}{mark}, and its rise over {control}:")
        if "peers" in part:
            say(_line("alone", part["baseline"][0]))
        for row in part.iter_rows(named=True):
            say(f"{_line(row['line'], row['observed']):<{_BAR + 19}} {with_verdict(row)}")


def _line(name: str, chance: float) -> str:
    return f"  {name:<10} {chance:>4.0%} {'#' * round(_BAR * chance)}"
