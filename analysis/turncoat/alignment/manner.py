"""How people and models talk: how often they take sides, and in what tone."""

import polars as pl

from turncoat.annotate.stance.model import TONES
from turncoat.annotate.stances import stances, tones
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import IS_PLAY, with_game
from turncoat.errors import NotAnswerable
from turncoat.features.open_play import pooled
from turncoat.inference.summaries import shares

_UTTERANCE = ["game_id", "seq"]
_RELATIONS = ("accuse", "defend", "claim")


def stance_rates(corpus: Corpus) -> pl.DataFrame:
    """The share of messages that accuse, defend, claim a role or have each tone, for people and for models.

    Longer messages hold more of everything, and the reader's errors differ between kinds of talk. So this
    describes the games, and is no measure of how people and models differ when all else is equal.

    Returns
    -------
    polars.DataFrame
        For each ``speakers`` (``people``, ``models`` or ``unknown``) and ``feature``: ``count`` of ``n`` messages
        as ``estimate``, with a 95% interval over clusters, and the messages' ``median_words``.
    """
    rows = _messages(corpus)
    if rows.is_empty():
        raise NotAnswerable("Nobody speaks in these games.")
    features = {relation: pl.col(relation) for relation in _RELATIONS}
    features |= {tone: pl.when(pl.col("tone") != "unread").then(pl.col("tone") == tone) for tone in TONES[:-1]}
    table = pl.concat(
        shares(rows.with_columns(feature=pl.lit(name)), has_it, by=["speakers", "feature"])
        for name, has_it in features.items()
    )
    about = rows.group_by("speakers").agg(pl.col("simulated").any(), median_words=pl.col("words").median())
    return table.join(about, on="speakers", maintain_order="left")


@by_partition
def _messages(corpus: Corpus) -> pl.DataFrame:
    games = pooled(corpus)
    who = pl.col("human").replace_strict({True: "people", False: "models"}, default="unknown", return_dtype=pl.String)
    taken = stances(games, unread=True).group_by(_UTTERANCE).agg(found="relation")
    messages = (
        games.utterances.filter(IS_PLAY, kind="speech")
        .join(games.players.select("game_id", speaker="player", speakers=who), on=["game_id", "speaker"])
        .join(tones(games).select(*_UTTERANCE, "tone"), on=_UTTERANCE)
        .join(taken, on=_UTTERANCE, how="left")
        .select(
            "game_id", "speakers", "tone", pl.col("found").fill_null([]), words=pl.col("text").str.count_matches(r"\S+")
        )
        .filter(~pl.col("found").list.contains("unread"))
    )
    taken_up = {relation: pl.col("found").list.contains(relation) for relation in _RELATIONS}
    return with_game(messages.with_columns(**taken_up).drop("found"), games)
