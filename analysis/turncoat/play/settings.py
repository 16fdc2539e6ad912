"""The keys of an experiment file that all arenas share. ``docs/experiment-files.md`` explains them.

A key marked ``exclude`` says how or how long to run. It changes no game, and may hold a secret, so it is never stored.
"""

from functools import cache
from typing import Annotated, Any, Literal, cast

from pydantic import BeforeValidator, Field, create_model

from turncoat.arenas import ARENAS
from turncoat.arenas.arena import Arena, Arm
from turncoat.arenas.player import Tendencies
from turncoat.arenas.settings import ONE_OR_MORE, Sentence, Settings, Side, between

VERSION = 1
Count = Annotated[int, between(1, 1_000_000)]


class Model(Settings):
    name: str = ""
    local: bool = False
    revision: str = ""
    base_url: str = Field(default="", exclude=True)
    key_variable: str = Field(default="OPENAI_API_KEY", exclude=True)
    temperature: Annotated[float, between(0, 2)] = 0.7
    max_tokens: Count = 1024
    max_characters: Count | None = None
    timeout: Annotated[float, between(0.1, 86_400)] = Field(default=180.0, exclude=True)
    attempts: Annotated[int, between(1, 12)] = Field(default=5, exclude=True)


class Entrant(Settings):
    """One ``[[players]]`` table."""

    kind: Literal["model", "revac", "scripted"] = "model"
    name: str = ""
    version: str = ""
    seats: Annotated[int, between(1, 15)] = 1
    team: Literal[Side, "host"] = "any"
    model: Model = Model()
    scripted: Tendencies = Tendencies()


class Notes(Settings):
    series: Annotated[int, between(2, 1000)] = 4


class Fork(Settings):
    of: str = Field(default="", exclude=True)
    day: Annotated[int, between(1, 50)] = 1
    at: str = "vote"
    games: Annotated[list[str], ONE_OR_MORE] = Field(default=[])


class Hosting(Settings):
    """For ``turncoat host``: see ``docs/host.md``."""

    people: Annotated[int, between(1, 10)] | None = None
    tables: Annotated[int, between(1, 1000)] = 1
    consent: Sentence | None = None
    turn_seconds: Annotated[float, between(1, 86_400)] = 200.0
    vote_seconds: Annotated[float, between(1, 86_400)] = 60.0
    agent_seconds: Annotated[float, between(0, 600)] = 2.0


def _an_arm(value: Any) -> Any:
    if not isinstance(value, Arm):
        raise ValueError("must be true or false, or a text in quotes.")
    return value


AnArm = Annotated[Arm, BeforeValidator(_an_arm)]


class Primary(Settings):
    """The one contrast that the experiment is for. ``among`` fixes other conditions."""

    condition: str = ""
    arm: AnArm = True
    control: AnArm = False
    outcome: str = ""
    among: dict[str, AnArm] = Field(default={})


class Experiment(Settings):
    """``model`` and ``scripted`` are stored with each entrant, whose defaults they are."""

    version: int = VERSION
    name: str = ""
    arena: str = "mafia"
    games: Count | None = Field(default=None, exclude=True)
    seed: Annotated[int, between(0, 2**53)] = 0
    budget: Annotated[int, between(0, 10**13)] = Field(default=1_000_000, exclude=True)
    concurrency: Annotated[int, between(1, 256)] = Field(default=4, exclude=True)
    effect: Annotated[float, between(0.001, 1)] = Field(default=0.1, exclude=True)
    conditions: dict[str, Annotated[list[AnArm], ONE_OR_MORE]] = Field(default={})
    model: Model = Field(default=Model(), exclude=True)
    scripted: Tendencies = Field(default=Tendencies(), exclude=True)
    players: Annotated[list[Entrant], ONE_OR_MORE] = Field(default=[])
    notes: Notes = Notes()
    fork: Fork | None = None
    primary: Primary | None = None
    hosting: Hosting = Field(default=Hosting(), exclude=True)

    @property
    def rules(self) -> type[Arena[Any]]:
        return ARENAS[self.arena]

    @property
    def seated(self) -> list[Entrant]:
        """The entrants that are dealt to seats."""
        return [entrant for entrant in self.players if entrant.team != "host"]

    @property
    def host(self) -> Entrant:
        """Who takes the host's turns, where an arena has any: its own entrant, or else the first model."""
        return min(self.players, key=lambda entrant: (entrant.team != "host", entrant.kind == "scripted"))

    @property
    def treatments(self) -> dict[str, list[Arm]]:
        """The conditions that are assigned at random. Each one's first arm is its control."""
        return {name: arms for name, arms in self.conditions.items() if len(arms) > 1}

    @property
    def idle_tables(self) -> set[str]:
        """Those of conditions that are not in use."""
        tables = {name: condition.table for name, condition in self.rules.conditions.items() if condition.table}
        return {"notes", *tables.values()} - {tables.get(name) for name in self.conditions}

    def design(self, *, whole: bool = True) -> dict[str, Any]:
        """All that decides how the games go, or else only the part of it that the user set."""
        design = self.model_dump(exclude=self.idle_tables, exclude_unset=not whole)
        for entrant, stored in zip(self.players, design.get("players", ()), strict=True):
            stored.pop("model" if entrant.kind == "scripted" else "scripted", None)
        return design


@cache
def with_tables(tables: type[Settings]) -> type[Experiment]:
    """The model of a whole file: these keys, and one arena's."""
    return cast("type[Experiment]", create_model("Experiment", __base__=(tables, Experiment)))
