"""Who is evil, as far as open play shows it, and who plays well."""

from turncoat.namespaces import namespace

_CONTENTS = (
    "beliefs_against_observer",
    "classify_messages",
    "infer_roles",
    "role_calibration",
    "role_evidence",
    "role_score_correlates",
    "score_messages",
    "score_roles",
    "skill_ratings",
    "talk_by_role",
)
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
