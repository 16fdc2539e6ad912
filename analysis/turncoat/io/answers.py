"""One spelling for each answer in a debate."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from turncoat.io.notation import BOX, END_OF_BOX, NUMBER, UNIT, plain, value_of, written

LONGEST = 200
_WRAPPED = re.compile(rf'{BOX}(.*){END_OF_BOX}|[*"]+(.+?)[*"]+|\'(.+)\'')
YES_AND_NO = {"yes": "true", "no": "false", "true": "yes", "false": "no"}


class _Amount(NamedTuple):
    value: Fraction
    unit: str


@lru_cache(maxsize=2**14)
def normalised(answer: str) -> str:
    r"""One spelling for answers that differ only in case, spaces, markup or the way that a number is written.

    >>> [normalised(answer) for answer in ("(b)", " New  York.", "4.0", "$1,200.50", r"\frac{2}{4}", "1.2 thousand")]
    ['B', 'new york', '4', '1200.5', '1/2', '1200']
    """
    text = _bare(answer)
    if letter := re.fullmatch(r"(?:option |choice )?[(\[]?([a-z])(?:\]|\)(?: \w.*)?)?", text, re.IGNORECASE):
        return letter[1].upper()
    # "One" may be a song, so a number in words is one only beside a truth that is.
    if (number := NUMBER.fullmatch(text)) and not number["words"] and (value := value_of(number)) is not None:
        return (str(value) if number["above"] else written(value)) + "%" * bool(number["percent"])
    if re.search(r"[\\^=]|\d ?[,+] ?-?\d|^[(\[].*,.*[)\]]$", text):
        # Outside brackets, the list "1, 200" must not become the number.
        if not text.startswith(("(", "[")):
            text = re.sub(r"(?<=\d), (?=\d)", ",\t", text)
        text = re.sub(r"(?<![a-zA-Z\d]) | (?![a-zA-Z\d])|(?<=\d) (?=[a-z]\b)", "", text)
    return text.replace("\t", " ").casefold() or answer.strip()


def _bare(answer: str) -> str:
    text = " ".join((answer if len(answer) > LONGEST else plain(answer)).split())
    text = text.rstrip(". ") or text
    while len(text) <= LONGEST and (wrapped := _WRAPPED.fullmatch(text)):
        text = wrapped[wrapped.lastindex or 0].strip().removesuffix(".")
    return text


@lru_cache(maxsize=2**14)
def like(truth: str | None, answer: str) -> str:
    """The answer, spelled as the normalised truth is if they are equal. Any two equal answers are spelled alike.

    >>> like("1/2", "0.50"), like("0.25", "25%"), like("14", "12 apples"), like("true", "No"), like(None, "3/2")
    ('1/2', '0.25', '12', 'false', '1.5')
    """
    spelled = normalised(answer)
    if truth in YES_AND_NO and spelled in YES_AND_NO and _is_yes_or_no(truth) != _is_yes_or_no(spelled):
        return YES_AND_NO[spelled]
    given, right = _amount(_bare(answer)), _amount(truth or "")
    if given and right and truth and re.search(r"\d", truth):
        return _beside(truth, right, given, _bare(answer)) or spelled
    return written(given.value) if given and form_of(spelled) == "number" else spelled


def _beside(truth: str, right: _Amount, given: _Amount, text: str) -> str | None:
    if given.unit and right.unit and given.unit != right.unit:
        return None
    value = given.value
    if value != right.value:
        if given.unit == "%" and not right.unit and 0 < abs(right.value) < 1:
            value /= 100
        elif right.unit == "%" and not given.unit and 0 < abs(value) < 1:
            value *= 100
        # A question may ask how many dozens or millions.
        elif (count := _amount(re.split(r" (?:dozen|thousand|[mb]illion)\b", text)[0])) and count.value == right.value:
            value = count.value
        # "1.200" is 1.2 in English and 1200 in German.
        elif re.match(r"\D{0,4}[1-9]\d{0,2}\.\d{3}(?!\d)", text) and abs(right.value) >= 1000:
            value *= 1000 if text.rstrip().endswith("0") or 1000 * value == right.value else 1
    if value == right.value:
        return truth
    return written(value) + (right.unit if right.unit in ("", "%") else f" {right.unit}")


def _amount(text: str) -> _Amount | None:
    number = NUMBER.match(text)
    if not number or not UNIT.fullmatch(text, number.end()) or (value := value_of(number)) is None:
        return None
    return _Amount(value, "%" if number["percent"] else text[number.end() :].strip().casefold())


def is_amount(answer: str) -> bool:
    """Whether an answer, as :func:`like` spells it, is a number in digits with at most a unit."""
    return bool(re.match(r"-?\d", answer) and _amount(answer))


def _is_yes_or_no(word: str | None) -> bool:
    return word in ("yes", "no")


def form_of(answer: str) -> str:
    """``letter``, ``number`` or ``words``, for a normalised answer."""
    if re.fullmatch(r"[A-Z]", answer):
        return "letter"
    return "number" if re.fullmatch(r"-?\d+([./]\d+)?%?", answer) else "words"
