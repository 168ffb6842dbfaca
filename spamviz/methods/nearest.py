"""The nearest rows of a matrix: exact while that is quick, and through a tree beyond."""

from dataclasses import dataclass

import numpy as np

from spamviz.engine.kernels import kernel

NOBODY = -1
_BLOCK = 2_000_000  # distances held at once
_SPILL = 0.08  # the share of a node's rows, on each side of its cut, that both halves keep


@dataclass(frozen=True)
class Cut:
    """A node of a spill tree. A leaf is an array of row numbers."""

    direction: np.ndarray
    median: float
    below: Cut | np.ndarray
    above: Cut | np.ndarray


def grow_tree(points: np.ndarray, leaf_size: int, rows: np.ndarray | None = None) -> Cut | np.ndarray:
    """Halve the rows along their widest direction until each part has at most `leaf_size`."""
    rows = np.arange(len(points)) if rows is None else rows
    if len(rows) <= leaf_size:
        return rows
    sample = points[rows[:: max(1, len(rows) // 1000)]]
    direction = np.linalg.eigh(np.atleast_2d(np.cov(sample.T)))[1][:, -1].astype(np.float32)
    along = points[rows] @ direction
    ordered, half = rows[np.argsort(along, kind="stable")], int(len(rows) * (0.5 + _SPILL))
    below, above = (grow_tree(points, leaf_size, np.sort(part)) for part in (ordered[:half], ordered[-half:]))
    return Cut(direction, float(np.median(along)), below, above)


def nearest(points: np.ndarray, tree: Cut | np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """For each query, the k nearest rows of `points` in its leaf: nearest first, then NOBODY."""
    found = np.empty((len(queries), k), np.int64)
    if not len(queries):
        return found
    if isinstance(tree, Cut):
        low = queries @ tree.direction <= tree.median
        found[low] = nearest(points, tree.below, queries[low], k)
        found[~low] = nearest(points, tree.above, queries[~low], k)
        return found
    leaf = points[tree]
    half_lengths = (leaf * leaf).sum(axis=1) / 2
    height = max(1, _BLOCK // len(leaf))
    for start in range(0, len(queries), height):
        # The query's own length is the same along a row, so it can't change the order.
        closeness = queries[start : start + height] @ leaf.T
        closeness -= half_lengths
        best = highest(np.arange(len(closeness) + 1) * len(leaf), closeness.ravel(), k)
        found[start : start + height] = np.where(best == NOBODY, NOBODY, tree[best % len(leaf)])
    return found


@kernel
def highest(starts: np.ndarray, values: np.ndarray, k: int) -> np.ndarray:
    """Positions of the k highest of each `values[starts[i]:starts[i + 1]]`; the earlier wins a tie."""
    best = np.full((len(starts) - 1, k), NOBODY, np.int64)
    for row in range(len(best)):
        bar = np.float32(-np.inf)
        for position in range(starts[row], starts[row + 1]):
            value = values[position]
            if value > bar:
                place = min(k - 1, position - starts[row])
                while place > 0 and values[best[row, place - 1]] < value:
                    best[row, place] = best[row, place - 1]
                    place -= 1
                best[row, place] = position
                if best[row, k - 1] != NOBODY:
                    bar = values[best[row, k - 1]]
    return best


def strongest(
    starts: np.ndarray, codes: np.ndarray, values: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Of each row of a sparse matrix, the k highest: their codes (then NOBODY) and values (then 0)."""
    best = highest(starts.astype(np.int64), values.astype(np.float32, copy=False), k)
    found = best != NOBODY
    picked, strength = np.full(best.shape, NOBODY, np.int32), np.zeros(best.shape, np.float32)
    picked[found], strength[found] = codes[best[found]], values[best[found]]
    return picked, strength


def to_front(values: np.ndarray, kept: np.ndarray, width: int, filler: int) -> np.ndarray:
    """The first `width` kept values of each row, followed by `filler`."""
    place = kept.cumsum(axis=1, dtype=np.int16) - 1
    row, column = np.nonzero(kept & (place < width))
    front = np.full((len(values), width), filler, values.dtype)
    front[row, place[row, column]] = values[row, column]
    return front
