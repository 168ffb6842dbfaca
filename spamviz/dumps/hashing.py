"""Stable 64-bit hashes of ids, texts and rows.

They order a dump's codes and name reviews that have no id, and decisions are stored under those
names. So they are the same on every machine and must never change.
"""

import zlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.engine.kernels import kernel

_ODD, _OTHER_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
_HEX_PAIRS = np.frombuffer(bytes(range(256)).hex().encode(), np.uint16)


def hash_text(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A uint64 for each text. Null and empty texts give 0."""
    hashes = np.zeros(len(texts), np.uint64)
    start = 0
    for chunk in texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]:
        _hash_spans(*spans_of(chunk), hashes[start : start + len(chunk)])
        start += len(chunk)
    if texts.null_count:
        hashes[texts.is_null().to_numpy(zero_copy_only=False)] = 0
    return hashes


def spans_of(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The texts' bytes, and the bounds of each within them."""
    texts = texts if texts.type == pa.large_string() else texts.cast(pa.large_string())
    _, offsets, content = texts.buffers()
    bounds = np.frombuffer(offsets if len(texts) else bytes(8), np.uint64)
    bounds = bounds[texts.offset : texts.offset + len(texts) + 1] if len(texts) else bounds
    letters = np.frombuffer(content or b"", np.uint8)
    bounds.flags.writeable = letters.flags.writeable = False  # one compiled version of each kernel
    return letters, bounds


def hash_column(column: pa.ChunkedArray) -> np.ndarray:
    """A uint64 for each text, number, flag or time, to be passed through `mixed`. Null gives 0."""
    if pa.types.is_large_string(column.type) or pa.types.is_string(column.type):
        return hash_text(column)
    if column.null_count == len(column):
        return np.zeros(len(column), np.uint64)
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.int64())
    numbers = pc.fill_null(column.cast(pa.float64(), safe=False), np.nan).to_numpy()
    return np.where(np.isnan(numbers), np.uint64(0), ~numbers.view(np.uint64))


def mixed(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """One hash of several, which depends on their order."""
    hashes = first.copy()
    for other in others:
        other = np.ascontiguousarray(other).view()
        other.flags.writeable = False
        _mix_into(hashes, other)
    return hashes


def hash_rows(table: pa.Table) -> np.ndarray:
    """A hash of each row that ignores the order of the columns, and columns that are null."""
    hashes = np.zeros(table.num_rows, np.uint64)
    for name, column in zip(table.column_names, table.columns, strict=True):
        cells = hash_column(column)
        hashes += mixed(cells * np.uint64(2 * zlib.crc32(name.encode()) + 1), cells)
    return hashes


def as_hex(hashes: np.ndarray) -> pa.Array:
    letters = _HEX_PAIRS.take(hashes.astype(">u8").view(np.uint8))
    offsets = np.arange(0, 16 * len(hashes) + 1, 16, dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(hashes), pa.py_buffer(offsets), pa.py_buffer(letters))


def repeated(hashes: np.ndarray) -> np.ndarray:
    """The rows whose hash another row has too."""
    ordered = np.sort(hashes)
    same = ordered[1:] == ordered[:-1]
    if not same.any():
        return np.empty(0, np.int64)
    return np.flatnonzero(
        pc.is_in(pa.array(hashes), pa.array(ordered[1:][same])).to_numpy(zero_copy_only=False)
    )


def starts_of_runs(ordered: np.ndarray) -> np.ndarray:
    """True where a value differs from the one before it."""
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


@kernel
def _hash_spans(letters: np.ndarray, bounds: np.ndarray, hashes: np.ndarray) -> None:
    eight = np.uint64(8)
    for row in range(len(hashes)):
        at, end = bounds[row], bounds[row + 1]
        state = (end - at) * _OTHER_ODD
        while at < end:
            word = np.uint64(0)
            if at + eight <= end:  # a fixed count, which compiles to one load
                for place in range(8):
                    word |= np.uint64(letters[at + np.uint64(place)]) << np.uint64(8 * place)
            else:
                for place in range(np.int64(end - at)):
                    word |= np.uint64(letters[at + np.uint64(place)]) << np.uint64(8 * place)
            word *= _OTHER_ODD
            state = (state ^ word ^ (word >> _HALF)) * _ODD
            state ^= state >> _HALF
            at += eight
        state *= _OTHER_ODD
        hashes[row] = state ^ (state >> _HALF)


@kernel
def _mix_into(hashes: np.ndarray, other: np.ndarray) -> None:
    for row in range(len(hashes)):
        state = hashes[row] * _ODD
        state = (state ^ (state >> _HALF)) * _OTHER_ODD + other[row]
        state = (state ^ (state >> _HALF)) * _ODD
        hashes[row] = state ^ (state >> _HALF)
