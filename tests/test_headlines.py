"""The prose of the tutorial and of the groupthink notebook says what the numbers say."""

import re
from pathlib import Path

import polars as pl
import pytest

ROOT = Path(__file__).parents[1]
SHIFTS = {row["design"]: row for row in pl.read_csv(ROOT / "figures" / "belief-shifts.csv").iter_rows(named=True)}


def test_the_tutorial_runs_and_quotes_its_own_answer(monkeypatch):
    monkeypatch.chdir(ROOT)
    page, names = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8"), {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    answer, prose = names["answer"], " ".join(page.split())
    estimate, low, high = (round(100 * answer[name]) for name in ("estimate", "ci_low", "ci_high"))
    assert answer["verdict"] == "effect" and f"{estimate} points (95% interval {low} to {high})" in prose
    assert f"{answer['observed']:.0%} of the earlier ones where they are visible, and {answer['baseline']:.0%}" in prose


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
