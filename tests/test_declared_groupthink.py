"""Each study of groupthink against its own cases, and compared between groups."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import turncoat as tc
from helpers import talk
from turncoat import groupthink, schema
from turncoat.replications.clocktower_post import _who_leads
from turncoat.simulate.ballots import World, simulate_ballots


def changed(corpus, **tables):
    return tc.Corpus({name: corpus._table(name) for name in schema.TABLES} | tables)


@cache
def games(kind):
    if kind == "mafia":
        corpus = tc.simulate_games(24, imitation=0.5, hidden_tally=0.4)
    elif kind == "reasons":
        rng = np.random.default_rng(0)
        rows = [
            {"game": game, "speaker": voter, "kind": "vote", "target": rng.choice([*"AB"])}
            | {"text": " ".join(rng.choice([*"xy"], 8))}
            for game in range(12)
            for voter in "ABCDE"
        ]
        corpus = talk(*rows)
        thoughts = pl.Series(rng.choice(["A hunch.", "I must blend in."], len(rows)))
        reasoning = corpus.votes.select("game_id", "seq", "ref", player="voter", kind=pl.lit("vote"), text=thoughts)
        corpus = changed(corpus, reasoning=schema.conform("reasoning", reasoning))
    else:
        corpus = simulate_ballots(World(imitation=0.5), kind, 40)
    if kind == "open":
        ballots = corpus.votes.group_by("game_id", "ballot", maintain_order=True).agg(pl.last("seq", "ref", "round"))
        ballots = ballots.with_columns(kind=pl.lit("motion"), order=pl.lit("sequential"))
        corpus = changed(corpus, ballots=schema.conform("ballots", ballots))
    # The halves split the families of forks. People sit at every table.
    halves = corpus.games.with_columns(half=pl.int_range(pl.len()) % 2)
    return changed(corpus, games=halves, players=corpus.players.with_columns(human=pl.int_range(pl.len()) % 3 == 0))


def mean(rows):
    return rows["value"].sum() / rows["n"].sum()


def excess(rows):
    return mean(rows) - rows["baseline"].sum() / rows["n"].sum()


def slope(rows):
    strata = [name for name in ("form", "place", "round", "options") if name in rows]
    n, x, y, xx, xy = rows.group_by(pl.lit(0), *strata).agg(pl.sum("n", "x", "y", "xx", "xy")).get_columns()[-5:]
    return (xy - x * y / n).sum() / (xx - x * x / n).sum()


def per_vote(rows):
    pairs = rows.join(rows.select("cluster", other="injected").unique(), on="cluster")
    x = (pl.col("injected") == pl.col("other")).cast(pl.Float64)
    x, y = pairs.select(x=x - x.mean().over("cluster", "other"), y=pl.col("option") == pl.col("other"))
    return (x * y).sum() / (x * x).sum()


STUDIES = [
    ("cascade_rates", "mafia", ["channel", "min_size", "min_share"], mean),
    ("wrong_cascades", "mafia", ["factor", "level"], mean),
    ("conformity", "mafia", ["rate", "known_from"], mean),
    ("herding", "mafia", ["design", "contrast"], slope),
    ("herding", "leanings", ["design", "contrast"], slope),
    ("treatment_effects", "mafia", ["contrast", "outcome"], slope),
    ("preference_falsification", "reasons", ["gap", "team", "with_lead"], mean),
    ("lexical_entrainment", "reasons", ["kind", "model", "measure"], excess),
    ("support_by_place", "open", ["place"], mean),
    ("fork_effects", "forks", ["parents", "voters"], per_vote),
]


def estimates(table, keys):
    return {tuple(key): value for *key, value in table.drop_nulls("estimate").select(*keys, "estimate").rows()}


@pytest.mark.parametrize(("name", "kind", "keys", "formula"), STUDIES)
def test_a_study_follows_from_its_cases_and_compares_groups(name, kind, keys, formula):
    study, corpus = getattr(groupthink, name), games(kind)
    cases, whole = tc.cases(study, corpus), estimates(study(corpus), keys)
    parts = cases.partition_by(keys, as_dict=True)
    assert whole and {key: formula(parts[key]) for key in whole} == pytest.approx(whole)
    first, second = (estimates(study(corpus.filter(half=half)), keys) for half in (0, 1))
    gaps = {key: second[key] - first[key] for key in first.keys() & second.keys()}
    assert gaps and estimates(tc.compare(study, corpus, by="half"), keys) == pytest.approx(gaps)
    if name not in ("cascade_rates", "treatment_effects"):
        acts = {*corpus.votes["game_id", "ref", "voter"].rows(), *corpus.utterances["game_id", "ref", "speaker"].rows()}
        assert set(cases["game_id", "ref", "player"].rows()) <= acts
        assert tc.compare(study, corpus, by="human")["ci_low"].count()


def test_cascades_compare_who_goes_along():
    rows = (
        groupthink.cascades(games("mafia"))
        .filter(channel="vote")
        .join(games("mafia").players, on=["game_id", "player"])
    )
    along = dict(rows.group_by("team").agg(1 - pl.col("dissented").mean()).rows())
    table = tc.compare(groupthink.cascades, games("mafia"), by="team").filter(channel="vote")
    assert table["estimate"].item() == pytest.approx(along["good"] - along["evil"])


def test_a_difference_in_herding_is_an_effect_only_where_the_design_identifies_herding():
    arms = [simulate_ballots(World(imitation=copying), "tally_by_voter", 80) for copying in (0, 0.9)]
    own = [pl.format("{}{}", pl.lit(arm), "game_id").alias("game_id") for arm in "ab"]
    tables = {
        name: pl.concat(arm._table(name).with_columns(ids) for arm, ids in zip(arms, own, strict=True))
        for name in ("games", "players", "ballots", "votes")
    }
    tables["games"] = tables["games"].with_columns(cluster="game_id", prompt=pl.col("game_id").str.head(1))
    tables["games"] = tables["games"].with_columns(randomized=pl.lit(["visible", "prompt"]))
    verdicts = dict(tc.compare(groupthink.herding, tc.Corpus(tables), by="prompt")["design", "verdict"].rows())
    assert (verdicts["randomized"], verdicts["observational"]) == ("effect", "association")


def test_wrong_cascades_apply_though_they_identify_nothing():
    assert tc.studies(games("reasons")).filter(study="wrong_cascades")["applies"].to_list() == [False]
    assert tc.studies(tc.simulate_debates(4, imitation=0.9)).filter(study="wrong_cascades")["applies"].item()


def test_released_names_are_the_same_functions():
    assert tc.candour is groupthink.candour is groupthink.preference_falsification
    assert tc.echoed_wording is groupthink.lexical_entrainment and "candour" not in dir(groupthink)


def test_standing_ignores_votes_and_is_null_in_debates():
    votes = [{"speaker": voter, "kind": "vote", "target": "A", "visible": False} for voter in "BCD"]
    later = [{"speaker": voter, "kind": "vote", "target": "B", "round": 2} for voter in "ACD"]
    assert tc.cascade_episodes(talk(*votes, *later))["starter", "standing"].rows() == [("A", "neutral")]
    assert set(tc.cascade_episodes(tc.simulate_debates(4, imitation=0.9))["standing"]) == {None}


@pytest.mark.parametrize(("whispers", "leader"), [([20, 1], "Haiku"), ([1, 20], "Opus"), ([9, 8], "No family")])
def test_who_whispers_most_follows_from_the_counts(whispers, leader):
    tallies = pl.DataFrame({"family": ["Haiku", "Opus"], "only_evil": whispers, "len": 100})
    assert _who_leads(tallies).startswith(leader)
