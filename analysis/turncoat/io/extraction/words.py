"""Reads yes or no, or a few words, as an answer."""

import re

from turncoat.io.answers import LONGEST
from turncoat.io.extraction.statements import DOUBT, Reading
from turncoat.io.notation import BOX, END_OF_BOX

_MOST_WORDS = 5
# After "the answer is" may come anything, as in "the answer is not at all clear".
_PROSE = re.compile(
    r"(?i)(?:not|un(?:clear|known|certain|changed)|wrong|right|(?:in)?correct|as follows|the same|based on|consistent"
    r"|either|maybe|perhaps|obvious|clear|simple|below|above)\b|.* or |.*\?"
)
_YES_OR_NO = re.compile(rf"(?i)[ \"'(\[{BOX}]{{0,4}}(yes|no|true|false)(?! (?!because|since)[^-—(]|[\w/?-]|, or\b)")


def stated(text: str) -> Reading | None:
    """What is in a box, or else a few words up to the end of their sentence."""
    if text.startswith(BOX):
        content = text[1:].partition(END_OF_BOX)[0]
        return Reading(content.strip(), len(content) + 2) if content.strip() not in ("", "answer") else None
    sentence = re.split(r"\n|</\w*answer>|[.!;](?:\s|$)|,(?:\s(?![^()]*\)|or\b)|$)| because | since ", text)[0]
    is_prose = _PROSE.match(sentence) or len(sentence.split()) > _MOST_WORDS
    answer = sentence.strip('*" ') if "{" in sentence else sentence.strip('*}" ')
    return Reading(DOUBT if is_prose else answer, len(sentence))


def yes_or_no(text: str) -> Reading | None:
    if found := _YES_OR_NO.match(text):
        return Reading(found[1], found.end())
    return (
        Reading(DOUBT) if re.match(r"(?i)(?:either |not )?(?:yes|no|true|false)(?: or| and|/|[.?]|$)", text) else None
    )


def opening_yes_or_no(text: str) -> str | None:
    # An opening "No, ..." may only contradict the last speaker, so it must stand alone.
    found = _YES_OR_NO.match(re.split(r"[.!\n]", text[:LONGEST].lstrip(" ,"))[0].replace(",", " ,"))
    return found[1] if found else None
