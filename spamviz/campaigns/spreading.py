"""Carry numbers from accounts to the other accounts on their products.

Values travel as a table of `reviewer` and `values`, a row of numbers an account.
"""

import numpy as np
import pyarrow as pa

from spamviz.engine.columns import coded, frozen, positions, stack, unstack, with_columns
from spamviz.engine.kernels import kernel
from spamviz.engine.stages import Engine, Rows


def spread(engine: Engine, rows: Rows, values: Rows) -> Rows:
    """For each account, the mean over its products of the mean value of their other accounts."""
    carried = engine.run(_onto_reviews, rows, values, by="reviewer")
    return engine.run(_account_means, engine.run(_others_means, carried, by="product"), by="reviewer")


def values_for(table: pa.Table, values: pa.Table) -> np.ndarray:
    """The values of each row's reviewer, or zeros."""
    place = positions(table["reviewer"].to_numpy(), values["reviewer"].to_numpy())
    matrix = unstack(values["values"])
    return np.concatenate([matrix, np.zeros((1, matrix.shape[1]), matrix.dtype)]).take(place, axis=0)


def _onto_reviews(rows: pa.Table, values: pa.Table) -> pa.Table:
    rows = rows.select(["reviewer", "product"]).filter(rows["first"])
    return with_columns(rows, values=stack(values_for(rows, values).astype(np.float64, copy=False)))


def _others_means(rows: pa.Table) -> pa.Table:
    codes, count = coded(rows["product"].to_numpy())
    own = unstack(rows["values"])
    sums, sizes = _sums(codes, count, own)
    # Half an account of zeros keeps a product with one other reviewer from counting in full.
    others = (sums.take(codes, axis=0) - own) / (sizes[codes, None] - 0.5)
    return pa.table({"reviewer": rows["reviewer"], "values": stack(others)})


def _account_means(rows: pa.Table) -> pa.Table:
    reviewer = rows["reviewer"].to_numpy()
    codes, count = coded(reviewer)
    sums, sizes = _sums(codes, count, unstack(rows["values"]))
    keys = np.zeros(count, reviewer.dtype)
    keys[codes] = reviewer
    used = np.flatnonzero(sizes)
    return pa.table({"reviewer": keys[used], "values": stack(frozen(sums[used] / sizes[used, None]))})


@kernel
def _sums(codes: np.ndarray, count: int, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sums, sizes = np.zeros((count, values.shape[1])), np.zeros(count)
    for row in range(len(codes)):
        sizes[codes[row]] += 1
        for column in range(values.shape[1]):
            sums[codes[row], column] += values[row, column]
    return sums, sizes
