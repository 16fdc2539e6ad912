"""Measures speed and memory. Run it with ``scripts/benchmark``; ``README.md`` has the method."""
