"""What each viewpoint learns of each game, and the edges and chances that follow from that alone.

A query takes hardly longer for hundreds of games than for one. So each *sight*, which is one game from one viewpoint,
becomes a game of its own in one corpus, and the studies run once on that.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import TurncoatError
from turncoat.explorer.findings import Findings, by_game, cautions
from turncoat.explorer.viewpoint import Json, Viewpoint
from turncoat.features.edges import alignment_edges
from turncoat.roles.heard import Heard
from turncoat.roles.observer import countable_games, piece_by_piece
from turncoat.roles.training import weights_for

MOST_AGENTS = 50
PUBLIC = Viewpoint(public=True)
Sight = tuple[str, Viewpoint]


class Chances(NamedTuple):
    """Each player's chances at the start, and then after each piece of evidence, whose rows are ``seqs``."""

    seqs: list[int]
    moves: list[Json]
    why: str | None


class Sights:
    """What a viewpoint learns follows ``Corpus.view``."""

    def __init__(self, findings: Findings, sights: Sequence[Sight]) -> None:
        self._findings, self._whole = findings, findings.whole.select({game_id for game_id, _ in sights})
        # The all-seeing view shows the public's chances.
        needed = dict.fromkeys([*sights, *((game_id, PUBLIC) for game_id, eyes in sights if eyes.sees_all)])
        self._names = {sight: str(number) for number, sight in enumerate(needed)}
        rows = [
            (name, game_id, eyes.viewer, eyes.public, eyes.sees_all) for (game_id, eyes), name in self._names.items()
        ]
        columns = dict.fromkeys(("sight", "game_id", "viewer"), schema.TEXT)
        self._table = pl.DataFrame(rows, columns | dict.fromkeys(("public", "sees_all"), schema.BOOLEAN), orient="row")
        self._learned = self._learning()
        self._moments = by_game(self._learned)

    def learned(self, sight: Sight) -> dict[int, int]:
        """When each ``seq`` is learned, if ever."""
        rows = self._moments.get(self._names[sight], self._learned.clear())
        return dict(zip(rows["seq"].to_list(), rows["learned_seq"].to_list(), strict=True))

    def edges(self, sight: Sight) -> list[Json]:
        rows = self._edges.get(self._names[sight])
        return [] if rows is None else rows.drop("game_id").to_dicts()

    def chances(self, sight: Sight) -> Chances:
        game_id, name = sight[0], self._names[sight]
        deck, why = self._decks.get(game_id), self._doubts.get(game_id)
        if deck is None:
            return Chances([], [], why)
        moments, chances = self._evidence
        if name not in moments:
            return Chances([], [], f"Nothing in game {game_id} bears on the roles.")
        size, columns = deck["n_players"], {}
        for role, count in {"evil": deck["n_evil"], **({"merlin": 1} if deck["has_merlin"] else {})}.items():
            after = chances[name][f"p_{role}"].to_numpy().reshape(-1, size)
            columns[role] = np.vstack([np.full(size, count / size), after]).round(3).tolist()
        moves = [dict(zip(columns, move, strict=True)) for move in zip(*columns.values(), strict=True)]
        return Chances(moments[name]["seq"].to_list(), moves, why)

    def _learning(self) -> pl.DataFrame:
        sights, audiences = self._table, self._whole.audiences
        happened = pl.concat(getattr(self._whole, name).select("game_id", "seq") for name in schema.OBSERVABLE)
        ends = happened.group_by("game_id").agg(end=pl.col("seq").max())
        told = [
            audiences.filter("public").drop("listeners").join(sights.filter("public"), on="game_id"),
            audiences.join(sights.drop_nulls("viewer"), on="game_id", how="semi")
            .explode("listeners")
            .join(sights, left_on=["game_id", "listeners"], right_on=["game_id", "viewer"]),
            happened.with_columns(learned_seq="seq").join(sights.filter("sees_all"), on="game_id"),
        ]
        rows = pl.concat(part.select("sight", "game_id", "seq", "learned_seq") for part in told)
        rows = rows.join(ends, on="game_id").filter(pl.col("learned_seq") <= pl.col("end"))
        return rows.group_by("seq", game_id="sight").agg(pl.col("learned_seq").min())

    def _copied(self, rows: pl.DataFrame, sights: pl.DataFrame) -> pl.DataFrame:
        """Each row once for each sight of its game. Neither study reads the words."""
        rows = rows.drop("text", "meta", "time", strict=False)
        copies = sights.select("game_id", "sight").join(rows, on="game_id", maintain_order="left_right")
        return copies.with_columns(game_id="sight").drop("sight")

    def _tables(self, sights: pl.DataFrame) -> dict[str, pl.DataFrame]:
        names = ("games", "players", "ballots", *schema.OBSERVABLE)
        own = {name: getattr(self._whole, name).select(schema.TABLES[name].keys()) for name in names}
        tables = {name: schema.conform(name, self._copied(rows, sights)) for name, rows in own.items()}
        games = tables["games"].with_columns(cluster="game_id", parent_id=pl.lit(None, schema.TEXT))
        return tables | {"games": games}

    @cached_property
    def _edges(self) -> dict[str, pl.DataFrame]:
        # Made from the known rows alone, since one edge can rest on several.
        tables, row = self._tables(self._table), ["game_id", "seq"]
        sees_all = pl.col("game_id").is_in(self._table.filter("sees_all")["sight"].implode())
        flag = pl.when(sees_all | pl.col("flag").is_in(schema.OBSERVABLE_FLAGS)).then("flag")
        for name in schema.OBSERVABLE:
            tables[name] = tables[name].join(self._learned, row, "semi", maintain_order="left").with_columns(flag)
        said = self._copied(self._findings.stances, self._table).join(tables["utterances"], row, "semi")
        silent = tables["utterances"].join(said, row, "anti").select(*row, relation=pl.lit("none"))
        tables["stances"] = pl.concat([said, schema.conform("stances", silent)])
        crowds = tables["players"].group_by("game_id").len().filter(pl.col("len") > MOST_AGENTS)
        crowded = tables["games"].filter(game_type="debate").join(crowds, "game_id", "semi")
        # Without its ballots, a debate has no edges from answers.
        tables["ballots"] = tables["ballots"].join(crowded, "game_id", "anti")
        with cautions():
            edges = alignment_edges(Corpus(tables))
        return by_game(edges.select(*row, "actor", "target", "relation", pl.col("weight").round(3), "words"))

    @cached_property
    def _decks(self) -> dict[str, Json]:
        return {deck["game_id"]: deck for deck in self._findings.decks.filter("countable").iter_rows(named=True)}

    @cached_property
    def _doubts(self) -> dict[str, str]:
        """The observer's own words on each game that it must leave out or guess about."""
        doubts = {}
        for game_id in self._whole.games["game_id"]:
            if game_id in self._decks and not self._decks[game_id]["assumed"]:
                continue
            try:
                with cautions() as messages:
                    countable_games(self._whole.select([game_id]), None, "both", None)
                # The advice on which option to pass is for callers of the observer.
                doubts[game_id] = " ".join(message.partition(" Pass ")[0] for message in messages)
            except TurncoatError as reason:
                doubts[game_id] = str(reason)
        return doubts

    @cached_property
    def _evidence(self) -> tuple[dict[str, pl.DataFrame], dict[str, pl.DataFrame]]:
        sights = self._table.filter(~pl.col("sees_all"), pl.col("game_id").is_in(list(self._decks)))
        # In a game of its own, all that a viewpoint learned is public.
        audiences = schema.conform("audiences", self._learned.with_columns(public=True))
        seen = Corpus(self._tables(sights) | {"audiences": audiences})
        heard = Heard(seen, said=self._copied(self._findings.observers_stances, sights))
        fitted = weights_for(seen, self._copied(self._findings.decks, sights), "shipped", "both", None)
        moments, chances = piece_by_piece(heard, fitted, "both")
        return by_game(moments), by_game(chances)
