"""Alignment, groupthink and false claims in social-deduction games played by people and language models.

Load games with :func:`load`, and ask :func:`studies` what they can answer. Each topic has a namespace of studies.
"""

from turncoat.namespaces import namespace

_CONTENTS = (
    *("alignment", "groupthink", "hallucination", "turn_order", "roles", "debates", "plot"),
    *(
        "load",
        "Corpus",
        "Game",
        "View",
        "overview",
        "explore",
        "public_record",
        "with_corrections",
        "save_parts",
        "on_dask",
    ),
    *("studies", "cases", "compare", "study", "Rate", "Mean", "Excess"),
    *("belief_shifts", "suspicion_spread", "label_spread"),
    *("stances", "tones", "encoder_stances", "llm_stances", "judge_claims", "llm_claims", "llm_labels"),
    *("Rulebook", "rulebook", "load_rules"),
    *("labelled_stances", "labelled_claims", "score_stances", "score_claims", "label_agreement"),
    *("simulate_games", "simulate_debates", "simulate_estimates"),
    *("plan_experiment", "run_experiment", "treatment_effects", "games_needed"),
    *("ChatModel", "LocalModel", "option_probabilities"),
    *("RevacAgent", "run_revac", "revac_scores", "run_avalon", "avalon_examples", "tune_avalon", "avalon_scores"),
    *("clocktower_post", "to_convokit", "to_csv", "to_datasets", "to_graphml", "to_pandas"),
    *("TurncoatError", "InputError", "NotAnswerable", "DownloadError", "EndpointError", "BatchPending"),
)
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS)
