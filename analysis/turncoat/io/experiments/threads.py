"""Wisdom of Threads: people guess a number of dots once, in turn, and see some earlier guesses or none."""

import json
from collections.abc import Iterator

from turncoat.corpus.builder import GameBuilder
from turncoat.errors import InputError
from turncoat.io.experiments.table import Cells, by_game, estimate, has_header, new_game, number
from turncoat.io.faults import skipping_faults
from turncoat.io.logfile import LogFile, parsed_line

_COLUMNS = ("session", "hashed_turker", "hist", "method", "d", "v", "decision_order", "guess")


def recognises(log: LogFile) -> bool:
    return has_header(log, *_COLUMNS[:3])


def read(log: LogFile) -> Iterator[GameBuilder]:
    """A thread is its own cluster, since each guess feeds the later ones."""
    for session, records in by_game(log, _COLUMNS, _session).items():
        first = records[0][1]
        truth, condition = _design(first)
        # People err by factors, and a few by a factor of thousands.
        own = {"condition": condition, "scale": "log"}
        meta = {"method": first["method"], "v": int(number("v", first["v"]))}
        game = new_game(log, session, "wisdom-of-threads", own, truth=truth, question=f"{truth} dots", meta=meta)
        game.at(None, round=1, phase="day")
        for line, cells in records:
            with skipping_faults(game, line):
                if _design(cells) != (truth, condition):
                    raise InputError("d, v or method differs from the first row of its thread")
                shown, place = _shown(cells), int(number("decision_order", cells["decision_order"]))
                guess = number("guess", cells["guess"]) if "guess" in cells else None
                estimate(game, cells["hashed_turker"], guess, shown, position=place, visible=bool(shown))
        game.close_ballot("1", "estimate", order="sequential", outcome=None)
        yield game


def _session(cells: Cells) -> str:
    _design(cells)
    return cells["session"]


def _design(cells: Cells) -> tuple[str, str]:
    """The truth and the condition. Controls have a method too, which means nothing."""
    shown, method = int(number("v", cells["v"])), cells["method"].lower()
    return number("d", cells["d"]), f"{method} {shown}" if shown else "control"


def _shown(cells: Cells) -> str | None:
    """As logged: rows are missing and some guesses were never shown, so the rows above do not give it."""
    if not isinstance(guesses := parsed_line(cells["hist"]), list):
        raise InputError(f"hist is {cells['hist']!r:.40}, not a list such as [80, 50]")
    return json.dumps([json.loads(number("hist", guess)) for guess in guesses]) if guesses else None
