"""Clean rows as a dump's three tables: ids coded in order of their hashes, and reviews sorted."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.cells import mask
from spamviz.dumps.dump import ANONYMOUS
from spamviz.dumps.hashing import hash_column, starts_of_runs
from spamviz.dumps.reordering import inverse, taken
from spamviz.dumps.roles import PRODUCT_ROLES, REVIEWER_ROLES
from spamviz.dumps.variants import listing_keys
from spamviz.engine.kernels import together
from spamviz.engine.sorting import stable_order

_KEYS = ("reviewer_key", "product_key", "opinion_key", "row_key")


class Indexed(NamedTuple):
    reviews: pa.Table
    reviewers: pa.Table
    products: pa.Table


class Coding(NamedTuple):
    codes: np.ndarray  # for each row; ANONYMOUS where the key is 0
    keys: np.ndarray  # for each code, ascending
    rows: np.ndarray  # for each code, a row that has it


def coded(keys: np.ndarray) -> Coding:
    order = stable_order(keys)
    ordered = keys[order]
    first = starts_of_runs(ordered) & (ordered != 0)
    codes = np.empty(len(keys), np.int32)
    codes[order] = np.cumsum(first, dtype=np.int32) + ANONYMOUS
    return Coding(codes, ordered[first], order[first])


def indexed(rows: pa.Table, listings: pa.Table) -> Indexed:
    """`rows` are clean, with `echo` and `review_id`."""
    reviewer, product = together(
        *(partial(coded, rows[key].to_numpy()) for key in ("reviewer_key", "product_key"))
    )
    order = review_order(rows, reviewer, product)
    names = [name for name in rows.column_names if name not in ("reviewer", "product", *_KEYS)]
    names.sort(key=lambda name: name != "text")  # the longest job starts first
    places = inverse(order, len(order))
    *ordered, reviewer_ids, product_ids = together(
        *(partial(taken, rows[name], order, places) for name in names),
        partial(taken, rows["reviewer"], reviewer.rows),
        partial(taken, rows["product"], product.rows),
    )
    reviews = {"reviewer": reviewer.codes[order], "product": product.codes[order]}
    reviews |= {name: ordered[names.index(name)] for name in rows.column_names if name in names}
    listing = np.searchsorted(product.keys, listing_keys(product.keys, listings)).astype(np.int32)
    reviewers, products = {"reviewer": reviewer_ids}, {"product": product_ids, "listing": listing}
    for owners, key, roles in ((products, "product", PRODUCT_ROLES), (reviewers, "reviewer", REVIEWER_ROLES)):
        for role in roles:
            if role in reviews:
                owners[role], varies = owners_value(reviews[role], reviews[key], len(owners[key]))
                if not (varies and key == "product"):
                    del reviews[role]
    return Indexed(pa.table(reviews), pa.table(reviewers), pa.table(products))


def review_order(rows: pa.Table, reviewer: Coding, product: Coding) -> np.ndarray:
    """By product, date (missing last), reviewer and content.

    Sorting one 64-bit number is many times faster than sorting on several columns. So as much of the
    order as fits is packed into one, and only its ties are sorted in full.
    """
    counts = rows["date"].cast(pa.int64())
    span = pc.min_max(counts).as_py()
    moments = pc.fill_null(counts, (span["max"] or 0) + 86_400_000).to_numpy() - (span["min"] or 0)
    unit = next(
        unit
        for unit in (86_400_000, 1_000, 1)
        if unit == 1 or not ((moments[:64] % unit).any() or (moments % unit).any())
    )
    packed, room = product.codes.astype(np.uint64), 64 - len(product.keys).bit_length()
    for part in (moments // unit, reviewer.codes - ANONYMOUS):
        width = int(part.max(initial=0)).bit_length()
        used = min(width, room)
        packed <<= np.uint64(used)
        packed |= (part >> (width - used)).astype(np.uint64)
        room -= used
    order = stable_order(packed)
    first = starts_of_runs(packed[order])
    tied = np.flatnonzero(~(first & np.append(first[1:], True)))
    ties = order[tied]
    content = [rows[key].to_numpy()[ties] for key in ("row_key", "opinion_key")]
    order[tied] = ties[np.lexsort((*content, reviewer.codes[ties], moments[ties], packed[ties]))]
    return order


def owners_value(column: pa.Array, owners: np.ndarray, count: int) -> tuple[pa.Array, bool]:
    """The last value given for each product or reviewer, and whether any was given two."""
    given = np.flatnonzero(mask(column.is_valid()) & (owners != ANONYMOUS))
    last = np.full(count, -1)
    np.maximum.at(last, owners[given], given)
    hashes = hash_column(pa.chunked_array([column]))
    varies = bool((hashes[given] != hashes[last[owners[given]]]).any())
    return column.take(pa.array(last, mask=last < 0)), varies
