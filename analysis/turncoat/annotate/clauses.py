"""Where chat leaves out the marks of grammar: between two clauses, and after the name of whoever is spoken to."""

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
FOLLOWS_A_NAME = _set("is was has had got died survived lied seems looks sounds claims claimed isn't wasn't hasn't")
_CALLS = _set("hey hi hello ok okay so well but and now also listen look yes yeah no thanks mr ms mrs miss ,")
_OPENS = _set("let lets please we we're we'll we'd i i'm i'll i'd i've")
_ASKS = _set("can could will would do did don't what why how")
_OF_THEM = _set("he him his she her they them their")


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
            pinged = following.start == name.end and isinstance(written[name.start], Handle)
            pinged = pinged and not isinstance(written[following.start], Handle)
            opens = rest[0] in _OPENS or (rest[0] in _ASKS and rest[1:2] in (["you"], ["we"], ["do"], ["not"]))
            # In "Ann, I doubt her", she is the topic.
            if pinged or (opens and _OF_THEM.isdisjoint(sentence[name.end : following.start])):
                return [*found[:count]]
            if not {"and", ","}.issuperset(sentence[name.end : following.start]):
                break
    at_the_end = sentence[last.start - 1] == "," and {".", "!", "?"}.issuperset(sentence[last.end :])
    urges = not {"vote", "execute", "let", "lets", "please", "we"}.isdisjoint(sentence[:2])
    return [last] if at_the_end and urges and found[-2].end < last.start - 1 else []
