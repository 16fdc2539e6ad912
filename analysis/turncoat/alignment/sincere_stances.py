"""Open stances beside the speakers' private beliefs."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.beliefs import private_suspicions
from turncoat.features.declaration import study
from turncoat.features.living import STILL_ALIVE, lifetimes, with_team
from turncoat.features.open_play import open_edges, pooled
from turncoat.inference.measures import Excess, Measure

_INFORMED = "Evil players may know their partners, and list them as evil. What they record is then no suspicion."


def _table(matched: Measure) -> pl.DataFrame:
    obstacle = pl.when(team="evil").then(pl.lit(_INFORMED))
    return matched.results(in_family=False, obstacle=obstacle, measures="The excess of targets believed evil")


@study(
    question="Do players accuse those whom they privately suspect?",
    needs=[needs.beliefs],
    title="stances against beliefs",
    table=_table,
)
def sincerity(corpus: Corpus) -> Excess:
    """Do good players accuse those whom they privately take for evil, and defend the others?

    Each open stance is matched to the beliefs that its speaker recorded nearest to it in the same round, if they cover
    its target. Beliefs that name no side are left out, and so are those about the dead, who are mostly thought good
    and seldom accused. Evil speakers' rows are ``not identified``: they list their own partners as evil.
    For MafiaScope's, load it with ``probes=True``.

    Returns
    -------
    polars.DataFrame
        For each speaker's ``team`` and ``relation``: the share of targets privately believed evil as ``observed``;
        as ``baseline``, that share among all whom the speaker judged at that moment; and their difference as
        ``estimate``, with a 95% interval over clusters and the other result columns. The tests are not corrected
        for their number, and a real difference is an ``association``.

    See Also
    --------
    stances : the open side.
    cases : each stance, with the ``belief_ref`` that it was matched to.

    References
    ----------
    .. [1] Crawford and Sobel (1982). Strategic information transmission. Econometrica 50(6).

    Examples
    --------
    Ann accuses Bo, who is the one of two others whom she takes for Mafia:

    >>> import turncoat as tc
    >>> rows = {"speaker": ["Ann", "Bo", "Cy"], "text": ["I suspect Bo.", "Hi", "Hi"], "team": ["good", "evil", "good"]}
    >>> game = tc.load(pl.DataFrame(rows | {"game": "g", "round": 1}))
    >>> held = {"about": ["Bo", "Cy"], "value": ["mafia", "villager"], "player": "Ann", "kind": "role", "score": 1.0}
    >>> beliefs = pl.DataFrame(held | {"game_id": "g", "round": 1, "seq": 0, "ref": "notes"}).cast({pl.Int32: int})
    >>> tables = {name: getattr(game, name) for name in ("games", "players", "utterances", "audiences")}
    >>> table = tc.alignment.sincerity(tc.Corpus(tables | {"beliefs": beliefs}))
    >>> table.select("relation", "observed", "baseline", "estimate").rows()
    [('accuse', 1.0, 0.5, 0.5)]
    """
    games = pooled(corpus.select(corpus.beliefs["game_id"].unique()))
    speaker = ["game_id", "round", "actor"]
    deaths = lifetimes(games).select("game_id", "died_seq", about="player")
    beliefs = (
        private_suspicions(games)
        .join(deaths, on=["game_id", "about"], maintain_order="left")
        .filter(STILL_ALIVE)
        .select(*speaker[:2], "believed_evil", actor="player", target="about", then="seq", belief_ref="ref")
        .unique([*speaker, "then", "target"], keep="last", maintain_order=True)
        .with_columns(usual=pl.col("believed_evil").mean().over(*speaker, "then"))
    )
    # The moment is chosen without regard to the target, or a short list of suspects would claim the hits alone.
    moments = beliefs.select(*speaker, "then").unique().sort("then")
    said = with_team(open_edges(games, talk_only=True), games, "actor").sort("seq", maintain_order=True)
    either_side = (
        said.join_asof(moments, left_on="seq", right_on="then", by=speaker, strategy=side, check_sortedness=False)
        for side in ("backward", "forward")
    )
    matched = (
        pl.concat(either_side)
        .drop_nulls("then")
        .sort((pl.col("then") - pl.col("seq")).abs(), "then", "relation")
        .unique([*speaker, "target", "seq"], keep="first")
        .join(beliefs, on=[*speaker, "then", "target"])
        .rename({"actor_team": "team"})
        .drop_nulls("team")
    )
    if matched.is_empty():
        raise NotAnswerable("No stance has a private belief about its target in the same round.")
    rows = matched.sort("game_id", "seq", "target").rename(
        {"actor": "player", "believed_evil": "value", "usual": "baseline"}
    )
    rows = rows.select(
        "game_id", "player", "ref", "team", "relation", "round", "target", "belief_ref", "value", "baseline"
    )
    return Excess(rows, "value", baseline="baseline", by=["team", "relation"], who=["team"])
