"""Reads a number as an answer. One that is only a part of an expression, a range or a list is none."""

import re

from turncoat.io.extraction.statements import DOUBT, SENTENCE_END, Reading, is_meant, is_rejected
from turncoat.io.notation import BOX, END_OF_BOX, IN_WORDS, NUMBER, OPERATION, UNIT, value_of

_LEAD = re.compile(r"(?:(?:about|approximately|roughly|around|exactly|equal to|a total of) |[≈~=] ?|[a-zA-Z] ?= ?)*")
_OPERAND = r"[-(\[€£]*(?:\.?\d|\\|[√π]|[a-z]\b(?! [a-z]{2}))"
_GOES_ON = re.compile(
    rf" ?(?:[-+*/×÷^±<>≤≥]|x(?= ?\d)) ?{_OPERAND}| ?[+*/×÷^=] ?(?:\n|\Z)|\n ?[+×÷] ?\d| ?(?:[\\√π^±]|\.\.\.|…)"
    rf"|[\w(]|[.,:']\d|\.[\\(]|![ ]?[=/*×]| ?: ?\d| \(?\.?\d(?![^\n(]*\))| ?{OPERATION}\b| [MB]\b"
    rf"| (?:{IN_WORDS})\b| [+*/×÷] "
)
_WORKS_ON = re.compile(rf" ?[+*/×÷=] ?\d| {OPERATION}\b|(?<=\d in) \d+(?! ?\w)")
_ANOTHER = re.compile(
    r"[ ,]*\(?(?:(?:or|and/or|to|and|through|vs\.?|versus)(?: (?:maybe|perhaps|possibly|about|even))?|(?<=,) ?"
    rf"|(?:but |though )?(?:maybe|perhaps|possibly|(?:it )?(?:could|might|may) (?:also )?be)) ?{BOX}?(?:[a-z] ?= ?)?",
    re.IGNORECASE,
)
_BOUND = re.compile(r" or (?:more|less|fewer|higher|lower|greater|above|below)\b")
# The left side of an equation holds no words but units, and may run over lines.
_LEFT_SIDE = re.compile(
    r"(?=[-(\d\\√.€£]|[a-z]\b)(?:[^=≈\n.,;a-zA-Z]|[.,]\d|\\[a-z]+|\b[a-z]\b|(?<=\d )[a-z/]+\b(?<!\bas)(?<!since)"
    rf"(?<!because)(?<!\bor)(?<!\band)|{OPERATION}| by\b){{1,200}}+\s*(?:[=≈]|(?:, which )?(?:equals|is)(?= -?\d))\s*"
)
_LABEL = re.compile(r"(?i)\b(?:agents?|players?|rounds?|steps?|questions?|options?|solutions?|part|model|case) ?#?$")
_STARTS = re.compile(r"(?<![\w.)^/\\{])(?:[-+](?<![\d)] .))?[€£¥₹]?\.?\d")
_ROUGHLY = r"(?: ?(?:about|approximately|roughly|exactly|only|just|still|indeed|actually|therefore|a total of|us|:))*"
_IS = re.compile(rf"(?i)(?:\b(?:is|are|be|it's|that's|remains|a total of)){_ROUGHLY}\s*$")
_GIVES = re.compile(
    r"(?i)(?:[=≈]|\b(?:equals?|equal to|gives?|giving|(?:I|we|you|to)(?:'ll| will| now| still| also| then"
    r"| \w+ly)? g[eo]t|yields?|yielding|makes|leaves|leaving|obtain|totals"
    r"|(?:results?|resulting) in|(?:comes?|simplifies|evaluates|adds up|sums)(?: out)? to|arrive at|(?:result"
    rf"|total|answer)(?: of|:)|total(?: [a-z]+){{1,3}}:)){_ROUGHLY}\s*$"
)
_CONCLUDES = re.compile(
    r"(?i)(?:^\W*|, )(?:so|therefore|thus|hence|finally|in total|altogether|in conclusion|overall)\b"
)
_SETTING = re.compile(r"(?i)\b(?:in|for|after|per|over|during|on|at|across|among|of|with)(?: (?:the|all|a))? $")
_NO_RESULT = re.compile(
    r"(?i)^\W*(?:first|next|step|let|note|given)\b|\b(?:check\w*|verif\w+|between|either|maybe|perhaps|might|could be"
    r"|at (?:least|most)|(?:more|less|greater|fewer) than -?\d|wrong|incorrect|confiden\w+|(?:sure|certain)\b)|[<>≤≥≠]"
    r"|^\W*(?:(?:this|that)(?: is|'s) because|explanation:|reason(?:ing)?:)|\bI(?: am|'m) (?:right|correct)\b"
)
# "One" is more often a pronoun.
_IN_WORDS = re.compile(rf"(?i)\b(?!one\b)(?:{IN_WORDS})\b")
_DENIED = re.compile(r"(?i)(?:\b(?:not|never|cannot|than|instead of)|n't)(?: \w+){0,2} $")
_LEFT_OPEN = re.compile(r"(?i)\b(?:not|but|however|wait|wrong|next|then|now|need|unsure|remains?)\b|n't|[^.!?)]\s*\Z")


