"""Sorts a study's cases into groups, by a column of the games or of the players, and compares the groups."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.contests import by_game_in, lone_contests, with_note
from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.features.assignment import Declared, declared, is_random
from turncoat.inference.contrasts import contrasts
from turncoat.inference.measures import Measure
from turncoat.inference.results import SIZES, results

# A flat log keeps a column that describes the speaker on their rows.
_WHO = {"players": "player", "utterances": "speaker", "votes": "voter"}
_SEATS_OF_NO_ACCIDENT = 10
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


def only_among(measure: Measure, corpus: Corpus, among: Mapping[str, Any]) -> Measure:
    """The cases of the players who have these values."""
    if not isinstance(among, Mapping):
        raise InputError("among gives columns of players and their values, as in {'team': 'good'}.")
    players = corpus.players
    for column, value in among.items():
        if column not in players:
            raise unknown("column of players", column, players.columns)
        if value not in (values := corpus.players[column].drop_nulls().unique().sort().to_list()):
            raise InputError(f"No player has {column} {value!r}. Give in among one of {values[:8]}.")
        players = players.filter(pl.col(column) == pl.lit(value))
    return measure.with_rows(measure.rows.join(players, on=["game_id", "player"], how="semi", maintain_order="left"))


def compared(
    measures: Sequence[Measure], corpus: Corpus, groups: pl.DataFrame, by: str, reference: Any, randomized: Declared
) -> pl.DataFrame:
    """One family of tests over all the measures. ``groups`` is from :func:`groups_of`."""
    no_players = "player" in groups and not any(measure.rows["player"].count() for measure in measures)
    measures = [_grouped(measure, corpus, groups, by) for measure in measures]
    used = pl.concat(own.rows.select("game_id", "cluster", "player", "group", "simulated") for own in measures)
    contests = [lone_contests(own.rows, corpus, ["group"]) for own in measures]
    measures = [
        own.with_rows(own.rows.with_columns(by_game_in(lone))) for own, lone in zip(measures, contests, strict=True)
    ]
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
    table = results(
        table,
        simulated=used["simulated"].any(),
        cause=pl.col("identified") & assigned,
        obstacle=pl.when(lacking).then(pl.lit("Only one of the two groups has cases that give this estimate.")),
        measures=pl.format("The difference of {} {} from {}", pl.lit(by), "group", "reference"),
        unit=pl.col("unit"),
    ).select(*keys, *_NUMBERS, "p_adjusted", *SIZES, "n_reference", "verdict", "reason", "simulated")
    if any(map(len, contests)):
        note = "A group's games come from one contest, so they are resampled, and describe that contest alone."
        table = table.with_columns(with_note(pl.lit(True), note))
    if by not in ("team", "role") and (caution := _unlike_teams(used, corpus, by)):
        warnings.warn(caution, stacklevel=3)
        table = table.with_columns(with_note(pl.lit(True), caution))
    return table


def _unlike_teams(used: pl.DataFrame, corpus: Corpus, by: str) -> str | None:
    """Evil players act otherwise, so a group that has none of them differs for that reason alone."""
    seats = used.drop("simulated").unique().join(corpus.players.drop_nulls("team"), on=["game_id", "player"])
    teams = seats.group_by("group").agg(pl.col("team").unique(), pl.len()).sort("group")
    one_sided = teams.filter(pl.col("team").list.len() == 1, pl.col("len") >= _SEATS_OF_NO_ACCIDENT)
    if one_sided.is_empty() or seats["team"].n_unique() < 2:
        return None
    group, (team,), _ = one_sided.row(0)
    return f"All with {by} {group!r} are {team}, and not all others are: compare with among={{'team': {team!r}}}."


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
