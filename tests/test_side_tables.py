"""Merged cells, tables of votes, players and games beside the talk, and tables as R and pandas save them."""

import csv
import json
import random
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook

import turncoat as tc
from helpers import assert_same_games

TALK = [
    ["game", "round", "speaker", "text"],
    *([game, day, name, f"{name} on day {day}"] for game in ("g", "h") for day in (1, 2) for name in ("Ann", "Bo")),
]
VOTES = [["game", "round", "voter", "target"], ["h", 2, "Bo", "Ann"], ["g", 2, "Bo", "Ann"], ["g", 1, "Ann", "Bo"]]
PLAYERS = [["Game", "Player", "Role", "Team"], ["g", "Ann", "Seer", "good"], ["g", "Cy", "Wolf", "evil"]]
GAMES = [["game", "winner", "arm"], ["g", "good", "a"], ["h", "evil", "b"]]


def book(folder, merged=(), **sheets):
    saved = Workbook()
    saved.remove(saved.active)
    for title, rows in sheets.items():
        page = saved.create_sheet(title)
        for row in rows:
            page.append(row)
    for cells in merged:
        saved.worksheets[0].merge_cells(cells)
    saved.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def files(folder, **tables):
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows(rows)
    return folder


def frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    merged = ["A1:D1", "A3:A6", "A7:A12", "B3:B4", "B5:B6", "B9:B10", "D3:E3"]
    assert_same_games(tc.load(book(tmp_path, merged, talk=[["Game night"], *TALK]), strict=True), tc.load(frame(TALK)))


def test_an_empty_cell_below_a_merged_one_is_not_filled(tmp_path):
    rows = [*TALK[:3], [None, 1, "Cy", "Whose game?"]]
    with pytest.warns(UserWarning, match="book.xlsx:4: Row skipped: it names no game"):
        assert tc.load(book(tmp_path, ["A2:A3"], talk=rows)).utterances.height == 2


def test_the_index_of_pandas_is_merged_when_it_saves_a_workbook(tmp_path):
    frame(TALK).set_index(["game", "round", "speaker"]).to_excel(tmp_path / "a.xlsx")
    assert_same_games(tc.load(tmp_path / "a.xlsx", strict=True), tc.load(frame(TALK)))


@pytest.mark.parametrize("save", [book, files])
def test_votes_players_and_games_join_the_talk(save, tmp_path):
    corpus = tc.load(save(tmp_path, votes=VOTES, talk=TALK, players=PLAYERS, games=GAMES), strict=True)
    assert corpus.votes.select("game_id", "round", "voter", "target", "ref").rows() == [
        ("g", 1, "Ann", "Bo", "3"),
        ("g", 2, "Bo", "Ann", "6"),
        ("h", 2, "Bo", "Ann", "5"),
    ]
    assert corpus.select("g").players.select("player", "role", "team").rows() == [
        ("Ann", "Seer", "good"),
        ("Bo", None, None),
        ("Cy", "Wolf", "evil"),
    ]
    assert corpus.games.select("winner", "arm").rows() == [("good", "a"), ("evil", "b")]
    assert corpus.utterances.height == 8 and set(corpus.load_issues["severity"]) == {"note"}


@pytest.mark.parametrize("save", [book, files])
@pytest.mark.parametrize(
    "header",
    [["game_id", "Day", "Player", "Voted for"], ["game", "round", "speaker", "vote"], [*TALK[0][:3], "target", "text"]],
)
def test_other_headers_of_votes_and_talk_in_two_parts(save, header, tmp_path):
    source = save(tmp_path, one=TALK[:5], two=[TALK[0], *TALK[5:]], votes=[header, *([*row, ""] for row in VOTES[1:])])
    assert tc.load(source, strict=True).votes["target"].to_list() == ["Bo", "Ann", "Ann"]


def test_a_column_called_vote_may_hold_yes_and_no(tmp_path):
    votes = [["game", "round", "voter", "vote"], ["g", 1, "Ann", "Yes"], ["g", 1, "Bo", False]]
    corpus = tc.load(book(tmp_path, talk=TALK, Sheet2=votes), strict=True)
    assert corpus.votes["choice"].to_list() == ["yes", "no"] and corpus.players.height == 4


def test_the_users_names_for_columns_hold_in_every_table(tmp_path):
    talk, votes = [["session", "round", "who", "said"], *TALK[1:]], [["session", "round", "who", "target"], *VOTES[1:]]
    mapping = {"game": "session", "speaker": "who", "text": "said"}
    assert tc.load(book(tmp_path, talk=talk, votes=votes), columns=mapping, strict=True).votes.height == 3


def test_night_votes_follow_the_nights_talk_and_day_votes_the_days(tmp_path):
    talk = [TALK[0], ["g", "Day 1", "Ann", "Hi"], ["g", "Night 1", "Bo", "Psst"], ["g", "Day 2", "Bo", "Oh"]]
    votes = [VOTES[0], ["g", "Night 1", "Bo", "Ann"], ["g", 1, "Ann", "Bo"]]
    corpus = tc.load(book(tmp_path, talk=talk, votes=votes), strict=True)
    assert (corpus.votes["ref"].item(), corpus.events.filter(kind="night_vote")["ref"].item()) == ("2", "4")


