"""Turns talk into one stream of words with the names masked, and notes whom each mask may stand for.

Earlier talk helps to say who is meant, never what is meant. Otherwise the reader itself would make agreement.
"""

from collections import deque
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from turncoat.annotate.clauses import is_withdrawn, second_clause, spoken_to
from turncoat.annotate.names import Found, Roster
from turncoat.annotate.text import sentence_spans, words

NAME, SELF, YOU, THEY = "<name>", "<self>", "<you>", "<they>"
MASKS = (NAME, YOU, THEY)
# How a mention was tied to its player.
WAYS = (
    *("name", "number", "initial", "nickname", "slip"),
    *("addressed", "last_speaker", "last_to_name_me", "just_named", "first_named", "named_earlier"),
    *("my_topic", "subject", "unsaid_topic", "unsaid_reply"),
)
_YOU = frozenset(("you", "your", "you're", "youre", "you've", "yourself", "u", "ur"))
_HE = frozenset(("he", "him", "his", "he'd", "hes", "himself", "she", "her", "she'd", "shes", "herself"))
_THEY = frozenset(("they", "them", "their", "they're", "they've", "theyre", "themselves", "both"))
_PRONOUNS = _YOU | _HE | _THEY
_JOINERS = frozenset(("and", "or", "nor", "/", "+", "&", "plus", "—", ","))
_REMEMBERED = 10


class Said(NamedTuple):
    """``subject`` is the player whom a reason is about, such as the nominee."""

    game_id: str
    speaker: str
    text: str
    subject: str | None = None
    public: bool = True


# The utterance, the player, the place in the stream, the way, and the length of the list that the name is in.
Mention = tuple[int, str, int, int, int]


@dataclass
class Stream:
    words: list[str] = field(default_factory=list)
    # For each sentence: its utterance, its span in that text, and where its words end in the stream.
    sentences: list[tuple[int, int, int, int]] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    n_utterances: int = 0


def read_mentions(
    talk: Iterable[Said],
    players: Mapping[str, Sequence[str]],
    ordinary: Container[str],
    stand_ins: Mapping[str, Mapping[str, str]] | None = None,
) -> Stream:
    """``talk`` is in order, game after game. ``stand_ins`` has, for some games, words to read in place of others."""
    stream, game_id = Stream(), None
    for said in talk:
        if said.game_id != game_id:
            game_id, roster = said.game_id, Roster(players[said.game_id], ordinary)
            earlier: deque[tuple[str, list[str]]] = deque(maxlen=_REMEMBERED)
        start = len(stream.words)
        named = _Utterance(stream, said, earlier).read(roster)
        if stand_ins and (own := stand_ins.get(game_id)):
            stream.words[start:] = [own.get(word, word) for word in stream.words[start:]]
        if said.public:
            earlier.appendleft((said.speaker, named))
        stream.n_utterances += 1
    return stream


