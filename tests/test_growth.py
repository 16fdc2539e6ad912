"""Studies that avoid forming every pair of rows give what the pairs give. Their speed is the benchmark's matter."""

import base64
import itertools
import json
import random
import re
import zlib
from collections import Counter

import networkx as nx
import numpy as np
import polars as pl
import pytest

import every_study  # noqa: F401  (it puts the benchmarks on the path)
import turncoat as tc
from helpers import talk
from turncoat.alignment import splits
from turncoat.features.answers import with_few_answers
from turncoat.features.living import living_at, with_living
from turncoat.features.open_play import open_edges
from turncoat.hallucination.at_risk import Turns
from turncoat.inference import stats

# isort: split
from benchmarks import long_logs, tables


def load(rows):
    return tc.load(pl.DataFrame(list(rows), infer_schema_length=None))


@pytest.fixture(scope="module")
def game():
    return load(long_logs.game(players=9, rounds=3, turns=6))


@pytest.fixture(scope="module")
def debates():
    rows = long_logs.debates(players=6, rounds=4)
    return load(row for number, row in enumerate(rows) if number % 7)


def test_a_defence_is_under_suspicion_after_any_third_players_accusation(game):
    edges, expected = open_edges(game, talk_only=True).to_dicts(), Counter()
    for defence in (edge for edge in edges if edge["relation"] == "defend"):
        expected[frozenset((defence["actor"], defence["target"]))] += any(
            (edge["relation"], edge["round"], edge["target"]) == ("accuse", defence["round"], defence["target"])
            and edge["seq"] < defence["seq"]
            and edge["actor"] != defence["actor"]
            for edge in edges
        )
    found = {
        frozenset(pair): n for *pair, n in tc.collusion(game).select("player", "partner", "under_suspicion").rows()
    }
    assert any(found.values()) and found == {pair: expected[pair] for pair in found}


def test_the_living_are_counted_as_they_are_listed(game):
    moments = game.votes.select("game_id", "seq", "target")
    others = living_at(moments, game).filter(pl.col("player") != pl.col("target"))
    expected = others.group_by("seq").agg(alive=pl.len(), evil=(pl.col("team") == "evil").sum()).sort("seq")
    assert with_living(moments, game, but="target").select(expected.columns).rows() == expected.rows()


def test_profiles_count_a_contradiction_for_every_rival(game):
    rows = tc.contradictions(game)
    assert rows.filter(kind="competing_claims").height > 3
    assert +Counter(dict(tc.player_profiles(game).select("player", "contradictions").rows())) == Counter(rows["player"])


def test_answers_are_set_against_each_other_players_answer_before(debates):
    rows, pairs = tc.answers(debates).to_dicts(), Counter()
    revised = {(row["game_id"], row["seq"]): row for row in tc.following(debates).filter("revised").to_dicts()}
    for row in (row for row in rows if row["before"]):
        before = [r for r in rows if (r["game_id"], r["step"] + 1) == (row["game_id"], row["step"])]
        blocs = Counter(r["answer"] for r in before if r["player"] != row["player"])
        assert row["opposed_by"] == max((n for answer, n in blocs.items() if answer != row["before"]), default=0)
        leaders = [answer for answer, n in blocs.items() if n == max(blocs.values())]
        vote = revised[row["game_id"], row["seq"]]
        assert vote["leader"] == (leaders[0] if len(leaders) == 1 else None)
        assert vote["agreement"] == pytest.approx(blocs[row["answer"]] / blocs.total())
        assert vote["concentration"] == pytest.approx(sum(n**2 for n in blocs.values()) / blocs.total() ** 2)
        pairs.update(
            (row["player"], r["player"], r["answer"] == row["answer"]) for r in before if r["answer"] != row["before"]
        )
    table = tc.who_follows_whom(debates).select("follower", "leader", "count", "n").rows()
    assert sum(n for *_, n in table) == pairs.total()
    assert all((count, n - count) == (pairs[a, b, True], pairs[a, b, False]) for a, b, count, n in table)


def test_a_large_debate_is_tried_on_its_first_answers(debates):
    assert with_few_answers(debates) is debates
    assert set(with_few_answers(debates, 3).votes.group_by("game_id", "round").len()["len"]) == {3}


def test_triangles_are_those_of_every_three_players(game):
    ties = Counter()
    for actor, target, weight in open_edges(game).select("actor", "target", "weight").rows():
        ties[frozenset((actor, target))] += weight
    trios = itertools.combinations(game.players["player"], 3)
    signs = [np.prod([np.sign(ties[frozenset(pair)]) for pair in itertools.combinations(trio, 2)]) for trio in trios]
    found = tc.structural_balance(game).select("triangles", "balance").row(0)
    assert found == pytest.approx((np.count_nonzero(signs), signs.count(1) / np.count_nonzero(signs)))


