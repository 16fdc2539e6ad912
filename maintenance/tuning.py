"""Tunes the smallest model on Avalon-NLU, and keeps its answers before and after in ``data/runs``. It resumes."""

import turncoat as tc
from turncoat.agents.avalon.examples import held_out
from turncoat.agents.runs import bench_outputs, save_runs
from turncoat.cache import cache_folder
from turncoat.datasets.recorded import TUNING_RUNS, folder_of
from turncoat.llm.local.weights import TUNING

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# A whole answer takes about 50 tokens.
_MAX_TOKENS = 128


def record() -> None:
    corpus, tuned, out = tc.load("avalon-nlu"), cache_folder() / "runs" / "SmolLM2-135M-tuned", folder_of(TUNING_RUNS)
    tc.tune_avalon(corpus, tc.LocalModel(MODEL), tuned)
    models = (tc.LocalModel(name, max_tokens=_MAX_TOKENS) for name in (tuned, MODEL))
    runs = [tc.run_avalon(corpus.select(held_out(corpus)), model, context="rounds") for model in models]
    outputs = bench_outputs(out)
    outputs.write({TUNING: (tuned / TUNING).read_bytes()}, stale=outputs.checksums())
    for answers in runs:
        # A fault may quote the reply, and the reply the corpus.
        faults = answers["fault"].str.replace(r"(?s)^at \$.*", "it breaks the schema")
        save_runs(answers.with_columns(faults), out, "avalon")
