"""A dump as tables that stages can partition: integer keys, with the ids and all else beside them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from spamviz.dumps.dump import ANONYMOUS, Dump
from spamviz.dumps.hashing import hash_column
from spamviz.dumps.indexing import coded
from spamviz.dumps.labels import UNKNOWN, Labels
from spamviz.engine.columns import with_columns
from spamviz.engine.stages import Engine, LocalEngine, Rows

# Columns of `reviews` that serve stages and are never shown.
KEYS = ("row", "reviewer", "product", "listing", "named", "owner", "device", "echo", "joined")


@dataclass(frozen=True)
class Keyed:
    """Keys are integers from zero up, not always consecutive.

    `reviews` has a Dump's columns without `label`, and KEYS, `reviewer_id`, `product_id` and
    `device_id`. `owner` is the product's seller or brand, or -1. An anonymous review has `named`
    false and a reviewer key of its own, and a review with no device has a device key of its own.
    `reviewers` (named ones only) and `products` have their key, their id and their other columns.
    """

    reviews: Rows
    reviewers: Rows
    products: Rows
    roles: frozenset[str]
    engine: Engine = field(default_factory=LocalEngine)  # the one that holds the rows
    # Where labels are matched against an excerpt of the dump, this turns the excerpt's codes into keys.
    rekey: Callable[[Known], Known] = field(default=lambda known: known)


@dataclass(frozen=True)
class Known:
    """Labels by key, small enough to hand to every partition."""

    accounts: pa.Table  # `reviewer`, `label`
    reviews: pa.Table  # `row`, `label`


def keyed(dump: Dump) -> Keyed:
    row = np.arange(len(dump), dtype=np.int32)
    named = dump.reviewer != ANONYMOUS
    owner = owner_role(dump.products)
    owners = _keys(dump.products[owner]) if owner else np.full(dump.product_count, -1, np.int32)
    reviews = with_columns(
        dump.reviews.select([name for name in dump.reviews.column_names if name != "label"]),
        row=row,
        reviewer=reviewer_keys(dump),
        named=named,
        listing=dump.products["listing"].to_numpy()[dump.product],
        owner=owners[dump.product],
        reviewer_id=dump.reviewer_ids.take(pa.array(dump.reviewer, mask=~named)),
        product_id=dump.product_ids.take(dump.product),
    )
    if "joined" in dump.roles:
        reviews = with_columns(reviews, joined=dump.per_review("joined"))
    if "device" in dump.roles:
        devices = _keys(dump.reviews["device"])
        own = np.where(devices < 0, len(row) + row, devices)
        reviews = with_columns(reviews, device=own, device_id=dump.reviews["device"])
    reviewers = with_columns(
        dump.reviewers, reviewer=row[: dump.reviewer_count], reviewer_id=dump.reviewer_ids
    )
    products = with_columns(dump.products, product=row[: dump.product_count], product_id=dump.product_ids)
    return Keyed(reviews, reviewers, products.drop_columns("listing"), dump.roles)


def owner_role(products: pa.Table) -> str | None:
    return next((role for role in ("seller", "brand") if role in products.column_names), None)


def reviewer_keys(dump: Dump) -> np.ndarray:
    """Each review's reviewer key: a named account's code, or a further number for an anonymous review."""
    anonymous = dump.reviewer == ANONYMOUS
    return np.where(anonymous, anonymous.cumsum(dtype=np.int32) + (dump.reviewer_count - 1), dump.reviewer)


def known(dump: Dump, labels: Labels, accounts: np.ndarray) -> Known:
    """`accounts` is the label to take for each reviewer code. An anonymous review's label is its author's."""
    by_key = np.append(accounts, labels.reviews[dump.reviewer == ANONYMOUS])
    reviewer, row = np.flatnonzero(by_key != UNKNOWN), np.flatnonzero(labels.reviews != UNKNOWN)
    return Known(
        pa.table({"reviewer": reviewer, "label": by_key[reviewer]}),
        pa.table({"row": row, "label": labels.reviews[row]}),
    )


def _keys(values: pa.ChunkedArray) -> np.ndarray:
    return coded(hash_column(values)).codes
