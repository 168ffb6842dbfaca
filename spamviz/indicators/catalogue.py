"""Every indicator, found in the modules of the three families."""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from spamviz.indicators import collusive, individual, linguistic
from spamviz.indicators.indicator import FAMILIES, Absent, Indicator
from spamviz.study import Study, step

SETS = {"ALL": ("LI", "IBI", "CBI"), "LI": ("LI",), "IBI": ("IBI",), "CBI": ("CBI",), "BI": ("IBI", "CBI")}
SET_TITLES = {**FAMILIES, "BI": "All behaviour", "ALL": "Everything"}


def _declared() -> Iterator[Indicator]:
    for package in (linguistic, individual, collusive):
        for found in pkgutil.iter_modules(package.__path__):
            module = import_module(f"{package.__name__}.{found.name}")
            yield from (value for value in vars(module).values() if isinstance(value, Indicator))


INDICATORS = {
    found.name: found
    for found in sorted(_declared(), key=lambda found: (list(FAMILIES).index(found.family), found.place))
}


def indicators_in(chosen_set: str) -> list[Indicator]:
    return [found for found in INDICATORS.values() if found.family in SETS[chosen_set]]


@dataclass(frozen=True)
class GroupIndicators:
    values: dict[str, np.ndarray]  # raw, one for each group
    absent: dict[str, str]


@step(*(found.compute for found in indicators_in("CBI")))
def group_indicators(study: Study) -> GroupIndicators:
    measured = {found.name: found.measure(study) for found in indicators_in("CBI")}
    return GroupIndicators(
        {name: value for name, value in measured.items() if not isinstance(value, Absent)},
        {name: value.reason for name, value in measured.items() if isinstance(value, Absent)},
    )
