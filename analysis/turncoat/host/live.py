"""A table in real time: its clock, its agents and its open tabs. It all runs on one event loop, so nothing races."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime

from turncoat.arenas.player import Move, Turn
from turncoat.corpus.builder import Row
from turncoat.errors import TurncoatError
from turncoat.host.log import MoveLog
from turncoat.host.requests import Refusal
from turncoat.host.sitting import Sitting, move_entry
from turncoat.terminal import printable

AskAgent = Callable[[Sitting, Turn], Awaitable[Move]]


class Clock:
    """The time for one step of the game. It looks the same to all, whoever has yet to move."""

    def __init__(self, seconds: float, on_zero: Callable[[], None]) -> None:
        self._on_zero = on_zero
        self._timer: asyncio.TimerHandle | None = None
        self._left = seconds
        #: The seconds that were left at a moment of the server's time, and whether they run.
        self.face: Row = {"left": seconds, "since": None}

    def run(self, running: bool) -> None:
        loop = asyncio.get_running_loop()
        if running and not self._timer:
            self._timer = loop.call_later(self._left, self._on_zero)
            self.face = {"left": round(self._left, 2), "since": round(time.time(), 2)}
        elif self._timer and not running:
            self._timer.cancel()
            self._left, self._timer = max(0.0, self._timer.when() - loop.time()), None
            self.face = {"left": round(self._left, 2), "since": None}


class Live:
    """``trouble`` holds the table as a pause does, until the researcher resumes it."""

    def __init__(self, sitting: Sitting, log: MoveLog, ask_agent: AskAgent, on_change: Callable[[], None]) -> None:
        self.sitting, self._log, self._ask_agent, self._on_change = sitting, log, ask_agent, on_change
        self.tabs: list[list[asyncio.Event]] = [[] for _ in sitting.people]
        self.trouble = ""
        self.clock: Clock | None = None
        self._step: object = None
        self._thinking: dict[str, asyncio.Task[None]] = {}

    @property
    def held(self) -> bool:
        return self.sitting.paused or bool(self.trouble)

    def commit(self, entry: Row) -> None:
        """``entry`` has been checked."""
        entry = entry | {"time": datetime.now(UTC).isoformat(timespec="milliseconds")}
        try:
            self._log.append(entry)
        except OSError as error:
            self._hold(f"{self._log.path}: {error.strerror or error}. Free some space, and resume.")
            raise Refusal("The server could not record that. Tell the researcher.", 503) from None
        self.sitting.apply(entry)
        if entry["do"] == "resume":
            self.trouble = ""
        self.settle()

    def settle(self) -> None:
        """Bring the clock, the agents and the tabs into line with the game."""
        sitting = self.sitting
        if sitting.step is not self._step:
            if self.clock:
                self.clock.run(False)
            self._step, self.clock = sitting.step, Clock(sitting.seconds, self._time_out) if sitting.waiting else None
        if self.clock:
            # With nobody there, as after a restart, timeouts would play the game to its end.
            present = any(self.tabs[person.number] for person in sitting.playing)
            self.clock.run(present and not self.held)
        for player, turn in sitting.waiting.items():
            if not (self.held or sitting.is_person(player) or player in self._thinking):
                self._thinking[player] = asyncio.create_task(self._let_agent_move(turn))
        for tabs in self.tabs:
            for tab in tabs:
                tab.set()
        self._on_change()

    def _time_out(self) -> None:
        late = [turn for player, turn in self.sitting.waiting.items() if self.sitting.is_person(player)]
        with suppress(Refusal):
            for turn in late:
                self.commit(move_entry(turn, Move(fault="timeout"), "clock"))

    async def _let_agent_move(self, turn: Turn) -> None:
        try:
            move = await self._ask_agent(self.sitting, turn)
        except Exception as error:
            del self._thinking[turn.player]
            self._hold(f"An agent could not move. {error if isinstance(error, TurncoatError) else repr(error)}")
            return
        del self._thinking[turn.player]
        # After a pause the agent is asked again, and a model's reply is then in the cache.
        if not self.held:
            with suppress(Refusal):
                self.commit(move_entry(turn, move, "agent"))

    def _hold(self, trouble: str) -> None:
        if not self.trouble:
            self.trouble = trouble
            print(printable(f"{self.sitting.game_id} is paused. {trouble}"), file=sys.stderr, flush=True)
        self.settle()
