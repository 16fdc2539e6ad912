"""How far each claim went."""

from typing import Any

import polars as pl

from turncoat.annotate.tracing.trace import in_notes
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import IS_PLAY, analysable
from turncoat.features.declaration import study
from turncoat.features.standing import with_speaker
from turncoat.hallucination.at_risk import courses
from turncoat.hallucination.statements import ASSERTS, checked_against, some_claims
from turncoat.hallucination.tree import trees
from turncoat.inference.measures import Mean

_FACTS = ("game_id", "claim_id", "claim", "kind", "seq", "ref", "round", "speaker")
_EVIDENCE = ("words", "contradicts", "why_false", "deliberate", "unsure", "source", "cluster", "simulated")


def _adopters(corpus: Corpus, claims: Any = None) -> Mean:
    spread = spread_of(analysable(corpus), checked_against(corpus, claims), standing=False)
    return Mean(spread.select("game_id", "ref", "claim_id", "claim", player="speaker", value="adopted"), "value")


@study(
    question="How far did each false claim go?",
    plot=None,
    title="reach of false claims",
    cases=_adopters,
    trial=some_claims,
)
def reach(corpus: Corpus, claims: Any = None) -> pl.DataFrame:
    """A row for each claim: who started it, how far it went, and what became of it.

    Time is counted in turns, which are utterances. A column is null where the log cannot show it.
    :func:`compare` takes the mean of ``adopted``, and groups a claim by its origin.

    ==================  ==========================================================================
    exposed             other players who could hear it before they asserted it, if they did
    could_adopt         those of them who spoke while they could know of it
    adopted             those of them who then asserted it
    second_origins      other players who asserted it though they could not know of it
    repeats             later assertions, by anyone
    depth               the fewest steps to its furthest adopter; ``longest_depth`` is the most
    turns_to_adoption   until the first adopter
    speed               adopters for each turn until the last one
    challenges          statements that dispute it
    turns_to_challenge  until the first of these
    unchallenged        assertions before any challenge that were not met by one next
    lapsed              the last statement was one of these: the claim died out by itself
    stopped             nobody asserted it after the first challenge, though the talk went on
    note_takers         other players who wrote notes after it
    noted               those whose notes state it, by the tracer's reading
    noted_before        the same for notes written before it, of ``earlier_note_takers``: a placebo
    vote_reasons        votes that were given with it as a reason
    ==================  ==========================================================================

    Parameters
    ----------
    claims : polars or pandas frame, optional
        As from :func:`trace` or :func:`labelled_claims`. By default ``false_claims(corpus)``.

    Returns
    -------
    polars.DataFrame
        These columns, after the first statement's ``game_id``, ``ref`` and ``speaker``, with that speaker's
        ``model``, ``team``, ``role`` and ``standing`` (``trusted``, ``neutral``, ``suspected`` or ``dead``).

    See Also
    --------
    propagation : these columns as rates over all claims.
    diffusion_trees : each statement by itself.

    References
    ----------
    .. [1] Vosoughi, Roy and Aral (2018). The spread of true and false news online. Science 359(6380).

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> log = {"speaker": ["Al", "Bo", "Cy", "Di"], "audience": ["Bo", "Cy", "Al", ""], "text": "Ghosts get two votes"}
    >>> corpus = tc.load(pl.DataFrame(log).with_columns(game=pl.lit("g"), round=1))
    >>> claim = tc.hallucination.trace(corpus, "g", "Ghosts get two votes", "1")
    >>> tc.hallucination.reach(corpus, claim).select("speaker", "adopted", "second_origins", "depth").row(0)
    ('Al', 2, 1, 2)
    """
    return spread_of(corpus, checked_against(corpus, claims))


