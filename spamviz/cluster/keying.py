"""Clean partitions as a keyed dump, with rows, products and accounts in the order that `load` gives.

Partitions hold ranges of hashes, so a number is a partition's start plus a place within it. Only narrow
columns travel to the products' partitions, however many reviews one product has.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.cluster.cleaning import AUTHOR, ROW
from spamviz.cluster.sides import Side, joined_review_side, joined_side
from spamviz.dumps.assembly import Account, content_of, filled_in
from spamviz.dumps.dump import ANONYMOUS
from spamviz.dumps.hashing import hash_text
from spamviz.dumps.indexing import coded, owners_value, review_order
from spamviz.dumps.keyed import Keyed, owner_role
from spamviz.dumps.roles import PRODUCT_ROLES, REVIEWER_ROLES
from spamviz.dumps.variants import listing_keys
from spamviz.engine.columns import with_columns
from spamviz.engine.partitioned import Each, PartitionedEngine, Parts
from spamviz.errors import InputError

MOST_REVIEWS = 2**31 - 1
_HASHES = ["reviewer_key", "product_key", "opinion_key", "row_key"]
_LISTING, _OWNER, _PRODUCT_ID = " listing", " owner", " product"
_PLACES_SAMPLED = 64


class _Counts(NamedTuple):
    reviews: int
    reviewers: int
    anonymous: int
    content: int


class _Products(NamedTuple):
    reviews: int
    products: int
    varying: set[str]
    leaders: pa.Table  # `product_key` and `product` of those that stand for a listing
    marks: np.ndarray  # the products of some evenly spaced reviews


@dataclass(frozen=True)
class Numbered:
    keyed: Keyed
    reviews: int
    fingerprint: str
    names_only: bool
    generated: bool


def numbered(
    engine: PartitionedEngine,
    rows: Parts,
    columns: Sequence[str],
    listings: pa.Table,
    sides: Sequence[Side],
    account: Account,
) -> Numbered:
    reviews, reviewers, places, counted = engine.run(_by_accounts, rows)
    counts = engine.collect(counted)
    if (total := sum(one.reviews for one in counts)) > MOST_REVIEWS:
        raise InputError(f"The dump has more than the limit of {MOST_REVIEWS:,} reviews. Score it in parts.")
    places, products, summed = engine.run(_by_products, places, by="product_key", listings=listings)
    facts = engine.collect(summed)
    varying = [name for name in columns if any(name in one.varying for one in facts)]
    places = engine.run(_narrowed, places, varying=varying)

    row_starts = _starts([one.reviews for one in facts])
    product_starts = _starts([one.products for one in facts])
    contents: list[Parts | None] = [None] * len(sides)
    for number, side in enumerate(sides):
        if side.role == "product":
            places, products, contents[number] = joined_side(engine, side, places, products, product_starts)
    leaders = pa.concat_tables(
        with_columns(one.leaders, product=one.leaders["product"].to_numpy() + start)
        for one, start in zip(facts, product_starts, strict=True)
    )
    numbers = {"first_row": Each(row_starts), "first_product": Each(product_starts)}
    places, products = engine.run(
        _number, places, products, by="product_key", listings=listings, leaders=leaders, **numbers
    )
    reviews = engine.run(_placed, reviews, places, by=AUTHOR, columns=columns)
    for number, side in enumerate(sides):
        if side.role == "reviewer":
            starts = _starts([one.reviewers for one in counts])
            reviews, reviewers, contents[number] = joined_side(engine, side, reviews, reviewers, starts)
        elif side.role == "review_id":
            reviews, contents[number] = joined_review_side(engine, side, reviews)

    sums = [[one.content for one in counts], *(engine.collect(content) for content in contents if content)]
    account.content += [sum(some) % 2**64 for some in sums]
    filled = [engine.run(filled_in, table) for table in (reviews, reviewers, products)]
    names = set().union(*(some for one in filled for some in engine.collect(one)))
    roles, fingerprint, names_only, generated = account.traits(names, any(one.reviewers for one in counts))

    starts = _starts([one.reviewers + one.anonymous for one in counts])
    reviews, reviewers = engine.run(_keyed, reviews, reviewers, by=AUTHOR, roles=roles, start=Each(starts))
    bound_keys(engine, np.array(starts[1:]), _even_products(facts, product_starts, engine.count))
    products = engine.arranged(products, "product")
    return Numbered(
        Keyed(reviews, reviewers, products, roles, engine), total, fingerprint, names_only, generated
    )


def bound_keys(engine: PartitionedEngine, reviewers: np.ndarray, products: np.ndarray) -> None:
    """Partition these keys by range from now on, under both names that stages have for them."""
    for name, bounds in (("reviewer", reviewers), ("product", products)):
        engine.bounds[name] = engine.bounds[f"{name}_key"] = bounds.astype(np.int32)


def _starts(counts: Sequence[int]) -> list[int]:
    return np.cumsum([0, *counts[:-1]]).tolist()


def _even_products(facts: Sequence[_Products], starts: Sequence[int], count: int) -> np.ndarray:
    """Bounds that share out reviews and not products, so that a viral one has few others beside it."""
    marks = np.concatenate([one.marks + start for one, start in zip(facts, starts, strict=True)])
    weights = np.concatenate([np.full(len(one.marks), one.reviews / max(len(one.marks), 1)) for one in facts])
    return marks[np.searchsorted(weights.cumsum(), np.arange(1, count) * weights.sum() / count)]


def _in_review_order(rows: pa.Table) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """The rows sorted, with their reviewer and product codes within the partition."""
    reviewer, product = (coded(rows[key].to_numpy()) for key in ("reviewer_key", "product_key"))
    order = review_order(rows, reviewer, product)
    return rows.take(order), reviewer.codes[order], product.codes[order]


def _owners(rows: pa.Table, codes: np.ndarray, names: Sequence[str]) -> tuple[pa.Table, set[str]]:
    """A row for each code, with these columns and its roles; and the roles that vary within a code."""
    count = int(codes.max(initial=ANONYMOUS)) + 1
    example = np.zeros(count, np.int64)
    example[codes[codes != ANONYMOUS]] = np.flatnonzero(codes != ANONYMOUS)
    roles = PRODUCT_ROLES if "product" in names else REVIEWER_ROLES
    values = {
        role: owners_value(rows[role].combine_chunks(), codes, count)
        for role in roles
        if role in rows.column_names
    }
    owners = with_columns(rows.select(names).take(example), **{role: one[0] for role, one in values.items()})
    return owners, {role for role, (_, varies) in values.items() if varies}


def _by_accounts(rows: pa.Table) -> tuple[pa.Table, pa.Table, pa.Table, _Counts]:
    """Stage, by author: the reviews in order, their reviewers, and what the products' partitions need."""
    rows, reviewer, _ = _in_review_order(rows)
    reviewers, _ = _owners(rows, reviewer, ["reviewer", AUTHOR])
    of_products = [name for name in rows.column_names if name in PRODUCT_ROLES]
    places = rows.select([AUTHOR, *_HASHES, "date", "product", *of_products])
    gone = {*_HASHES, *of_products, *REVIEWER_ROLES} & set(rows.column_names)
    counts = _Counts(len(rows), len(reviewers), int(np.sum(reviewer == ANONYMOUS)), content_of(rows))
    return with_columns(rows.drop_columns(gone), reviewer=reviewer), reviewers, places, counts


