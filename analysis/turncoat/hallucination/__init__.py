"""False claims: how often they are made, and how they spread."""

from turncoat.namespaces import namespace

_CONTENTS = (
    "claim_exposure",
    "claim_rates",
    "claim_spread",
    "claim_timeline",
    "claim_trees",
    "false_claims",
    "spread_rates",
    "trace_claim",
)
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
