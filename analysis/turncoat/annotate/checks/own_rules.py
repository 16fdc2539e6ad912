"""Checks sentences against rules that a user wrote, of which nothing is known but their words."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from turncoat.annotate.checks.scene import Finding
from turncoat.annotate.checks.sentence import NO_CAST, Sentence
from turncoat.annotate.text import sentences, words
from turncoat.games.rules import Rulebook

_NEGATIONS = frozenset(("not", "never", "no", "nobody", "neither", "nothing", "none"))
_SMALL = frozenset(
    words(
        "a an the is are was were be been can may must will do does did to of in on at by for and or that this their "
        "they it its 's each every per only also any all has have with as player players exactly still allowed able"
    )
)
_COUNTS = {"once": "1", "twice": "2", "both": "2", "single": "1"}
_HEDGES = r"if|whether|unless|wish|maybe|suppose|said|says|claims?|claimed|wrong|false|not true|think that"
_CLAUSES = re.compile(r" (?:[,;:.!-]|but|so|because|since) ")
_LEAST_SHARED = 0.75


class _Gist(NamedTuple):
    terms: frozenset[str]
    negated: bool
    numbers: frozenset[str]


@lru_cache(maxsize=10_000)
def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word)


def _gists(plain: str) -> Iterator[_Gist]:
    for clause in _CLAUSES.split(plain):
        found = [_COUNTS.get(word, word) for word in clause.split()]
        terms = {_stem(word) for word in found if word.isalpha() and word not in _SMALL and word not in _NEGATIONS}
        negated = sum(word in _NEGATIONS for word in found) % 2 == 1
        yield _Gist(frozenset(terms), negated, frozenset(filter(str.isdigit, found)))


class OwnRules:
    """Finds a rule restated with its negation flipped or another number, and whatever its patterns match."""

    def __init__(self, book: Rulebook) -> None:
        self._patterns = [(rule, re.compile(source, re.I)) for rule in book.rules for source in rule.contradicted_by]
        # A rule with a condition or an exception does not deny the statements that it does not cover.
        plain = [(rule, NO_CAST.plain(part)) for rule in book.rules for part in sentences(rule.text)]
        plain = [(rule, text) for rule, text in plain if not re.search(" (?:if|unless|except|when|until) ", text)]
        self._gists = [(rule, gist) for rule, text in plain for gist in _gists(text) if len(gist.terms) >= 2]

    def findings(self, s: Sentence) -> Iterator[Finding]:
        broken = {rule: True for rule, source in self._patterns if source.search(s.words)}
        if not s.asks and not s.has(_HEDGES):
            for said in _gists(s.text):
                near = [
                    (r, gist)
                    for r, gist in self._gists
                    if len(gist.terms & said.terms) >= _LEAST_SHARED * len(gist.terms)
                ]
                # What agrees with one rule is not held against a similar one.
                if all(_differs(said, gist) for _, gist in near):
                    broken = {rule: False for rule, _ in near} | broken
        for rule, sure in broken.items():
            yield Finding("rule", f"It is not so that: {rule.text}", f"rule {rule.number}", rule.text, sure)


def _differs(said: _Gist, rule: _Gist) -> bool:
    other_number = bool(said.numbers and rule.numbers and not said.numbers & rule.numbers)
    if other_number:
        return not said.negated and not rule.negated
    return (
        said.negated != rule.negated and (not rule.numbers or bool(said.numbers)) and len(said.terms - rule.terms) <= 2
    )
