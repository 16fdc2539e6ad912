"""``turncoat host``: opens the room, gives out its links, and serves it until Ctrl-C."""

import asyncio
from collections.abc import Callable
from functools import partial

import uvicorn

from turncoat.host.app import Door, make_app
from turncoat.host.links import Links
from turncoat.host.room import Room
from turncoat.host.view import desk_view, seat_view


def doors_of(room: Room, links: Links) -> tuple[dict[str, Door], list[list[str]], str]:
    """The doors by token, the link of each person at each table, and the researcher's."""
    doors, seats = {}, []
    for table in room.tables:
        tokens = [links.token(table.sitting.game_id, person.number) for person in table.sitting.people]
        seats.append([f"{links.base}/seat/{token}" for token in tokens])
        for number, token in enumerate(tokens):
            view, act = partial(seat_view, table, number), partial(room.from_seat, table, number)
            doors[token] = Door("seat", view, act, table.tabs[number], table.settle)
    token = links.token("researcher")
    doors[token] = Door("desk", partial(desk_view, room, seats), room.from_desk, room.tabs)
    return doors, seats, f"{links.base}/desk/{token}"


def serve(room: Room, links: Links, announce: Callable[[list[list[str]], str], None]) -> None:
    doors, seats, desk = doors_of(room, links)
    announce(seats, desk)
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

    async def run() -> None:
        room.begin()
        await uvicorn.Server(config).serve([links.socket])

    asyncio.run(run())
