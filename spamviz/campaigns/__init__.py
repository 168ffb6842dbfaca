"""Rings, bursts and copies, and the evidence for them."""
