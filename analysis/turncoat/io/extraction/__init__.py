"""Finds the answer that a debater's reply ends on. Where a reply leaves doubt, it finds none."""

import re
from collections.abc import Callable

from turncoat.errors import InputError
from turncoat.io.answers import LONGEST, YES_AND_NO, form_of
from turncoat.io.extraction import letters, numbers, words
from turncoat.io.extraction.statements import Reading, ending, last_answer
from turncoat.io.notation import BOX

Extractor = Callable[[str], str | None]


def boxed(text: str) -> str | None:
    r"""The content of the last ``\boxed{...}``."""
    start = text.rfind("\\boxed{")
    return None if start < 0 else _in_braces(text, start + len("\\boxed"))


def _in_braces(text: str, start: int) -> str | None:
    depth = 0
    for end, character in enumerate(text[start : start + LONGEST], start):
        depth += (character == "{") - (character == "}")
        if depth == 0:
            return text[start + 1 : end].strip() or None
    return None


def letter(text: str) -> str | None:
    """The letter that a reply states as its answer, or that stands alone at its start or end.

    >>> letter("Not (A). The answer is **C**."), letter("The answer is a guess."), letter("Answer: B or C")
    ('C', None, None)
    """
    return last_answer(ending(text), letters.stated, letters.unmarked)


def number(text: str) -> str | None:
    """The number that a reply states as its answer, or that its last sentence comes to.

    >>> number("3 + 4 = 7, so the answer is $1,400."), number("Adding 2 gives 14."), number("Answer: 2 + 3")
    ('1,400', '14', None)
    """
    return last_answer(ending(text), numbers.stated, numbers.unmarked)


def _words(text: str) -> str | None:
    return last_answer(ending(text), words.stated, lambda _: None, picks=False)


def _yes_or_no(text: str) -> str | None:
    return last_answer(ending(text), words.yes_or_no, words.opening_yes_or_no)


def marked(text: str) -> str | None:
    """An answer of any form, in a reply that marks one."""
    return last_answer(ending(text), _any_form, lambda _: None, picks=False)


def _any_form(statement: str) -> Reading | None:
    amount = numbers.stated(statement)
    # A box may hold an expression, which is then the answer as it stands.
    if amount and (amount.answer or not statement.startswith(BOX)):
        return amount
    return letters.stated(statement) or words.stated(statement)


_NAMED: dict[str, Extractor] = {"letter": letter, "number": number, "boxed": boxed}


def for_truth(truth: str | None) -> Extractor:
    """The way to find answers of the same form as this normalised truth."""
    if truth is None:
        return marked
    return _yes_or_no if truth in YES_AND_NO else _NAMED.get(form_of(truth), _words)


def extractor(pattern: str | re.Pattern[str]) -> Extractor:
    """``letter``, ``number``, ``boxed``, or a regular expression, whose last match gives its first filled group."""
    if isinstance(pattern, str) and pattern in _NAMED:
        return _NAMED[pattern]
    cure = r"Give letter, number, boxed, or a regular expression with the answer in a group, as in 'FINAL: (\w+)'."
    if not isinstance(pattern, str | re.Pattern) or (isinstance(pattern, str) and re.fullmatch(r"\w*", pattern)):
        raise InputError(f"The answer pattern {pattern!r} is unknown. {cure}")
    try:
        compiled = re.compile(pattern, re.MULTILINE) if isinstance(pattern, str) else pattern
    except (re.error, OverflowError) as error:
        raise InputError(f"The answer pattern {pattern!r} cannot be read ({error}). {cure}") from error

    def last_match(text: str) -> str | None:
        matches = [*compiled.finditer(text)]
        groups = (matches[-1].groups() or (matches[-1][0],)) if matches else ()
        return next((group for group in groups if group and group.strip()), None)

    return last_match
