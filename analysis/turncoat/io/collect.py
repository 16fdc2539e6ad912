"""Games become tables as they are read, so that a large log is never all held as Python objects."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import cast

import polars as pl

from turncoat import schema
from turncoat.corpus.builder import GameBuilder, Row, to_frames
from turncoat.io.faults import issue_row, nothing_read
from turncoat.io.flat.cells import MISSING
from turncoat.io.flat.game import WITH_OWN_COLUMNS, FlatGame, flat_frames

_ROWS_AT_ONCE = 20_000


@contextmanager
def _without_cycle_search() -> Iterator[None]:
    """Rows hold no cycles, and searching millions of them for some takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Collector:
    def __init__(self) -> None:
        self.issues: list[Row] = []
        self._sources: dict[str, str] = {}
        self._waiting: list[GameBuilder] = []
        self._rows_waiting = 0
        self._batches: list[dict[str, pl.DataFrame]] = []

    @_without_cycle_search()
    def add(self, games: Iterable[GameBuilder], issues: list[Row]) -> None:
        """The games of one log, and the list that fills with its issues while they are read."""
        kept = []
        for game in games:
            if game.game_id in self._sources:
                message = (
                    f"Game {game.game_id!r} skipped: {self._sources[game.game_id]} has that id too. Give it another."
                )
                self.issues.append(issue_row("error", game.source, message))
                continue
            self._sources[game.game_id] = game.source
            kept.append(game.game_id)
            self._waiting.append(game)
            # Beliefs take no `seq` of their own, and can outnumber all other rows.
            self._rows_waiting += game.seq + len(game.rows.get("beliefs", ()))
            if self._rows_waiting > _ROWS_AT_ONCE:
                self._convert()
        self.issues += [issue | {"game_id": kept[0]} for issue in issues] if len(kept) == 1 else issues

    def tables(self, source: object) -> dict[str, pl.DataFrame]:
        """Raises if no game was read. ``source`` names the whole in that message."""
        if not self._sources:
            raise nothing_read(source, self.issues)
        self._convert()
        batches = [to_frames([], self.issues), *self._batches]
        return _with_own_columns(
            {name: pl.concat([b[name] for b in batches], how="diagonal", rechunk=True) for name in batches[0]}
        )

    def _convert(self) -> None:
        for is_flat, alike in groupby(self._waiting, lambda game: isinstance(game, FlatGame)):
            games = list(alike)
            self._batches.append(flat_frames(cast("list[FlatGame]", games)) if is_flat else to_frames(games))
        self._waiting, self._rows_waiting = [], 0


def _with_own_columns(tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """A log's own column gets one type in all tables, and joins ``games`` if no game has two values of it."""
    homes: dict[str, list[str]] = {}
    for table in WITH_OWN_COLUMNS:
        for column in tables[table].columns:
            if column not in schema.TABLES[table]:
                homes.setdefault(column, []).append(table)
    for column, names in homes.items():
        typed = _typed(column, pl.concat([tables[name][column] for name in names]).drop_nulls().unique())
        tables |= {name: tables[name].with_columns(typed) for name in names}
        values = pl.concat([tables[name].select("game_id", column) for name in names]).drop_nulls().unique()
        if values["game_id"].is_unique().all():
            tables["games"] = tables["games"].join(values, on="game_id", how="left", maintain_order="left")
    return tables


def _typed(column: str, distinct: pl.Series) -> pl.Expr:
    """The column as Booleans or numbers, however they were saved, where that loses nothing: ``007`` stays text."""
    cells = distinct.str.strip_chars()
    cells = cells.filter(~cells.is_in([*MISSING, ""]))
    stripped = pl.col(column).str.strip_chars()
    text = pl.when(~stripped.is_in([*MISSING, ""])).then(stripped)
    if cells.is_empty():
        return pl.col(column)
    if cells.str.to_lowercase().is_in(["true", "false"]).all():
        return text.str.to_lowercase() == "true"
    if cells.str.contains(r"^-?(0|[1-9][0-9]{0,17})(\.0)?$").all():
        return text.str.strip_suffix(".0").cast(schema.INTEGER)
    # 1,234 may be a thousand times more or less, unless another value shows that the comma is a decimal one.
    decimal_comma = cells.str.contains(r"^-?0,|,([0-9]{1,2}|[0-9]{4,})$").any()
    if cells.str.contains(
        rf"^-?(0|[1-9][0-9]{{0,14}})([{',' if decimal_comma else '.'}][0-9]+)?([eE][-+][0-9]{{1,2}})?$"
    ).all():
        return text.str.replace(",", ".").cast(schema.NUMBER)
    return pl.col(column)
