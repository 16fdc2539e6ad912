"""The two experiments on people, against independent counts and results, and their readers on invented files."""

import json
import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import turncoat as tc
from turncoat import schema
from turncoat.groupthink import crowd_effects, herding_yardstick

EXPECTED = Path(__file__).parents[2] / "shared" / "expected"
THREADS = """\
,task,method,d,v,session,hashed_turker,decision_order,hist,guess
0,dots,history,70.0,0,aa,-9000000000000000001,1.0,[],61.0
1,dots,history,70.0,0,aa,-9000000000000000002,2.0,[],90.0
2,dots,max,70.0,3,bb,-9000000000000000001,1.0,[],1200.0
3,dots,max,70.0,3,bb,17,3.0,"[1200.0, 44.0]",75.0
"""
CLINICIANS = """\
trial_id,clinician_id,experimental_cond,gender,race,numans,numtruth,treat_rec,round_num
1,1,Network,M,W,20,9,A,1
1,1,Network,M,W,14.5,9,C,2
1,2,Network,M,W,NA,9,B,1
1,3,Control,F,B,30,9,A,1
2,3,Control,F,B,30,9,A,1
"""


def loaded(tmp_path, text, **options):
    (tmp_path / "data.csv").write_text(text, "utf-8")
    return tc.load(tmp_path / "data.csv", **options)


def test_a_thread_shows_each_person_only_their_list(tmp_path):
    corpus = loaded(tmp_path, THREADS)
    assert corpus.games["condition"].to_list() == ["control", "max 3"] and corpus.players["player"].n_unique() == 3
    view = corpus.view("bb", "17")
    assert view.events["value"].to_list() == ["[1200, 44]"]
    assert view.votes.select("ref", "choice").rows() == [("5", "75")]
    assert corpus.view("bb").votes.is_empty() and corpus.view("bb", "-9000000000000000001").events.is_empty()


