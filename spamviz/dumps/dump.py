"""A clean review dump: immutable and columnar."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.report import Report
from spamviz.dumps.roles import PRODUCT_ROLES
from spamviz.engine.buckets import Buckets, bucket
from spamviz.errors import MissingRoleError

ANONYMOUS = -1
NO_DAY = np.iinfo(np.int32).min
MS_PER_DAY = 86_400_000


@dataclass(frozen=True, eq=False, repr=False)
class Dump:
    """Reviews, with a table of their reviewers and one of their products.

    A code is a row number in `reviewers` or `products`. Codes follow a hash of the id, and reviews
    are sorted by product, date, reviewer and content, so neither the order of a file's rows nor
    the order of its ids reaches a result.

    `reviews` always has `reviewer` and `product` (int32 codes), `rating` (float32 on 1 to 5),
    `date` (timestamp[ms], UTC), `review_id` (unique text) and `echo` (true on the repeats of one
    review under a listing's other variants). Missing values are null. It has the other review roles
    where the dump does, a product role whose value varies within a product, and columns with no role.

    `products` has `product` (the id), `listing` (the code of the product that stands for all its
    variants) and the product roles. `reviewers` has `reviewer` (the id) and the reviewer roles.
    Both keep a side file's columns that have no role, as text. `reviewers` has `label` where a side
    file labels accounts.
    """

    reviews: pa.Table
    reviewers: pa.Table
    products: pa.Table
    roles: frozenset[str]
    fingerprint: str  # equal for equal content
    names_only: bool = False  # accounts are known by display name, so one may be several people
    generated: bool = False  # made by the simulator, and to be marked so wherever it shows
    report: Report | None = None

    def __len__(self) -> int:
        return self.reviews.num_rows

    def __repr__(self) -> str:
        sizes = f"{len(self):,} reviews, {self.reviewer_count:,} reviewers, {self.product_count:,} products"
        return f"<Dump of {sizes}>"

    @property
    def reviewer_count(self) -> int:
        return self.reviewers.num_rows

    @property
    def product_count(self) -> int:
        return self.products.num_rows

    def lacks(self, *roles: str) -> str | None:
        """A plain reason if any of these roles is missing, such as "the dump has no date column"."""
        missing = [role for role in roles if role not in self.roles]
        return f"the dump has no {' or '.join(missing)} column" if missing else None

    def require(self, *roles: str, to: str) -> None:
        if reason := self.lacks(*roles):
            raise MissingRoleError(f"Can't {to}: {reason}. If it has one, name it with --column ROLE=NAME.")

    @cached_property
    def reviewer(self) -> np.ndarray:
        """Each review's reviewer code, or ANONYMOUS."""
        return self.reviews["reviewer"].to_numpy()

    @cached_property
    def product(self) -> np.ndarray:
        return self.reviews["product"].to_numpy()

    @cached_property
    def rating(self) -> np.ndarray:
        """Each review's rating, or NaN."""
        return self.reviews["rating"].to_numpy()

    @cached_property
    def day(self) -> np.ndarray:
        """Each review's calendar day since 1970, or NO_DAY."""
        return days_of(self.reviews["date"])

    @cached_property
    def reviewer_ids(self) -> pa.Array:
        return self.reviewers["reviewer"].combine_chunks()

    @cached_property
    def product_ids(self) -> pa.Array:
        return self.products["product"].combine_chunks()

    @cached_property
    def by_reviewer(self) -> Buckets:
        return bucket(self.reviewer, self.reviewer_count)

    @cached_property
    def by_product(self) -> Buckets:
        return bucket(self.product, self.product_count)

    def per_review(self, role: str) -> pa.ChunkedArray:
        """A role's value for each review, whichever table holds it."""
        if role in self.reviews.column_names:
            return self.reviews[role]
        if role in PRODUCT_ROLES:
            return self.products[role].take(self.product)
        return self.reviewers[role].take(pa.array(self.reviewer, mask=self.reviewer == ANONYMOUS))

    @property
    def evidence(self) -> Dump:
        """The dump as evidence: a review counts once, under its listing. Codes stay the same."""
        return self._without_echoes or self

    @cached_property
    def _without_echoes(self) -> Dump | None:
        listing = self.products["listing"].to_numpy()
        if not pc.any(self.reviews["echo"]).as_py() and (listing == np.arange(len(listing))).all():
            return None
        rows = np.flatnonzero(~self.reviews["echo"].to_numpy())
        product = listing[self.product]
        if (moved := product[rows] != self.product[rows]).any():
            # Only the listings that gain rows from their variants need sorting within.
            gains = np.bincount(product[rows[moved]], minlength=len(listing)) > 0
            rows = rows[np.argsort(product[rows], kind="stable")]
            mixed = np.flatnonzero(gains[product[rows]])
            keys = pa.table({"product": product, "date": self.reviews["date"], "reviewer": self.reviewer})
            order = [(name, "ascending") for name in keys.column_names]
            rows[mixed] = rows[mixed][pc.sort_indices(keys.take(rows[mixed]), order)]
        reviews = self.reviews.set_column(
            self.reviews.column_names.index("product"), "product", pa.array(product)
        )
        own_listing = pa.array(np.arange(len(listing), dtype=np.int32))
        return replace(
            self,
            reviews=reviews.take(rows),
            products=self.products.set_column(
                self.products.column_names.index("listing"), "listing", own_listing
            ),
            fingerprint=self.fingerprint + "-evidence",
        )


def days_of(dates: pa.ChunkedArray) -> np.ndarray:
    """Calendar days since 1970, or NO_DAY."""
    milliseconds = pc.fill_null(dates.cast(pa.int64()), int(NO_DAY) * MS_PER_DAY)
    return (milliseconds.to_numpy() // MS_PER_DAY).astype(np.int32)