def test_one_roster_for_all_games_seats_nobody_where_they_did_not_play(tmp_path):
    roster = [["name", "model"], ["Ann", "m1"], ["Cy", "m2"]]
    players = tc.load(book(tmp_path, talk=TALK, roster=roster), strict=True).players
    assert players.select("player", "model").rows() == [("Ann", "m1"), ("Bo", None)] * 2


def test_a_workbook_of_votes_alone(tmp_path):
    assert tc.load(book(tmp_path, votes=VOTES), strict=True).votes.height == 3


@pytest.mark.filterwarnings("ignore:.*could not be read")
@pytest.mark.parametrize("save", [book, files])
@pytest.mark.parametrize(
    ("name", "rows", "place", "words"),
    [
        ("votes", [VOTES[0], ["g", "soon", "Ann", "Bo"]], "votes!2", "round is 'soon'"),
        ("votes", [VOTES[0], ["G", 1, "Ann", "Bo"]], "2", "votes but no talk"),
        ("votes", [VOTES[0], [None, 1, "Ann", "Bo"]], "2", "names no game"),
        ("votes", [row[1:] for row in VOTES], "2", "Add the column game"),
        ("players", [PLAYERS[0], ["x", "Ann", "Seer", "good"]], "2", "has the game 'x'"),
    ],
)
def test_a_row_that_cannot_join_is_named(save, name, rows, place, words, tmp_path):
    issues = tc.load(save(tmp_path, talk=TALK, **{name: rows})).load_issues
    assert any(words in message for message in issues.filter(ref=place)["message"])


def test_a_log_that_only_has_the_name_of_such_a_table_is_a_log(tmp_path):
    debate = [[*TALK[0], "choice", "truth"], ["d", 1, "Ann", "It is B", "B", "B"]]
    chat = {"game": "c", "winner": "good", "history": [{"role": "user", "name": "Ann", "content": "Hi"}]}
    (tmp_path / "games.json").write_bytes(json.dumps([chat]).encode())
    said = tc.load(files(tmp_path, talk=TALK, votes=debate), strict=True).utterances
    assert set(said["game_id"]) == {"g", "h", "c", "d"} and set(said["kind"]) == {"speech"}


def as_r_writes(rows, sep, *, row_names=True, blank_header=False, escape='\\"'):
    def cell(value):
        return (
            f'"{value.replace(chr(34), escape)}"' if isinstance(value, str) else "NA" if value is None else str(value)
        )

    header = [""] * (row_names and blank_header) + rows[0]
    body = ([str(3 * number)] * row_names + row for number, row in enumerate(rows[1:], start=1))
    return "".join(sep.join(map(cell, row)) + "\n" for row in (header, *body))


@pytest.mark.parametrize("seed", range(40))
def test_a_table_as_r_or_pandas_saves_it(seed, tmp_path):
    rng = random.Random(seed)
    words = ["no", "Bo,", "lies;", '"so"', 'a ", b', "\\alpha", "two\nlines", "a\tb", "it's", "é"]
    game, header = rng.choice(["g", 1]), [*TALK[0], "target"]
    rows = [header] + [
        [game, 1 + turn // 2, rng.choice(["Ann", "Bo B"]), " ".join(rng.choices(words, k=3)), None]
        for turn in range(rng.choice([1, 2, 6]))
    ]
    path, sep = tmp_path / rng.choice(["a.txt", "a.csv", "a.tsv"]), rng.choice(" \t,;")
    forms = [
        as_r_writes(rows, sep),
        as_r_writes(rows, sep, row_names=False),
        as_r_writes(rows, sep, blank_header=True, escape='""'),
        frame(rows).to_csv(sep=sep),
        frame(rows).reset_index(names="Unnamed: 0").to_csv(sep=sep),
    ]
    clean = tc.load(frame(rows))
    path.write_bytes(forms[seed % 5].encode())
    assert_same_games(tc.load(path, strict=True), clean)


def test_the_index_of_pandas_in_a_workbook_or_parquet(tmp_path):
    table = frame(TALK).iloc[[0, 1, 3]]
    table.to_excel(tmp_path / "a.xlsx"), table.to_parquet(tmp_path / "a.parquet")
    for name in ("a.xlsx", "a.parquet"):
        assert_same_games(tc.load(tmp_path / name, strict=True), tc.load(table))


def test_a_delimiter_too_many_is_not_taken_for_row_names(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"game,round,speaker,text\n1,1,Ann,Hi,\n2,1,Bo,Yo,\n")
    assert tc.load(tmp_path / "a.csv", strict=True).utterances["speaker"].to_list() == ["Ann", "Bo"]
    (tmp_path / "a.csv").write_bytes(b"game,round,speaker,text\n1,1,Ann,Hi, Bo\n")
    with pytest.raises(tc.InputError):
        tc.load(tmp_path / "a.csv")


def test_files_that_other_programs_saved():
    cases = Path(__file__).with_name("cases")
    assert tc.load(cases / "merged.xlsx", strict=True).utterances["speaker"].to_list() == ["Ann", "Bo", "Cy"]
    assert tc.load(cases / "votes-sheet.xlsx", strict=True).votes.select("voter", "target").rows() == [("Ann", "Bo")]
    assert tc.load(cases / "r-table.tsv", strict=True).utterances["text"].to_list() == ["hi", "yo"]
    assert tc.load(cases / "gbk.csv", strict=True).players["player"].to_list() == ["小明", "小红", "小刚"]
