import csv
import io
import json

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import logs
import turncoat as tc
from helpers import assert_same_games

ROWS = list(csv.DictReader(io.StringIO(logs.FLAT)))


def delimited(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def load_rows(*rows, **common):
    return tc.load(pl.DataFrame([{"game": "g", "round": 1, "text": ""} | common | row for row in rows]))


@pytest.fixture
def clean(tmp_path):
    return tc.load(logs.flat(tmp_path))


def test_the_contract(clean):
    assert clean.games.select("game_id", "winner").rows() == [("g1", "good"), ("g2", None)]
    assert clean.players["player"].to_list() == ["Ann", "Bo", "Cy", "NA", "007"]
    assert clean.players["team"].to_list() == ["good", "evil", "good", None, None]
    assert clean.votes.select("ref", "ballot", "target").rows()[-2:] == [("6", "1", "Bo"), ("2", "2", "NA")]
    assert clean.utterances.filter(kind="vote_reason")["text"].to_list() == ["She started it"]
    assert clean.ballots["outcome"].to_list() == ["Bo", None]
    assert "Let us pick Ann" not in clean.view("g1", "Ann").utterances["text"]
    assert "Let us pick Ann" in clean.view("g1", "Cy").utterances["text"]
    assert clean.load_issues.is_empty()


SAVED_AS = {
    "semicolons": delimited(ROWS, ";").encode(),
    "tabs": delimited(ROWS, "\t").encode(),
    "bom": logs.FLAT.encode("utf-8-sig"),
    "utf-16": logs.FLAT.encode("utf-16"),
    "utf-16 without bom": logs.FLAT.encode("utf-16-le"),
    "windows-1252": logs.FLAT.encode("cp1252"),
    "crlf": logs.FLAT.replace("\n", "\r\n").encode(),
    "title and empty rows": f"My games\n,,\n\n{logs.FLAT},,,\n\n".encode(),
    "loud headers": logs.FLAT.replace("game,round,speaker", "GAME, Round ,Speaker").encode(),
    "named rounds": logs.FLAT.replace("g1,1,", "g1,Round 1,").replace("g2,2,", "g2,2.0,").encode(),
    "json lines": "\n".join(json.dumps({k: v for k, v in row.items() if v}) for row in ROWS).encode(),
    "json list": json.dumps(ROWS, indent=1).encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_however_it_was_saved(form, clean, tmp_path):
    (tmp_path / "other.txt").write_bytes(SAVED_AS[form])
    assert_same_games(tc.load(tmp_path / "other.txt", strict=True), clean)


def test_frames_and_parquet(clean, tmp_path):
    pl.DataFrame(ROWS).write_parquet(tmp_path / "talk.parquet")
    with_gaps = pd.DataFrame(ROWS).replace("", float("nan"))
    for source in (
        pl.DataFrame(ROWS),
        pl.LazyFrame(ROWS),
        with_gaps,
        with_gaps.set_index("game"),
        tmp_path / "talk.parquet",
    ):
        assert_same_games(tc.load(source), clean)


def test_numbered_players_survive_the_floats_of_pandas(tmp_path):
    frame = pd.DataFrame(
        {"game": 1, "round": 1, "speaker": [1, 2], "text": "", "kind": ["speech", "vote"], "target": [None, 1]}
    )
    frame.to_csv(tmp_path / "talk.csv", index=False)
    for source in (frame, tmp_path / "talk.csv"):
        assert tc.load(source).votes.select("voter", "target").rows() == [("2", "1")]


@pytest.mark.parametrize("written", [[True, False], ["true", "FALSE"], ["Yes", "no"], [1, 0], ['"true"', '"false"']])
def test_yes_and_no(written):
    corpus = load_rows(
        *({"speaker": s, "choice": c} for s, c in zip("AB", written, strict=True)), kind="vote", target="A"
    )
    assert corpus.votes["choice"].to_list() == ["yes", "no"]


def test_an_empty_vote_is_an_abstention():
    corpus = load_rows({"speaker": "A", "target": "B"}, {"speaker": "B", "target": None}, kind="vote")
    assert corpus.votes.height == 1
    assert corpus.events.filter(kind="abstention")["actor"].to_list() == ["B"]


def test_a_blind_voter_learns_of_earlier_votes_only_afterwards():
    corpus = load_rows(*({"speaker": s, "visible": s != "C"} for s in "ABC"), kind="vote", target="A")
    before_the_last = corpus.votes["seq"][1]
    assert corpus.view("g", "B", seq=before_the_last).votes.height == 2
    assert corpus.view("g", "C", seq=before_the_last).votes.is_empty()
    assert corpus.view("g", "C").votes.height == 3


def test_a_debate_answer_is_speech_and_a_vote():
    corpus = load_rows(
        {"speaker": "A", "choice": "1"}, {"speaker": "B", "choice": "0"}, text="Hm", truth="1", question="q7"
    )
    assert corpus.games.select("game_type", "cluster", "truth").row(0) == ("debate", "question:q7", "1")
    assert corpus.votes["choice"].to_list() == ["1", "0"]
    assert corpus.utterances["kind"].to_list() == ["speech", "speech"]


def test_other_columns_are_kept_but_reach_no_view():
    corpus = load_rows({"speaker": "A", "thought": "I lie", "ref": "x"}, {"speaker": "B", "thought": "Hm"}, arm=2)
    assert corpus.utterances.select("thought", "arm", "log_ref").row(0) == ("I lie", 2, "x")
    assert len(corpus.filter(arm=2)) == 1
    assert "thought" not in corpus.view("g", "B").utterances


def test_a_ballot_label_that_recurs_is_a_new_ballot_in_each_round():
    corpus = load_rows({"round": 1}, {"round": 2}, speaker="A", kind="vote", target="A", ballot="main")
    assert corpus.ballots["ballot"].to_list() == ["1:main", "2:main"]


@pytest.mark.parametrize(
    ("row", "severity", "words"),
    [
        ("g2,soon,NA,speech,Hi,,,,,,", "error", "not a whole number"),
        ("g2,2,,speech,Hi,,,,,,", "error", "no speaker"),
        (",2,NA,speech,Hi,,,,,,", "error", "names no game"),
        ("g2,2,NA,shout,Hi,,,,,,", "error", "not speech or vote"),
        ("g2,2,NA,speech,Hi,you,all,,,,,good", "error", "12 cells"),
        ('g2,2,NA,speech,"Hi, and', "error", "quote"),
        ("g2,2,NA,vote,,Zed,,,,,", "warning", "never speaks"),
        ("g2,2,007,vote,,NA,,,,,", "warning", "votes twice"),
        ("g2,2,Na.,speech,Hi,,,,,,", "warning", "two players"),
        ('g2,2,NA,speech,"Hi,,,,,,\ng2,2,NA,speech,I said no",,,,,,', "warning", "another row"),
        ("g2,1,NA,speech,Hi,,,,,,", "warning", "backwards"),
        ("g2,2,NA,speech,Hi,,,,purple,,", "warning", "good or evil"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*could not be read")
def test_a_doubtful_row_is_reported_with_its_line(row, severity, words, clean, tmp_path):
    corpus = tc.load(logs.write(tmp_path / "talk.csv", f"{logs.FLAT}{row}\n"))
    issue = corpus.load_issues.row(0, named=True)
    assert (issue["ref"], issue["severity"]) == ("11", severity)
    assert words in issue["message"]
    assert_same_games(corpus.select("g1"), clean.select("g1"))


def test_a_row_of_totals_is_no_game(clean, tmp_path):
    with pytest.warns(UserWarning, match="talk.csv:11"):
        assert_same_games(tc.load(logs.write(tmp_path / "talk.csv", f"{logs.FLAT}Total,9\n")), clean)


def test_a_missing_column_is_named(tmp_path):
    with pytest.raises(tc.InputError, match=r"talk.csv, line 1.*no speaker.*'speakers'"):
        tc.load(logs.write(tmp_path / "talk.csv", logs.FLAT.replace("speaker", "speakers")))


@given(
    texts=st.lists(
        st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r\x00")), min_size=1, max_size=5
    ),
    delimiter=st.sampled_from(",;\t"),
)
def test_any_text_comes_back_as_it_was(texts, delimiter, tmp_path):
    rows = [{"game": "g", "round": 1, "speaker": "A", "text": text} for text in texts]
    for path in (logs.write(tmp_path / "a.csv", delimited(rows, delimiter)), logs.write(tmp_path / "a.jsonl", rows)):
        assert tc.load(path, strict=True).utterances["text"].to_list() == texts


def test_night_votes_stay_out_of_the_days_ballot():
    night = {"round": "Night 1", "target": "D", "audience": "A|B", "eliminated": "D"}
    day = {"round": "Day 1", "target": "A", "audience": None, "eliminated": "A"}
    rows = [night | {"speaker": s} for s in "AB"] + [day | {"speaker": s} for s in "CB"]
    corpus = load_rows({"speaker": "D", "round": 0, "kind": "speech"}, *rows, kind="vote")
    assert corpus.votes.select("voter", "position").rows() == [("C", 1), ("B", 2)]
    assert corpus.events.filter(kind="death").select("target", "value").rows() == [("D", "night"), ("A", "vote")]
    assert corpus.ballots["outcome"].to_list() == ["A"]


@pytest.mark.parametrize("written", ["abstain", None])
def test_an_abstention_leaves_a_yes_or_no_ballot_as_it_is(written):
    rows = ({"speaker": s, "choice": c} for s, c in zip("ABC", ["Yes", "No", written], strict=True))
    corpus = load_rows(*rows, kind="vote", target="A")
    assert corpus.votes["choice"].to_list() == ["yes", "no"] and corpus.ballots["kind"].item() == "nomination"


@pytest.mark.parametrize("broken", ["g,1,Bo,b,,c\ng,1,Cy,z,\n", "g,1,Bo\ng,1,Cy,z,\n", "g,1,Bo\ng,1,Cy,z\n"])
def test_a_skipped_row_keeps_its_position(broken, tmp_path):
    with pytest.warns(UserWarning, match="a.csv:3"):
        corpus = tc.load(logs.write(tmp_path / "a.csv", f"game,round,speaker,text,audience\ng,1,Ann,a,\n{broken}"))
    assert corpus.utterances.select("ref", "text").rows() == [("1", "a"), ("3", "z")]


def test_a_whisper_that_is_cut_short_is_not_made_public(tmp_path):
    with pytest.warns(UserWarning, match="ends before the column audience"):
        corpus = tc.load(logs.write(tmp_path / "a.csv", "game,round,speaker,text,audience\ng,1,A,a,\ng,1,B,psst"))
    assert corpus.utterances["text"].to_list() == ["a"]


def test_one_bad_file_in_a_list_loses_no_other(clean, tmp_path):
    with pytest.warns(UserWarning, match="empty.csv"):
        assert_same_games(tc.load([logs.flat(tmp_path), logs.write(tmp_path / "empty.csv", "")]), clean)


def test_game_ids_that_nearly_agree_get_a_warning_unless_they_are_numbered():
    ids = ("Friday", "FRIDAY", "Friday.", "Monday", "g1", "g2", "1-11", "11-1", "1.1", "11")
    corpus = load_rows(*({"game": game} for game in ids), speaker="Ann", text="hi")
    assert len(corpus) == len(ids)
    assert sorted(corpus.load_issues.filter(severity="warning")["game_id"]) == ["FRIDAY", "Friday."]
