"""Sorts a study's cases into groups, by a column of the games or of the players, and compares the groups."""

import warnings
from collections.abc import Sequence
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.features.assignment import Declared, declared, is_random
from turncoat.inference.contrasts import contrasts
from turncoat.inference.measures import Measure
from turncoat.inference.results import SIZES, results

# A flat log keeps a column that describes the speaker on their rows.
_WHO = {"players": "player", "utterances": "speaker", "votes": "voter"}
_NUMBERS = dict.fromkeys(("estimate", "ci_low", "ci_high", "p_value", "observed", "baseline"), schema.NUMBER)


def groups_of(corpus: Corpus, by: str) -> pl.DataFrame:
    """The ``group`` of each game, or of each game's ``player``. There are at least two."""
    tables = [table for table in ("games", *_WHO) if by in corpus._columns(table)]
    if not tables:
        raise unknown("column of games or players", by, [*corpus._columns("players"), *corpus._columns("games")])
    who = {} if tables[0] == "games" else {"player": _WHO[tables[0]]}
    groups: pl.DataFrame = getattr(corpus, tables[0]).select("game_id", **who, group=by).drop_nulls()
    if groups["group"].dtype.is_nested():
        raise InputError(f"{by} holds lists. Compare by a column with one value for each game or player.")
    groups = groups.unique(maintain_order=True)
    if groups.drop("group").is_duplicated().any():
        raise InputError(f"{by} changes within a player's game. Compare by a column that describes games or players.")
    if (levels := groups["group"].unique()).len() < 2:
        held = f"is always {levels[0]!r}" if len(levels) else "is not recorded"
        raise NotAnswerable(f"{by} {held} in these games, so there are no two groups. Join games in which it differs.")
    return groups


def compared(
    measures: Sequence[Measure], corpus: Corpus, groups: pl.DataFrame, by: str, reference: Any, randomized: Declared
) -> pl.DataFrame:
    """One family of tests over all the measures. ``groups`` is from :func:`groups_of`."""
    no_players = "player" in groups and not any(measure.rows["player"].count() for measure in measures)
    measures = [_grouped(measure, corpus, groups, by) for measure in measures]
    used = pl.concat(measure.rows.select("game_id", "group", "simulated") for measure in measures)
    levels = used["group"].unique().sort().to_list()
    if len(levels) < 2:
        cause = "This study's cases are whole games, and no two" if no_players else "No two of this study's cases"
        raise NotAnswerable(f"{cause} differ in {by}.")
    if reference is not None and reference not in levels:
        raise InputError(f"No case has {by} {reference!r}. Give as reference one of {levels[:8]}.")
    reference = levels[0 if reference is None else levels.index(reference)]
    rows = [
        row | {"unit": "points" * bool(own.unit), "identified": own.identified}
        for own in measures
        for row in contrasts(own, reference)
    ]
    keys = {name: own.rows.schema[name] for own in measures for name in own.by}
    keys |= dict.fromkeys(("group", "reference"), used.schema["group"])
    told = {"n_reference": schema.INTEGER, "unit": schema.TEXT, "identified": schema.BOOLEAN}
    table = pl.DataFrame(rows, keys | _NUMBERS | SIZES | told)
    games = corpus.games.join(used, on="game_id", how="semi")
    # Players at one table act on each other, so only what was assigned to whole games identifies a cause.
    whole_games = used.select((pl.col("group").n_unique().over("game_id") == 1).all()).item()
    assigned = whole_games and games.select(is_random(by, declared(corpus, randomized)).all()).item()
    lacking = pl.col("observed").is_null() | pl.col("baseline").is_null()
    return results(
        table,
        simulated=used["simulated"].any(),
        cause=pl.col("identified") & assigned,
        obstacle=pl.when(lacking).then(pl.lit("Only one of the two groups has cases that give this estimate.")),
        measures=pl.format("The difference of {} {} from {}", pl.lit(by), "group", "reference"),
        unit=pl.col("unit"),
    ).select(*keys, *_NUMBERS, "p_adjusted", *SIZES, "n_reference", "verdict", "reason", "simulated")


def _grouped(measure: Measure, corpus: Corpus, groups: pl.DataFrame, by: str) -> Measure:
    if "player" in groups:
        # A case of a whole game is in the group that all its players are in.
        seats = corpus.players.select("game_id", "player").join(groups, on=["game_id", "player"], how="left")
        tables = seats.filter(pl.col("group").n_unique().over("game_id") == 1).unique("game_id")
        groups = pl.concat([groups, tables.with_columns(player=pl.lit(None, schema.TEXT))])
    rows = measure.rows.drop("group", strict=False)
    rows = rows.join(groups, on=groups.columns[:-1], how="left", nulls_equal=True, maintain_order="left")
    if 0 < (left_out := rows["group"].null_count()) < rows.height:
        warnings.warn(
            f"{left_out:,} of {rows.height:,} cases have no one value of {by}, and are left out.", stacklevel=5
        )
    grouped = measure.with_rows(rows.drop_nulls("group"))
    grouped.who = [*measure.who, *([by] if by in measure.by else [])]
    return grouped
