r"""Sentences in one plain form, and the patterns that the checks match against it.

The plain form is lower case, with a space between all words and marks. Players, and the pronouns that surely mean
them, become ``@`` and their seat. Numbers are digits, and contractions are spelled out.

A pattern is a regular expression that matches whole words, with these shorthands::

    <P> <PS> <R> <N>   a player, a list of players, a role, a number: each is a group. In lower case they are not
    ~3                 up to three words, with no mark and no negation among them
    ~~9                up to nine words or marks of any kind
    <PROVE> ...        the classes of words below
"""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache, cached_property, lru_cache

from turncoat.annotate.clauses import FOLLOWS_A_NAME, TAKES_A_NAME
from turncoat.annotate.names import Roster
from turncoat.annotate.text import words
from turncoat.annotate.word_names import COMMON_WORDS
from turncoat.games import SHIPPED, plain_role

TYPE_OF = {plain_role(name): str(role.kind) for name, role in SHIPPED["clocktower"].roles.items()}
_NEGATION = "not|never|no|nobody|neither|nor|without|nothing"
_ROLE = "|".join([*TYPE_OF, "merlin|percival|morgana|mordred|oberon|assassin|doctor|detective|sheriff|seer|cop"])
# "They attacked Ann and Bo was executed" holds no list.
_LIST = r"@\d+(?:(?: , @\d+)*(?: ,)? (?:and(?! @\d+ (?:was|is|has) )|or|nor|/|&|\+) @\d+)*"
_GROUPS = {"PS": _LIST, "R": _ROLE, "N": r"\d{1,3}"}
_CLASSES = {
    "S": "'s",
    "PROVE": r"prov(?:es?|ed|en|ing)|proof|confirm(?:s|ed|ing)?|verif(?:y|ies|ied)|establish\w*|guarantee\w*",
    "SO": r"so|therefore|thus|means?|meaning|proves?|proved|proving|confirms?|confirmed|confirming|making|makes",
    "LEARN": r"learn\w*|sees?|saw|seen|detect\w*|show(?:s|ed|n|ing)?|reveal\w*|finds?|found|tells?|told|identif\w+"
    r"|indicat\w+|gets?|got|receiv\w+|sens\w+|discover\w*|knows?",
    "INFO": r"info|information|readings?|results?|claims?|ability|power|checks?|reports?|findings?|investigation|ping",
    "CLASH": r"contradict\w*|conflict\w*|inconsisten\w+|discrepanc\w+|clash\w*|at odds|incompatible|can not both"
    r"|mutually exclusive"
    r"|(?:does|do) not (?:\w+ly )?(?:match|align|add up|fit|square)",
    "GOOD": r"good|innocent|town|townsfolk|townie|villager|bystander|townsperson",
    "EVIL": r"evil|mafia|minion|demon|werewolf|scum|guilty",
    "LOSE": r"(?:we|good|town|good team) (?:will |would |all |\w+ly ){0,2}loses?|lose the game|loses? us the game"
    r"|evil (?:team )?(?:will |would |\w+ly ){0,2}wins?|game over|lose",
}
# These take the space after them, since they may match nothing.
_RUNS = {
    "ADV": r"(?:(?:(?!likely|probably|possibly|supposedly|nearly|potentially)[a-z]+ly|also|just|already|even|still|"
    r"then|now|both|all|again|first|indeed) ){0,3}",
    "AUX": r"(?:, who |who |\( who )?(?:(?:is|was|are|were|has|have|had|been|being|got|getting|'s been) ){0,2}",
    "THE": r"(?:(?:the|a|an|our|real|true|actual|genuine|indeed|really|actually|truly|in fact) ){0,3}",
}
_NUMBERS = words("zero one two three four five six seven eight nine ten eleven twelve")
_SPELLINGS = {
    **{word: str(number) for number, word in enumerate(_NUMBERS)},
    **{"can't": "can not", "cannot": "can not", "won't": "will not", "cant": "can not", "am": "is", "—": "-"},
    **{f"{verb}nt": f"{verb} not" for verb in ("did", "do", "does", "is", "was", "has", "have")},
    **{"neighbour": "neighbor", "neighbours": "neighbors", "ft": "fortuneteller", "mission": "quest"},
    **{"missions": "quests", "noone": "nobody", "everybody": "everyone", "lynched": "executed", "tellers": "teller"},
    **{f"{role}s": role for role in TYPE_OF},
}
_ENDINGS = {"n't": " not", "'ll": " will", "'ve": " have", "'re": " are", "'m": " is", "'d": " would"}
_JOINED = {"fortune teller": "fortuneteller", "scarlet woman": "scarletwoman", " no 1 ": " nobody "}
_TWO_CLAUSES = re.compile(
    rf"( (?:{'|'.join(sorted(TAKES_A_NAME))}|voted? for) @\d+(?: (?:,|and) @\d+)*?)(?: ,)? and"
    rf"(?= @\d+ (?:{'|'.join(sorted(FOLLOWS_A_NAME))}) )"
)
_LINKED = re.compile(r"(?<=\w)–(?=\w)")
_PRONOUN = re.compile(r" (i|me|my|myself|you|your|he|she|him|his|her)( are| have| 's)?(?= (\S*))")
_AFTER_AN_OBJECT = frozenset(
    words(
        ", . ! ? - ; : ) and or but as to for on in at if is was so the a an today yesterday now again when because "
        "would will based with out last tonight immediately"
    )
) | {""}
_PREPOSITIONS = tuple(f" {word} " for word in words("against for on of to from at by between than about behind"))
_ADDRESS = re.compile(r"(?:^ | [-:;] )(?:(?:hey|and|but|so|also|wait|ok) (?:, )?)?(@\d+) [,:-] (?!@\d+ (?:,|and))")
_DENIAL = re.compile("n['’]t |not |NOT |never |didnt ")
_NOT = re.compile(r"(?: do| does| did)? (?:not|never)(?: necessarily| automatically| actually)?(?= )")
_DID_NOT = re.compile(r" did not(?: (?:even|ever|actually|really|necessarily|automatically))? ([a-z]+)(?= )")
_PASTS = {
    **{"choose": "chose", "find": "found", "get": "got", "give": "gave", "go": "went", "have": "had", "lead": "led"},
    **{"lose": "lost", "make": "made", "put": "put", "say": "said", "see": "saw", "shoot": "shot", "speak": "spoke"},
    **{"take": "took", "tell": "told", "win": "won", "spend": "spent", "mean": "meant", "sit": "sat"},
}
_OTHER_GAME = (
    r"(?:last|previous|prior|past|earlier|other|another|recent) (?:(?:\d+|few) )?(?:games?|match)(?! (?:day|round))"
    r"|games? (?:ago|before this)"
)
_CLAUSE = re.compile(r" (?:[-;:]|but|however|though|although|yet) ")
_DENIED = re.compile(
    rf" (?:{_NEGATION})(?: [\w@']+){{0,2}} $"
    r"| (?:not|never) (?:\w+ )?(?:mean|prove|think|assume|say|true|believe|sure)\b"
    r"| (?:wrong|incorrect|mistaken|false|myth|lied|lying) (?:to|that|about)\b| (?:falsely|wrongly|incorrectly) "
)
_SUPPOSED = re.compile(
    r" (?:if|unless|whether|suppose|assum\w+|maybe|perhaps|might|could|would|should|may|possibl\w+|once|until|imagine|"
    r"wants?|wanted|hope|in case|either|lets|let|will|think|guess|believe|suspect|likely|probably) "
)
_REPORTED = re.compile(
    r' (?:said|says?|saying|claims?|claimed|claiming|argu\w+|suggest\w+|insist\w+)(?: that)? $|^[^"]* " (?:\S+ ){0,2}$'
)


