"""Splits, metrics and the papers' tables."""
