"""Find the accounts that write fake reviews together, and see the evidence."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported on first use, so that `spamviz --help` need not wait for pandas and Numba.
_HOMES = {
    "Dump": "spamviz.dumps.dump",
    "InputError": "spamviz.errors",
    "Result": "spamviz.results.result",
    "colluder_graph": "spamviz.collusion.graph",
    "compute_indicators": "spamviz.indicators.table",
    "evaluate": "spamviz.evaluation.compare",
    "find_groups": "spamviz.collusion.groups",
    "load": "spamviz.dumps.loading",
    "radius_tracks": "spamviz.geo.radius",
    "score": "spamviz.scoring",
    "simulate": "spamviz.simulation.site",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'spamviz' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
