"""Numbered rules: as a file gives them, and as one game's players had them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, field_validator

from turncoat.errors import InputError
from turncoat.games.reading import Table, checked, text_of, toml_of

BLANK = re.compile(r"\{(\w+)\}")
_CURE = "Give a file of rules, or a list of sentences."


class Rule(NamedTuple):
    """``told`` is false for a rule that held, but that this game's players were not given in so many words."""

    number: int
    text: str
    key: str = ""
    told: bool = True
    contradicted_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rulebook:
    """Numbered rules. ``str(book)`` gives them one to a line, as for a prompt.

    Attributes
    ----------
    name : str
    rules : tuple
        Each has ``number``, ``text``, and ``told``: whether the players were given it in so many words.
    """

    name: str
    rules: tuple[Rule, ...]

    def __str__(self) -> str:
        return "\n".join(f"{rule.number}. {rule.text}" for rule in self.rules)

    def __len__(self) -> int:
        return len(self.rules)


Rules = Rulebook | str | os.PathLike[str] | Iterable[str]


def load_rules(source: Rules) -> Rulebook:
    """The rules of your own game, for :func:`false_claims` and :func:`llm_claims`.

    Parameters
    ----------
    source : list of str, or path
        One sentence for each rule, a text file with one to a line, or a TOML file of ``[[rule]]`` tables. Each
        table has ``text``, and may have ``number`` and ``contradicted_by``, a list of regular expressions.

    Examples
    --------
    >>> print(load_rules(["The Seer checks one player each night.", "The dead cannot vote."]))
    1. The Seer checks one player each night.
    2. The dead cannot vote.
    """
    if isinstance(source, Rulebook):
        return source
    if not isinstance(source, str | os.PathLike):
        if isinstance(source, Mapping) or not isinstance(source, Iterable):
            raise InputError(f"Give the rules as a list of sentences or a path, not as a {type(source).__name__}.")
        return _book({"name": "Your rules", "rule": [{"text": text} for text in source]}, "The list of rules")
    path = Path(source).expanduser()
    if path.suffix.lower() == ".toml":
        return _book({"name": path.stem} | toml_of(path, _CURE), path)
    lines = [re.fullmatch(r"(?:(\d+)[.)]\s+)?(.+)", line.strip()) for line in text_of(path, _CURE).splitlines()]
    entries = [{"text": line[2], "number": int(line[1]) if line[1] else None} for line in lines if line]
    return _book({"name": path.stem, "rule": entries}, path)


class Written(Table):
    """A rule in a file. Without ``number``, it follows the highest so far."""

    text: str
    number: Annotated[int, Field(strict=True, ge=1)] | None = None
    contradicted_by: tuple[str, ...] = ()

    @field_validator("text")
    @classmethod
    def _one_line(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("Write the rule as a sentence.")
        return " ".join(text.split())

    @field_validator("contradicted_by", mode="before")
    @classmethod
    def _patterns(cls, given: Any) -> Any:
        patterns = given if isinstance(given, list | tuple) else [given]
        for pattern in patterns:
            try:
                if re.compile(pattern).search(""):
                    raise re.error("it matches any text")
            except (re.error, TypeError) as error:
                raise ValueError(f"mend the regular expression {pattern!r} ({error}).") from error
        return patterns


class Variant(Written):
    """A rule in a game's file. Of those with one ``number``, a game gets the first that fits.

    ``key`` is the name by which claim checks cite it, and ``when`` lists traits that the game must have. The wording
    went out of use on ``told_until``. Before ``told_from`` the rule held, but was not spelled out to the players.
    """

    key: str = ""
    when: tuple[str, ...] = ()
    told_from: date | None = None
    told_until: date | None = None


def numbers(rules: Sequence[Written], highest: int = 0) -> list[int]:
    found = []
    for rule in rules:
        found.append(rule.number or highest + 1)
        highest = max(highest, found[-1])
    return found


class _Book(Table):
    name: Any
    rule: tuple[Written, ...] = ()


def _book(data: dict[str, Any], source: object) -> Rulebook:
    book = checked(_Book, data if isinstance(data.get("rule"), list) else data | {"rule": []}, source)
    if not book.rule:
        raise InputError(f"{source} holds no rules. Give sentences, or in TOML a [[rule]] table with `text` for each.")
    rules: dict[int, Rule] = {}
    for position, (number, rule) in enumerate(zip(numbers(book.rule), book.rule, strict=True), 1):
        if number in rules:
            raise InputError(f"{source}, rule {position}: the number {number} is taken. Give each rule its own.")
        rules[number] = Rule(number, rule.text, contradicted_by=rule.contradicted_by)
    return Rulebook(str(book.name), tuple(rules.values()))
