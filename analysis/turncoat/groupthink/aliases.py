"""The names of earlier releases, and calls of this topic that lower layers define."""

from turncoat.features.tallies import following as following
