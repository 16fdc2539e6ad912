"""The names of earlier releases, and calls of this topic that lower layers define."""

from turncoat.annotate.one_claim import trace_claim as trace_claim
from turncoat.hallucination.course import timeline
from turncoat.hallucination.hearing import exposure
from turncoat.hallucination.rates import propagation
from turncoat.hallucination.spread import reach
from turncoat.hallucination.starts import prevalence
from turncoat.hallucination.tree import diffusion_trees

claim_exposure = exposure
claim_rates = prevalence
claim_spread = reach
claim_timeline = timeline
claim_trees = diffusion_trees
spread_rates = propagation
trace = trace_claim
