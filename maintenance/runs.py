"""Records the runs of real models that ship in ``data/runs``. It takes about an hour on two cores, and resumes."""

from typing import Any

import turncoat as tc
from turncoat.cache import cache_folder
from turncoat.datasets.recorded import folder_of

CORPORA = {"conformity": "conformity-trials", "cures": "conformity-trials", "chains": "cascade-chains"}
# Set before any run. The question is the unit of every primary contrast, so the larger model gets all 102 of them,
# each in one order. If their differences have a standard deviation of 35 points, that gives 80% power for 10 points.
ORDERS = {"135M": "all", "1.7B": "one"}


def settings_for(experiment: str, size: str) -> dict[str, Any]:
    arena = "chains" if experiment == "chains" else "conformity"
    model = {"name": f"HuggingFaceTB/SmolLM2-{size}-Instruct", "local": True}
    return {"name": f"{experiment}-{size}", "model": model, arena: {"orders": ORDERS[size]}}


def record(experiment: str, size: str) -> None:
    settings = settings_for(experiment, size)
    corpus = tc.run_experiment(experiment, cache_folder() / "runs" / settings["name"], settings=settings)
    corpus.save(folder_of(CORPORA[experiment]) / settings["name"])


def record_all() -> None:
    for size in ORDERS:
        for experiment in CORPORA:
            record(experiment, size)
