from .aliases import false_claims as false_claims
from .aliases import trace_claim as trace_claim
from .course import claim_timeline as claim_timeline
from .hearing import claim_exposure as claim_exposure
from .rates import claim_rates as claim_rates
from .rates import spread_rates as spread_rates
from .spread import claim_spread as claim_spread
from .tree import claim_trees as claim_trees
