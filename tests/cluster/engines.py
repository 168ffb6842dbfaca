"""A pool that runs tasks at once in this process, and the comparison of two results."""

from dataclasses import dataclass

import pandas as pd

from spamviz.cluster.job import Job
from spamviz.engine.partitioned import PartitionedEngine
from spamviz.results.result import COLUMNS

_KEYS = {
    "reviewers": ["reviewer"], "reviews": ["review_id"], "details": ["review_id"], "products": ["product"],
    "parts": ["reviewer"], "campaigns": ["campaign"], "evidence": ["subject", "id", "sentence"],
    "links": ["source", "target"],
}  # fmt: skip


@dataclass
class InlinePool:
    partitions: int

    def map(self, task, *arguments):
        return [task(*one) for one in zip(*arguments, strict=True)]

    def share(self, value):
        return value

    def fetch(self, handles):
        return list(handles)

    def partitions_for(self, rows, size):
        return self.partitions


def partitioned_score(source, out, partitions=5, labels=None, **keywords):
    return Job.of(source, labels, "auto", keywords, out).run_on(PartitionedEngine(InlinePool(partitions)))


def assert_same(found, expected):
    assert found.run == expected.run
    for name in COLUMNS:
        ours, theirs = found.table(name), expected.table(name)
        assert ours.column_names == theirs.column_names, name
        ours, theirs = (one.to_pandas().sort_values(_KEYS[name], ignore_index=True) for one in (ours, theirs))
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-6, atol=1e-6, obj=name)
    for name in ("reviewers", "reviews"):
        assert found.table(name)["score"].to_pandas().dropna().is_monotonic_decreasing
    for name, key in (("products", "product"), ("campaigns", "campaign")):
        assert found.table(name)[key].to_pylist() == expected.table(name)[key].to_pylist()
