"""A column's rows in another order, in one piece."""

import numpy as np
import pyarrow as pa

from spamviz.dumps.cells import TEXT, Column, mask
from spamviz.dumps.hashing import spans_of
from spamviz.engine.kernels import kernel


def taken(column: Column, rows: np.ndarray, places: np.ndarray | None = None) -> pa.Array:
    """`column.take(rows)`, for rows that all differ, with -1 for null. `places` is their inverse.

    Arrow would first join the column's chunks, and so hold a dump's text three times.
    """
    if column.type != TEXT:
        return column.combine_chunks().take(pa.array(rows, mask=rows < 0))
    if places is None:
        places = inverse(rows, len(column))
    spans = [spans_of(chunk) for chunk in column.chunks]
    lengths = np.concatenate([*(np.diff(bounds) for _, bounds in spans), np.zeros(1, np.uint64)])
    offsets = np.zeros(len(rows) + 1, np.uint64)
    np.cumsum(lengths[rows], out=offsets[1:])
    content = pa.allocate_buffer(int(offsets[-1]))
    start = 0
    for letters, bounds in spans:
        end = start + len(bounds) - 1
        _scatter(letters, bounds, places[start:end], offsets, np.frombuffer(content, np.uint8))
        start = end
    valid = None
    if column.null_count or rows.min(initial=0) < 0:
        valid = pa.py_buffer(
            np.packbits(np.append(mask(column.is_valid()), False)[rows], axis=None, bitorder="little")
        )
    return pa.Array.from_buffers(TEXT, len(rows), [valid, pa.py_buffer(offsets), content])


def inverse(rows: np.ndarray, count: int) -> np.ndarray:
    """Where each of `count` rows stands in `rows`, or -1."""
    places = np.full(count + 1, -1, np.int32)
    places[rows] = np.arange(len(rows), dtype=np.int32)
    return places[:count]


@kernel
def _scatter(
    letters: np.ndarray, bounds: np.ndarray, places: np.ndarray, offsets: np.ndarray, content: np.ndarray
) -> None:
    for row in range(len(places)):
        if places[row] >= 0:
            source, target = bounds[row], offsets[places[row]]
            for letter in range(bounds[row + 1] - source):
                content[target + letter] = letters[source + letter]
