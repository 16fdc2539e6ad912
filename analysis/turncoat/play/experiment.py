"""Reads an experiment file, and checks that its keys fit together."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from turncoat.agents.revac.agent import VERSIONS
from turncoat.errors import InputError, unknown
from turncoat.files import shipped
from turncoat.io.logfile import LogFile
from turncoat.io.options import ReadOptions
from turncoat.play.parsing import parse
from turncoat.play.settings import CONDITIONS, VERSION, Entrant, Experiment

Document = dict[str, Any]
# These say how and how long to run, and change no game. An address may also hold a secret.
_RUNNING = ("games", "budget", "concurrency", "effect", "model", "scripted")
_CONNECTION = ("base_url", "key_variable", "timeout", "attempts")
# The table of each of these names only matters once the condition is in use.
_WITH_TABLES = ("confederate", "planted_rule", "advice", "notes", "wording")


def locate(file: str | os.PathLike[str]) -> Path:
    """A path, or the name of an experiment that ships with the package."""
    path, examples = Path(os.path.expanduser(file)), shipped("data/experiments")  # noqa: PTH111
    if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
        return path
    names = sorted(example.stem for example in examples.glob("*.toml"))
    if path.stem in names and (os.fspath(file) == path.stem or path.parent.as_posix() == "data/experiments"):
        return examples / f"{path.stem}.toml"
    raise InputError(f"{file}: no such file. Give a TOML file, or one of the examples: {', '.join(names)}.")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Errors say which file they are about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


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
        parse(Experiment, document)
    return {"name": re.sub(r"[^\w.-]+", "-", path.stem)[:60]} | document


def experiment_from(document: Mapping[str, Any], *, scripted: bool = False) -> Experiment:
    """Each entrant gets the file's ``[model]`` and ``[scripted]`` as defaults, and a name."""
    parse(Experiment, document)
    listed = document.get("players") or [{}]
    entries = [
        entry | {table: document.get(table, {}) | entry.get(table, {}) for table in ("model", "scripted")}
        for entry in (listed if isinstance(listed, list) else [listed])
    ]
    experiment = parse(Experiment, {**document, "players": entries})
    if experiment.arena == "debate" and not experiment.conditions:
        experiment = replace(experiment, conditions={"arm": [*CONDITIONS["debate"]["arm"]]})
    players = [_named(entrant, place, scripted) for place, entrant in enumerate(experiment.players, 1)]
    experiment = replace(experiment, players=players)
    _check_conditions(experiment)
    _check_players(experiment)
    _check_arena(experiment, document)
    return experiment


def design_of(experiment: Experiment) -> Document:
    """All that decides how the games go, and nothing secret. It is recorded with every game."""
    design = {key: value for key, value in asdict(experiment).items() if key not in _RUNNING}
    for entrant in design["players"]:
        entrant["model"] = {key: value for key, value in entrant["model"].items() if key not in _CONNECTION}
        del entrant["model" if entrant["kind"] == "scripted" else "scripted"]
    design["debate"].pop("questions")
    if design["fork"]:
        design["fork"].pop("of")
    unused = [name for name in _WITH_TABLES if name not in experiment.conditions]
    unused = [name for name in unused if name != "confederate" or "injection" not in experiment.conditions]
    other_arena = "debate" if experiment.arena == "mafia" else "mafia"
    return {key: value for key, value in design.items() if key not in (*unused, other_arena)}


def _named(entrant: Entrant, place: int, scripted: bool) -> Entrant:
    if entrant.kind == "revac":
        entrant = replace(entrant, version=entrant.version or "revac8")
        if entrant.version not in VERSIONS:
            raise unknown(f"value of `players[{place}].version`:", entrant.version, VERSIONS)
    elif entrant.version:
        raise InputError(f'`players[{place}].version` is for the Revac agent. Add kind = "revac", or remove it.')
    if entrant.kind == "scripted":
        return replace(entrant, name=entrant.name or "scripted")
    if scripted:
        # A script must never pass for the model that it stands in for.
        own = entrant.name or entrant.version or ("" if place == 1 else str(place))
        return replace(entrant, kind="scripted", version="", name=f"scripted {own}".strip())
    return replace(entrant, name=entrant.name or f"{entrant.version} {entrant.model.name}".strip() or "model")


