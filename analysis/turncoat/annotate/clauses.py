"""What a name does in its sentence: it opens a second clause, says who is spoken to, or is in something withdrawn."""

import re
from collections.abc import Sequence
from itertools import pairwise

from turncoat.annotate.names import Found
from turncoat.annotate.text import Handle


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


#: A name after one of these is its object.
TAKES_A_NAME = _set(
    "trust suspect doubt believe accuse accused defend defended vote execute executed lynch lynched hang hanged "
    "eliminate eliminated kill killed murdered attack attacked bit lost divined checked guarded protected saved out"
)
#: A name before one of these is its subject. "Are" and "were" are left out, since they show a list.
FOLLOWS_A_NAME = _set(
    "is was has had got died survived lied claimed became seems looks sounds claims remains lives stays keeps knows "
    "says does did isn't wasn't hasn't doesn't didn't"
)
_CALLS = _set("hey hi hello ok okay so well but and now also listen look yes yeah no thanks mr ms mrs miss ,")
_GREETS = _set("hey hi listen")
_JUDGES = _set("trust suspect doubt believe distrust")
_OPENS = _set("let lets please we we're we'll we'd i i'm i'll i'd i've")
_ASKS = _set("can could will would do did don't what why how")
_OF_THEM = _set("he him his she her they them their")
#: The verbs by which a speaker takes something back, and the words before them that make it their own act.
WITHDRAW = r"(?:retract|withdr[ae]w|rescind|recant|revok|cancel|abandon|drop|scratch|t[ao]o?k\w* back)\w*"
I_DO = r"\bi(?:'m|'ll|'ve|'d)?(?: (?:am|have|will|must|now|hereby|to|need|want|like|going|should|\w+ly)){0,3} "
_PREPOSITIONS = _set("of for against on in about toward towards")
_WITHDRAWN = re.compile(rf"(?:{I_DO}|^){WITHDRAW} (?:my|the|that|what i) (?:\w+ ){{1,2}}\w+$")


def is_withdrawn(sentence: Sequence[str], name: Found) -> bool:
    """Whether the name only says which stance is taken back, as in "I withdraw my vote for Bo"."""
    before = sentence[max(name.start - 12, 0) : name.start]
    return bool(before and before[-1] in _PREPOSITIONS and _WITHDRAWN.search(" ".join(before)))


def second_clause(sentence: Sequence[str], names: Sequence[Found]) -> bool:
    """Whether the last of these joined names opens a clause of its own, as in "I trust Ann and Bo is evil"."""
    before, after = sentence[max(names[0].start - 2, 0) : names[0].start], sentence[names[-1].end :]
    is_object = before and (before[-1] in TAKES_A_NAME or [*before] in (["vote", "for"], ["voted", "for"]))
    return bool(is_object and after and after[0] in FOLLOWS_A_NAME and sentence[names[-1].start - 1] == "and")


def spoken_to(written: Sequence[str], sentence: Sequence[str], found: Sequence[Found]) -> list[Found]:
    """The names that only say who should listen to something about another, as in "Ann let's vote out Bo"."""
    if len(found) < 2:
        return []
    first, last = found[0], found[-1]
    if _CALLS.issuperset(sentence[: first.start]):
        for count, (name, following) in enumerate(pairwise(found), 1):
            rest = [word for word in sentence[name.end :] if word != ","] or [""]
            called = isinstance(written[name.start], Handle) or not _GREETS.isdisjoint(sentence[: first.start])
            pinged = called and following.start == name.end and following.player != name.player
            pinged = pinged and not isinstance(written[following.start], Handle)
            opens = rest[0] in _OPENS or (rest[0] in _ASKS and rest[1:2] in (["you"], ["we"], ["do"], ["not"]))
            # In "Ann, I doubt her" and "Ann I trust, Bo I don't", she is the topic.
            is_topic = not _OF_THEM.isdisjoint(sentence[name.end : following.start]) or _lacks_its_object(
                sentence[name.end :]
            )
            if pinged or (opens and not is_topic):
                return [*found[:count]]
            if not {"and", ","}.issuperset(sentence[name.end : following.start]):
                break
    at_the_end = sentence[last.start - 1] == "," and {".", "!", "?"}.issuperset(sentence[last.end :])
    puts_out = not {"vote", "execute", "lynch", "hang"}.isdisjoint(sentence[: first.start])
    urges = not {"vote", "execute", "let", "lets", "please", "we"}.isdisjoint(sentence[:2])
    # Only one player can be voted out, so after one name and a comma comes the listener.
    return [last] if at_the_end and urges and (found[-2].end < last.start - 1 or (len(found) == 2 and puts_out)) else []


def _lacks_its_object(clause: Sequence[str]) -> bool:
    return any(
        word in _JUDGES and after in (",", ".", ";", "but", "and", "more") for word, after in pairwise(clause[:6])
    )
