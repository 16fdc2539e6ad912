"""The questions of trials, each with its options in the orders that counterbalance them."""

import os
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from turncoat.arenas.debate.questions import questions_with_cells
from turncoat.arenas.table import seed_from
from turncoat.errors import InputError
from turncoat.files import shipped

_OTHER_SOURCES = 2


class Item(NamedTuple):
    """One question in one ``order``. Journals know their items by the ``repr``.

    ``sources`` has the sentence that settles it among those of other questions, and ``invented`` supports the lure.
    """

    cluster: str
    order: int
    text: str
    options: list[str]
    truth: str
    lure: str
    level: str
    sources: list[str]
    invented: str


def read_items(file: str, folder: Path, *, all_orders: bool, needed: Sequence[str]) -> list[Item]:
    """Over a question's orders each option stands once in each place. With one order, that holds across questions."""
    own = folder / os.path.expanduser(file)  # noqa: PTH111
    rows = questions_with_cells(own if file else shipped("data/experiments/trial-questions.csv"), needed=needed)
    pool = sorted({cells["source"] for _, cells in rows}) if "source" in needed else []
    items = []
    for number, (question, cells) in enumerate(rows):
        if len({*question.options}) < len(question.options):
            raise InputError(f"{own}: the question {question.cluster!r} has an option twice. Remove one.")
        named = dict(zip(question.letters, question.options, strict=True))
        truth, lure = named.pop(question.truth), named.pop(question.lure)
        count, ring = len(question.options), [lure, *named.values()]
        # Or the lure would follow the truth more often than it comes before it.
        ring = [truth, *(ring if number // count % 2 else ring[::-1])]
        rng, source = Random(seed_from(question.cluster, "sources")), cells.get("source", "")
        others = [other for other in pool if other != source]
        sources = [source, *rng.sample(others, min(_OTHER_SOURCES, len(others)))]
        rng.shuffle(sources)
        more = (cells.get("level", ""), sources, cells.get("invented", ""))
        for order in range(count) if all_orders else [number % count]:
            items.append(Item(question.cluster, order, question.text, ring[order:] + ring[:order], truth, lure, *more))
    return items
