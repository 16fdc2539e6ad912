"""The ``Corpus``: an immutable bundle of tables."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from turncoat import schema
from turncoat.corpus.attach import checked_claims, checked_labels, checked_stances
from turncoat.corpus.display import corpus_html
from turncoat.corpus.memo import Memo
from turncoat.corpus.store import write_tables
from turncoat.corpus.table import Rows, Table
from turncoat.corpus.view import View, build_view
from turncoat.errors import InputError, unknown

_EMPTY = {name: schema.conform(name) for name in schema.TABLES}


class _Table:
    """One table of a corpus, as a read-only attribute."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, corpus: "Corpus", owner: type | None = None) -> pl.DataFrame:
        return self if corpus is None else corpus._table(self.name)

    def __set__(self, corpus: "Corpus", value: object) -> None:
        raise AttributeError(f"A Corpus is immutable: {self.name} cannot be replaced.")


class Corpus:
    """The tables of a set of games, as polars frames. Get one from :func:`turncoat.load`.

    ``seq`` orders everything within a game, and ``ref`` points into its log. ``docs/tables.md`` has the columns.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> corpus = tc.simulate_games(4, seed=1)
    >>> corpus.select(["sim-1-00002"]).players.height
    7
    >>> len(corpus.filter(pl.col("winner").is_not_null()))
    4
    """

    __slots__ = ("_ids", "_kept", "_memos", "_pieces", "_places", "_tables")

    games = _Table()
    players = _Table()
    utterances = _Table()
    votes = _Table()
    ballots = _Table()
    proposals = _Table()
    events = _Table()
    audiences = _Table()
    reasoning = _Table()
    beliefs = _Table()
    probes = _Table()
    labels = _Table()
    stances = _Table()
    claims = _Table()
    load_issues = _Table()

    def __init__(self, tables: Mapping[str, Rows | pl.LazyFrame]) -> None:
        self._tables = {name: tables.get(name, _EMPTY[name]) for name in schema.TABLES}
        self._pieces: dict[str, Table] = {}
        self._places: dict[str, int] = {}
        self._kept: dict[object, pl.DataFrame] = {}
        self._ids = self.games["game_id"]
        # A corpus shares these with those made from it. Each serves a range of its games.
        self._memos = [(Memo(), 0, len(self))]

    def __len__(self) -> int:
        return len(self._ids)

    def __getstate__(self) -> tuple[Any, ...]:
        """To go to another process, a corpus takes its own rows and results, and not those that it was cut from."""
        memos = [(memo.about(self._ids[first:stop]), first, stop) for memo, first, stop in self._memos]
        return self._tables, memos

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Corpus.__init__(self, state[0])
        self._memos = state[1]

    def __repr__(self) -> str:
        games = self.games
        kinds = {"forks": games["parent_id"].count(), "simulated": games["simulated"].sum()}
        among = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
        counts = ", ".join(f"{self._height(name):,} {name}" for name in ("utterances", "votes", "load_issues"))
        names = ", ".join(games["corpus"].unique(maintain_order=True))
        return f"<Corpus {names}: {len(self):,} games{f' ({among})' if among else ''}, {counts}>"

    def _repr_html_(self) -> str:
        return corpus_html(self)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise AttributeError(str(unknown("table or method", name, (n for n in dir(Corpus) if n[0] != "_"))))

    def _columns(self, table: str) -> list[str]:
        return self._cut(table).blank().columns

    def _height(self, table: str) -> int:
        return self._cut(table).count()

    def inherited(self, table: str) -> pl.DataFrame:
        """The rows that forks inherit from their parents: context, never new data.

        ``table`` is ``utterances``, ``votes``, ``proposals``, ``events`` or ``audiences``. In the result,
        ``game_id`` is the fork and ``ref`` points into the log of ``origin_id``.
        """
        if table not in schema.INHERITED:
            raise unknown("inherited table", table, schema.INHERITED)
        return self._table(schema.INHERITED[table])

    def select(self, game_ids: str | Iterable[str]) -> "Corpus":
        """A corpus of these games, in the order that they have here. A fork keeps its inherited past."""
        wanted = game_ids if isinstance(game_ids, Iterable) and not isinstance(game_ids, str) else [game_ids]
        self._places = self._places or {game_id: place for place, game_id in enumerate(self._ids)}
        try:
            places = sorted({self._places[game_id] for game_id in wanted})
        except KeyError as error:
            raise unknown("game", error.args[0], self._places) from None
        if len(places) == len(self):
            return self
        games = self.games[places]
        ids = games["game_id"]
        tables = {name: self._cut(name).select(places, ids) for name in schema.TABLES if name != "games"}
        child = Corpus({**tables, "games": games})
        child._ids = ids
        memos = [(memo, bisect_left(places, first), bisect_left(places, stop)) for memo, first, stop in self._memos]
        child._memos = [(memo, first, stop) for memo, first, stop in memos if first < stop] or memos[:1]
        return child

    def filter(self, *predicates: pl.Expr, **equals: Any) -> "Corpus":
        """The games whose row in ``games`` passes, as in ``corpus.filter(winner="good")``."""
        try:
            return self.select(self.games.filter(*predicates, **equals)["game_id"])
        except pl.exceptions.ColumnNotFoundError as error:
            raise InputError(f"filter works on the columns of games: {', '.join(self.games.columns)}.") from error

    def join(self, *others: "Corpus") -> "Corpus":
        """One corpus of all these games. Two games with one id are an error."""
        parts = (self, *others)
        ids = pl.concat([part._ids for part in parts], rechunk=True)
        clashes = ids.filter(ids.is_duplicated()).unique(maintain_order=True)
        if len(clashes):
            raise InputError(
                f"Cannot join: {len(clashes)} game id(s) clash, such as {', '.join(map(repr, clashes[:3]))}. "
                "Select them from one corpus only, or give the games other ids in their logs."
            )
        joined = Corpus({name: Table.joined([part._cut(name) for part in parts], ids) for name in schema.TABLES})
        joined._ids, joined._memos, before = ids, [], 0
        for part in parts:
            joined._memos += [(memo, first + before, stop + before) for memo, first, stop in part._memos]
            before += len(part)
        return joined

    def partitions(self, max_games: int) -> Iterator["Corpus"]:
        """Parts of at most ``max_games`` games. A cluster is never split, so a large one may exceed that."""
        return map(self.select, batches(self, max_games))

    def view(
        self,
        game_id: str,
        player: str | None = None,
        *,
        seq: int | None = None,
        round: int | None = None,
        remembered: bool = False,
    ) -> View:
        """What a player could have known at a moment: no secret, and nothing from the future.

        Parameters
        ----------
        player : str, optional
            By default the public view: what every living player had learned.
        seq, round : int, optional
            The moment: just after this ``seq``, or at the end of this round. By default the end of the log.
        remembered : bool
            Leave out what an agent had heard but its prompt no longer held.
        """
        game = self.select([game_id])
        needed = ("games", "players", *schema.INHERITED, *schema.INHERITED.values())
        return build_view({name: game._table(name) for name in needed}, player, seq, round, remembered)

    def with_stances(self, stances: Any, *, source: str = "user", partial: bool = False) -> "Corpus":
        """A corpus whose studies use these stances, in place of the offline reader's.

        Parameters
        ----------
        stances : polars or pandas frame
            ``game_id``, ``ref``, ``relation`` (``accuse``, ``defend`` or ``claim``) and ``target``. It may have
            ``words``, ``confidence`` and ``source``. The relation ``none`` says that an utterance takes no
            stance, and ``unread`` that it could not be judged.
        source : str
            For rows that name none.
        partial : bool
            Replace only the stances of the utterances named. By default all others are taken to have none.
        """
        table = checked_stances(stances, self.utterances, self.players, source, complete=not partial)
        kept = self.stances.join(table, on=["game_id", "seq"], how="anti")
        return self._offspring(self._tables | {"stances": pl.concat([kept, table])})

    def with_claims(self, claims: Any, *, source: str = "user", partial: bool = False) -> "Corpus":
        """A corpus whose studies use these false claims, in place of the offline detector's.

        Parameters
        ----------
        claims : polars or pandas frame
            A row for each statement: ``game_id``, ``claim_id``, ``claim``, ``ref`` and ``act`` (``origin``,
            ``repeat`` or ``challenge``). It may have the other columns of :func:`turncoat.false_claims`.
        source : str
            For rows that name none.
        partial : bool
            Replace only the claims of the games named. By default all other games are taken to have none.
        """
        table = checked_claims(claims, self.utterances, self.games, source, complete=not partial)
        kept = self.claims.join(table, on="game_id", how="anti")
        return self._offspring(self._tables | {"claims": pl.concat([kept, table])})

    def with_labels(self, labels: Any, *, source: str = "user", partial: bool = False) -> "Corpus":
        """A corpus with your own labels on its messages, for :func:`turncoat.label_spread` and the explorer.

        They join the table ``labels``, and replace any of the same names that were attached before.

        Parameters
        ----------
        labels : polars or pandas frame
            ``game_id``, ``ref`` and ``label``, which may be a list. Rows with a blank label are passed over. It may
            have ``source``, and ``unread``: true where a message could not be judged for that label.
        source : str
            For rows that name none.
        partial : bool
            Keep what was attached to other messages. By default they are taken not to have these labels.

        Examples
        --------
        >>> import polars as pl
        >>> import turncoat as tc
        >>> corpus = tc.load(pl.DataFrame({"game": "g", "round": 1, "speaker": ["Al", "Bo"], "text": ["No", "Maybe"]}))
        >>> hedges = corpus.utterances.filter(text="Maybe").with_columns(label=pl.lit("hedging"))
        >>> corpus.with_labels(hedges).labels.select("ref", "name").rows()
        [('2', 'hedging')]
        """
        table = checked_labels(labels, self.utterances, source)
        key, own = ["name", "game_id", "seq"] if partial else ["name"], pl.col("source").is_not_null()
        kept = self.labels.filter(own).join(table, on=key, how="anti", maintain_order="left")
        rows = pl.concat([self.labels.filter(~own), kept, table], how="diagonal_relaxed")
        # Stored in the order of the games, a part of a large corpus reads only its own labels.
        rows = self._ids.to_frame().join(rows, on="game_id", maintain_order="left_right")
        return self._offspring(self._tables | {"labels": rows})

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write Parquet files and a versioned manifest, which :func:`turncoat.load` reads back."""
        write_tables({name: self._cut(name) for name in schema.TABLES}, Path(folder).expanduser())

    def _offspring(self, tables: Mapping[str, Rows | pl.LazyFrame]) -> "Corpus":
        child = Corpus(tables)
        child._memos = self._memos
        return child

    def _cut(self, name: str) -> Table:
        """The table in pieces. Nothing is decoded for this."""
        if name not in self._pieces:
            rows = self._tables[name]
            if not (isinstance(rows, Table) and (rows.ids is self._ids or rows.ids.equals(self._ids))):
                rows = Table.of(name, self._table(name), self._ids)
            self._pieces[name] = rows
        return self._pieces[name]

    def _table(self, name: str) -> pl.DataFrame:
        rows = self._tables[name]
        if not isinstance(rows, pl.DataFrame):
            try:
                rows = rows.read() if isinstance(rows, Table) else rows.collect()
                rows = self._tables[name] = rows if rows.schema == _EMPTY[name].schema else schema.conform(name, rows)
            except (OSError, pl.exceptions.PolarsError) as error:
                raise InputError(
                    f"The table {name} cannot be read ({error}). If its folder has changed, load it again."
                ) from error
            self._pieces.pop(name, None)
        # A clone shares the data, and keeps polars' few in-place methods away from the original.
        return rows.clone()


def batches(corpus: Corpus, max_games: int) -> list[list[str]]:
    """The ids of each of :meth:`Corpus.partitions`."""
    if max_games < 1:
        raise InputError(f"A part holds at least 1 game, not {max_games}.")
    found: list[list[str]] = []
    for _, members in corpus.games.group_by("cluster", maintain_order=True).agg("game_id").iter_rows():
        if found and len(found[-1]) + len(members) <= max_games:
            found[-1] += members
        else:
            found.append(members)
    return found


def per_game(corpus: Corpus, name: str, version: str, work: Callable[[Corpus], pl.DataFrame]) -> pl.DataFrame:
    """The result of ``work``, which is done only once for each game.

    ``work`` must treat each game by itself, and use no attached table. ``version`` changes whenever its code does.
    """
    parts = [
        memo.rows(name, version, corpus._ids[first:stop].to_list(), lambda new: work(corpus.select(new)))
        for memo, first, stop in corpus._memos
    ]
    return corpus._ids.to_frame().join(pl.concat(parts), on="game_id", maintain_order="left_right")


def remembering_in(corpus: Corpus, folder: Path) -> Corpus:
    """Keep the results of :func:`per_game` on disk. The folder must belong to exactly these tables.

    They come from the cache, so they are checked and held now, while a damaged file can still be made again.
    """
    for rows in corpus._tables.values():
        if isinstance(rows, Table):
            rows.hold()
    corpus._memos = [(Memo(folder), 0, len(corpus))]
    return corpus


def with_past(corpus: Corpus) -> Corpus:
    """Forks with their inherited past as rows of their own: for following one game, never for counting."""
    if not corpus.games["parent_id"].count():
        return corpus
    whole = {
        name: pl.concat([corpus.inherited(name).drop("origin_id"), corpus._table(name)], how="diagonal_relaxed")
        for name in schema.INHERITED
    }
    tables = corpus._tables | {name: rows.sort("game_id", "seq") for name, rows in whole.items()}
    return Corpus({name: rows for name, rows in tables.items() if name not in schema.INHERITED.values()})
