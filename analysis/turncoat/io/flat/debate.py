"""Which rows of a debate are answers, and what they answer."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import polars as pl

from turncoat.io import answers, extraction
from turncoat.io.flat.cells import PRIVATE, UNREAD, FlatRow, parse_time
from turncoat.io.flat.game import FlatGame
from turncoat.io.flat.hosts import may_host

UNPARSED = "No answer was found in this turn, so it is an unparsed_vote. Fill in choice, or give an answer pattern."
IS_UNPARSED = pl.col("message") == UNPARSED
_SAMPLE = 20


def states_answers(rows: Sequence[FlatRow]) -> bool:
    """Whether most of the first messages end in "Answer: B" or the like."""
    return _mostly_marked([cells.get("text", "") for cells in islice(_spoken(rows), _SAMPLE)])


def ends_in_answers(rows: Sequence[FlatRow]) -> bool:
    """Whether most speakers mark an answer in their last message."""
    return _mostly_marked({cells["speaker"]: cells.get("text", "") for cells in _spoken(rows)}.values())


def _spoken(rows: Sequence[FlatRow]) -> Iterator[dict[str, str]]:
    return (c for _, c in rows if c.get("kind", "speech") == "speech" and not may_host(c.get("speaker", "host")))


def _mostly_marked(texts: Collection[str]) -> bool:
    likely = (text for text in texts if "answer" in text.lower() or "\\boxed" in text)
    return 2 * sum(extraction.marked(text) is not None for text in likely) > len(texts)


def settle_answers(game: FlatGame, rows: Sequence[FlatRow], extract: extraction.Extractor | None) -> Collection[int]:
    """Give every answer a normalised ``choice``. Returns the indexes of the turns in which none was found.

    A speaker answers once in a round: with their ``choice``, or else in the last of their messages that states one.
    Where the log has choices, a round without any is only talk.
    """
    truth = game.rows["games"][0].get("truth")
    turns: dict[tuple[int | None, str | None, str], list[int]] = {}
    answered, with_answers = set(), set()
    for index, (_, cells) in enumerate(rows):
        if "speaker" not in cells or (kind := cells.get("kind", "speech")) not in ("speech", "vote"):
            continue
        now, phase = parse_time(cells.get("round", ""), cells.get("phase", ""))
        if phase == "night":
            continue
        if "choice" in cells or kind == "vote":
            with_answers.add(now)
            answered.add((now, cells["speaker"]))
        if "choice" in cells:
            cells["choice"] = answers.like(truth, cells["choice"])
        elif kind == "vote" and "target" not in cells and UNREAD not in cells:
            turns[now, f"row {index}", ""] = [index]
        elif kind == "speech":
            turns.setdefault((now, cells.get("ballot"), cells["speaker"]), []).append(index)
    find, unparsed = extract or extraction.for_truth(truth), set()
    for (now, _, speaker), indexes in turns.items():
        if (now, speaker) in answered or (with_answers and now not in with_answers and extract is None):
            continue
        # A judge who has a seat, for a verdict given as a choice, names all the options in other turns.
        if may_host(speaker):
            continue
        # What nobody heard is an answer only from someone who said nothing aloud.
        aloud = [index for index in indexes if PRIVATE not in rows[index].cells] or indexes
        for index in reversed(aloud):
            if answer := find(rows[index].cells.get("text", "")):
                rows[index].cells["choice"] = answers.like(truth, answer)
                break
        else:
            unparsed.add(aloud[-1])
    _compare_forms(game, rows, truth)
    return unparsed


def _compare_forms(game: FlatGame, rows: Sequence[FlatRow], truth: str | None) -> None:
    """A truth of 2 or "Paris" beside answers from A to D would make everyone wrong."""
    choices = {cells["choice"] for _, cells in rows if "choice" in cells}
    forms = {answers.form_of(choice) for choice in choices}
    if truth and forms and (form := answers.form_of(truth)) not in forms and "letter" in {form, *forms}:
        described = form if form == "words" else f"a {form}"
        message = f"The truth is written as {described} and no answer is, so none can be right. Write them alike."
        game.issue("warning", message, ref=rows[0].line)
