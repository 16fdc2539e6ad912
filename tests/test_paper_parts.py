"""What the paper is made with: the notebooks' cache, the bars, and the rule on handfuls."""

import polars as pl
import pytest

import turncoat as tc
from turncoat.report import kept
from turncoat.report.kept import Kept

MADE = [{"name": "one", "files": ["one.csv"]}], {"one.csv": b"a\n1\n"}
TABLE = pl.DataFrame(
    {
        "line": ["Seen", "Caused", "Rare"],
        "estimate": [0.5, 0.2, 0.9],
        "ci_low": [0.4, 0.1, 0.1],
        "ci_high": [0.6, 0.3, 1.0],
        "baseline": [None, None, None],
        "n": [100, 100, 9],
        "verdict": ["not identified", "effect", "effect"],
    }
)


def test_a_notebook_is_kept_until_its_cells_or_the_plan_change(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "cache_folder", lambda: tmp_path)
    Kept("book", ["cell"], {"probes": True}).write(MADE)
    assert Kept("book", ["cell"], {"probes": True}).read() == MADE
    assert Kept("book", ["other"], {"probes": True}).read() is None
    assert Kept("book", ["cell"], {"probes": False}).read() is None
    (file,) = tmp_path.glob("paper/*.zip")
    file.write_bytes(file.read_bytes()[:40])
    assert Kept("book", ["cell"], {"probes": True}).read() is None


def test_a_bar_is_hollow_if_it_shows_no_cause_and_missing_for_a_handful():
    ax = tc.plot.estimate_bars(TABLE, "line", unit="%")
    assert [(bar.get_width(), bar.get_facecolor() == (1, 1, 1, 1)) for bar in ax.patches] == [(0.5, True), (0.2, False)]
    assert {"50%", "20%", "too few cases", "n = 9"} <= {text.get_text() for text in ax.texts}
    with pytest.raises(tc.InputError, match="points"):
        tc.plot.estimate_bars(TABLE, "line", unit="point")


def test_a_forest_plot_draws_no_point_for_a_handful():
    drawn = {x for line in tc.plot.estimates(TABLE, "line").lines for x in line.get_xdata()}
    assert {0.5, 0.2} <= drawn and 0.9 not in drawn
