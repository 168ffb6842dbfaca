"""How each indicator is spread among suspects and among the rest (Xu et al. 2013, Figures 1 to 3)."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from spamviz.dumps.dump import Dump
from spamviz.dumps.labels import FAKE, GENUINE
from spamviz.indicators.table import IndicatorTable
from spamviz.parameters import Parameter

LEAST_REVIEWS = Parameter(
    "least_reviews", 1, "Least reviews per account", "Leave out the accounts with fewer reviews than this.",
    low=1, high=1_000_000, slider_high=30,
)  # fmt: skip
BINS = 50
# A few extreme accounts would squeeze everybody else into one bin, so the last bin takes this tail.
TAIL = 0.005
_SLACK = 1e-9  # so that 0.3 / 0.1 falls in the bin that starts at 0.3


@dataclass(frozen=True, eq=False)
class Sides:
    """The reviewer codes of the two sides of a comparison, with the most active accounts first."""

    suspects: np.ndarray
    others: np.ndarray
    reviews: np.ndarray  # of each reviewer code

    @classmethod
    def of(cls, dump: Dump, classes: np.ndarray) -> Sides:
        """`classes` has FAKE, GENUINE or UNKNOWN for each reviewer code. The unknown are on neither side."""
        reviews = dump.evidence.by_reviewer.sizes
        order = np.argsort(-reviews, kind="stable")
        return cls(order[classes[order] == FAKE], order[classes[order] == GENUINE], reviews)

    def with_at_least(self, reviews: int) -> Sides:
        suspects, others = (
            side[: bisect_right(side, -reviews, key=lambda code: -self.reviews[code])] for side in self.both
        )
        return Sides(suspects, others, self.reviews)

    @property
    def both(self) -> tuple[np.ndarray, np.ndarray]:
        return self.suspects, self.others

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.suspects.tobytes() + b"|" + self.others.tobytes()).hexdigest()[:16]


def single_indicators(table: IndicatorTable) -> list[str]:
    """The indicators that are one number for an account, and so have a histogram."""
    return [name for name, columns in table.columns.items() if columns.names == (name,)]


def distributions(table: IndicatorTable, names: Iterable[str], sides: Sides) -> pd.DataFrame:
    """A row for each indicator and bin: `indicator`, `low`, `high`, and accounts as `suspects` and `others`.

    A bin holds the raw values from `low` to below `high`, which is infinite in the last.
    """
    parts: dict[str, list[np.ndarray]] = {
        name: [] for name in ("indicator", "low", "high", "suspects", "others")
    }
    for name in names:
        column = table.columns[name].raw()[:, 0]
        values = [own[~np.isnan(own)] for own in (column[side] for side in sides.both)]
        first, width, bins = _bins([own for own in values if len(own)])
        lows = first + width * np.arange(bins)
        parts["indicator"].append(np.full(bins, name))
        parts["low"].append(lows)
        parts["high"].append(np.append(lows[1:], np.inf))
        for side, own in zip(("suspects", "others"), values, strict=True):
            place = np.minimum((own - first) / width + _SLACK, bins - 1).astype(np.intp)
            parts[side].append(np.bincount(place, minlength=bins))
    return pd.DataFrame({name: np.concatenate(arrays) for name, arrays in parts.items()})


def _bins(sides: list[np.ndarray]) -> tuple[float, float, int]:
    """The start, width and number of bins with round edges."""
    if not sides:
        return 0, 1, 1
    samples = [side[:: len(side) // 5_000 + 1] for side in sides]
    low = min(side.min() for side in sides)
    high = max(np.quantile(sample, 1 - TAIL, method="higher") for sample in samples)
    if high - low < 1e-6:
        high = max(side.max() for side in sides)
    if high - low < 1e-6:
        return np.floor(low * 100) / 100, 1 if low == round(low) and low > 1 else 0.05, 1
    rough = (high - low) / BINS
    power = 10 ** np.floor(np.log10(rough))
    width = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    if high > 1 and all((sample % 1 == 0).all() for sample in samples):
        width = max(width, 1)
    first = np.floor(low / width + _SLACK) * width
    return first, width, int((high - first) / width + _SLACK) + 1


def accounts_between(
    table: IndicatorTable, name: str, sides: Sides, low: float, high: float
) -> tuple[np.ndarray, np.ndarray]:
    """The suspects and the others with a raw value from `low` up to but not including `high`."""
    column = table.columns[name].raw()[:, 0] + 1e-12
    suspects, others = (side[(column[side] >= low) & (column[side] < high)] for side in sides.both)
    return suspects, others
