import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamviz.ui.cache import COLLECT_AFTER, LARGE, MOST_LARGE_VARIANTS, SharedCache


def block(size):
    return np.zeros(size, np.uint8)


def test_threads_that_ask_for_one_key_compute_it_once():
    cache, calls, all_asking = SharedCache(10**6), [], threading.Barrier(5)

    def compute():
        calls.append(1)
        threading.Event().wait(0.05)
        return object()

    def ask(_):
        all_asking.wait()
        return cache.recall("key", compute)

    with ThreadPoolExecutor(5) as pool:
        assert len(set(pool.map(ask, range(5)))) == len(calls) == 1


def test_a_waiting_thread_takes_over_from_one_that_is_cancelled():
    cache = SharedCache(10**6)
    with ThreadPoolExecutor(1) as pool:
        waiting = []

        def cancelled():
            waiting.append(pool.submit(cache.recall, "key", lambda: "second"))
            threading.Event().wait(0.05)
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            cache.recall("key", cancelled)
        assert waiting[0].result(5) == "second"


@given(st.lists(st.integers(1, 12)))
def test_it_keeps_what_a_plain_list_of_the_most_recent_would(keys):
    cache, recent = SharedCache(2_000), []
    for key in keys:
        cache.recall(key, lambda key=key: block(key * 200))
        recent = [*(other for other in recent if other != key), key]
        while len(recent) > 1 and sum(recent) * 200 > 2_000:
            recent.pop(0)
        assert [key for key in range(13) if key in cache] == sorted(recent)
        assert cache.size == sum(recent) * 200


def test_a_column_that_two_values_share_counts_once():
    cache, table = SharedCache(10**9), pa.table({"a": block(10**6), "b": block(10**6)})
    cache.recall(1, lambda: {"whole": table})
    cache.recall(2, lambda: [table.select(["a"])])
    assert cache.size == pytest.approx(2 * 10**6, rel=0.01)
    cache.clear()
    assert cache.size == 0


def test_dragging_a_slider_keeps_only_the_latest_large_values():
    cache = SharedCache(10**12)
    cache.recall(("dump", "groups", 3), lambda: block(LARGE))
    for window in range(50):
        cache.recall(("dump", "graph", window), lambda: block(LARGE))
    assert cache.size == (MOST_LARGE_VARIANTS + 1) * LARGE
    assert ("dump", "groups", 3) in cache


def test_a_dropped_value_is_freed_though_a_finished_page_still_points_to_it():
    cache = SharedCache(1)
    page = {"result": cache.recall(1, lambda: block(COLLECT_AFTER + 1))}
    page["itself"], result = page, weakref.ref(page["result"])
    del page
    cache.recall(2, lambda: block(1))
    assert result() is None