@by_partition_sorted
def spread_of(corpus: Corpus, claims: pl.DataFrame | None, *, standing: bool = True) -> pl.DataFrame:
    tree = trees(corpus, claims)
    origins = tree.filter(act="origin").select(*_FACTS, *_EVIDENCE)
    table = with_speaker(origins.select(_FACTS), corpus, standing=standing)
    for part in (_reach(corpus, tree), _course(corpus, tree), _notes(corpus, origins), _votes(corpus, tree)):
        table = table.join(part, on="claim_id", how="left", maintain_order="left")
    return table.with_columns(pl.col(pl.UInt32).cast(pl.Int64)).hstack(origins.select(_EVIDENCE))


def _reach(corpus: Corpus, tree: pl.DataFrame) -> pl.DataFrame:
    rows = [(claim, c.exposed.bit_count(), c.could_adopt.bit_count()) for _, claim, c in courses(corpus, tree)]
    return pl.DataFrame(rows, {"claim_id": pl.String, "exposed": pl.Int64, "could_adopt": pl.Int64}, orient="row")


def _course(corpus: Corpus, tree: pl.DataFrame) -> pl.DataFrame:
    turn, seq, challenges = pl.col("turn"), pl.col("seq"), ~ASSERTS
    adopts = (pl.col("act") == "repeat") & pl.col("route").is_in(["heard", "notes"])
    ends = corpus.utterances.filter(IS_PLAY).group_by("game_id").agg(end=seq.max())
    first_challenge = seq.filter(challenges).min()
    went_on = first_challenge < pl.col("end").first()
    quiet = (challenges.cum_sum() == 0) & ~challenges.shift(-1, fill_value=False) & (seq < pl.col("end"))
    return (
        tree.join(ends, on="game_id", how="left", maintain_order="left")
        .group_by("claim_id")
        .agg(
            adopted=adopts.sum(),
            second_origins=pl.col("second_origin").sum(),
            repeats=ASSERTS.sum() - 1,
            depth=pl.col("depth").filter(ASSERTS).max(),
            longest_depth=pl.col("longest_depth").filter(ASSERTS).max(),
            turns_to_adoption=turn.filter(adopts).min(),
            speed=adopts.sum() / turn.filter(adopts).max().clip(1),
            challenges=challenges.sum(),
            turns_to_challenge=turn.filter(challenges).min(),
            unchallenged=quiet.sum(),
            lapsed=quiet.last(),
            stopped=pl.when(went_on).then(seq.filter(ASSERTS).max() < first_challenge),
        )
    )


def _notes(corpus: Corpus, origins: pl.DataFrame) -> pl.DataFrame:
    worded = origins.drop_nulls("claim")
    notes = in_notes(corpus, worded).join(origins.select("claim_id", "speaker", opened="seq"), on="claim_id")
    after, holds, player = pl.col("seq") > pl.col("opened"), pl.col("holds"), pl.col("player")
    return (
        notes.filter(player != pl.col("speaker"))
        .group_by("claim_id")
        .agg(
            note_takers=player.filter(after).n_unique(),
            noted=player.filter(after & holds).n_unique(),
            earlier_note_takers=player.filter(~after).n_unique(),
            noted_before=player.filter(~after & holds).n_unique(),
        )
    )


def _votes(corpus: Corpus, tree: pl.DataFrame) -> pl.DataFrame:
    """A reason is an utterance given with a vote. In a debate, that is the speech that carries the answer."""
    cast = corpus.votes.filter(~pl.col("automatic")).select("game_id", "ref", speaker="voter", voted=True).unique()
    said = corpus.utterances.join(cast, on=["game_id", "ref", "speaker"], how="left")
    reasons = said.filter(pl.col("voted") | (pl.col("kind") == "vote_reason")).select("game_id", "seq", reason=True)
    latest = reasons.group_by("game_id").agg(latest=pl.max("seq"))
    rows = tree.join(reasons, on=["game_id", "seq"], how="left").join(latest, on="game_id")
    possible = pl.min("seq") <= pl.first("latest")
    return rows.group_by("claim_id").agg(vote_reasons=pl.when(possible).then((ASSERTS & pl.col("reason")).sum()))
