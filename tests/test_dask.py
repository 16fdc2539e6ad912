"""Studies on a real local cluster."""

import contextvars
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest

import turncoat as tc
from every_study import NEED_REAL_GAMES, answered, awkward_corpus, differences, results
from helpers import talk
from turncoat.annotate import stances as reader
from turncoat.corpus.parts import by_partition


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 2, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


@by_partition
def where(corpus):
    return corpus.games.select("game_id", process=os.getpid())


@by_partition
def cascades_with_a_stop(corpus, note):
    """The first worker to get this game names itself, and waits to be killed."""
    if "sim-0-00020" in corpus.games["game_id"] and not Path(note).exists():
        Path(f"{note}.draft").write_text(str(os.getpid()), encoding="utf-8")
        Path(f"{note}.draft").replace(note)
        time.sleep(600)
    return tc.cascades(corpus)


def test_without_dask_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(tc.InputError, match=r"\.\[dask\]"), tc.on_dask():
        pass


@pytest.mark.full
def test_every_study_is_the_same_on_a_cluster(client, tmp_path):
    awkward_corpus(tmp_path / "logs").save(tmp_path / "saved")
    with tc.on_dask(client):
        there = results(tc.load(tmp_path / "saved"))
    assert there.keys() - answered(there) <= NEED_REAL_GAMES
    assert differences(results(tc.load(tmp_path / "saved")), there) == {}


@pytest.mark.full
def test_the_work_is_done_by_workers_and_only_within_the_block(client):
    corpus = tc.simulate_games(8)
    with tc.on_dask(client.scheduler.address):
        assert os.getpid() not in where(corpus)["process"]
    assert where(corpus)["process"].unique().to_list() == [os.getpid()]


@pytest.mark.full
def test_what_workers_have_read_is_not_read_again(client, monkeypatch):
    corpus = tc.simulate_games(8)
    with tc.on_dask(client):
        there = tc.stances(corpus)
    monkeypatch.delattr(reader, "read_stances")
    assert tc.stances(corpus).equals(there)


@pytest.mark.full
def test_warnings_reasons_and_errors_come_back(client):
    corpus = tc.simulate_games(3).join(talk("Аня: я думаю, что это он", "Боря: нет, не он"))
    with tc.on_dask(client):
        with pytest.warns(UserWarning, match="unread"):
            assert isinstance(tc.alignment_edges(corpus), pl.DataFrame)
        with pytest.raises(tc.NotAnswerable, match="no yes-or-no ballots"):
            tc.vote_sequence(corpus)
        with pytest.raises(tc.InputError, match="min_size"):
            tc.cascades(corpus, min_size=0)


@pytest.mark.full
def test_a_worker_killed_on_the_way_changes_nothing(client, tmp_path):
    import psutil

    note = tmp_path / "note"
    with tc.on_dask(client), ThreadPoolExecutor(1) as pool:
        running = pool.submit(contextvars.copy_context().run, cascades_with_a_stop, tc.simulate_games(30), str(note))
        while not (note.exists() or running.done()):
            time.sleep(0.05)
        victim = int(note.read_text(encoding="utf-8"))
        assert victim in client.run(os.getpid).values()
        psutil.Process(victim).kill()
        assert running.result().equals(tc.cascades(tc.simulate_games(30)))
    assert victim not in client.run(os.getpid).values()
