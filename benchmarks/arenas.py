"""A thousand scripted games of each shipped experiment that plays a source game."""

import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import turncoat as tc

BEGIN_ARENAS = "<!-- written by scripts/benchmark --arenas -->"
EXPERIMENTS = ("avalon", "clocktower")
GAMES, MOST_SECONDS, LEAST_WINS = 1000, 120, 0.2


def time_games(experiment: str, games: int) -> dict[str, Any]:
    """All of ``run_experiment``: its pilot, the games, the journal and the saved corpus."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        corpus = tc.run_experiment(experiment, Path(folder, "run"), scripted=True, settings={"games": games})
        seconds, winners = time.process_time() - start, corpus.games["winner"]
        wins = {side: (winners == side).sum() / games for side in ("good", "evil")}
        return {"games": games, "seconds": seconds, "turns": corpus.probes.height, "wins": wins}


def arenas_report(timed: Mapping[str, Any], machine: str) -> tuple[str, bool]:
    lines = [
        f"Measured on {machine}.",
        "",
        "| Experiment | Games | Turns | CPU seconds | Good wins | Evil wins | Met |",
    ]
    lines.append("|---" * 7 + "|")
    met = {
        name: run["seconds"] <= MOST_SECONDS and min(run["wins"].values()) >= LEAST_WINS for name, run in timed.items()
    }
    for name, run in timed.items():
        wins = " | ".join(f"{share:.0%}" for share in run["wins"].values())
        verdict = "yes" if met[name] else "**no**"
        lines.append(f"| `{name}` | {run['games']:,} | {run['turns']:,} | {run['seconds']:.0f} | {wins} | {verdict} |")
    return "\n".join(lines), all(met.values())
