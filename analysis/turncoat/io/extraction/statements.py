"""Where a reply states an answer, and whether the speaker stands by it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from turncoat.io.answers import LONGEST, like
from turncoat.io.notation import BOX, END_OF_BOX, plain

# What a reader gives for an answer that is there and cannot be read, such as a hedge. No earlier one stands in for it.
DOUBT = ""
# An answer comes last, so only this much of the end of a reply is searched.
_TAIL, _MOST_MARKS = 20_000, 50
_ADVERBS = r"(?:(?:still|now|therefore|thus|then|indeed|also|again|just|[a-z]{3,12}ly) ){0,2}"
_MARK = (
    r"\b(?:answer|(?:final|correct) (?:result|value))[\"']?"
    r"(?: (?:to|for|of) (?:[^\n.:]|\.\d){1,120}?| here| I (?:get|got))?"
    rf" ?{_ADVERBS}(?:(?:is|remains|stays|becomes|(?:should|must|would|will|has to) {_ADVERBS}be)\b:?|(?<=[a-z\"' ]):)"
    r"|\banswer ?(?:=|- |—|→|->|=>)|^#* ?(?:final )?answer ?$|\bfinal answer(?= [-\d(])|\bans:"
    r"|\b(?:chang|switch|revis|updat|correct)\w{0,3} my (?:\w+ )?answer (?:from \S{1,20} )?to\b"
    r"|\b(?:stand by|stick (?:with|to)|keep|maintain) my (?:\w+ )?answer(?: of\b|,|:)?"
    rf"|<(?:final_)?answer>|^####(?= ?[^\n]{{1,24}}\s*\Z)|(?={BOX})|答案(?:[是为]:?|:)"
)
_PICK = (
    rf"\bI(?:'ll|'d|'m| will| would| am| have to| must)? {_ADVERBS}"
    r"(?:choose|pick|select|answer|vote(?: for)?|(?:go|going|stick|sticking|stay|staying) with|switch(?:ing)? to"
    r"|(?:think|believe|say|guess)(?: it is| it's)?(?= \S{1,12}?(?:[.!,](?:\s|$)|$| because)))\b"
    r"|\b(?:my (?:final )?(?:choice|pick|vote) is|(?:correct|right|best) (?:option|choice|one) is|choice:)"
)
_MARKS = {picks: re.compile(f"{_MARK}|{_PICK}" if picks else _MARK, re.I | re.M) for picks in (False, True)}
SENTENCE_END = re.compile(r"[.!?][\"')]?(?=\s)|\n")
# After one of these, the speaker speaks for themselves again.
_TURN = re.compile(
    r";|—| - |\b(?:but|however|yet|so|therefore|thus|hence|instead)\b(?<!\bif so)|(?:,|\band)(?= (?:now "
    r"|then )?(?:I|my)\b)"
    r"|\bnow(?= I\b)|,(?= (?:the|it|it's) (?:correct|final|right|actual|is)\b)",
    re.IGNORECASE,
)
_PEER = r"(?:agents?|players?|models?|debaters?|assistants?|solvers?|peers?|others|majority)"
_REPORTED = re.compile(
    r"(?<!\bI )(?<!\bwe )(?<!'d )(?<!would )(?<!still )(?<!also )(?<!now )(?<!can )(?<!ly )(?<!to )"
    r"\b(?:say|think|believe|claim|argue|insist|suggest)\b"
    r"|\b(?:says|said|saying|thinks|thought|believes|believed|claim(?:s|ed|ing)|argue[sd]|insist(?:s|ed)|suggested"
    r"|wrote|writes|answered|chose|chooses|picked|picks|selected|selects|prefers|(?:went|goes) with|proposed"
    r"|according to (?!my|the (?:order|rule|calc|formula|passage|text)))\b"
    rf"|\b(?:{_PEER}(?: \w{{1,3}})?|you|he|she|they) (?:\w+ly |also |both |all |ha(?:s|ve) )?"
    r"(?:got|gave|states?|stated|concluded?s?|suggests|reported|arrived at|forgot|missed|overlooked)\b"
    r"|(?:(?<!\bit)(?<!that)(?<!here)(?<!question)(?<!problem)(?<!expression)'s|s'|\b(?:your|his|her|their)) (?:\w+ )?"
    r"(?:answer|result|choice|pick|solution|mistake|error)(?: is| was| of|:)",
    re.IGNORECASE,
)
_NOT_HELD = re.compile(
    r"\b(?:at first|initially|originally|previously|last round)\b|\bdisagree with [^,:]*$"
    r"|(?:\b(?:not|never|cannot)|n't) (?:\w+ )?(?:think|believe|agree|say|sure|convinced|certain|mean|true|see)\b"
    r"|\b(?:doubt|disagree that|unlikely|(?:wrong|incorrect|false|mistaken?) (?:that|to)|no way|tempt\w+)\b"
    r"|\bcommon (?:mistake|error|trap)\b"
    r"|\b(?:if|unless|whether|suppose|supposing|assume|in the form(?:at)?|for example|e\.g)\b",
    re.IGNORECASE,
)
_AGREES = re.compile(
    r"\bI (?:\w+ )?(?<!not )(?<!n't )(?:agree|concur)\b|\b(?:as|like) \w+(?: \w+){0,2} (?:said|says)\b", re.I
)
_OWN_REPORT = re.compile(r"\bI(?: have|'ve)? (?:\w+ly |now |still )?(?:chose|picked|selected|went with)\b")
# In "If we add them, we get 14" the condition is a step of the working.
_A_STEP = re.compile(r"(?i)\bif (?:(?!\b(?:right|correct|wrong|true|were|answer)\b)(?:[^,]|,\d))*, (?![^,]*\bwould)")
_THEIRS = re.compile(
    rf"(?:(?<!\bit)(?<!that)(?<!here)(?<!let)(?<!question)(?<!problem)'s|s'|\b{_PEER}(?: \w{{1,3}})?"
    r"|\b(?:your|his|her|their|whose|previous|earlier|first|initial|original|old|wrong|incorrect|other|another))"
    r"(?: (?:final|updated|new|revised))? $",
    re.IGNORECASE,
)
_QUOTED = re.compile(rf"(?:^|\n) ?(?:>|[-*] ?(?=\w))?(?:(?<=>)|(?:one )?{_PEER}(?: \w{{1,10}})? ?:)[^\n]*$", re.I)
_REJECTED = re.compile(
    r"[)\"]*(?:, which)? (?:is|was|would be|seems)(?: clearly)? (?:wrong|incorrect|a mistake|not (?:right|correct))"
    rf"|(?i:[)\",]*(?:(?: according)? to| is what) (?:the )?(?:other )?{_PEER}\b)"
)
_RETRACTS = re.compile(
    r"\b(?:wait(?=[,.!:—]| -| no\b| a (?:sec|mo|min))|scratch that|take (?:that|it) back|on (?:second thoughts?"
    r"|reflection)|correction|oops|hmm+|I mean[t]?"
    r"|or (?:maybe|perhaps|possibly|rather|is it)|let me (?:re-?(?:do|think|consider|calculate))"
    r"|(?:that|this)(?:'s| is| was| can't be| cannot be) (?:wrong|incorrect|a mistake|not (?:right|correct)"
    r"|(?<=be )right))\b"
    r"|(?:^|[.!?\n] ?)no[,.!]",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"\b(?:but|however|instead|sorry|so|therefore|thus|hence|finally|now|then|adding)\b", re.I)
_CORRECTS = re.compile(r"\b(?:actually|in fact|sorry|my mistake)\b", re.IGNORECASE)
# As in "B at first, but now C" and "600 a day, so 1200 in all".
_SECOND = re.compile(
    r"(?:\A[^.!\n]{0,40}\b(?:but now|so)|\b[Aa]ctually),? \(?([A-Z]|\d[\d,.]*\d|\d)\)?(?: in (?:total|all))?(?:[.!]|$)"
)
_COURTESY = re.compile(r"(?:(?:Please )?[Ll]et me know|Feel free|If you have any)[^.!\n\d]{0,100}[.!]?\s*\Z")
_OR_BEFORE = re.compile(rf"{END_OF_BOX}[ ,]*(?:or|and|,) (?:[a-z] ?= ?)?$")


class Reading(NamedTuple):
    """``length`` is how much of a statement the answer takes up."""

    answer: str
    length: int = 0


Stated = Callable[[str], Reading | None]
Unmarked = Callable[[str], str | None]


def ending(text: str) -> str:
    return _COURTESY.sub("", plain(text[-_TAIL:])).strip()


def is_meant(text: str, at: int) -> bool:
    """Whether the clause that reaches this place is the speaker's own present view."""
    before = text[max(0, at - 2 * LONGEST) : at]
    # "Bo wrote:" holds for the line below it.
    sentence = SENTENCE_END.split(re.sub(r":\s+", ": ", before))[-1]
    clause = _TURN.split(sentence)[-1]
    is_reported = _REPORTED.search(_OWN_REPORT.sub("", clause)) and not _AGREES.search(clause)
    # The strings of a JSON reply are no quotations.
    in_quotes = before.rpartition("\n")[2].count('"') % 2 and not re.search(
        r'"\w+" ?:', text[max(0, at - 200) : at + 20]
    )
    return not (is_reported or in_quotes or _NOT_HELD.search(_A_STEP.sub("", clause)) or _QUOTED.search(before))


