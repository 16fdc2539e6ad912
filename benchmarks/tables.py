"""Sets the measurements against the targets, as Markdown."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.long_logs import SHAPES
from turncoat.files import write_atomically

SCALES = (1, 10, 100)
TIMES_FASTER, SHARE_OF_MEMORY, MOST_BYTES, MOST_SECONDS_TO_START = 50, 1 / 5, 4e9, 0.5
MOST_FOR_TENFOLD, MOST_BYTES_TO_CHECK = 15, 1e9
BEGIN_TENFOLD = "<!-- written by scripts/benchmark --tenfold -->"
BEGIN, END = "<!-- written by scripts/benchmark -->", "<!-- end of what it writes -->"
_CORPORA = {"mafia": "simulated games of Mafia", "debates": "simulated debates", "real": "real games"}
Results = Mapping[str, Any]


def allowed_growth(small: int, large: int) -> float:
    """How many times longer work of n log n takes."""
    return large * math.log(max(large, 2)) / (small * math.log(max(small, 2)))


def report(
    loading: Results, growth: Results, one_game: Sequence[Results], start: Results, machine: str
) -> tuple[str, bool]:
    """The text, and whether every target is met."""
    ours, theirs = (_medians(loading[name]) for name in ("turncoat", "convokit"))
    faster, share = theirs["clock"] / ours["clock"], ours["added"] / theirs["added"]
    studies, beyond, unfed = _growth(growth)
    largest, utterances = growth["mafia"][-1], f"{loading['turncoat'][0]['counts'][2]:,} utterances"
    peak, tested = max(largest["peak"], largest["written"]["peak"]), len(largest["studies"]) - len(unfed)
    targets = [
        (
            f"Loading {utterances}: {TIMES_FASTER} times as fast as ConvoKit",
            f"{faster:.0f} times",
            faster >= TIMES_FASTER,
        ),
        ("The same, in a fifth of its memory", f"{share:.1%}", share <= SHARE_OF_MEMORY),
        ("Studies grow no faster than n log n", f"{tested - len(beyond)} of {tested} studies", not beyond),
        (f"{largest['games']:,} games through the studies in 4 GB", f"{peak / 1e9:.2f} GB", peak < MOST_BYTES),
        *(
            (f"`{name}` in {MOST_SECONDS_TO_START} s", f"{median(times):.2f} s", median(times) < MOST_SECONDS_TO_START)
            for name, times in start.items()
        ),
    ]
    written, game = largest["written"], _medians(one_game)
    parts = [
        f"Measured on {machine}.",
        _targets(targets),
        "### Loading",
        _table(
            ("Library", "CPU seconds (range)", "Seconds on the clock", "MB added", "MB with imports", "MB on disk"),
            [_loading_row(title, loading) for title in ("turncoat", "ConvoKit")],
        ),
        f"Simulating and saving {largest['games']:,} games takes {written['seconds']:.0f} CPU seconds and "
        f"{written['peak'] / 1e6:,.0f} MB, and they fill {written['bytes'] / 1e6:,.0f} MB on disk.\n"
        f"Opening that folder and viewing one game takes {game['cpu']:.2f} CPU seconds and adds "
        f"{game['added'] / 1e6:,.0f} MB.",
        *studies,
    ]
    if unfed:
        parts.append(f"None of these corpora holds what these need: {', '.join(f'`{name}`' for name in unfed)}.")
    return "\n\n".join(parts), all(met for *_, met in targets)


def _growth(growth: Results) -> tuple[list[str], list[str], list[str]]:
    """The tables, the studies that grow too fast, and those that gave no rows anywhere."""
    parts, beyond, fed = [], [], set()
    for kind, runs in growth.items():
        sizes, rows = [run["games"] for run in runs], []
        most = allowed_growth(sizes[0], sizes[-1])
        for name in runs[0]["studies"]:
            # A study that learns from the games may need more of them than the first size has.
            timed = {run["games"]: own["seconds"] for run in runs if (own := run["studies"][name])["answered"]}
            if len(timed) > 1 and name not in fed:
                fed.add(name)
                # A coarse clock can give 0.
                grown = timed[max(timed)] / max(timed[min(timed)], 1e-3)
                too_fast = grown > allowed_growth(min(timed), max(timed))
                beyond += [name] * too_fast
                seconds = (f"{timed[size]:.2f}" if size in timed else "too few games" for size in sizes)
                rows.append((f"`{name}`", *seconds, f"{grown:.0f}" + " **too fast**" * too_fast))
        parts += [
            f"### Studies of {_CORPORA[kind]}",
            f"CPU seconds. From the first size to the last, n log n grows {most:.0f} times. "
            f"Memory peaks at {runs[-1]['peak'] / 1e6:,.0f} MB.",
            _table(("Study", *(f"{size:,} games" for size in sizes), "Growth"), rows),
        ]
    return parts, beyond, [name for name in growth["mafia"][0]["studies"] if name not in fed]


def tenfold_report(shapes: Mapping[str, Sequence[Results]], long_game: Results, machine: str) -> tuple[str, bool]:
    """The text, and whether every target is met. Each shape has its smaller run and its larger."""
    cells: dict[str, dict[str, str]] = {}
    growths = []
    for name, (small, large) in shapes.items():
        for work in filter(small["seconds"].__contains__, large["seconds"]):
            # A coarse clock can give 0.
            growths.append(grown := large["seconds"][work] / max(small["seconds"][work], 1e-3))
            verdict = " **too fast**" * (grown > MOST_FOR_TENFOLD)
            cells.setdefault(work, {})[name] = f"{large['seconds'][work]:.2f} ({grown:.0f}){verdict}"
        for work in SHAPES[name].of_pairs:
            cells.setdefault(work, {})[name] = "pairs"
    pages = {name: (large["page"], large["page"] / small["page"]) for name, (small, large) in shapes.items()}
    most, most_of_pages, peak = max(growths), max(grown for _, grown in pages.values()), long_game["peak"]
    targets = [
        (
            f"Ten times the log in at most {MOST_FOR_TENFOLD} times the time",
            f"{most:.1f} times at most, in {len(growths)} measurements",
            most <= MOST_FOR_TENFOLD,
        ),
        (
            "The same for the size of the explorer's page",
            f"{most_of_pages:.1f} times",
            most_of_pages <= MOST_FOR_TENFOLD,
        ),
        (
            f"`check` on one game of {long_game['messages']:,} messages in 1 GB",
            f"{peak / 1e9:.2f} GB, in {long_game['seconds']:.0f} CPU seconds",
            peak < MOST_BYTES_TO_CHECK,
        ),
    ]
    rows = [
        ("Messages", *(f"{large['messages']:,}" for _, large in shapes.values())),
        ("MB of the page", *(f"{size / 1e6:.1f} ({grown:.0f})" for size, grown in pages.values())),
        *((f"`{work}`", *(own.get(name, "") for name in shapes)) for work, own in cells.items()),
    ]
    parts = [
        f"Measured on {machine}.",
        _targets(targets),
        "CPU seconds for the larger log, and in brackets how many times the smaller's that is. "
        "An empty cell is a study that these logs cannot feed.",
        _table(("Work", *(SHAPES[name].title for name in shapes)), rows),
    ]
    return "\n\n".join(parts), all(met for *_, met in targets)


def _targets(targets: Sequence[tuple[str, str, bool]]) -> str:
    return _table(("Target", "Measured", "Met"), [(*words, "yes" if met else "**no**") for *words, met in targets])


def _loading_row(title: str, loading: Results) -> tuple[str, ...]:
    runs = loading[title.lower()]
    middle, cpu = _medians(runs), [run["cpu"] for run in runs]
    sizes = (middle["added"], middle["peak"], loading["bytes"][title.lower()])
    return (
        f"{title} {runs[0]['version']}",
        f"{middle['cpu']:.2f} ({min(cpu):.2f} to {max(cpu):.2f})",
        f"{middle['clock']:.2f}",
        *(f"{size / 1e6:,.0f}" for size in sizes),
    )


def _medians(runs: Sequence[Results]) -> dict[str, float]:
    return {name: median(run[name] for run in runs) for name in ("cpu", "clock", "added", "peak")}


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(head), *lines[1:]])


def write_into(page: Path, text: str, begin: str = BEGIN) -> None:
    before, _, rest = page.read_text(encoding="utf-8").partition(begin)
    if END not in rest:
        raise SystemExit(f"{page} has lost the marks {begin} and {END}. Put them back.")
    write_atomically(page, f"{before}{begin}\n\n{text}\n\n{END}{rest.partition(END)[2]}")
