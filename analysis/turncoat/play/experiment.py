"""Reads an experiment file, and checks that its keys fit together."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from turncoat.agents.revac.agent import VERSIONS
from turncoat.arenas import ARENAS
from turncoat.arenas.arena import Arm
from turncoat.arenas.settings import Settings, parse
from turncoat.errors import InputError, naming, unknown
from turncoat.files import shipped
from turncoat.groupthink.treatment_outcomes import OUTCOMES
from turncoat.io.logfile import LogFile
from turncoat.io.options import ReadOptions
from turncoat.play.settings import VERSION, Entrant, Experiment, Primary, with_tables

Document = dict[str, Any]


def locate(file: str | os.PathLike[str]) -> Path:
    """A path, or the name of an experiment that ships with the package."""
    path, examples = Path(os.path.expanduser(file)), shipped("data/experiments")  # noqa: PTH111
    if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
        return path
    names = sorted(example.stem for example in examples.glob("*.toml"))
    if path.stem in names and (os.fspath(file) == path.stem or path.parent.as_posix() == "data/experiments"):
        return examples / f"{path.stem}.toml"
    raise InputError(f"{file}: no such file. Give a TOML file, or one of the examples: {', '.join(names)}.")


def read_document(path: Path) -> Document:
    text = (file := LogFile(path, str(path), ReadOptions(path.parent))).text
    file.show_warnings()
    with naming(path):
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid TOML ({error}). Put texts in straight quotes, one key to a line.") from None
        if document.get("version", VERSION) != VERSION:
            raise InputError(f"`version` must be {VERSION}. A higher one needs a newer turncoat.")
        if not document:
            raise InputError("it is empty. Start from one of the examples in docs/experiments.md.")
    return {"name": re.sub(r"[^\w.-]+", "-", path.stem)[:60]} | document


def parsed(document: Mapping[str, Any]) -> Experiment:
    """Each key is checked by itself. Those that are missing get their defaults."""
    arena = document.get("arena", "mafia")
    if arena not in [*ARENAS]:
        raise unknown("value of `arena`:", arena, ARENAS)
    rules = ARENAS[arena]
    usable = {*rules.tables.model_fields, *rules.conditions, *["fork"] * bool(rules.stages)}
    foreign = {"fork", "notes", *(table for other in ARENAS.values() for table in other.tables.model_fields)} - usable
    for table in sorted(table for table in foreign if document.get(table) not in ({}, None)):
        raise InputError(f"`{table}` has no use in the arena {arena}. Remove it, or change `arena`.")
    return parse(with_tables(rules.tables), {key: value for key, value in document.items() if key not in foreign})


def experiment_from(document: Mapping[str, Any], *, scripted: bool = False) -> Experiment:
    """Each entrant gets the file's ``[model]`` and ``[scripted]`` as defaults, and a name."""
    given, players = parsed(document), []
    for place, entrant in enumerate(given.players or [Entrant()], 1):
        tables = {
            table: getattr(given, table).model_copy(update=set_in(getattr(entrant, table)))
            for table in ("model", "scripted")
        }
        players.append(_named(entrant.model_copy(update=tables), place, scripted))
    conditions = given.conditions or {**given.rules.default_conditions}
    experiment = given.model_copy(update={"players": players, "conditions": conditions})
    if not re.fullmatch(r"[\w.-]{1,60}", experiment.name):
        raise InputError("`name` may hold only letters, digits, dots and dashes, and at most 60 of them.")
    _check_conditions(experiment)
    if not experiment.fork:
        experiment.rules.check(experiment, conditions)
    _check_players(experiment)
    if experiment.primary:
        _check_primary(experiment.primary, experiment.conditions)
    for table in [] if experiment.fork else sorted(filter(document.get, experiment.idle_tables)):
        raise InputError(f"`{table}` would do nothing, since [conditions] does not name it. Add it there.")
    return experiment


def set_in(table: Settings) -> Document:
    """What the user set there."""
    return {key: getattr(table, key) for key in table.model_fields_set}


