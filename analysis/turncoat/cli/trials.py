"""What ``turncoat play`` shows after trials: the primary contrast, and the curve in words and as a figure."""

import io
from pathlib import Path

import matplotlib as mpl
import polars as pl

from turncoat.cli.common import say, with_verdict
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features.trials import trial_answers
from turncoat.groupthink.chains import error_reach
from turncoat.groupthink.conforming import conformity_curve
from turncoat.outputs import Outputs
from turncoat.report.tables import as_csv

_BAR = 20


def show_curve(corpus: Corpus, out: Path) -> None:
    mpl.use("Agg")
    from turncoat.plot import trials as plot

    of_chains = "first_answer" in corpus.games
    try:
        table = error_reach(corpus) if of_chains else conformity_curve(corpus)
    except NotAnswerable as reason:
        return say(f"There is no curve. {reason}")
    overall = table if of_chains else table.filter(sureness="all")
    if of_chains:
        rows = table.filter(control=table["control"].min())
        _print(
            rows.with_columns(group=pl.format("first answer {}", "first_answer"), line=pl.format("place {}", "place"))
        )
    else:
        _print(overall.with_columns(group=pl.format("cure {}", "cure"), line="peers"))
    if not table["simulated"].any():
        _account_for(trial_answers(corpus), overall)
    picture, draw = io.BytesIO(), plot.error_reach if of_chains else plot.conformity_curve
    draw(table).get_figure(root=True).savefig(picture, format="png", dpi=200)  # type: ignore[union-attr]
    Outputs(out, "play").write({"curve.png": picture.getvalue(), "curve.csv": as_csv(table)})
    return say(f"Drew {out / 'curve.png'}. Its numbers are in curve.csv.")


def _account_for(trials: pl.DataFrame, table: pl.DataFrame) -> None:
    if in_words := trials["on_options"].null_count():
        say(
            f"Warning: {in_words:,} of {trials.height:,} answers came in words, and count as certain. "
            "`in_words` in curve.csv has them by arm.",
            err=True,
        )
    if shares := table["on_options"].drop_nulls().to_list():
        say(f"By arm, {min(shares):.0%} to {max(shares):.0%} of the probability was on an option. Only that counts.")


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