def _by_products(places: pa.Table, listings: pa.Table) -> tuple[pa.Table, pa.Table, _Products]:
    places, _, product = _in_review_order(places)
    products, varying = _owners(places, product, ["product", "product_key"])
    leading = np.flatnonzero(np.isin(products["product_key"].to_numpy(), listings["listing_key"].to_numpy()))
    leaders = pa.table({"product_key": products["product_key"].take(leading), "product": leading})
    marks = product[:: max(1, len(product) // _PLACES_SAMPLED)].copy()
    return (
        with_columns(places, product=product),
        products,
        _Products(len(places), len(products), varying, leaders, marks),
    )


def _narrowed(places: pa.Table, varying: Sequence[str]) -> pa.Table:
    """A product's role stays with the reviews only if it varies within some product."""
    return places.select([AUTHOR, "product_key", "product", *varying])


def _number(
    places: pa.Table,
    products: pa.Table,
    listings: pa.Table,
    leaders: pa.Table,
    first_row: int,
    first_product: int,
) -> tuple[pa.Table, pa.Table]:
    codes = np.arange(first_product, first_product + len(products), dtype=np.int32)
    leader = pc.index_in(
        pa.array(listing_keys(products["product_key"].to_numpy(), listings)),
        leaders["product_key"].combine_chunks(),
    )
    listing = pc.coalesce(leaders["product"].take(leader).cast(pa.int32()), pa.array(codes)).to_numpy()
    role = owner_role(products)
    owners = _keys_of(products[role]) if role else np.full(len(products), -1)
    product = places["product"].to_numpy()
    numbers = {
        ROW: np.arange(first_row, first_row + len(places), dtype=np.int32),
        "product": codes[product], _LISTING: listing[product], _OWNER: owners[product],
    }  # fmt: skip
    products = with_columns(
        products.drop_columns("product_key"), product=codes, product_id=products["product"]
    )
    return with_columns(places.drop_columns("product_key"), **numbers), products


def _keys_of(names: pa.ChunkedArray) -> np.ndarray:
    """A key for each name, or -1 for none."""
    hashes = hash_text(names)
    return np.where(hashes == 0, -1, (hashes >> np.uint64(2)).astype(np.int64))


def _placed(reviews: pa.Table, places: pa.Table, columns: Sequence[str]) -> pa.Table:
    """Stage, by author. The reviews are in the dump's order, and their places arrive in it."""
    added = dict(zip(places.column_names, places.columns, strict=True))
    reviews = with_columns(reviews, **added, **{_PRODUCT_ID: reviews["product"]})
    leading = [name for name in columns if name in reviews.column_names]
    return reviews.select([*leading, *(name for name in reviews.column_names if name not in leading)])


def _keyed(
    reviews: pa.Table, reviewers: pa.Table, roles: Collection[str], start: int
) -> tuple[pa.Table, pa.Table]:
    """Stage, by author: the columns of `dumps.keyed.Keyed`."""
    code, row = reviews["reviewer"].to_numpy(), reviews[ROW].to_numpy()
    named = code != ANONYMOUS
    author = pa.array(code, mask=~named)
    keys = {
        "row": row,
        "reviewer": start + np.where(named, code, len(reviewers) - 1 + (~named).cumsum(dtype=np.int32)),
        "named": named,
        "listing": reviews[_LISTING],
        "owner": reviews[_OWNER],
        "reviewer_id": reviewers["reviewer"].take(author),
        "product_id": reviews[_PRODUCT_ID],
    }
    if "joined" in roles:
        keys["joined"] = reviewers["joined"].take(author)
    if "device" in roles:
        devices = _keys_of(reviews["device"])
        keys |= {"device": np.where(devices < 0, row, devices), "device_id": reviews["device"]}
    gone = {AUTHOR, ROW, _LISTING, _OWNER, _PRODUCT_ID, "label"} & set(reviews.column_names)
    reviews = with_columns(reviews.drop_columns(gone), **keys)
    codes = np.arange(start, start + len(reviewers), dtype=np.int32)
    return reviews, with_columns(
        reviewers.drop_columns(AUTHOR), reviewer=codes, reviewer_id=reviewers["reviewer"]
    )
