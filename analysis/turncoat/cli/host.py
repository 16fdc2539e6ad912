"""``turncoat host``."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from turncoat.cli.common import say
from turncoat.cli.models import BaseUrl, Local, Model
from turncoat.cli.play import given, model_settings
from turncoat.errors import InputError

if TYPE_CHECKING:
    from turncoat.host.serving import Service


def _network(name: str, explanation: str, **limits: Any) -> Any:
    return typer.Option(name, help=explanation, rich_help_panel="Network", **limits)


def host(
    file: Annotated[str, typer.Argument(help="avalon, or a TOML file for that arena.", show_default=False)],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The folder to write to. By default runs/NAME-hosted.")
    ] = None,
    people: Annotated[
        int | None, typer.Option("--people", min=1, max=10, help="People at each table. By default they fill it.")
    ] = None,
    tables: Annotated[
        int | None, typer.Option("--tables", min=1, max=1000, help="Games in all: 1 by default. Raise it to add more.")
    ] = None,
    scripted: Annotated[bool, typer.Option("--scripted", help="Scripted agents, whatever the file names.")] = False,
    seed: Annotated[
        int | None, typer.Option("--seed", help="For rehearsals, since it gives away the roles. By default a secret.")
    ] = None,
    budget: Annotated[int | None, typer.Option("--budget", help="The most tokens to pay for, over all runs.")] = None,
    listen: Annotated[str, _network("--listen", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int | None, _network("--port", "By default the last one used, or a free one.", min=0, max=65535)
    ] = None,
    url: Annotated[str | None, _network("--url", "Where browsers reach the server, if through a proxy.")] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    local: Local = None,
) -> None:
    """Serve Avalon to people's browsers, with agents in the other seats. Running it again resumes."""
    if not all(map(find_spec, ("starlette", "uvicorn", "websockets"))):
        raise InputError("The browser table needs a web server. In a clone of turncoat: pip install '.[host]'")
    from turncoat.host.links import Links, check_url
    from turncoat.host.room import Room
    from turncoat.host.serving import Service

    check_url(url)
    out = (out or Path("runs", f"{Path(file).stem}-hosted")).expanduser()
    settings = given(seed=seed, budget=budget, hosting=given(people=people, tables=tables))
    room = Room(file, out, settings | model_settings(model, base_url, local, scripted), scripted=scripted)
    with room.journal.open():
        room.load()
        service = Service(room, Links(out, resumed=room.resumed, address=listen, port=port, url=url))
        _announce(service)
        service.run()


def _announce(service: "Service") -> None:
    room, links, seats = service.room, service.links, service.seats
    all_over = all(table.sitting.over for table in room.tables)
    for number, (table, own) in enumerate(zip(room.tables, seats, strict=True), 1):
        sitting = table.sitting
        say(f"Table {number}, {sitting.game_id}{': over' if sitting.over else ': resumed' * sitting.started}")
        for person in sitting.playing if all_over or not sitting.over else ():
            say(f"  Person {person.number + 1}: {own[person.number]}")
    say(f"Researcher: {service.desk}")
    if len(seats[0]) < room.players:
        say(f"The other seats go to: {', '.join(entrant.name for entrant in room.experiment.players)}.")
    if all_over:
        say(f"Every game is over. For another, give --tables {len(seats) + 1}.")
    else:
        say("Give each person their own link, and start the game on the researcher's page. Ctrl-C loses no move.")
    if links.renewed:
        say("These links are new, since the key of the earlier ones is not in this computer's cache.", err=True)
    if links.in_the_clear:
        say("Without TLS, others on the network can read links and roles. See docs/host.md.", err=True)
