"""The narrow table that the search runs on: a row for each review that counts as evidence.

Keys are any integers that stand for one thing. An anonymous review has a reviewer key of its own
and `named` false, so it joins no other review.
"""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.campaigns.sketches import sketch
from spamviz.dumps.dump import NO_DAY, days_of
from spamviz.engine.buckets import bucket
from spamviz.engine.columns import arrays, coded, in_order, run_starts, stack, with_columns
from spamviz.engine.kernels import kernel

# The marks of a throwaway account, as bits.
ONE_OFF, BRIEF, JUST_JOINED, UNVERIFIED, SHARED_DEVICE = 1, 2, 4, 8, 16
MARKS = 5
BRIEF_PRODUCTS, BRIEF_DAYS, JUST_JOINED_DAYS, DEVICE_ACCOUNTS = 3, 30, 30, 3


def observe(reviews: pa.Table, roles: Collection[str]) -> tuple[pa.Table, pa.Table]:
    """Stage, over any partitions: keyed reviews (see `dumps.keyed`) to observations and texts' sketches."""
    count = reviews.num_rows
    day = days_of(reviews["date"])
    marks = np.zeros(count, np.uint8)
    if "joined" in roles:
        joined = days_of(reviews["joined"])
        age = day.astype(np.int64) - joined
        marks[(joined != NO_DAY) & (day != NO_DAY) & (age <= JUST_JOINED_DAYS)] |= JUST_JOINED
    if "verified" in roles:
        marks[~pc.fill_null(reviews["verified"], True).to_numpy()] |= UNVERIFIED
    signatures, words, disclosed = sketch(reviews["text"] if "text" in roles else None, count)
    if "incentivised" in roles:
        disclosed |= pc.fill_null(reviews["incentivised"], False).to_numpy()
    observations = pa.table(
        {
            "row": reviews["row"],
            "reviewer": reviews["reviewer"],
            "product": reviews["listing"],
            "named": reviews["named"],
            "day": day,
            "stars": np.nan_to_num(reviews["rating"].to_numpy() + 0.5).astype(np.int8),
            "words": words,
            "disclosed": disclosed,
            "marks": marks,
            "owner": reviews["owner"],
        }
    )
    if "device" in roles:
        observations = with_columns(observations, device=reviews["device"])
    sketches = pa.table({"row": reviews["row"], "product": reviews["listing"]}).slice(0, len(signatures))
    sketches = with_columns(sketches, signature=stack(signatures))
    if pc.any(reviews["echo"]).as_py():
        observations = observations.filter(pc.invert(reviews["echo"]))
    return observations, sketches


def mark_shared_devices(rows: pa.Table) -> pa.Table:
    """Stage, by device: mark the reviews that several accounts wrote of one product on one device.

    A carrier's or a campus's address is shared by strangers too, but not on the same product.
    """
    device, reviewer, product, named, marks = arrays(rows, "device", "reviewer", "product", "named", "marks")
    codes, count = coded(device)
    author = np.zeros(count, reviewer.dtype)
    author[codes] = reviewer
    shared = np.bincount(codes[author[codes] != reviewer], minlength=count) >= DEVICE_ACCOUNTS - 1
    busy = np.flatnonzero(shared[codes] & named)
    product, reviewer = product[busy], reviewer[busy]
    order = np.lexsort((reviewer, product, codes[busy]))
    places, visits = (
        run_starts(*(key[order] for key in (codes[busy], product, reviewer)[:n])) for n in (2, 3)
    )
    accounts = np.diff(np.searchsorted(visits, places))
    marks = marks.copy()
    marks[busy[order][np.repeat(accounts >= DEVICE_ACCOUNTS, np.diff(places))]] |= SHARED_DEVICE
    return with_columns(rows.drop_columns("device"), marks=marks)


def describe_accounts(rows: pa.Table) -> pa.Table:
    """Stage, by reviewer: add the account's `size` in products and `life` in days to each of its reviews.

    `counts` is true on the reviews that can be evidence of a campaign: a named account's first on
    a product, unless it discloses an incentive.
    """
    rows = by_product_and_day(rows)
    reviewer, product, day, named, disclosed, marks = arrays(
        rows, "reviewer", "product", "day", "named", "disclosed", "marks"
    )
    size, life, first = _histories(*bucket(*coded(reviewer)), coded(product)[0], day)
    brief = (size <= BRIEF_PRODUCTS) | ((life <= BRIEF_DAYS) & (day != NO_DAY))
    marks = marks | (named & (size == 1)) * np.uint8(ONE_OFF) | (named & brief) * np.uint8(BRIEF)
    return with_columns(
        rows, size=size, life=life, marks=marks, first=first, counts=first & named & ~disclosed
    )


@kernel
def _histories(
    starts: np.ndarray, members: np.ndarray, product: np.ndarray, day: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size, life = np.empty(len(day), np.int32), np.empty(len(day), np.int32)
    first = np.empty(len(day), np.bool_)
    for account in range(len(starts) - 1):
        products, previous, earliest, latest = 0, -1, -NO_DAY, NO_DAY
        for place in range(starts[account], starts[account + 1]):
            row = members[place]
            first[row] = product[row] != previous
            products += first[row]
            previous = product[row]
            if day[row] != NO_DAY:
                earliest, latest = min(earliest, day[row]), max(latest, day[row])
        for place in range(starts[account], starts[account + 1]):
            size[members[place]], life[members[place]] = products, max(latest - earliest, 0)
    return size, life, first


def by_product_and_day(rows: pa.Table) -> pa.Table:
    return in_order(rows, "product", "day", "row")


def lean_of(stars: np.ndarray) -> np.ndarray:
    """1 for praise, -1 for blame, 0 for three stars or no rating."""
    return np.array([0, -1, -1, 0, 1, 1], np.int8)[stars]
