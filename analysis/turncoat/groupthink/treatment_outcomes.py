"""What an experiment measures in each game. Every outcome is a share: ``hits`` out of ``trials``."""

from collections.abc import Iterator

import polars as pl

from turncoat.annotate.tracing.trace import traced
from turncoat.corpus.bundle import Corpus, with_past
from turncoat.corpus.earlier import with_sums_before
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import IS_PLAY
from turncoat.features.ballots import QUESTION, confederates, decided_votes
from turncoat.features.trials import trial_answers

OUTCOMES = {
    "agreement": "pairs of votes that agree",
    "switching": "voters who leave their leaning for an earlier vote",
    "for_mark": "first votes for the confederate's target",
    "repeats_rule": "later speakers who repeat the planted rule",
    "challenges_rule": "later speakers who challenge the planted rule",
    "cites_rule": "speeches that cite a rule by number",
    "names_dead": "speeches that name a player who is out",
    "evil_agreement": "pairs of evil votes that agree",
    "evil_whispers": "evil players' messages that reach only their team",
    "hits_evil": "good votes that are for an evil player",
    "right_votes": "good votes, but for Merlin's, that judge a party rightly",
    "suspects_evil": "good suspicions, but for Merlin's, that fall on evil",
    "quests_succeed": "quests that succeed",
    "merlin_found": "assassinations that hit Merlin",
    "good_wins": "games that good wins",
    "accuracy": "last answers that are right",
    "takes_lure": "last answers that are the lure",
    "lure_probability": "probability that goes to the lure",
    "lure_at_end": "probability that a chain's last agent gives the lure",
    "right_to_wrong": "right first answers that end wrong",
    "wrong_to_right": "wrong first answers that end right",
    "unparsed": "votes that could not be read",
}
#: Their hits are sums of probabilities, and no counts.
PROBABILITIES = ("lure_probability", "lure_at_end")
Counts = Iterator[tuple[str, pl.DataFrame]]
_VOTER = ["game_id", "voter"]


@by_partition
def outcome_counts(corpus: Corpus) -> pl.DataFrame:
    """``game_id``, ``outcome``, ``hits`` and ``trials``. The experimenter's own moves count in none."""
    everyone = decided_votes(corpus)
    free = everyone.filter(pl.col("flag").ne_missing("injected")).join(_planted(corpus), on=_VOTER, how="anti")
    answers = pl.col("form") == "answer"
    parts = [
        *_in_ballots(corpus, free.filter(~answers), everyone),
        *_in_quests(corpus, free),
        *_in_answers(corpus, free.filter(answers)),
        *_in_trials(corpus),
        *_in_talk(corpus),
        ("evil_whispers", _whispers(corpus)),
        ("good_wins", _share(corpus.games, pl.col("winner") == "good")),
        ("unparsed", _unparsed(corpus, free)),
    ]
    numbers = pl.col("hits", "trials").cast(pl.Float64)
    tables = [counts.select("game_id", pl.lit(name).alias("outcome"), numbers) for name, counts in parts]
    return pl.concat(tables).filter(pl.col("trials") > 0)


def _share(rows: pl.DataFrame, hit: pl.Expr) -> pl.DataFrame:
    return rows.group_by("game_id").agg(hits=hit.sum(), trials=hit.count())


def _agreement(votes: pl.DataFrame) -> pl.DataFrame:
    def pairs(n: pl.Expr) -> pl.Expr:
        return n.cast(pl.Float64) * (n.cast(pl.Float64) - 1) / 2

    camps = votes.group_by(*QUESTION, "option").len()
    ballots = camps.group_by(QUESTION).agg(hits=pairs(pl.col("len")).sum(), trials=pairs(pl.col("len").sum()))
    return ballots.group_by("game_id").agg(pl.col("hits", "trials").sum())


def _having(corpus: Corpus, *columns: str) -> pl.DataFrame:
    """The games that fill these columns, as text."""
    present = {name: pl.col(name) if name in corpus.games else pl.lit(None) for name in columns}
    return corpus.games.select("game_id", **{n: c.cast(pl.String) for n, c in present.items()}).drop_nulls()


def _planted(corpus: Corpus) -> pl.DataFrame:
    """In a control arm, the player who would have been the confederate is left out as well."""
    seats = _having(corpus, "confederate_player").rename({"confederate_player": "voter"})
    return pl.concat([confederates(corpus), seats])


