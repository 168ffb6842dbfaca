"""The one cache that all tabs share, bounded in bytes."""

import gc
import os
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from spamviz.ui.footprint import blocks_of

MEGABYTE = 2**20
MOST_ENTRIES = 2_000
# Dragging a slider makes a value at each stop. Only the latest large ones are worth their room.
LARGE, MOST_LARGE_VARIANTS = 4 * MEGABYTE, 3
# A finished page's variables lie in a reference cycle, and hold what was dropped until a full collection.
COLLECT_AFTER = 256 * MEGABYTE


@dataclass(frozen=True)
class _Entry:
    value: Any
    blocks: dict[int, int]
    large: bool


class SharedCache:
    """A `study.Memory` for many threads. A key is computed once, and the least recently used goes first.

    Keys that are tuples and agree in their first two items are variants of one thing: a step on a dump.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0
        self._dropped = 0
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._holders: Counter[tuple[int, int]] = Counter()
        self._under_way: set[Hashable] = set()
        self._changed = threading.Condition()

    def recall[T](self, key: Hashable, compute: Callable[[], T], large: bool = False) -> T:
        """`large` marks a value that holds more than can be seen from Python, such as a database."""
        with self._changed:
            # If the thread that computes it fails or is cancelled, one that waits takes over.
            self._changed.wait_for(lambda: key not in self._under_way)
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key].value
            self._under_way.add(key)
        try:
            value = compute()
            blocks = blocks_of(value)
            with self._changed:
                self._add(key, value, blocks, large)
            if self._dropped > COLLECT_AFTER:
                self._dropped = 0
                gc.collect()
            return value
        finally:
            with self._changed:
                self._under_way.remove(key)
                self._changed.notify_all()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def clear(self) -> None:
        with self._changed:
            for key in list(self._entries):
                self._drop(key)

    def _add(self, key: Hashable, value: Any, blocks: dict[int, int], large: bool) -> None:
        added = sum(size for address, size in blocks.items() if not self._holders[address, size])
        self._holders.update(blocks.items())
        self.size += added
        self._entries[key] = _Entry(value, blocks, large or added >= LARGE)
        if self._entries[key].large:
            variants = [k for k, entry in self._entries.items() if entry.large and _kin(k) == _kin(key)]
            for variant in variants[:-MOST_LARGE_VARIANTS]:
                self._drop(variant)
        # The newest stays even if it is too large alone, or every rerun would compute it again.
        while len(self._entries) > 1 and (self.size > self.limit or len(self._entries) > MOST_ENTRIES):
            self._drop(next(iter(self._entries)))

    def _drop(self, key: Hashable) -> None:
        for block in self._entries.pop(key).blocks.items():
            self._holders[block] -= 1
            if not self._holders[block]:
                del self._holders[block]
                self.size -= block[1]
                self._dropped += block[1]


def _kin(key: Hashable) -> Hashable:
    return key[:2] if isinstance(key, tuple) else key


SHARED = SharedCache(int(os.environ.get("SPAMVIZ_CACHE_MB", 3_000)) * MEGABYTE)
