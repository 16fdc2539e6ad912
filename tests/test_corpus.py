import json
from pathlib import Path

import polars as pl
import pytest

import logs
import turncoat as tc
from helpers import assert_same_games
from turncoat import schema
from turncoat.corpus import store


@pytest.fixture
def corpus(tmp_path):
    for writer in logs.WRITERS:
        writer(tmp_path / "logs")
    return tc.load(tmp_path / "logs", probes=True)


def test_saving_keeps_everything(corpus, tmp_path):
    corpus.save(tmp_path / "saved [1]")
    again = tc.load(tmp_path / "saved [1]")
    assert_same_games(again, corpus)
    assert again.load_issues.equals(corpus.load_issues)
    again.select("root").save(tmp_path / "saved [1]")
    assert_same_games(tc.load(tmp_path / "saved [1]"), corpus.select("root"))
    assert_same_games(again, corpus)


@pytest.mark.parametrize("version", range(1, store.VERSION + 1))
def test_every_released_format_still_opens_whole(version):
    folder = Path(__file__).parent / "saved" / f"version-{version}"
    corpus = tc.load(folder)
    for name, parts in json.loads((folder / "manifest.json").read_bytes())["tables"].items():
        table = corpus.inherited(name.removeprefix("inherited_")) if "inherited_" in name else getattr(corpus, name)
        stored = pl.concat(pl.read_parquet(folder / part["file"]) for part in parts)
        assert stored.height and table.select(stored.columns).equals(stored)
    assert corpus.view("branch", "Nat").votes["voter"].to_list() == ["Kit", "Lou", "Nat"]


def test_a_newer_format_is_neither_read_nor_overwritten(corpus, tmp_path):
    corpus.save(tmp_path / "saved")
    logs.write(tmp_path / "saved" / "manifest.json", {"format": "turncoat-corpus", "version": 99})
    for use in (tc.load, corpus.save):
        with pytest.raises(tc.InputError, match=r"version 99.*Upgrade"):
            use(tmp_path / "saved")


@pytest.mark.parametrize("pattern", ["votes.*", "manifest.json"])
def test_a_damaged_save_names_the_file(corpus, pattern, tmp_path):
    corpus.save(tmp_path / "saved")
    [path] = (tmp_path / "saved").glob(pattern)
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(tc.InputError, match=path.name):
        tc.load(tmp_path / "saved")


def test_a_save_that_fails_leaves_the_earlier_one_whole(corpus, tmp_path, monkeypatch):
    corpus.save(tmp_path / "saved")
    write = store.write_atomically

    def fill_the_disk(path, content):
        if path.name.startswith("events"):
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(store, "write_atomically", fill_the_disk)
    with pytest.raises(tc.InputError, match="No space"):
        tc.simulate_games(2).save(tmp_path / "saved")
    assert_same_games(tc.load(tmp_path / "saved"), corpus)


def test_filter_select_and_join(corpus):
    with pytest.raises(tc.InputError, match="Unknown game"):
        corpus.select(0)
    mafia, rest = corpus.filter(game_type="mafia"), corpus.filter(pl.col("game_type") != "mafia")
    assert set(mafia.players["game_id"]) == {"0099", "99", "root", "branch"}
    assert mafia.join(rest).utterances.sort("game_id", "seq").equals(corpus.utterances.sort("game_id", "seq"))
    assert mafia.join(rest).load_issues.height == corpus.load_issues.height
    with pytest.raises(tc.InputError, match="clash"):
        corpus.join(mafia)
    with pytest.raises(tc.InputError, match="Did you mean 'branch'"):
        corpus.select(["brnch"])


def test_partitions_keep_a_cluster_together(corpus):
    parts = [set(part.games["game_id"]) for part in corpus.partitions(1)]
    assert {"root", "branch"} in parts and sum(map(len, parts)) == len(corpus)


def test_a_corpus_cannot_be_changed(corpus):
    corpus.votes.drop_in_place("voter")
    assert "voter" in corpus.votes
    with pytest.raises(AttributeError, match="immutable"):
        corpus.votes = None


def test_the_docs_name_every_table_and_column():
    text = (Path(__file__).parents[1] / "docs" / "tables.md").read_text(encoding="utf-8")
    names = {name for table, columns in schema.OWN_TABLES.items() for name in (table, *columns)}
    assert {name for name in names if f"`{name}`" not in text} == set()


def test_every_public_name_exists():
    assert all(hasattr(module, name) for module in (tc, tc.plot) for name in module.__all__)


def test_a_saved_folder_with_a_public_name_is_not_passed_over_in_silence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tc.simulate_games(2).save("conformity-trials")
    with pytest.warns(UserWarning, match=r"write \./conformity-trials"):
        assert len(tc.load("conformity-trials")) > 2
    assert len(tc.load("./conformity-trials")) == 2
