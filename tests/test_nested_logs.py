"""Paths into nested records, chat exports, and the mappings that are proposed."""

import ast
import json
import re

import polars as pl
import pytest

import logs
import turncoat as tc
from helpers import turncoat
from test_agent_logs import CASES, case, players, said, stances

ROWS = [
    {"meta": {"match": "g", "day": 1}, "who": {"handle": name, "no": n}, "body": {"words": f"Hello from {name}"}}
    for n, name in enumerate(["Ann", "Bo"])
]
PATHS = {"game": "meta.match", "round": "meta.day", "speaker": "who.handle", "text": "body.words"}
FLAT = {"game": "g", "round": 1, "speaker": "Ann", "text": "Hi"}


def warnings_of(corpus):
    return corpus.load_issues.filter(severity="warning")["message"].to_list()


def proposal(source):
    with pytest.raises(tc.InputError) as refusal:
        tc.load(source)
    found = re.search(r"Proposed mapping.*columns=(\{.*\})", str(refusal.value))
    return found and ast.literal_eval(found[1])


def test_paths_lead_into_records_however_they_were_saved(tmp_path):
    frame = pl.DataFrame(ROWS)
    frame.write_parquet(tmp_path / "a.parquet")
    frame.to_pandas().to_csv(tmp_path / "a.csv", index=False)
    files = [tmp_path / "a.parquet", tmp_path / "a.csv", logs.write(tmp_path / "a.jsonl", ROWS)]
    for source in (ROWS, frame, frame.to_pandas(), *files):
        corpus = tc.load(source, columns=PATHS, strict=True)
        assert said(corpus) == [(1, "Ann", "Hello from Ann"), (1, "Bo", "Hello from Bo")]
        assert corpus.games["game_id"].item() == "g" and not warnings_of(corpus)


def test_a_path_at_the_command_line(tmp_path):
    result = turncoat("export", CASES / "discord.json", "-c", "speaker=author.name", "--out", tmp_path / "out")
    assert result.returncode == 0
    assert pl.read_csv(tmp_path / "out" / "players.csv")["player"].to_list() == ["ann", "bo", "cyra"]


def test_a_column_with_a_dot_in_its_name_wins():
    assert players(tc.load([row | {"who.handle": "Cy"} for row in ROWS], columns=PATHS)) == ["Cy"]


def test_a_path_may_lead_into_the_conversation_or_through_a_list():
    messages = [
        {"source": name, "content": "Psst", "metadata": {}, "to": [{"who": "Ann"}]} for name in ("Ann", "Bo", "Cy")
    ]
    columns = {"game": "metadata.run", "audience": "to.who"}
    corpus = tc.load([{"metadata": {"run": "r"}, "messages": messages}], columns=columns, strict=True)
    assert corpus.view("r", "Bo").utterances["speaker"].to_list() == ["Bo"]


def test_a_path_that_leads_nowhere_is_named():
    with pytest.raises(tc.InputError, match=r"given as 'who\.handel'"):
        tc.load(ROWS, columns=PATHS | {"speaker": "who.handel"})


@pytest.mark.parametrize("columns", [{}, {"speaker": "author", "text": "content"}, {"speaker": "author.nickname"}])
def test_discord(columns):
    corpus = case("discord.json", **columns)
    assert players(corpus) == ["Ann", "Bo", "Cyra"] and not warnings_of(corpus)


def test_discords_own_messages_seat_nobody():
    export = json.loads((CASES / "discord.json").read_text(encoding="utf-8"))
    export["messages"][0] |= {"type": "ChannelPinnedMessage", "content": "Pinned a message."}
    assert players(tc.load(export, strict=True)) == ["Bo", "Cyra"]


@pytest.mark.parametrize("columns", [{}, {"speaker": "from"}])
def test_telegram(columns):
    corpus = case("telegram.json", **columns)
    assert stances(corpus) == [("Bo", "accuse", "Ann"), ("Cy", "accuse", "Bo")] and not warnings_of(corpus)
    assert corpus.utterances["text"][1] == "I think Ann is mafia" and corpus.events["text"].item() == "create_group"


def test_all_the_chats_of_a_telegram_account():
    chat = json.loads((CASES / "telegram.json").read_text(encoding="utf-8"))
    corpus = tc.load({"about": "x", "chats": {"about": "y", "list": [chat, chat | {"id": 43}]}}, strict=True)
    assert corpus.games["game_id"].to_list() == ["42", "43"] and corpus.utterances.height == 6


@pytest.mark.parametrize(("column", "value"), [("text", {"a": "Hi"}), ("text", ["a", "b"]), ("model", {"a": "m"})])
def test_a_nested_value_is_not_json_text_in_silence(column, value):
    assert f"{column}.FIELD" in warnings_of(tc.load([FLAT | {column: value}]))[0]


def test_a_speaker_is_never_json():
    with pytest.raises(tc.InputError, match=r"speaker\.FIELD, where FIELD is one of handle"):
        tc.load([FLAT | {"speaker": {"handle": "Ann"}}])


def test_a_proposal_may_hold_paths_and_works():
    rows = [{"sender": {"name": name}, "payload": {"text": "Good day"}, "type": "Default"} for name in ("Ann", "Bo")]
    columns = proposal(rows)
    assert columns == {"game": None, "round": None, "speaker": "sender.name", "text": "payload.text"}
    assert said(tc.load(rows, columns=columns, strict=True)) == [(1, "Ann", "Good day"), (1, "Bo", "Good day")]


@pytest.mark.parametrize(
    "rows",
    [
        [{"source": "x", "results": {"Pro": [{"a": "one two three"}]}}],
        [{"source": "x", "output": ["one two", "three four"]}],
        [{"agent": "Ann", "message": "Good day", "round": "soon"}],
    ],
)
def test_a_mapping_that_does_not_work_is_not_proposed(rows):
    assert proposal(rows) is None


def test_a_column_that_would_lose_rows_is_not_pointed_out():
    assert not warnings_of(tc.load([FLAT | {"type": "Default"}]))


def test_discords_types_in_any_letter_case():
    export = json.loads((CASES / "discord.json").read_text(encoding="utf-8"))
    export["messages"][0]["type"] = " DEFAULT"
    assert players(tc.load(export, strict=True)) == ["Ann", "Bo", "Cyra"]


@pytest.mark.parametrize(("written", "phase"), [("Day.", "day"), ("\uff4e\uff49\uff47\uff48\uff54", "night")])
def test_a_phase_with_a_full_stop_or_in_full_width_letters(written, phase):
    row = {"game": "g", "round": 1, "phase": written, "speaker": "Ann", "text": "Hi", "audience": "everyone"}
    assert tc.load([row]).utterances["phase"].item() == phase
