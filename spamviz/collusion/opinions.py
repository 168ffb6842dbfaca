"""What each account thinks of each product: its mean rating and its first day there."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spamviz.dumps.dump import NO_DAY, Dump
from spamviz.engine.buckets import Buckets, bucket
from spamviz.engine.kernels import kernel
from spamviz.study import Study, step


@dataclass(frozen=True, eq=False)
class Opinions:
    """One row for each named account and product, in order of product, then day, with the undated last."""

    reviewer: np.ndarray
    product: np.ndarray
    review: np.ndarray  # the row of the account's first review of the product, in `dump.evidence`
    of_review: np.ndarray  # for each row of `dump.evidence`, its row here, or -1 if it is anonymous
    rating: np.ndarray  # NaN if none of the reviews has one
    day: np.ndarray  # NO_DAY if none of the reviews has one
    reviewer_count: int
    product_count: int

    def __len__(self) -> int:
        return len(self.reviewer)

    @cached_property
    def product_starts(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(np.bincount(self.product, minlength=self.product_count))])

    @cached_property
    def by_reviewer(self) -> Buckets:
        """Each account's rows, in order of product."""
        return bucket(self.reviewer, self.reviewer_count)

    def find(self, reviewers: np.ndarray, products: np.ndarray) -> np.ndarray:
        """The row for each reviewer and the product beside it, or -1 where they never met."""
        return _find(
            *self.by_reviewer, self.product, np.array(reviewers, np.int32), np.array(products, np.int32)
        )


@step()
def opinions(study: Study) -> Opinions:
    # The same rows as `study.dump.evidence`, which takes longer to copy the text than this step takes.
    numbers = study.dump.reviews.select(["reviewer", "product", "rating", "date", "echo"])
    dump = replace(study.dump, reviews=numbers).evidence
    reviewer, product, rating, day = _columns(dump)
    merged = _merge_repeats(reviewer, product, rating, day, dump.reviewer_count)
    return Opinions(*merged, dump.reviewer_count, dump.product_count)


def dates_of(days: np.ndarray) -> np.ndarray:
    return np.where(days == NO_DAY, np.datetime64("NaT", "D"), days.astype("datetime64[D]"))


def _columns(dump: Dump) -> list[np.ndarray]:
    columns = [column.view() for column in (dump.reviewer, dump.product, dump.rating, dump.day)]
    for column in columns:
        column.flags.writeable = False  # one compiled version serves Arrow's memory and NumPy's
    return columns


@kernel
def _merge_repeats(
    reviewer: np.ndarray, product: np.ndarray, rating: np.ndarray, day: np.ndarray, reviewer_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Reviews come in order of product and date, so an account's first on a product is its earliest."""
    reviews = len(reviewer)
    reviewers, products = np.empty(reviews, np.int32), np.empty(reviews, np.int32)
    first_review, of_review = np.empty(reviews, np.int32), np.empty(reviews, np.int32)
    days, stars, rated = np.empty(reviews, np.int32), np.zeros(reviews), np.zeros(reviews, np.int32)
    latest = np.full(reviewer_count, -1, np.int32)
    count = product_start = 0
    for review in range(reviews):
        if review and product[review] != product[review - 1]:
            product_start = count
        account = reviewer[review]
        if account < 0:
            of_review[review] = -1
            continue
        row = latest[account]
        if row < product_start:
            row = latest[account] = count
            reviewers[row], products[row], days[row] = account, product[review], day[review]
            first_review[row] = review
            count += 1
        of_review[review] = row
        if not np.isnan(rating[review]):
            stars[row] += rating[review]
            rated[row] += 1
    for row in range(count):
        stars[row] /= rated[row]
    return reviewers[:count], products[:count], first_review[:count], of_review, stars[:count], days[:count]


@kernel
def _find(
    starts: np.ndarray, rows: np.ndarray, product: np.ndarray, reviewers: np.ndarray, products: np.ndarray
) -> np.ndarray:
    found = np.empty(len(reviewers), np.int32)
    for asked in range(len(reviewers)):
        low, end = starts[reviewers[asked]], starts[reviewers[asked] + 1]
        high = end
        while low < high:
            middle = (low + high) >> 1
            if product[rows[middle]] < products[asked]:
                low = middle + 1
            else:
                high = middle
        found[asked] = rows[low] if low < end and product[rows[low]] == products[asked] else -1
    return found
