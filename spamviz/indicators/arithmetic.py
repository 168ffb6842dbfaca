"""Shares and means by integer code, in which nothing to count gives 0."""

import numpy as np


def ratio(part: np.ndarray, whole: np.ndarray | float) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=np.not_equal(whole, 0))


def share_of_highest(values: np.ndarray) -> np.ndarray:
    return ratio(values, values.max(initial=0))


def sum_by(codes: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(codes, values, count).astype(np.float64, copy=False)


def mean_by(codes: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The mean for each code in `range(count)`. Negative codes and NaN are left out."""
    kept = (codes >= 0) & ~np.isnan(values)
    if not kept.all():
        codes, values = codes[kept], values[kept]
    return ratio(sum_by(codes, values, count), np.bincount(codes, minlength=count))


def runs(*keys: np.ndarray) -> np.ndarray:
    """The bounds of the runs of equal keys: run i is `bounds[i]:bounds[i + 1]`."""
    is_bound = np.ones(len(keys[0]) + 1, bool)
    is_bound[1:-1] = np.logical_or.reduce([key[1:] != key[:-1] for key in keys])
    return np.flatnonzero(is_bound)


def owners(bounds: np.ndarray) -> np.ndarray:
    """For each position, the number of the run that it is in."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def spans(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The positions `start:start + size` of each span, one span after another."""
    return np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
