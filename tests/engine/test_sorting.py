import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from spamviz.engine.sorting import stable_order


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    arrays(st.sampled_from(["u8", "i8", "i4", "f8", "f4"]), st.integers(0, 40), elements={"allow_nan": False})
)
def test_the_order_is_numpys_stable_one(keys):
    before = keys.copy()
    assert stable_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()
    assert keys.tobytes() == before.tobytes()


def test_keys_that_differ_only_in_the_dropped_bits_are_still_told_apart():
    keys = np.array([2**64 - 1, 3, 2, 3, 1, 0], np.uint64)
    assert stable_order(keys).tolist() == [5, 4, 2, 1, 3, 0]
