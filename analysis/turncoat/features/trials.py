"""The answers of trials, each with the probability that the model gave the lure."""

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus

#: Trials that share these differ only in their arms.
ITEM = ["experiment", "model", "cluster", "option_order"]
_COLUMNS = {
    **dict.fromkeys(("game_id", "ref", "player"), schema.TEXT),
    **{"place": schema.INTEGER, "ends_chain": schema.BOOLEAN},
    **dict.fromkeys(("p_truth", "p_lure", "on_options"), schema.NUMBER),
}


def has_trials(corpus: Corpus) -> bool:
    return "p_lure" in corpus._columns("votes")


def only_trials(corpus: Corpus) -> bool:
    return has_trials(corpus) and "option_order" in corpus.games and not corpus.games["option_order"].has_nulls()


def trial_answers(corpus: Corpus) -> pl.DataFrame:
    """The final answer of each agent who is no confederate. ``place`` counts everyone who answered."""
    if not has_trials(corpus):
        return pl.DataFrame(schema=_COLUMNS)
    seats = corpus.players.group_by("game_id").agg(seats=pl.len(), free=(pl.col("model") != "confederate").sum())
    votes = corpus.votes.filter(ballot="final").drop_nulls("p_lure").join(seats, on="game_id", maintain_order="left")
    last = (pl.col("free") > 1) & (pl.col("position") == pl.col("seats"))
    votes = votes if "on_options" in votes else votes.with_columns(on_options=pl.lit(None, schema.NUMBER))
    return votes.with_columns(player="voter", place="position", ends_chain=last).select(*_COLUMNS)


def with_design(trials: pl.DataFrame, corpus: Corpus, **columns: str | None) -> pl.DataFrame:
    """Add ``ITEM`` and these columns of ``games``, each with the value that stands in where it is lacking."""
    wanted = dict.fromkeys(name for name in ITEM if name != "model") | columns
    given = {name: pl.col(name) if name in corpus.games else pl.lit(None) for name in wanted}
    games = corpus.games.select("game_id", **{n: pl.coalesce(given[n], pl.lit(wanted[n])) for n in wanted})
    players = corpus.players.select("game_id", "player", "model")
    trials = trials.drop("ends_chain").join(players, on=["game_id", "player"], maintain_order="left")
    return trials.join(games, on="game_id", maintain_order="left")