def stated(text: str) -> Reading | None:
    """The number that a statement opens with, or that its chain of equations ends on."""
    if text.startswith(BOX):
        return _in_a_box(text)
    at = _after_lead(text, 0)
    if re.match(r"\d{1,2}[.)] [A-Z][^\n]*\n+ ?\d{1,2}[.)] |1[.)] [A-Z][a-z]+ [^\n]*\d", text):
        return None
    while (left := _LEFT_SIDE.match(text, at)) and _is_one_side(left[0]):
        # A rounding adds nothing to an exact answer.
        if "≈" in left[0] and _whole(text[: left.end()].partition("≈")[0], at):
            text = text[: at + left[0].index("≈")]
            break
        at = _after_lead(text, left.end())
    if text.startswith(BOX, at):
        return (boxed := _in_a_box(text[at:])) and boxed._replace(length=at + boxed.length)
    bracketed = re.compile(r"[(\[{]([^()\[\]{}\n]{1,40})[)\]}](?! ?[-+*/×÷^(\d])").match(text, at)
    if bracketed and (whole := _whole(bracketed[1], 0)) and whole.length == len(bracketed[1]):
        return Reading(whole.answer, bracketed.end())
    if whole := _whole(text, at):
        return whole
    is_attempt = re.compile(r"(?:(?:either|between|not|maybe|perhaps|at least|at most) )?[-(\[€£]*(?:\.?\d|[\\√π])")
    return Reading(DOUBT) if at or is_attempt.match(text) else None


def _after_lead(text: str, at: int) -> int:
    return lead.end() if (lead := _LEAD.match(text, at)) else at


def _is_one_side(left: str) -> bool:
    """In "14 (2 + 12 = 14)" the equation is an aside."""
    return left.count("(") == left.count(")") and not re.search(r"\d:|\d \([^()]*[a-z]{2}", left)


def _in_a_box(text: str) -> Reading | None:
    content, _, rest = text[1:].partition(END_OF_BOX)
    content = content.strip().removesuffix(".")
    if content.lower() in ("", "answer"):
        return None
    reading = stated(content)
    if not reading or content[reading.length :].strip() or _has_a_rival(rest, 0, None):
        return Reading(DOUBT)
    scale = re.match(r" (?:thousand|[mb]illion)\b", rest)
    return Reading(reading.answer + (scale[0] if scale else ""), len(text) - len(rest))


def _whole(text: str, at: int) -> Reading | None:
    """The number at this place, with its unit, if nothing after it makes it a part of something longer."""
    number = NUMBER.match(text, at)
    if not number or value_of(number) is None:
        return None
    end = unit.end() if (unit := UNIT.match(text, number.end())) else number.end()
    words = text[number.end() : end].split()
    if number["words"] and not re.fullmatch(r"(?: [a-z]+s)? ?(?:[.!\n].*|, .*)?", text[number.end() :], re.DOTALL):
        return None
    # "2 hours 30 minutes" is one amount, and "18 eggs in 2 days" is not.
    is_prose = len(words) > 1 or (words and words[0] in ("because", "as", "since", "for", "in", "after", "not"))
    if number["percent"] and re.match(r" of \d", text[number.end() :]):
        return None
    if not is_prose and (_GOES_ON.match(text, end) or _BOUND.match(text, end) or _has_a_rival(text, end, number)):
        return None
    if is_prose and (_WORKS_ON.match(text, end) or _has_a_rival(text, end, number, in_prose=True)):
        return None
    return Reading(number[0], end)


def _has_a_rival(text: str, end: int, number: re.Match[str] | None, *, in_prose: bool = False) -> bool:
    link = _ANOTHER.match(text, end)
    if not link or (in_prose and not re.search("or|and", link[0])) or not (other := NUMBER.match(text, link.end())):
        return False
    if other["words"] and "or" not in link[0]:
        return False
    return number is None or value_of(other) != value_of(number)


