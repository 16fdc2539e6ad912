"""The rules of Clocktower, fed the deals and moves of the 39 public games."""

from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import turncoat as tc
from clocktower_departures import DEPARTURES, differences, summary
from clocktower_replay import replay
from turncoat import schema

DOCS = Path(__file__).parents[1] / "docs" / "clocktower.md"


@pytest.fixture(scope="module")
def checks(public):
    return replay(public("clocktower"))


def test_every_move_is_compared(public, checks):
    corpus, counts = public("clocktower"), Counter(check.what for check in checks)
    assert (counts["winner"], counts["vote"], counts["tally"]) == (39, corpus.votes.height, corpus.ballots.height)
    assert counts["nomination"] == corpus.proposals.height
    always = {"vote", "tally", "nomination", "night choice", "Virgin", "new Demon", "impaired information"}
    assert always <= counts.keys() and not any(check.differs for check in checks if check.what in always)


def test_every_difference_has_a_departure_and_the_manual_lists_them(checks):
    assert {*differences(checks)["departure"]} == {*DEPARTURES}
    assert summary(checks) in DOCS.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("table", "column", "old", "new", "what"),
    [
        ("events", "detail", '{"evil_count": 1}', '{"evil_count": 2}', "information"),
        ("events", "value", "failed", "success", "result"),
        ("votes", "choice", "yes", "no", "tally"),
        ("games", "winner", "good", "evil", "winner"),
        ("players", "role", "Virgin", "Soldier", "Virgin"),
    ],
)
def test_a_doctored_log_gives_differences_that_nothing_explains(public, table, column, old, new, what):
    game = public("clocktower").select(["20250602_230550", "20250601_131012"])
    tables = {name: getattr(game, name) for name in schema.OWN_TABLES}
    tables[table] = tables[table].with_columns(pl.col(column).replace(old, new))
    assert what in differences(replay(tc.Corpus(tables))).filter(pl.col("departure").is_null())["what"]
