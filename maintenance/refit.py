"""Refits the shipped weights on the unreserved games, and writes ``data/scores`` and ``data/runs``."""

import subprocess
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

import turncoat as tc
from maintenance import label_worlds, runs, tuning
from maintenance.claims import judge
from maintenance.claims import refit as claims
from turncoat.annotate.stance import refit as stances
from turncoat.datasets.catalog import GAMES
from turncoat.files import sha256, write_atomically
from turncoat.outputs import Listed, Outputs
from turncoat.report.tables import as_csv
from turncoat.roles import refit as roles

ROOT = Path(__file__).resolve().parents[1]
SCORES = ROOT / "data" / "scores"
# The one hides every vote, and in the other only people are evil. Weights from them would mislead in other logs.
_MISLEADING = ["aiwolf-nlp", "grail-avalon"]
WRITTEN = {
    "stances": ("data/scores/stances.csv", "analysis/turncoat/annotate/stance/weights.npz"),
    "encoder": ("data/scores/stances_encoder.csv", "analysis/turncoat/annotate/encoder/encoder.onnx"),
    "judge": ("data/scores/claim_verdicts.csv", "data/scores/claim_judge_tokens.csv"),
    "claims": (
        *(f"data/scores/claim_{name}.csv" for name in ("detection", "speed", "tracing")),
        *(
            f"analysis/turncoat/annotate/{name}"
            for name in ("learned/network.onnx", "learned/words.npz", "tracing/weights.json")
        ),
    ),
    "beliefs": ("data/scores/belief_calibration.csv",),
    "herding": ("data/scores/herding_calibration.csv",),
    "roles": ("analysis/turncoat/roles/weights.json",),
    "labels": ("data/scores/label_spread.csv",),
    # These folders keep their own record of what is ours.
    "trials": (),
    "tuning": (),
}
PARTS: dict[str, Callable[[], object]] = {
    "stances": lambda: write_atomically(SCORES / "stances.csv", as_csv(stances.refit(public()))),
    "encoder": lambda: write_atomically(
        SCORES / "stances_encoder.csv", as_csv(import_module("maintenance.encoder").refit(public()))
    ),
    "judge": lambda: judge.record(public(), *(ROOT / name for name in WRITTEN["judge"])),
    "claims": lambda: claims.refit(public(), SCORES),
    "beliefs": lambda: write_atomically(SCORES / "belief_calibration.csv", as_csv(tc.groupthink.belief_calibration())),
    "herding": lambda: write_atomically(
        SCORES / "herding_calibration.csv", as_csv(tc.groupthink.herding_calibration(n_games=150))
    ),
    "roles": lambda: roles.refit(public().filter(~pl.col("corpus").is_in(_MISLEADING))),
    "labels": lambda: write_atomically(SCORES / "label_spread.csv", as_csv(label_worlds.calibration())),
    "trials": runs.record_all,
    "tuning": tuning.record,
}
ALIASES = {"tracer": "claims", "detector": "claims"}


def public() -> tc.Corpus:
    return tc.load([*GAMES])


def committed(root: Path) -> Listed:
    """What git holds is never lost by a refit."""
    shown = {
        name: subprocess.run(["git", "show", f"HEAD:./{name}"], cwd=root, capture_output=True, check=False)
        for names in WRITTEN.values()
        for name in names
    }
    return {name: sha256(result.stdout) for name, result in shown.items() if not result.returncode}


def main(part: Annotated[str, typer.Argument(help=f"One of {', '.join(PARTS)}. Refit roles after stances.")]) -> None:
    """Refit one part. Then run scripts/figures, and bring the scores in docs/ up to date."""
    if (part := ALIASES.get(part, part)) not in PARTS:
        raise typer.BadParameter(f"Choose one of {', '.join(PARTS)}.")
    try:
        with Outputs(ROOT, "refit", committed).rewriting(WRITTEN[part]):
            PARTS[part]()
    except tc.TurncoatError as error:
        raise SystemExit(f"Error: {error}") from None


if __name__ == "__main__":
    typer.run(main)
