"""The routes. A link serves a page, takes requests by POST, and sends its holder's view down a WebSocket."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from turncoat.corpus.builder import Row
from turncoat.explorer.assets import WEB as EXPLORER
from turncoat.files import sha256
from turncoat.host.requests import MOST_BYTES, MOST_CHARACTERS, Allowance, Refusal

WEB = Path(__file__).with_name("web")
MOST_TABS, BEAT_SECONDS = 8, 10
#: The code with which the oldest of too many tabs is closed.
DISPLACED = 4000
_ASSETS = {
    "seat.js": (EXPLORER / "dom.js", *(WEB / f"{n}.js" for n in ("line", "board", "talk", "turn", "lobby", "seat"))),
    "desk.js": (EXPLORER / "dom.js", WEB / "line.js", WEB / "desk.js"),
    "host.css": (EXPLORER / "base.css", WEB / "host.css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}
_NO_SUCH_LINK = "This link opens no seat. Check that it is whole, or ask the researcher for yours."


@dataclass
class Door:
    """What one link opens. Each open tab has an event in ``tabs``, which is set when the view may have changed."""

    page: str
    view: Callable[[], Row]
    act: Callable[[bytes], None]
    tabs: list[asyncio.Event]
    on_tabs: Callable[[], None] = lambda: None
    allowance: Allowance = field(default_factory=Allowance)


def make_app(doors: Mapping[str, Door]) -> Starlette:
    """``doors`` are by token."""
    # By hash, so that the time of a look-up says nothing of a token.
    hashed = {sha256(token.encode()): door for token, door in doors.items()}
    page = (WEB / "page.html").read_text(encoding="utf-8")
    assets = {name: "\n".join(path.read_text(encoding="utf-8") for path in paths) for name, paths in _ASSETS.items()}

    def door_of(asked: Request | WebSocket) -> Door | None:
        door = hashed.get(sha256(asked.path_params["token"].encode(errors="replace")))
        return door if door and door.page == asked.path_params["page"] else None

    async def asset(request: Request) -> Response:
        if (name := request.path_params["name"]) not in assets:
            return _reply(_NO_SUCH_LINK, 404)
        return _reply(assets[name], kind="text/css" if name.endswith(".css") else "text/javascript")

    async def visit(request: Request) -> Response:
        if not (door := door_of(request)):
            return _reply(_NO_SUCH_LINK, 404)
        if request.method != "POST":
            return _reply(page.replace("PAGE", door.page), kind="text/html")
        try:
            door.allowance.spend()
            door.act(await _body(request))
        except Refusal as refusal:
            return _reply(str(refusal), refusal.status)
        return _reply("Done.")

    async def watch(socket: WebSocket) -> None:
        if door := door_of(socket):
            await _keep_informed(socket, door)
        else:
            await socket.close()

    async def nothing(request: Request, _: Exception) -> Response:
        return _reply(_NO_SUCH_LINK, 404)

    link = "/{page}/{token}"
    routes = [Route("/assets/{name}", asset), Route(link, visit, methods=["GET", "POST"]), WebSocketRoute(link, watch)]
    app = Starlette(routes=routes, exception_handlers={404: nothing})
    app.router.redirect_slashes = False
    return app


def _reply(text: str, status: int = 200, kind: str = "text/plain") -> Response:
    return Response(text, status, _HEADERS, kind)


async def _body(request: Request) -> bytes:
    body = b""
    try:
        async for part in request.stream():
            if len(body := body + part) > MOST_BYTES:
                raise Refusal(f"That is too long. A message may have {MOST_CHARACTERS:,} characters.", 413)
    except ClientDisconnect:
        raise Refusal("The request was cut off.", 400) from None
    return body


async def _keep_informed(socket: WebSocket, door: Door) -> None:
    """A view is sent only if it differs from the last, so that even its arrival tells of no secret move."""
    stale = asyncio.Event()

    async def send() -> None:
        sent = None
        with suppress(WebSocketDisconnect, RuntimeError):
            while stale in door.tabs:
                stale.clear()
                if (view := door.view()) != sent:
                    sent = view
                    await socket.send_text(json.dumps(view | {"now": round(time.time(), 2)}))
                await stale.wait()
            await socket.close(DISPLACED)

    async def beat() -> None:
        """A page cannot see pings, and must know a quiet table from a dead line."""
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                await asyncio.sleep(BEAT_SECONDS)
                await socket.send_text("")

    await socket.accept()
    door.tabs.append(stale)
    if len(door.tabs) > MOST_TABS:
        door.tabs.pop(0).set()
    senders = [asyncio.create_task(send()), asyncio.create_task(beat())]
    try:
        door.on_tabs()
        # A page says nothing on this line, so whatever comes is its end.
        await socket.receive()
    finally:
        for sender in senders:
            sender.cancel()
        with suppress(ValueError):
            door.tabs.remove(stale)
        door.on_tabs()
