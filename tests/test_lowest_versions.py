"""The oldest version of each dependency that pyproject.toml allows, beside the newest of what they need in turn."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# The tests that lean most on other libraries.
TESTS = (
    "bench_command",
    "commands",
    "download",
    "download_limits",
    "encodings",
    "exports",
    "flat_logs",
    "host",
    "learned_reader",
    "llm",
    "llm_faults",
    "plots",
    "ratings",
    "readers",
    "saved",
    "size",
    "spreadsheets",
)


@pytest.mark.full
def test_the_lowest_versions_work(tmp_path):
    def uv(*arguments):
        command = [sys.executable, "-m", "uv", *map(str, arguments)]
        return subprocess.run(command, check=True, cwd=ROOT, stdout=subprocess.PIPE).stdout

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    env, pins = tmp_path / "env", tmp_path / "pins.txt"
    python = env / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    uv("venv", "--python", project["requires-python"].removeprefix(">="), env)
    install = ("pip", "install", "--quiet", "--compile-bytecode", "--python", python)
    uv(*install, "--resolution", "lowest-direct", "--requirement", "pyproject.toml", "--all-extras")
    pins.write_bytes(uv("pip", "freeze", "--python", python))
    uv(*install, "--constraint", pins, "--editable", ROOT, "hypothesis", "playwright", "pytest", "statsmodels", "uv")
    for command in ((), ("bench",), ("play",), ("report",)):
        subprocess.run([python, "-m", "turncoat", *command, "--help"], check=True, stdout=subprocess.DEVNULL)
    options = ["-q", "-m", "not full", "-k", "not generated_docs", f"--basetemp={tmp_path / 'tests'}"]
    files = [f"tests/test_{name}.py" for name in TESTS]
    run = subprocess.run([python, "-m", "pytest", "-p", "no:cacheprovider", *options, *files], check=False, cwd=ROOT)
    assert run.returncode == 0
