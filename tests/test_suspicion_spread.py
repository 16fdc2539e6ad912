"""The spread of suspicion in talk: against a plain count, statsmodels, and worlds whose truth is known."""

import random
from collections import Counter
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from statsmodels.stats.contingency_tables import StratifiedTable

import turncoat as tc
from helpers import labels_that_touch, talk
from turncoat import schema
from turncoat.corpus import parts
from turncoat.groupthink import suspicion_recency
from turncoat.simulate.beliefs import WORLDS, simulate_beliefs

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]


def chat(games, copying):
    """Free talk with whispers, and a plain count of its chances. One player goes after the first round."""
    rng, rows, counts = random.Random(0), [], Counter()
    for game in range(games):
        rows += [{"game": game, "round": 1, "speaker": name, "kind": "player"} for name in NAMES]
        for day, living in ((1, NAMES), (2, NAMES[:-1])):
            said, own = [], set()
            for speaker in rng.choices(living, k=14):
                heard = [(by, about) for by, about, listeners in said if speaker in (by, *listeners)]
                last, others = heard[-1][1] if heard else None, [name for name in living if name != speaker]
                target = last if last in others and rng.random() < copying else rng.choice([*others, None, None])
                for other in (name for name in others if (speaker, name) not in own):
                    key = min(len({by for by, about in heard if about == other}), 3), other == last
                    counts[*key, other == target] += 1
                listeners = rng.sample(others, rng.randint(1, 2)) if rng.random() < 0.3 else []
                said.append((speaker, target, listeners or living))
                own.add((speaker, target))
                text = f"I suspect {target}." if target else "Let me think."
                rows.append(
                    {"game": game, "round": day, "speaker": speaker, "text": text, "audience": "|".join(listeners)}
                )
            rows[-1]["eliminated"] = living[-1]
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(arm=pl.col("game") % 2), counts


@pytest.fixture(scope="module")
def users(tmp_path_factory):
    (log, counts), path = chat(30, 0.4), tmp_path_factory.mktemp("logs") / "talk.csv"
    log.write_csv(path)
    return tc.load(path), counts


@cache
def world(name):
    corpus = simulate_beliefs(WORLDS[name], 100)
    return tc.suspicion_spread(corpus), suspicion_recency(corpus).row(0, named=True)


def test_a_users_csv_gives_the_plain_count_of_who_heard_what(users):
    corpus, counts = users
    cases = tc.cases(tc.suspicion_spread, corpus)
    found = cases.group_by("earlier_accusers", "just_accused").agg(pl.sum("value", "n"))
    assert {(heard, recent): (hits, n - hits) for heard, recent, hits, n in found.rows()} == {
        (heard, recent): (counts[heard, recent, True], counts[heard, recent, False]) for heard, recent, _ in counts
    }
    totals = found.group_by("earlier_accusers").agg(pl.sum("value", "n")).sort("earlier_accusers")
    assert tc.suspicion_spread(corpus)["earlier_accusers", "count", "n"].rows() == totals.rows()
    assert set(cases["game_id", "ref", "player"].rows()) <= set(corpus.utterances["game_id", "ref", "speaker"].rows())


def test_recency_is_mantel_and_haenszels(users):
    cases, found = tc.cases(suspicion_recency, users[0]), suspicion_recency(users[0]).row(0, named=True)
    strata = np.array(
        [
            [
                own.filter(just_accused=recent).select("value", pl.col("n") - pl.col("value")).sum().row(0)
                for recent in (True, False)
            ]
            for own in cases.partition_by("earlier_accusers", "earlier_speeches")
        ]
    )
    assert found["odds_ratio"] == pytest.approx(StratifiedTable([*strata]).oddsratio_pooled)
    both = strata[strata.sum(2).all(1)]
    sizes = both.sum(2)
    gaps = -np.diff(both[..., 0] / sizes).ravel()
    assert found["estimate"] == pytest.approx(np.average(gaps, weights=sizes.prod(1) / sizes.sum(1)))
    assert found["verdict"] == "association" and abs(found["baseline"]) < found["gap_low"]


def test_it_is_listed_compared_and_run_in_parts(users, monkeypatch):
    corpus = users[0]
    for study in (tc.suspicion_spread, suspicion_recency):
        first, second = (
            study(corpus.filter(pl.col("arm").cast(pl.Int64) == arm), shuffles=1)["estimate"] for arm in (0, 1)
        )
        assert tc.compare(study, corpus, by="arm")["estimate"].to_list() == pytest.approx((second - first).to_list())
    assert tc.studies(corpus).filter(pl.col("study").str.starts_with("suspicion"))["applies"].to_list() == [True] * 2
    whole = tc.suspicion_spread(corpus)
    monkeypatch.setattr(parts, "GAMES_IN_A_PART", 16)
    assert_frame_equal(tc.suspicion_spread(corpus), whole)


