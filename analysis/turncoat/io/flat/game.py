"""A builder for rows that have been checked already, and its tables."""

from collections.abc import Mapping, Sequence

import polars as pl

from turncoat import schema
from turncoat.corpus.builder import Audience, GameBuilder, Row, to_frames
from turncoat.io.flat.cells import NAME_SEPARATOR

WITH_OWN_COLUMNS = ("utterances", "votes", "events")
_HEARD = {"game_id": schema.TEXT, "seq": schema.INTEGER, "listeners": schema.TEXT}
_HEARD |= {"public": schema.BOOLEAN, "learned_seq": schema.INTEGER}


class FlatGame(GameBuilder):
    """A flat log's cells are all text and its names are resolved beforehand, so its many rows can skip the checks.

    ``own_columns`` maps each of the log's own columns to its name in the tables. A row has their values in ``cells``.
    """

    def __init__(self, game_id: str, source: str, corpus: str, own_columns: Mapping[str, str]) -> None:
        super().__init__(game_id, source=source, corpus=corpus)
        self.own_columns = own_columns
        # Its answers are estimates, of which none is right or wrong.
        self.has_estimates = False
        # Its views follow shown_estimates.
        self.tells_shown = False
        self.heard: list[tuple[str, int, str, bool, int]] = []
        self._seats: dict[str, int] = {}
        self._all_names = ""

    @property
    def is_debate(self) -> bool:
        return self.rules.game_type == "debate"

    def put(self, table: str, doer: str | None, to: Audience, row: Row) -> Row:
        """Append a row at the current place, with the next ``seq``, and tell its audience."""
        self.seq = row["seq"] = self.seq + 1
        row["game_id"] = self.game_id
        row.update(self.place)
        self.rows[table].append(row)
        self.tell(row, to if to is None or doer is None or doer in to else [*to, doer])
        return row

    def tell(self, row: Row, to: Audience = None) -> None:
        if len(self._seats) < len(self.roster):
            self._seats = {player: seat for seat, player in enumerate(self.roster)}
            self._all_names = NAME_SEPARATOR.join(self.roster)
        if to is None:
            listeners, public = self._all_names, True
        else:
            heard = set(to)
            listeners = NAME_SEPARATOR.join(sorted(heard, key=self._seats.__getitem__))
            public = len(heard) >= max(2, len(self.living)) and heard.issuperset(self.living)
        if listeners:
            self.heard.append((self.game_id, row["seq"], listeners, public, self.seq))


def flat_frames(games: Sequence[FlatGame]) -> dict[str, pl.DataFrame]:
    """The tables of these games, which are used up. The log's own columns are still text."""
    rows = {table: [row for game in games for row in game.rows.pop(table, ())] for table in WITH_OWN_COLUMNS}
    frames = to_frames(games)
    names = {header: name for game in games for header, name in game.own_columns.items()}
    for table, own in rows.items():
        cells = [row.get("cells", {}) for row in own] if names else []
        extras = [pl.Series(name, [row.get(header) for row in cells], schema.TEXT) for header, name in names.items()]
        filled = {column.name: column for column in extras if column.count()}
        frames[table] = pl.DataFrame(own, schema=schema.TABLES[table]).with_columns([*filled.values()])
    heard = pl.DataFrame([row for game in games for row in game.heard], schema=_HEARD, orient="row")
    frames["audiences"] = schema.conform("audiences", heard.with_columns(pl.col("listeners").str.split(NAME_SEPARATOR)))
    return frames
