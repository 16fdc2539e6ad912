"""Hosts that limit requests, and caches that cannot be written to."""

import io
import os
import shutil
import tarfile
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import turncoat as tc
from helpers import assert_same_games
from test_download import Handler, host  # noqa: F401
from turncoat import web
from turncoat.datasets import catalog, download, http
from turncoat.files import sha256

FILES = {f"games/{number}.txt": f"game {number}".encode() for number in range(30)}
ARCHIVE = f"/archives/{'0' * 40}"
NOBODY = 65534


@pytest.fixture
def server(host, monkeypatch):  # noqa: F811
    """It stands for the upstream host too. Beyond ``allowed`` requests it gives its ``refusal``."""
    host.allowed, host.refusal, serve = 10**6, (429, {}), Handler.do_GET

    def limited(request):
        host.allowed -= 1
        if host.allowed >= 0:
            return serve(request)
        request.send_response(host.refusal[0])
        for name, value in host.refusal[1].items():
            request.send_header(name, value)
        return request.end_headers()

    monkeypatch.setattr(Handler, "do_GET", limited)
    monkeypatch.setattr(catalog.Dataset, "upstream", f"http://127.0.0.1:{host.server_port}/many")
    monkeypatch.setattr(catalog.Dataset, "archives", f"http://127.0.0.1:{host.server_port}/archives")
    host.files |= {f"/many/{path}": content for path, content in FILES.items()}
    return host


def pass_time(monkeypatch, server, lifts_after):
    """Pauses take no time, and once they add up the limit is lifted."""
    pauses = []

    def sleep(patience, seconds):
        pauses.append(seconds)
        patience._not_before = 0
        if sum(pauses) >= lifts_after:
            server.allowed = 10**6

    monkeypatch.setattr(web.Patience, "_sleep", sleep)
    monkeypatch.setattr(http, "FIRST_PAUSE", 0.25)
    monkeypatch.setattr(download, "CONNECTIONS", 1)
    return pauses


def fetch(folder, files=FILES):
    listed = tuple(catalog.RemoteFile(path, sha256(content), len(content)) for path, content in files.items())
    download.fetch(catalog.Dataset("many", "nobody/nothing", "0" * 40, listed), listed, folder)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_limit_that_names_no_time_is_waited_out_aloud(server, monkeypatch, tmp_path, capsys):
    server.allowed = 10
    pass_time(monkeypatch, server, lifts_after=150)
    assert fetch(tmp_path / "logs") == FILES and len(server.requests) == len(FILES)
    said = capsys.readouterr().err
    assert "Waiting 30 s" in said and "HTTP 429" in said and "hunter2" not in said


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (429, lambda: {"Retry-After": "600"}),
        (429, lambda: {"RateLimit": '"files";r=0;t=600'}),
        (429, lambda: {"RateLimit-Reset": "600"}),
        (403, lambda: {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": f"{time.time() + 600:.0f}"}),
    ],
)
def test_a_limit_that_names_its_time_is_waited_out_once(status, headers, server, monkeypatch, tmp_path):
    server.allowed, server.refusal = 3, (status, headers())
    pauses = pass_time(monkeypatch, server, lifts_after=1)
    assert fetch(tmp_path / "logs") == FILES and pauses == [pytest.approx(600, abs=60)]


def test_after_a_limit_that_never_lifts_the_next_run_resumes(server, monkeypatch, tmp_path):
    server.allowed = 10
    pass_time(monkeypatch, server, lifts_after=10**6)
    with pytest.raises(tc.DownloadError, match=r"limits.*429.*Try later.*is kept"):
        fetch(tmp_path / "logs")
    server.allowed = 20
    assert fetch(tmp_path / "logs") == FILES


def test_equal_files_cost_one_request(server, tmp_path):
    files = FILES | {"copies/0.txt": FILES["games/0.txt"]}
    assert fetch(tmp_path / "logs", files) == files and len(server.requests) == len(FILES)


def packed(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for path, data in files.items():
            member = tarfile.TarInfo(f"nothing-0000/{path}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


@pytest.mark.parametrize(
    ("archive", "requests"),
    [
        (packed(FILES | {"README.md": b"Not ours"}), [1]),
        (packed(FILES | {"games/1.txt": b"game X"}), [2]),
        (packed(FILES)[:300], range(2, 32)),
        (b"<html>", [31]),
        (None, [31]),
    ],
    ids=["whole", "a wrong file", "cut", "no archive", "not found"],
)
def test_upstream_gives_one_archive_and_the_rest_comes_file_by_file(archive, requests, server, monkeypatch, tmp_path):
    monkeypatch.delenv("TURNCOAT_MIRROR")
    server.files[ARCHIVE] = archive
    assert fetch(tmp_path / "logs") == FILES and len(server.requests) in requests


@contextmanager
def read_only_copy(cache, monkeypatch):
    """Root may write anywhere, so it becomes another user meanwhile."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(cache, folder, dirs_exist_ok=True))
        for path in (copy, *copy.rglob("*")):
            path.chmod(0o555 if path.is_dir() else 0o444)
        monkeypatch.setenv("TURNCOAT_CACHE", folder)
        user = os.geteuid()
        os.seteuid(user or NOBODY)
        try:
            with pytest.raises(PermissionError):
                (copy / "corpora" / "new").touch()
            yield
        finally:
            os.seteuid(user)


@pytest.mark.skipif(os.name == "nt", reason="folders cannot be made read-only")
@pytest.mark.parametrize("lacking", ["nothing", "tables"])
def test_a_read_only_cache_serves_its_corpus(lacking, server, tmp_path, monkeypatch):
    corpus = tc.load("mafiascope")
    stances, asked = tc.stances(corpus), len(server.requests)
    assert_same_games(corpus, tc.load("mafiascope"))
    for folder in [*(tmp_path / "cache").rglob("derived"), *(tmp_path / "cache").rglob(lacking)]:
        shutil.rmtree(folder)
    with read_only_copy(tmp_path / "cache", monkeypatch):
        again = tc.load("mafiascope")
        assert_same_games(again, corpus)
        assert tc.stances(again).equals(stances) and len(server.requests) == asked
        with pytest.raises(tc.InputError, match="TURNCOAT_CACHE"):
            tc.load("mafiascope", probes=True)