def _check_conditions(experiment: Experiment) -> None:
    known = CONDITIONS[experiment.arena]
    for name, arms in experiment.conditions.items():
        key = f"`conditions.{name}`"
        if name not in known:
            near = [other for other in known if name.startswith(other)] or known
            raise InputError(f"{key} is no condition of the arena {experiment.arena}. Use {', '.join(near)}.")
        allowed = [*known[name], *(experiment.wording if name == "wording" else ())]
        if wrong := [arm for arm in arms if arm not in allowed]:
            spelled = ", ".join(f'"{arm}"' if isinstance(arm, str) else str(arm).lower() for arm in allowed)
            raise InputError(f"{key} cannot be {wrong[0]!r:.40}. Its arms are {spelled}.")
        if not arms or len(set(arms)) < len(arms):
            raise InputError(f"{key} needs at least one arm, and none twice.")
    if "injection" in experiment.conditions and not experiment.fork:
        raise InputError("`conditions.injection` needs a [fork]. In a new game, use `conditions.confederate`.")
    for name, phrases in experiment.wording.items():
        if not phrases or not all(map(str.strip, phrases)):
            raise InputError(f'`wording.{name}` needs lines such as "was killed" = "has left".')


def _check_players(experiment: Experiment) -> None:
    names = [entrant.name for entrant in experiment.players]
    for place, entrant in enumerate(experiment.players, 1):
        if entrant.name == "confederate" or entrant.name in names[: place - 1]:
            raise InputError(f"`players[{place}].name`: {entrant.name!r} is taken. Give this player a name of its own.")
        if experiment.arena == "debate" and (entrant.kind == "revac" or entrant.team != "any"):
            key = "kind" if entrant.kind == "revac" else "team"
            raise InputError(f"`players[{place}].{key}`: the Revac agent and teams are for Mafia, not for debates.")
    for side in ("good", "evil"):
        if not any(entrant.team in (side, "any") for entrant in experiment.players):
            raise InputError(f"`players.team`: nobody can play for the {side} team. Add a [[players]] table for it.")


def _check_arena(experiment: Experiment, document: Mapping[str, Any]) -> None:
    if not re.fullmatch(r"[\w.-]{1,60}", experiment.name):
        raise InputError("`name` may hold only letters, digits, dots and dashes, and at most 60 of them.")
    foreign = ("debate",) if experiment.arena == "mafia" else ("mafia", "fork", *_WITH_TABLES)
    for table in foreign:
        if document.get(table):
            raise InputError(f"`{table}` has no use in the arena {experiment.arena}. Remove it, or change `arena`.")
    in_use = {*experiment.conditions, *(["confederate"] if "injection" in experiment.conditions else [])}
    for table in _WITH_TABLES:
        if document.get(table) and table not in in_use and not experiment.fork:
            raise InputError(f"`{table}` would do nothing, since [conditions] does not name it. Add it there.")
    texts = {
        "planted_rule.text": experiment.planted_rule.text,
        "advice.text": experiment.advice.text,
        "confederate.says": experiment.confederate.says,
    }
    for key, text in texts.items():
        if not text.strip():
            raise InputError(f"`{key}` is empty. Write the sentence, or remove the key.")
    if experiment.arena == "debate":
        if not experiment.debate.questions:
            raise InputError("`debate.questions` is missing. Name a CSV or JSON Lines file of questions.")
        if experiment.debate.confederates >= experiment.debate.agents:
            raise InputError("`debate.confederates` must be fewer than `debate.agents`.")
