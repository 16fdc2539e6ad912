"""Kept for copies of the first release's notebooks."""