def test_introductions_and_the_night_are_left_out():
    others = (
        {"speaker": "Bo", "text": "I suspect Ann.", "phase": phase, "audience": "everyone"}
        for phase in ("intro", "night")
    )
    cases = tc.cases(tc.suspicion_spread, talk(*others, "Ann: I suspect Bo."))
    assert cases["player", "value", "n"].rows() == [("Ann", 1, 1)]


def test_speeches_that_are_heard_only_later_are_unheard_in_every_order():
    corpus = simulate_beliefs(WORLDS["shared evidence"], 5, rounds=1)
    tables = {name: corpus._table(name) for name in schema.TABLES}
    table = tc.suspicion_spread(
        tc.Corpus(tables | {"audiences": corpus.audiences.with_columns(learned_seq=pl.max("seq"))})
    )
    assert table["earlier_accusers"].to_list() == [0] and table["baseline"][0] == pytest.approx(table["estimate"][0])


def test_shared_evidence_alone_makes_the_curve_rise_and_both_twins_with_it():
    table, recency = world("shared evidence")
    assert table["ci_low"][2] > 3 * table["ci_high"][0]
    assert {*table["verdict"], recency["verdict"]} == {"no evidence"}
    assert table["baseline"].is_between(table["ci_low"], table["ci_high"]).head(3).all()
    # The fitted world is an approximation, so one corpus in about ten has a row whose interval misses it.
    corpora = (simulate_beliefs(WORLDS["shared evidence"], 100, seed=seed) for seed in range(20))
    rows = pl.concat(tc.suspicion_spread(corpus).head(3) for corpus in corpora)
    assert rows["no_copying"].is_between(rows["ci_low"], rows["ci_high"]).mean() >= 0.92
    table = tc.suspicion_spread(simulate_beliefs(WORLDS["shared evidence"], 400)).head(3)
    for twin in ("baseline", "no_copying"):
        assert table[twin].to_list() == pytest.approx(table["estimate"].to_list(), abs=0.03)


def test_independent_players_give_a_flat_curve():
    table = world("independent players")[0].head(3)
    # Six speeches in ten accuse one of six others.
    assert [*table["estimate"], *table["no_copying"]] == pytest.approx([0.1] * 6, abs=0.03)


@pytest.mark.parametrize("name", ["reacting accusers", "identical players"])
def test_copying_and_drifting_evidence_both_beat_the_shuffle_and_neither_is_an_effect(name):
    table, recency = world(name)
    assert recency["verdict"] == "association" and recency["gap_low"] > 0 and "effect" not in table["verdict"]
    assert table["recency_low"][1] > table["recency_baseline"][1]


@pytest.mark.full
@pytest.mark.parametrize("games", [5, 20])
def test_where_order_means_nothing_false_alarms_are_rare(games):
    corpora = (simulate_beliefs(WORLDS["shared evidence"], games, seed=seed) for seed in range(200))
    alarms = [
        ["association" in own.study.trial(corpus)["verdict"] for own in (tc.suspicion_spread, suspicion_recency)]
        for corpus in corpora
    ]
    assert (np.mean(alarms, axis=0) <= 0.07).all()


def test_what_cannot_be_answered_says_why():
    with pytest.raises(tc.NotAnswerable, match="Nobody accuses"):
        tc.suspicion_spread(talk("Ann: Hello.", "Bo: Hello."))
    lone = talk("Bo: Hello.", "Ann: I suspect Bo.")
    assert tc.suspicion_spread(lone)["verdict"].to_list() == ["not identified"]
    with pytest.raises(tc.NotAnswerable, match="Nobody speaks after"):
        suspicion_recency(lone)
    for option in ({"most": 0}, {"shuffles": 0}, {"seed": "x"}):
        with pytest.raises(tc.InputError, match=f"Give as {next(iter(option))}"):
            tc.suspicion_spread(lone, **option)
    assert not labels_that_touch(tc.plot.suspicion_spread(tc.suspicion_spread(lone)))


def test_the_plot_draws_the_table_and_no_label_touches_another():
    table = world("shared evidence")[0]
    ax = tc.plot.suspicion_spread(table)
    assert [tuple(line.get_ydata()) for line in ax.lines[:3]] == [
        tuple(own) for own in table["estimate", "baseline", "no_copying"]
    ]
    assert [tuple(line[:, 1]) for line in ax.collections[0].get_segments()] == table["ci_low", "ci_high"].rows()
    assert not labels_that_touch(ax)
    long = tc.suspicion_spread(simulate_beliefs(WORLDS["identical players"], 30, players=15), most=14, shuffles=1)
    assert long.height > 8 and not labels_that_touch(tc.plot.suspicion_spread(long))


def test_panels_that_share_a_scale_show_every_curve():
    high = world("shared evidence")[0]
    low = high.with_columns(pl.col("estimate", "ci_low", "ci_high", "baseline", "no_copying") / 10)
    for tables in ((low, high), (high, low)):
        for table, ax in zip(tables, plt.subplots(1, 2, sharey=True)[1], strict=True):
            tc.plot.suspicion_spread(table, ax=ax)
        assert ax.get_ylim()[1] >= high["ci_high"].max()
