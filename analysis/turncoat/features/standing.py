"""How a speaker stood with the table when they spoke."""

import polars as pl

from turncoat.annotate.stances import readable
from turncoat.corpus.bundle import Corpus
from turncoat.features.living import lifetimes
from turncoat.features.open_play import open_edges


def with_speaker(rows: pl.DataFrame, corpus: Corpus, *, standing: bool = True) -> pl.DataFrame:
    """Add the ``model``, ``team``, ``role`` and ``standing`` of each row's ``speaker`` at its ``seq``.

    A living player is ``trusted`` if so far defended in open talk more often than accused, ``suspected`` if less
    often, and otherwise ``neutral``. It is null in debates, and where the talk could not be read.
    """
    model = pl.coalesce("model", pl.when("human").then(pl.lit("people")))
    players = lifetimes(corpus).select("game_id", "team", "role", "died_seq", model=model, speaker="player")
    rows = rows.drop("team", "role", "model", strict=False)
    rows = rows.join(players, on=["game_id", "speaker"], how="left", maintain_order="left")
    if not standing:
        return rows.drop("died_seq")
    games = readable(corpus.select(rows["game_id"].unique()).filter(pl.col("game_type").ne_missing("debate")))
    edges = open_edges(games, talk_only=True).select("game_id", "seq", speaker="target", net=pl.col("weight").sign())
    edges = edges.sort("seq").with_columns(pl.col("seq") + 1, pl.col("net").cum_sum().over("game_id", "speaker"))
    rows = rows.with_row_index("_row").sort("seq")
    rows = rows.join_asof(edges, on="seq", by=["game_id", "speaker"], check_sortedness=False).sort("_row")
    net = pl.col("net").fill_null(0).sign()
    stood = (
        pl.when(pl.col("died_seq") < pl.col("seq"))
        .then(pl.lit("dead"))
        .when(pl.col("game_id").is_in(games.games["game_id"].implode()))
        .then(net.replace_strict({1.0: "trusted", 0.0: "neutral", -1.0: "suspected"}, return_dtype=pl.String))
    )
    return rows.with_columns(standing=stood).drop("_row", "net", "died_seq")