def test_a_copy_and_a_missing_estimate_are_kept_and_marked(tmp_path):
    corpus = loaded(tmp_path, CLINICIANS)
    assert corpus.votes.select("ref", "flag").rows() == [("2", None), ("3", None), ("5", None), ("6", "copy")]
    assert corpus.events.filter(kind="abstention")["ref"].to_list() == ["4"] and corpus.probes.height == 5
    assert loaded(tmp_path, f"Study 1\n\n{CLINICIANS}").votes["ref"][0] == "4"
    assert corpus.games["cluster"].to_list() == ["network-WM-1", "control-BF", "control-BF"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (THREADS.replace("90.0", "many"), r"csv:3: .*guess is 'many'"),
        (THREADS.replace("44.0]", "44.0"), r"csv:5: .*hist is"),
        (THREADS.replace("guess", "g"), "line 1: It has no column guess"),
        (THREADS.partition("\n")[0], "no whole row"),
        (CLINICIANS.replace("9,C,2", "9,C,1"), r"csv:3: .*already"),
        (CLINICIANS.replace("1,3,Control", "1,3,Solo"), r"csv:5: .*not Network or Control"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, fault):
    with pytest.raises(tc.InputError, match=fault):
        loaded(tmp_path, text, strict=True)


def shown_values():
    return pl.col(schema.SHOWN).str.count_matches(r"\d+")


def test_totals(public):
    threads, clinicians = public("wisdom-of-threads"), public("clinicians")
    shown = threads.votes.select(shown_values()).to_series()
    sizes = len(threads), threads.players["player"].n_unique(), len(shown), (shown > 0).sum(), shown.sum()
    assert sizes == (33, 6196, 11748, 9895, 44002)
    sizes = len(clinicians), clinicians.players["player"].n_unique(), clinicians.players.height, clinicians.votes.height
    assert sizes == (28, 725, 1009, 2636)
    assert [table["flag"].null_count() for table in (clinicians.votes, clinicians.probes)] == [1880, 1895]
    for corpus in (threads, clinicians):
        assert corpus.players["human"].all() and (corpus.load_issues["severity"] == "note").all()


@pytest.mark.skipif(
    not EXPECTED.is_dir() and not os.environ.get("CI"), reason="the per-game counts are not beside the checkout"
)
@pytest.mark.parametrize("name", ["wisdom-of-threads", "clinicians"])
def test_every_game(name, public):
    corpus, expected = public(name), json.loads((EXPECTED / f"{name}.json").read_bytes())["games"]
    value, rounds = pl.col("choice").cast(pl.Float64), [pl.col("round") == now for now in (1, 2, 3)]
    counts = corpus.votes.group_by("game_id").agg(
        answers=pl.len(),
        median=value.median(),
        answers_with_shown=(shown_values() > 0).sum(),
        shown_values=shown_values().sum(),
        answers_by_round=pl.concat_arr([at.sum() for at in rounds]),
        median_by_round=pl.concat_arr([value.filter(at).median() for at in rounds]),
    )
    games = corpus.games.join(counts, on="game_id").join(corpus.players.group_by("game_id").len("people"), on="game_id")
    games = games.join(corpus.probes.group_by("game_id").len("rows"), on="game_id", how="left")
    found = {row["game_id"]: row | json.loads(row["meta"] or "{}") for row in games.cast({"truth": int}).to_dicts()}
    assert found.keys() == expected.keys()
    for game_id, facts in expected.items():
        for key, fact in facts.items():
            assert found[game_id][key] == pytest.approx(fact), (game_id, key)


@pytest.mark.parametrize("name", ["wisdom-of-threads", "clinicians"])
def test_a_save_keeps_everything(name, public, tmp_path):
    corpus = public(name)
    corpus.save(tmp_path)
    again = tc.load(tmp_path)
    for table in schema.OWN_TABLES:
        assert_frame_equal(getattr(again, table), getattr(corpus, table))


def near(*numbers, within=0.006):
    return pytest.approx(numbers, abs=within)


def side(name):
    return name, f"{name}_low", f"{name}_high"


def test_the_clinicians_checked_results(public):
    corpus = public("clinicians")
    table, interval = tc.herding(corpus), ("estimate", "ci_low", "ci_high")
    assert table.select("estimate", "observed", "baseline").row(0) == near(0.36, 0.57, 0.22)
    assert table.select("n", "n_clusters", "verdict").row(0) == (294 + 203, 14 + 203, "effect")
    assert "stands in" in table["reason"][0]
    # These have the degrees of freedom of the networks alone, and so are a little wider than the check's.
    assert table.select(interval).row(0) == near(0.36, 0.14, 0.57, within=0.03)
    assert table.select(interval).rows()[2:] == [near(0.57, 0.40, 0.74, within=0.01), near(0.22, 0.08, 0.35)]
    spread, error, median = crowd_effects(corpus).iter_slices(1)
    assert spread.select(*interval, *side("observed")).row(0) == near(0.49, 0.39, 0.62, 0.56, 0.46, 0.68)
    assert spread.select(side("baseline")).row(0) == near(1.14, 1.01, 1.28, within=0.01)
    assert error.select(*side("observed"), *side("baseline")).row(0) == near(
        -4.3, -5.6, -3, 0.9, -0.9, 2.8, within=0.05
    )
    assert error.select(interval).row(0) == near(-5.3, -7.5, -3.0, within=0.2)
    assert median.select(side("observed")).row(0) == near(0.3, -0.5, 1.0, within=0.05)
    misses = herding_yardstick(corpus).filter(estimator="weight")
    assert misses["estimate"].to_list() == [pytest.approx(table["baseline"][0])] * 2


def test_the_clinicians_treatments(public):
    corpus = public("clinicians")
    right = corpus.probes.filter(pl.col("flag").is_null(), pl.col("round") != 2).with_columns(pl.col("answer") == "C")
    people = right.pivot("round", index=["game_id", "player"], values="answer").drop_nulls()
    people = people.with_columns(change=100 * (pl.col("3").cast(int) - pl.col("1").cast(int)))
    alone = pl.col("game_id").str.starts_with("control")
    networks = people.filter(~alone).group_by("game_id").agg(pl.mean("change"))
    assert (networks["change"].mean(), people.filter(alone)["change"].mean()) == near(6.1, 4.4, within=0.05)


def test_the_threads_checked_results(public):
    corpus = public("wisdom-of-threads")
    table = tc.herding(corpus)
    arms = table[1:7]
    assert tuple(arms["observed"]) == near(0.188, 0.187, 0.254, 0.388, 0.145, 0.245, within=0.0006)
    assert tuple(arms["baseline"][:3]) == near(0.021, 0.025, 0.036, within=0.0006)
    assert arms["verdict"].to_list() == ["no evidence"] * 3 + ["not identified"] * 3 and "place" in arms["reason"][3]
    assert table.select("n_clusters", "verdict").row(0) == (17, "effect") and "only 4" in table["reason"][0]
    errors = crowd_effects(corpus).filter(measure="group_error").select("estimate", "ci_low", "ci_high").rows()
    assert errors[2::3] == [near(-0.18, -0.51, 0.16), near(0.37, 0.0, 0.75)]
    highest = tc.cases(crowd_effects, corpus).filter(pl.col("contrast").str.contains("max 3"), "exposed")
    signed = highest["error"].drop_nulls().to_numpy()
    assert (np.mean(signed), *stats.ttest_1samp(signed, 0).confidence_interval()) == near(0.54, 0.09, 0.99)


def test_the_threads_weight_without_outliers(public):
    corpus = public("wisdom-of-threads")
    shown, truth = pl.col(schema.SHOWN).str.json_decode(pl.List(pl.Float64)), pl.col("truth").cast(pl.Float64)
    rows = corpus.votes.join(corpus.games, on="game_id").with_columns(guess=pl.col("choice").cast(pl.Float64))
    rows = rows.filter(
        own.is_between(truth / 10, truth * 10) for own in (pl.col("guess"), shown.list.min(), shown.list.max())
    )
    x, y = shown.list.eval(pl.element().log()).list.mean(), pl.col("guess").log()
    rows = rows.with_columns(x=x - x.mean().over("condition", "truth"), y=y)
    slopes = rows.group_by("condition").agg(pl.col("x").dot("y") / pl.col("x").dot("x")).sort("condition")
    assert tuple(slopes["x"]) == near(0.275, 0.476, 0.454, 0.274, 0.370, 0.187)
