"""The one look of all figures."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import matplotlib.pyplot as plt
import polars as pl
from matplotlib.axes import Axes
from matplotlib.font_manager import fontManager
from matplotlib.ticker import PercentFormatter

from turncoat.inference.results import FEWEST_CASES
from turncoat.terminal import printable

# Okabe and Ito's colours. Wherever they carry meaning, so does shape, line or lightness.
BLUE, SKY, VERMILION, ORANGE = "#0072B2", "#56B4E9", "#D55E00", "#E69F00"
INK, GREY, PALE = "#222222", "#767676", "#DDDDDD"
GREEN, PURPLE = "#009E73", "#CC79A7"
SERIES: tuple[dict[str, Any], ...] = tuple(
    {"color": colour, "marker": marker}
    for colour, marker in zip((BLUE, VERMILION, INK, GREEN, PURPLE, ORANGE), "os^Dvp", strict=True)
)
COLUMN, PAGE = 3.4, 7.0  # inches

# For names that DejaVu cannot draw, where the system has one of these.
_OTHER_SCRIPTS = {"Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Microsoft YaHei", "Malgun Gothic"}
_OTHER_SCRIPTS |= {"Arial Unicode MS", "Hiragino Sans"}

STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", *sorted(_OTHER_SCRIPTS.intersection(fontManager.get_font_names()))],
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4.5,
    "figure.constrained_layout.use": True,
    "figure.dpi": 130,
    "pdf.fonttype": 42,
}
_STAMP = "SIMULATED DATA"

Arguments = ParamSpec("Arguments")
Drawn = TypeVar("Drawn")


def styled(draw: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
    """Draw in the project's style, and leave the user's own settings alone."""

    @wraps(draw)
    def in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Drawn:
        with mpl.rc_context(STYLE):
            return draw(*args, **kwargs)

    return in_style


def axes_or_new(ax: Axes | None, width: float = COLUMN, height: float = 2.5) -> Axes:
    return plt.subplots(figsize=(width, height))[1] if ax is None else ax


def label(text: object, longest: int = 24) -> str:
    """Text from a log as a label: on one line, not too long, and never read as mathematics."""
    line = " ".join(printable(str(text)).split())
    half = (longest - 1) // 2
    return (line if len(line) <= longest else f"{line[:half]}…{line[-half:]}").replace("$", r"\$")


def distinct_labels(names: Iterable[str], longest: int = 24) -> dict[str, str]:
    """A label for each name, and no two alike. Long names lose an ending that they share, and not their middle."""
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(name[-5:] if len(name) > longest else f"whole {name}", []).append(name)
    short: dict[str, str] = {}
    for group in alike.values():
        # Whole words go, or agent10 would read as agent1.
        words, cut = [re.findall(r"\d+|[^\W\d_]+|[\W_]", name) for name in group], ""
        while len(group) > 1 and all(words) and len({own[-1] for own in words}) == 1:
            words, cut = [own[:-1] for own in words], "…"
        short |= zip(group, (label("".join(own) + cut, longest) for own in words), strict=True)
    counts = Counter(short.values())
    return {name: f"{text} #{k}" if counts[text] > 1 else text for k, (name, text) in enumerate(short.items(), 1)}


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1, decimals=0))


def stamp_if_simulated(ax: Axes, result: pl.DataFrame | bool) -> None:
    simulated = result if isinstance(result, bool) else "simulated" in result and result["simulated"].any()
    figure = ax.get_figure(root=True)
    if simulated and figure and all(text.get_text() != _STAMP for text in figure.texts):
        size = 4.5 * figure.get_figwidth()
        figure.text(0.5, 0.5, _STAMP, size=size, color=VERMILION, alpha=0.22, ha="center", va="center", rotation=12)


def without_handfuls(table: pl.DataFrame) -> pl.DataFrame:
    """No estimate for a row with a handful of cases, or for a comparison with such a group."""
    sizes = [pl.col(name) for name in ("n", "n_reference") if name in table]
    if not sizes:
        return table
    sizes += [pl.col("n") - pl.col("n_reference")] * (len(sizes) == 2)
    enough = (pl.min_horizontal(sizes) >= FEWEST_CASES).fill_null(True)
    return table.with_columns(pl.when(enough).then(pl.col("estimate", "ci_low", "ci_high")).name.keep())


def draw_intervals(ax: Axes, places: Any, table: pl.DataFrame, *, across: bool = False, **look: Any) -> None:
    """``estimate`` as points and ``ci_low`` to ``ci_high`` as lines, upright or ``across``."""
    if table.is_empty():
        # An empty line that is not clipped has its extent in the figure's corner, which wrecks the layout.
        return
    look = {"color": BLUE, "marker": "o"} | look
    table = without_handfuls(table)
    low, high, estimate = (table[name].cast(pl.Float64).to_numpy() for name in ("ci_low", "ci_high", "estimate"))
    (ax.hlines if across else ax.vlines)(places, low, high, color=look["color"])
    ax.plot(*((estimate, places) if across else (places, estimate)), linestyle="none", clip_on=False, **look)
