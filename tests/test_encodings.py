"""Bytes become the text that was written, or the user is told."""

import bz2
import csv
import gzip
import io
import lzma
import random
import re

import polars as pl
import pytest
from typer.testing import CliRunner

import turncoat as tc
from helpers import assert_same_games
from turncoat.arenas.debate.questions import read_questions
from turncoat.cli import app
from turncoat.decoding import decode
from turncoat.games.rules import load_rules

LANGUAGES = {
    "gbk": ("小明 小红 小刚 张伟", "我不相信{}，他是狼人"),
    "cp1251": ("Иван Мария Ольга Пётр", "Я не верю тебе, {}"),
    "shift_jis": ("太郎 花子 さくら ケン", "私は{}を信じません"),
    "euc_kr": ("민수 지영 철수 영희", "나는 {}를 믿지 않아"),
    "big5": ("小明 小紅 志偉 淑芬", "我不相信{}，他是狼人"),
    "cp1252": ("Zoë Zoé Björn François", "Je ne crois pas {}, ça “non”"),
}
HEADER = "game,round,speaker,text\n"


def written(language, rng=None, **dialect):
    names, remark = LANGUAGES[language]
    names, text = names.split(), io.StringIO()
    if rng:
        rng.shuffle(names)
    rows = [["g", 1, name, remark.format(names[seat - 1])] for seat, name in enumerate(names)]
    csv.writer(text, **dialect).writerows([HEADER.strip().split(","), *rows])
    return text.getvalue(), names


def load(folder, content, name="a.csv", **options):
    (folder / name).write_bytes(content)
    return tc.load(folder / name, strict=True, **options)


@pytest.mark.parametrize("encoding", LANGUAGES)
def test_names_are_as_written_and_a_guess_is_shown(encoding, tmp_path):
    text, names = written(encoding)
    guessed, told = load(tmp_path, text.encode(encoding)), load(tmp_path, text.encode(encoding), encoding=encoding)
    assert guessed.players["player"].to_list() == told.players["player"].to_list() == names
    ((line, message),) = (
        guessed.load_issues.filter(pl.col("message").str.contains("UTF")).select("ref", "message").rows()
    )
    assert line == "2" and repr(names[0]) in message and "--encoding" in message
    assert not told.load_issues["message"].str.contains("UTF").any()


