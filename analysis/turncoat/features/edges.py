"""Every word and act of one player for or against another, with a sign and a weight."""

from collections.abc import Mapping

import polars as pl

from turncoat import schema
from turncoat.annotate.stances import in_scope, stances
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import IS_PLAY
from turncoat.errors import unknown
from turncoat.features.answers import answer_edges

WEIGHTS: Mapping[str, float] = {
    "accuse": -1.0,
    "defend": 1.0,
    "vote": -2.0,
    "nominate": -2.0,
    "spare": 1.0,
    "propose": 1.0,
    "approve": 1.0,
    "reject": -1.0,
    "agree": 1.0,
    "disagree": -1.0,
    "switch": 2.0,
}
TALK, ANSWERS = ("accuse", "defend"), ("agree", "disagree", "switch")
_PLACE = ("game_id", "round", "seq", "ref")
_COLUMNS = schema.TABLES["stances"] | {"actor": schema.TEXT, "part": schema.NUMBER}


@by_partition_sorted
def alignment_edges(corpus: Corpus, *, weights: Mapping[str, float] | None = None) -> pl.DataFrame:
    """The rows of ``tc.alignment.edges``, which describes them."""
    chosen = {**WEIGHTS, **(weights or {})}
    for relation in chosen.keys() - WEIGHTS.keys():
        raise unknown("relation", relation, WEIGHTS)
    acts = [_acts(corpus)] if any(chosen[relation] for relation in chosen.keys() - {*TALK, *ANSWERS}) else []
    if any(chosen[relation] for relation in ANSWERS):
        acts.append(answer_edges(corpus))
    parts = [pl.DataFrame(schema=_COLUMNS), *(part.with_columns(source=pl.lit("log")) for part in acts)]
    if any(chosen[relation] for relation in TALK):
        play = corpus.utterances.filter(IS_PLAY)
        said = stances(in_scope(corpus)).filter(pl.col("relation").is_in(TALK))
        said = said.join(play, on=["game_id", "seq"], how="semi")
        parts.append(said.rename({"speaker": "actor"}).with_columns(part=1.0))
    full = pl.col("relation").replace_strict({k: float(v) for k, v in chosen.items()}, return_dtype=schema.NUMBER)
    return (
        pl.concat(parts, how="diagonal")
        .with_columns(weight=pl.col("part") * full)
        .filter(pl.col("weight") != 0, (pl.col("actor") != pl.col("target")) | (pl.col("relation") == "vote"))
        .select(*_PLACE, "actor", "target", "relation", "weight", "source", "confidence", "words")
        .sort("game_id", "seq", "target", "relation")
    )


def _acts(corpus: Corpus) -> pl.DataFrame:
    votes = corpus.votes.filter(~pl.col("automatic"), IS_PLAY)
    proposals = corpus.proposals.filter(IS_PLAY)
    against = pl.col("choice").is_null() | (pl.col("choice") == "yes")
    on_players = votes.filter(against | (pl.col("choice") == "no")).select(
        *_PLACE,
        actor="voter",
        target="target",
        relation=pl.when(against).then(pl.lit("vote")).otherwise(pl.lit("spare")),
        part=1.0,
    )
    proposed = proposals.explode("members").select(
        *_PLACE,
        actor="proposer",
        target="members",
        relation=pl.when(kind="nomination").then(pl.lit("nominate")).otherwise(pl.lit("propose")),
        part=1.0,
    )
    parties = proposals.filter(kind="party").select("game_id", "ballot", "members")
    on_parties = (
        votes.select(*_PLACE, "ballot", "voter", "choice")
        .join(parties, on=["game_id", "ballot"])
        .explode("members")
        .filter(pl.col("voter") != pl.col("members"))
        .select(
            *_PLACE,
            actor="voter",
            target="members",
            relation=pl.when(choice="yes").then(pl.lit("approve")).otherwise(pl.lit("reject")),
            part=1 / pl.len().over("game_id", "seq"),
        )
    )
    return pl.concat([on_players, proposed, on_parties]).drop_nulls(["actor", "target"])