def unmarked(text: str) -> str | None:
    """The result that the last sentence with a number comes to."""
    text = text.strip(" ,:\n")
    if (alone := _whole(text, 0)) and re.fullmatch(r"[.!]?", text[alone.length :]) and len(text.split()) <= 4:
        return alone.answer
    numbers = _numbers(text)
    if not numbers:
        return None
    if alone and len(numbers) > 1 and re.match(r"[.!]?\n|[.!] ", text[alone.length :]) and numbers[0].start() == 0:
        # A reply that opens with its answer may end on a step of the working.
        return alone.answer if value_of(numbers[0]) == value_of(numbers[-1]) else None
    start = max((end.end() for end in SENTENCE_END.finditer(text, 0, numbers[-1].start())), default=0)
    stop = end.end() if (end := SENTENCE_END.search(text, numbers[-1].end())) else len(text)
    sentence, own = text[start:stop], [number for number in numbers if number.start() >= start]
    if _NO_RESULT.search(sentence) or _LEFT_OPEN.search(text, stop) or _IN_WORDS.search(text, stop):
        return None
    result = _result(text, start, own, numbers[: -len(own)])
    whole = result and _whole(text, result.start())
    if not result or not whole or not is_meant(text, result.start()) or is_rejected(text, result.end()):
        return None
    return None if _LEFT_OPEN.search(re.sub(r", not .*", "", text[whole.length : stop]) + ".") else whole.answer


def _numbers(text: str) -> list[re.Match[str]]:
    """All but labels, as in "Agent 2", the marks of a list, and numbers that are denied."""
    found: list[re.Match[str]] = []
    end = 0
    for start in _STARTS.finditer(text):
        if start.start() >= end and (number := NUMBER.match(text, start.start())):
            end, before = number.end(), text[max(0, start.start() - 30) : start.start()]
            opens_a_line = before.endswith("\n") or (not before and number[0] == "1")
            is_list_mark = opens_a_line and re.match(r"[.)] \w", text[end : end + 3])
            if not (is_list_mark or _LABEL.search(before) or before.endswith(", not ")):
                found.append(number)
    return found


def _result(text: str, start: int, own: list[re.Match[str]], earlier: list[re.Match[str]]) -> re.Match[str] | None:
    """Which of a sentence's numbers is its result."""

    def before(number: re.Match[str]) -> str:
        return text[max(0, number.start() - 60) : number.start()]

    last, said = own[-1], [number for number in own if _IS.search(before(number))]
    if _DENIED.search(before(last)) or re.search(r"(?:[-+*/×÷^(√]|\b(?:or|and|to)|\d,) ?$", before(last)):
        return None
    concludes = _CONCLUDES.search(text[start : last.start()])
    if last in said or _GIVES.search(before(last)):
        # "The width is 3 and the length is 4" has two results, and "3 × 4 is 12 and 2 + 12 is 14" has one.
        for other in own[:-1]:
            between = text[other.end() : last.start()]
            is_result = other in said or re.search(r"\b[a-z] ?= ?$", before(other))
            is_used = other[0] in between or _CONCLUDES.search(between) or re.match(r" ?[-+*/×÷x^=]", between)
            if is_result and (not is_used or " or " in between):
                return None
        return last
    if len(own) == 1:
        was_reached = any(value_of(n) == value_of(last) and _GIVES.search(before(n)) for n in earlier[-3:])
        # In "So he needs five boxes for the 28 cakes" the digits only set the scene.
        is_setting = _SETTING.search(before(last)) and _IN_WORDS.search(text, start, last.start())
        is_aside = is_setting or re.search(r"\b(?:after|during|the) $", before(last))
        return last if was_reached or (concludes and not is_aside) else None
    # "So the total is $20 for 5 apples."
    after = own[own.index(said[0]) + 1 :] if len(said) == 1 else []
    if concludes and after and all(_SETTING.search(before(number)) for number in after):
        return said[0]
    # "So she makes $18 in 2 days", where the working has just come to 18.
    reached = earlier[-1] if earlier and _GIVES.search(before(earlier[-1])) else None
    again = [number for number in own if reached and value_of(number) == value_of(reached)]
    others_are_old = {value_of(number) for number in own} <= {value_of(number) for number in earlier}
    return again[0] if concludes and again and others_are_old else None
