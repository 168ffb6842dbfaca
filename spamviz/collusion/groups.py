"""Maximal groups (Xu et al. 2013, section 2.1).

A group is a set of accounts that all reviewed `min_products` products or more, and that no other
account could join without leaving fewer.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from spamviz import progress
from spamviz.collusion.mining import core_of, search
from spamviz.collusion.opinions import Opinions, opinions
from spamviz.dumps.dump import Dump
from spamviz.engine.buckets import Buckets, bucket
from spamviz.errors import InputError
from spamviz.parameters import Parameter, check_settings
from spamviz.study import Study, step

MIN_MEMBERS = Parameter(
    "min_members", 2, "Least members", "A group has at least this many accounts.",
    low=2, high=1_000_000, slider_high=20,
)  # fmt: skip
MIN_PRODUCTS = Parameter(
    "min_products", 3, "Least products", "All of a group's members reviewed at least this many products.",
    low=1, high=1_000_000, slider_high=12,
)  # fmt: skip

# The search gives up after a number of steps, never of seconds, so every machine refuses the same dumps.
STEPS, STEPS_PER_OPINION = 2_000_000_000, 500


class TooManyGroupsError(InputError):
    """The groups are too many to list. `workable` is a `min_products` at which they are not."""

    def __init__(self, refused: int, workable: int) -> None:
        super().__init__(refused, workable)
        self.refused, self.workable = refused, workable

    def __str__(self) -> str:
        return (
            f"There are too many groups to list at min_products={self.refused}: many accounts reviewed "
            "nearly the same products, and each choice among those makes a group of its own. "
            f"Raise it: min_products={self.workable} works on this dump."
        )


@dataclass(frozen=True, eq=False)
class Groups:
    """Each group's member codes and product codes, ascending. Those with most members come first."""

    members: Buckets
    products: Buckets

    def __len__(self) -> int:
        return len(self.members.starts) - 1

    @cached_property
    def accounts(self) -> np.ndarray:
        """The codes of the accounts that are in any group, ascending."""
        return np.flatnonzero(np.bincount(self.members.rows)).astype(np.int32)

    def first(self, count: int) -> Groups:
        members, products = (
            Buckets(starts[: count + 1], codes[: starts[count]])
            for starts, codes in (self.members, self.products)
        )
        return Groups(members, products)


def find_groups(dump: Dump, **settings: Any) -> pd.DataFrame:
    """The maximal groups, largest first: `group`, and `members` and `products` as lists of ids.

    Takes `min_members` and `min_products`.
    """
    frame = group_table(Study(dump, check_settings(settings, groups.parameters))).to_pandas()
    return frame.assign(**{name: frame[name].map(np.ndarray.tolist) for name in ("members", "products")})


def group_table(study: Study) -> pa.Table:
    found, dump = study.get(groups), study.dump
    return pa.table(
        {
            "group": np.arange(1, len(found) + 1),
            "members": _id_lists(found.members, dump.reviewer_ids),
            "products": _id_lists(found.products, dump.product_ids),
        }
    )


@step(opinions, MIN_PRODUCTS)
def _all_groups(study: Study) -> Groups | int:
    """The groups of two or more, or else a `min_products` that works: a refusal is worth remembering too."""
    study.dump.require("reviewer", "product", to="find groups")
    progress.report("Finding groups")
    held, min_products = study.get(opinions), study.value(MIN_PRODUCTS)
    steps = STEPS + STEPS_PER_OPINION * len(held)
    core = core_of(held.reviewer, held.product, min_products)
    for from_products in _directions(min_products):
        if found := search(core, from_products, steps):
            return _in_order(*found)
    return _workable_min_products(held, min_products, steps)


@step(_all_groups, MIN_MEMBERS)
def groups(study: Study) -> Groups:
    found = study.get(_all_groups)
    if isinstance(found, int):
        raise TooManyGroupsError(study.value(MIN_PRODUCTS), found)
    return found.first(int(np.count_nonzero(found.members.sizes >= study.value(MIN_MEMBERS))))


def _directions(min_products: int) -> tuple[bool, ...]:
    """Whether to search from the products' side, in the order worth trying."""
    return (True,) if min_products <= 3 else (True, False) if min_products <= 6 else (False, True)


def _workable_min_products(held: Opinions, refused: int, steps: int) -> int:
    """A value at which a short search from the accounts' side was seen to end."""
    products = np.bincount(held.reviewer)
    workable = int(products.max()) + 1
    refused = max(refused, 3)
    while workable - refused > max(1, refused // 50):
        progress.report("Looking for a setting that works")
        middle = max(refused + 1, int((refused * workable) ** 0.5))
        if search(core_of(held.reviewer, held.product, middle), False, steps // 20):
            workable = middle
        else:
            refused = middle
    return workable


def _in_order(members: Buckets, products: Buckets) -> Groups:
    """By members, products and then a sum over the members, so that the threads' shares leave no trace."""
    mixed = (members.rows.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    order = np.argsort(np.add.reduceat(mixed ^ (mixed >> np.uint64(32)), members.starts[:-1]))
    for sizes in (products.sizes, members.sizes):
        most = int(sizes.max(initial=0))
        order = order[bucket(most - sizes[order], most + 1).rows]
    place = np.empty(len(order), np.int64)
    place[order] = np.arange(len(order))
    return Groups(*(_rearranged(lists, order, place) for lists in (members, products)))


def _rearranged(lists: Buckets, order: np.ndarray, place: np.ndarray) -> Buckets:
    keys = np.repeat(place << 32, lists.sizes) | lists.rows
    keys.sort()
    return Buckets(np.concatenate([[0], np.cumsum(lists.sizes[order])]), keys.astype(np.int32))


def _id_lists(lists: Buckets, ids: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(lists.starts.astype(np.int32), ids.take(lists.rows))
