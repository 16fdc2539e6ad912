"""How a table of votes, players or games is told from a table of talk."""

import re
from collections.abc import Sequence

from turncoat.io import columns

# The names of the files in a folder that may be such tables.
FILE_NAME = re.compile(r"(.*[-_ ])?(votes|voting|ballots|players|roster|roles)|games", re.IGNORECASE)
_TITLE_OF_VOTES = re.compile(r"(.*[-_ ])?(votes?|voting|ballots)", re.IGNORECASE)
_OTHER_NAMES = {
    "game": ("gameid",),
    "round": ("day",),
    "speaker": ("voter", "player", "playername", "name", "agent"),
    "target": ("votedfor", "votefor", "votee", "vote"),
    "choice": ("answer", "vote"),
    "text": ("reason",),
}
_OF_TALK = frozenset({"round", "text", "content", "message", "utterance", "observation", "observations"})
OF_A_PLAYER = frozenset({"role", "team", "model", "seat", "human"})
OF_A_GAME = frozenset({"winner", "truth", "question", "cluster", "game_type", "simulated"})


def meanings_of(headers: Sequence[str], mapping: columns.ColumnMap) -> dict[str, str]:
    """From our names to these headers, by the user's mapping and then by the usual names."""
    meanings = columns.meanings([columns.column_name(header) for header in headers], mapping)
    for ours, names in _OTHER_NAMES.items():
        free = {columns.plain(name): name for name in meanings if name not in columns.KNOWN}
        if ours not in meanings and (name := next((free[name] for name in names if name in free), None)):
            meanings[ours] = meanings.pop(name)
    return meanings


def kind_of(title: str, headers: Sequence[str], mapping: columns.ColumnMap) -> str | None:
    """Whether a table with these headers holds ``votes``, ``players`` or ``games``. None if it may hold talk."""
    meanings = meanings_of(headers, mapping)
    if "speaker" not in meanings:
        is_facts = "game" in meanings and not OF_A_GAME.isdisjoint(meanings)
        return "games" if is_facts and meanings.keys().isdisjoint(("round", "text", "messages")) else None
    if not meanings.keys().isdisjoint(("target", "choice")) and "kind" not in meanings:
        is_named = _TITLE_OF_VOTES.fullmatch(title) or columns.plain(meanings["speaker"]) == "voter"
        is_bare = "text" not in meanings and all(name in columns.KNOWN for name in meanings)
        return "votes" if is_named or is_bare else None
    if "kind" in meanings and _TITLE_OF_VOTES.fullmatch(title):
        return "votes"
    is_talk = any(columns.plain(name) in _OF_TALK for name in meanings)
    return "players" if not is_talk and not OF_A_PLAYER.isdisjoint(meanings) else None
