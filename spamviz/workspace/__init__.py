"""Stored dumps, results, cases and decisions."""
