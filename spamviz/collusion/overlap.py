"""A group with the groups that overlap it most: the tables behind Xu's Figure 5."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from spamviz.collusion.groups import groups
from spamviz.collusion.opinions import dates_of, opinions
from spamviz.engine.buckets import Buckets
from spamviz.study import Study

# What fits a screen: of the chosen group, and then what each other group may add.
ACCOUNTS, PRODUCTS, ADDED = 10, 6, 3


@dataclass(frozen=True)
class Overlap:
    """`accounts` and `products` have `code`, `id`, `name`, and `groups`: the numbers of those they are in."""

    groups: pd.DataFrame  # `group` (its number), `members` and `products` (counts); the chosen one first
    accounts: pd.DataFrame
    products: pd.DataFrame
    reviews: pd.DataFrame  # `account` and `product` (rows of the tables above), `rating`, `date`
    overlapping: int  # the other groups that share a member with the chosen one, drawn or not
    accounts_left_out: int
    products_left_out: int


def overlap_of(study: Study, group: int, others: int = 3) -> Overlap:
    """Around the group at this place in the `groups` step. A group's number is its place plus one."""
    found, held, dump = study.get(groups), study.get(opinions), study.dump
    members, products = (count_among(lists, lists.of(group)) for lists in (found.members, found.products))
    members[group] = 0
    near = np.flatnonzero(members)
    likeness = members[near] / found.members.sizes[near] + products[near] / found.products.sizes[near]
    chosen = np.array([group, *near[np.argsort(-likeness, kind="stable")[:others]]])

    accounts, accounts_left_out = _nodes(found.members, chosen, ACCOUNTS)
    goods, products_left_out = _nodes(found.products, chosen, PRODUCTS)
    accounts["name"] = accounts["id"] = dump.reviewer_ids.take(accounts["code"].to_numpy()).to_pylist()
    goods["id"], goods["name"] = dump.product_ids.take(goods["code"].to_numpy()).to_pylist(), None
    if "product_name" in dump.products.column_names:
        goods["name"] = dump.products["product_name"].take(goods["code"].to_numpy()).to_pylist()
    goods["name"] = goods["name"].fillna(goods["id"])

    account, product = np.indices((len(accounts), len(goods))).reshape(2, -1)
    rows = held.find(accounts["code"].to_numpy()[account], goods["code"].to_numpy()[product])
    account, product, rows = account[rows >= 0], product[rows >= 0], rows[rows >= 0]
    reviews = {
        "account": account,
        "product": product,
        "rating": held.rating[rows],
        "date": dates_of(held.day[rows]),
    }
    sizes = {
        "group": chosen + 1,
        "members": found.members.sizes[chosen],
        "products": found.products.sizes[chosen],
    }
    return Overlap(
        pd.DataFrame(sizes),
        accounts,
        goods,
        pd.DataFrame(reviews),
        len(near),
        accounts_left_out,
        products_left_out,
    )


def count_among(lists: Buckets, codes: np.ndarray) -> np.ndarray:
    """How many of these codes each list holds."""
    return np.add.reduceat(np.isin(lists.rows, codes, kind="table"), lists.starts[:-1], dtype=np.int32)


def _nodes(lists: Buckets, chosen: np.ndarray, of_first: int) -> tuple[pd.DataFrame, int]:
    """The codes to draw, ordered so that a group's lie side by side where they can, and how many are not."""
    codes = np.unique(np.concatenate([lists.of(group) for group in chosen]))
    inside = np.array([np.isin(codes, lists.of(group)) for group in chosen])
    drawn = np.zeros(len(codes), bool)
    for place, own in enumerate(inside):
        fresh = np.flatnonzero(own & ~inside[:place].any(axis=0))
        # One of each mix of groups first, so that a large group still shows where the others differ.
        _, examples = np.unique(inside[:, fresh], axis=1, return_index=True)
        drawn[pd.unique(np.concatenate([fresh[examples], fresh]))[: ADDED if place else of_first]] = True
    # In the order of a Gray code, neighbours differ in one group, and the chosen group is one run.
    gray = np.logical_xor.accumulate(inside[:, drawn], axis=0)
    order = np.flatnonzero(drawn)[np.lexsort(~gray[::-1])]
    nodes = {"code": codes[order], "groups": [(chosen[inside[:, at]] + 1).tolist() for at in order]}
    return pd.DataFrame(nodes), len(codes) - len(order)
