"""Speakers who are no players: whoever runs the game, and a program's prompts and tools."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from turncoat.games import SHIPPED, Game
from turncoat.io.flat.cells import HOST_KINDS, FlatRow, parse_time, words_of
from turncoat.io.flat.game import FlatGame

# What these say may be meant for one player, so nobody hears it unless the log says who did.
_MACHINERY = frozenset({"system", "tool", "tools", "function"})
_OF_MACHINERY = re.compile(r"(system|tool|function)(?:[\W_]*(?:prompt|message|call|result|output|response)|:.+)", re.I)
OF_GAMES = _MACHINERY | {
    *("moderator", "mod", "narrator", "storyteller", "host", "gm", "gamemaster", "gamehost", "announcer"),
    *("game", "gamemanager", "gameengine", "environment", "chatmanager", "groupchatmanager"),
    *("facilitator", "referee", "dungeonmaster", "god", "server", "engine", "env"),
    *("主持人", "法官", "上帝", "系统", "ведущий", "spielleiter"),
}


@lru_cache(maxsize=4096)
def _title(name: str) -> str:
    if machinery := _OF_MACHINERY.fullmatch(name.strip("[]<>* ")):
        return machinery[1].lower()
    # These make a host whatever stands beside them, as in "Moderator Sam".
    if not {"moderator", "narrator", "storyteller", "host"}.isdisjoint(words_of(name)):
        return "host"
    return "".join(word for word in words_of(re.sub(r"(?<=\w) \(.*\)$", "", name)) if word not in ("the", "bot"))


def of(game: Game) -> frozenset[str]:
    return frozenset(map(_title, game.hosts))


_OF_ANY = OF_GAMES.union(*map(of, SHIPPED.values()))


def may_host(name: str) -> bool:
    return _title(name) in _OF_ANY


def set_apart(game: FlatGame, rows: Sequence[FlatRow], titles: Collection[str]) -> None:
    """Turn the rows of speakers with one of these titles, as their name or role, into the host's."""
    named = {(cells["speaker"], cells.get("role", "")) for _, cells in rows if "speaker" in cells}
    hosts = {name for name, role in named if _title(name) in titles or _title(role) in OF_GAMES - _MACHINERY}
    if not hosts and _MACHINERY.isdisjoint(_title(role) for _, role in named):
        return
    hosts -= _players(game.rules, rows)
    noted = set()
    for line, cells in rows:
        speaker, kind = cells.get("speaker", ""), cells.get("kind", "speech")
        if _title(cells.get("role", "")) in _MACHINERY and kind == "speech" and speaker not in hosts:
            cells["kind"] = "note"
        if speaker not in hosts or kind in (*HOST_KINDS, "quest"):
            continue
        cells["kind"] = "note" if kind in ("player", "reasoning", "leaning", "belief") else "announcement"
        is_night = parse_time(cells.get("round", ""), cells.get("phase", ""))[1] == "night"
        is_machinery = not _MACHINERY.isdisjoint((_title(speaker), _title(cells.get("role", ""))))
        is_unheard = "audience" not in cells and (is_night or is_machinery)
        if is_unheard:
            cells["audience"] = "nobody"
        if (speaker, is_unheard) not in noted:
            noted.add((speaker, is_unheard))
            message = (
                f"{speaker!r:.40} is taken for the host, whose words are announcements. "
                "To give them a seat, add a row of kind player."
            )
            if is_unheard:
                message += " These words may be secret, so they are in no view. To say who heard, fill in audience."
            game.issue("note", message, ref=line)


def _players(rules: Game, rows: Sequence[FlatRow]) -> set[str]:
    """Those whom the log shows to be playing, whatever they are called."""
    players = set()
    for _, cells in rows:
        kind = cells.get("kind", "speech")
        is_listed = kind == "player" and _title(cells.get("role", "")) not in OF_GAMES
        has_side = "team" in cells and rules.side(cells["team"])
        if kind in ("vote", "proposal") or (kind == "speech" and "choice" in cells) or is_listed or has_side:
            players.add(cells.get("speaker", ""))
    return players
