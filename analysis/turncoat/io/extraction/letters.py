"""Reads the letter of an option as an answer."""

import re

from turncoat.io.answers import form_of, normalised
from turncoat.io.extraction.statements import DOUBT, SENTENCE_END, Reading, is_meant, is_rejected
from turncoat.io.notation import BOX, END_OF_BOX

_OPENING = rf"[ \"'\[{{{BOX}]{{0,4}}"
_LETTER = re.compile(
    rf"{_OPENING}(?:(?i:option|choice|letter|answer):? {_OPENING}(?:\(?([A-Z]|[b-h])\b\)?)"
    # "A" and "I" before a word are English. So is any small letter that stands before one.
    r"|\( ?([A-Za-z]) ?\)|([B-HJ-Z])(?![a-zA-Z\d'-]|\.[a-zA-Z]| ?[=+^])|([AI])(?= (?:because|since|as|and|or|but|is)\b)"
    r"|([A-Za-z])(?![\w'-]| \w|\.\w| ?[=+^]))"
)
_OTHER = r"(?:(?i:option|choice) )?" + rf"[({BOX}]{{0,2}}(?:[B-HJ-Z]\b|A\b(?! [a-z])|[b-h]\b)"
_HEDGE = re.compile(
    rf"[)\]\"'{END_OF_BOX}]{{0,3}}(?:(?:[^.\n()]{{0,40}},?(?= or \())?,? ?\(?(?:or|and/or|/)(?: maybe| perhaps"
    rf"| possibly)? ?{_OTHER}"
    rf"|,? (?:but |though )?(?:maybe|perhaps|possibly|(?:it )?(?:could|might|may) (?:also )?be) {_OTHER}"
    rf"|(?:,|,? and| &) ?{_OTHER}(?! (?:is|are|was|does|has|would|fails)\b|\) (?:is|are)\b))"
)
_NAMED = r"(?:\(([A-Z])\)|(?i:option|choice) \(?([A-Z])\b\)?)"
_RIGHT = r"(?:correct|right|the (?:(?:correct|right|best|most \w+) (?:answer|option|choice|one)|answer|best))\b"
_LONE = re.compile(
    rf"{_NAMED}[. ]*\Z|^\(?([A-Z])[). ]*\Z|\A\(?([A-Z])[).:]"
    rf"|(?<!gent )(?<!ayer )\b([A-Z])\)? (?:is|seems|must be|remains) (?:\w+ly |indeed |still )?{_RIGHT}"
    rf"|\(([A-Z])\) [^.\n(),]{{1,60}} is {_RIGHT}"
    r"|\b(?i:it's|it is|it must be|it should be|it has to be|make that) \(?([A-Z])\)?(?=[.!,]|\Z)",
    re.MULTILINE,
)
_AGAINST = re.compile(
    r"(?i)(?:\b(?:not|never|cannot|than|unlike|except|against|instead of|rules? out|ruled out|ruling out|eliminat\w+"
    r"|exclud\w+|reject\w*|discard\w*|disagree with|or|nor|and|form)|n't)(?: \w+){0,2} \(?$|\b(?:wrong"
    r"|incorrect|maybe|perhaps|might)\b"
)


def stated(text: str) -> Reading | None:
    """The letter that a statement opens with."""
    if found := _LETTER.match(text):
        is_a_list = len(set(re.findall(r"^\(?([A-Z])[).] ", text, re.MULTILINE))) > 1 and "\n\n" not in text[:200]
        # In "E. coli (C)" the first letter is a part of the option's words.
        labelled = re.match(r"[A-Z]\. [a-z][^.\n(),;]{0,40}\(([A-Z])\)", text)
        is_open = is_a_list or _HEDGE.match(text, found.end()) or (labelled and labelled[1] != text[0])
        return Reading(DOUBT if is_open else found[found.lastindex or 0], found.end())
    if re.match(r"(?:either|both|between|not|maybe|perhaps|neither) (?:option )?\(?[A-Z]\b", text):
        return Reading(DOUBT)
    # "The answer is Paris (C)."
    sentence = SENTENCE_END.split(text)[0]
    named = [*re.finditer(_NAMED, sentence)]
    if (
        len(named) == 1
        and not sentence[named[0].end() :].strip(".) ")
        and not _AGAINST.search(sentence[: named[0].start()])
    ):
        return Reading(named[0][named[0].lastindex or 0], named[0].end())
    return None


def unmarked(text: str) -> str | None:
    """The one letter that is called right, or that stands alone at the start or the end."""
    text = text.strip(" ,:\n")
    if len(text) < 20 and form_of(whole := normalised(text)) == "letter" and " or " not in text and "wrong" not in text:
        return whole
    letters = set()
    for found in _LONE.finditer(text):
        at = found.start(found.lastindex or 0)
        clause = re.split(r"[.!?\n;,]|\b(?:so|but)\b", text[max(0, found.start() - 80) : found.start()])[-1]
        if is_meant(text, at) and not _AGAINST.search(clause) and not is_rejected(text, found.end()):
            letters.add(found[found.lastindex or 0])
    # A reply that opens by going through the options has picked none by that.
    listed = set(re.findall(r"(?:^|\s)\(?([A-Z])\)|^([A-Z])[.:] ", text, re.MULTILINE))
    if re.match(r"\(?[A-Z][).:]", text) and len(listed) > 1 and not re.search(_RIGHT, text):
        return None
    return letters.pop() if len(letters) == 1 else None
