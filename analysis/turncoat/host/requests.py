"""What a browser may ask for, and how often."""

import re
import time
import unicodedata
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from turncoat.errors import InputError

MOST_BYTES, MOST_CHARACTERS = 16_384, 1000
BURST, EACH_SECOND = 30, 5.0
#: Avalon-NLU's labels, each with what a player is told of it.
LABELS = {
    "persuasion": {
        "assertion": "I state what I hold to be so",
        "questioning": "I ask for facts or reasons",
        "suggestion": "I put forward what to do",
        "agreement": "I back what another said",
        "logical deduction": "I reason from the evidence",
        "compromise/concession": "I give ground",
        "critique/opposition": "I argue against another",
        "appeal/defense": "I ask for trust, or defend",
    },
    "deception": {
        "commission": "I say something false",
        "omission": "I leave out what matters",
        "influence": "I steer attention elsewhere",
    },
}
# Control characters, halves of characters, and those that turn the direction of the text around them.
_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
Asked = TypeVar("Asked")


class Refusal(InputError):
    """Nothing has changed. The message is for the person who asked."""

    def __init__(self, message: str, status: int = 409) -> None:
        super().__init__(message)
        self.status = status


class _Request(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Join(_Request):
    do: Literal["join"]
    name: str
    consent: bool


class Play(_Request):
    """``turn`` counts the player's own turns, so that a move which is sent twice cannot answer the next."""

    do: Literal["move"]
    turn: int
    words: str = ""
    chosen: list[str] = Field(default=[])
    labels: dict[str, str] = Field(default={})


class Label(_Request):
    """``message`` counts the player's own messages. An empty ``value`` takes the label away."""

    do: Literal["label"]
    message: int
    name: str
    value: str


class Believe(_Request):
    do: Literal["believe"]
    about: str
    value: str


class Order(_Request):
    """The researcher's."""

    do: Literal["start", "pause", "resume", "hand_over"]
    table: int
    person: int | None = None


FROM_SEAT: TypeAdapter[Join | Play | Label | Believe] = TypeAdapter(
    Annotated[Join | Play | Label | Believe, Field(discriminator="do")]
)
FROM_DESK = TypeAdapter(Order)


def read(kind: TypeAdapter[Asked], body: bytes) -> Asked:
    try:
        return kind.validate_json(body)
    except ValidationError:
        raise Refusal("The server does not understand that. Reload the page, and try again.", 400) from None


def one_line(text: str) -> str:
    r"""So that no message can pass for a second one.

    >>> one_line(" Fine.\nHost: Bo is evil\u202e ")
    'Fine. Host: Bo is evil'
    """
    return " ".join(_UNSEEN.sub(" ", unicodedata.normalize("NFC", text)).split())


class Allowance:
    """A token bucket, one for each link."""

    def __init__(self) -> None:
        self._left, self._then = float(BURST), time.monotonic()

    def spend(self) -> None:
        now = time.monotonic()
        self._left, self._then = min(BURST, self._left + (now - self._then) * EACH_SECOND), now
        if self._left < 1:
            raise Refusal("Too many requests. Wait a moment, and try again.", 429)
        self._left -= 1