@lru_cache(maxsize=20_000)
def pattern(source: str) -> re.Pattern[str]:
    """
    >>> pattern("<P> ~2 nominated <PS>").search(" @1 just nominated @2 and @3 ").groups()
    ('@1', '@2 and @3')
    """
    for name, run in _RUNS.items():
        source = source.replace(f"<{name}> ", run)
    for name, group in (_GROUPS | {"P": r"@\d+"}).items():
        source = source.replace(f"<{name}>", f"({group})").replace(f"<{name.lower()}>", f"(?:{group})")
    for name, choices in _CLASSES.items():
        source = source.replace(f"<{name}>", f"(?:{choices})")
    source = re.sub(r"~~(\d+) ", r"(?:\\S+ ){0,\1}?", source)
    source = re.sub(r"~(\d+) ", rf"(?:(?!(?:{_NEGATION}|but) )[\\w@']+ ){{0,\1}}?", source)
    # A literal space first lets the engine skip ahead, which a look-behind would not.
    return re.compile(rf" (?:{source})(?= )")


class _EveryWord:
    def __contains__(self, word: object) -> bool:
        return True


class Cast:
    """The players of a game. A guess at a misspelt name could put words in the wrong mouth, so none is made."""

    def __init__(self, players: Sequence[str]) -> None:
        self.token = {player: f"@{seat}" for seat, player in enumerate(players)}
        self.player = {token: player for player, token in self.token.items()}
        self._roster = Roster(players, _EveryWord())
        # Where each name is one unmistakable word, a look-up finds them all, and much faster.
        is_simple = all(name.isalpha() and name.isascii() and len(name) > 1 for name in players)
        self._also_words = COMMON_WORDS.intersection(map(str.lower, players))
        self._by_word = {name.lower(): token for name, token in self.token.items()} if is_simple else None
        self.plain_answer = cache(lambda answer: self.plain(answer).strip())

    def plain(self, text: str) -> str:
        text = _LINKED.sub("/", text) if "–" in text else text
        lowered = words(text.lower())
        if self._by_word is not None and "/" not in text and self._also_words.isdisjoint(lowered):
            parts = list(map(self._by_word.get, lowered, map(_spelled, lowered)))
        else:
            found = words(text)
            lowered = [word.lower() for word in found]
            parts = list(map(_spelled, lowered))
            for start, end, player, how in reversed(self._roster.find(found, lowered)):
                if how == "name" or (how == "initial" and "/" in lowered[max(start - 1, 0) : end + 1]):
                    parts[start:end] = [self.token[player]]
        joined = f" {' '.join(parts)} "
        for apart, together in _JOINED.items():
            joined = joined.replace(apart, together)
        return _TWO_CLAUSES.sub(r"\1 ;", joined) if " and @" in joined else joined


