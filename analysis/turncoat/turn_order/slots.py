"""Each player's place in three orders, and what became of them."""

import polars as pl

from turncoat.annotate.stances import in_scope, readable
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted, worked_out_once
from turncoat.corpus.pooling import analysable, with_game
from turncoat.features.ballots import QUESTION, decided_votes
from turncoat.features.living import lifetimes
from turncoat.features.open_play import open_edges
from turncoat.features.speaking_order import first_day_order, turns_passed

PREDICTORS = ("seat", "speaking_slot", "voting_slot")
GIVEN_SPOKEN = "accused_given_spoken"
OUTCOMES = ("accused", GIVEN_SPOKEN, "eliminated_first", "followed", "won")
# Pairs grow as the square of the speakers.
MOST_SPEAKERS = 20
_PLAYER = ["game_id", "player"]


@by_partition_sorted
@worked_out_once
def turn_slots(corpus: Corpus) -> pl.DataFrame:
    """One row for each player: what :func:`order_effects` makes its :func:`cases` of. Forks are left out.

    Only the first day and the first ballot count, since later orders depend on who has survived.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``player``, ``role``, ``team``, ``model`` and ``absent_at_first`` (no move in the first round).
        From 1: ``seat``, ``speaking_slot`` (by first message, with its ``ref``), ``voting_slot`` (null if votes were
        unseen) and ``leader_slot`` (seats from the first leader). ``accused``: the share of the first day's other
        speakers who accuse the player in it. ``eliminated_first``: the first whom the table put out. ``followed``:
        in the first ballot, the next voter saw the player's vote and voted the same; null if either was voted on.
        ``won``.
    """
    games = analysable(corpus)
    speakers = first_day_order(games)
    votes = decided_votes(games)
    first = votes.filter(pl.col("seq").min().over(QUESTION) == pl.col("seq").min().over("game_id"))
    # Nobody votes against themselves, so whoever draws votes breaks the run, copied or not. Leaving out the loser
    # alone is not enough: the runner-up does the same.
    voted_on = first.select("game_id", voter=pl.when(form="player").then("option").otherwise("about"), free=False)
    first = first.join(voted_on.unique(), on=["game_id", "voter"], how="left", maintain_order="left")
    both_free = pl.col("free").is_null() & pl.col("free").shift().is_null()
    same = pl.when(~pl.col("blind") & both_free).then(pl.col("option") == pl.col("option").shift())
    voters = first.unique(["game_id", "voter"], keep="first", maintain_order=True).select(
        "game_id",
        player="voter",
        voting_slot=pl.when((~pl.col("blind")).any().over("game_id")).then(pl.col("seq").rank().over("game_id")),
        # Counting all later voters would favour the last, whose few successors are all neighbours.
        followed=same.shift(-1).over("game_id"),
    )
    out = pl.when(pl.col("cause").is_in(["vote", "execution"])).then("died_seq")
    first_out = out.min().over("game_id")
    leaders = games.proposals.filter(kind="party").group_by("game_id").agg(leader=pl.col("proposer").first())
    seat = pl.col("seat").rank("dense").over("game_id").cast(pl.Int64)
    leaders_seat = pl.col("place").filter(pl.col("player") == pl.col("leader")).first().over("game_id")
    table = (
        lifetimes(games)
        .with_columns(place=seat)
        .join(leaders, on="game_id", how="left")
        .join(games.games.select("game_id", "winner"), on="game_id")
        .join(_in_the_first_round(games), on=_PLAYER, how="left")
        .join(speakers, on=_PLAYER, how="left")
        .join(voters, on=_PLAYER, how="left")
        .join(_accused(corpus), on=_PLAYER, how="left")
        .sort("game_id", "seat")
        .select(
            *(*_PLAYER, "role", "team", "model"),
            pl.col("opens").is_null().alias("absent_at_first"),
            seat,
            pl.col("speaking_slot", "voting_slot").cast(pl.Int64),
            ((pl.col("place") - leaders_seat) % pl.len().over("game_id") + 1).alias("leader_slot"),
            *("ref", "accused"),
            pl.when(first_out.is_not_null()).then(out.eq_missing(first_out)).alias("eliminated_first"),
            "followed",
            won=pl.col("team") == pl.col("winner"),
        )
    )
    return with_game(table, games)


def _in_the_first_round(games: Corpus) -> pl.DataFrame:
    moves = ((games.utterances, "speaker"), (turns_passed(games), "speaker"), (games.votes, "voter"))
    rows = pl.concat(table.select("game_id", "round", player=name) for table, name in moves)
    return rows.filter(pl.col("round") == pl.col("round").min().over("game_id")).select(*_PLAYER, opens=True).unique()


@by_partition_sorted
def speaker_pairs(corpus: Corpus) -> pl.DataFrame:
    """For each ``player`` and other ``speaker`` of the first day: had the player ``spoken``, and were they accused?"""
    speakers, accusations = _first_day(corpus)
    speakers = speakers.filter(pl.len().over("game_id") <= MOST_SPEAKERS)
    others = speakers.select("game_id", speaker="player", turn="speaking_slot")
    pairs = speakers.join(others, on="game_id").filter(pl.col("player") != pl.col("speaker"))
    pairs = pairs.join(accusations.with_columns(made=True), on=[*_PLAYER, "round", "speaker"], how="left")
    spoken, accused = pl.col("speaking_slot") < pl.col("turn"), pl.col("made").is_not_null()
    return pairs.sort("game_id", "speaking_slot", "turn").select(
        *_PLAYER, "speaker", spoken.alias("spoken"), accused.alias(GIVEN_SPOKEN)
    )


def _first_day(corpus: Corpus) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Its speakers, and who accuses whom in each round, where the talk can be read."""
    talking = readable(in_scope(analysable(corpus)))
    accusations = open_edges(talking, talk_only=True).filter(relation="accuse")
    return first_day_order(talking), accusations.select("game_id", "round", player="target", speaker="actor").unique()


def _accused(corpus: Corpus) -> pl.DataFrame:
    speakers, accusations = _first_day(corpus)
    accusers = accusations.group_by(*_PLAYER, "round").len("accusers")
    others = pl.len().over("game_id") - 1
    return speakers.join(accusers, on=[*_PLAYER, "round"], how="left").select(
        *_PLAYER, accused=pl.when(others > 0).then((pl.col("accusers").fill_null(0) / others).clip(0, 1))
    )
