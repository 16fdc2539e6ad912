"""Takes every measurement, prints the tables, and after a full run writes them into the docs."""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.arenas import BEGIN_ARENAS, EXPERIMENTS, GAMES, arenas_report
from benchmarks.hosting import BEGIN_HOST, TABLES, room_report
from benchmarks.long_logs import SHAPES
from benchmarks.measure import ROOT, in_new_process
from benchmarks.tables import BEGIN, BEGIN_TENFOLD, SCALES, report, tenfold_report, write_into
from benchmarks.trials import BEGIN_LOCAL, PLAIN_TRIALS, TRIALS, trials_report
from turncoat.errors import TurncoatError
from turncoat.files import write_atomically

# Games, debates and copies of the sample of real games, at scale 1.
SIZES = {"mafia": 1000, "debates": 200, "real": 1}
UTTERANCES, LONG_GAME = 240_000, 72_000
REPEATS = 5
# ConvoKit's corpus classes need only these of its many dependencies.
_CONVOKIT = ("--no-deps", "convokit==5.0.0")
_ITS_NEEDS = ("numpy", "pandas", "scipy", "scikit-learn", "pymongo", "pyyaml", "tqdm", "requests")


class Run:
    """Each step's result is kept in the folder, so that a run can go on where it stopped."""

    def __init__(self, folder: Path, shrink: int) -> None:
        self.folder, self.shrink = folder / f"shrunk-{shrink}" if shrink > 1 else folder, shrink

    def step(self, name: str, work: Callable[..., Any], *arguments: Any) -> Any:
        file = self.folder / f"{name}.json"
        if not file.exists():
            print(f"Measuring: {name}", file=sys.stderr)
            write_atomically(file, json.dumps(work(*arguments)))
        return json.loads(file.read_bytes())

    def studies(self, kind: str, scale: int, names: list[str] | None = None) -> Any:
        name, size = f"{kind}-{scale}", max(SIZES[kind] * scale // self.shrink, 1)
        written = self.step(
            f"write-{name}", in_new_process, "corpora.write_for_studies", kind, size, self.folder / name
        )
        timed = self.step(f"studies-{name}", in_new_process, "studies.time_studies", self.folder / name, names)
        return timed | {"written": written}

    def growth(self, jobs: int) -> dict[str, Any]:
        """Every study runs on the games of Mafia. One that they cannot feed runs on the first corpus that can."""
        runs, names = {}, None
        with ThreadPoolExecutor(jobs) as pool:
            for kind in SIZES:
                smallest = self.studies(kind, SCALES[0], names)
                larger = {scale: pool.submit(self.studies, kind, scale, names) for scale in reversed(SCALES[1:])}
                runs[kind] = smallest, larger
                names = [name for name, timed in smallest["studies"].items() if not timed["answered"]]
            return {kind: [one, *(more[scale].result() for scale in SCALES[1:])] for kind, (one, more) in runs.items()}

    def tenfold(self, jobs: int) -> tuple[dict[str, Any], dict[str, Any]]:
        def both_sizes(name: str) -> list[Any]:
            smaller = max(SHAPES[name].smaller // self.shrink, 6)
            sizes = (smaller, 10 * smaller)
            return [self.step(f"{name}-{size}", in_new_process, "tenfold.time_shape", name, size) for size in sizes]

        log, messages = self.folder / "long-game.csv", LONG_GAME // self.shrink
        self.folder.mkdir(parents=True, exist_ok=True)
        self.step("write-long-game", in_new_process, "tenfold.write_long_game", messages, log)
        with ThreadPoolExecutor(jobs) as pool:
            long_game = pool.submit(self.step, "long-game", in_new_process, "tenfold.check_alone", log)
            shapes = dict(zip(SHAPES, pool.map(both_sizes, SHAPES), strict=True))
            return shapes, long_game.result() | {"messages": messages}

    def arenas(self) -> tuple[str, bool]:
        games = GAMES // self.shrink
        timed = {
            name: self.step(f"play-{name}", in_new_process, "arenas.time_games", name, games) for name in EXPERIMENTS
        }
        return arenas_report(timed, machine())

    def room(self) -> tuple[str, bool]:
        tables = max(TABLES // self.shrink, 1)
        return room_report(self.step("room", in_new_process, "hosting.time_room", tables), machine())

    def many_games(self, jobs: int) -> tuple[str, bool]:
        growth, largest = self.growth(jobs), self.folder / f"mafia-{SCALES[-1]}"
        one_game = self.step("one-game", lambda: [in_new_process("loading.one_game", largest) for _ in range(REPEATS)])
        return report(self.step("loading", self.loading), growth, one_game, self.step("start", starting), machine())

    def loading(self) -> dict[str, Any]:
        folders = {name: self.folder / f"for-{name}" for name in ("turncoat", "convokit")}
        utterances = UTTERANCES // self.shrink
        sizes = self.step("write-loading", in_new_process, "corpora.write_for_loading", utterances, *folders.values())
        # ConvoKit writes its settings into the home folder.
        apart = os.environ | dict.fromkeys(("HOME", "USERPROFILE"), str(self.folder))
        options: dict[str, Any] = {"turncoat": {}, "convokit": {"python": self._convokit(), "env": apart}}
        results: dict[str, Any] = {name: [] for name in folders}
        for _ in range(REPEATS):
            for name, folder in folders.items():
                results[name].append(in_new_process(f"loading.with_{name}", folder, **options[name]))
        if results["turncoat"][0]["counts"][2:] != results["convokit"][0]["counts"][2:]:
            raise SystemExit("The two libraries did not load the same utterances.")
        return results | {"bytes": sizes}

    def _convokit(self) -> str:
        home, uv = self.folder / "convokit", os.environ.get("UV") or shutil.which("uv") or "uv"
        python = str(home / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
        shutil.rmtree(home, ignore_errors=True)
        install = ("pip", "install", "--compile-bytecode", "--python", python)
        for words in (("venv", "--python", sys.executable, str(home)), (*install, *_ITS_NEEDS), (*install, *_CONVOKIT)):
            if subprocess.call([uv, "--quiet", *words]):
                raise SystemExit("Cannot install ConvoKit. The comparison needs to reach PyPI.")
        return python


def starting() -> dict[str, list[float]]:
    """Seconds on the clock, the interpreter's own start included."""
    commands = {"import turncoat": ["-c", "import turncoat"], "turncoat --help": ["-m", "turncoat", "--help"]}
    results: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(2 * REPEATS + 1):
        for name, words in commands.items():
            start = time.perf_counter()
            subprocess.run([sys.executable, *words], check=True, capture_output=True)
            results[name].append(time.perf_counter() - start)
    return results


def machine() -> str:
    about = Path("/proc/cpuinfo")
    lines = about.read_text(encoding="utf-8").splitlines() if about.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = models[0] if models else platform.processor() or platform.machine()
    software = f"{platform.system()}, Python {platform.python_version()} and polars {version('polars')}"
    return f"{os.cpu_count()} cores ({processor}), with {software}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="at a twentieth of the size; the README stays as it is")
    parser.add_argument(
        "--tenfold", action="store_true", help="only long games and many agents: a few minutes, offline"
    )
    parser.add_argument("--local", action="store_true", help="only trials a second on a local model; needs PyTorch")
    parser.add_argument("--arenas", action="store_true", help="only scripted games: a few minutes, offline")
    parser.add_argument("--host", action="store_true", help="only a full room at the browser table: a minute, offline")
    parser.add_argument("--work", type=Path, help="keep the corpora and results here, and take up any that it has")
    parser.add_argument("--jobs", type=int, default=1, help="measurements taken at once (default: 1)")
    given = parser.parse_args()
    if given.jobs < 1:
        parser.error("--jobs is at least 1")
    with ExitStack() as stack:
        folder = given.work or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        run = Run(folder.resolve(), shrink=20 if given.quick else 1)
        if given.local:
            sizes = (TRIALS // run.shrink, PLAIN_TRIALS // run.shrink)
            timed = run.step("trials", in_new_process, "trials.time_trials", *sizes)
            reports = {BEGIN_LOCAL: trials_report(timed, machine())}
        elif given.arenas:
            reports = {BEGIN_ARENAS: run.arenas()}
        elif given.host:
            reports = {BEGIN_HOST: run.room()}
        else:
            reports = {BEGIN_TENFOLD: tenfold_report(*run.tenfold(given.jobs), machine())}
        if not (given.tenfold or given.local or given.arenas or given.host):
            reports |= {BEGIN: run.many_games(given.jobs), BEGIN_ARENAS: run.arenas(), BEGIN_HOST: run.room()}
    print(*(text for text, _ in reports.values()), sep="\n\n")
    if not given.quick:
        for mark, (text, _) in reports.items():
            write_into(ROOT / "benchmarks" / "README.md", text, mark)
        sys.exit(None if all(met for _, met in reports.values()) else "A target was missed.")


if __name__ == "__main__":
    try:
        main()
    except TurncoatError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