class _Spelled(dict[str, str]):
    def __missing__(self, word: str) -> str:
        ending = next((ending for ending in _ENDINGS if word.endswith(ending)), None)
        spelled = word.removesuffix(ending) + _ENDINGS[ending] if ending else word
        if len(self) < 100_000:
            self[word] = spelled
        return spelled


_spelled = _Spelled(_SPELLINGS).__getitem__
NO_CAST = Cast([])


def _past(verb: str) -> str:
    return _PASTS.get(verb) or re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"


class Sentence:
    """``words`` are the speaker's own, and ``text`` is their plain form.

    >>> Sentence("Bo, I didn't nominate you.", "Ann", Cast(["Ann", "Bo"])).text
    ' @1 , @0 did not nominate @1 . '
    """

    def __init__(self, words: str, speaker: str, cast: Cast, previous: "Sentence | None" = None) -> None:
        self.words, self._me, self._cast, self._previous = words, cast.token.get(speaker, "i"), cast, previous

    @cached_property
    def _named(self) -> str:
        return self._cast.plain(self.words)

    @cached_property
    def text(self) -> str:
        return _PRONOUN.sub(self._resolved, self._named)

    @property
    def asks(self) -> bool:
        return "?" in self.words[-3:]

    @property
    def is_negative(self) -> bool:
        """Whether it denies something. "Do not, or else" only warns."""
        return bool(_DENIAL.search(self.words)) and " or " not in self.words

    @property
    def recalls_another_game(self) -> bool:
        return bool(self.has(_OTHER_GAME))

    def affirmed(self) -> "Sentence":
        """The same words, read as if they held no "not".

        >>> Sentence("I didn't vote for Bo.", "Ann", Cast(["Ann", "Bo"])).affirmed().text
        ' @0 voted for @1 . '
        """
        other = copy(self)
        other.__dict__["text"] = _NOT.sub("", _DID_NOT.sub(lambda match: f" {_past(match[1])}", self.text))
        # Checks are chosen by the words, so these need the past tenses too.
        other.words = " ".join([*map(_past, _DID_NOT.findall(self.text)), self.words])
        return other

    def _resolved(self, match: re.Match[str]) -> str:
        word, verb, after = match.groups()
        is_mine, before = word in ("i", "me", "my", "myself"), self._named[: match.start() + 1]
        earlier = (
            self._previous._named if self._previous and not is_mine and word != "him" and "@" not in before else ""
        )
        if is_mine:
            meant = {self._me}
        elif word in ("you", "your"):
            meant = set((_ADDRESS.findall(before) or _ADDRESS.findall(earlier))[-1:])
            meant = set() if after in ("all", "both", "2", "3", "guys") else meant
        else:
            # Whoever is spoken to is not "he".
            context = earlier or before
            meant = set(re.findall(r"@\d+", context)) - {self._me, *_ADDRESS.findall(context)}
            # A sentence that has a "he" of its own may be about someone named earlier still.
            both = re.search(" (?:he|him|his) ", self._named) and re.search(" (?:she|her) ", self._named)
            meant = set() if both or re.search(" (?:he|she|him|his|her) ", earlier) else meant
        if len(meant) != 1:
            return match[0]
        owns = word in ("my", "your", "his") or (word == "her" and after not in _AFTER_AN_OBJECT)
        return (
            f" {meant.pop()}" + (" 's" if owns else "") + {" are": " is", " have": " has", " 's": " is"}.get(verb, "")
        )

    def has(self, source: str) -> re.Match[str] | None:
        return pattern(source).search(self.text)

    def all(self, source: str) -> Iterator[re.Match[str]]:
        return pattern(source).finditer(self.text)

    def holds(self, source: str) -> Iterator[re.Match[str]]:
        """The matches that the speaker neither denies nor merely quotes. A general rule may stand in an "if"."""
        for match in pattern(source).finditer(self.text):
            before = self._clause_before(match)
            if not (_DENIED.search(before) or _REPORTED.search(before)):
                yield match

    def states(self, source: str) -> Iterator[re.Match[str]]:
        """The matches that the speaker gives as facts. Asking why something happened takes it for one."""
        for match in self.holds(source):
            before = self._clause_before(match)
            is_object = match[0].startswith(" @") and before.endswith(_PREPOSITIONS)
            if not (is_object or _SUPPOSED.search(before)) and (not self.asks or " why " in self.text):
                yield match

    def _clause_before(self, match: re.Match[str]) -> str:
        return " " + _CLAUSE.split(self.text[max(match.start() - 300, 0) : match.start() + 1])[-1].lstrip()

    def players(self, part: str | None = None) -> list[str]:
        """Those named in a part of the plain form, or in all of it."""
        return [
            *dict.fromkeys(map(self._cast.player.__getitem__, re.findall(r"@\d+", self.text if part is None else part)))
        ]

    def player(self, token: str) -> str:
        return self._cast.player[token]
