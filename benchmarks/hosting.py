"""A full room at ``turncoat host``: how long a move takes to reach the others at its table."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from random import Random
from typing import Any

import httpx
import numpy as np
from websockets.asyncio.client import ClientConnection, connect

BEGIN_HOST = "<!-- written by scripts/benchmark --host -->"
TABLES, PEOPLE, TARGET = 5, 6, 200
NAMES = ("Alba", "Bruno", "Chiyo", "Dara", "Emeka", "Farid")
Json = dict[str, Any]


@contextmanager
def hosting(*arguments: object, cache: Path) -> Iterator[tuple[list[str], str]]:
    """Runs the command, and gives the people's links and the researcher's. It ends with a kill."""
    command = [sys.executable, "-m", "turncoat", "host", *map(str, arguments)]
    environment = os.environ | {"TURNCOAT_CACHE": str(cache)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as server:
        try:
            links = []
            for line in server.stdout or ():
                links += re.findall(r"http\S+", line)
                if line.startswith("Researcher"):
                    break
            else:
                raise SystemExit("turncoat host ended without its links.")
            yield links[:-1], links[-1]
        finally:
            server.kill()


def any_move(turn: Json, rng: Random, words: str) -> Json:
    """A legal one. Most parties pass, as among people."""
    chosen = ["yes"] if turn["act"] == "vote" and rng.random() < 0.4 else rng.sample(turn["options"], turn["picks"][0])
    return {"do": "move", "turn": turn["number"], "chosen": chosen, "words": words * turn["speaks"]}


async def _news(line: ClientConnection) -> tuple[Json, float]:
    while not (text := await asyncio.wait_for(line.recv(), 60)):
        pass
    return json.loads(text), time.perf_counter()


async def _play(client: httpx.AsyncClient, table: int, links: list[str], desk: str) -> list[float]:
    """The seconds from the sending of each move to its arrival at each other seat."""

    async def post(link: str, request: Json) -> None:
        (await client.post(link, json=request)).raise_for_status()

    rng, delays = Random(table), []
    for link, name in zip(links, NAMES, strict=True):
        await post(link, {"do": "join", "name": name, "consent": True})
    async with AsyncExitStack() as stack:
        lines = [await stack.enter_async_context(connect("ws" + link[4:], proxy=None)) for link in links]
        await asyncio.gather(*map(_news, lines))
        await post(desk, {"do": "start", "table": table})
        views = [view for view, _ in await asyncio.gather(*map(_news, lines))]
        while movers := [seat for seat, view in enumerate(views) if view["turn"]]:
            await asyncio.sleep(rng.uniform(0.05, 0.25))
            seat = rng.choice(movers)
            turn = views[seat]["turn"]
            # Of the cards on a quest, only the last makes news.
            told = [seat] if turn["act"] == "quest" and len(movers) > 1 else range(PEOPLE)
            move, start = any_move(turn, rng, rng.randbytes(150).hex(" ", 3)), time.perf_counter()
            _, news = await asyncio.gather(post(links[seat], move), asyncio.gather(*(_news(lines[s]) for s in told)))
            for other, (view, arrival) in zip(told, news, strict=True):
                views[other] = view
                delays += [arrival - start] * (other != seat)
    if not all(view["winner"] for view in views):
        raise SystemExit("A game did not reach its end.")
    return delays


async def _fill(links: list[str], desk: str) -> list[float]:
    tables = [links[at : at + PEOPLE] for at in range(0, len(links), PEOPLE)]
    researcher = connect("ws" + desk[4:], proxy=None, max_queue=None)
    async with httpx.AsyncClient(trust_env=False, timeout=60) as client, researcher:
        played = await asyncio.gather(*(_play(client, table, own, desk) for table, own in enumerate(tables)))
    return [delay for delays in played for delay in delays]


def time_room(tables: int) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        options = ("--people", PEOPLE, "--tables", tables, "--seed", 1, "--out", Path(folder, "out"))
        with hosting("avalon", *options, cache=Path(folder, "cache")) as (links, desk):
            start = time.perf_counter()
            delays, seconds = asyncio.run(_fill(links, desk)), time.perf_counter() - start
    median, p95, longest = map(float, np.percentile(delays, [50, 95, 100]) * 1000)
    return {"tables": tables, "n": len(delays), "seconds": seconds, "median": median, "p95": p95, "longest": longest}


def room_report(timed: Json, machine: str) -> tuple[str, bool]:
    met = timed["p95"] <= TARGET
    lines = [
        f"Measured on {machine}: {timed['tables']} tables of {PEOPLE}, with {timed['n']:,} arrivals in "
        f"{timed['seconds']:.0f} s.",
        "",
        "| Target | Median | 95th percentile | Longest | Met |",
        "|---|---|---|---|---|",
        f"| {TARGET} ms at the 95th percentile | {timed['median']:.0f} ms | {timed['p95']:.0f} ms | "
        f"{timed['longest']:.0f} ms | {'yes' if met else '**no**'} |",
    ]
    return "\n".join(lines), met
