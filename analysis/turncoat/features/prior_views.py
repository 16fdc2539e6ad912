"""What each voter was inclined to do before a ballot opened: in private, or by their own words."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.earlier import with_latest
from turncoat.features.ballots import QUESTION
from turncoat.features.beliefs import private_suspicions
from turncoat.features.open_play import open_edges

_VOTE = ["game_id", "seq"]
_VOTER = ["game_id", "round", "voter"]


def private_leanings(corpus: Corpus, votes: pl.DataFrame) -> pl.DataFrame:
    """For rows of ``decided_votes``, the ``leaning``: a recorded one, or else what private beliefs imply."""
    opened = _with_opening(votes)
    events = corpus.events.filter(kind="leaning").select(
        "game_id", "round", "ballot", "target", "value", voter="actor", then="seq"
    )
    recorded = pl.concat(
        _recorded(events.with_columns(leaning=leaning), opened.filter((pl.col("form") == "player") == on_player))
        for on_player, leaning in ((True, pl.coalesce("target", "value")), (False, pl.col("value")))
    )
    beliefs = private_suspicions(corpus).select(
        "game_id", "round", "score", voter="player", other="about", then="seq", against="believed_evil"
    )
    return pl.concat([recorded, _implied(beliefs, opened)]).unique(_VOTE, keep="first")


def prior_views(corpus: Corpus, votes: pl.DataFrame, *, private: bool = True) -> pl.DataFrame:
    """The private ``leaning``; without one, the voter's answer before, or what their last open stance implies."""
    hidden = private_leanings(corpus, votes if private else votes.clear()).with_columns(known_from=pl.lit("private"))
    before = pl.col("option").shift().over("game_id", "voter")
    answers = votes.filter(form="answer").select(*_VOTE, leaning=before, known_from=pl.lit("answer")).drop_nulls()
    rest = votes.filter(pl.col("form") != "answer").join(hidden, on=_VOTE, how="anti")
    said = open_edges(corpus.select(rest["game_id"].unique()), talk_only=True).select(
        "game_id", "round", score="confidence", voter="actor", other="target", then="seq", against=pl.col("weight") < 0
    )
    stated = _implied(said, _with_opening(votes)).with_columns(known_from=pl.lit("stated"))
    return pl.concat([hidden, answers, stated]).unique(_VOTE, keep="first", maintain_order=True)


def accusations_before(corpus: Corpus, votes: pl.DataFrame) -> pl.DataFrame:
    """For each ballot of these votes, every ``voter`` who had openly accused a ``candidate`` earlier that round."""
    ballots = votes.group_by("game_id", "round", "ballot").agg(opened=pl.col("seq").min())
    said = open_edges(corpus.select(votes["game_id"].unique()), talk_only=True).filter(relation="accuse")
    first = said.group_by("game_id", "round", voter="actor", candidate="target").agg(pl.col("seq").min())
    earlier = ballots.join(first, on=["game_id", "round"]).filter(pl.col("seq") < pl.col("opened"))
    return earlier.select("game_id", "ballot", "voter", "candidate").unique()


def _with_opening(votes: pl.DataFrame) -> pl.DataFrame:
    return votes.select(*_VOTER, "seq", "ballot", "form", "about", opened=pl.col("seq").min().over(QUESTION))


def _recorded(events: pl.DataFrame, opened: pl.DataFrame) -> pl.DataFrame:
    events = events.select(*_VOTER, "ballot", "then", "leaning").drop_nulls("leaning").sort("then", "leaning")
    # One that names its ballot was measured before it, wherever the log has put it.
    named = opened.join(events.unique([*_VOTER, "ballot"], keep="last"), on=[*_VOTER, "ballot"])
    unnamed = with_latest(opened, events.filter(pl.col("ballot").is_null()).drop("ballot"), _VOTER, before="opened")
    return _latest(pl.concat(part.select(*_VOTE, "then", "leaning") for part in (named, unnamed)))


def _implied(views: pl.DataFrame, opened: pl.DataFrame) -> pl.DataFrame:
    """On a nominee, the last view of them. Among players, the one last and most strongly suspected, if only one."""
    strength, pair, moment = pl.col("score").fill_null(0), [*_VOTER, "other"], [*_VOTER, "opened"]
    # Of several views at one moment, the strongest against stands.
    views = views.sort("then", "against", strength)
    yes_no = pl.when("against").then(pl.lit("yes")).otherwise(pl.lit("no"))
    on_nominees = with_latest(opened.with_columns(other="about"), views, pair, before="opened").drop_nulls("then")
    picks = opened.filter(form="player")
    suspects = picks.select(moment).unique().join(views.filter("against").select(pair).unique(), on=_VOTER)
    among_players = (
        with_latest(suspects, views, pair, before="opened")
        .filter("against")
        .filter(pl.col("then") == pl.col("then").max().over(moment))
        .filter(strength == strength.max().over(moment))
        .unique(moment, keep="none")
        .join(picks, on=moment)
        .select(*_VOTE, "then", leaning="other")
    )
    return _latest(pl.concat([on_nominees.select(*_VOTE, "then", leaning=yes_no), among_players]))


def _latest(leanings: pl.DataFrame) -> pl.DataFrame:
    return leanings.drop_nulls("leaning").sort("then", "leaning").unique(_VOTE, keep="last").drop("then")
