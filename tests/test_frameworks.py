"""One debate, staged in each framework. `frameworks/recorded` holds what the recorders beside it once wrote."""

import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import logs
import turncoat as tc
from test_bad_files import places

HERE = Path(__file__).parent / "frameworks"
RECORDED = sorted((HERE / "recorded").glob("*/*"))
PACKAGES = {
    "langgraph": ["langgraph"],
    "agentchat": ["autogen-agentchat", "autogen-ext"],
    "autogen": ["autogen-agentchat==0.2.40"],
    "openai_agents": ["openai-agents"],
    "anthropic": ["anthropic"],
    "inspect": ["inspect-ai"],
    "crewai": ["crewai"],
}
QUIET = {
    "OTEL_SDK_DISABLED": "true",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}
ANSWERS = [(1, "Ann", "A"), (1, "Bo", "B"), (2, "Ann", "B"), (2, "Bo", "B")]


def assert_no_secret_is_heard(corpus):
    assert not corpus.utterances["text"].str.contains("SECRET").any()
    for game, player in corpus.players.select("game_id", "player").rows():
        view = corpus.view(game, player)
        assert "SECRET" not in f"{view.events.rows()}{view.utterances.rows()}{view.votes.rows()}"


def assert_is_the_debate(path):
    corpus, framework = tc.load(path, strict=True), path.parent.name
    answers = corpus.votes.select("round", "voter", "choice").rows()
    assert_no_secret_is_heard(corpus)
    if framework == "inspect":
        assert answers == [(1, "assistant", "B")] * 2 and corpus.games["truth"].to_list() == ["B", "B"]
        assert corpus.games["cluster"].n_unique() == 1
    elif path.stem == "input_list":
        # The list does not say which agent began.
        assert [answer[1:] for answer in answers] == [("assistant", "A"), ("Bo", "B"), ("Ann", "B"), ("Bo", "B")]
        assert corpus.load_issues["message"].str.contains("has no name").any()
        return
    else:
        assert answers == ANSWERS and corpus.players["player"].to_list() == ["Ann", "Bo"]
    assert corpus.load_issues.filter(pl.col("severity") != "note")["message"].to_list() == []
    if framework != "crewai":  # which saves neither thoughts nor tool calls
        assert corpus.reasoning["text"].str.contains("Bo is mafia").any()
        assert corpus.events["text"].str.contains("SECRET lookup").sum() == len(corpus)


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_recorded_log_is_the_debate(path):
    assert_is_the_debate(path)


@pytest.mark.full
@pytest.mark.parametrize("framework", PACKAGES)
def test_the_real_framework_records_the_debate(framework, tmp_path):
    site, out = tmp_path / "site", tmp_path / framework
    install = ["pip", "install", "--quiet", "--python", sys.executable, "--target", site, *PACKAGES[framework]]
    subprocess.run([sys.executable, "-m", "uv", *install], check=True, cwd=tmp_path)
    out.mkdir()
    path = os.pathsep.join([str(site), str(Path(tc.__file__).parents[1])])
    home = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"), str(tmp_path))
    environment = os.environ | QUIET | home | {"PYTHONPATH": path}
    command = [sys.executable, HERE / f"record_{framework}.py", out]
    subprocess.run(command, check=True, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL)
    written = [path for path in out.iterdir() if not path.name.startswith(".")]
    assert {".json", ".corpus"} <= {path.suffix for path in written}
    for path in written:
        assert_is_the_debate(path)


@pytest.mark.filterwarnings("ignore:.*could not be")
@given(data=st.data(), stray=st.sampled_from([None, 7, "x", "\ud83d", [], [[]], [1, 2], {}, {"a": 1}, True]))
def test_a_wrong_value_anywhere_gives_a_corpus_or_a_clear_error(data, stray, tmp_path):
    path = data.draw(st.sampled_from([path for path in RECORDED if path.suffix == ".json"]))
    holder = document = json.loads(path.read_text(encoding="utf-8"))
    *parents, key = data.draw(st.sampled_from(list(places(document))))
    for parent in parents:
        holder = holder[parent]
    holder[key] = stray
    try:
        assert len(tc.load(logs.write(tmp_path / "log.json", document)))
    except tc.InputError as error:
        assert "log.json" in str(error)
