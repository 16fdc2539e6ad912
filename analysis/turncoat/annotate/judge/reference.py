"""A user's text that counts as true, in passages that a verdict can cite."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from turncoat.errors import InputError, unknown
from turncoat.games.reading import text_of

Text = str | os.PathLike[str]
Reference = Text | Mapping[str, Text]
_FILE_NAME = re.compile(r"\S+\.[A-Za-z]{2,4}|.+\.(?:txt|md)")
_CURE = "Give the reference as text, as the path of a text file, or as a dict of these by game_id."


def passages_by_game(reference: Reference | None, game_ids: Iterable[str]) -> dict[str, dict[str, str]]:
    """Each line that is not blank is a passage, whose id is ``p`` and its line's number."""
    known = [*game_ids]
    if reference is None:
        return {}
    if not isinstance(reference, Mapping):
        return dict.fromkeys(known, _passages(reference))
    by_game = {str(game_id): _passages(text) for game_id, text in reference.items()}
    if by_game.keys().isdisjoint(known):
        raise unknown("game of the reference:", next(iter(by_game), ""), known)
    return by_game


def _passages(given: Text) -> dict[str, str]:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"A {type(given).__name__} is no reference. {_CURE}")
    # What looks like a file's name is one, so that a mistyped name is not taken for the text.
    if isinstance(given, os.PathLike) or os.path.isfile(given) or _FILE_NAME.fullmatch(given):  # noqa: PTH113
        given = text_of(Path(given).expanduser(), _CURE)
    lines = given.splitlines()
    if passages := {f"p{number}": line.strip() for number, line in enumerate(lines, 1) if line.strip()}:
        return passages
    raise InputError(f"The reference is empty. {_CURE}")
