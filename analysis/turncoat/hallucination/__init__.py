"""False claims: how often they are made, and how they spread."""

from turncoat.namespaces import namespace

_CONTENTS = (
    "diffusion_trees",
    "exposure",
    "false_claims",
    "invented_reveals",
    "prevalence",
    "propagation",
    "reach",
    "timeline",
    "trace",
)
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
