"""Which player a cell names, however it is spelled, and whether a word that names none is a name at all."""

import html
import re
from collections.abc import Iterable
from urllib.parse import unquote

from turncoat.games import ANY, SIDES
from turncoat.io.columns import plain, tidy
from turncoat.io.flat.cells import words_of

_LONGEST = 200
_MARKUP = "@*_`~\"'“”‘’«»[]<>{}: "
_ASIDE = re.compile(r"\s*(?:#\d{4}|[(（]([^()（）]*)[)）]|(?<= )\[([^\[\]]*)\])[\W_]*$")
_VOTE = re.compile(r"^\W*(?:i )?(?:vote|voting|lynch|eliminate|kill)(?: for| out| against)?[\s:]+", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:player|agent|seat|p)?0*(\d+)")
_STATES = frozenset({"dead", "alive", "ghost", "eliminated", "out", "you", "me", *SIDES, *ANY.known_roles})
_PARTICLES = frozenset({"van", "von", "de", "del", "der", "di", "da", "la", "le", "al", "bin"})
# What programs and people write where a name should be.
_NO_NAMES = _STATES | frozenset(
    """true false yes no not none null nan unknown undecided unsure unclear undefined unparsed invalid error failed
    timeout timed missing empty tie tied draw tbd pending random maybe later wait waiting see pass hold both either all
    any anyone someone everyone everybody others other self myself him her them the and or of for to is are it this that
    my we vote votes voted target player name team side group channel chat room private secret public whisper dm direct
    day night graveyard spectator spectators observer observers tool tools function approve reject sorry
    skip spare stay present idle void spoiled spoilt neutral""".split()  # noqa: SIM905
)


def undecorated(name: str) -> str:
    r"""A name without the escapes and markup around it.

    >>> [undecorated(name) for name in ("**@Bo**", "O&#39;Neil", r"Player\_1", r"Zo\u00eb", "Ann%20Lee:")]
    ['Bo', "O'Neil", 'Player_1', 'Zoë', 'Ann Lee']
    """
    name = re.sub(r"\\u(?!d[89a-f])([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), name, flags=re.IGNORECASE)
    name = re.sub(r"</?(?:b|i|u|em|strong|vote|target)>|\\[nrt]$|\\(?=[\W_])", "", html.unescape(unquote(name)))
    bare = tidy(name).strip(_MARKUP)
    # The bracket of Agent[01] is part of the name.
    return bare + "]" * (bare.count("[") - bare.count("]"))


def same_speakers(speakers: Iterable[str]) -> dict[str, str]:
    """From each spelling that only decorates another speaker's name to that name."""
    bare = {name: _without_state(undecorated(name)) for name in speakers}
    return {name: meant for name, meant in bare.items() if meant != name and bare.get(meant) == meant}


def _without_state(name: str) -> str:
    if (aside := _ASIDE.search(name)) and plain(aside[1] or aside[2] or "") in _STATES:
        return undecorated(name[: aside.start()])
    return re.sub(r"^[💀☠👻🪦\ufe0f ]+|[💀☠👻🪦\ufe0f ]+$", "", name)


def _key(name: str) -> str:
    # Marks between digits count: 1|2 is not 12.
    return plain(re.sub(r"(?<=\d)[\W_]+(?=\d)", "x", name))


class Roster:
    """The players of a game, and the spellings that can mean only one of them."""

    def __init__(self, players: Iterable[str]) -> None:
        self.players: dict[str, None] = {}
        self._folded: dict[str, str] = {}
        self._whole: dict[str, set[str]] = {}
        self._short: dict[str, set[str]] = {}
        self._has_small_names = self._has_numbers = self._has_letters = False
        for player in players:
            self.add(player)

    def add(self, player: str) -> None:
        self.players[player] = None
        self._folded.setdefault(player.casefold(), player)
        bare = undecorated(player[:_LONGEST])
        self._whole.setdefault(_key(bare), set()).add(player)
        number = _NUMBERED.fullmatch(_key(bare))
        first_name = bare.split()[0] if re.fullmatch(r"[^\W\d]{2,} [^\W\d]{2,}", bare) else bare
        for short in (number[1],) if number else (_ASIDE.sub("", bare), first_name):
            self._short.setdefault(_key(short), set()).add(player)
        self._has_small_names |= bare[:1].islower()
        self._has_numbers |= bare.isdigit()
        self._has_letters |= len(bare) == 1

    def find(self, cell: str) -> str | None:
        """
        >>> roster = Roster(["Ann Lee", "bo#0042", "Player 3"])
        >>> [roster.find(cell) for cell in ("ann", "@Bo", "[3]", "VOTE: player_3 (mafia)", "not Bo")]
        ['Ann Lee', 'bo#0042', 'Player 3', 'Player 3', None]
        """
        if cell in self.players:
            return cell
        # pandas writes the player 3 as 3.0 in a column that has gaps.
        cell = re.sub(r"^(\d+)\.0$", r"\1", cell)
        if known := self._folded.get(cell.casefold()):
            return known
        if len(cell) > _LONGEST or re.fullmatch(r"-[\d.]+", cell):
            return None
        bare = undecorated(cell)
        spellings = [bare, _VOTE.sub("", bare)]
        if (aside := _ASIDE.search(spellings[1])) and not self._is_among(words_of(aside[1] or aside[2] or "")):
            spellings.append(spellings[1][: aside.start()])
        for key in filter(None, map(_key, spellings)):
            number = _NUMBERED.fullmatch(key)
            if found := self._whole.get(key) or self._short.get(number[1] if number else key):
                return next(iter(found)) if len(found) == 1 else None
        return None

    def new_name(self, cell: str) -> str | None:
        """The name in a cell that means nobody on the roster, if it plainly is one.

        >>> [Roster(["Ann", "Bo"]).new_name(cell) for cell in ("@Zed", "Player 7", "wait and see", "Unknown", "Not Bo")]
        ['Zed', 'Player 7', None, None, None]
        """
        name = undecorated(cell[:_LONGEST])
        parts, words = name.split(), words_of(name)
        if not words or len(parts) > 3 or len(name) > 40 or re.search(r"[^\w\s'’.#\[\]-]|\w{3}\.$|^[-#]", name):
            return None
        if name.isdigit() or len(name) == 1:
            return name if name != "0" and (self._has_numbers if name.isdigit() else self._has_letters) else None
        if _NUMBERED.fullmatch(key := _key(name)):
            return None if key in self._whole else name
        if not _NO_NAMES.isdisjoint(words) or self._is_among([key, *words]):
            return None
        if len(parts) == 1 and self._has_small_names:
            return name
        return name if all(not part[0].islower() or part in _PARTICLES for part in parts) else None

    def _is_among(self, words: Iterable[str]) -> bool:
        return any(word in self._whole or word in self._short for word in words)
