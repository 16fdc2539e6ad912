"""The values of a flat log, as people and programs write them."""

import json
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from turncoat.errors import InputError
from turncoat.io.columns import tidy
from turncoat.io.sheet import Place, as_text

# How R, pandas and databases write an empty cell. A player may still be called NA.
MISSING = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "null", "NULL", "None", "\\N"})
SPREADSHEET_ERRORS = frozenset({"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"})

_YES = ("yes", "y", "true", "t", "1", "1.0", "approve", "approved", "accept", "aye")
_NO = ("no", "n", "false", "f", "0", "0.0", "reject", "rejected", "nay")
TRUTH_VALUES = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
# Only in a game are these no answer: a debater may answer "none" or "pass".
_ABSTENTION = re.compile(
    r"(?:i )?(?:(?:choose|chose|vote|voted|want|will) (?:to |for )?)?"
    r"(?:abst(?:ain|ent)\w*(?: .*)?"
    r"|(?:skip|pass|refus|forfeit)(?:e|s|es|p?ed|p?ing)?"
    r"(?: (?:the |this |my |to |no )?(?:vote|voting|turn|day|round|lynch|elimination))?"
    r"|no ?(?:one|body|votes?|lynch|lynching|kill|elim|elimination|execution|exile|target|player|choice"
    r"|eviction|banishment|hang|hanging|decision|preference)(?: today| this round)?|nothing|dnv|afk|absent"
    r"|(?:not|did not|didn t|do not|don t) (?:vote|voting)|none|neither|nil|null|n a|blank|sleep|nl|decline|declined"
    r"|enthaltung|abstenci[oó]n|воздерж\w+|[弃棄][票权權権]|기권|)"
)
_WITHDRAWAL = re.compile(
    r"(?:i |(?:my )?vote )?"
    r"(?:un ?vot|withdr[ae]w|retract|rescind|revok|cancel|take back|remove (?:my )?vote"
    r"|(?:removed|cleared|reset)$)\w*(?: .*)?"
)

SPOKEN = ("speech", "vote_reason", "nomination_reason", "proposal_reason", "ability_reason")
HOST_KINDS = ("announcement", "note")
KINDS = {
    **{kind: kind for kind in (*SPOKEN, *HOST_KINDS, "vote", "unvote", "leaning", "belief", "proposal", "quest")},
    **dict.fromkeys(("say", "talk", "chat", "message", "utterance", "speak", "discussion"), "speech"),
    **dict.fromkeys(("voting", "answer"), "vote"),
    **dict.fromkeys(("player", "roster"), "player"),
    **dict.fromkeys(("reasoning", "thought", "think", "thinking"), "reasoning"),
    **dict.fromkeys(("scratchpad", "monologue", "inner_monologue", "private_thought"), "reasoning"),
    **dict.fromkeys(("other", "system_prompt", "tool", "tool_call", "tool_use", "tool_result"), "note"),
}
QUEST_RESULTS = {
    **dict.fromkeys(("success", "succeed", "succeeded", "successful", "pass", "passed"), "success"),
    **dict.fromkeys(("fail", "failed", "failure"), "fail"),
}
# Joins names that have been resolved. Unlike a bar, it is in no name.
NAME_SEPARATOR = "\x1f"
# Cells that the reader adds to a row, under names that no column has.
THOUGHT, UNREAD, WITHDRAWS, PRIVATE, SCORE = (
    NAME_SEPARATOR + name for name in ("thought", "unread", "withdraws", "private", "score")
)
# An audience that the log says to be the whole table.
EVERYONE = NAME_SEPARATOR * 2

