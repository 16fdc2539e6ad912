"""Who a player is, and how they stood with the table at a moment."""

import polars as pl

from turncoat.annotate.stances import readable
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.earlier import with_sums_before
from turncoat.features.living import lifetimes
from turncoat.features.open_play import open_edges

#: For rows of ``players``: ``people`` for a person, even in a game that names a model, and otherwise the model.
MODEL_OR_PEOPLE = pl.when("human").then(pl.lit("people")).otherwise("model")


def with_speaker(rows: pl.DataFrame, corpus: Corpus, *, standing: bool = True) -> pl.DataFrame:
    """Add the ``model``, ``team``, ``role`` and ``standing`` of each row's ``speaker`` at its ``seq``.

    A living player is ``trusted`` if so far defended in open talk more often than accused, ``suspected`` if less
    often, and otherwise ``neutral``. Any other is ``dead``. It is null in debates, and where the talk could not be
    read. Votes do not count, since the table may not have seen them.
    """
    players = lifetimes(corpus).select("game_id", "team", "role", "died_seq", model=MODEL_OR_PEOPLE, speaker="player")
    rows = rows.drop("team", "role", "model", strict=False)
    rows = rows.join(players, on=["game_id", "speaker"], how="left", maintain_order="left")
    if not standing:
        return rows.drop("died_seq")
    games = readable(corpus.select(rows["game_id"].unique()).filter(pl.col("game_type").ne_missing("debate")))
    edges = open_edges(games, talk_only=True).rename({"target": "speaker"})
    rows = with_sums_before(rows, edges, ["game_id", "speaker"], net=pl.col("weight").sign())
    labels = {1.0: "trusted", 0.0: "neutral", -1.0: "suspected"}
    stood = (
        pl.when(pl.col("died_seq") < pl.col("seq"))
        .then(pl.lit("dead"))
        .when(pl.col("game_id").is_in(games.games["game_id"].implode()))
        .then(pl.col("net").sign().replace_strict(labels, return_dtype=pl.String))
    )
    return rows.with_columns(standing=stood).drop("net", "died_seq")
