"""Turns what has been heard into clues: quests, proposals, votes, deaths and talk."""

from collections.abc import Iterator

import polars as pl

from turncoat.corpus.setting import role_is
from turncoat.errors import unknown
from turncoat.roles.clues import EVIL, PLACE, bit, clue
from turncoat.roles.heard import Heard
from turncoat.roles.knowledge import knowledge

SOURCES = ("both", "chat", "state")
_BALLOT = ["game_id", "ballot"]


def clues_in(heard: Heard, games: pl.DataFrame, evidence: str = "both") -> pl.DataFrame:
    """The clues of these decks' games, in the order learned. None depends on anything learned in a later round."""
    if evidence not in SOURCES:
        raise unknown("evidence", evidence, SOURCES)
    parts = [*knowledge(heard)]
    if evidence != "chat":
        parts += [*_quests(heard), *_parties(heard), *_votes(heard), *_deaths(heard, games)]
    if evidence != "state":
        parts += _talk(heard)
    table = pl.concat(parts).join(games.select("game_id", "has_merlin"), on="game_id")
    return (
        table.filter(pl.col("value") != 0, (pl.col("clue") < len(EVIL)) | pl.col("has_merlin"))
        .drop("has_merlin")
        .sort("game_id", "round", "learned_seq", "seq", "clue", "subject", "group", "least")
    )


def _fading(*same: str) -> pl.Expr:
    """To say a thing for the k-th time counts 1/k: repeats are not independent evidence."""
    return 1 / (pl.int_range(pl.len()).over("game_id", *same) + 1)


def _detail(name: str) -> pl.Expr:
    return pl.col("detail").str.json_path_match(f"$.{name}")


def _quests(heard: Heard) -> Iterator[pl.DataFrame]:
    failed, passed = pl.col("value") == "fail", pl.col("value") == "success"
    fails, passes = ((result.cum_sum() - result.cast(pl.Int64)).over("game_id") for result in (failed, passed))
    quests = heard.events.filter(kind="quest").with_columns(
        members=_detail("members").str.json_decode(pl.List(pl.String)),
        cards=_detail("fails").cast(pl.Int64, strict=False),
        first=fails + passes == 0,
        deciding=(fails == 2) | (passes == 2),
    )
    quests = heard.grouped(quests)
    cards = pl.col("cards")
    yield clue(quests.filter(failed | (cards > 0)), "fail explained", group="party", least=cards.fill_null(1).clip(1))
    yield clue(quests.filter(failed), "more evil than fails", group="party", least=cards + 1)
    yield clue(heard.members(quests.filter(failed)), "evil on a failed quest", subject="member")
    clean = quests.filter(passed, cards.fill_null(0) == 0)
    yield clue(clean.filter("first"), "evil passed the first quest", group="party")
    yield clue(clean.filter(~pl.col("first")), "evil passed a later quest", group="party")
    yield clue(clean.filter("deciding"), "evil passed a deciding quest", group="party")


def _parties(heard: Heard) -> Iterator[pl.DataFrame]:
    parties = heard.placed(heard.grouped(heard.proposals.filter(kind="party")), a="proposer")
    parties = parties.with_columns(weight=_fading("a", "party"))
    party = pl.col("party")
    others = party - (party & bit("a"))
    yield clue(parties, "party holds evil", group=others, value="weight")
    for plain, knowing in (("leader is evil", "evil leader takes evil"), ("Merlin leads", "Merlin takes evil")):
        yield clue(parties, plain, subject="a", value="weight")
        yield clue(parties, knowing, subject="a", group=others, value="weight")
    outside = parties.filter(others == party)
    yield clue(outside, "evil leader sends no evil", subject="a", value="weight")
    yield clue(outside, "evil leader sends no evil", subject="a", group=party, value=-pl.col("weight"))
    taken = heard.members(parties).filter(pl.col("member") != pl.col("a"))
    yield clue(taken, "Merlin is taken", subject="member", value=_fading("a", "member"))

    voted = parties.drop_nulls("ballot").unique(_BALLOT, keep="last").select(*_BALLOT, "party")
    yes, no = (_detail(name).cast(pl.Float64, strict=False) for name in ("yes", "no"))
    tallies = heard.events.filter(kind="ballot_result").join(voted, on=_BALLOT).filter(yes + no > 0)
    yield clue(tallies, "approved party holds evil", group=party, value=(yes - no) / (yes + no))
    votes = _leaning(heard).filter(pl.col("target").is_null()).join(voted, on=_BALLOT, how="left")
    for plain, knowing in (("approver is evil", "evil approves evil"), ("Merlin approves", "Merlin approves evil")):
        yield clue(votes, plain, subject="a", value="lean")
        yield clue(votes, knowing, subject="a", group=others, value="lean")
    yield clue(votes.filter(others == party), "evil approves from outside", subject="a", group=party, value="lean")


def _leaning(heard: Heard) -> pl.DataFrame:
    """Yes-or-no votes as departures from their ballot's mean, so that a unanimous one tells nobody apart."""
    yes = (pl.col("choice") == "yes").cast(pl.Float64)
    votes = heard.placed(heard.votes.filter(pl.col("choice").is_in(["yes", "no"])), a="voter", b="target")
    return votes.with_columns(lean=yes - yes.mean().over(*_BALLOT, "round", "target"))


