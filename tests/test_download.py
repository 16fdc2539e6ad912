"""Fetching, against a loopback server that misbehaves."""

import lzma
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import logs
import turncoat as tc
from helpers import assert_same_games
from turncoat.datasets import catalog, download, http, public
from turncoat.errors import OfflineError
from turncoat.files import sha256
from turncoat.report import builds
from turncoat.report.notebook import Run

LOG = "/mafiascope/root/game.jsonl"


class Host(ThreadingHTTPServer):
    """``faults`` maps a path to what goes wrong on each of its next requests."""

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.faults, self.requests = files, {}, []

    def asked(self, path):
        return [request for request in self.requests if request["path"] == path]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        host.requests.append({"path": self.path, "start": start, "time": time.monotonic()})
        fault = (host.faults.get(self.path) or [None]).pop(0)
        body = host.files.get(self.path)
        if body is None or fault in (404, 429, 503, "wait an hour"):
            self.send_response(404 if body is None else 429 if fault == "wait an hour" else fault)
            if fault in (429, "wait an hour"):
                self.send_header("Retry-After", "1" if fault == 429 else "3600")
            self.end_headers()
            return
        start = 0 if fault == "no range" else start
        body = {"corrupt": body[::-1], "endless": body * 50}.get(fault, body)[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if fault == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def host(tmp_path, monkeypatch):
    folder = tmp_path / "mirror" / "mafiascope"
    logs.mafiascope(folder)
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.jsonl")}
    listed = tuple(catalog.RemoteFile(path, sha256(content), len(content)) for path, content in files.items())
    server = Host({f"/mafiascope/{path}": content for path, content in files.items()})
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(catalog, "dataset", lambda name: catalog.Dataset(name, "nobody/nothing", "0" * 40, listed))
    monkeypatch.setattr(http, "FIRST_PAUSE", 0.001)
    monkeypatch.setenv("TURNCOAT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TURNCOAT_MIRROR", f"http://me:hunter2@127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def test_a_corpus_is_fetched_and_parsed_once(host, tmp_path, monkeypatch):
    corpus = tc.load("mafiascope")
    assert_same_games(corpus, tc.load(tmp_path / "mirror"))
    assert len(host.requests) == 2
    monkeypatch.setattr(public, "read_path", None)
    assert_same_games(tc.load("mafiascope"), corpus)
    assert len(host.requests) == 2


@pytest.mark.parametrize("packed", [False, True])
def test_probes_come_only_on_request(host, packed):
    path = "/mafiascope/root/introspection.jsonl"
    if packed:
        host.files[f"{path}.xz"] = lzma.compress(host.files.pop(path))
    assert tc.load("mafiascope").probes.is_empty() and not any("intro" in request["path"] for request in host.requests)
    assert tc.load("mafiascope", probes=True).probes.height == 1
    assert len(host.asked(LOG)) == 1


@pytest.fixture
def paper(host, tmp_path, monkeypatch):
    """Runs the paper with one notebook's first line in place of them all. Gives what that saw, and what was said."""
    monkeypatch.setattr(builds, "dataset", catalog.dataset)

    def build(**options):
        seen, said = [], []

        def notebooks(_, plan):
            seen.append(Run(plan).corpus("mafiascope"))
            return [], {}

        monkeypatch.setattr(builds, "run_notebooks", notebooks)
        builds.build_paper(["mafiascope"], tmp_path / "out", say=said.append, require_data=False, **options)
        return seen[0], "\n".join(said)

    return build


def test_the_paper_gets_the_probes_unasked_and_parses_them_once(paper, host, monkeypatch):
    parses, read = [], public.read_path
    monkeypatch.setattr(public, "read_path", lambda *args, **options: parses.append(1) or read(*args, **options))
    first, said = paper()
    asked = len(host.requests)
    assert first.beliefs.height and "left out" not in said and len(parses) == 1
    for options in ({}, {"probes": True}):
        assert paper(**options)[0].beliefs.equals(first.beliefs)
    assert len(parses) == 1 and len(host.requests) == asked


@pytest.mark.parametrize("trouble", ["not in the mirror", "no network"])
def test_a_paper_without_the_probes_says_so(paper, host, trouble, tmp_path):
    if trouble == "no network":
        tc.load("mafiascope")
        host.shutdown()
        host.server_close()
    else:
        del host.files["/mafiascope/root/introspection.jsonl"]
    corpus, said = paper()
    assert len(corpus) == 2 and corpus.beliefs.is_empty() and "Cannot fetch mafiascope" in said
    for text in (said, (tmp_path / "out" / "index.html").read_text(encoding="utf-8")):
        assert "belief probes could not be fetched" in text
    with pytest.raises(tc.DownloadError, match="Without --probes"):
        paper(probes=True)


def test_so_does_a_notebook_run_by_hand(host, capsys):
    del host.files["/mafiascope/root/introspection.jsonl"]
    assert len(Run({}).corpus("mafiascope")) == 2 and "without its belief probes" in capsys.readouterr().out


def test_the_paper_can_do_without_the_probes(paper, host):
    corpus, said = paper(probes=False)
    assert "probes were not asked for" in said and not any("intro" in request["path"] for request in host.requests)
    with pytest.raises(tc.NotAnswerable, match=r"tc\.load\('mafiascope', probes=True\)"):
        tc.belief_shifts(corpus)


def test_a_cut_transfer_resumes(host):
    host.faults[LOG] = ["cut"] * 8
    assert len(tc.load("mafiascope")) == 2
    assert [request["start"] for request in host.asked(LOG)] == list(range(0, 900, 100))


def test_a_later_run_resumes_too(host):
    host.faults[LOG] = ["cut", *[503] * 5]
    with pytest.raises(tc.DownloadError, match="HTTP 503"):
        tc.load("mafiascope")
    assert len(tc.load("mafiascope")) == 2
    assert host.asked(LOG)[-1]["start"] == 100


@pytest.mark.parametrize("faults", [["corrupt"], ["endless"], ["cut", "no range"], ["cut", "corrupt"], [503, 503]])
def test_a_passing_fault_is_mended(host, faults):
    host.faults[LOG] = faults
    assert len(tc.load("mafiascope")) == 2


def test_retry_after_is_heeded(host):
    host.faults[LOG] = [429]
    tc.load("mafiascope")
    first, second = host.asked(LOG)
    assert second["time"] - first["time"] >= 1


@pytest.mark.parametrize(
    ("fault", "words", "requests"), [("corrupt", "checksum", 2), (404, "404", 1), ("wait an hour", "60 minutes", 1)]
)
def test_a_lasting_fault_is_a_clear_error_without_the_password(host, fault, words, requests, tmp_path):
    host.faults[LOG] = [fault] * 9
    with pytest.raises(tc.DownloadError, match=words) as error:
        tc.load("mafiascope")
    assert "hunter2" not in str(error.value)
    assert len(host.asked(LOG)) == requests
    assert not list((tmp_path / "cache").rglob("root/game.jsonl"))


def test_a_damaged_cache_is_rebuilt(host, tmp_path):
    corpus = tc.load("mafiascope")
    for pattern in ("votes.*.parquet", "root/game.jsonl"):
        next((tmp_path / "cache").rglob(pattern)).write_bytes(b"rot")
    assert_same_games(tc.load("mafiascope"), corpus)


def test_a_folder_can_be_the_mirror(host, tmp_path, monkeypatch):
    monkeypatch.setenv("TURNCOAT_MIRROR", str(tmp_path / "mirror"))
    assert len(tc.load("mafiascope")) == 2 and not host.requests


def test_an_unreachable_host_is_not_retried(host, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TURNCOAT_MIRROR", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(OfflineError, match="cannot be reached"):
            tc.load("mafiascope")


def test_few_connections_are_open_at_once(tmp_path, monkeypatch):
    threads = set()
    monkeypatch.setenv("TURNCOAT_MIRROR", str(tmp_path))
    monkeypatch.setattr(download, "_fetch_file", lambda *_: (threads.add(threading.get_ident()), time.sleep(0.005)))
    dataset = catalog.dataset("clocktower")
    download.fetch(dataset, dataset.files, tmp_path)
    assert 1 < len(threads) <= 4


def test_upstream_is_pinned_to_a_commit():
    dataset = catalog.dataset("avalon-nlu")
    assert dataset.upstream == f"https://raw.githubusercontent.com/sstepput/Avalon-NLU/{dataset.commit}"
    assert all(len(catalog.dataset(name).commit) == 40 for name in catalog.NAMES)
