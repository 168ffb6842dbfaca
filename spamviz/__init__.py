"""Find the accounts that write fake reviews together, and see the evidence."""

# Lazy, so that `spamviz --help` need not wait for pandas and Numba.
lazy from spamviz.collusion.graph import colluder_graph
lazy from spamviz.collusion.groups import find_groups
lazy from spamviz.dumps.dump import Dump
lazy from spamviz.dumps.loading import load
lazy from spamviz.errors import InputError
lazy from spamviz.evaluation.compare import evaluate
lazy from spamviz.geo.radius import radius_tracks
lazy from spamviz.indicators.table import compute_indicators
lazy from spamviz.results.result import Result
lazy from spamviz.scoring import score
lazy from spamviz.simulation.site import simulate

__version__ = "0.1.0"
__all__ = [
    "Dump",
    "InputError",
    "Result",
    "colluder_graph",
    "compute_indicators",
    "evaluate",
    "find_groups",
    "load",
    "radius_tracks",
    "score",
    "simulate",
]
