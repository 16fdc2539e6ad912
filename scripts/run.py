"""Builds the locked environment, then makes the figures, tests or measures. Needs no shell and no package.

python scripts/run.py figures [CORPUS...] [--out FOLDER] [--require-data]
python scripts/run.py test [--full] [PYTEST ARGUMENTS]
python scripts/run.py docs
python scripts/run.py refit PART
python scripts/run.py benchmark [--quick] [--local] [--work FOLDER] [--jobs N]
"""

from __future__ import annotations

import os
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
    if os.environ.get("TURNCOAT_CHROMIUM") or any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        return
    if os.environ.get("CI") and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.call(["apt-get", "update", "-qq"])
        subprocess.call(["apt-get", "install", "-qq", "-y", "--no-install-recommends", "chromium"])
    else:
        subprocess.call([*inside, "python", "-m", "playwright", "install", "chromium"])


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
        inside = environment("--no-dev", *LOCAL * ("--local" in arguments))
        run(*inside, "python", "-m", "benchmarks", *arguments, cwd=None)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
