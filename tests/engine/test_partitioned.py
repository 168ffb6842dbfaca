import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamviz.engine.partitioned import Each, PartitionedEngine, Parts
from spamviz.engine.stages import LocalEngine
from tests.cluster.engines import InlinePool

KEYS = st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 9), max_size=80)


def engine_of(count):
    return PartitionedEngine(InlinePool(count), count)


def numbered(keys):
    return pa.table({"key": pa.array(keys, pa.int64()), "place": np.arange(len(keys))})


def _counts(rows: pa.Table) -> pa.Table:
    return rows.group_by("key").aggregate([("place", "count")])


def _halves(rows: pa.Table) -> tuple[pa.Table, pa.Table]:
    even = rows["place"].to_numpy() % 2 == 0
    return rows.filter(even), rows.filter(~even)


@pytest.mark.parametrize("count", [None, 1, 4, 37])
@given(keys=KEYS)
def test_a_stage_sees_all_the_rows_of_a_key_on_any_engine(count, keys):
    engine = engine_of(count) if count else LocalEngine()
    rows = engine.scatter(numbered(keys)) if count else numbered(keys)
    even, _ = engine.run(_halves, rows)
    counted = engine.gather(engine.run(_counts, even, by="key")).to_pydict()
    expected = [(key, keys[::2].count(key)) for key in sorted(set(keys[::2]))]
    assert sorted(zip(counted["key"], counted["place_count"], strict=True)) == expected


@pytest.mark.parametrize(("sources", "count"), [(3, 7), (50, 37), (2, 37), (37, 50)])
def test_a_shuffle_keeps_the_order_of_rows_also_in_rounds(sources, count):
    keys = np.random.default_rng(0).integers(0, count, 2000)
    engine = engine_of(count)
    engine.bounds["key"] = np.arange(1, count)
    parts = engine.collect(engine.arranged(engine_of(sources).scatter(numbered(keys)), "key"))
    assert [part["place"].to_pylist() for part in parts] == [
        np.flatnonzero(keys == n).tolist() for n in range(count)
    ]


def test_rows_that_are_in_place_do_not_move_again():
    engine = engine_of(4)
    engine.bounds["key"] = np.array([10, 20, 30])
    table = numbered(np.arange(40)[::-1])
    rows = engine.arranged(engine.scatter(table), "key")
    engine.run(_counts, engine.run(_halves, rows)[0], by="key")
    assert engine.shuffled == table.nbytes


def test_a_rank_that_every_row_has_is_still_shared_out():
    engine = engine_of(4)
    parts = engine.collect(
        engine.ranged(engine.scatter(numbered([7] * 400)), lambda rows: rows["key"].to_numpy())
    )
    assert [len(part) for part in parts] == [100] * 4


def test_each_partition_gets_its_own_summary():
    def added(rows: int, own: int, shared: int) -> int:
        return rows + own + shared

    engine = engine_of(2)
    assert engine.collect(engine.run(added, Parts([1, 2]), own=Each([10, 20]), shared=100)) == [111, 122]


def test_several_inputs_need_a_key():
    with pytest.raises(TypeError, match="no key"):
        engine_of(2).run(_counts, Parts([]), Parts([]))
