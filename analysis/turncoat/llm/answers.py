"""Finds the JSON in a model's reply, and says what is wrong with it."""

import json
from collections.abc import Mapping
from typing import Any

from turncoat.thoughts import split_thoughts

Schema = Mapping[str, Any]


def object_of(**properties: Schema) -> dict[str, Any]:
    """A schema in the strict form that every server takes: all keys required, and no others."""
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def parse(text: str, schema: Schema) -> tuple[Any, str | None]:
    """The last JSON object that fits the schema, or else None and the fault.

    >>> parse('Sure! ```json {"n": 2}```', object_of(n={"type": "integer"}))
    ({'n': 2}, None)
    """
    text, thought = split_thoughts(text)
    # A thought that is taken out of a string leaves a line break in it.
    decoder, found, start = json.JSONDecoder(strict=not thought), [], 0
    while (start := text.find("{", start)) >= 0:
        try:
            value, start = decoder.raw_decode(text, start)
            found.append(_aloud(value))
        except (ValueError, RecursionError):
            start += 1
    # Beside Jupyter this import takes seconds, which a game of people and scripts should not wait for.
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    faults = [best_match(Draft202012Validator(schema).iter_errors(value)) for value in found]
    for value, fault in reversed([*zip(found, faults, strict=True)]):
        if fault is None:
            return value, None
    return None, f"at {faults[-1].json_path}: {faults[-1].message:.300}" if faults else "it holds no JSON object"


def _aloud(value: Any) -> Any:
    """JSON can escape a tag, which then shows only once it is decoded."""
    if isinstance(value, dict):
        return {name: _aloud(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [*map(_aloud, value)]
    return split_thoughts(value)[0] if isinstance(value, str) else value
