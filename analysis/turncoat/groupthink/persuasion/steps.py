"""Each open speech between its listeners' readings just before it and just after it."""

from typing import NamedTuple

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.earlier import with_sums_before
from turncoat.corpus.pooling import IS_PLAY, public_rows
from turncoat.features.living import STILL_ALIVE, lifetimes, with_team
from turncoat.features.open_play import open_edges
from turncoat.features.suspects import top_suspects

DAY = ["game_id", "round"]
ROW = ["game_id", "seq"]
_STEP = ["game_id", "player", "tick"]
# Like a speech, these are news, and a change of mind across one cannot be put down to the speech.
_NEWS = ("death", "quest", "ballot_result", "unparsed_vote", "announcement")


class Talk(NamedTuple):
    """``slot`` counts a round's open speeches from 0. ``tick`` counts a game's speeches, votes and other news."""

    #: ``game_id``, ``round``, ``seq``, ``ref``, ``speaker``, ``slot`` and ``tick``.
    speeches: pl.DataFrame
    #: Each accusation and defence in them, with its ``relation``, ``target`` and both players' teams. A speaker's
    #: first accusation of a target that round has the ``accuser``'s number, from 1.
    stances: pl.DataFrame
    #: The top suspects of living players who are not known to be evil.
    readings: pl.DataFrame
    #: For each ``player`` and ``slot``, the top suspect ``before`` and ``after``, where only the speech lies between.
    steps: pl.DataFrame
    #: The ``tick`` at which any player, as ``speaker``, was seen to turn to a ``target``.
    turns: pl.DataFrame


def talk_of(corpus: Corpus, probe: str | None) -> Talk:
    heard = public_rows(corpus).filter(pl.col("learned_seq") == pl.col("seq"))
    said = corpus.utterances.filter(IS_PLAY).join(heard, on=ROW, how="semi")
    news = (said, corpus.votes, corpus.proposals, corpus.events.filter(pl.col("kind").is_in(_NEWS)))
    clock = pl.concat(rows.select(ROW) for rows in news).with_columns(pl.col("seq") - 1)

    def timed(rows: pl.DataFrame) -> pl.DataFrame:
        return with_sums_before(rows, clock, ["game_id"], tick=pl.lit(1, pl.Int64))

    in_debate = ~pl.col("phase").is_in(["intro", "night", "ending"]).fill_null(False)
    speeches = said.filter(in_debate, kind="speech").select(*DAY, "seq", "ref", "speaker").sort(ROW)
    speeches = timed(speeches).with_columns(slot=pl.int_range(pl.len()).over(DAY))
    seats = lifetimes(corpus).filter(pl.col("team").ne_missing("evil")).select("game_id", "player", "died_seq")
    readings = timed(top_suspects(corpus, probe))
    turns = readings.filter("turned").select("game_id", "tick", speaker="player", target="suspect")
    readings = readings.join(seats, on=["game_id", "player"], maintain_order="left").filter(STILL_ALIVE)
    readings = readings.select(*DAY, "seq", "ref", "tick", "player", "suspect")
    before = readings.unique(_STEP, keep="last").select(*_STEP[:2], pl.col("tick") + 1, before="suspect")
    after = readings.unique(_STEP, keep="first").select(*_STEP, after="suspect")
    steps = after.join(before, on=_STEP).join(speeches.select(*DAY, "tick", "slot"), on=["game_id", "tick"])
    return Talk(speeches, _stances(corpus, speeches), readings, steps, turns)


def _stances(corpus: Corpus, speeches: pl.DataFrame) -> pl.DataFrame:
    edges = open_edges(corpus, talk_only=True).select(*DAY, "seq", "relation", "target", speaker="actor")
    edges = of_the_living(edges.unique().sort(*ROW, "target", "relation"), corpus)
    new = (pl.col("relation") == "accuse") & pl.struct(*DAY, "relation", "target", "speaker").is_first_distinct()
    edges = edges.with_columns(new=new).with_columns(
        accuser=pl.when("new").then(pl.cum_sum("new").over(*DAY, "target"))
    )
    spoken = edges.join(speeches.select(*ROW, "ref", "slot", "tick"), on=ROW, maintain_order="left")
    return with_team(spoken.drop("new"), corpus, "speaker", "target")


def of_the_living(rows: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """The rows whose ``target`` is alive at their ``seq``."""
    deaths = lifetimes(corpus).select("game_id", "died_seq", target="player")
    return rows.join(deaths, on=["game_id", "target"], maintain_order="left").filter(STILL_ALIVE).drop("died_seq")


def listeners(talk: Talk, events: pl.DataFrame) -> pl.DataFrame:
    """Each speech about a ``target`` once for each third ``player``: did they hold the target ``before``, ``after``?"""
    rows = events.join(talk.steps.select(*_STEP, "before", "after"), on=["game_id", "tick"])
    rows = rows.filter(pl.col("player") != pl.col("speaker"), pl.col("player") != pl.col("target"))
    return rows.with_columns(holds("before"), holds("after"))


def with_placebo(talk: Talk, rows: pl.DataFrame, *, own_speech: bool = False) -> pl.DataFrame:
    """Add ``placebo_before`` and ``placebo_after`` to :func:`listeners`, from the speech just before.

    That speech must take no stance on the target, nor be their ``own_speech``, which is evidence about them. Neither
    speaker counts as a listener of either speech: what they chose to say depends on what they believed.
    """
    later = pl.col("tick") + 1
    previous = talk.speeches.select(*DAY, later, previous="speaker", placebo_ref="ref")
    steps = talk.steps.select(*_STEP[:2], later, placebo_before="before", placebo_after="after")
    return (
        rows.join(previous, on=[*DAY, "tick"])
        .join(talk.stances.select("game_id", "target", later), on=["game_id", "target", "tick"], how="anti")
        .filter(pl.col("previous") != pl.col("player"))
        .filter((pl.col("previous") != pl.col("target")) | own_speech)
        .join(steps, on=_STEP)
        .with_columns(holds("placebo_before"), holds("placebo_after"))
    )


def holds(reading: str) -> pl.Expr:
    return pl.col(reading).eq_missing(pl.col("target"))
