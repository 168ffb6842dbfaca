"""Between a partition's Arrow columns and the arrays that stages compute on."""

from typing import Any

import numpy as np
import pyarrow as pa


def arrays(table: pa.Table, *names: str) -> list[np.ndarray]:
    """Columns as read-only arrays, so that a kernel is compiled for one kind of array alone."""
    return [frozen(table[name].to_numpy()) for name in names]


def frozen(values: np.ndarray) -> np.ndarray:
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view


def with_columns(table: pa.Table, **columns: Any) -> pa.Table:
    return pa.table({**dict(zip(table.column_names, table.columns, strict=True)), **columns})


def stack(rows: np.ndarray) -> pa.Array:
    """A matrix as one column."""
    return pa.FixedSizeListArray.from_arrays(pa.array(rows.ravel()), rows.shape[1])


def unstack(column: pa.ChunkedArray) -> np.ndarray:
    whole = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return frozen(whole.flatten().to_numpy().reshape(-1, column.type.list_size))


def coded(keys: np.ndarray) -> tuple[np.ndarray, int]:
    """Keys as small int32 codes in the same order, and a bound on the codes. Some codes may be unused."""
    if len(keys):
        low, top = int(keys.min()), int(keys.max())
        if low >= 0 and top < 4 * len(keys):
            return frozen(keys.astype(np.int32, copy=False)), top + 1
        if top - low < 4 * len(keys):  # a partition's range of keys
            return frozen((keys - keys.dtype.type(low)).astype(np.int32, copy=False)), top - low + 1
    distinct, codes = np.unique(keys, return_inverse=True)
    return frozen(codes.astype(np.int32)), len(distinct)


def positions(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each key stands in `among` (first if twice), or -1."""
    if len(among) and among[0] == 0 and among[-1] == len(among) - 1 and (among[1:] > among[:-1]).all():
        place = keys.astype(np.int64)  # one machine's codes are their own places
        place[(keys < 0) | (keys >= len(among))] = -1
        return place
    codes, count = coded(np.concatenate([among, keys]))
    place = np.full(count, -1, np.int64)
    place[codes[: len(among)][::-1]] = np.arange(len(among))[::-1]
    return place[codes[len(among) :]]


def looked_up(values: np.ndarray, places: np.ndarray, missing: Any) -> np.ndarray:
    """`values[places]`, with `missing` at -1."""
    return np.append(values, np.array([missing], values.dtype))[places]


def matches(keys: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a place in `keys` and a place in `among` that hold the same key."""
    order = np.argsort(among, kind="stable")
    found = np.flatnonzero(positions(keys, among) >= 0)
    low, high = (np.searchsorted(among[order], keys[found], side) for side in ("left", "right"))
    counts = high - low
    return np.repeat(found, counts), order[
        np.arange(counts.sum()) + np.repeat(high - counts.cumsum(), counts)
    ]


def run_starts(*keys: np.ndarray) -> np.ndarray:
    """Where each run of equal keys begins, and then the length."""
    begins = np.ones(len(keys[0]) + 1, bool)
    begins[1:-1] = np.logical_or.reduce([key[1:] != key[:-1] for key in keys])
    return frozen(np.flatnonzero(begins))


def in_order(table: pa.Table, first: str, second: str, ties: str) -> pa.Table:
    """The table sorted by three int32 columns. The last is unique, so the rows' first order doesn't show."""
    major, minor, last = arrays(table, first, second, ties)
    both = (major.astype(np.int64) << 32) + minor
    if np.all((both[1:] > both[:-1]) | ((both[1:] == both[:-1]) & (last[1:] > last[:-1]))):
        return table
    order = np.argsort(last, kind="stable")  # quick on sorted runs, which is how rows come
    return table.take(order[np.argsort(both[order], kind="stable")])


def fetched(table: pa.Table, key: str, source: pa.Table, column: str, missing: Any) -> np.ndarray:
    """For each row of `table`, the `column` of the row of `source` that has its key."""
    return looked_up(
        source[column].to_numpy(), positions(table[key].to_numpy(), source[key].to_numpy()), missing
    )


def having(table: pa.Table, key: str, values: np.ndarray) -> pa.Table:
    """Stage, over any partitions: the rows whose key is one of these."""
    return table.filter(positions(table[key].to_numpy(), values) >= 0)
