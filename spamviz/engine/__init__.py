"""Runs stages over partitions: threads here, or a cluster."""
