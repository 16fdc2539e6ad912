"""Builds the locked environment, then makes the figures, tests or measures. Needs no shell and no package.

python scripts/run.py figures [CORPUS...] [--out FOLDER] [--require-data]
python scripts/run.py test [--full] [PYTEST ARGUMENTS]
python scripts/run.py docs
python scripts/run.py refit PART
python scripts/run.py benchmark [--quick] [--local] [--work FOLDER] [--jobs N]
"""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])
# PyTorch takes gigabytes, so only what runs a model installs it.
LOCAL = ("--extra", "local")


def run(*command: str, cwd: Path | None = ROOT, failure: str = "") -> None:
    code = subprocess.call(command, cwd=cwd)
    if code:
        sys.exit(failure or code)


def find_uv() -> str:
    """The uv on the PATH, or else one in a small environment of its own."""
    home = ROOT / ".venv-uv"
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    found = shutil.which("uv") or shutil.which("uv", path=str(programs))
    if found:
        return found
    failure = "Cannot install uv, which builds the environment. Connect to PyPI, or install uv yourself."
    run(sys.executable, "-m", "venv", str(home), failure=failure)
    run(str(programs / "python"), "-m", "pip", "install", "-q", "--disable-pip-version-check", "uv", failure=failure)
    return str(programs / "uv")


def environment(*options: str) -> list[str]:
    """Build the environment, and return the start of a command that runs in it."""
    uv = find_uv()
    os.environ.pop("VIRTUAL_ENV", None)
    failure = "Cannot build the environment from uv.lock. The first run needs to reach PyPI."
    # Without bytecode, every notebook takes several seconds longer to start.
    run(uv, "sync", "--quiet", "--frozen", "--inexact", "--compile-bytecode", *options, failure=failure)
    return [uv, "run", "--no-sync", "--project", str(ROOT)]


def provide_chromium(inside: list[str]) -> None:
    """For the explorer's tests, which say so if this fails. Only CI may change the system."""
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
    if os.environ.get("TURNCOAT_CHROMIUM") or any(map(shutil.which, names)):
        return
    has_apt, own = shutil.which("apt-get"), ROOT / ".venv" / "chromium" / "start"
    if os.environ.get("CI") and has_apt and os.geteuid() == 0:
        subprocess.call(["apt-get", "update", "-qq"])
        if subprocess.call(["apt-get", "install", "-qq", "-y", "--no-install-recommends", "chromium"]) == 0:
            return

    def starts(path: Path | None) -> bool:
        launch = f"s().start().chromium.launch(executable_path={path and str(path)!r}).close()"
        probe = [*inside, "python", "-c", f"from playwright.sync_api import sync_playwright as s; {launch}"]
        return subprocess.run(probe, capture_output=True, check=False).returncode == 0

    if not (own.exists() and starts(own)):
        # Playwright's own comes from a server that may be out of reach, and without the libraries that it needs.
        if subprocess.call([*inside, "python", "-m", "playwright", "install", "chromium"]) == 0 and starts(None):
            return
        if not (has_apt and unpack_debians_chromium(own) and starts(own)):
            print("Found no Chromium that starts, from Playwright or from Debian's packages.", file=sys.stderr)
            return
    os.environ["TURNCOAT_CHROMIUM"] = str(own)


def unpack_debians_chromium(start: Path) -> bool:
    """Beside the script ``start``, with the libraries and the font that the system lacks. It needs no root."""
    home = start.parent
    shutil.rmtree(home, ignore_errors=True)
    apt, files = home / "apt", home / "files"
    for folder in ("lists", "archives"):
        (apt / folder / "partial").mkdir(parents=True)
    # The system's hooks would tidy the system's own folders.
    hooks = "#clear APT::Update::Pre-Invoke; #clear APT::Update::Post-Invoke; #clear APT::Update::Post-Invoke-Success;"
    places = f'Dir::State::Lists "{apt}/lists"; Dir::Cache "{apt}"; Dir::Log "{apt}"; Debug::NoLocking "true";'
    (apt / "conf").write_text(f"{hooks} {places}".replace("; ", ";\n") + "\n", encoding="utf-8")
    get = ["apt-get", "-qq", "-y", "-c", str(apt / "conf")]
    wanted = ["chromium", "chromium-common", "fonts-dejavu-core"]
    print("Fetching Debian's Chromium for the explorer's tests.", file=sys.stderr)
    if subprocess.call([*get, "update"]) or subprocess.call(
        [*get, "install", "--download-only", "--reinstall", "--no-install-recommends", *wanted]
    ):
        return False
    if any(subprocess.call(["dpkg", "-x", str(package), str(files)]) for package in apt.glob("archives/*.deb")):
        return False
    shutil.rmtree(apt)
    fonts = f"<fontconfig><dir>{files}/usr/share/fonts</dir><cachedir>{home}/fonts</cachedir></fontconfig>"
    (home / "fonts.conf").write_text(fonts, encoding="utf-8")
    patterns = ("lib/*-linux-*", "usr/lib/*-linux-*", "usr/lib/*-linux-*/pulseaudio")
    libraries = ":".join(str(folder) for pattern in patterns for folder in files.glob(pattern))
    settings = [f"LD_LIBRARY_PATH={libraries}", f"FONTCONFIG_FILE={home}/fonts.conf"]
    command = shlex.join(["env", *settings, f"{files}/usr/lib/chromium/chromium"])
    start.write_text(f'#!/bin/sh\nexec {command} "$@"\n', encoding="utf-8")
    start.chmod(0o755)
    return True


def main(task: str = "", *arguments: str) -> None:
    beside = ROOT.parent / "shared" / "corpora"
    if beside.is_dir():
        os.environ.setdefault("TURNCOAT_MIRROR", str(beside))
    if task == "figures":
        command = ["python", "-m", "turncoat", "paper", "--out", str(ROOT / "figures"), *arguments]
        inside = environment("--no-dev")
        run(*inside, *command, cwd=None)
        if not arguments:
            run(*inside, "python", "-m", "maintenance.docs")
    elif task == "refit" and {"encoder", "claims", "tracer", "detector"}.intersection(arguments):
        run(*environment("--no-dev", *LOCAL), "--with", "onnx", "python", "-m", "maintenance.refit", *arguments)
    elif task in ("docs", "refit"):
        extras = LOCAL if {"trials", "tuning"}.intersection(arguments) else ()
        run(*environment("--no-dev", *extras), "python", "-m", f"maintenance.{task}", *arguments)
    elif task == "test":
        inside = environment(*LOCAL * ("--full" in arguments))
        for check in CHECKS:
            run(*inside, *check)
        provide_chromium(inside)
        # Each core has a worker already.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        chosen = [] if "--full" in arguments else ["-m", "not full"]
        run(
            *inside,
            "python",
            "-m",
            "pytest",
            "-n",
            "auto",
            "--maxprocesses",
            "4",
            *chosen,
            *(word for word in arguments if word != "--full"),
        )
    elif task == "benchmark":
        os.environ["PYTHONPATH"] = str(ROOT)
        inside = environment("--no-dev", "--extra", "host", *LOCAL * ("--local" in arguments))
        run(*inside, "python", "-m", "benchmarks", *arguments, cwd=None)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
