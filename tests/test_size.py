"""A corpus in pieces and studies in parts give what one piece gives."""

import copy
import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import turncoat as tc
from every_study import NEED_REAL_GAMES, answered, awkward_corpus, differences, results
from helpers import assert_same_games
from turncoat import schema
from turncoat.corpus import memo, packed, parts, table
from turncoat.corpus.bundle import per_game
from turncoat.corpus.parts import by_partition, by_partition_sorted


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(table, "ROWS_IN_A_PIECE", 60)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "ROWS_IN_A_PIECE", 200)
        awkward_corpus(folder / "logs").save(folder / "saved")
    return folder / "saved"


def compare_with_parts(load, size, monkeypatch, names=None):
    whole = results(load(), names)
    monkeypatch.setattr(parts, "GAMES_IN_A_PART", size)
    monkeypatch.setattr(memo, "GAMES_AT_ONCE", size)
    monkeypatch.setattr(memo, "_PACKED_FROM_BYTES", 0)
    assert differences(whole, results(load(), names)) == {}
    return whole


def test_the_main_studies_are_the_same_in_parts(awkward, monkeypatch):
    names = ("stances", "cascades", "herding", "order_effects", "false_claims", "accuracy", "overview")
    whole = compare_with_parts(lambda: tc.load(awkward), 12, monkeypatch, names)
    assert answered(whole) == set(names)


@pytest.mark.full
@pytest.mark.parametrize("size", [1, 12])
def test_every_study_is_the_same_in_parts(awkward, size, monkeypatch):
    whole = compare_with_parts(lambda: tc.load(awkward), size, monkeypatch)
    assert whole.keys() - answered(whole) <= NEED_REAL_GAMES


@pytest.mark.full
def test_every_study_of_real_games_is_the_same_in_parts(public, monkeypatch):
    sources = [public("revac"), public("mafiascope", True), public("clocktower"), public("avalon-nlu")]
    first, *rest = (corpus.select(corpus.games["game_id"].gather_every(1 + len(corpus) // 12)) for corpus in sources)
    assert answered(compare_with_parts(lambda: first.join(*rest), 16, monkeypatch)) >= NEED_REAL_GAMES


@settings(max_examples=25)
@given(st.permutations("abcdefg"), st.lists(st.sampled_from("uvwxyz"), min_size=7, max_size=7), st.integers(1, 6))
def test_parts_keep_either_order_of_rows_and_split_no_cluster(ids, clusters, size):
    corpus = tc.Corpus({"games": schema.conform("games", pl.DataFrame({"game_id": ids, "cluster": clusters}))})

    def as_listed(games):
        rows = games.games.select("game_id", kin=pl.len().over("cluster"), turn=pl.lit([2, 1]))
        return rows.filter(pl.col("game_id") != "c").explode("turn")

    def by_id(games):
        return as_listed(games).sort("game_id", maintain_order=True)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "GAMES_IN_A_PART", size)
        for in_parts, work in ((by_partition, as_listed), (by_partition_sorted, by_id)):
            assert_frame_equal(in_parts(work)(corpus), work(corpus))


@settings(max_examples=15)
@given(st.data())
def test_selecting_and_joining_pieces_is_filtering_rows(awkward, data):
    whole, corpus = tc.load(awkward), tc.load(awkward)
    ids = st.sets(st.sampled_from(whole.games["game_id"].to_list()))
    some, others, last = data.draw(ids), data.draw(ids), data.draw(ids)
    last &= some | others
    chosen = corpus.select(some).join(corpus.select(others - some)).select(last)
    for name in ("games", "events", "audiences", "inherited_votes"):
        rows = whole._table(name)
        expected = pl.concat(rows.filter(pl.col("game_id").is_in([*own & last])) for own in (some, others - some))
        assert_frame_equal(chosen._table(name), expected)
        assert_frame_equal(copy.deepcopy(corpus.select(some))._table(name), corpus.select(some)._table(name))


def test_one_game_is_read_without_the_rest(small_pieces, tmp_path, monkeypatch):
    corpus = tc.simulate_games(40)
    corpus.save(tmp_path)
    read, real = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read.append(path.name) or real(path))
    loaded = tc.load(tmp_path)
    assert repr(loaded) == repr(corpus)
    assert_same_games(loaded.select("sim-0-00020"), corpus.select("sim-0-00020"))
    files = json.loads(real(tmp_path / "manifest.json"))["tables"]["events"]
    assert len(files) > 20 and len([file for file in files if file["rows"] and file["file"] in read]) <= 2


def test_parts_are_saved_as_one_corpus(small_pieces, tmp_path):
    # The column `arm` first appears after several files of games have been written.
    some = [tc.simulate_games(65, players=5), tc.simulate_debates(4), tc.simulate_games(1, seed=1)]
    tc.save_parts(iter(some), tmp_path)
    assert_same_games(tc.load(tmp_path), some[0].join(*some[1:]))
    assert tc.load(tmp_path).select("sim-0-00000").games["arm"].to_list() == [None]
    for wrong, words in (([some[2], some[2]], "Two games have the id"), ([], "nothing to save"), (["x"], "tc.load")):
        with pytest.raises(tc.InputError, match=words):
            tc.save_parts(wrong, tmp_path)
    assert len(tc.load(tmp_path)) == 70


def test_rows_out_of_the_games_order_keep_theirs(small_pieces, tmp_path):
    corpus = tc.simulate_games(12)
    shuffled = tc.Corpus({"games": corpus.games, "votes": corpus.votes.sample(fraction=1, shuffle=True, seed=0)})
    shuffled.save(tmp_path)
    assert_frame_equal(tc.load(tmp_path).votes, shuffled.votes)
    for source in (shuffled, tc.load(tmp_path)):
        assert_frame_equal(source.select("sim-0-00003").votes, shuffled.votes.filter(game_id="sim-0-00003"))


def test_many_simulated_games_are_the_same_games(small_pieces, monkeypatch):
    at_once = tc.simulate_games(10)
    monkeypatch.setattr(parts, "_GAMES_AS_OBJECTS", 3)
    assert_same_games(tc.simulate_games(10), at_once)


def test_decoded_files_are_let_go(awkward, monkeypatch):
    monkeypatch.setattr(packed, "DECODED_BYTES", 100_000)
    corpus = tc.load(awkward)
    assert sum(part.audiences.height for part in corpus.partitions(3)) == corpus._height("audiences")
    kept = [piece.source._frame for piece in corpus._cut("audiences").pieces if piece.source._frame is not None]
    assert 0 < sum(map(packed.size_of, kept)) <= 100_000 < packed.size_of(corpus.audiences)


def test_the_memo_forgets_the_oldest_results_and_works_them_out_again(monkeypatch):
    corpus, asked = tc.simulate_games(6), []

    def work(games):
        asked.extend(games.games["game_id"])
        return games.players.select("game_id", "player")

    monkeypatch.setattr(memo, "GAMES_AT_ONCE", 2)
    monkeypatch.setattr(memo, "KEPT_BYTES", 1600)
    assert_frame_equal(per_game(corpus, "seats", "1", work), corpus.players.select("game_id", "player"))
    asked.clear()
    assert_frame_equal(per_game(corpus, "seats", "1", work), corpus.players.select("game_id", "player"))
    assert asked == ["sim-0-00000", "sim-0-00001"]
