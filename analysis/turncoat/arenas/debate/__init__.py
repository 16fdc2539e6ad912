"""Debates on questions with known answers."""
