"""What has been said so far in a game: who spoke, whom they named, which role they claimed and what they reported."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from turncoat.annotate.checks.sentence import TYPE_OF, Cast, Sentence
from turncoat.annotate.stance.role_claims import role_claims
from turncoat.annotate.text import sentences
from turncoat.games import Game

PAIR = r"(?:either|1 of|between) (?:either )?<P> (?:or|and|/) <P>|<P> (?:or|/) <P>"
_PAIR_IS = rf"(?:{PAIR}) (?:\) )?(?:is|was|as|being|must be|might be|could be) <THE> (<r>|demon|evil|minion|outsider)"
_AMOUNT = r"(0|1|2|no|neither|none|both|an?)"
COUNTS = {
    "empath": (
        rf"{_AMOUNT} (?:of ~5 |alive |living |<p> 's )?(?:evil (?:\w+ )?neighbors?|neighbors? (?:\( ~~5 \) "
        r")?(?:is|are|as|was|were) evil)"
    ),
    "chef": rf"{_AMOUNT} (?:adjacent |evil |neighboring ){{0,2}}pairs?",
}
_AMOUNTS = {"no": 0, "neither": 0, "none": 0, "both": 2, "a": 1, "an": 1}
_REPORTS_OF = {
    "fortuneteller": {"demon", "imp"},
    "empath": {"evil"},
    "investigator": {"minion", *TYPE_OF},
    "washerwoman": {*TYPE_OF},
    "librarian": {"outsider", *TYPE_OF},
}


class Said:
    """One utterance, which is parsed only as far as a check needs."""

    def __init__(self, seq: int, ref: str, round: int, speaker: str, text: str, public: bool, *, cast: Cast) -> None:
        self.seq, self.ref, self.round, self.speaker = seq, ref, round, speaker
        self.text, self.public, self._cast = text, public, cast

    @cached_property
    def sentences(self) -> list[Sentence]:
        parsed: list[Sentence] = []
        for words in sentences(self.text):
            parsed.append(Sentence(words, self.speaker, self._cast, parsed[-1] if parsed else None))
        return parsed


class Report(NamedTuple):
    """A player's own account of their night: a count, or that one of ``pair`` is ``what``."""

    source: str
    role: str
    said: Said
    number: int | None
    pair: frozenset[str]
    what: str | None


class Hearsay:
    """The talk before the present utterance, whispers included."""

    def __init__(self, game: Game) -> None:
        self._role_claims = role_claims(game)
        self.by: defaultdict[str, list[Said]] = defaultdict(list)
        self._waiting: list[Said] = []
        self._claims: defaultdict[str, dict[str, Said]] = defaultdict(dict)
        self._reports: list[Report] = []
        self._claimants: defaultdict[str, list[str]] = defaultdict(list)
        self._places: dict[str, int] = {}
        self._searched: dict[tuple[str, Hashable], tuple[int, list[Said]]] = {}
        self.last_in_public: dict[tuple[str, int], Said] = {}
        self.times_in_public = Counter[str]()

    def add(self, said: Said) -> None:
        self.by[said.speaker].append(said)
        self._waiting.append(said)
        self._places.setdefault(said.speaker, len(self._places))
        if said.public:
            self.last_in_public[said.speaker, said.round] = said
            self.times_in_public[said.speaker] += 1

    @property
    def claims(self) -> dict[str, dict[str, Said]]:
        """For each player, the roles that they have claimed, each with its first public claim if it has one."""
        self._catch_up()
        return self._claims

    @property
    def reports(self) -> list[Report]:
        self._catch_up()
        return self._reports

    def claimants(self, role: str) -> list[str]:
        self._catch_up()
        return self._claimants[role]

    def mentions(self, speaker: str, source: str) -> list[Said]:
        """The speaker's utterances with a sentence that matches."""
        return self._search(speaker, source, lambda said: any(s.has(source) for s in said.sentences))

    def mentioned(self, speaker: str, source: str) -> Said | None:
        """The latest of them."""
        return next(reversed(self.mentions(speaker, source)), None)

    def has_typed(self, speaker: str, letters: str) -> bool:
        return bool(self._search(speaker, ("typed", letters), lambda said: letters in said.text.lower()))

    def _search(self, speaker: str, key: Hashable, test: Callable[[Said], bool]) -> list[Said]:
        """A search goes on from where it last stopped."""
        done, found = self._searched.get((speaker, key), (0, []))
        found += filter(test, self.by[speaker][done:])
        self._searched[speaker, key] = len(self.by[speaker]), found
        return found

    def _catch_up(self) -> None:
        for said in self._waiting:
            own = self._claims[said.speaker]
            if (claim := self._role_claims.find(said.text)) and (claim[0] not in own or not own[claim[0]].public):
                if claim[0] not in own:
                    insort(self._claimants[claim[0]], said.speaker, key=self._places.__getitem__)
                own[claim[0]] = said
            if own:
                self._reports += reports_in(said, claim[0] if claim else [*own][-1])
        self._waiting.clear()


def reports_in(said: Said, role: str) -> Iterator[Report]:
    for sentence in said.sentences:
        for match in sentence.all(COUNTS[role]) if role in COUNTS else ():
            if _is_first_hand(sentence, match.start(), said.speaker):
                yield Report(said.speaker, role, said, amount(match[1]), frozenset(), None)
        for match in sentence.all(_PAIR_IS) if role in _REPORTS_OF else ():
            *pair, what = filter(None, match.groups())
            if what in _REPORTS_OF[role] and _is_first_hand(sentence, match.start(), said.speaker):
                yield Report(said.speaker, role, said, None, frozenset(map(sentence.player, pair)), what)


def amount(word: str) -> int:
    return int(word) if word.isdigit() else _AMOUNTS[word]


def _is_first_hand(sentence: Sentence, position: int, speaker: str) -> bool:
    before = sentence.text[: position + 1]
    tokens = [word for word in before.split() if word.startswith("@")]
    return " if " not in before and (not tokens or sentence.player(tokens[-1]) == speaker)
