"""Who sided with whom: signed graphs of each round, and what they show."""

from turncoat.namespaces import namespace

_CONTENTS = (
    "alignment_edges",
    "alignment_graph",
    "alignment_tests",
    "collusion",
    "contradictions",
    "factions",
    "group_pressure",
    "player_profiles",
    "polarisation",
    "stance_rates",
    "stances_against_beliefs",
    "structural_balance",
)
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
