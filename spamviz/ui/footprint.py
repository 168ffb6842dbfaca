"""The memory that a value holds, block by block, so that arrays which values share count once."""

import sys
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

SAMPLE = 200  # items that stand for a long list or dict


def blocks_of(value: Any) -> dict[int, int]:
    """Bytes by address."""
    blocks: dict[int, int] = {}
    waiting: list[tuple[Any, float]] = [(value, 1)]
    while waiting:
        item, stands_for = waiting.pop()
        if id(item) in blocks or isinstance(item, type | ModuleType | FunctionType):
            continue
        if isinstance(item, np.ndarray):
            blocks[item.ctypes.data] = max(blocks.get(item.ctypes.data, 0), int(item.nbytes * stands_for))
        elif isinstance(item, pa.Table | pa.ChunkedArray | pa.Array):
            blocks.update(_arrow_blocks(item))
        elif isinstance(item, pd.DataFrame | pd.Series):
            blocks[id(item)] = int(np.sum(item.memory_usage()) * stands_for)
        else:
            blocks[id(item)] = int(sys.getsizeof(item) * stands_for)
            parts = _parts(item)
            sample = list(islice(parts, SAMPLE))
            waiting += [(part, stands_for * len(parts) / len(sample)) for part in sample]
    return blocks


def _parts(item: Any) -> Any:
    if isinstance(item, dict):
        return item.values()
    if isinstance(item, list | tuple | set | frozenset):
        return item
    # A copy, since another thread may be filling a cached property.
    return list(getattr(item, "__dict__", {}).values())


def _arrow_blocks(item: pa.Table | pa.ChunkedArray | pa.Array) -> dict[int, int]:
    columns = item.columns if isinstance(item, pa.Table) else [item]
    arrays = [array for column in columns for array in getattr(column, "chunks", [column])]
    arrays += [array.dictionary for array in arrays if isinstance(array, pa.DictionaryArray)]
    return {buffer.address: buffer.size for array in arrays for buffer in array.buffers() if buffer}