@pytest.mark.parametrize("seed", range(30))
def test_the_same_log_however_it_was_saved(seed, tmp_path):
    rng = random.Random(seed)
    language = rng.choice([*LANGUAGES])
    dialect = {
        "delimiter": rng.choice(",;\t|"),
        "lineterminator": rng.choice(["\n", "\r\n", "\r"]),
        "quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
    encoding = rng.choice([language] * 5 + ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
    suffix, pack = rng.choice([("", bytes), (".gz", gzip.compress), (".XZ", lzma.compress), (".bz2", bz2.compress)])
    clean = load(tmp_path, written(language, random.Random(seed))[0].encode())
    content = pack(written(language, random.Random(seed), **dialect)[0].encode(encoding))
    assert_same_games(load(tmp_path, content, f"a.csv{suffix}", encoding=rng.choice([None, None, encoding])), clean)


def test_valid_utf8_is_never_misread():
    rng = random.Random(0)
    pieces = [
        "\x1b[0m",
        "\0",
        "\x01\x02",
        "é",
        "小",
        "🐺",
        '<meta charset="gbk">',
        "~{<:~}",
        "+AGE-",
        "\x1b$B",
        "Ã©",
        "a",
    ]
    for _ in range(500):
        text = HEADER + "g" + "".join(rng.choices(pieces, k=rng.randrange(9)))
        assert decode(text.encode()) == (text, "", None)


def test_stray_bytes_in_utf8_garble_nothing_else_and_merge_no_names(tmp_path):
    text, names = written("gbk")
    corpus = load(tmp_path, text.encode() + b"g,1,Zo\xeb,Hi\r\ng,1,Zo\xe9,Hi\r\n")
    assert corpus.players["player"].to_list() == [*names, "Zoë", "Zoé"]
    assert corpus.load_issues.filter(ref="6", severity="warning")["message"].str.contains("2 byte").any()


def test_a_file_cut_inside_a_character_keeps_the_rest():
    assert decode("Zoë\nZoë".encode()[:-1]) == ("Zoë\nZo\ufffd", "It ends inside a character. Was it cut?", 2)


def test_an_encoding_that_is_not_detected_can_be_named(tmp_path):
    corpus = load(tmp_path, f"{HEADER}g,1,Łucja,Cześć\n".encode("cp1250"), encoding="cp1250")
    assert corpus.utterances.select("speaker", "text").row(0) == ("Łucja", "Cześć")


@pytest.mark.parametrize(
    ("saved", "named", "line"),
    [
        ("gbk", "utf-8", 2),
        ("utf-8", "ascii", 2),
        ("utf-16", "latin-1", 1),
        ("utf-8-sig", "latin-1", 1),
        ("utf-8", "utf-16-le", 1),
    ],
)
def test_a_wrong_encoding_is_an_error(saved, named, line, tmp_path):
    with pytest.raises(tc.InputError, match=f"a.csv, line {line}: It is not {named} text.*Name another"):
        load(tmp_path, f"{HEADER}g,1,小明,Hi!\n".encode(saved), encoding=named)


def test_utf8_read_as_something_else_on_request_is_flagged(tmp_path):
    corpus = load(tmp_path, f"{HEADER}g,1,Zoë,Hi\n".encode(), encoding="cp1252")
    assert "looks like UTF-8" in corpus.load_issues.filter(severity="warning")["message"].item()


@pytest.mark.parametrize("name", ["utf-9", "", "base64", 8])
def test_an_unknown_encoding_is_an_error(name, tmp_path):
    with pytest.raises(tc.InputError, match="Unknown encoding"):
        load(tmp_path, b"", encoding=name)


@pytest.mark.parametrize("command", [["check"], ["report"], ["export"], ["explore"], ["bench", "revac", "--logs"]])
def test_every_command_that_loads_logs_takes_an_encoding(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_bytes(written("gbk")[0].encode("gbk"))
    result = CliRunner().invoke(app, [*command, "a.csv", "--encoding", "ascii"])
    assert "It is not ascii text" in str(result.exception)


@pytest.mark.parametrize(
    ("name", "pack", "cure"), [("a.csv", gzip.compress, "end its name in .gz"), ("a.csv.gz", bytes, "take .gz off")]
)
def test_a_name_that_belies_the_packing_is_an_error_with_its_cure(name, pack, cure, tmp_path):
    with pytest.raises(tc.InputError, match=re.escape(cure)):
        load(tmp_path, pack(written("gbk")[0].encode()), name)


def test_rules_are_decoded_as_logs_are(tmp_path):
    (tmp_path / "rules.txt").write_bytes("Врач не может лечить себя.\r\n".encode("cp1251"))
    with pytest.warns(UserWarning, match="read as cp1251"):
        assert "Врач не может лечить себя." in str(load_rules(tmp_path / "rules.txt"))


def test_an_experiments_questions_are_not_guessed_at_in_silence(tmp_path):
    (tmp_path / "q.csv").write_bytes("question,truth\nСколько будет два и два?,4\n".encode("cp1251"))
    with pytest.warns(UserWarning, match="q.csv:2: .*read as cp1251.*save it as UTF-8.$"):
        assert "Сколько будет" in str(read_questions(tmp_path / "q.csv", need_lure=False))


def test_a_column_of_bytes_merges_no_names():
    frame = pl.DataFrame({"game": "g", "round": 1, "speaker": [b"Zo\xeb", b"Zo\xe9"], "text": "Hi"})
    assert tc.load(frame).players["player"].to_list() == [r"Zo\xeb", r"Zo\xe9"]
