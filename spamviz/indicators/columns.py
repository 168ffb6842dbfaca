"""One indicator's values for every reviewer, raw and scaled."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

Rows = np.ndarray | slice


@dataclass(frozen=True, eq=False)
class Columns:
    names: tuple[str, ...]
    values: Any  # reviewer codes x names, dense or sparse; NaN where the text's language is not known
    titles: tuple[str, ...]

    def raw(self, rows: Rows = slice(None)) -> np.ndarray:
        values = self.values[rows]
        return values if isinstance(values, np.ndarray) else values.toarray()

    def scaled(self, rows: Rows = slice(None)) -> np.ndarray:
        """From 0 at the lowest of all reviewers to 1 at the highest; 0 if all are equal."""
        low, high = self._ends
        # Scaling would blow up mere rounding noise to the whole range.
        span = np.where(high - low > 1e-12, high - low, np.inf)
        return (self.raw(rows) - low) / span

    def each(self, raw: bool) -> np.ndarray:
        """One column after another."""
        return (self.raw() if raw else self.scaled()).T

    def filled(self, rows: Rows = slice(None)) -> np.ndarray:
        """Scaled, with the column's mean in place of a missing value, which then says nothing to a model."""
        scaled = self.scaled(rows)
        missing = np.isnan(scaled)
        return np.where(missing, self._mean, scaled) if missing.any() else scaled

    @property
    def varies(self) -> bool:
        low, high = self._ends
        return bool((high > low).any())

    @cached_property
    def _ends(self) -> tuple[np.ndarray, np.ndarray]:
        if self.values.shape[0] == 0:
            return np.zeros(len(self.names)), np.zeros(len(self.names))
        if isinstance(self.values, np.ndarray):
            return np.fmin.reduce(self.values), np.fmax.reduce(self.values)
        return self.values.min(axis=0).toarray().ravel(), self.values.max(axis=0).toarray().ravel()

    @cached_property
    def _mean(self) -> np.ndarray:
        return np.nanmean(self.scaled(), axis=0)
