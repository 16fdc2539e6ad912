"""The names of earlier releases, and calls of this topic that lower layers define."""
