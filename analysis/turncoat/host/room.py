"""An experiment's tables, with the journal that they are kept in and the agents that fill their seats."""

import asyncio
import os
import secrets
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from turncoat.arenas.player import Move, Turn
from turncoat.corpus.builder import Row
from turncoat.errors import InputError, TurncoatError, naming
from turncoat.host import checks
from turncoat.host.live import Live
from turncoat.host.log import MoveLog
from turncoat.host.requests import FROM_DESK, FROM_SEAT, Refusal, read
from turncoat.host.seats import open_seats
from turncoat.host.sitting import Sitting
from turncoat.play.budget import Budget
from turncoat.play.experiment import locate, parsed, read_document
from turncoat.play.journal import Journal, as_corpus, seed_in_use, was_opened
from turncoat.play.models import ModelPlayer, connect, revision_of
from turncoat.play.plan import Plan, make_plan
from turncoat.terminal import printable

_SECONDS_TO_NEXT_TRY = 5


class Room:
    """Make it, :meth:`load` it while its ``journal`` is open, and :meth:`begin` on the event loop.

    ``settings`` replace keys of the file.
    """

    def __init__(
        self, file: str | os.PathLike[str], out: Path, settings: Mapping[str, Any], *, scripted: bool = False
    ) -> None:
        seed, self.resumed = seed_in_use(out), was_opened(out)
        # Whoever knows the seed can work out the roles, so a file's own is not used.
        plan = _plan(file, {"seed": secrets.randbits(53) if seed is None else seed, **settings}, scripted)
        self.experiment, self._games = plan.experiment, plan.games
        self.players: int = self.experiment.model_dump()["avalon"]["players"]
        self._seats = [open_seats(self.experiment, game) for game in self._games]
        self._people = self.experiment.hosting.people or len(self._seats[0])
        with naming(plan.path):
            if self._people > (most := len(self._seats[0])):
                why = ", since an agent says the planted rule" * (most < self.players)
                raise InputError(f"{most} seats are open to people{why}. Lower --people, or raise `avalon.players`.")
            self._models = connect(self.experiment.players)
        self._columns = {"revision": revision} if (revision := revision_of(self._models)) else {}
        fingerprint = {"hosting.people": str(self._people)} | ({"model.revision": revision} if revision else {})
        self.journal = Journal(out, self.experiment, fingerprint)
        self.tables: list[Live] = []
        #: The researcher's, and why the corpus could not be saved.
        self.tabs: list[asyncio.Event] = []
        self.trouble = ""
        self._saved: dict[str, int] = {}
        self._saving: asyncio.Task[None] | None = None
        self._threads = ThreadPoolExecutor(len(self._games) * self.players)

    def load(self) -> None:
        journal, ids = self.journal, [game.game_id for game in self._games]
        for path in sorted(journal.moves.glob("*.jsonl"), reverse=True):
            if path.stem not in ids and (number := path.stem.rpartition("-")[2]).isdecimal():
                raise InputError(f"{journal.out} holds more tables. Give --tables {int(number) + 1}, or more.")
        journal.check_replaceable(ids)
        self._budget, finished = Budget(self.experiment.budget, journal.ledger), journal.finished()
        for game, seats in zip(self._games, self._seats, strict=True):
            sitting = Sitting(self.experiment, game, seats[: self._people])
            log = MoveLog(journal.moves / f"{game.game_id}.jsonl")
            log.replay(sitting.apply)
            if game.game_id in finished and not sitting.over:
                raise InputError(
                    f"{log.path} lacks moves of a finished game, which would be played over. "
                    "Restore it, or choose another folder."
                )
            self.tables.append(Live(sitting, log, self._ask_agent, self._changed))

    def begin(self) -> None:
        for table in self.tables:
            table.settle()

    def from_seat(self, table: Live, number: int, body: bytes) -> None:
        table.commit(checks.from_person(table, table.sitting.people[number], read(FROM_SEAT, body)))

    def from_desk(self, body: bytes) -> None:
        order = read(FROM_DESK, body)
        if not 0 <= order.table < len(self.tables):
            raise Refusal("There is no such table.", 422)
        self.tables[order.table].commit(checks.from_researcher(self.tables[order.table], order))

    def is_saved(self, sitting: Sitting) -> bool:
        return self._saved.get(sitting.game_id) == sitting.entries

    async def _ask_agent(self, sitting: Sitting, turn: Turn) -> Move:
        arena, entrant = sitting.match.arena, sitting.match.entrants[turn.player]
        # People need time to read, and the speed of a move should not tell a script from a model.
        pause = asyncio.ensure_future(asyncio.sleep(self.experiment.hosting.agent_seconds * bool(sitting.playing)))
        if model := self._models.get(entrant.name):
            player = ModelPlayer(entrant, model, self._budget, arena)
            move = await asyncio.get_running_loop().run_in_executor(self._threads, player, turn)
        else:
            move = arena.script(entrant.scripted)(turn)
        await pause
        return move

    def _changed(self) -> None:
        for tab in self.tabs:
            tab.set()
        if not self._saving and self._unsaved():
            self._saving = asyncio.create_task(self._save())

    def _unsaved(self) -> list[Sitting]:
        return [table.sitting for table in self.tables if table.sitting.over and not self.is_saved(table.sitting)]

    async def _save(self) -> None:
        sittings = self._unsaved()
        entries, records = {s.game_id: s.entries for s in sittings}, {s.game_id: s.record() for s in sittings}
        try:
            await asyncio.to_thread(self._write, records)
        except (TurncoatError, OSError) as error:
            trouble = f"The corpus could not be saved, but no move is lost. {error}"
            if trouble != self.trouble:
                print(printable(trouble), file=sys.stderr, flush=True)
            self.trouble = trouble
            for tab in self.tabs:
                tab.set()
            await asyncio.sleep(_SECONDS_TO_NEXT_TRY)
        else:
            if first := [game_id for game_id in entries if game_id not in self._saved]:
                print(printable(f"Saved {', '.join(first)} in {self.journal.out}."), flush=True)
            self._saved, self.trouble = self._saved | entries, ""
        self._saving = None
        self._changed()

    def _write(self, records: Mapping[str, Row]) -> None:
        for game_id, record in records.items():
            self.journal.write(game_id, record | {"columns": record["columns"] | self._columns})
        as_corpus(map(self.journal.read, self.journal.finished())).save(self.journal.out)


def _plan(file: str | os.PathLike[str], settings: Mapping[str, Any], scripted: bool) -> Plan:
    """It has a game for each table. Where no model is named, the agents are scripted."""
    document = read_document(path := locate(file))
    with naming(path):
        if document.get("arena") != "avalon":
            raise InputError('only Avalon can be played in a browser. Give `avalon`, or a file with arena = "avalon".')
        given = parsed(document)
        if given.fork or "notes" in given.conditions:
            raise InputError(f"`{'fork' if given.fork else 'conditions.notes'}` is for agents alone. Remove it.")
    settings = {**settings, "games": settings.get("hosting", {}).get("tables", given.hosting.tables)}
    plan = make_plan(file, settings, scripted=scripted)
    if any(entrant.model.name or entrant.model.base_url for entrant in plan.experiment.players):
        return plan
    return make_plan(file, settings, scripted=True)
