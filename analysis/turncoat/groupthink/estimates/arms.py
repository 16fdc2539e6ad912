"""Which people are an experiment's control, and which are exposed."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.features.assignment import ORDERS, Declared, declared, is_random, with_assignment
from turncoat.features.estimates import estimators
from turncoat.groupthink.designs.assigned import CONTROL

_EXPOSURES = ("visible", "arm", "condition")
_CONTROL = rf"{CONTROL}|(?i)^(un(exposed|seen)|individual|nominal|not[ _-].*)$"
_MOST_ARMS = 12
NO_CONTROL = (
    "People who share a bias, or who think again, come near each other without looking. The missing control is an "
    "arm, assigned at random, that sees nobody's estimate; if a column marks one, declare it as randomized."
)
FEW_CLUSTERS = (
    "An arm has too few independent games whose estimates vary to give an interval. If its people worked alone, "
    "set the column nominal to true in its games, and each of them counts."
)


class Experiment(NamedTuple):
    """``people`` are rows of :func:`estimators`, each with its ``level`` of the column."""

    people: pl.DataFrame
    column: str
    control: Any
    arms: list[Any]
    random: bool

    def at(self, level: Any) -> pl.DataFrame:
        return self.people.filter(pl.col("level") == level)

    def contrast(self, arms: Sequence[Any]) -> str:
        if self.people.schema["level"] == pl.Boolean and not self.control:
            return self.column
        return f"{self.column} {', '.join(map(str, arms))} against {self.control}"

    def obstacle(self, arm: Any) -> str | None:
        if not self.random:
            return f"{self.column} varies but is not known to be random: if it was, declare randomized={self.column!r}."
        if not self.at(arm)["saw"].any():
            return "Nobody in this arm saw the others' estimates, so a difference is no social influence."
        return None


def few_controls(cases: pl.DataFrame) -> list[str]:
    count = cases.filter(~pl.col("exposed"))["cluster"].n_unique()
    return [f"The control has only {count} independent groups."] * (1 < count < 6)


def experiments(corpus: Corpus, randomized: Declared) -> Iterator[tuple[pl.DataFrame, list[Experiment]]]:
    """Each table of :func:`estimators`, with an experiment for each column that has arms in it."""
    names = declared(corpus, randomized)
    known = [*corpus._columns("votes"), *corpus._columns("games"), *corpus._columns("players")]
    for people in estimators(corpus):
        games = corpus.games.join(people, on="game_id", how="semi")
        recorded = games["randomized"].explode().drop_nulls().unique(maintain_order=True)
        asked = (
            [name for name in own if name in known and name not in ORDERS] for own in (names, recorded, _EXPOSURES)
        )
        found = [own for column in next(filter(None, asked), ()) if (own := _experiment(corpus, people, column, names))]
        # An arm's name can be all that says who saw nobody.
        for own in found:
            unseeing = own.people.filter(~pl.col("saw")).select("game_id", "seq", unseeing=True)
            marked = people.join(unseeing, on=["game_id", "seq"], how="left", maintain_order="left")
            people = marked.with_columns(pl.col("saw") & pl.col("unseeing").is_null()).drop("unseeing")
        yield people, found


def _experiment(corpus: Corpus, people: pl.DataFrame, column: str, names: Sequence[str]) -> Experiment | None:
    # A column may be on the votes of one source, and only on the games of another.
    games = corpus.games.select(
        "game_id", random=is_random(column, names), of_game=column if column in corpus.games else None
    )
    rows = with_assignment(people.with_columns(voter="player"), corpus, column)
    rows = rows.join(games, on="game_id", maintain_order="left").with_columns(level=pl.coalesce("level", "of_game"))
    rows = rows.drop_nulls("level")
    random = rows["random"].any()
    rows = (rows.filter("random") if random else rows).drop("voter", "random", "of_game")
    cases = rows.drop_nulls(["last", "others"]).filter(~pl.col("confederate"))
    levels = cases.group_by("level").agg(pl.col("saw", "visible").any())
    if not 2 <= levels.height <= _MOST_ARMS:
        return None
    levels = levels.with_columns(named=pl.col("level").cast(pl.String).str.contains(_CONTROL))
    control = levels.sort("saw", "named", "level", descending=[False, True, False]).row(0, named=True)
    if control["named"] and not control["visible"] and cases["saw"].all() and not cases["stand_in"].any():
        rows = rows.with_columns(pl.col("saw") & (pl.col("level") != control["level"]))
    arms = [level for level in levels["level"].sort() if level != control["level"]]
    return Experiment(rows, column, control["level"], arms, random)
