"""Real Chromium and Firefox, a real JupyterLab, and a small game with known secrets."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pytest

import turncoat as tc
from helpers import talk
from logs import write
from turncoat import schema

MARKUP = '</script><img src=x onerror="window.ran=1"><script>window.ran=1</script><b>$x$</b>'
WHISPER, THOUGHT, MODEL = "Let us gang up on Ann tonight", "I must keep my head down", "model-of-bo"
CLAIM = "Ghosts get two votes"


def secretive_game():
    """Bo and Eve are evil. Three players turn on Bo, and a false claim goes round."""
    roles = {"Ann": "doctor", "Bo": "godfather", "Cy": "villager", "Di": "villager", "Eve": "mafia"}
    corpus = talk(
        *({"speaker": name, "text": "Hello", "role": role} for name, role in roles.items()),
        {"speaker": "Bo", "text": WHISPER + ". Ann is suspicious.", "audience": "Eve", "model": MODEL},  # 6
        "Ann: I think Bo is mafia.",
        f"Cy: I suspect Bo. {CLAIM}.",
        f"Di: I don't trust Bo. Yes, {CLAIM.lower()}.",
        f"Eve: {MARKUP}",  # 10
        *({"speaker": name, "kind": "vote", "target": "Bo", "visible": False} for name in ("Ann", "Cy", "Di")),
        {"speaker": "Eve", "kind": "vote", "target": "Ann", "visible": False, "eliminated": "Bo"},  # 14
        {"speaker": "Ann", "text": "I trust Cy.", "round": 2, "winner": "good"},
        game_type="mafia",
    )
    place = corpus.utterances.filter(ref="2").select("game_id", "seq", "ref", "round", "phase")
    thought = place.with_columns(player=pl.lit("Bo"), kind=pl.lit("thinking"), text=pl.lit(THOUGHT))
    tables = {name: getattr(corpus, name) for name in schema.OWN_TABLES}
    corpus = tc.Corpus(tables | {"reasoning": schema.conform("reasoning", thought)})
    return corpus.with_claims(tc.trace_claim(corpus, "g", CLAIM, "8"))


@contextmanager
def chromium():
    """From TURNCOAT_CHROMIUM, the PATH or Playwright's own download. Without one a test skips, except in CI."""
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
        path = os.environ.get("TURNCOAT_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
        try:
            browser = playwright.chromium.launch(executable_path=path)
        except Error as error:
            if path is not None:
                raise
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                f"no Chromium on the PATH or in TURNCOAT_CHROMIUM, and Playwright's does not start "
                f"({error.message.splitlines()[0]}). Install one, or run scripts/test, which fetches one where it can"
            )
        yield browser
        browser.close()


@contextmanager
def firefox(folder):
    """Yields a function that sends a WebDriver command. Playwright would need a Firefox of its own."""
    path = os.environ.get("TURNCOAT_FIREFOX") or shutil.which("firefox") or shutil.which("firefox-esr")
    if path is None:
        pytest.skip("no Firefox on the PATH or in TURNCOAT_FIREFOX")
    settings = {"marionette.port": 0, "network.dns.disabled": True, "network.captive-portal-service.enabled": False}
    write(
        folder / "user.js", "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
    )
    with (folder / "firefox.log").open("wb") as log:
        command = [path, "--headless", "--marionette", "--no-remote", "--profile", str(folder)]
        process = subprocess.Popen(command, env=os.environ | {"HOME": str(folder)}, stdout=log, stderr=log)
    try:
        port, deadline = folder / "MarionetteActivePort", time.monotonic() + 120
        while not (port.exists() and port.stat().st_size):
            assert process.poll() is None and time.monotonic() < deadline, (folder / "firefox.log").read_bytes()
            time.sleep(0.2)
        with (
            socket.create_connection(("127.0.0.1", int(port.read_bytes())), 120) as line,
            line.makefile("rb") as answers,
        ):

            def receive():
                return json.loads(answers.read(int(b"".join(iter(lambda: answers.read(1) or b":", b":")))))

            def send(name, **given):
                message = json.dumps([0, 1, f"WebDriver:{name}", given]).encode()
                line.sendall(b"%d:%s" % (len(message), message))
                *_, error, answer = receive()
                assert error is None, error
                return answer

            receive()
            send("NewSession", timeouts={"implicit": 30_000})
            yield send
    finally:
        process.terminate()
        process.wait()


@contextmanager
def jupyter_lab(folder):
    """Yields a function from a notebook's name to its address. The server has settings of its own."""
    home, token = folder / ".jupyter", secrets.token_hex()
    places = {f"JUPYTER_{name}_DIR": str(home / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    places |= {"IPYTHONDIR": str(home / "ipython"), "JUPYTER_TOKEN": token}
    places["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        *("--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"),
        "--LabApp.extension_manager=readonly",
    ]
    settings = home / "CONFIG/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    write(settings, {"fetchNews": "false"})
    with (folder / "lab.log").open("wb") as log:
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=folder, env=os.environ | places, stdout=log, stderr=log)
    try:
        while not (found := [path for path in (home / "RUNTIME").glob("jpserver-*.json") if path.stat().st_size]):
            assert server.poll() is None, (folder / "lab.log").read_text(encoding="utf-8")
            time.sleep(0.2)
        url = json.loads(found[0].read_bytes())["url"]
        yield lambda name: f"{url}lab/tree/{name}?token={token}"
    finally:
        server.terminate()
        server.wait()


@contextmanager
def offline_page(browser):
    """No page may fail, run a log's script or ask for anything."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 800})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    yield page
    assert page.evaluate("window.ran") is None
    assert faults == []
    context.close()


def settled(page):
    page.wait_for_selector(".tc[aria-busy=false]")
    return page


def press(page, *keys):
    """Returns the ref of the line that is then the present one."""
    for key in keys:
        page.keyboard.press(key)
    return settled(page).locator(".tc-left .tc-entry.tc-now").get_attribute("data-ref")
