"""Reads a user's file of rules or of a game, and words its faults."""

import tomllib
import warnings
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from turncoat.decoding import Undecodable, decode
from turncoat.errors import InputError, unknown

VERSION = 1
Model = TypeVar("Model", bound=BaseModel)
_CURES = {
    "missing": "This key is missing. Add it.",
    "int_type": "Write a whole number.",
    "tuple_type": 'Write a list, as in ["one", "two"]. For tables, write the heading as [[name]].',
    **dict.fromkeys(("model_type", "dict_type"), "Write a table, as in { key = value }."),
}


class Table(BaseModel):
    """A table of a TOML file, in which a mistyped key is an error."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return data


def text_of(path: Path, cure: str) -> str:
    try:
        text, doubt, _ = decode(path.read_bytes())
    except Undecodable as error:
        raise InputError(f"{path}, line {error.line}: {error} Save it as UTF-8.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{str(path)!r:.200} cannot be read. {cure}") from error
    if doubt:
        warnings.warn(f"{path}: {doubt} If letters look wrong, save it as UTF-8.", stacklevel=3)
    return text


def toml_of(path: Path, cure: str) -> dict[str, Any]:
    try:
        data = tomllib.loads(text_of(path, cure))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    if (version := data.pop("version", VERSION)) != VERSION:
        raise InputError(f"{path} has version {version!r}, and this release reads version {VERSION}.")
    return data


def checked(model: type[Model], data: Any, source: object) -> Model:
    """The first fault is named by its place, as in ``roles.seer.team`` or ``rule 3``."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        steps = (f" {step + 1}," if isinstance(step, int) else f".{step}" for step in fault["loc"] if step != "[key]")
        place = "".join(steps).replace(",.", ", ").strip(".,")
        cure = fault.get("ctx", {}).get("error") or _CURES.get(fault["type"], f"{fault['msg']}.")
        raise InputError(f"{source}{', ' * bool(place)}{place}: {cure}") from None