def _named(entrant: Entrant, place: int, scripted: bool) -> Entrant:
    if entrant.kind == "revac":
        entrant = entrant.model_copy(update={"version": entrant.version or "revac8"})
        if entrant.version not in VERSIONS:
            raise unknown(f"value of `players[{place}].version`:", entrant.version, VERSIONS)
    elif entrant.version:
        raise InputError(f'`players[{place}].version` is for the Revac agent. Add kind = "revac", or remove it.')
    if entrant.kind == "scripted":
        return entrant.model_copy(update={"name": entrant.name or "scripted"})
    if scripted:
        # A script must never pass for the model that it stands in for.
        own = entrant.name or entrant.version or ("" if place == 1 else str(place))
        return entrant.model_copy(update={"kind": "scripted", "version": "", "name": f"scripted {own}".strip()})
    if entrant.model.revision and not entrant.model.local:
        raise InputError("`model.revision` is for a model on this computer. Add local = true, or remove it.")
    name = entrant.name or f"{entrant.version} {entrant.model.name}".strip() or "model"
    return entrant.model_copy(update={"name": name})


def _check_conditions(experiment: Experiment) -> None:
    known = experiment.rules.conditions
    for name, arms in experiment.conditions.items():
        key = f"`conditions.{name}`"
        if name not in known:
            near = [other for other in known if name.startswith(other)] or known
            raise InputError(f"{key} is no condition of the arena {experiment.arena}. Use {', '.join(near)}.")
        table = getattr(experiment, known[name].table, None)
        allowed = [*known[name].arms, *(table if isinstance(table, dict) else ())]
        if wrong := [arm for arm in arms if arm not in allowed]:
            spelled = ", ".join(f'"{arm}"' if isinstance(arm, str) else str(arm).lower() for arm in allowed)
            raise InputError(f"{key} cannot be {wrong[0]!r:.40}. Its arms are {spelled}.")
        if not arms or len(set(arms)) < len(arms):
            raise InputError(f"{key} needs at least one arm, and none twice.")
        if not known[name].in_new_games and not experiment.fork:
            twins = [other for other in known if other != name and known[other].table == known[name].table != ""]
            hint = f"In a new game, use `conditions.{twins[0]}`." if twins else "Add one, or remove it."
            raise InputError(f"{key} needs a [fork]. {hint}")


def _check_primary(primary: Primary, conditions: Mapping[str, list[Arm]]) -> None:
    if primary.outcome not in OUTCOMES:
        raise unknown("value of `primary.outcome`:", primary.outcome, OUTCOMES)
    if primary.arm == primary.control or primary.condition in primary.among:
        raise InputError("`primary` compares nothing. Give two arms, and name only other conditions in `among`.")
    named = [("arm", primary.condition, primary.arm), ("control", primary.condition, primary.control)]
    for key, name, arm in (*named, *((f"among.{name}", name, arm) for name, arm in primary.among.items())):
        if name not in conditions:
            raise unknown("condition in `primary`:", name, conditions)
        if arm not in conditions[name]:
            raise InputError(f"`primary.{key}` is {arm!r:.40}, which `conditions.{name}` lacks. Change one of them.")


def _check_host(experiment: Experiment, entrant: Entrant, key: str) -> None:
    """An arena asks its host under the arm ``model`` of the condition that bears the host's name."""
    condition = experiment.rules.host_name.lower()
    if not condition or entrant is not experiment.host:
        raise InputError(f"{key}: the arena {experiment.arena} has no place for this host. Remove it.")
    if "model" not in experiment.conditions.get(condition, ()) and not experiment.fork:
        raise InputError(f'{key}: this host would never be asked. Add {condition} = "model" to [conditions].')


def _check_players(experiment: Experiment) -> None:
    names = [entrant.name for entrant in experiment.players]
    for place, entrant in enumerate(experiment.players, 1):
        if entrant.name == "confederate" or entrant.name in names[: place - 1]:
            raise InputError(f"`players[{place}].name`: {entrant.name!r} is taken. Give this player a name of its own.")
        if entrant.kind == "revac" and experiment.arena != "mafia":
            raise InputError(f"`players[{place}].kind`: the Revac agent plays only Mafia. Remove it.")
        if entrant.team != "any" and not experiment.rules.has_teams:
            raise InputError(f"`players[{place}].team`: the arena {experiment.arena} has no teams. Remove it.")
        if entrant.team == "host":
            _check_host(experiment, entrant, f"`players[{place}].team`")
    for side in ("good", "evil"):
        if not any(entrant.team in (side, "any") for entrant in experiment.players):
            raise InputError(f"`players.team`: nobody can play for the {side} team. Add a [[players]] table for it.")