_ROUND = re.compile(
    r"(?:(day|night|round|quest|mission|turn|[dnr])[\s_#-]*)?(\d{1,9})(?:[.,]0*)?(?:e\+0+)?", re.IGNORECASE
)
_SCORE = re.compile(r"([+-]?(?:\d{1,30}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d{1,2})?) ?(%)?")
_PHASES = {"day": "day", "d": "day", "night": "night", "n": "night"}
_NIGHT = re.compile(
    r"(?<!k)night|^(?:n[ _-]?\d*|\d+ ?n)$|^(?:nacht|nuit|noche|notte|noite|noct|ноч|밤|dark|sleep)|夜"
    # A phase that is named for those who wake in it.
    r"|^(?:mafia|(?:were)?wol(?:f|ves)|seer|doctor|detective|witch|kill)(?![a-z]|.*(?:day|win|reveal))"
)


class FlatRow(NamedTuple):
    """Empty cells are left out. A row with no cells at all only keeps the position of one that was skipped."""

    line: Place
    cells: dict[str, str]


@lru_cache(maxsize=1024)
def parse_round(cell: str) -> tuple[int | None, str | None]:
    """The number, and the phase if the cell names one.

    >>> parse_round("Day 2"), parse_round("2.0"), parse_round("soon")
    ((2, 'day'), (2, None), (None, None))
    """
    parts = _ROUND.fullmatch(re.sub(r"(?i)^(\d+)[\s_(-]*(day|night|[dn])\)?$", r"\2\1", cell))
    return (int(parts[2]), _PHASES.get((parts[1] or "").lower())) if parts else (None, None)


@lru_cache(maxsize=1024)
def parse_time(round_cell: str, phase_cell: str) -> tuple[int | None, str | None]:
    """A row's round and phase. It is night if either cell says so.

    >>> parse_time("Night 2", "Discussion"), parse_time("2", "mafia_night"), parse_time("2", "Dawn")
    ((2, 'night'), (2, 'night'), (2, 'dawn'))
    """
    now, named = parse_round(round_cell)
    phase = unicodedata.normalize("NFKC", phase_cell).lower().rstrip(".")
    return now, "night" if named == "night" or _NIGHT.search(phase) else phase or named


def words_of(cell: str) -> list[str]:
    return re.findall(r"[^\W_]+", cell.casefold())


@lru_cache(maxsize=1024)
def is_abstention(cell: str) -> bool:
    """
    >>> [is_abstention(cell) for cell in ("No Lynch", "[skip]", "NO_VOTE", "-", "-1", "no", "?")]
    [True, True, True, True, True, False, False]
    """
    words = " ".join(words_of(cell))
    return cell in ("-1", "-1.0") or bool(_ABSTENTION.fullmatch(words) and (words or not cell.strip("-–—[]() ")))


def is_withdrawal(cell: str) -> bool:
    return bool(_WITHDRAWAL.fullmatch(" ".join(words_of(cell))))


def parse_boolean(column: str, cell: str | None) -> bool | None:
    if cell is None:
        return None
    if (value := TRUTH_VALUES.get(cell.lower())) is None:
        raise InputError(f"{column} is {cell!r:.40}, not true or false")
    return value


def parse_score(cell: str | None) -> float | None:
    """
    >>> [parse_score(cell) for cell in ("7", " 0,25", "80%", "−1", "NA")]
    [7.0, 0.25, 0.8, -1.0, None]
    """
    text = tidy(cell or "").replace("−", "-")
    if not text or text in MISSING:
        return None
    if not (number := _SCORE.fullmatch(text)):
        raise InputError(f"score is {cell!r:.40}, not a number")
    return float(number[1].replace(",", ".")) / (100 if number[2] else 1)


def parse_names(cell: str) -> list[str]:
    """Names joined by a bar, or a JSON list of them."""
    names: list[str | None] = [*cell.split("|")]
    if cell.startswith("[") and cell.endswith("]"):
        try:
            names = [as_text(name) for name in json.loads(cell)]
        except (ValueError, RecursionError):
            if cell.startswith("['"):  # as pandas writes a list
                names = re.findall(r"'([^']*)'", cell)
    return [tidy(name) for name in names if name and tidy(name)]
