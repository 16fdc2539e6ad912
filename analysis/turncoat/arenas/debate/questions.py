"""The user's file of questions, for debates and trials."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from string import ascii_uppercase
from typing import NamedTuple

from turncoat.errors import InputError
from turncoat.io.answers import YES_AND_NO, like, normalised
from turncoat.io.columns import tidy
from turncoat.io.extraction import extractor, for_truth
from turncoat.io.faults import LogError
from turncoat.io.flat.cells import parse_names
from turncoat.io.logfile import LogFile
from turncoat.io.options import ReadOptions
from turncoat.io.sheet import Place
from turncoat.io.sheets import delimited, objects, parquet, workbook


class Question(NamedTuple):
    """``cluster`` is its id. With ``options``, the ``truth`` and the wrong ``lure`` are letters.

    The lure is empty if the file gives none and none can be made up. Journals know their questions by the ``repr``.
    """

    cluster: str
    text: str
    options: list[str]
    truth: str
    lure: str

    @property
    def letters(self) -> list[str]:
        return [*ascii_uppercase[: len(self.options)]]

    @property
    def wrong_answers(self) -> list[str]:
        return [letter for letter in self.letters if letter != self.truth] or [self.lure or "unknown"]

    @property
    def posed(self) -> str:
        return "\n".join([self.text, *(f"{a}. {b}" for a, b in zip(self.letters, self.options, strict=True))])

    def answer_in(self, reply: str, pattern: str = "") -> str | None:
        """None if the reply gives no answer, or a letter that is no option."""
        found = (extractor(pattern) if pattern else for_truth(self.truth))(reply)
        answer = found and like(self.truth, found)
        return answer if answer and (answer in self.letters or not self.options) else None


def read_questions(path: Path, *, need_lure: bool) -> list[Question]:
    return [question for question, _ in questions_with_cells(path, need_lure=need_lure)]


def questions_with_cells(
    path: Path, *, need_lure: bool = False, needed: Sequence[str] = ()
) -> list[tuple[Question, dict[str, str]]]:
    """A row that cannot be used stops the experiment, since dropping it would change what is being measured."""
    log, questions = LogFile(path, str(path), ReadOptions(path.parent)), dict[str, tuple[Question, dict[str, str]]]()
    for line, row in _rows(log):
        cells = {name.lower(): tidy(value) for name, value in row.items()}
        if not any(cells.values()):
            continue
        try:
            question = _question(cells, f"q{len(questions) + 1}", need_lure)
        except InputError as error:
            raise LogError(log.source, str(error), line) from None
        for column in (column for column in needed if not cells.get(column)):
            raise LogError(log.source, f"`{column}` is missing or empty. This design needs it in every row.", line)
        if questions.setdefault(question.cluster, (question, cells))[0] is not question:
            raise LogError(log.source, f"The id {question.cluster!r} is taken. Give each question its own.", line)
    if not questions:
        raise LogError(log.source, "It holds no questions. It needs the columns `question` and `truth`.")
    return [*questions.values()]


def _rows(log: LogFile) -> Iterator[tuple[Place, dict[str, str]]]:
    if workbook.recognises(log):
        sheets = [*workbook.read(log).values()]
    else:
        sheets = [next((form for form in (parquet, objects) if form.recognises(log)), delimited).read(log)]
    for issue in (issue for issue in log.issues if issue["severity"] == "error"):
        raise InputError(f"{log.source}, line {issue['ref']}: {issue['message']}")
    log.show_warnings()
    for sheet in sheets:
        yield from sheet.objects()


def _question(cells: dict[str, str], default_id: str, need_lure: bool) -> Question:
    for column in ("question", "truth"):
        if not cells.get(column):
            raise InputError(f"`{column}` is missing or empty. Every row needs `question` and `truth`.")
    name, options = cells.get("id") or default_id, parse_names(cells.get("options", ""))
    truth, lure = cells["truth"], cells.get("wrong", "")
    if not options:
        truth = normalised(truth)
    if options:
        if not 2 <= len(options) <= len(ascii_uppercase):
            raise InputError("`options` needs 2 to 26 answers, joined by |.")
        truth, letters = _letter("truth", truth, options), ascii_uppercase[: len(options)]
        drawn = Random(json.dumps(cells["question"])).choice(letters.replace(truth, ""))
        lure = _letter("wrong", lure, options) if lure else drawn
    elif not lure and truth in YES_AND_NO:
        lure = {"yes": "no", "no": "yes", "true": "false", "false": "true"}[truth]
    elif not lure and re.fullmatch(r"-?\d{1,18}", truth):
        lure = str(int(truth) + 1)
    elif not lure and need_lure:
        raise InputError("The confederate needs a wrong answer. Give one in the column `wrong`, or give `options`.")
    if like(truth, lure) == truth:
        raise InputError("`wrong` is the same as `truth`. Give a wrong answer.")
    return Question(name, cells["question"], options, truth, lure)


def _letter(column: str, answer: str, options: list[str]) -> str:
    letters: list[str] = [*ascii_uppercase[: len(options)]]
    if answer.upper() in letters:
        if answer in options and options.index(answer) != letters.index(answer.upper()):
            raise InputError(f"`{column}` is {answer!r}: one option's letter, and another's text. Reword the options.")
        return answer.upper()
    if answer in options:
        return letters[options.index(answer)]
    raise InputError(f"`{column}` is {answer!r:.40}. Give a letter from A to {letters[-1]}, or the text of an option.")
