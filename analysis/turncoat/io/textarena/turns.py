"""A turn as it was recorded, and what the rest of the record says about it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from turncoat.errors import InputError
from turncoat.io.sheet import Place

TARGET = re.compile(r"\[(?:player\s*)?(\d{1,9})\]", re.IGNORECASE)
# The engine deletes these from an action before it shows it.
TAG = re.compile(r"\[(?:Player \d+|GAME)\]")
PUT_OUT = "has been eliminated by making an invalid move"


class Turn(NamedTuple):
    place: Place
    player: str
    observation: str | list[Any]
    action: str
    time: str | None


class Step(NamedTuple):
    turn: Turn
    # What the host said since the turn before, each message once, with the player whom it was told to.
    news: Sequence[tuple[str, str]]
    # If the action was to name a player, whether the engine refused it. None if the record stops here.
    refused: bool | None
    # The action as its own player was shown it, and the latest message of that player that the next one was shown.
    echo: str | None = None
    overheard: str | None = None


def name_of(player_id: object) -> str:
    if not (number := re.fullmatch(r"(?:Player )?(\d{1,9})", str(player_id))):
        raise InputError(f"{player_id!r:.40} is not a player's number")
    return f"Player {int(number[1])}"


def target_of(action: str) -> str | None:
    """By the engine's rule: the last tag on the first line that has one."""
    tags = next(filter(None, map(TARGET.findall, action.split("\n"))), None)
    return name_of(tags[-1]) if tags else None
