import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import logs
import turncoat as tc
from helpers import assert_same_games

pytestmark = pytest.mark.filterwarnings("ignore:.*could not be read")
STRUCTURED = [writer for writer in logs.WRITERS if writer is not logs.flat]


@pytest.mark.parametrize("writer", STRUCTURED)
@given(kept=st.floats(0, 1))
def test_a_truncated_file_is_never_read_in_silence(writer, kept, tmp_path):
    path = writer(tmp_path)
    whole = path.read_bytes().rstrip()
    path.write_bytes(whole[: int(kept * (len(whole) - 1))])
    try:
        issues = tc.load(path).load_issues.filter(pl.col("severity") != "note")
    except tc.InputError as error:
        assert f"{path.name}, line " in str(error)
    else:
        assert issues.filter(pl.col("source").str.ends_with(path.name), pl.col("ref").is_not_null()).height


def places(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("writer", [writer for writer in STRUCTURED if writer is not logs.aiwolf])
@given(data=st.data(), stray=st.sampled_from([None, 7, -1.5, 10**30, "x", "\ud83d", [], [[]], {}, {"a": 1}, True]))
def test_a_wrong_value_anywhere_gives_a_corpus_or_a_clear_error(writer, data, stray, tmp_path):
    path = writer(tmp_path)
    text = path.read_text(encoding="utf-8")
    document = [json.loads(line) for line in text.splitlines()] if path.suffix == ".jsonl" else json.loads(text)
    *parents, key = data.draw(st.sampled_from(list(places(document))))
    holder = document
    for parent in parents:
        holder = holder[parent]
    holder[key] = stray
    try:
        corpus = tc.load(logs.write(path, document))
    except tc.InputError as error:
        assert path.name in str(error)
    else:
        assert corpus.view(corpus.games["game_id"][0]).players.height == corpus.players.height


@pytest.mark.parametrize("writer", logs.WRITERS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_saved_on_windows_gives_the_same_tables(writer, encoding, tmp_path):
    writer(tmp_path)
    clean = tc.load(tmp_path)
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert_same_games(tc.load(tmp_path, strict=True), clean)


BAD = {
    "empty.json": b"",
    "cut.json": b'{"users": {"1": ',
    "photo.png": b"\x89PNG\x00\x01\x02",
    "other.json": b'{"a": 1}',
    "cut.csv.gz": b"\x1f\x8b\x08",
}


@pytest.mark.parametrize("name", BAD)
def test_a_useless_file_is_an_error_that_names_it(name, tmp_path):
    (tmp_path / name).write_bytes(BAD[name])
    with pytest.raises(tc.InputError, match=name):
        tc.load(tmp_path / name)


def test_bad_files_in_a_folder_lose_no_other(tmp_path):
    for writer in logs.WRITERS:
        writer(tmp_path)
    clean = tc.load(tmp_path, strict=True)
    for name, content in (BAD | {"README.md": b"Notes", ".DS_Store": b"\x00"}).items():
        (tmp_path / name).write_bytes(content)
    with pytest.warns(UserWarning, match="5 file"):
        corpus = tc.load(tmp_path)
    assert_same_games(corpus, clean)
    assert {source.split("/")[-1] for source in corpus.load_issues.filter(severity="error")["source"]} == set(BAD)
    with pytest.raises(tc.InputError, match="could not be read"):
        tc.load(tmp_path, strict=True)


def test_two_files_with_one_id_name_each_other(tmp_path):
    logs.avalon_nlu(tmp_path / "a"), logs.avalon_nlu(tmp_path / "b")
    issue = tc.load(tmp_path).load_issues.filter(severity="error").row(0, named=True)
    assert issue["source"].endswith("b/nlu.json") and "a/nlu.json" in issue["message"]


@pytest.mark.parametrize(
    ("source", "words"),
    [("clocktowr", "Did you mean 'clocktower'"), ("no/such.csv", "no such file"), (3, "Cannot load"), ([], "empty")],
)
def test_a_wrong_source(source, words):
    with pytest.raises(tc.InputError, match=words):
        tc.load(source)
