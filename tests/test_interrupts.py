"""Ctrl-C in work that would never end by itself. The seconds that it takes are not tested."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from contextlib import contextmanager

import nbformat
import pytest

import turncoat as tc
from experiments import Talkers
from helpers import assert_same_games

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")
PATIENCE = 120


@contextmanager
def running(folder, *arguments):
    (folder / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(folder / "tmp"), "TURNCOAT_CACHE": str(folder / "cache")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def stop(process, number=signal.SIGINT):
    process.send_signal(number)
    errors = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 128 + number and errors.endswith("Stopped.\n") and "Traceback" not in errors


@pytest.mark.parametrize(
    ("work", "number"),
    [
        ("hashlib.pbkdf2_hmac('sha256', b'', b'', 2**31 - 1)", signal.SIGINT),
        ("import polars; ready(); threading.Event().wait()", signal.SIGINT),
        ("threading.Thread(target=threading.Event().wait).start(); time.sleep(999)", signal.SIGTERM),
    ],
    ids=["a long call into a library", "a wait that polars made deaf", "a thread that goes on"],
)
def test_any_work_ends_and_leaves_no_draft(work, number, tmp_path):
    code = f"""
        import hashlib, os, threading, time
        from pathlib import Path
        from turncoat.files import write_atomically
        from turncoat.interrupts import ending_promptly
        from turncoat.outputs import Outputs
        def ready():
            threading.Timer(0.1, print, kwargs=dict(flush=True)).start()
        def stall(_):
            {"pass" if "ready" in work else "ready()"}
            {work}
        os.fsync = stall
        with ending_promptly(), Outputs("out", "trial").replacing_all():
            write_atomically(Path("out/page.html"), "half")
    """
    with running(tmp_path, "-c", textwrap.dedent(code)) as process:
        process.stdout.readline()
        stop(process, number)
    assert not [*(tmp_path / "out").iterdir()]


def test_kernels_end_with_the_command_and_leave_no_files(tmp_path):
    cell = "import os, tempfile, time; tempfile.mkdtemp(); os.mkdir(f'kernel.{os.getpid()}'); time.sleep(999)"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)]), tmp_path / "endless.ipynb")
    code = """
        from pathlib import Path
        from turncoat.interrupts import ending_promptly
        from turncoat.report.runner import Notebook, run_notebooks
        with ending_promptly():
            run_notebooks([Notebook(Path("endless.ipynb")) for _ in range(6)], {})
    """
    with running(tmp_path, "-c", textwrap.dedent(code)) as process:
        while not [*tmp_path.glob("kernel.*")]:
            assert process.poll() is None
            time.sleep(0.05)
        stop(process)
    for kernel in tmp_path.glob("kernel.*"):
        with pytest.raises(ProcessLookupError):
            os.kill(int(kernel.suffix[1:]), 0)
    assert not [*(tmp_path / "tmp").iterdir()]


def test_play_waits_for_no_reply_and_resumes(tmp_path, chat_server):
    talkers, reached, stopped = Talkers(), threading.Event(), threading.Event()

    def stalling(body):
        if len(chat_server.bodies) > 14 and not stopped.is_set():
            reached.set()
            return stopped.wait() and None
        return talkers(body)

    chat_server.answer, out = stalling, tmp_path / "out"
    command = f"-m turncoat play debate --games 3 --concurrency 1 --out out --model m --base-url {chat_server.url}"
    try:
        with running(tmp_path, *command.split()) as process:
            assert reached.wait(PATIENCE)
            stop(process)
    finally:
        stopped.set()
    assert len([*out.glob("journal/games/*")]) == 1 and not [*out.rglob("*.tmp")]
    settings = {"games": 3, "model": {"name": "m", "base_url": chat_server.url}}
    resumed = tc.run_experiment("debate", out, settings=settings)
    assert resumed.probes.height == talkers.calls
    assert_same_games(resumed, tc.run_experiment("debate", tmp_path / "unbroken", settings=settings))
