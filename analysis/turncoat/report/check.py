"""What was read from some logs, and what was skipped."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.io.faults import place_of
from turncoat.report.entry import Entry

_SEVERITIES = ("error", "warning", "note")


def summary(corpus: Corpus) -> str:
    games = corpus.games
    kinds = {
        "forks": games["parent_id"].count(),
        "excluded": games["excluded"].sum(),
        "simulated": games["simulated"].sum(),
    }
    groups = games["cluster"].n_unique()
    among = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
    return (
        f"{len(corpus):,} game{'s' * (len(corpus) != 1)}{f' ({among})' if among else ''} "
        f"in {groups:,} independent group{'s' * (groups != 1)}, "
        f"from {', '.join(games['corpus'].unique(maintain_order=True))}."
    )


def contents(corpus: Corpus) -> str:
    words = {"players": "seat", "utterances": "message", "votes": "vote", "beliefs": "private belief"}
    held = [f"{size:,} {word}{'s' * (size != 1)}" for name, word in words.items() if (size := corpus._height(name))]
    return f"In all: {', '.join(held)}." if held else ""


def losses(corpus: Corpus) -> str:
    counts = Counter(corpus.load_issues["severity"])
    errors, doubts = counts["error"], counts["warning"]
    lost = f"{errors:,} {'row or file' if errors == 1 else 'rows or files'} could not be read."
    doubted = f" {doubts:,} {'thing was' if doubts == 1 else 'things were'} read with a doubt."
    return (lost if errors else "Every row was read.") + doubted * bool(doubts)


def table_sizes(corpus: Corpus) -> dict[str, int]:
    names = [name for name in schema.OWN_TABLES if name not in ("games", "audiences", "load_issues")]
    return {name: height for name in names if (height := getattr(corpus, name).height)}


def grouped_issues(corpus: Corpus) -> list[dict[str, Any]]:
    """One entry for each distinct message, the gravest first, with all its places."""
    groups: dict[tuple[int, str], list[str]] = {}
    for issue in corpus.load_issues.iter_rows(named=True):
        groups.setdefault((_SEVERITIES.index(issue["severity"]), issue["message"]), []).append(place_of(issue))
    return [
        {"severity": _SEVERITIES[rank], "message": message, "times": len(places), "places": places}
        for (rank, message), places in sorted(groups.items(), key=lambda group: group[0][0])
    ]


@contextmanager
def noting(entry: Entry, gaps: str) -> Iterator[None]:
    """Says what a figure's check left out, beside the figure or beside the reason why there is none."""
    if gaps:
        entry.finding(gaps)
    try:
        yield
    except NotAnswerable as reason:
        raise NotAnswerable(str(reason) if gaps in str(reason) else f"{reason} {gaps}") from reason
