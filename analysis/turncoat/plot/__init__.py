"""Draws result tables. Each function takes a study's result and optional axes, and computes no statistic."""

from turncoat.namespaces import namespace

__getattr__, __dir__, __all__ = namespace(__name__, __file__)
