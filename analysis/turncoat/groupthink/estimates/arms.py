"""Which people are an experiment's control, and which are exposed."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.features.assignment import ORDERS, Declared, declared, is_random, with_assignment
from turncoat.features.estimates import estimators
from turncoat.groupthink.estimates.naming import named_controls

_EXPOSURES = ("visible", "arm", "condition")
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
    """``people`` are rows of :func:`estimators`, each with its ``level`` of the column.

    ``control`` is None where the log does not say which arm it is.
    """

    people: pl.DataFrame
    column: str
    control: Any
    arms: list[Any]
    random: bool
    by_name: bool = False

    def at(self, level: Any) -> pl.DataFrame:
        return self.people.filter(pl.col("level") == level)

    def contrast(self, arms: Sequence[Any]) -> str:
        if self.people.schema["level"] == pl.Boolean and not self.control:
            return self.column
        return self.against(arms)

    def against(self, arms: Sequence[Any]) -> str:
        return f"{self.column} {', '.join(map(str, arms))} against {self.control}"

    def unsettled(self) -> str:
        return (
            f"The log does not say which value of {self.column} ({', '.join(map(str, self.arms))}) is the control. "
            "Name that arm control, or set shown_estimates to [] in its rows alone."
        )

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


def controlled(corpus: Corpus, randomized: Declared) -> tuple[list[Experiment], str]:
    """The experiments whose control is known, and what to say if there is none."""
    found = [own for _, shape in experiments(corpus, randomized) for own in shape]
    reason = next((own.unsettled() for own in found if own.control is None), NO_CONTROL)
    return [own for own in found if own.control is not None], reason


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
    levels = cases.group_by("level").agg(pl.col("saw", "visible", "stand_in").any()).sort("level")
    if not 2 <= levels.height <= _MOST_ARMS:
        return None
    arms, unseeing = levels["level"].to_list(), levels.filter(~pl.col("saw"))["level"].to_list()
    controls = unseeing if len(unseeing) == 1 else named_controls(column, unseeing or arms)
    if len(controls) != 1:
        return Experiment(rows, column, None, arms, random)
    control = levels.row(arms.index(controls[0]), named=True)
    if not (control["visible"] or control["stand_in"]) and cases.filter(level=control["level"])["saw"].all():
        rows = rows.with_columns(pl.col("saw") & (pl.col("level") != control["level"]))
    arms.remove(control["level"])
    return Experiment(rows, column, control["level"], arms, random, by_name=len(unseeing) != 1)