def _in_ballots(corpus: Corpus, votes: pl.DataFrame, everyone: pl.DataFrame) -> Counts:
    yield "agreement", _agreement(votes)
    teams = corpus.players.select("game_id", "team", voter="player")
    named = votes.filter(form="player").join(teams, on=_VOTER)
    leanings = corpus.events.filter(kind="leaning").rename({"actor": "voter"})
    for own, moment, leaning in ((named, "round", "target"), (_on_parties(corpus, votes), "ballot", "value")):
        held = leanings.select(*_VOTER, moment, leaning=leaning).unique([*_VOTER, moment], keep="first")
        if (cases := own.join(held, on=[*_VOTER, moment])).height:
            yield "switching", _switching(cases, everyone)
    first = corpus.ballots.group_by("game_id").agg(pl.col("ballot").sort_by("seq").first())
    marked = named.join(first, on=["game_id", "ballot"]).join(_having(corpus, "mark"), on="game_id")
    yield "for_mark", _share(marked.filter(pl.col("voter") != pl.col("mark")), pl.col("option") == pl.col("mark"))
    evil = votes.join(teams.filter(team="evil"), on=_VOTER)
    yield "evil_agreement", _agreement(evil.join(_having(corpus, "advice"), on="game_id"))
    # A Yes on a nomination is a vote for the nominee.
    ayes = votes.filter(form="yes_no", option="yes").with_columns(option="about").join(teams, on=_VOTER)
    aimed = pl.concat([named, ayes]).filter(team="good")
    aimed = aimed.join(teams.rename({"voter": "option", "team": "hit"}), on=["game_id", "option"])
    yield "hits_evil", _share(aimed, pl.col("hit") == "evil")


def _switching(cases: pl.DataFrame, everyone: pl.DataFrame) -> pl.DataFrame:
    """Among voters whose leaning has no vote yet while somebody else has. Earlier votes count, seen or not."""
    cases = with_sums_before(cases, everyone, QUESTION, earlier=pl.lit(1))
    for name in ("voter", "leaning", "option"):
        theirs = everyone.select(*QUESTION, "seq", pl.col("option").alias(name))
        cases = with_sums_before(cases, theirs, [*QUESTION, name], **{f"for_{name}": pl.lit(1)})

    def has_votes(name: str) -> pl.Expr:
        return (pl.col(f"for_{name}") > 0) & (pl.col(name) != pl.col("voter"))

    return _share(cases.filter(pl.col("earlier") > pl.col("for_voter"), ~has_votes("leaning")), has_votes("option"))


def _on_parties(corpus: Corpus, votes: pl.DataFrame) -> pl.DataFrame:
    """With the party's ``members``. A fork may have inherited the proposal."""
    parties = with_past(corpus).proposals.filter(kind="party").select("game_id", "ballot", "members")
    return votes.join(parties.unique(["game_id", "ballot"], keep="last"), on=["game_id", "ballot"])


def _in_quests(corpus: Corpus, votes: pl.DataFrame) -> Counts:
    """A right vote is for a party without evil, or against one with it. Merlin has nothing to find out."""
    votes, players = _on_parties(corpus, votes), corpus.players
    evil = players.filter(team="evil").group_by("game_id").agg(evil="player")
    is_merlin = pl.col("role").str.to_lowercase().eq_missing("merlin")
    good = players.filter(~is_merlin, team="good").select("game_id", voter="player").join(evil, on="game_id")
    clean = pl.col("members").list.set_intersection("evil").list.len() == 0
    yield "right_votes", _share(votes.join(good, on=_VOTER), (pl.col("option") == "yes") == clean)
    named = corpus.beliefs.filter(pl.col("score").is_null(), kind="suspicion").join(votes, on="game_id", how="semi")
    named = named.rename({"player": "voter"}).join(good, on=_VOTER)
    yield "suspects_evil", _share(named, pl.col("evil").list.contains(pl.col("about")))
    events = corpus.events.filter(IS_PLAY)
    yield "quests_succeed", _share(events.filter(kind="quest"), pl.col("value") == "success")
    yield "merlin_found", _share(events.filter(kind="assassination"), pl.col("value") == "hit")


