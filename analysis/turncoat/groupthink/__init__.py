"""How a group comes to agree, and whether its members follow each other."""

from turncoat.namespaces import namespace

_CONTENTS = (
    "belief_calibration",
    "belief_shifts",
    "cascade_rates",
    "cascade_starters",
    "cascade_story",
    "cascades",
    "conformity",
    "conformity_curve",
    "crowd_effects",
    "error_reach",
    "first_vote_agreement",
    "follow_rates",
    "fork_effects",
    "herding",
    "herding_calibration",
    "herding_yardstick",
    "label_spread",
    "lexical_entrainment",
    "preference_falsification",
    "support_by_place",
    "suspicion_recency",
    "suspicion_spread",
    "vote_sequence",
    "wrong_cascades",
)
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
