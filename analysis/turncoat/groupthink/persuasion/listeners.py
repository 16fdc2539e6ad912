"""The cases of ``belief_shifts``: a listener at a speech, or a voter at a ballot, for each design."""

from collections.abc import Iterable, Iterator

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.earlier import with_latest, with_sums_before
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import with_game
from turncoat.features.ballots import QUESTION, decided_votes
from turncoat.features.living import with_living
from turncoat.features.open_play import pooled
from turncoat.features.tallies import following
from turncoat.groupthink.persuasion.designs import DESIGNS, FIRST, UNPRESSED
from turncoat.groupthink.persuasion.steps import DAY, ROW, Talk, holds, listeners, of_the_living, talk_of, with_placebo

Found = Iterator[tuple[str, pl.DataFrame]]
_COLUMNS = {
    **dict.fromkeys(("game_id", "player", "ref", "design"), schema.TEXT),
    **dict.fromkeys(("round", "seq"), schema.INTEGER),
    **dict.fromkeys(("speaker", "target", "placebo_ref"), schema.TEXT),
    **dict.fromkeys(("exposed", "hit"), schema.BOOLEAN),
    "chance": schema.NUMBER,
}
_PAIR = [*DAY, "player", "target"]


@by_partition_sorted
def listener_cases(corpus: Corpus, probe: str | None = None) -> pl.DataFrame:
    """In a design that compares, ``exposed`` is false at the placebo, or for a listener who did not turn."""
    games = pooled(corpus.select(corpus.beliefs["game_id"].unique()))
    talk = talk_of(games, probe)
    heard = listeners(talk, talk.stances.drop_nulls("accuser"))
    paired = with_placebo(talk, heard)
    open_to_it = heard.filter(~pl.col("before"))
    at_first = open_to_it.filter(accuser=1).with_columns(exposed="after")
    found = [
        *_accusations(talk, paired),
        ("wider placebo", _arms(with_placebo(talk, heard.filter(accuser=1), own_speech=True), holding=False)),
        *_without_placebo(open_to_it.with_columns(hit="after")),
        *_defences(talk, games),
        *_course(talk, paired.filter(accuser=1)),
        *_duration(talk, at_first, games),
        *_actions(talk, at_first, games),
        *_followers(talk, games),
        ("suspect had been accused", _agreement(talk, games)),
    ]
    return _as_cases(found, games)


def placebo_cases(games: Corpus) -> pl.DataFrame:
    """Only the designs that have a placebo, which is all that a calibration needs."""
    talk = talk_of(games, None)
    paired = with_placebo(talk, listeners(talk, talk.stances.drop_nulls("accuser")))
    return _as_cases([*_accusations(talk, paired), *_defences(talk, games)], games)


def _as_cases(found: Iterable[tuple[str, pl.DataFrame]], games: Corpus) -> pl.DataFrame:
    parts = (rows.select(name for name in _COLUMNS if name in rows).with_columns(design=pl.lit(d)) for d, rows in found)
    cases = pl.concat([pl.DataFrame(schema=_COLUMNS), *parts], how="diagonal")
    return with_game(cases.sort(*ROW, "design", "player", "target", "exposed"), games)


def _arms(paired: pl.DataFrame, *, holding: bool) -> pl.DataFrame:
    """Who changes at the speech and at its placebo, of those who were then ``holding`` the target, or were not."""
    return pl.concat(
        paired.filter(pl.col(f"{arm}before") == holding).with_columns(
            exposed=not arm, hit=pl.col(f"{arm}after") != holding
        )
        for arm in ("", "placebo_")
    )


