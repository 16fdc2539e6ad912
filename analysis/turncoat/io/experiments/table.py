"""What these formats share: one table with a row for each estimate, and games without talk."""

import math
import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace

from turncoat.corpus.builder import NOBODY, GameBuilder
from turncoat.errors import InputError
from turncoat.io.faults import MALFORMED, LogError, explain
from turncoat.io.flat.cells import MISSING
from turncoat.io.logfile import LogFile
from turncoat.io.sheet import Place
from turncoat.io.sheets import delimited
from turncoat.schema import ESTIMATES, SHOWN

Cells = dict[str, str]
Record = tuple[Place, Cells]


def has_header(log: LogFile, *names: str) -> bool:
    """In a table that is not JSON. A user who maps its columns has asked for a flat log."""
    if log.options.columns or log.head.startswith(("{", "[")):
        return False
    lines = log.head[:20_000].lower().split("\n")[: delimited.TITLE_LINES]
    return any({*names} <= {*re.findall(r"\w+", line)} for line in lines)


def by_game(log: LogFile, needed: Sequence[str], game_of: Callable[[Cells], str]) -> dict[str, list[Record]]:
    """Each game's rows with their lines, without empty cells."""
    # A mapped name tells the header from a title above it.
    hinted = copy(log)
    hinted.options = replace(log.options, columns={"game": needed[0]})
    sheet = delimited.read(hinted)
    if lacking := {*needed} - {name.lower() for name in sheet.frame.columns}:
        raise LogError(log.source, f"It has no column {min(lacking)}. Add it, or copy it again.", sheet.header_place)
    games: dict[str, list[Record]] = {}
    for line, row in sheet.objects():
        cells = {name.lower(): cell.strip() for name, cell in row.items() if cell.strip() not in (*MISSING, "")}
        try:
            games.setdefault(game_of(cells), []).append((line, cells))
        except MALFORMED as error:
            log.issue("error", f"Row skipped: {explain(error)}. Correct it and load again.", line)
    if not games:
        raise LogError(
            log.source, "It has a header but no whole row. Is it cut short, or a column empty?", sheet.header_place
        )
    return games


def number(name: str, cell: object) -> str:
    """In the spelling of the tables.

    >>> number("guess", "55.0"), number("guess", "0,5")
    ('55', '0.5')
    """
    text = str(cell)
    if not re.fullmatch(r"-?\d*(\.\d+|,\d\d?)?([eE][-+]?\d+)?", text) or not re.match(r"-?[.,]?\d", text):
        raise InputError(f"{name} is {text!r:.40}, not a plain number such as 1200 or 0.5")
    if not math.isfinite(value := float(text.replace(",", "."))):
        raise InputError(f"{name} is too large")
    return repr(value).removesuffix(".0")


def new_game(log: LogFile, game_id: str, corpus: str, own: Cells, **facts: object) -> GameBuilder:
    """``own`` has the assigned ``condition``, and any other columns that ``games`` gains."""
    game = GameBuilder(game_id, source=log.source, corpus=corpus, game_type="debate", language="en")
    game.describe(flags=[ESTIMATES], randomized=["condition"], **facts)
    game.rows["games"][0]["extra"] = own
    return game


def estimate(game: GameBuilder, player: str, choice: str | None, shown: str | None, **more: object) -> None:
    """The player is ``shown`` something, and then answers. The log does not say whose answers reached whom."""
    ballot = str(game.place["round"])
    if player not in game.teams:
        game.seat(player, human=True)
    if shown:
        game.event("information", actor=player, ballot=ballot, value=shown, text=f"Shown: {shown}", to=NOBODY)
    if choice is None:
        game.event("abstention", actor=player, ballot=ballot, to=NOBODY)
        game.issue("note", "A row without an estimate was read as an abstention.")
    else:
        game.vote(player, ballot, choice=choice, to=NOBODY, **more)["extra"] = {SHOWN: shown or "[]"}
