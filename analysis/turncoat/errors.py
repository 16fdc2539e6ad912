"""The errors that turncoat raises on purpose. The command line prints them without a traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class TurncoatError(Exception):
    """Base of every error whose message is meant for the user."""


class InputError(TurncoatError, ValueError):
    """A file or an argument cannot be used. The message names the place and the cure."""


class DownloadError(TurncoatError):
    """A public corpus could not be fetched."""


class OfflineError(DownloadError):
    """The host of the public corpora cannot be reached at all."""


class EndpointError(TurncoatError):
    """A model's endpoint cannot be used. The replies that it gave before are kept."""


class BatchPending(TurncoatError):
    """A model with ``batch=`` has written requests, and the call can go on once their results are in its folder.

    Attributes
    ----------
    files : sequence of pathlib.Path
        The Batch files to have answered.
    """

    files: Sequence[Path] = ()


class NotAnswerable(TurncoatError):
    """The games do not hold what an analysis needs. The message says what is missing."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Errors of input say which file or key they are about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """An error for a mistyped name, which suggests the nearest known ones.

    >>> unknown("corpus", "clocktowr", ["clocktower", "revac"])
    InputError("Unknown corpus 'clocktowr'. Did you mean 'clocktower'?")
    """
    names, typed = list(known), str(name)
    near = [n for n in names if typed and n.startswith(typed)][:3] or get_close_matches(typed, names)
    if near:
        hint = f"Did you mean {' or '.join(map(repr, near))}?"
    else:
        hint = f"Known: {', '.join(map(repr, names[:8])) or 'none'}{', ...' if len(names) > 8 else '.'}"
    return InputError(f"Unknown {what} {name!r}. {hint}")
