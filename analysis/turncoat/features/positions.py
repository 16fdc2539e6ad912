"""Every open position that a player takes on a question, in talk or in a vote: what cascades are made of."""

import polars as pl

from turncoat import schema
from turncoat.annotate.stances import readable
from turncoat.corpus.bundle import Corpus
from turncoat.features.ballots import QUESTION, decided_votes, is_revised_answer, is_unheard
from turncoat.features.living import living_at
from turncoat.features.open_play import open_edges
from turncoat.features.prior_views import prior_views

# An occasion is one question before the group. Each player may change their `option` on it.
OCCASION = ("game_id", "channel", "occasion")
_COLUMNS = (*OCCASION, "round", "seq", "ref", "player", "form", "about", "option", "before", "eligible")


def positions(corpus: Corpus) -> pl.DataFrame:
    """``before`` is the option that the player had openly held before the occasion, if any."""
    games = corpus.filter(~pl.col("excluded"))
    parts = [_in_talk(readable(games)), _in_votes(games)]
    return pl.concat(part.select(_COLUMNS).cast({"eligible": schema.INTEGER}) for part in parts).sort("game_id", "seq")


def _in_talk(games: Corpus) -> pl.DataFrame:
    # A vote's reason says the vote again, and would count its episode twice.
    reasons = games.utterances.filter(kind="vote_reason").select("game_id", "seq")
    edges = open_edges(games, talk_only=True).rename({"actor": "player", "target": "about", "relation": "option"})
    edges = edges.with_columns(before=pl.col("option").shift().over("game_id", "player", "about"))
    edges = edges.join(reasons, on=["game_id", "seq"], how="anti", maintain_order="left")
    key = ["game_id", "round"]
    living = living_at(edges.group_by(key).agg(pl.col("seq").min()), games)
    table = pl.concat([living.select(*key, "player"), edges.select(*key, "player")]).unique()
    subjects = table.select(*key, about="player", own=1)
    rows = edges.join(table.group_by(key).len("present"), on=key).join(subjects, on=[*key, "about"], how="left")
    return rows.with_columns(
        channel=pl.lit("talk"),
        occasion=pl.format("{} {}", "round", "about"),
        form=pl.lit("stance"),
        eligible=pl.col("present") - pl.col("own").fill_null(0),
    )


def _in_votes(games: Corpus) -> pl.DataFrame:
    votes = decided_votes(games).with_columns(revised=is_revised_answer())
    # Votes that nobody saw have no order, and so no starter and no followers.
    votes = votes.filter(pl.col("revised") | (~pl.col("blind")).any().over(QUESTION), ~is_unheard(games, votes))
    stated = prior_views(games, votes, private=False).select("game_id", "seq", before="leaning")
    return (
        votes.join(stated, on=["game_id", "seq"], how="left")
        .rename({"voter": "player"})
        .with_columns(
            channel=pl.lit("vote"),
            occasion=pl.when("revised").then(pl.lit("answers")).otherwise(pl.format("{} {}", "ballot", "about")),
        )
        .with_columns(eligible=pl.col("player").n_unique().over(OCCASION))
    )
