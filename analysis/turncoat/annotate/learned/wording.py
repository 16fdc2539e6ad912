"""Texts as the network reads them. Players get stock names, so that it cannot learn who is usually wrong."""

from collections.abc import Sequence
from itertools import cycle

from turncoat.annotate.names import Roster
from turncoat.annotate.text import words

#: One text, or a claim and a passage.
Input = tuple[str] | tuple[str, str]
_NAMES = ("alice", "bob", "carol", "david", "emma", "frank", "grace", "henry", "iris", "jack", "kate", "leo")
_WORDS_OF_A_PASSAGE = 55


def alone(sentence: str, roster: Roster) -> Input:
    """
    >>> alone("Bo, I trust Ann's Monk claim.", Roster(["Ann", "Bo"], ()))
    ("alice , I trust bob 's Monk claim .",)
    """
    return (_renamed([sentence], roster)[0],)


def against(claim: str, speaker: str, passage: str, roster: Roster) -> Input:
    first, second = _renamed([claim, f"{speaker}: {passage}"], roster)
    return first, second


def passage_around(sentences: Sequence[str], place: int) -> str:
    """A sentence with its neighbours, the later first: a claim is often quoted in one and refuted in the next."""
    start, stop = place, place + 1
    for first, last in ((place, place + 2), (place - 1, place + 2), (place - 1, place + 3)):
        if sum(len(sentence.split()) for sentence in sentences[max(first, 0) : last]) <= _WORDS_OF_A_PASSAGE:
            start, stop = max(first, 0), last
    return " ".join(sentences[start:stop])


def _renamed(texts: Sequence[str], roster: Roster) -> list[str]:
    names, given, renamed = cycle(_NAMES), dict[str, str](), []
    for text in texts:
        parts = words(text)
        for start, end, player, _ in roster.find(parts):
            given[player] = given.get(player) or next(names)
            parts[start:end] = [given[player]] + [""] * (end - start - 1)
        renamed.append(" ".join(filter(None, parts)))
    return renamed
