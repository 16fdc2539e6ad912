"""What users stored with a release still opens, resumes and reruns. The release itself wrote ``saved/release-0.1``."""

import json
import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from pydantic import Field
from typer.testing import CliRunner

import turncoat as tc
from experiments import Talkers
from turncoat.arenas.mafia import settings as mafia_settings
from turncoat.arenas.mafia.arena import Mafia
from turncoat.arenas.player import Tendencies
from turncoat.cli import app
from turncoat.explorer.corrections import Corrections
from turncoat.play import experiment, settings


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "saved" / "release-0.1", tmp_path / "user"))


def run(command):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def contents(folder, pattern="*"):
    return {path: path.read_bytes() for path in Path(folder).rglob(pattern) if path.is_file()}


def assert_holds_whole(corpus, journalled):
    for path, content in journalled.items():
        assert path.read_bytes() == content
        game = corpus.select(path.stem)
        for name, rows in json.loads(content)["rows"].items():
            if rows:
                past = name.removeprefix("inherited_")
                held = (getattr(game, name) if past == name else game.inherited(past)).to_dicts()
                assert [{key: mine[key] for key in row} for row, mine in zip(rows, held, strict=True)] == rows


def test_a_killed_scripted_experiment_resumes():
    before = contents("mafia/journal/games")
    corpus = tc.run_experiment("mafia.toml", "mafia", scripted=True)
    assert (len(before), len(corpus), len(tc.load("mafia"))) == (2, 4, 4)
    assert_holds_whole(corpus, before)


@pytest.fixture
def newer_turncoat(monkeypatch):
    """One with a new setting at the top of the file, in the arena's table and in each player's."""

    class NewTendencies(Tendencies):
        stubbornness: float = 0.5

    class NewEntrant(settings.Entrant):
        scripted: NewTendencies = NewTendencies()

    class NewExperiment(settings.Experiment):
        probes: bool = False
        scripted: NewTendencies = Field(default=NewTendencies(), exclude=True)
        players: list[NewEntrant] = Field(default=[])

    class NewGame(mafia_settings.Game):
        last_words: int = 1

    class NewTables(mafia_settings.MafiaSettings):
        mafia: NewGame = NewGame()

    monkeypatch.setattr(settings, "Experiment", NewExperiment)
    monkeypatch.setattr(experiment, "Entrant", NewEntrant)
    monkeypatch.setattr(Mafia, "tables", NewTables)


def test_a_new_setting_stops_no_released_journal_unless_it_is_used(newer_turncoat):
    before = contents("mafia/journal/games")
    for key, change in {
        "probes": {"probes": True},
        "mafia.last_words": {"mafia": {"last_words": 2}},
        "players[1].scripted.stubbornness": {"scripted": {"stubbornness": 0.1}},
        "mafia.players": {"mafia": {"players": 7}},
        "mafia.max_days": {"mafia": {"max_days": 9}},
    }.items():
        with pytest.raises(tc.InputError, match=re.escape(f"played with another `{key}`")):
            tc.run_experiment("mafia.toml", "mafia", scripted=True, settings=change)
    corpus = tc.run_experiment("mafia.toml", "mafia", scripted=True)
    assert ["last_words" in meta for meta in corpus.games["meta"]] == [False, False, True, True]
    assert_holds_whole(corpus, before)


def test_released_forks_resume():
    tc.run_experiment("mafia.toml", "mafia", scripted=True)
    before = contents("forks/journal/games")
    with pytest.raises(tc.InputError, match="played with another"):
        tc.run_experiment("forks.toml", "forks", scripted=True, settings={"fork": {"at": "discussion"}})
    corpus = tc.run_experiment("forks.toml", "forks", scripted=True)
    assert (len(before), len(corpus)) == (1, 4)
    assert_holds_whole(corpus, before)


def test_a_seed_gives_the_games_that_it_gave_in_the_release():
    for name in ("mafia", "forks"):
        released = {path: json.loads(content) for path, content in contents(f"{name}/journal/games").items()}
        tc.run_experiment(f"{name}.toml", name, scripted=True)
        tc.run_experiment(f"{name}.toml", f"again/{name}", scripted=True)
        assert released
        for path, record in released.items():
            again = json.loads(Path("again", path).read_bytes())
            # The design in `meta` grows with each new setting.
            del record["rows"]["games"][0]["meta"], again["rows"]["games"][0]["meta"]
            assert (again["rows"], again["columns"]) == (record["rows"], record["columns"])


def test_an_experiment_that_lost_its_endpoint_resumes_and_pays_only_for_the_rest(chat_server):
    before, chat_server.answer = contents("debate/journal/games"), Talkers()
    assert len(tc.load("debate")) == len(before) == 2
    corpus = tc.run_experiment("debate.toml", "debate", settings={"model": {"base_url": chat_server.url}})
    assert (len(corpus), len(chat_server.bodies)) == (4, 8)
    assert_holds_whole(corpus, before)
    assert sum(map(int, Path("debate/journal/tokens.txt").read_bytes().split())) == 15 * (9 + 8)


def test_corrections_still_apply_and_take_more():
    log = tc.load("talk.csv")
    Corrections("corrections.json").set_stances(log, log.utterances["ref"][2], [])
    corpus = tc.with_corrections(log, "corrections.json")
    assert tc.stances(corpus).filter(source="correction").select("relation", "target").rows() == [("defend", "Cy")]
    assert tc.false_claims(corpus).filter(act="origin")["claim"].to_list() == ["Cy was eliminated."]


@pytest.mark.parametrize(("benchmark", "logs"), [("revac", "cases"), ("avalon", "avalon")])
def test_benchmark_runs_are_scored_as_they_were(benchmark, logs):
    def scored():
        answers, scores = (pl.read_csv(f"scores/{benchmark}{part}.csv") for part in (".answers", ""))
        return answers, scores.filter(source="run")

    before, runs = scored(), contents("scores/runs")
    run(f"bench {benchmark} --logs {logs} --out scores")
    for old, new in zip(before, scored(), strict=True):
        assert old.height and new.select(old.columns).equals(old)
    assert contents("scores/runs") == runs


def test_a_report_is_made_again_in_its_folder():
    Path("talk.csv").write_bytes(Path("talk.csv").read_bytes().replace(b"Cy", b"Dee"))
    run("report talk.csv --out report")
    entries = json.loads(Path("report/report.json").read_bytes())["entries"]
    listed = {file for entry in entries for file in entry.get("files", ())}
    assert {path.name for path in Path("report").glob("[!.]*")} == listed | {"index.html", "findings.md", "report.json"}
    assert b"Dee" in Path("report/alignment-rounds.csv").read_bytes()


def test_an_export_is_replaced_by_the_next():
    run("export talk.csv --out export")
    assert pl.read_csv("export/votes.csv")["voter"].to_list() == ["Ann", "Cy", "Bo"]


def test_an_explorer_page_is_replaced_by_the_next():
    Path("talk.csv").write_bytes(Path("talk.csv").read_bytes().replace(b"Cy", b"Deirdre"))
    run("explore talk.csv --out explorer.html --public")
    assert b"Deirdre" in Path("explorer.html").read_bytes()