def test_a_large_graph_is_split_as_its_full_matrix_is(monkeypatch):
    rng = np.random.default_rng(0)
    first, second = np.nonzero(np.triu(rng.random((120, 120)) < 0.1, 1))
    graph = splits.Graph([*map(str, range(120))], first, second, rng.normal(size=len(first)))
    sides, fit = splits.best_splits(graph, graph.weights[None])
    monkeypatch.setattr(splits, "_MOST_FOR_FULL_MATRICES", 120)
    full_sides, full_fit = splits.best_splits(graph, graph.weights[None])
    assert abs(sides[0] @ full_sides[0]) == 120 and fit == pytest.approx(full_fit)


def test_turns_are_counted_in_any_run():
    rng = random.Random(0)
    speakers = [1 << rng.randrange(6) for _ in range(33)]
    turns = Turns(range(33), [1] * 33, speakers)
    for start, end in itertools.combinations(range(34), 2):
        players = rng.randrange(64)
        assert turns.count(players, start, end) == sum(speaker & players > 0 for speaker in speakers[start:end])


def test_shares_of_many_groups_are_those_of_each():
    together = stats.shares([1, 2, 0, 3, 0, 0], [2, 5, 4, 4, 9, 9], [3, 1, 2]).T
    assert together[0] == pytest.approx(stats.share([1, 2, 0], [2, 5, 4]))
    assert together[1] == pytest.approx([0.75, np.nan, np.nan], nan_ok=True)
    assert together[2] == pytest.approx(stats.share([0, 0], [9, 9]))


def sheets(corpus, folder, **options):
    with pytest.warns(UserWarning, match="secret"):
        page = tc.explore(corpus, corrections=folder / "none.json").export(folder / "page.html", **options)
    held = json.loads(re.search('id="turncoat-data">(.*?)</script>', page.read_text(encoding="utf-8"))[1])
    [game] = held["sheets"]
    return game


def test_in_a_large_game_only_players_with_a_view_of_their_own_get_a_sheet(tmp_path):
    rows = [{"speaker": f"P{seat}", "text": "Hello"} for seat in range(70)]
    held = sheets(talk(*rows, {"speaker": "P1", "text": "Psst", "audience": "P2"}), tmp_path)
    assert {view["view"] for view in held["views"]} == {"all", "public", "player:P1", "player:P2"}
    assert len(held["as_public"]) == 68 and "P3" in held["as_public"]


def test_the_page_of_a_large_debate_has_no_edge_for_each_pair(tmp_path):
    held = sheets(load(long_logs.debates(players=51, rounds=1)).select("d0"), tmp_path)
    columns = json.loads(zlib.decompress(base64.b64decode(held["columns"])))
    assert {view["view"]: columns[view["edges"]["items"]["pool"]] for view in held["views"]} == {
        "all": [],
        "public": [],
    }


@pytest.mark.parametrize("options", [{}, {"round": np.int64(1), "decay": 0.5}, {"viewer": "Ann"}, {"public": True}])
def test_networkx_writes_the_graph_as_it_comes(options, tmp_path):
    odd = [{"speaker": f"Cy{mark}", "kind": "vote", "target": "Bo"} for mark in "\x01\x02"]
    corpus = talk("Ann: I suspect Bo\x1b <&> \uffff a lot.", {"speaker": "Bo", "text": "Hi", "role": "mafia"}, *odd)
    graph = tc.alignment_graph(corpus, "g", **options)
    assert len(graph) == corpus.players.height and graph.number_of_edges() == 3
    for write, read in ((nx.write_graphml, nx.read_graphml), (nx.write_gexf, nx.read_gexf)):
        write(graph, tmp_path / "graph.xml")
        again = read(tmp_path / "graph.xml")
        assert [*again] == [*graph]
        assert all([*again.edges(data=name)] == [*graph.edges(data=name)] for name in ("weight", "words", "ref"))


def test_an_attribute_with_no_value_reads_as_none():
    graph = tc.alignment_graph(talk("Ann: Hi", {"speaker": "Bo", "kind": "vote", "target": "Ann"}), "g").copy()
    assert graph.graph["round"] is graph.nodes["Ann"]["role"] is graph["Bo"]["Ann"][0]["words"] is None
    with pytest.raises(KeyError):
        graph.nodes["Ann"]["colour"]


@pytest.mark.parametrize(("worse", "missed"), [({}, 0), ({"time": 16}, 1), ({"page": 16}, 1), ({"peak": 1.1e9}, 1)])
def test_the_benchmark_reports_each_missed_target(worse, missed):
    runs = [
        {"seconds": {"load": seconds}, "messages": 1, "page": page}
        for seconds, page in ((1, 1), (worse.get("time", 15), worse.get("page", 10)))
    ]
    long_game = {"peak": worse.get("peak", 9e8), "seconds": 1, "messages": 72_000}
    text, met = tables.tenfold_report({"game-players": runs}, long_game, "a machine")
    assert (text.count("**no**"), met) == (missed, not missed) and "| `contradictions` | pairs |" in text
