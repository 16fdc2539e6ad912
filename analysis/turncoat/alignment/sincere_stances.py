"""Open stances beside the speakers' private beliefs."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import with_game
from turncoat.errors import NotAnswerable
from turncoat.features.beliefs import private_suspicions
from turncoat.features.living import with_team
from turncoat.features.open_play import open_edges, pooled
from turncoat.inference.summaries import excess, verdict


def stances_against_beliefs(corpus: Corpus) -> pl.DataFrame:
    """Do players accuse those whom they privately take for evil, and defend the others?

    Each open stance is matched to the speaker's belief about its target that is nearest to it in the same round.
    Beliefs that name no side are left out. For MafiaScope's, load it with ``probes=True``.

    Returns
    -------
    polars.DataFrame
        For each speaker's ``team`` and ``relation``: the share of targets privately believed evil as ``observed``;
        as ``baseline``, that share among all whom the speaker judged at that moment; and their difference as
        ``estimate``, with a 95% interval over clusters, ``p_value`` and ``verdict``.
    """
    if not corpus._height("beliefs"):
        raise NotAnswerable("These games record no private beliefs.")
    matched = _matched(corpus)
    if matched.is_empty():
        raise NotAnswerable("No stance has a private belief about its target in the same round.")
    table = excess(matched, pl.col("believed_evil"), pl.col("usual"), by=["team", "relation"])
    return table.with_columns(verdict=verdict(pl.col("p_value")))


@by_partition
def _matched(corpus: Corpus) -> pl.DataFrame:
    games = pooled(corpus.select(corpus.beliefs["game_id"].unique()))
    pair = ["game_id", "round", "actor", "target"]
    beliefs = private_suspicions(games).select(
        *pair[:2],
        "believed_evil",
        actor="player",
        target="about",
        then="seq",
        usual=pl.col("believed_evil").mean().over("game_id", "seq", "player"),
    )
    beliefs = beliefs.sort("then", "believed_evil").unique([*pair, "then"], keep="first", maintain_order=True)
    said = with_team(open_edges(games, talk_only=True), games, "actor").sort("seq", maintain_order=True)
    either_side = (
        said.join_asof(beliefs, left_on="seq", right_on="then", by=pair, strategy=side, check_sortedness=False)
        for side in ("backward", "forward")
    )
    matched = (
        pl.concat(either_side)
        .drop_nulls("then")
        .sort((pl.col("then") - pl.col("seq")).abs(), "then", "believed_evil")
        .unique([*pair, "seq"], keep="first")
        .rename({"actor_team": "team"})
        .drop_nulls("team")
    )
    return with_game(matched.select("game_id", "team", "relation", "believed_evil", "usual"), games)
