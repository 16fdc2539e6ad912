"""Checks a user's own annotations, and ties them to the utterances that they are about."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.errors import InputError, unknown
from turncoat.games import plain_role

_PLACE = ["game_id", "ref"]
_ACTS = ("origin", "repeat", "challenge")
_RELATIONS = ("accuse", "defend", "claim", "none", "unread")
_YES, _NO = {"true", "yes", "1", "1.0"}, {"false", "no", "0", "0.0"}


def as_frame(table: Any, what: str, required: Sequence[str]) -> pl.DataFrame:
    """A polars or pandas frame with these columns, as text."""
    if hasattr(table, "itertuples"):
        table = pl.DataFrame(table.astype(object).where(table.notna(), None).to_dict("list"), strict=False)
    if not isinstance(table, pl.DataFrame | pl.LazyFrame):
        raise InputError(f"Give the {what} as a polars or pandas frame, not as a {type(table).__name__}.")
    frame: pl.DataFrame = table.lazy().collect()
    if missing := [column for column in required if column not in frame]:
        raise InputError(f"The {what} need the columns {', '.join(required)}. Add {' and '.join(missing)}.")
    # One blank cell makes pandas read a column of whole numbers as 1.0, 2.0.
    return frame.with_columns(
        frame[name].cast(pl.String).str.strip_suffix(".0" * frame[name].dtype.is_float()) for name in required
    )


def placed(rows: pl.DataFrame, utterances: pl.DataFrame, what: str) -> pl.DataFrame:
    """Take ``seq``, ``round`` and ``speaker`` from the utterance that each row names."""
    for game_id, ref in rows.join(utterances, on=_PLACE, how="anti").select(_PLACE).head(1).iter_rows():
        stray = "" if game_id in utterances["game_id"] else ": it has no talk of such a game"
        raise InputError(
            f"The {what} name ref {ref!r} of game {game_id!r}, which is no utterance of this corpus{stray}. "
            "Take both from corpus.utterances, and keep them as text."
        )
    facts = ("seq", "round", "speaker")
    return rows.drop(facts, strict=False).join(utterances.select(*_PLACE, *facts), on=_PLACE, maintain_order="left")


def conformed(name: str, rows: pl.DataFrame, source: str) -> pl.DataFrame:
    try:
        table = schema.conform(name, rows).select(schema.TABLES[name].keys())
    except pl.exceptions.PolarsError as error:
        raise InputError(f"A column of the {name} has the wrong type: {str(error).splitlines()[0]}") from error
    return table.with_columns(pl.col("source").fill_null(pl.lit(source)))


def checked_stances(
    table: Any, utterances: pl.DataFrame, players: pl.DataFrame, source: str, *, complete: bool
) -> pl.DataFrame:
    rows = placed(as_frame(table, "stances", (*_PLACE, "relation", "target")), utterances, "stances")
    for relation in set(rows["relation"]).difference(_RELATIONS):
        raise unknown("relation", relation, _RELATIONS)
    aimed = rows.filter(pl.col("relation").is_in(["accuse", "defend"]))
    strays = aimed.join(players, left_on=["game_id", "target"], right_on=["game_id", "player"], how="anti")
    for game_id, ref, target in strays.select(*_PLACE, "target").head(1).iter_rows():
        raise unknown(f"target at ref {ref} of game {game_id}:", target, players.filter(game_id=game_id)["player"])
    roles = {role: plain_role(role) for role in rows.filter(relation="claim")["target"].drop_nulls()}
    target = pl.when(relation="claim").then(pl.col("target").replace(roles)).otherwise("target")
    rows = conformed("stances", rows.with_columns(target=target), source)
    if complete:
        rest = utterances.join(rows, on=_PLACE, how="anti").select(*_PLACE, "seq", "round", "speaker")
        rows = pl.concat([rows, conformed("stances", rest.with_columns(relation=pl.lit("none")), source)])
    return rows.unique([*_PLACE, "relation", "target"], keep="first", maintain_order=True)


def checked_claims(
    table: Any, utterances: pl.DataFrame, games: pl.DataFrame, source: str, *, complete: bool
) -> pl.DataFrame:
    """A game that was read and has no false claim gets one row, with the act ``none``. Unread talk keeps its rows."""
    given = as_frame(table, "claims", (*_PLACE, "claim_id", "claim", "act"))
    clean = given.filter(act="none").join(games, on="game_id", how="semi")["game_id"]
    rows = conformed("claims", placed(given.filter(pl.col("act").ne_missing("none")), utterances, "claims"), source)
    for act in set(rows["act"]).difference(_ACTS, ["unread"]):
        raise unknown("act", act, _ACTS)
    stated = rows.filter(pl.col("act") != "unread")
    origins = stated.group_by("game_id", "claim_id", maintain_order=True).agg((pl.col("act") == "origin").any())
    for game_id, claim_id, _ in origins.filter(~pl.col("act") | pl.col("claim_id").is_null()).head(1).iter_rows():
        raise InputError(f"Claim {claim_id!r} of game {game_id!r} needs an id, and a row with the act `origin`.")
    # Ids need differ only within a game, but the studies look a claim up by its id alone.
    shared = pl.col("game_id").n_unique().over("claim_id") > 1
    rows = rows.with_columns(
        claim_id=pl.when(shared).then(pl.format("{}/{}", "game_id", "claim_id")).otherwise("claim_id")
    )
    rest = (games if complete else clean.unique().sort().to_frame()).join(rows, on="game_id", how="anti")
    return pl.concat([rows, conformed("claims", rest.select("game_id").with_columns(act=pl.lit("none")), source)])


def checked_labels(table: Any, utterances: pl.DataFrame, source: str) -> pl.DataFrame:
    given = as_frame(table, "labels", _PLACE)
    if "label" not in given:
        raise InputError("The labels need the columns game_id, ref, label. Add label.")
    if isinstance(given.schema["label"], pl.List):
        given = given.explode("label")
    if given.schema["label"].is_nested() or ((words := _words(given["label"])) and words <= _YES | _NO):
        raise InputError("The column label holds a label's name, such as 'hedging'. Keep only the rows that have it.")
    if "value" in given and given["value"].count() and (given["value"].has_nulls() or _words(given["value"]) - _YES):
        raise InputError(
            "Every row counts as a use of its label, whatever its value. Keep only the rows that have the label, "
            "and drop the column value."
        )
    name = pl.col("label").cast(pl.String).str.strip_chars()
    given = given.select(*_PLACE, *(column for column in ("unread", "source") if column in given), name=name)
    rows = conformed("labels", placed(given.filter(pl.col("name") != ""), utterances, "labels"), source)
    # Where one coder could judge a message and another could not, the judgement stands.
    rows = rows.with_columns(pl.col("unread").fill_null(False)).sort("seq", "name", "unread", maintain_order=True)
    return rows.unique(["game_id", "seq", "name"], keep="first", maintain_order=True)


def _words(column: pl.Series) -> set[str]:
    return {str(cell).strip().lower() for cell in column.drop_nulls().unique()} - {""}
