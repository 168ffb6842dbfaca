import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spamviz.engine.buckets import bucket
from spamviz.engine.columns import matches, positions

KEYS = st.lists(st.integers(0, 8) | st.sampled_from([-1, 2**40, 2**62]), max_size=20)


@given(KEYS, KEYS)
def test_joins_match_nested_loops(keys, among):
    arrays = np.array(keys, np.int64), np.array(among, np.int64)
    assert positions(*arrays).tolist() == [among.index(key) if key in among else -1 for key in keys]
    pairs = [
        (left, right) for left, key in enumerate(keys) for right, other in enumerate(among) if key == other
    ]
    assert list(zip(*matches(*arrays), strict=True)) == pairs


@given(st.lists(st.integers(-1, 4), max_size=20))
def test_buckets_keep_their_rows_in_order(codes):
    buckets = bucket(np.array(codes), 5)
    for code in range(5):
        assert buckets.of(code).tolist() == [row for row, own in enumerate(codes) if own == code]
