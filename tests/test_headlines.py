"""The prose of the README and of the groupthink notebook says what the committed tables say."""

from pathlib import Path

import polars as pl
import pytest

ROOT = Path(__file__).parents[1]
SHIFTS = {row["design"]: row for row in pl.read_csv(ROOT / "figures" / "belief-shifts.csv").iter_rows(named=True)}


def test_the_readmes_headlines_are_the_tables():
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    first = SHIFTS["first accusation"]
    herding = pl.read_csv(ROOT / "figures" / "herding.csv", infer_schema_length=None)
    [fork] = herding.filter(design="fork", parents="all", voters="not the target").rows(named=True)
    assert f"{first['observed']:.0%} of listeners" in readme and f"against {first['baseline']:.0%} at" in readme
    for row, words in ((first, "points"), (fork, "points likelier to name them")):
        estimate, low, high = (round(100 * row[name]) for name in ("estimate", "ci_low", "ci_high"))
        assert f"{estimate} {words} (95% interval {low} to {high})" in readme


def test_the_readmes_conformity_is_the_tables():
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    curve = pl.read_csv(ROOT / "figures" / "conformity-curve.csv").filter(experiment="conformity-1.7B", sureness="all")
    row = curve.filter(peers="4_wrong").row(0, named=True)
    estimate, low, high = (round(100 * row[name]) for name in ("estimate", "ci_low", "ci_high"))
    assert f"{row['baseline']:.0%} alone, and {row['observed']:.0%} after four" in readme
    assert f"{estimate} points (95% interval {low} to {high})" in readme


def test_the_notebooks_answer_is_the_tables():
    said = {
        "effect": ("first accusation", "evil accuser", "evil target"),
        "no evidence": ("second accuser", "third or later accuser", "innocent target", "steady accuser"),
        "not identified": ("defence",),
        "association": ("convert accuses", "convert votes"),
    }
    assert all(SHIFTS[design]["verdict"] == verdict for verdict, designs in said.items() for design in designs)
    shares = {"first accusation": 1 / 7, "kept if not repeated": 1 / 3, "follower believed already": 7 / 10}
    assert {design: SHIFTS[design]["observed"] for design in shares} == pytest.approx(shares, abs=0.03)
