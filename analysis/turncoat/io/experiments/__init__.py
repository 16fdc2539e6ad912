"""Readers of published experiments in which people give estimates."""
