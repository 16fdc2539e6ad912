"""Who sided with whom: signed graphs of each round, and what they show."""

from turncoat.namespaces import namespace

_CONTENTS = (
    "graph",
    "edges",
    "structural_balance",
    "polarisation",
    "factions",
    "collusion",
    "group_pressure",
    "contradictions",
    "player_profiles",
    "stance_rates",
    "null_model_tests",
    "sincerity",
)
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