def _accusations(talk: Talk, paired: pl.DataFrame) -> Found:
    arms = _arms(paired, holding=False)
    first = arms.filter(accuser=1)
    yield FIRST, first
    yield "second accuser", arms.filter(accuser=2)
    yield "third or later accuser", arms.filter(pl.col("accuser") > 2)
    lately = pl.concat([talk.turns, talk.turns.with_columns(pl.col("tick") + 1)])
    yield "steady accuser", first.join(lately, on=lately.columns, how="anti")
    yield "innocent target", first.filter(target_team="good")
    yield "evil target", first.filter(target_team="evil")
    yield "good accuser", first.filter(speaker_team="good")
    yield "evil accuser", first.filter(speaker_team="evil")


def _without_placebo(heard: pl.DataFrame) -> Found:
    yield "opening speech", heard.filter(accuser=1, slot=0)
    yield "turned at accuser 1", heard.filter(pl.col("slot") > 0, accuser=1)
    yield "turned at accuser 2", heard.filter(accuser=2)
    yield "turned at accuser 3 or later", heard.filter(pl.col("accuser") > 2)


def _defences(talk: Talk, games: Corpus) -> Found:
    accused = talk.stances.filter(accuser=1).select(*DAY, "target", since="tick")
    replies = of_the_living(talk.speeches.with_columns(target="speaker"), games)
    # An accusation of anybody else draws listeners away too, so it is no placebo for letting go.
    after_a_charge = talk.stances.filter(relation="accuse").select("game_id", pl.col("tick") + 1)
    for design, raw, events in (
        ("defence", "let go at a defence", talk.stances.filter(relation="defend")),
        ("reply of the accused", "let go at a reply", replies),
    ):
        heard = listeners(talk, events.join(accused, on=[*DAY, "target"]).filter(pl.col("since") < pl.col("tick")))
        quiet = heard.join(after_a_charge, on=after_a_charge.columns, how="anti")
        yield design, _arms(with_placebo(talk, quiet), holding=True)
        yield raw, heard.filter("before").with_columns(hit=~pl.col("after"))


def _held(talk: Talk, rows: pl.DataFrame, slot: pl.Expr) -> pl.DataFrame:
    """Whether the target is the listener's top suspect after another speech of that round."""
    then = talk.steps.select(*DAY, "player", later="slot", hit="after")
    return rows.with_columns(later=slot).join(then, on=[*DAY, "player", "later"]).with_columns(holds("hit"))


def _course(talk: Talk, paired: pl.DataFrame) -> Found:
    for name, design in DESIGNS.items():
        if design.lag == -2:
            yield name, paired.with_columns(hit="placebo_before")
        elif design.lag is not None:
            yield name, _held(talk, paired, pl.col("slot") + design.lag)


def _duration(talk: Talk, heard: pl.DataFrame, games: Corpus) -> Found:
    next_one = _held(talk, heard, pl.col("slot") + 1)
    yield "kept for one speech", next_one
    # A listener's own silence would show that they had let go.
    silent = next_one.join(
        talk.speeches.select(*DAY, later="slot", player="speaker"), on=[*DAY, "later", "player"], how="anti"
    )
    repeats = talk.stances.filter(relation="accuse").select(*DAY, "target", later="slot")
    yield "kept if not repeated", silent.join(repeats, on=repeats.columns, how="anti")
    last = heard.join(talk.speeches.group_by(DAY).agg(last=pl.col("slot").max()), on=DAY)
    at_last = _held(talk, last.filter(pl.col("last") > pl.col("slot")), pl.col("last"))
    yield "kept to the last speech", at_last
    openings = talk.steps.filter(slot=0).join(talk.speeches, on=["game_id", "tick"])
    mornings = openings.select("game_id", pl.col("round") - 1, "player", "seq", hit="before")
    overnight = of_the_living(heard.rename({"seq": "said"}).join(mornings, on=[*DAY, "player"]), games)
    yield "kept to the next round", overnight.with_columns(holds("hit"), seq="said")


