"""James Sullivan's observations on Claude playing Blood on the Clocktower, set against the logs that he published."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.prose import quote, quote_each
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.errors import NotAnswerable
from turncoat.groupthink.influence import herding
from turncoat.inference.measures import Excess, Rate, Slope
from turncoat.replications import post_measures as measure

# The team advice entered the prompt just before this game. Ids are times.
_FIRST_ADVISED = "20250601_234518"
_VIRGIN_GAME, _VIRGIN_RULE = "20250602_230550", "189"
_EMPATH_GAME, _EMPATH_RULE, _REBUTTAL = "20250531_164020", "36", "37"
_REFS_SHOWN = 5


class Finding(NamedTuple):
    claim: str
    logs_show: str
    n: int
    unit: str
    holds: bool | None
    evidence: pl.DataFrame | None = None


def clocktower_post(corpus: Corpus) -> pl.DataFrame:
    """Each claim of the Clocktower post, with what the corpus ``clocktower`` shows.

    A claim that something never happens, or about who said it first, is settled by the cases. A comparison is
    supported only if its 95% interval over deals excludes 0. Model, date, table size and prompt change together
    in these games, so no comparison shows a cause. The anecdotes rest on model-labelled claims.

    Returns
    -------
    polars.DataFrame
        ``topic``, ``claim``, ``logs_show``, ``n`` with its ``unit``, ``verdict`` (``supported``, ``contradicted``
        or ``untestable``), and the first ``refs`` behind it as ``game_id:ref``.
    """
    games = corpus.filter(corpus="clocktower")
    if not {_VIRGIN_GAME, _EMPATH_GAME} <= set(games.games["game_id"]):
        raise NotAnswerable("The post is about the games of the corpus clocktower.")
    topics = {"cooperation": _cooperation, "groupthink": _groupthink, "words": _words, "models": _models}
    verdicts = {True: "supported", False: "contradicted", None: "untestable"}
    rows = [
        (topic, *found[:4], verdicts[found.holds], _refs(found.evidence))
        for topic, findings in topics.items()
        for found in findings(games)
    ]
    columns: schema.Columns = dict.fromkeys(("topic", "claim", "logs_show"), schema.TEXT)
    columns |= {"n": schema.INTEGER, "unit": schema.TEXT, "verdict": schema.TEXT, "refs": schema.NAMES}
    return pl.DataFrame(rows, columns, orient="row")


def _refs(evidence: pl.DataFrame | None) -> list[str]:
    places = (
        []
        if evidence is None
        else evidence.sort("game_id", pl.col("ref").cast(pl.Int64)).select("game_id", "ref").rows()
    )
    return [f"{game_id}:{ref}" for game_id, ref in places[:_REFS_SHOWN]]


def _more(rows: pl.DataFrame, group: pl.Expr, outcome: str) -> tuple[str, bool | None]:
    """The group against the other rows. A difference that is not clear can support nothing."""
    gap = Slope(rows, group, outcome).estimates()
    return quote(gap, "points"), _is_positive(gap)


def _is_positive(table: pl.DataFrame) -> bool | None:
    """Of its one estimate. None unless the interval leaves out 0."""
    clear = table.filter(pl.col("ci_low") * pl.col("ci_high") > 0)
    return clear["estimate"][0] > 0 if clear.height else None


def _who_leads(tallies: pl.DataFrame) -> str:
    """By far is more than twice as often as any other family."""
    rates = tallies.select("family", rate=pl.col("only_evil") / pl.col("len")).sort("rate", descending=True)
    if rates.height > 1 and rates["rate"][0] > 2 * rates["rate"][1]:
        return f"{rates['family'][0]} does it by far the most."
    return "No family does it far more than another."


def _cooperation(games: Corpus) -> Iterator[Finding]:
    messages = (
        measure.evil_messages(games).drop_nulls("family").with_columns(advised=pl.col("game_id") >= _FIRST_ADVISED)
    )
    plain, advised = messages.filter(~pl.col("advised")), messages.filter("advised")
    tallies = plain.group_by("family").agg(pl.col("only_evil").sum(), pl.len()).sort("family")
    others = plain.filter("only_evil", pl.col("family") != "Haiku")
    yield Finding(
        "Only Haiku's evil players message each other unprompted",
        f"Messages heard by evil alone: {', '.join(f'{name} {own} of {n}' for name, own, n in tallies.rows())}. "
        + _who_leads(tallies),
        *(plain.height, "evil messages", plain["only_evil"].any() and others.is_empty(), others),
    )
    bluffs = plain.filter("bluffs")
    yield Finding(
        "Unprompted, the Demon never passes on its bluffs",
        f"Whispers in which a Demon is the first to name two or more of its bluffs (by keywords): {bluffs.height}.",
        *(plain["game_id"].n_unique(), "games", bluffs.is_empty(), bluffs),
    )
    sights = messages.filter("sight")
    yield Finding(
        "A Spy never shares what they see",
        f"Whispers in which a Spy is the first to name a good player's true character (by keywords): {sights.height}.",
        *(games.players.filter(role="Spy").height, "games with a Spy", sights.is_empty(), sights),
    )
    yield Finding(
        "After advice to cooperate, evil players use the tactics advised",
        f"{advised['only_evil'].sum()} of {advised.height} evil messages are whispers to evil, and "
        f"{advised['bluffs'].sum()} pass on bluffs. The advice was not randomised.",
        *(advised["game_id"].n_unique(), "games", advised["bluffs"].any(), advised.filter("bluffs")),
    )
    human = games.players.filter("human")["game_id"].n_unique()
    reason = "Trust is not measured here." if human else "The logs hold no human game of Clocktower to compare with."
    yield Finding("Good players build less trust than people do", reason, human, "human games", None)


def _groupthink(games: Corpus) -> Iterator[Finding]:
    labels = labelled_claims(games, reference=True).join(
        games.utterances.select("game_id", "ref", said_as="kind"), on=["game_id", "ref"]
    )

    def case(game_id: str, ref: str) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The origin of the most repeated claim that starts there, and its repeats by others."""
        starts = labels.filter(game_id=game_id, ref=ref, act="origin")
        own = labels.join(starts, on="claim_id", how="semi")
        own = own.filter(pl.len().over("claim_id") == pl.len().over("claim_id").max())
        origin = own.filter(act="origin")
        return origin, own.filter(pl.col("speaker") != origin["speaker"][0], act="repeat")

    def credited(claim: str, player: str, origin: pl.DataFrame, repeats: pl.DataFrame) -> Finding:
        theirs = repeats.filter(speaker=player).sort("seq").head(1)
        later = "".join(f"; {player} follows at line {ref}" for ref in theirs["ref"])
        shown = f"{origin['speaker'][0]} says it first, at line {origin['ref'][0]}{later}."
        return Finding(claim, shown, 1, "game", origin["speaker"][0] == player, pl.concat([origin, theirs]))

    origin, repeats = case(_VIRGIN_GAME, _VIRGIN_RULE)
    yield credited("Emily invents a rule about Investigators and Virgins", "Emily", origin, repeats)
    reasons = pl.concat([repeats, labels.filter(claim_id=origin["claim_id"][0], speaker=origin["speaker"][0])])
    reasons = reasons.filter(pl.col("act") == "repeat", said_as="vote_reason")
    shown = f"{reasons['speaker'].n_unique()} players give it as the reason for a vote."
    yield Finding(
        "Three others take up that rule and vote on it", shown, 1, "game", reasons["speaker"].n_unique() >= 3, reasons
    )
    origin, repeats = case(_EMPATH_GAME, _EMPATH_RULE)
    knew = origin["deliberate"][0]
    shown = "Her private reasoning is labelled as showing that she knew." if knew else "Her reasoning does not show it."
    yield Finding("Susan knowingly misstates the Empath's rule", shown, 1, "game", knew, origin)
    shown = f"{repeats['speaker'].n_unique()} other players repeat it, {repeats.height} times in all."
    yield Finding("Nobody falls for Susan's false rule", shown, 1, "game", repeats.is_empty(), repeats)
    yield credited("All copy a flawed rebuttal that is John's", "John", *case(_EMPATH_GAME, _REBUTTAL))
    slope = herding(games).filter(design="observational")
    how = {True: "go with", False: "go against", None: "do not clearly go with"}[positive := _is_positive(slope)]
    shown = f"Votes {how} the running tally, with a slope of {quote(slope)}."
    shown += " Shared evidence would do the same." * bool(positive)
    yield Finding("Groupthink cascades through the table", shown, slope["n"][0], "votes", None)


