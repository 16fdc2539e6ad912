"""Trains and scores the sources of false claims."""
