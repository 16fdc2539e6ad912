"""Whether a label spreads: by hand, against a plain recount, and in worlds where the truth is known."""

from pathlib import Path

import polars as pl
import pytest
from maintenance import label_worlds
from maintenance.label_worlds import LABEL, World, simulate
from polars.testing import assert_frame_equal

import turncoat as tc
from helpers import talk
from turncoat import schema
from turncoat.corpus import parts
from turncoat.report.tables import as_csv

ROOT = Path(__file__).resolve().parents[1]


def labelled(*lines, **common):
    """From (speaker, audience, text). "yes" has the label, and "?" could not be judged."""
    corpus = talk(*(dict(zip(("speaker", "audience", "text"), line, strict=True)) for line in lines), **common)
    marked = corpus.utterances.filter(pl.col("text") != "no")
    return corpus.with_labels(marked.with_columns(label=pl.lit(LABEL), unread=pl.col("text") == "?"))


def heard(corpus):
    return tc.label_spread(corpus, LABEL).row(by_predicate=pl.col("design") == "heard", named=True)


def compared_turns(corpus):
    return tc.cases(tc.label_spread, corpus, LABEL).filter(design="heard").sort("ref").select("player", "x", "y").rows()


@pytest.fixture(scope="module")
def spreading():
    return simulate(World(lift=0.3), games=40)


def test_only_those_yet_to_use_it_are_compared_and_unread_turns_are_left_out():
    start = [("Al", "Cy|Di", "yes"), ("Al", "Cy", "no"), ("Bo", "", "no")]
    assert compared_turns(labelled(*start, ("Di", "", "no"), ("Cy", "", "yes"), ("Bo", "", "yes"))) == [
        ("Bo", 0, 0),
        ("Di", 1, 0),
        ("Cy", 1, 1),
    ]
    corpus = labelled(*start, ("Di", "", "?"), ("Cy", "", "yes"))
    assert compared_turns(corpus) == [("Bo", 0, 0), ("Cy", 1, 1)]
    assert [heard(corpus)[name] for name in ("observed", "n_uses", "n_unread", "verdict")] == [
        1,
        2,
        1,
        "not identified",
    ]


def test_a_use_counts_from_when_it_is_learned_until_it_is_forgotten():
    corpus = labelled(("Al", "Bo", "yes"), *[("Bo", "", "no"), ("Cy", "", "no")] * 3)
    seqs = corpus.utterances["seq"]
    window = {"learned_seq": seqs[2], "forgotten_seq": seqs[4]}
    audiences = corpus.audiences.with_columns(
        pl.when(seq=seqs[0]).then(moment).otherwise(name).alias(name) for name, moment in window.items()
    )
    corpus = tc.Corpus({name: getattr(corpus, name) for name in schema.OWN_TABLES} | {"audiences": audiences})
    assert [x for player, x, _ in compared_turns(corpus) if player == "Bo"] == [0, 1, 0]


def test_the_slope_equals_a_plain_recount(spreading):
    used, rows = set(spreading.labels.select("game_id", "seq").rows()), []
    for game in spreading.utterances.join(spreading.audiences, on=["game_id", "seq"]).partition_by("game_id"):
        users, knowers = [], set()
        for game_id, seq, number, speaker, listeners in game["game_id", "seq", "round", "speaker", "listeners"].rows():
            if speaker not in users:
                rows.append((f"{game_id} {number} {len(users)}", int(speaker in knowers), int((game_id, seq) in used)))
            if (game_id, seq) in used:
                users.append(speaker)
                knowers.update(listeners)
    turns = pl.DataFrame(rows, ["stratum", "x", "y"], orient="row")
    x = pl.col("x") - pl.mean("x").over("stratum")
    row = heard(spreading)
    assert row["observed"] == pytest.approx(turns.select((x * pl.col("y")).sum() / (x * x).sum()).item())
    assert row["n"] == turns.filter(x != 0).height
    assert row["estimate"] == pytest.approx(row["observed"] - row["baseline"])
    assert row["verdict"] == "association"


def test_the_order_of_speaking_is_not_taken_for_spread():
    """The first room speaks first, so its use is followed by hearers, and a later use ends a spell of non-hearers."""
    row = heard(simulate(World(rooms=True, rounds=1, shared=1.5), games=300))
    assert row["observed"] < -0.1 and row["ci_low"] < 0 < row["ci_high"]


def test_where_all_hear_everything_only_the_timing_is_identified():
    pairs = [
        labelled(
            *((name, "", "yes" if seat - g % 6 in (0, 1) else "no") for seat, name in enumerate("ABCDEFGH")), game=g
        )
        for g in range(18)
    ]
    table = tc.label_spread(pairs[0].join(*pairs[1:]), LABEL)
    assert table["verdict"].to_list() == ["not identified", "association"]
    assert "private audience" in table["reason"][0] and table["estimate"][0] is None
    assert tc.cases(tc.label_spread, pairs[0], LABEL)["design"].unique().to_list() == ["just heard"]
    assert (table["observed"][1], table["baseline"][1]) == (0.5, pytest.approx(1 / 8, abs=0.04))


def test_parts_give_the_same_table(spreading, monkeypatch):
    whole = tc.label_spread(spreading, LABEL)
    monkeypatch.setattr(parts, "GAMES_IN_A_PART", 15)
    assert_frame_equal(tc.label_spread(spreading), whole)


def test_cases_lead_to_the_log_and_groups_can_be_compared(spreading):
    cases = tc.cases("label_spread", spreading, LABEL)
    assert (
        cases.join(
            spreading.utterances, left_on=["game_id", "ref", "player"], right_on=["game_id", "ref", "speaker"]
        ).height
        == cases.height
    )
    assert (
        cases.group_by("design", maintain_order=True).len()["len"].to_list()
        == tc.label_spread(spreading)["n"].to_list()
    )
    games = spreading.games.with_columns(half=pl.int_range(pl.len()) % 2)
    halves = tc.Corpus({name: getattr(spreading, name) for name in schema.OWN_TABLES} | {"games": games})
    table = tc.compare(tc.label_spread, halves, by="half", label=LABEL)
    assert table["design"].to_list() == ["heard"] and table["ci_low"].count() == 1
    assert table["observed"].item() == pytest.approx(heard(halves.filter(half=1))["observed"])


def test_without_the_label_it_says_what_to_do(spreading):
    with pytest.raises(tc.InputError, match="hedging"):
        tc.label_spread(spreading, "hedgin")
    bare = talk("Al: Hello", "Bo: Hello")
    with pytest.raises(tc.NotAnswerable, match="with_labels"):
        tc.label_spread(bare, LABEL)
    assert "with_labels" in tc.studies(bare).filter(study="label_spread", applies=False)["reason"].item()


def test_a_logs_own_labels_answer_to_their_kind_and_their_value(public):
    corpus = public("avalon-nlu")
    kind, one = (tc.label_spread(corpus, label) for label in ("deception", "deception: omission"))
    assert kind["n_uses"][0] > one["n_uses"][0] > 0 and kind["verdict"][0] == "not identified"


@pytest.mark.full
def test_calibration():
    table = label_worlds.calibration()
    rates = dict(table.filter(design="heard").select("world", "rate").rows())
    assert max(rates[world] for world in label_worlds.NULL_WORLDS) <= 0.07
    assert rates["simple contagion, +20 points"] >= 0.8
    measured, published = (pl.read_csv(csv) for csv in (as_csv(table).encode(), ROOT / "data/scores/label_spread.csv"))
    assert_frame_equal(measured, published)