def _actions(talk: Talk, heard: pl.DataFrame, games: Corpus) -> Found:
    later = pl.col("then") > pl.col("seq")
    spoke = talk.speeches.group_by(*DAY, player="speaker").agg(then=pl.col("seq").max())
    accused = talk.stances.drop_nulls("accuser").select(*DAY, "target", player="speaker", hit=True)
    speakers = heard.join(spoke, on=[*DAY, "player"]).filter(later).join(accused, on=_PAIR, how="left")
    yield "convert accuses", speakers.with_columns(pl.col("hit").fill_null(False))
    votes = decided_votes(games).select(*DAY, "form", "option", "about", player="voter", then="seq")
    picks = votes.filter(form="player").unique([*DAY, "player"], keep="last")
    ayes = votes.filter(form="yes_no").with_columns(target="about").unique(_PAIR, keep="last")
    cast = [
        heard.join(picks, on=[*DAY, "player"]).with_columns(hit=pl.col("option") == pl.col("target")),
        heard.join(ayes, on=_PAIR).with_columns(hit=pl.col("option") == "yes"),
    ]
    yield "convert votes", pl.concat(cast).filter(later).sort("then").unique(_PAIR, keep="last")


def _followers(talk: Talk, games: Corpus) -> Found:
    """Votes for the leader of an open tally, by what the voter believed before the ballot and before their vote.

    A ballot's first voter has no tally to comply with, and so shows how often vote and belief part by themselves.
    """
    opened = decided_votes(games).select(*ROW, opened=pl.col("seq").min().over(QUESTION))
    follows = following(games).filter(~pl.col("blind"), pl.col("option") == pl.col("leader")).select(*ROW, follows=True)
    votes = decided_votes(games).filter(form="player").select(*DAY, "seq", "ref", player="voter", target="option")
    votes = votes.join(opened, on=ROW).join(follows, on=ROW, how="left")
    for name, moment in (("at_opening", "opened"), ("at_vote", "seq")):
        readings = talk.readings.select(*DAY, "player", pl.col("suspect").alias(name), then="seq")
        votes = with_latest(votes, readings, [*DAY, "player"], before=moment).drop_nulls("then").drop("then")
    hits = {
        "follower believed already": holds("at_vote") & holds("at_opening"),
        "follower turned in the ballot": holds("at_vote") & ~holds("at_opening"),
        "follower undecided": pl.col("at_vote").is_null(),
        "follower complied": pl.col("at_vote").is_not_null() & ~holds("at_vote"),
    }
    for design, hit in hits.items():
        yield design, votes.filter("follows").with_columns(hit=hit)
    yield UNPRESSED, votes.filter(pl.col("seq") == pl.col("opened")).with_columns(hit=hits["follower complied"])


def _agreement(talk: Talk, games: Corpus) -> pl.DataFrame:
    """A player's last top suspect of a round: had another player been the first to accuse them?

    The ``chance`` of that is the share of the living others who had been so accused.
    """
    last = talk.readings.unique([*DAY, "player"], keep="last").drop_nulls("suspect").rename({"suspect": "target"})
    rows = with_living(last.join(talk.speeches, on=DAY, how="semi"), games, but="player")
    first = talk.stances.filter(accuser=1).select(*DAY, "speaker", "target", pl.col("seq") - 1)
    counts = {
        "anyone": (first, DAY),
        "by_them": (first.with_columns(player="speaker"), [*DAY, "player"]),
        "of_them": (first.with_columns(player="target"), [*DAY, "player"]),
        "suspect": (first, [*DAY, "target"]),
        "suspect_by_them": (first.with_columns(player="speaker"), _PAIR),
    }
    for name, (accusations, keys) in counts.items():
        rows = with_sums_before(rows, accusations, keys, **{name: pl.lit(1, pl.Int64)})
    others = pl.col("anyone") - pl.col("by_them") - pl.col("of_them")
    return rows.with_columns(
        hit=pl.col("suspect") > pl.col("suspect_by_them"), chance=(others / pl.col("alive")).clip(0, 1)
    )
