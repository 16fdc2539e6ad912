"""A rulebook, and how to read a user's own.

The shipped files have more keys than a user's. Entries with one ``number`` are variants, of which a game gets the first
that fits: ``when`` lists traits that it must have (``setting.py``), and ``told_until`` the date when the wording went
out of use. A rule with ``told_from`` held in earlier games too, but was not spelled out to their players.
"""

import os
import re
import tomllib
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from turncoat.decoding import Undecodable, decode
from turncoat.errors import InputError, unknown

VERSION = 1
_KEYS = ("number", "text", "contradicted_by")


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
        return _book("Your rules", [{"text": text} for text in source], "The list of rules")
    path = Path(source).expanduser()
    try:
        text, doubt, _ = decode(path.read_bytes())
    except Undecodable as error:
        raise InputError(f"{path}, line {error.line}: {error} Save it as UTF-8.") from error
    except (OSError, ValueError) as error:
        raise InputError(
            f"No rules can be read from {str(path)!r:.200}. Give a file, or a list of sentences."
        ) from error
    if doubt:
        warnings.warn(f"{path}: {doubt} If letters look wrong, save it as UTF-8.", stacklevel=2)
    if path.suffix.lower() != ".toml":
        lines = [re.fullmatch(r"(?:(\d+)[.)]\s+)?(.+)", line.strip()) for line in text.splitlines()]
        entries = [{"text": line[2]} | ({"number": int(line[1])} if line[1] else {}) for line in lines if line]
        return _book(path.stem, entries, str(path))
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    for key in sorted(data.keys() - {"version", "name", "rule"}):
        raise unknown(f"key in {path}:", key, ("version", "name", "rule"))
    if data.get("version", VERSION) != VERSION:
        raise InputError(f"{path} has version {data['version']!r}, and this release reads version {VERSION}.")
    return _book(str(data.get("name", path.stem)), data.get("rule"), str(path))


def _book(name: str, entries: Any, place: str) -> Rulebook:
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{place} holds no rules. Give sentences, or in TOML a [[rule]] table with `text` for each.")
    rules: dict[int, Rule] = {}
    for position, entry in enumerate(entries, 1):
        rule = _rule(entry, max(rules, default=0) + 1, f"{place}, rule {position}")
        if rules.setdefault(rule.number, rule) is not rule:
            raise InputError(f"{place}, rule {position}: the number {rule.number} is taken. Give each rule its own.")
    return Rulebook(name, tuple(rules.values()))


def _rule(entry: dict[str, Any], next_number: int, place: str) -> Rule:
    for key in sorted(entry.keys() - set(_KEYS)):
        raise unknown(f"key in {place}:", key, _KEYS)
    number, text, patterns = entry.get("number", next_number), entry.get("text"), entry.get("contradicted_by", [])
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{place} has no text. Write the rule as a sentence.")
    if type(number) is not int or number < 1:
        raise InputError(f"{place}: `number` must be a whole number from 1, not {number!r}.")
    patterns = patterns if isinstance(patterns, list) else [patterns]
    for pattern in patterns:
        try:
            if re.compile(pattern).search(""):
                raise re.error("it matches any text")
        except (re.error, TypeError) as error:
            raise InputError(f"{place}: mend the regular expression {pattern!r} ({error}).") from error
    return Rule(number, " ".join(text.split()), contradicted_by=tuple(patterns))
