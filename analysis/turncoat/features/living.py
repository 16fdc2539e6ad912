"""Who was still playing at a moment, and on which team."""

import polars as pl

from turncoat.corpus.bundle import Corpus, with_past
from turncoat.corpus.earlier import with_sums_before
from turncoat.corpus.parts import worked_out_once

STILL_ALIVE = pl.col("died_seq").is_null() | (pl.col("died_seq") > pl.col("seq"))


@worked_out_once
def lifetimes(corpus: Corpus) -> pl.DataFrame:
    """Each player with the ``died_seq``, ``died_round`` and ``cause`` of their death, which are null for survivors."""
    deaths = with_past(corpus).events.filter(kind="death").unique(["game_id", "target"], keep="first")
    return corpus.players.select("game_id", "player", "seat", "role", "team", "model", "human").join(
        deaths.select("game_id", player="target", died_seq="seq", died_round="round", cause="value"),
        on=["game_id", "player"],
        how="left",
        maintain_order="left",
    )


def living_at(moments: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """Each row, which has a ``game_id`` and a ``seq``, once for every ``player`` who was alive then."""
    rows = moments.join(lifetimes(corpus), on="game_id", maintain_order="left_right")
    return rows.filter(STILL_ALIVE)


def with_living(moments: pl.DataFrame, corpus: Corpus, *, but: str) -> pl.DataFrame:
    """Add how many were ``alive`` at each row's ``seq``, and ``good`` and ``evil`` of them, ``but`` for one player."""
    counted = {"alive": pl.lit(1), "good": pl.col("team") == "good", "evil": pl.col("team") == "evil"}
    counts = {name: term.cast(pl.Int64).fill_null(0) for name, term in counted.items()}
    players = lifetimes(corpus).with_columns(**counts).select("game_id", "player", "died_seq", *counts)
    deaths = players.drop_nulls("died_seq").with_columns(seq=pl.col("died_seq") - 1)
    rows = (
        with_sums_before(moments, deaths, ["game_id"], **{f"{name}_dead": pl.col(name) for name in counts})
        .join(players.group_by("game_id").agg(pl.col(*counts).sum()), on="game_id", maintain_order="left")
        .join(players.rename({"player": but}), on=["game_id", but], how="left", suffix="_own", maintain_order="left")
    )
    return rows.select(
        *moments.columns,
        *(pl.col(n) - pl.col(f"{n}_dead") - (pl.col(f"{n}_own") * STILL_ALIVE).fill_null(0) for n in counts),
    )


def with_team(rows: pl.DataFrame, corpus: Corpus, *columns: str) -> pl.DataFrame:
    """For a column of players such as ``actor``, add ``actor_team``."""
    for column in columns:
        teams = corpus.players.select("game_id", pl.col("player").alias(column), pl.col("team").alias(f"{column}_team"))
        rows = rows.join(teams, on=["game_id", column], how="left", maintain_order="left")
    return rows
