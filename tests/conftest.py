import os
from functools import cache

import matplotlib
import matplotlib.pyplot as plt
import pytest
from hypothesis import HealthCheck, settings

import llama
import turncoat as tc
from chat_server import ChatServer
from turncoat.llm import endpoint, source

matplotlib.use("Agg")
settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public():
    """Loads a public corpus. Without the data a test skips, except in CI."""

    @cache
    def attempt(name, probes):
        try:
            return tc.load(name, probes=probes)
        except tc.DownloadError as error:
            return error

    def load(name, probes=False):
        corpus = attempt(name, probes)
        if isinstance(corpus, Exception):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no real data: {corpus}")
        return corpus

    return load


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def chat_server(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(endpoint, "FIRST_PAUSE", 0.001)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    server = ChatServer()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session")
def llama_url():
    with llama.serve() as url:
        yield url


@pytest.fixture
def tiny_model(llama_url, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "cache_folder", lambda: tmp_path / "cache")
    return tc.ChatModel("tiny", llama_url, max_tokens=200, concurrency=2)
