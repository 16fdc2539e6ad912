"""A room that is served from a thread, and reached over real sockets."""

import json
import threading
import time
from contextlib import contextmanager
from random import Random

import httpx
from benchmarks.hosting import NAMES, any_move
from websockets.sync.client import connect

from logs import write
from turncoat.host.links import Links
from turncoat.host.room import Room
from turncoat.host.serving import Service


def until(holds):
    deadline = time.monotonic() + 60
    while not (found := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found


def line_to(link):
    return connect("ws" + link[4:], proxy=None, max_queue=None)


def next_view(line, holds=bool):
    while not ((text := line.recv(60)) and holds(view := json.loads(text))):
        pass
    return view


class Lab:
    """Its methods act at the first table."""

    def __init__(self, service, client):
        self.service, self.room, self.client = service, service.room, client
        self.links, self.desk = service.seats[0], service.desk
        self.table = self.room.tables[0]
        self.sitting, self.out = self.table.sitting, self.room.journal.out
        self.log = self.room.journal.moves / f"{self.sitting.game_id}.jsonl"

    def ask(self, person, status=200, **request):
        link = self.desk if person is None else self.links[person]
        reply = self.client.post(link, content=json.dumps(request))
        assert reply.status_code == status, reply.text
        return reply.text

    def order(self, do, status=200, **more):
        reply = self.client.post(self.desk, json={"do": do, "table": 0} | more)
        assert reply.status_code == status, reply.text
        return reply.text

    def view(self, person):
        with line_to(self.desk if person is None else self.links[person]) as line:
            return next_view(line)

    def start(self):
        for person in self.sitting.playing:
            self.ask(person.number, do="join", name=NAMES[person.number], consent=True)
        self.order("start")

    def next_turn(self):
        """A person's number and their turn, once only people have yet to move. None at the end, or in trouble."""

        def found():
            waiting = dict(self.sitting.waiting)
            mover = next((person for person in self.sitting.playing if person.name in waiting), None)
            stopped = self.sitting.over or bool(self.table.trouble)
            return stopped or (mover and all(map(self.sitting.is_person, waiting)) and (mover, waiting))

        if (news := until(found)) is True:
            return None
        mover, waiting = news
        return mover.number, waiting[mover.name]._asdict() | {"number": mover.moves}

    def play(self, stop_at=None, words="I trust Player 1."):
        """To the end, or to a person's turn for that act, which it returns."""
        rng = Random(0)
        while due := self.next_turn():
            person, turn = due
            if turn["act"] == stop_at:
                return due
            self.ask(person, **any_move(turn, rng, words))
        until(lambda: self.table.trouble or self.room.is_saved(self.sitting))
        return None


@contextmanager
def lab(folder, text="", *, seed=14, settings=None, **host):
    """With the usual seed and six seats, the first two people are the Assassin and Percival."""
    file = write(folder / "lab.toml", f'arena = "avalon"\n{text}')
    given = {"hosting": {"people": 2, "agent_seconds": 0} | host} | ({} if seed is None else {"seed": seed})
    room = Room(file, folder / "out", given | (settings or {}))
    with room.journal.open():
        room.load()
        service = Service(room, Links(folder / "out", resumed=room.resumed, address="127.0.0.1", port=0, url=None))
        thread = threading.Thread(target=service.run)
        thread.start()
        try:
            with httpx.Client(trust_env=False, verify=False, timeout=60) as client:
                until(lambda: service.server.started)
                yield Lab(service, client)
        finally:
            service.server.should_exit = True
            thread.join()
