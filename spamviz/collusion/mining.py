"""The search for maximal groups.

A group's members and its common products close each other: each set is all that the other has in
common. Close-by-One (Kuznetsov 1993) lists such closed pairs once each, by adding one item at a time
and dropping a branch whose closure gains an earlier item. It can run from either side:

- With products as the items, a branch ends as soon as it holds `min_products`. The tree is that shallow
  however large the groups are, which suits the usual small values.
- With accounts as the items, a branch ends when too few products are left, which suits large values.

Items go from rare to popular, so a best-seller or a very busy account is looked up and never walked.
"""

from typing import NamedTuple

import numpy as np

from spamviz.engine.buckets import Buckets, bucket
from spamviz.engine.kernels import THREADS, in_shares, kernel

_BITMAP_BITS = 1 << 26
_STEPS_PER_KEPT_CODE = 100  # so the limit on steps bounds memory too
_SLOT = 16  # threads count their steps a cache line apart


class Side(NamedTuple):
    """For each account its products, or for each product its accounts, as ascending ranks."""

    starts: np.ndarray
    ranks: np.ndarray
    bitmaps: np.ndarray  # the longest lists, which come last, once more as bits


class Core(NamedTuple):
    """The accounts and products that could be in a group, ranked from fewest reviews to most."""

    products_of: Side
    accounts_of: Side
    account_codes: np.ndarray
    product_codes: np.ndarray
    min_products: int


def core_of(reviewer: np.ndarray, product: np.ndarray, min_products: int) -> Core:
    """Index distinct pairs of reviewer and product codes, less most of those that no group can hold."""
    for side, least in enumerate((min_products, 2, min_products)):
        codes = product if side % 2 else reviewer
        kept = np.flatnonzero((np.bincount(codes) >= least)[codes])
        reviewer, product = reviewer[kept], product[kept]
    (account, account_codes), (item, product_codes) = _ranked(reviewer), _ranked(product)
    accounts, products = len(account_codes), len(product_codes)
    by_product = bucket(item, products).rows
    by_account = bucket(account[by_product], accounts)
    order = by_product[by_account.rows]
    account, item = account[order], item[order]
    starts, order = bucket(item, products)
    return Core(
        _side(by_account.starts, item, products),
        _side(starts, account[order], accounts),
        account_codes,
        product_codes,
        min_products,
    )


def search(core: Core, from_products: bool, steps: int) -> tuple[Buckets, Buckets] | None:
    """Each group's member codes and product codes, in no order; None if that takes more than `steps`."""
    spent = np.zeros(THREADS * _SLOT, np.int64)
    sides = (core.products_of, core.accounts_of) if from_products else (core.accounts_of, core.products_of)
    shares = in_shares(
        lambda share, shares: _close_by_one(
            *sides, from_products, core.min_products, share, shares, spent, steps
        )
    )
    if spent.sum() > steps:
        return None
    sizes, rows, items = (np.concatenate(parts) for parts in zip(*shares, strict=True))
    found = [(sizes[0::2], rows), (sizes[1::2], items)]
    members, products = found if from_products else found[::-1]
    return _coded(*members, core.account_codes), _coded(*products, core.product_codes)


