import polars as pl
import pytest
from statsmodels.stats.multitest import multipletests

import turncoat as tc
from turncoat.report.primary import Primary, primary_tests


def found(p_value, *, cause=True, corpus="here", verdict="effect"):
    row = {"estimate": 0.2, "ci_low": 0.1, "ci_high": 0.3, "p_value": p_value, "n": 9, "n_games": 9, "n_clusters": 9}
    row |= {"verdict": verdict, "reason": "Its own reason.", "simulated": True}
    return Primary("Does it?", corpus, lambda _: pl.DataFrame([row]), cause)


def corpus_named(name):
    if name != "here":
        raise tc.NotAnswerable(f"The corpus {name} could not be fetched.")


def test_the_tests_are_one_family():
    table = primary_tests(corpus_named, [found(0.001), found(0.002, cause=False), found(0.03), found(0.04)])
    assert table["p_adjusted"].to_list() == pytest.approx(multipletests(table["p_value"], method="holm")[1])
    assert table["verdict"].to_list() == ["effect", "association", "no evidence", "no evidence"]


def test_a_test_that_cannot_be_made_says_why_and_helps_no_other():
    tests = [found(0.02), found(0.001, corpus="gone"), found(0.001, verdict="not identified")]
    table = primary_tests(corpus_named, tests)
    assert table["p_adjusted"].to_list() == [pytest.approx(0.06), None, None]
    assert table["reason"][1:].to_list() == ["The corpus gone could not be fetched.", "Its own reason."]
    with pytest.raises(tc.NotAnswerable, match="gone"):
        primary_tests(corpus_named, tests[1:2])
