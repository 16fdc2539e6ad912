"""Votes and their public reasons, set against the voter's private reasoning and beliefs."""

import polars as pl

from turncoat.annotate.private_stances import private_stances, vote_thoughts
from turncoat.annotate.stances import stances
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import analysable
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.beliefs import private_suspicions
from turncoat.features.declaration import study
from turncoat.features.edges import TALK
from turncoat.features.living import with_team
from turncoat.features.tallies import following
from turncoat.inference.measures import Rate

_VOTE = ["game_id", "seq"]
_GAPS = ("reason_opposes_reasoning", "crowd_cited_only_in_private", "vote_opposes_belief")
_CROWD = (
    r"(?i)\b(?:consensus|bandwagon|momentum|blend(?:ing)? in|go(?:ing)? along|stand(?:ing)? out|"
    r"(?:with|follow(?:ing)?|against) the (?:majority|group|crowd|town|others)|everyone else|"
    r"(?:others|players) (?:have )?(?:already )?voted)\b"
)


@by_partition_sorted
def private_gaps(corpus: Corpus) -> pl.DataFrame:
    """Each vote on a player, and where it departs from the voter's own mind. See :func:`preference_falsification`.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``seq``, ``ref``, ``voter``, ``team``, ``subject``, ``with_lead``, and a column for each gap, which
        is null where the games do not record both of its halves.
    """
    games = analysable(corpus)
    subject = pl.when(form="player").then("option").otherwise("about")
    votes = following(games).filter(pl.col("form") != "answer", subject != "").with_columns(subject=subject)
    thoughts = vote_thoughts(games).join(votes, on=_VOTE, how="semi").select(*_VOTE, thought="text")
    thinking = games.select(thoughts["game_id"].unique())
    reasons = thinking.utterances.filter(kind="vote_reason").select("game_id", "ref", voter="speaker", reason="text")

    def on_subject(found: pl.DataFrame, name: str) -> pl.DataFrame:
        taken = found.filter(pl.col("relation").is_in(TALK))
        return taken.select("game_id", "ref", pl.col("relation").alias(name), voter="speaker", subject="target")

    spoken = ["game_id", "ref", "voter", "subject"]
    beliefs = private_suspicions(games).select(
        "game_id", "round", "seq", "believed_evil", voter="player", subject="about"
    )
    rows = (
        with_team(votes, games, "voter")
        .join(thoughts, on=_VOTE, how="left")
        .join(reasons, on=spoken[:3], how="left")
        .join(on_subject(stances(thinking, unread=True), "said"), on=spoken, how="left")
        .join(on_subject(private_stances(thinking), "meant"), on=spoken, how="left")
        .sort("seq")
        .join_asof(
            beliefs.sort("seq", "believed_evil"),
            on="seq",
            by=["game_id", "round", "voter", "subject"],
            allow_exact_matches=False,
            check_sortedness=False,
        )
    )
    against = (pl.col("form") == "player") | (pl.col("option") == "yes")
    in_private, in_public = (pl.col(text).str.contains(_CROWD) for text in ("thought", "reason"))
    return rows.sort(_VOTE).select(
        *(*_VOTE, "ref", "voter", "subject", "cluster", "simulated"),
        team="voter_team",
        with_lead=pl.col("option") == pl.col("leader"),
        reason_opposes_reasoning=pl.col("said") != pl.col("meant"),
        crowd_cited_only_in_private=pl.when(in_private.is_not_null() & in_public.is_not_null()).then(
            in_private & ~in_public
        ),
        vote_opposes_belief=against != pl.col("believed_evil"),
    )


def _gaps(corpus: Corpus) -> Rate:
    votes = private_gaps(corpus).drop_nulls("with_lead").with_columns(pl.col("team").fill_null("unknown"))
    votes = votes.drop("seq").rename({"voter": "player"})
    rows = pl.concat(votes.drop_nulls(gap).select(pl.exclude(_GAPS), gap=pl.lit(gap), value=gap) for gap in _GAPS)
    if rows.is_empty():
        raise NotAnswerable("No vote on a player has both an earlier lead and private reasoning or a belief behind it.")
    return Rate(rows, "value", by=["gap", "team", "with_lead"], who=["team"])


@study(
    question="Do voters who go with the lead say and do other than they think?",
    needs=[
        needs.rows_in(
            "reasoning", "beliefs", reason="These games record neither private reasoning nor private beliefs."
        )
    ],
    cases=_gaps,
)
def preference_falsification(corpus: Corpus) -> pl.DataFrame:
    """Do those who go with the running lead depart from their own mind more than those who go against it?

    Each rate is :math:`k / n`, where n votes on a player have both halves of a gap on record, and k show it.

    - ``reason_opposes_reasoning``: the public reason accuses the one voted on and the private reasoning defends
      them, or the reverse. Both are read by the offline reader, whose errors alone give some such gaps.
    - ``crowd_cited_only_in_private``: the reasoning speaks of the majority, of blending in or of standing out,
      and the reason does not. This is a list of keywords.
    - ``vote_opposes_belief``: the vote goes against the voter's last private belief about the one voted on.

    Returns
    -------
    polars.DataFrame
        For each ``gap``, voter's ``team`` and ``with_lead``: ``count`` of ``n`` votes as ``estimate``, with a 95%
        interval over clusters. The votes against the lead are the baseline. Evil players have cause to dissemble.

    See Also
    --------
    conformity : whether they give up their view for the lead.

    References
    ----------
    .. [1] Kuran (1995). Private Truths, Public Lies: The Social Consequences of Preference Falsification. Harvard
       University Press.

    Examples
    --------
    Here every voter privately takes their target for a villager.

    >>> import turncoat as tc
    >>> games = tc.simulate_games(3)
    >>> beliefs = games.votes.select("game_id", "round", "ref", pl.col("seq") - 1, player="voter", about="target")
    >>> tables = {name: getattr(games, name) for name in ("games", "players", "ballots", "votes")}
    >>> beliefs = beliefs.with_columns(kind=pl.lit("role"), value=pl.lit("villager"), score=1.0)
    >>> corpus = tc.Corpus(tables | {"beliefs": beliefs})
    >>> tc.groupthink.preference_falsification(corpus).select("gap", "estimate").row(0)
    ('vote_opposes_belief', 1.0)
    """
    return _gaps(corpus).results().sort(pl.col("gap").cast(pl.Enum(_GAPS)), maintain_order=True)