def _ranked(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each code's rank by how often it occurs, and the code at each rank."""
    counts = np.bincount(codes)
    in_order = bucket(counts - 1, int(counts.max(initial=0))).rows
    rank = np.empty(len(counts), np.int32)
    rank[in_order] = np.arange(len(in_order), dtype=np.int32)
    return rank[codes], in_order


def _side(starts: np.ndarray, ranks: np.ndarray, width: int) -> Side:
    sizes = np.diff(starts)
    mapped = min(int(np.count_nonzero(sizes > 8)), _BITMAP_BITS // max(width, 1))
    bitmaps = np.zeros((mapped, width // 8 + 1), np.uint8)
    _set_bits(starts, ranks, bitmaps)
    return Side(starts, ranks, bitmaps)


def _coded(sizes: np.ndarray, ranks: np.ndarray, codes: np.ndarray) -> Buckets:
    return Buckets(np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]), codes[ranks])


@kernel
def _set_bits(starts: np.ndarray, ranks: np.ndarray, bitmaps: np.ndarray) -> None:
    first = len(starts) - 1 - len(bitmaps)
    for line in range(len(bitmaps)):
        for at in range(starts[first + line], starts[first + line + 1]):
            bitmaps[line, ranks[at] >> 3] |= 1 << (ranks[at] & 7)


@kernel
def _place(side: Side, owner: int, rank: int) -> int:
    """Where the rank is in the owner's list, if it is there."""
    low, size = side.starts[owner], side.starts[owner + 1] - side.starts[owner]
    while size > 1:
        half = size >> 1
        low += half * (side.ranks[low + half] <= rank)
        size -= half
    return low


@kernel
def _holds(side: Side, owner: int, rank: int) -> bool:
    line = owner - (len(side.starts) - 1 - len(side.bitmaps))
    if line >= 0:
        return (side.bitmaps[line, rank >> 3] >> (rank & 7)) & 1 == 1
    return side.ranks[_place(side, owner, rank)] == rank


@kernel
def _with_room(values: np.ndarray, size: int) -> np.ndarray:
    if size <= len(values):
        return values
    grown = np.empty(2 * size, np.int32)
    for at in range(len(values)):
        grown[at] = values[at]
    return grown


@kernel
def _close(
    items_of: Side, rows: np.ndarray, item: int, closure: np.ndarray, size: int, closed: np.ndarray
) -> tuple[int, int]:
    """Add what the rows share to the closure. Gives its size (0 if another branch owns it) and the steps."""
    steps, grown = 0, size
    start, place = items_of.starts[rows[0]], _place(items_of, rows[0], item)
    for at in range(start, items_of.starts[rows[0] + 1]):
        # Earlier items end most branches, and the popular ones do so soonest: take them backward.
        other = items_of.ranks[start + place - 1 - at if at < place else at]
        if closed[other]:
            continue
        holders = len(rows) if other == item else 1
        while holders < len(rows) and _holds(items_of, rows[holders], other):
            holders += 1
        steps += holders
        if holders == len(rows):
            if other < item:
                return 0, steps
            closure[grown] = other
            grown += 1
    for at in range(size, grown):
        closed[closure[at]] = True
    return grown, steps


@kernel
def _list_later_items(
    items_of: Side, rows: np.ndarray, item: int, wanted: int, closed: np.ndarray,
    counts: np.ndarray, touched: np.ndarray, meetings: np.ndarray,
) -> tuple[int, int]:  # fmt: skip
    """List (row, later item) pairs and count the rows of each item. Gives the number of items and of pairs.

    An item that leaves a row too few others to reach `wanted` more is passed over in that row.
    """
    found = met = 0
    for place in range(len(rows)):
        row = rows[place]
        start, end = items_of.starts[row], items_of.starts[row + 1] - wanted + 1
        if place == len(rows) - 1 and end - start > 2 * found:
            # An item needs two rows, so the longest row is asked only about those that another has.
            last, paired = items_of.ranks[end - 1], -1
            # Of the items that it shares with one row alone, the earliest owns the branch of all the rest.
            for at in range(met - 2, -1, -2):
                holder, other = meetings[at], meetings[at + 1]
                if counts[other] == 1:
                    if holder != paired and _holds(items_of, row, other):
                        paired = holder
                    else:
                        counts[other] = 0
            for other in touched[:found]:
                if counts[other] and other <= last and _holds(items_of, row, other):
                    counts[other] += 1
                    meetings[met], meetings[met + 1] = row, other
                    met += 2
            break
        at = end - 1
        while at >= start and items_of.ranks[at] > item:
            other = items_of.ranks[at]
            at -= 1
            if not closed[other]:
                touched[found] = other
                found += counts[other] == 0
                counts[other] += 1
                meetings[met], meetings[met + 1] = row, other
                met += 2
    return found, met // 2


@kernel
def _is_maximal(
    products_of: Side, accounts_of: Side, members: np.ndarray, products: np.ndarray, min_products: int,
    counts: np.ndarray, touched: np.ndarray,
) -> tuple[bool, int]:  # fmt: skip
    """Whether no outsider reviewed `min_products` of the products, and the steps taken.

    Such an outsider would be on one of them even with the most popular `min_products` - 1 left out.
    """
    if len(products) == min_products:
        return True, 0
    for member in members:
        counts[member] = -len(products)
    walked = len(products) - min_products + 1
    maximal, found, steps = True, 0, 0
    for product in products[:walked]:
        for at in range(accounts_of.starts[product], accounts_of.starts[product + 1]):
            account = accounts_of.ranks[at]
            touched[found] = account
            found += counts[account] == 0
            counts[account] += 1
            maximal &= counts[account] < min_products
        steps += accounts_of.starts[product + 1] - accounts_of.starts[product]
        if not maximal:
            break
    for account in touched[:found]:
        missing, at = min_products - counts[account], walked
        while maximal and missing <= len(products) - at:
            missing -= _holds(products_of, account, products[at])
            maximal = missing > 0
            at += 1
        steps += at - walked
        counts[account] = 0
    for member in members:
        counts[member] = 0
    return maximal, steps


@kernel
def _close_by_one(
    items_of: Side, rows_of: Side, from_products: bool, min_products: int,
    share: int, shares: int, spent: np.ndarray, limit: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    """Search one thread's share of the first items. Gives each group's two sizes, its rows and its items."""
    item_count = len(rows_of.starts) - 1
    width = max(item_count, len(items_of.starts) - 1) + 1
    least_rows = 2 if from_products else min_products
    closure, closed = np.empty(width, np.int32), np.zeros(width, np.bool_)
    counts, touched = np.zeros(width, np.int32), np.empty(width, np.int32)
    meetings = np.empty(2 * len(items_of.ranks), np.int32)
    # A branch is its item, its parent's closure size and its rows' span in `stacked`.
    branches, stacked = np.empty(4, np.int32), np.empty(width, np.int32)
    sizes, kept_rows, kept_items = np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.int32)
    size = groups = rows_kept = items_kept = steps = told = 0

    for first in range(share, item_count, shares):
        top = rows_of.starts[first + 1] - rows_of.starts[first]
        for at in range(top):
            stacked[at] = rows_of.ranks[rows_of.starts[first] + at]
        branches[0], branches[1], branches[2], branches[3] = first, 0, 0, top
        waiting = 4 if top >= least_rows else 0
        while waiting:
            if steps - told > 100_000:
                told = spent[share * _SLOT] = steps
                if spent.sum() > limit:
                    return sizes[:0], kept_rows[:0], kept_items[:0]
            waiting -= 4
            item, top = branches[waiting], branches[waiting + 3]
            rows = stacked[branches[waiting + 2] : top]
            while size > branches[waiting + 1]:
                size -= 1
                closed[closure[size]] = False
            grown, taken = _close(items_of, rows, item, closure, size, closed)
            steps += taken + 20
            if not grown:
                continue
            size, parent = grown, waiting

            if not from_products or size < min_products:
                wanted = min_products - size if from_products else 1
                found, met = _list_later_items(
                    items_of, rows, item, wanted, closed, counts, touched, meetings
                )
                steps += len(rows) + found + 2 * met
                stacked = _with_room(stacked, top + met)
                branches = _with_room(branches, waiting + 4 * found)
                for other in touched[:found]:  # counts turn into the place where each item's rows go
                    count, counts[other] = counts[other], -1
                    if count >= least_rows:
                        branches[waiting], branches[waiting + 1] = other, size
                        branches[waiting + 2], branches[waiting + 3] = top, top + count
                        counts[other], top, waiting = top, top + count, waiting + 4
                for at in range(0, 2 * met, 2):
                    if counts[meetings[at + 1]] >= 0:
                        stacked[counts[meetings[at + 1]]] = meetings[at]
                        counts[meetings[at + 1]] += 1
                for other in touched[:found]:
                    counts[other] = 0
                if from_products or waiting > parent or size < 2:
                    continue

            items = closure[:size]
            if from_products:
                maximal, taken = _is_maximal(items_of, rows_of, rows, items, min_products, counts, touched)
            else:
                maximal, taken = _is_maximal(rows_of, items_of, items, rows, min_products, counts, touched)
            steps += taken
            if maximal:
                steps += _STEPS_PER_KEPT_CODE * (len(rows) + size)
                sizes = _with_room(sizes, 2 * groups + 2)
                kept_rows = _with_room(kept_rows, rows_kept + len(rows))
                kept_items = _with_room(kept_items, items_kept + size)
                sizes[2 * groups], sizes[2 * groups + 1] = len(rows), size
                for at in range(len(rows)):
                    kept_rows[rows_kept + at] = rows[at]
                for at in range(size):
                    kept_items[items_kept + at] = items[at]
                groups, rows_kept, items_kept = groups + 1, rows_kept + len(rows), items_kept + size
    spent[share * _SLOT] = steps
    return sizes[: 2 * groups], kept_rows[:rows_kept], kept_items[:items_kept]
