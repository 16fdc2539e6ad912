"""The names of earlier releases, and calls of this topic that lower layers define."""

from turncoat.features.edges import alignment_edges as alignment_edges