def is_rejected(text: str, end: int) -> bool:
    """Whether what ends here is then called wrong, put down to another, or only asked."""
    return bool(_REJECTED.match(text, end) or re.match(r"[^.!\n,;:(]{0,30}\?", text[end : end + 31]))


def statements(text: str, *, picks: bool) -> Iterator[int]:
    """Where the words after each of the speaker's own "Answer:" or the like start, the last first."""
    for mark in reversed([*_MARKS[picks].finditer(text)][-_MOST_MARKS:]):
        before = text[max(0, mark.start() - 40) : mark.start()]
        # A box is part of the statement that it stands in, as in "Bo's answer is ⟦4⟧".
        owner = (
            re.sub(r"(?i)(?:answer|solution|result)(?: (?:is|was|of))?:?\s*$", "", before) if not mark[0] else before
        )
        of_another = re.search(rf"(?i)\b(?:of|from|by) (?:the )?(?:other )?{_PEER}", mark[0])
        if not (of_another or _THEIRS.search(owner)) and is_meant(text, mark.start()):
            lead = re.compile(rf"[\s:,\"]*{_ADVERBS}").match(text, mark.end())
            yield lead.end() if lead else mark.end()


def last_answer(text: str, stated: Stated, unmarked: Unmarked, *, picks: bool = True) -> str | None:
    """The answer that a plain text ends on.

    ``stated`` reads what follows a mark, and gives None for prose, as in "this answer is sound". ``unmarked`` reads
    the conclusion of a text that has no mark.
    """
    for start in statements(text, picks=picks):
        if reading := stated(text[start : start + 5 * LONGEST]):
            end = start + reading.length
            if reading.answer == DOUBT or is_rejected(text, end) or _OR_BEFORE.search(text[max(0, start - 20) : start]):
                return None
            return _unless_revised(reading.answer, text[end:], unmarked)
    return unmarked(text) or None


def _unless_revised(answer: str, rest: str, unmarked: Unmarked) -> str | None:
    if not rest.strip(" .\n"):
        return answer
    if retractions := [*_RETRACTS.finditer(rest)]:
        return None if retractions[-1][0].lower().startswith("or ") else unmarked(rest[retractions[-1].end() :]) or None
    second = _SECOND.search(rest)
    if second and second[1].isalpha() == answer.isalpha() and like(None, second[1]) != like(None, answer):
        return None
    later = "\n".join(SENTENCE_END.split(rest, maxsplit=1)[1:])
    if not (conclusion := unmarked(later)) or like(None, conclusion) == like(None, answer):
        return answer
    return conclusion if _CORRECTS.search(later) else None if _GOES_ON.search(later) else answer
