"""The benchmark judges what it measured, and measures every study."""

import pytest

import every_study
import turncoat as tc

# isort: split
from benchmarks import tables
from benchmarks.measure import in_new_process


def report(*, theirs=10.0, exponent=1.0, peak=3e9, start=0.2):
    def load(seconds, size):
        return [{"cpu": seconds, "clock": seconds, "added": size, "peak": size, "counts": [1, 2, 3, 4], "version": "1"}]

    def run(games):
        timed = {"herding": {"seconds": games**exponent, "answered": True}, "candour": {"answered": False}}
        return {"games": games, "studies": timed, "peak": peak, "written": {"seconds": 1, "peak": 1, "bytes": 1}}

    loading = {"turncoat": load(0.1, 1e8), "convokit": load(theirs, 1e9), "bytes": {"turncoat": 1, "convokit": 9}}
    growth = {"mafia": [run(1000), run(10_000), run(100_000)]}
    return tables.report(loading, growth, load(0.1, 1), {"import turncoat": [start]}, "a machine")


def test_targets_that_are_met():
    text, met = report(exponent=1.1)
    assert met and "**" not in text and "100 times" in text and "what these need: `candour`" in text


@pytest.mark.parametrize("worse", [{"theirs": 4.9}, {"exponent": 1.12}, {"peak": 4.1e9}, {"start": 0.6}])
def test_a_missed_target_is_reported(worse):
    text, met = report(**worse)
    assert not met and text.count("**no**") == 1


def test_only_the_marked_part_of_the_page_is_written(tmp_path):
    page = tmp_path / "size.md"
    page.write_text(f"Method\n{tables.BEGIN}\nold\n{tables.END}\nEnd\n", encoding="utf-8")
    tables.write_into(page, "new")
    assert page.read_text(encoding="utf-8") == f"Method\n{tables.BEGIN}\n\nnew\n\n{tables.END}\nEnd\n"


def test_the_studies_are_found():
    promised = {"stances", "graph", "cascades", "herding", "order_effects", "accuracy"}
    assert promised | {"false_claims", "infer", "detection_scores"} <= every_study.studies().keys()


def test_loading_is_measured_on_rows_that_were_read(tmp_path):
    corpus = tc.simulate_games(2)
    corpus.save(tmp_path)
    measured = in_new_process("loading.with_turncoat", tmp_path)
    assert measured["counts"] == [2, 14, corpus.utterances.height, sum(map(len, corpus.utterances["text"]))]
    assert measured["peak"] > measured["added"] > 0
