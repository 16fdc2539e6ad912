"""Experiments of one question and one answer for each agent, which is read from its probabilities."""
