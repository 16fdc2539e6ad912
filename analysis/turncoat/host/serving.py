"""Gives out a room's links, and serves them."""

import asyncio
from functools import partial

import uvicorn

from turncoat.host.app import Door, make_app
from turncoat.host.links import Links
from turncoat.host.room import Room
from turncoat.host.view import desk_view, seat_view


class Service:
    """``seats`` has the link of each person at each table, and ``desk`` is the researcher's."""

    def __init__(self, room: Room, links: Links) -> None:
        self.room, self.links = room, links
        self.seats: list[list[str]] = []
        doors = {}
        for table in room.tables:
            tokens = [links.token(table.sitting.game_id, person.number) for person in table.sitting.people]
            self.seats.append([f"{links.base}/seat/{token}" for token in tokens])
            for number, token in enumerate(tokens):
                view, act = partial(seat_view, table, number), partial(room.from_seat, table, number)
                doors[token] = Door("seat", view, act, table.tabs[number], table.settle)
        token = links.token("researcher")
        self.desk = f"{links.base}/desk/{token}"
        doors[token] = Door("desk", partial(desk_view, room, self.seats), room.from_desk, room.tabs)
        config = uvicorn.Config(
            make_app(doors),
            ws="websockets-sansio",
            ws_max_size=1024,
            # A phone that has lost its network shows as away within 20 seconds.
            ws_ping_interval=10,
            ws_ping_timeout=10,
            lifespan="off",
            server_header=False,
            # Lower levels name links and the players' addresses.
            access_log=False,
            log_level="error",
        )
        self.server = uvicorn.Server(config)

    def run(self) -> None:
        """Until Ctrl-C."""
        asyncio.run(self._run())

    async def _run(self) -> None:
        self.room.begin()
        await self.server.serve([self.links.socket])