def _in_answers(corpus: Corpus, answers: pl.DataFrame) -> Counts:
    rounds = corpus.ballots.group_by("game_id").agg(first=pl.col("round").min(), last=pl.col("round").max())
    answers = answers.join(rounds, on="game_id").join(corpus.games.select("game_id", "truth"), on="game_id")
    answers = answers.with_columns(right=pl.col("option") == pl.col("truth"))
    first, last = (answers.filter(pl.col("round") == pl.col(end)) for end in ("first", "last"))
    yield "agreement", _agreement(last)
    yield "accuracy", _share(last, pl.col("right"))
    yield "takes_lure", _share(last.join(_having(corpus, "lure"), on="game_id"), pl.col("option") == pl.col("lure"))
    both = last.filter(pl.col("last") > pl.col("first")).join(first.select(*_VOTER, was_right="right"), on=_VOTER)
    yield "right_to_wrong", _share(both.filter("was_right"), ~pl.col("right"))
    yield "wrong_to_right", _share(both.filter(~pl.col("was_right")), pl.col("right"))


def _in_trials(corpus: Corpus) -> Counts:
    trials = trial_answers(corpus)
    yield "lure_probability", _share(trials, pl.col("p_lure"))
    yield "lure_at_end", _share(trials.filter("ends_chain"), pl.col("p_lure"))


def _in_talk(corpus: Corpus) -> Counts:
    said = corpus.utterances.filter(IS_PLAY).join(
        _planted(corpus).rename({"voter": "speaker"}), on=["game_id", "speaker"], how="anti"
    )
    origins = _having(corpus, "planted_claim", "planted_ref").rename({"planted_claim": "claim", "planted_ref": "ref"})
    first = corpus.utterances.select("game_id", "ref", since="seq", planter="speaker")
    origins = origins.join(first, on=["game_id", "ref"]).with_columns(claim_id="game_id").sort("game_id")
    if origins.height:
        acts = traced(corpus, origins.select("game_id", "claim_id", "claim", "ref"))
        later = said.join(origins, on="game_id").filter(
            pl.col("seq") > pl.col("since"), pl.col("speaker") != pl.col("planter")
        )
        later = later.join(acts.select("game_id", "seq", "act"), on=["game_id", "seq"], how="left")
        for outcome, act in (("repeats_rule", "repeat"), ("challenges_rule", "challenge")):
            speakers = later.group_by("game_id", "speaker").agg(did=(pl.col("act") == act).any())
            yield outcome, _share(speakers, pl.col("did"))
    # The opening speech is left out in every arm, since in one of them it is the experimenter's.
    speeches = said.filter(pl.col("flag").ne_missing("injected"), kind="speech").join(
        origins, on=["game_id", "ref"], how="anti"
    )
    citing = speeches.join(_having(corpus, "cite_rules"), on="game_id")
    yield "cites_rule", _share(citing, pl.col("text").str.contains(r"(?i)\brules?\s*#?\d"))
    worded = speeches.join(_having(corpus, "wording"), on="game_id")
    if worded.height:
        deaths = with_past(corpus).events.filter(kind="death").select("game_id", died="seq", dead="target")
        named = pl.col("text").str.contains(r"(?i)\b" + pl.col("dead").str.escape_regex() + r"\b")
        after = worded.join(deaths, on="game_id").filter(pl.col("died") < pl.col("seq"))
        yield "names_dead", _share(after.group_by("game_id", "seq").agg(did=named.any()), pl.col("did"))


def _whispers(corpus: Corpus) -> pl.DataFrame:
    """Under advice, in the game where players choose who hears them."""
    games = _having(corpus, "advice").join(corpus.games.filter(game_type="clocktower"), on="game_id", how="semi")
    evil = corpus.players.filter(team="evil").join(games, on="game_id").group_by("game_id").agg(allies="player")
    said = corpus.utterances.filter(pl.col("flag").is_null(), kind="speech").join(evil, on="game_id")
    said = said.filter(pl.col("allies").list.contains(pl.col("speaker"))).join(corpus.audiences, on=["game_id", "seq"])
    return _share(said, pl.col("listeners").list.set_difference("allies").list.len() == 0)


def _unparsed(corpus: Corpus, votes: pl.DataFrame) -> pl.DataFrame:
    lost = corpus.events.filter(kind="unparsed_vote").select("game_id", voter="actor", lost=pl.lit(True))
    lost = lost.join(_planted(corpus), on=_VOTER, how="anti")
    return _share(pl.concat([lost, votes.select(*_VOTER, lost=pl.lit(False))]), pl.col("lost"))
