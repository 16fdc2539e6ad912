"""Runs a function on a large corpus part by part, and writes or gathers a corpus that comes in parts."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import partial, wraps
from itertools import chain, islice
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

import polars as pl

from turncoat import schema
from turncoat.corpus.builder import GameBuilder, to_frames
from turncoat.corpus.bundle import Corpus, batches
from turncoat.corpus.store import write_parts
from turncoat.corpus.table import Piece, Table, from_pieces, pack
from turncoat.errors import InputError, NotAnswerable

Options = ParamSpec("Options")
T = TypeVar("T")
Tabulate = Callable[Concatenate[Corpus, Options], pl.DataFrame]
Task = Callable[[Corpus], Any]
GAMES_IN_A_PART = 5000
_GAMES_AS_OBJECTS = 500


class Runner(NamedTuple):
    """Does a task for each part, somewhere, and gives the outcomes in order. It asks for at least ``n_parts``."""

    map: Callable[[Task, Iterable[Corpus]], Iterable[Any]]
    n_parts: int


RUNNER: ContextVar[Runner | None] = ContextVar("runner", default=None)


def by_partition(work: Tabulate[Options], *, by_id: bool = False) -> Tabulate[Options]:
    """For a function whose rows for one cluster do not depend on any other cluster, and come in the corpus's order.

    A pooled study is such a function, which gives each cluster's summary, and a second that combines them.
    """

    @wraps(work)
    def part_by_part(corpus: Corpus, *args: Options.args, **options: Options.kwargs) -> pl.DataFrame:
        if not _plan(corpus):
            return work(corpus, *args, **options)
        # The task names this function and not ``work``, which another process could not import.
        tables = in_parts(partial(_call, part_by_part, args, options), corpus, work.__name__)
        return _in_order(pl.concat(tables, how="diagonal_relaxed", rechunk=False), corpus, by_id=by_id)

    return cast("Tabulate[Options]", part_by_part)


def by_partition_sorted(work: Tabulate[Options]) -> Tabulate[Options]:
    """As :func:`by_partition`, for a function whose rows are sorted by ``game_id``."""
    return by_partition(work, by_id=True)


def in_parts(work: Callable[[Corpus], T], corpus: Corpus, name: str) -> list[T]:
    """What ``work`` gives for each part that can answer it. A part never splits a cluster."""
    from turncoat.terminal import progress_bar

    if not (parts := _plan(corpus)):
        return [work(corpus)]
    run = runner.map if (runner := RUNNER.get()) else map
    with progress_bar() as bar:
        label = name.strip("_").replace("_", " ").capitalize()
        outcomes = [*bar.track(run(partial(_attempt, work), map(corpus.select, parts)), len(parts), description=label)]
    answers = [outcome for outcome in outcomes if not isinstance(outcome, NotAnswerable)]
    if not answers:
        raise outcomes[0]
    return answers


def worked_out_once(work: Tabulate[Options]) -> Tabulate[Options]:
    """For a table that one study asks for many times. It is kept for as long as the part is. Arguments must hash."""

    @wraps(work)
    def once(corpus: Corpus, *args: Options.args, **options: Options.kwargs) -> pl.DataFrame:
        if len(corpus) > GAMES_IN_A_PART:
            return work(corpus, *args, **options)
        key = (work, args, *options.items())
        if key not in corpus._kept:
            corpus._kept[key] = work(corpus, *args, **options)
        return corpus._kept[key].clone()

    return cast("Tabulate[Options]", once)


def _plan(corpus: Corpus) -> list[list[str]]:
    """The games of each part, or nothing if one part holds them all."""
    runner = RUNNER.get()
    size = min(GAMES_IN_A_PART, -(-len(as_corpus(corpus)) // (runner.n_parts if runner else 1)))
    parts = batches(corpus, size) if len(corpus) > size else []
    return parts if len(parts) > 1 else []


def as_corpus(corpus: Corpus) -> Corpus:
    if not isinstance(corpus, Corpus):
        raise InputError(f"Give a Corpus, not a {type(corpus).__name__}: pass it through tc.load first.")
    return corpus


def _call(work: Callable[..., T], args: tuple[Any, ...], options: dict[str, Any], part: Corpus) -> T:
    return work(part, *args, **options)


def _attempt(work: Task, part: Corpus) -> Any:
    token = RUNNER.set(None)
    try:
        return work(part)
    except NotAnswerable as reason:
        # Its traceback would keep the part's tables alive.
        return NotAnswerable(*reason.args)
    finally:
        RUNNER.reset(token)


def _in_order(rows: pl.DataFrame, corpus: Corpus, *, by_id: bool) -> pl.DataFrame:
    """The order that one piece would give. Clusters can interleave, and ids need not be sorted."""
    if rows.schema.get("game_id") != pl.String:
        return rows
    key = rows["game_id"]
    if not by_id:
        places = corpus._ids.to_frame().with_row_index("place")
        key = key.to_frame().join(places, on="game_id", how="left", maintain_order="left")["place"]
    return rows if key.is_sorted() else rows.sort(pl.lit(key), maintain_order=True)


def save_parts(parts: Iterable[Corpus], folder: str | os.PathLike[str]) -> None:
    """Save many corpora as one, with only one of them in memory at a time. :func:`load` reads it back.

    An earlier corpus in the folder stays whole until the last part is written.

    Parameters
    ----------
    parts : iterable of Corpus
        Such as ``(tc.load(file) for file in files)``. Their games need different ids. A cluster may span parts.

    Examples
    --------
    >>> import tempfile
    >>> import turncoat as tc
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     tc.save_parts((tc.simulate_games(5, seed=seed) for seed in range(3)), folder)
    ...     len(tc.load(folder))
    15
    """
    write_parts(_as_tables([parts] if isinstance(parts, Corpus) else parts), Path(folder).expanduser())


def from_games(games: Iterable[GameBuilder]) -> Corpus:
    """A corpus of any number of games. Only a few are Python objects at a time, and many are held compressed."""
    waiting = iter(games)
    groups = iter(lambda: [*islice(waiting, _GAMES_AS_OBJECTS)], [])
    parts = (Corpus(to_frames(group)) for group in groups)
    first = [*islice(parts, 2)]
    if len(first) < 2:
        return first[0] if first else Corpus({})
    pieces: dict[str, list[Piece]] = {}
    for name, piece in pack(_as_tables(chain(first, parts))):
        pieces.setdefault(name, []).append(piece)
    return Corpus(from_pieces(pieces))


def _as_tables(parts: Iterable[Corpus]) -> Iterator[dict[str, Table]]:
    for part in parts:
        if not isinstance(part, Corpus):
            raise InputError(f"Each part must be a Corpus, not a {type(part).__name__}. Pass it through tc.load.")
        yield {name: part._cut(name) for name in schema.TABLES}
