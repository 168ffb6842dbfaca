"""Listings that show the same reviews under each size or colour.

Read naively, everybody who reviewed such a listing colludes. But a ring whose members each paste
one review on several products leaves repeats too. What tells them apart is the rest of the picture:
variants share nearly all their reviews, and those are ordinary ones, mixed or spread over time.

`shared_reviews` and `with_echoes` need all the rows of one reviewer; `listings_of` takes summaries.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from scipy.sparse import coo_array, csgraph

from spamviz.dumps.cells import mask
from spamviz.dumps.dump import MS_PER_DAY
from spamviz.dumps.hashing import mixed, repeated, starts_of_runs

OF_THE_SMALLER, OF_THE_LARGER = 0.8, 0.2  # the share of each product's reviews that both must show
ENOUGH_WORDED, ENOUGH_BARE = 3, 8  # shared reviews; a rating and a day say less than a text
CAMPAIGN_DAYS, SEASON_DAYS = 30, 180
HABIT = 0.5  # where this share of look-alike pairs are surely variants, the site shows variants
_MINUTE = 60_000


def product_sizes(rows: pa.Table) -> pa.Table:
    """`product_key` and `reviews`. The sizes of several partitions may be joined end to end."""
    keys = np.sort(rows["product_key"].to_numpy())
    starts = np.flatnonzero(starts_of_runs(keys))
    return pa.table({"product_key": keys[starts], "reviews": np.diff(starts, append=len(keys))})


def shared_reviews(rows: pa.Table, sizes: pa.Table) -> pa.Table:
    """For pairs of products that show one review, how many they share and what those are like."""
    twins = _repeats(rows)
    worded = _worded(rows)[twins]
    dated = mask(rows["date"].is_valid())[twins] & mask(rows["rating"].is_valid())[twins]
    named = rows["reviewer_key"].to_numpy()[twins] != 0
    twins = twins[worded | (dated & named)]  # a bare rating or a visit is the same on any product
    opinion, product = rows["opinion_key"].to_numpy()[twins], rows["product_key"].to_numpy()[twins]
    order = np.lexsort((product, _sizes_of(product, sizes), opinion))
    order = order[starts_of_runs(opinion[order]) | starts_of_runs(product[order])]
    twins, product, first = twins[order], product[order], starts_of_runs(opinion[order])
    # All pairs would be quadratic. The next larger product and the largest are enough to join a listing.
    largest = (np.append(np.flatnonzero(first)[1:], len(first)) - 1)[np.cumsum(first) - 1]
    places = np.arange(len(first))
    near, far = places[places < largest], places[places + 1 < largest]
    smaller, larger = np.append(near, far), np.append(near + 1, largest[far])
    moments = rows["date"].take(twins[smaller]).cast(pa.int64())
    days, timed = pc.divide(moments, MS_PER_DAY), pc.fill_null(moments, 0).to_numpy() % _MINUTE != 0
    stars = rows["rating"].take(twins[smaller])
    pairs = {
        "smaller": product[smaller], "larger": product[larger], "shared": np.ones(len(smaller), np.int64),
        "worded": _worded(rows)[twins[smaller]].astype(np.int64), "timed": timed.astype(np.int64),
        "first": days, "last": days, "low": stars, "high": stars,
    }  # fmt: skip
    return _summed(pa.table(pairs))


def look_alikes(shared: pa.Table, sizes: pa.Table) -> pa.Table:
    """The pairs that share enough to be variants. It needs all the rows of one smaller product."""
    pairs = _summed(shared)
    count = pairs["shared"].to_numpy()
    small, large = (_sizes_of(pairs[end].to_numpy(), sizes) for end in ("smaller", "larger"))
    return pairs.filter((count >= OF_THE_SMALLER * small) & (count >= OF_THE_LARGER * large))


def listings_of(shared: pa.Table, sizes: pa.Table) -> pa.Table:
    """`product_key` and `listing_key` for each variant. The one with most reviews stands for its listing."""
    pairs = look_alikes(shared, sizes)
    smaller, larger, count, worded, timed, first, last, low, high = (one.to_numpy() for one in pairs.columns)
    large = _sizes_of(larger, sizes)
    span, many = last - first, count >= ENOUGH_BARE  # the span is NaN without dates
    mixed_stars = (high >= 4) & (low <= 3) & (many | ~(span <= CAMPAIGN_DAYS))
    ordinary = mixed_stars | (span > SEASON_DAYS) | (np.isnan(span) & np.isnan(low) & many)
    equal = count >= OF_THE_SMALLER * large
    judged = (worded >= ENOUGH_WORDED) | (many & equal)
    # Nobody who pastes a review posts it on two products in the same second.
    variants = sure = judged & (ordinary | (equal & (timed >= ENOUGH_WORDED)))
    if sure.any() and sure.sum() >= HABIT * judged.sum():
        # On such a site, small or well-liked listings get the benefit of the doubt, but no sudden crowd does.
        few = (count < ENOUGH_WORDED) & ((worded > 0) | (count > 1))
        variants = sure | (equal & (few | (span > CAMPAIGN_DAYS)))
    keys, ends = np.unique(np.append(smaller[variants], larger[variants]), return_inverse=True)
    if not len(keys):
        return pa.table({"product_key": keys, "listing_key": keys})
    links = coo_array((np.ones(len(ends) // 2), tuple(np.split(ends, 2))), shape=(len(keys), len(keys)))
    listing = csgraph.connected_components(links, directed=False)[1]
    order = np.lexsort((keys, -_sizes_of(keys, sizes), listing))
    leaders = keys[order][starts_of_runs(listing[order])]
    return pa.table({"product_key": keys, "listing_key": leaders[listing]})


def with_echoes(rows: pa.Table, listings: pa.Table) -> pa.Table:
    """Add `echo`: true on each showing of a review within its listing, after the first."""
    twins = _repeats(rows)
    product = rows["product_key"].to_numpy()[twins]
    listing = listing_keys(product, listings)
    review = mixed(rows["opinion_key"].to_numpy()[twins], listing)
    order = np.lexsort((rows["row_key"].to_numpy()[twins], product, product != listing, review))
    twins, product, first = twins[order], product[order], starts_of_runs(review[order])
    elsewhere = product != product[first][np.cumsum(first) - 1]
    echo = np.zeros(len(rows), bool)
    # On one product, like reviews by nobody in particular may well be by different people.
    echo[twins] = ~first & (elsewhere | (rows["reviewer_key"].to_numpy()[twins] != 0))
    return rows.append_column("echo", pa.array(echo))


def listing_keys(products: np.ndarray, listings: pa.Table) -> np.ndarray:
    places = pc.index_in(pa.array(products), listings["product_key"].combine_chunks())
    return pc.coalesce(listings["listing_key"].take(places), pa.array(products)).to_numpy()


def _repeats(rows: pa.Table) -> np.ndarray:
    return repeated(rows["opinion_key"].to_numpy())


def _worded(rows: pa.Table) -> np.ndarray:
    return mask(rows["text"].is_valid()) if "text" in rows.column_names else np.zeros(len(rows), bool)


def _sizes_of(products: np.ndarray, sizes: pa.Table) -> np.ndarray:
    wanted, places = np.unique(products, return_inverse=True)
    found = pc.index_in(sizes["product_key"], pa.array(wanted))
    counts = sizes["reviews"].filter(found.is_valid()).to_numpy()
    return np.bincount(found.drop_null().to_numpy(), counts, len(wanted))[places]


def _summed(pairs: pa.Table) -> pa.Table:
    ways = dict.fromkeys(("shared", "worded", "timed"), "sum")
    ways |= {"first": "min", "last": "max", "low": "min", "high": "max"}
    summed = pairs.group_by(["smaller", "larger"], use_threads=False).aggregate(list(ways.items()))
    columns = {name: summed[f"{name}_{way}"] for name, way in ways.items()}
    return pa.table({"smaller": summed["smaller"], "larger": summed["larger"]} | columns)
