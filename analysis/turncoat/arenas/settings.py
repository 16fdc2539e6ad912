"""What the tables of an experiment file are made of, and errors that name the key that is wrong."""

import re
from difflib import get_close_matches
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from turncoat.errors import InputError, unknown

_KINDS = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "a text in quotes",
}


class Settings(BaseModel):
    """One table. A validator's ``ValueError`` finishes a sentence that begins with the key.

    A default is never changed once released: journals hold only what the user set.
    """

    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for name in table if isinstance(table, dict) else ():
            if name not in cls.model_fields:
                raise PydanticCustomError("unknown_key", "", {"name": str(name), "known": [*cls.model_fields]})
        return table


Parsed = TypeVar("Parsed", bound=Settings)


def between(low: float, high: float) -> AfterValidator:
    def check(number: float) -> float:
        if not low <= number <= high:
            raise ValueError(f"must be from {low:,} to {high:,}, not {number}.")
        return number

    return AfterValidator(check)


def filling(blank: str) -> AfterValidator:
    """For a text in which ``blank`` is filled in."""

    def check(text: str) -> str:
        for other in sorted(set(re.findall(r"\{\w*\}", text)) - {blank}):
            raise ValueError(f"has {other}, which would be said as it stands. Only {blank} is filled in.")
        return text

    return AfterValidator(check)


def _not_empty(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty. Write the sentence, or remove the key.")
    return text


ONE_OR_MORE = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Sentence = Annotated[str, AfterValidator(_not_empty)]
Chance = Annotated[float, between(0, 1)]
Side = Literal["any", "good", "evil"]


def parse(kind: type[Parsed], table: Any, key: str = "") -> Parsed:
    """``key`` is where the table stands in its file. A text is never shown, since it may be a misplaced secret.

    >>> from turncoat.arenas.mafia.settings import MafiaSettings
    >>> parse(MafiaSettings, {"mafia": {"players": 3}})
    Traceback (most recent call last):
    turncoat.errors.InputError: `mafia.players` must be from 6 to 15, not 3.
    """
    try:
        return kind.model_validate(table)
    except ValidationError as errors:
        error = errors.errors()[0]
    key = (key + "".join(f"[{at + 1}]" if isinstance(at, int) else f".{at}" for at in error["loc"])).lstrip(".")
    details, prefix = error.get("ctx", {}), f"{key}." if key else ""
    match error["type"]:
        case "unknown_key":
            near = get_close_matches(details["name"], details["known"], 1)
            hint = f"Did you mean `{prefix}{near[0]}`?" if near else f"The keys here are {', '.join(details['known'])}."
            raise InputError(f"`{prefix}{details['name']}` is not a key of an experiment. {hint}")
        case "literal_error":
            raise unknown(f"value of `{key}`:", error["input"], re.findall(r"'(.*?)'", details["expected"]))
        case "model_type" | "dict_type":
            raise InputError(f"`{key}` must be a table, such as [{key.partition('[')[0]}] with keys below it.")
        case "value_error":
            raise InputError(f"`{key}` {details['error']}")
        case other:
            raise InputError(f"`{key}` must be {_KINDS[other]}." if other in _KINDS else f"`{key}`: {error['msg']}.")
