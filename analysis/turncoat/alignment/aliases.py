"""The names of earlier releases."""

from turncoat.alignment.network import edges, graph
from turncoat.alignment.null_models import null_model_tests
from turncoat.alignment.sincere_stances import sincerity

alignment_edges = edges
alignment_graph = graph
alignment_tests = null_model_tests
stances_against_beliefs = sincerity
