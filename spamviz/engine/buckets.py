"""Rows grouped by an integer code: the index that kernels walk."""

from typing import NamedTuple

import numpy as np

from spamviz.engine.kernels import kernel


class Buckets(NamedTuple):
    """The rows with code c are `rows[starts[c]:starts[c + 1]]`, in their original order."""

    starts: np.ndarray
    rows: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    def of(self, code: int) -> np.ndarray:
        return self.rows[self.starts[code] : self.starts[code + 1]]


def bucket(codes: np.ndarray, count: int) -> Buckets:
    """Group rows by their code in `range(count)`. Rows with a negative code are left out."""
    codes = np.ascontiguousarray(codes, np.int32).view()
    codes.flags.writeable = False  # one compiled version serves Arrow's memory and NumPy's
    return Buckets(*_counting_sort(codes, count))


@kernel
def _counting_sort(codes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    starts = np.zeros(count + 1, np.int64)
    for code in codes:
        if code >= 0:
            starts[code + 1] += 1
    for code in range(count):
        starts[code + 1] += starts[code]
    free = starts.copy()
    rows = np.empty(starts[count], np.int32)
    for row in range(len(codes)):
        code = codes[row]
        if code >= 0:
            rows[free[code]] = row
            free[code] += 1
    return starts, rows
