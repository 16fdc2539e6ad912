"""How a group comes to agree, and whether its members follow each other."""

from turncoat.namespaces import namespace

_CONTENTS = (
    "candour",
    "cascade_episodes",
    "cascade_rates",
    "cascades",
    "conformity",
    "echoed_wording",
    "echoes",
    "following",
    "fork_effects",
    "games_needed",
    "herding",
    "herding_calibration",
    "injected_votes",
    "private_gaps",
    "support_by_place",
    "treatment_effects",
    "vote_sequence",
    "wrong_cascades",
)
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