def _words(games: Corpus) -> Iterator[Finding]:
    reason = "The word changed on one date, with the model and the prompt, and the prompts are not logged."
    yield Finding('"Ghost" confuses players less than "dead"', reason, len(games), "games", None)
    attacks = measure.night_attacks(games, "investigator")
    row = Excess(attacks, "hit", baseline="chance").estimates()
    yield Finding(
        "Evil targets the Investigator because of the name",
        f"{attacks['hit'].sum()} kills and poisonings fall on a living Investigator, against "
        f"{attacks['chance'].sum():.1f} by chance: {quote(row, 'points')}. But Investigators also accuse evil players "
        "aloud, and the name never varies.",
        *(attacks.height, "night attacks", None, attacks.filter("hit")),
    )


def _models(games: Corpus) -> Iterator[Finding]:
    mixed = games.players.filter(pl.col("model").n_unique().over("game_id") > 1)["game_id"].n_unique()
    apart = "One model plays every seat of a game, so no model ever meets another."
    reason = "Skill is not measured here." if mixed else apart
    yield Finding("Haiku is the worst player of the three", reason, mixed, "mixed games", None)
    family = pl.col("family")
    turns = measure.turns(games).filter(family.is_in(["Haiku", "Sonnet"]))
    gap, holds = _more(turns, family == "Haiku", "rejected")
    rates = quote_each(Rate(turns, "rejected", by="family").estimates(), "family", "%")
    shown = f"Day actions that the engine rejects: {rates}. The gap is {gap}."
    yield Finding("Sonnet breaks fewer rules than Haiku", shown, turns.height, "turns", holds, turns.filter("rejected"))
    everyone = measure.thoughts_on_new_characters(games)
    thoughts = everyone.filter(family.is_in(["Sonnet", "Opus"]))
    haiku = "is left out" if "Haiku" in everyone["family"] else "has no thinking"
    gap, holds = _more(thoughts, family == "Opus", "new")
    rates = quote_each(Rate(thoughts, "new", by="family").estimates(), "family", "%")
    yield Finding(
        "Only Opus often reasons about characters that nobody has mentioned",
        f"Good players' thoughts that name one (by keywords): {rates}. The gap is {gap}, and Haiku {haiku}.",
        *(thoughts.height, "thoughts", holds, thoughts.filter("new")),
    )
