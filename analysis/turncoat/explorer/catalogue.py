"""The list of games: searched, filtered and sorted here, and handed out a page at a time."""

import re
from collections.abc import Mapping
from functools import cached_property

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.explorer.viewpoint import Json

PAGE = 50
_OPEN_FILTERS, _SECRET_FILTERS = ("corpus", "game_type"), ("winner", "kind")
_OPEN_COLUMNS = ("game_id", *_OPEN_FILTERS, "simulated", "excluded", "skipped", "question", "players")
_SECRET_COLUMNS = (*_SECRET_FILTERS, "rounds", "utterances", "agents")


class Catalogue:
    """Without ``secrets`` it tells nothing of how a game went, and searches only what was said in public."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    @cached_property
    def _games(self) -> pl.DataFrame:
        games = self._corpus.games.select(
            "game_id", *_OPEN_FILTERS, "simulated", "excluded", "question", "winner", "parent_id"
        )
        skipped = self._corpus.load_issues.filter(severity="error").group_by("game_id").len("skipped")
        for counts in (_sizes(self._corpus), skipped):
            games = games.join(counts, on="game_id", how="left", maintain_order="left")
        has_forks = pl.col("game_id").is_in(games["parent_id"].drop_nulls().implode())
        kind = pl.when(pl.col("parent_id").is_not_null()).then(pl.lit("fork")).when(has_forks).then(pl.lit("has forks"))
        return games.with_columns(pl.col("players", "utterances").fill_null(0), kind=kind.otherwise(pl.lit("original")))

    def rows(self, *, secrets: bool) -> pl.DataFrame:
        return self._games.select(*_OPEN_COLUMNS, *(_SECRET_COLUMNS if secrets else ()))

    def page(
        self, *, secrets: bool, query: str, filters: Mapping[str, str], sort: str | None, descending: bool, start: int
    ) -> Json:
        games = self.rows(secrets=secrets)
        choices = self.choices(games)
        for name in filters.keys() & choices.keys():
            games = games.filter(pl.col(name) == filters[name])
        if query := query.strip():
            games = games.join(_matches(self._corpus, query, secrets), on="game_id", maintain_order="left")
        if sort in games.columns:
            games = games.sort(sort, descending=descending, nulls_last=True, maintain_order=True)
        rows = games.slice(start, PAGE).to_dicts()
        return {"rows": rows, "total": games.height, "size": PAGE, "choices": choices, "strays": strays(self._corpus)}

    @staticmethod
    def choices(games: pl.DataFrame) -> dict[str, list[str]]:
        """The values of each filter that would tell some games from others."""
        names = [name for name in (*_OPEN_FILTERS, *_SECRET_FILTERS) if name in games and games[name].n_unique() > 1]
        return {name: games[name].drop_nulls().unique().sort().to_list() for name in names}


def strays(corpus: Corpus) -> int:
    """How many records were skipped that belong to no known game, and so may be missing from any."""
    return corpus.load_issues.filter(pl.col("game_id").is_null(), severity="error").height


@by_partition
def _sizes(corpus: Corpus) -> pl.DataFrame:
    rounds = pl.concat(rows.select("game_id", "round") for rows in (corpus.utterances, corpus.votes))
    return (
        corpus.players.group_by("game_id")
        .agg(players=pl.len(), agents=pl.when(pl.col("human").is_not_null().any()).then((~pl.col("human")).sum()))
        .join(corpus.utterances.group_by("game_id").len("utterances"), on="game_id", how="left")
        .join(rounds.group_by("game_id").agg(rounds=pl.col("round").max()), on="game_id", how="left")
    )


@by_partition
def _matches(corpus: Corpus, query: str, secrets: bool) -> pl.DataFrame:
    """The games that hold these words, in any case, with the number of ``hits`` in their talk."""
    pattern = "(?i)" + re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", query)

    def holds(*columns: str) -> pl.Expr:
        return pl.any_horizontal(pl.col(columns).str.contains(pattern).fill_null(False))

    said = corpus.utterances.select("game_id", "seq", "text").filter(holds("text"))
    if not secrets:
        said = said.join(corpus.audiences.filter("public"), on=["game_id", "seq"], how="semi")
    seated = corpus.players.filter(holds("player", *(("role", "model") if secrets else ())))["game_id"]
    return (
        corpus.games.join(said.group_by("game_id").len("hits"), on="game_id", how="left")
        .filter(holds("game_id", "question") | pl.col("hits").is_not_null() | pl.col("game_id").is_in(seated.implode()))
        .select("game_id", "hits")
    )