def _votes(heard: Heard) -> Iterator[pl.DataFrame]:
    a, b = pl.col("a"), pl.col("b")
    named = heard.members(heard.placed(heard.proposals.filter(kind="nomination"), a="proposer"))
    named = named.filter(a != pl.col("member")).with_columns(weight=_fading("a", "member"))
    yield clue(named, "nominee is evil", subject="member", value="weight")
    yield clue(named, "nominator is evil", subject="a", value="weight")
    yield clue(named, "evil nominates evil", subject="a", group=bit("member"), value="weight")

    leaning = _leaning(heard).filter(a != b)
    yield clue(leaning, "voter is evil", subject="a", value="lean")
    yield clue(leaning, "evil votes against evil", subject="a", group=bit("b"), value="lean")
    picks = heard.placed(heard.votes.filter(pl.col("choice").is_null()), a="voter", b="target")
    picks = picks.unique([*_BALLOT, "round", "a", "b"], keep="first", maintain_order=True)
    yield clue(picks.filter(a == b), "evil votes against itself", subject="a")
    picks = picks.filter(a != b)
    yield clue(picks, "voted against is evil", subject="b")
    yield clue(picks, "evil votes against evil", subject="a", group=bit("b"))
    same = [*_BALLOT, "round", "b"]
    earlier = (bit("a").cum_sum() - bit("a")).over(same)
    following = picks.with_columns(earlier=earlier).filter(pl.col("earlier") > 0)
    yield clue(following, "evil votes with evil", subject="a", group="earlier")


def _deaths(heard: Heard, games: pl.DataFrame) -> Iterator[pl.DataFrame]:
    events = heard.placed(heard.events.filter(pl.col("kind").is_in(["death", "saved"])), b="target").drop_nulls("b")
    deaths, cause = events.filter(kind="death").unique(["game_id", "b"], keep="first", maintain_order=True), "value"
    attacked = events.filter((pl.col("kind") == "saved") | (pl.col(cause) == "night"))
    yield clue(attacked, "night's target is evil", subject="b")
    yield clue(deaths.filter(pl.col(cause).is_in(["vote", "execution"])), "voted out is evil", subject="b")
    proof = pl.col(cause).replace_strict({"slayer": 1, "virgin": -1}, default=None, return_dtype=pl.Float64)
    yield clue(deaths, "power proves evil", subject="b", value=proof)

    # That a death did not end the game is learned from the next move, never from the log's length.
    fallen = deaths.select(
        "game_id",
        at="learned_seq",
        dead=bit("b").cum_sum().over("game_id"),
        n_dead=pl.col("b").cum_count().over("game_id"),
    )
    moves = pl.concat([rows.select(PLACE) for rows in (heard.utterances, heard.votes)])
    after = (
        moves.sort("seq")
        .join_asof(
            fallen.sort("at", "n_dead"),
            left_on="seq",
            right_on="at",
            by="game_id",
            check_sortedness=False,
            allow_exact_matches=False,
        )
        .drop_nulls("dead")
        .unique(["game_id", "dead"], keep="first")
        .join(games.select("game_id", "wins_at_half", "n_players"), on="game_id")
    )
    living = bit("n_players") - 1 - pl.col("dead")
    yield clue(after, "evil still lives", group=living)
    half = (pl.col("n_players") - pl.col("n_dead") + 1) // 2
    yield clue(after.filter("wins_at_half"), "evil has half", group=living, least=half)


def _talk(heard: Heard) -> Iterator[pl.DataFrame]:
    # Messages are counted and not measured, because a message's length changes with the names in it.
    said = heard.placed(heard.utterances.filter(kind="speech"), a="speaker").with_columns(weight=_fading("a"))
    for name in ("talker is evil", "Merlin talks"):
        yield clue(said, name, subject="a", value="weight")
    stances = heard.placed(heard.stances(), a="speaker", b="target")
    edges = stances.filter(pl.col("a") != pl.col("b")).with_columns(weight=_fading("relation", "a", "b"))
    for relation, does, done, doer in (
        ("accuse", "accuses", "accused", "accuser"),
        ("defend", "defends", "defended", "defender"),
    ):
        rows = edges.filter(relation=relation)
        for name in (f"{done} is evil", f"Merlin is {done}"):
            yield clue(rows, name, subject="b", value="weight")
        for name in (f"{doer} is evil", f"Merlin {does}"):
            yield clue(rows, name, subject="a", value="weight")
        for name in (f"evil {does} evil", f"Merlin {does} evil"):
            yield clue(rows, name, subject="a", group=bit("b"), value="weight")

    claims = stances.filter(relation="claim").drop_nulls("a")
    claims = claims.unique(["game_id", "a", "target"], keep="first", maintain_order=True)
    is_evil = role_is(heard.corpus, pl.col("target"), lambda role: role.team == "evil")
    is_plain = role_is(heard.corpus, pl.col("target"), lambda role: role.shared)
    yield clue(claims.filter(is_evil), "claims an evil role", subject="a")
    yield clue(claims.filter(is_plain, ~is_evil), "claims a plain role", subject="a")
    powers = claims.filter(~is_plain, ~is_evil).with_columns(rivals=bit("a").cum_sum().over("game_id", "target"))
    yield clue(powers, "claims a power", subject="a")
    yield clue(powers.filter(pl.col("rivals") != bit("a")), "rival claims hold evil", group="rivals")
    for role in ("Percival", "Merlin"):
        yield clue(powers.filter(target=role.lower()), f"Merlin claims {role}", subject="a")