class _Utterance:
    def __init__(self, stream: Stream, said: Said, earlier: Sequence[tuple[str, list[str]]]) -> None:
        self._stream, self._said, self._earlier = stream, said, earlier
        self._groups: list[list[str]] = []
        self._opening: list[str] = []
        self._addressed: list[str] = []

    def read(self, roster: Roster) -> list[str]:
        """Add the utterance to the stream, and return the other players that it names."""
        stream, text, first_word = self._stream, self._said.text, len(self._stream.words)
        for start, end in sentence_spans(text):
            if sentence := words(text[start:end]):
                lowered = [*map(str.lower, sentence)]
                found = roster.find(sentence, lowered)
                self._sentence(lowered, found, spoken_to(sentence, lowered, found))
                stream.sentences.append((stream.n_utterances, start, end, len(stream.words)))
        named = [player for group in self._groups for player in group]
        if self._said.subject and self._said.subject not in named and len(stream.words) > first_word:
            self._mention([self._said.subject], "subject", position=first_word)
        elif not named and len(stream.words) > first_word:
            self._mention(self._my_topic(), "unsaid_topic", position=first_word)
            self._mention(self._named_me(), "unsaid_reply", position=first_word)
        return named

    def _sentence(self, sentence: list[str], found: list[Found], listeners: list[Found]) -> None:
        if not found:
            self._plain_words(sentence)
            return
        stream, done, opened = self._stream, 0, False
        lists = _lists(sentence, [name for name in found if name not in listeners])
        vocatives = [
            [name.player for name in names]
            for names in lists
            if sentence[names[-1].end : names[-1].end + 1] in ([], [","], ["?"], ["!"], ["."], [":"], ["you"], ["u"])
            and (names[0].start == 0 or sentence[names[0].start - 1] in (",", "you", "u", "-", "—"))
        ]
        self._addressed = [name.player for name in listeners] or next(iter(vocatives), self._addressed)
        # To be spoken to is no stance, so such a name is not read. A "you" still finds its owner.
        if listeners and listeners[0] is found[0]:
            done = listeners[-1].end + (sentence[listeners[-1].end] == ",")
        elif listeners:
            sentence = sentence[: listeners[0].start - 1] + sentence[listeners[0].end :]
        for names in lists:
            self._plain_words(sentence[done : names[0].start])
            others = [name for name in names if name.player != self._said.speaker]
            for name in () if is_withdrawn(sentence, names[0]) else others:
                self._mention([name.player], name.how, listed=len(names))
            stream.words.append(NAME if others else SELF)
            if others:
                self._groups.append([name.player for name in others])
                self._opening, opened = self._opening if opened else self._groups[-1], True
            done = names[-1].end
        self._plain_words(sentence[done:])

    def _plain_words(self, run: list[str]) -> None:
        if _PRONOUNS.isdisjoint(run):
            self._stream.words += run
            return
        for word in run:
            if word in _YOU:
                self._second_person()
                self._stream.words.append(YOU)
            elif word in _HE or word in _THEY:
                self._third_person(plural=word in _THEY)
                self._stream.words.append(THEY)
            else:
                self._stream.words.append(word)

    def _second_person(self) -> None:
        if self._addressed or self._groups:
            self._mention(self._addressed or self._groups[-1], "addressed" if self._addressed else "just_named")
        if not self._addressed:
            self._mention(self._named_me(), "last_to_name_me")
            self._mention([who for who, _ in self._earlier if who != self._said.speaker][:1], "last_speaker")
            self._mention(self._my_topic(), "my_topic")

    def _named_me(self) -> list[str]:
        return [speaker for speaker, named in self._earlier if self._said.speaker in named][:1]

    def _my_topic(self) -> list[str]:
        """Whom this speaker last named first."""
        return [named[0] for speaker, named in self._earlier if speaker == self._said.speaker and named][:1]

    def _third_person(self, *, plural: bool) -> None:
        if self._groups:
            self._mention(self._groups[-1] if plural else self._groups[-1][-1:], "just_named")
            if self._opening != self._groups[-1]:
                self._mention(self._opening, "first_named")
        elif self._said.subject:
            self._mention([self._said.subject], "named_earlier")
        else:
            named = ([player for player in named if player != self._said.speaker] for _, named in self._earlier)
            self._mention(next(filter(None, named), [])[-1:], "named_earlier")
            self._mention(self._my_topic(), "my_topic")

    def _mention(self, players: list[str], way: str, *, listed: int = 0, position: int | None = None) -> None:
        stream = self._stream
        at = len(stream.words) if position is None else position
        for player in players:
            if player != self._said.speaker:
                stream.mentions.append((stream.n_utterances, player, at, WAYS.index(way), listed or len(players)))


def _lists(sentence: list[str], found: list[Found]) -> list[list[Found]]:
    """Names in a list share one mask, so that each sees the words round the whole list."""
    runs: list[list[Found]] = []
    for name in found:
        between = sentence[runs[-1][-1].end : name.start] if runs else None
        if between is not None and len(between) <= 2 and _JOINERS.issuperset(between):
            runs[-1].append(name)
        else:
            runs.append([name])
    lists = []
    for run in runs:
        # "I trust Ann, Bo is evil" and "I trust Ann, and Bo is evil" hold no list.
        two_clauses = len(run) == 2 and sentence[run[0].end] == "," and len(sentence) - run[1].end > 1
        lists += [run[:-1], run[-1:]] if two_clauses or (len(run) > 1 and second_clause(sentence, run)) else [run]
    return lists
