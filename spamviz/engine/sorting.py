"""A stable argsort of numbers. NumPy sorts plain integers many times faster than it sorts their places."""

import numpy as np


def stable_order(keys: np.ndarray) -> np.ndarray:
    """`np.argsort(keys, kind="stable")`, for integers, or floats with no NaN."""
    if len(keys) < 2:
        return np.arange(len(keys))
    packed, place_bits = _unsigned(keys), (len(keys) - 1).bit_length()
    dropped = max(int(packed.max()).bit_length() + place_bits - 64, 0)
    packed >>= np.uint64(dropped)
    packed <<= np.uint64(place_bits)
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= np.uint64((1 << place_bits) - 1)
    order = packed.view(np.int64)
    if dropped and ((ordered := keys[order])[1:] < ordered[:-1]).any():
        return order[np.argsort(ordered, kind="stable")]  # quick, since only near neighbours are out of turn
    return order


def _unsigned(keys: np.ndarray) -> np.ndarray:
    """A copy that starts at 0 and sorts the same."""
    if keys.dtype.kind == "f":
        keys = np.add(keys, 0.0, dtype=np.float64).view(np.int64)  # adding turns -0.0 into 0.0
        keys ^= keys >> 63 & (1 << 63) - 1
    unsigned = keys.astype(np.uint64)
    unsigned -= keys.min().astype(np.uint64)
    return unsigned
