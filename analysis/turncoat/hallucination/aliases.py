"""The names of earlier releases, and calls of this topic that lower layers define."""

from turncoat.annotate.false_claims import false_claims as false_claims
from turncoat.annotate.tracing.trace import trace_claim as trace_claim
