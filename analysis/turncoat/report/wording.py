"""Plain words for a reader who does not write code."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from turncoat.datasets.catalog import TITLES
from turncoat.inference.results import ASSOCIATION, EFFECT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Row = Mapping[str, Any] | pl.DataFrame
# The name "clinicians" is a plain word already.
_CORPUS = re.compile(rf"(?<![\w/-])({'|'.join(sorted(TITLES.keys() - {'clinicians'}))})(?![\w/-])")
DESIGNS = {
    "observational": "As observed",
    "negative_control": "Where no vote could be seen",
    "randomized": "Against a random control",
    "randomized_debate": "Against debaters who answer alone",
    "randomized_estimates": "Against those who saw nobody",
    "fork": "With one vote changed in a replay",
    "fork_without_errors": "The same, without server errors",
    "leanings": "Against earlier private leanings",
}
_TERMS = {
    *("contrast", "estimator", "gap", "kind", "known_from", "measure", "outcome", "predictor", "rate"),
    *("relation", "study", "test"),
}
# The studies' reasons are written for Python, and a report is made at the command line.
_FOR_A_READER = (
    (r" In Python, .*?\.(?= [A-Z\d]|$)", ""),
    (r"`([^`]+)`", r"“\1”"),
    (r"(?<=set )game_type", "“game_type”"),
    (r"(?<![\d,])(1 (?:[\w-]+ ){0,2}?\w+)\(s\)", r"\1"),
    (r"(?<=\w)\(s\)", "s"),
    (r"independent clusters of games|(?:independent )?clusters", "independent groups of games"),
    (r"(?:independent )?cluster(?: of games)?\b(?!”)", "independent group of games"),
    (r"randomized=['\"](\w+)['\"]", r"--randomized \1"),
    (r"randomized=( or --randomized)?", "--randomized"),
)


def spoken(name: str) -> str:
    return name.replace("_", " ")


def with_titles(text: str) -> str:
    """
    >>> with_titles("avalon-nlu 0.15; mafiascope 0.66")
    'Avalon (people) 0.15; Mafia (agents) 0.66'
    """
    return _CORPUS.sub(lambda name: TITLES[name[1]], text)


def for_a_reader(text: str) -> str:
    """
    >>> for_a_reader("1 claim(s) in 21 game(s) need the column `eliminated`. Intervals are over clusters.")
    '1 claim in 21 games need the column “eliminated”. Intervals are over independent groups of games.'
    """
    for pattern, words in _FOR_A_READER:
        text = re.sub(pattern, words, text)
    return text


def in_words(table: pl.DataFrame, *, titles: bool) -> pl.DataFrame:
    """The studies' own terms without their underscores. What comes from a log stays as it is."""
    text = [name for name, kind in table.schema.items() if kind == pl.String]
    words = [pl.col(name).str.replace_all("_", " ") for name in text if name in _TERMS]
    words += [pl.col("design").replace(DESIGNS).str.replace_all("_", " ")] * ("design" in text)
    return table.with_columns(*words, *[pl.col("corpus").replace(TITLES)] * (titles and "corpus" in text))


def reword(figure: "Figure", plain: Callable[[str], str]) -> None:
    from matplotlib.text import Text
    from matplotlib.ticker import FuncFormatter

    def reworded(labels: FuncFormatter) -> FuncFormatter:
        return FuncFormatter(lambda place, number: plain(labels(place, number)))

    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        if isinstance(labels := axis.get_major_formatter(), FuncFormatter):
            axis.set_major_formatter(reworded(labels))
    for text in figure.findobj(Text):
        text.set_text(plain(text.get_text()))


def direction(row: Row, above: str, below: str, unclear: str) -> str:
    """The words that the row's verdict and sign allow.

    >>> direction({"estimate": 0.2, "verdict": "no evidence"}, "raises", "lowers", "may not change")
    'may not change'
    """
    row = _one(row)
    return unclear if row["verdict"] not in (EFFECT, ASSOCIATION) else above if row["estimate"] > 0 else below


def gap(row: Row, more: str = "more", less: str = "less") -> str:
    """A difference of shares in whole points, with its direction in words.

    >>> gap({"estimate": -0.215, "ci_low": -0.253, "ci_high": -0.176}, "more often", "less often")
    '22 points less often (95% interval 18 to 25)'
    >>> gap({"estimate": 0.031, "ci_low": -0.085, "ci_high": 0.147})
    '3 points more (95% interval 8 less to 15 more)'
    """
    row = _one(row)
    size = round(100 * abs(row["estimate"]))
    text = f"{size} point{'s' * (size != 1)} {more if row['estimate'] >= 0 else less}"
    if row["ci_low"] is None:
        return text
    low, high = (abs(round(100 * row[end])) for end in ("ci_low", "ci_high"))
    if row["ci_low"] < 0 < row["ci_high"]:
        return f"{text} (95% interval {low} {less.split()[0]} to {high} {more.split()[0]})"
    return f"{text} (95% interval {min(low, high)} to {max(low, high)})"


def _one(row: Row) -> Mapping[str, Any]:
    return row.row(0, named=True) if isinstance(row, pl.DataFrame) else row
