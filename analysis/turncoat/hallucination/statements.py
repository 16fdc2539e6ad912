"""The claims that a study of spread starts from."""

from typing import Any

import polars as pl

from turncoat.annotate.checks.detector import SOURCE
from turncoat.annotate.coverage import claim_gaps
from turncoat.annotate.false_claims import checked, false_claims
from turncoat.corpus.attach import as_frame, checked_claims
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import analysable
from turncoat.errors import InputError, NotAnswerable

ASSERTS = pl.col("act") != "challenge"
_STATEMENTS_TRIED = 200


def checked_games(corpus: Corpus) -> pl.DataFrame:
    """The games whose talk was searched for false claims, each with its ``source``."""
    attached = corpus.claims.group_by("game_id").agg(pl.col("source").min())
    games = checked(corpus).games.select("game_id").join(attached, on="game_id", how="left", maintain_order="left")
    return games.with_columns(pl.col("source").fill_null(SOURCE))


def statements_of(corpus: Corpus, claims: Any) -> pl.DataFrame:
    """The statements of these games' claims, in order. Each claim opens with its one ``origin``."""
    given = as_frame(false_claims(corpus) if claims is None else claims, "claims", ("game_id", "act"))
    own = given.filter(pl.col("act").ne_missing("unread")).join(
        corpus.games, on="game_id", how="semi", maintain_order="left"
    )
    if "claim" not in own:
        own = own.with_columns(claim=pl.lit(None, pl.String))
    rows = checked_claims(own, corpus.utterances, corpus.games, "user", complete=False).filter(pl.col("act") != "none")
    is_origin = pl.col("act") == "origin"
    opening = pl.col("seq").filter(is_origin).min().over("claim_id")
    for claim_id, ref in rows.filter(pl.col("seq") < opening).select("claim_id", "ref").head(1).iter_rows():
        raise InputError(
            f"Claim {claim_id!r} has a statement at ref {ref}, before its origin. Mark the first as origin."
        )
    rows = rows.sort("game_id", opening, "claim_id", "seq", ~is_origin, maintain_order=True)
    rows = rows.unique(["claim_id", "seq"], keep="first", maintain_order=True)
    # Whether a later speaker is a second origin follows from who could hear what.
    return rows.with_columns(act=pl.when(is_origin & (pl.col("seq") > opening)).then(pl.lit("repeat")).otherwise("act"))


def checked_against(corpus: Corpus, claims: Any) -> Any:
    """A table of claims may cover more games than the corpus, but one that covers none of them is a mistake."""
    if claims is None:
        return None
    given = as_frame(claims, "claims", ("game_id", "act"))
    if given.height and given.join(corpus.games, on="game_id", how="semi").is_empty():
        raise InputError(f"The claims are about other games, such as {given['game_id'][0]!r}. Load those.")
    return given


def some_claims(corpus: Corpus) -> pl.DataFrame:
    """The first false claims: enough to show whether a study of their spread applies."""
    claims = false_claims(analysable(corpus))
    if claims.is_empty():
        raise no_claims(corpus)
    return claims.filter(pl.col("claim_id").is_in(claims["claim_id"].head(_STATEMENTS_TRIED).implode()))


def no_claims(corpus: Corpus, *, detected: bool = True) -> NotAnswerable:
    gaps = claim_gaps(analysable(corpus)) if detected else ""
    return NotAnswerable(f"No false claim is known in these games. {gaps}".strip())


def not_checked(gaps: str) -> pl.Expr:
    return pl.lit(gaps or None, pl.String).alias("not_checked")


def sources(rows: pl.DataFrame) -> pl.Expr:
    """What a result rests on: labels, the detector, a judge."""
    return pl.lit(" and ".join(rows["source"].drop_nulls().unique().sort()), pl.String).alias("source")
