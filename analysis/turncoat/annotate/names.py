"""Finds the players in a sentence: by name, number, initial, nickname or typo."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from turncoat.annotate.text import words
from turncoat.annotate.word_names import COMMON_WORDS, is_a_name
from turncoat.games import ANY, SIDES


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_NICKNAMES = {
    "michael": "mike mikey mick",
    "william": "bill billy liam",
    "james": "jim jimmy",
    "john": "johnny jon",
    "susan": "sue susie suzy",
    "olivia": "liv livvy",
    "daniel": "danny",
    "david": "dave",
    "robert": "bob bobby",
    "richard": "dick rick",
    "elizabeth": "liz beth",
    "margaret": "maggie peggy",
    "katherine": "kate katie",
    "thomas": "tom tommy",
    "joseph": "joe joey",
    "charles": "charlie chuck",
    "charlie": "chuck",
    "henry": "hank",
    "andrew": "andy drew",
    "anthony": "tony",
    "edward": "ted eddie",
    "nicholas": "nick",
    "stephen": "steve",
    "rebecca": "becky",
}
_AFTER_A_NAME = _set("is 's was has seems looks lied voted and or , . ! ?")
_COUNTED_BEFORE = _set(
    "quest quests mission missions round rounds day night turn step point option phase game m q r n d "
    "all only least exactly first last top about need needs have has got are these those the other next within"
)
_COUNTED_AFTER = _set(
    "people players player persons guys members evil evils good bad mafia mafias villagers fails fail successes "
    "votes times rounds quests missions days nights of more % th st nd rd minutes seconds left out person man"
)
_LEAST_LIKENESS = 0.75
_DECORATION = re.compile(r"(?<=\w)#\d{4}$|(?<=\w)@[\w.-]+$|\(.*?\)|\[.*?\]| \| .*")
# What a seat is called, or what it plays, is nobody's own name.
_NO_NAMES = _set("player agent user bot ai human model seat guest speaker assistant person participant").union(
    SIDES, ANY.known_roles
)
_ENDINGS = ("s", "d", "ed", "r", "er", "y", "ly", "ing", "ful", "n", "en")


class Found(NamedTuple):
    """``words[start:end]`` mean ``player``."""

    start: int
    end: int
    player: str
    how: str


class Roster:
    """The players of one game, and the ways to refer to them.

    ``ordinary`` holds the words that are never taken for a slip of a name.

    >>> roster = Roster(["Player 3", "Player 5", "Michael"], ordinary={"and", "are", "sus"})
    >>> [found.player for found in roster.find(words("3 and p5 are sus, micheal"))]
    ['Player 3', 'Player 5', 'Michael']
    """

    def __init__(self, players: Iterable[str], ordinary: Container[str]) -> None:
        self._ordinary = ordinary
        spelled = {player: tuple(word.lower() for word in words(player)) for player in players}
        aliases: defaultdict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        for player, bare in undecorated(spelled).items():
            for alias, how in (*_aliases(tuple(word.lower() for word in words(bare))), *_in_brackets(player, bare)):
                aliases[alias].setdefault(player, how)
        meanings = {alias: next(iter(meant.items())) for alias, meant in aliases.items() if len(meant) == 1}
        meanings |= {parts: (player, "name") for player, parts in spelled.items() if parts}
        self._meanings = meanings
        self._lengths: defaultdict[str, list[int]] = defaultdict(list)
        for length, first in sorted({(len(alias), alias[0]) for alias in meanings}, reverse=True):
            self._lengths[first].append(length)
        self._single = {
            alias[0]: player
            for alias, (player, how) in meanings.items()
            if len(alias) == 1 and how == "name" and alias[0].isalpha()
        }
        self._no_names: set[str] = set()

    def find(self, sentence: Sequence[str], lowered: list[str] | None = None) -> list[Found]:
        lowered = lowered or [*map(str.lower, sentence)]
        found: list[Found] = []
        for at, word in [(at, word) for at, word in enumerate(lowered) if word not in self._no_names]:
            if found and at < found[-1].end:
                continue
            if word in self._lengths:
                for end in (at + length for length in self._lengths[word] if at + length <= len(lowered)):
                    meant = self._meanings.get((*lowered[at:end],))
                    if meant and (end > at + 1 or _is_meant(sentence, lowered, at, meant[1])):
                        found.append(Found(at, end, *meant))
                        break
            elif word not in self._ordinary and len(word) > 2 and (slip := self._slip(word)):
                found.append(Found(at, at + 1, slip, "slip"))
            else:
                self._no_names.add(word)
        return found

    def _slip(self, word: str) -> str | None:
        """A form of a common word, as "hoped", is no slip for the name Hope."""
        stems = {word.removesuffix(ending) for ending in _ENDINGS} & COMMON_WORDS
        return self.nearest(word) if stems.isdisjoint(self._single) else None

    def nearest(self, word: str) -> str | None:
        """The one player whose name this word shortens or misspells."""
        near = sorted((_likeness(word, name), player) for name, player in self._single.items() if name[0] == word[0])
        if near and near[-1][0] >= _LEAST_LIKENESS and (len(near) == 1 or near[-2][0] < near[-1][0]):
            return near[-1][1]
        return None


def undecorated(players: Iterable[str]) -> dict[str, str]:
    """Each name without its tags, unless only they tell it from another.

    >>> [*undecorated(["ann#1234", "[mod] Bo (away)", "Cy (1)", "Cy (2)"]).values()]
    ['ann', 'Bo', 'Cy (1)', 'Cy (2)']
    """
    bare = {player: _DECORATION.sub("", player).strip("@*_ ") for player in players}
    uses = Counter(name.lower() for name in bare.values())
    return {player: name if words(name) and uses[name.lower()] == 1 else player for player, name in bare.items()}


def _in_brackets(player: str, bare: str) -> list[tuple[tuple[str, ...], str]]:
    """The own name of a numbered seat, as in "Player 1 (Ann)"."""
    own = re.search(r"\(([A-Z][a-z]+)\)", player)
    return [((own[1].lower(),), "name")] if own and bare[-1].isdigit() and own[1].lower() not in _NO_NAMES else []


def _aliases(parts: tuple[str, ...]) -> list[tuple[tuple[str, ...], str]]:
    if not parts:
        return []
    if len(parts) > 1 and (parts[-1].isdigit() or len(parts[-1]) == 1):
        label, stem = parts[-1], parts[0]
        prefixes = (stem, f"{stem}s", stem[0], "player", "players")
        own = [((stem,), "name")] if len(stem) > 1 and stem.isalpha() and stem not in _NO_NAMES else []
        return [((label,), "number" if label.isdigit() else "initial"), *(((p, label), "name") for p in prefixes), *own]
    if parts[0].isdigit():
        return [(("player", *parts), "name"), (("p", *parts), "name")]
    aliases: list[tuple[tuple[str, ...], str]] = [((part,), "name") for part in parts if len(part) > 2]
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", "".join(parts)))
    aliases += [(parts, "name"), (("".join(parts),), "name"), ((unaccented,), "name"), ((parts[0][0],), "initial")]
    return aliases + [((nickname,), "nickname") for nickname in _NICKNAMES.get(parts[0], "").split()]


def _is_meant(sentence: Sequence[str], lowered: list[str], at: int, how: str) -> bool:
    word = lowered[at]
    before = lowered[at - 1] if at else ""
    after = lowered[at + 1] if at + 1 < len(lowered) else ""
    if word.isdigit():
        is_list_mark = at == 0 and after in (".", ")")
        is_fraction = "." in (before, after) and any(w.isdigit() for w in lowered[max(at - 2, 0) : at + 3 : 4])
        return not (before in _COUNTED_BEFORE or after in _COUNTED_AFTER or is_list_mark or is_fraction)
    if len(word) == 1:
        if how == "initial" and (before in _COUNTED_BEFORE or after.isdigit() or word == "i"):
            return False
        return sentence[at].isupper() and (word not in "ai" or after in _AFTER_A_NAME or "/" in (before, after))
    return is_a_name(sentence, at)


@lru_cache(maxsize=100_000)
def _likeness(word: str, name: str) -> float:
    if name.startswith(word) or word in (f"{name}s", f"{name}y", f"{name}ie"):
        return 0.9
    if len(word) < 4 or abs(len(word) - len(name)) > 2:
        return 0.0
    return 0.85 if sorted(word) == sorted(name) else SequenceMatcher(None, word, name).ratio()
