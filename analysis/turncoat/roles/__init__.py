"""Who is evil, as far as open play shows it, and who plays well."""

from turncoat.namespaces import namespace

_CONTENTS = (
    "belief_accuracy",
    "calibration",
    "classify_messages",
    "detection_scores",
    "evidence",
    "evil_found",
    "infer",
    "score_correlates",
    "score_messages",
    "skill_ratings",
    "talk_by_role",
)
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
