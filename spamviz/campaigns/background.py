"""What is usual on the site: the small summary that every test of chance starts from."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from spamviz.campaigns.observations import MARKS, ONE_OFF
from spamviz.dumps.dump import NO_DAY
from spamviz.engine.columns import arrays, coded

MARK_SETS = 2**MARKS
RING_PRODUCTS = 3


@dataclass(frozen=True)
class Background:
    reviews: int
    active_accounts: float  # those with enough products to be in a ring
    mix: np.ndarray  # reviews by set of marks and by stars
    first_day: int
    before: np.ndarray  # dated reviews before each day since `first_day`

    @property
    def star_shares(self) -> np.ndarray:
        """Shares of one to five stars, never zero."""
        counts = self.mix.sum(axis=0)[1:] + 1.0
        return counts / counts.sum()

    @property
    def one_off_share(self) -> float:
        return float(self.mix[np.arange(MARK_SETS) & ONE_OFF > 0].sum() / max(self.reviews, 1))

    @property
    def tells_throwaways(self) -> bool:
        """Whether any mark sets some accounts apart. In a scrape of one product, all have one review."""
        by_marks = self.mix.sum(axis=1)
        shares = [by_marks[np.arange(MARK_SETS) >> bit & 1 > 0].sum() / self.reviews for bit in range(MARKS)]
        return shares[0] < 0.98 or any(0 < share < 0.98 for share in shares[2:])


def tally(rows: pa.Table) -> pa.Table:
    """Stage, over any partitions: reviews counted by day, marks and stars."""
    day, marks, stars, size, counts = arrays(rows, "day", "marks", "stars", "size", "counts")
    keys = (
        (day.astype(np.int64) - np.min(day, initial=0)) * (MARK_SETS * 6) + marks.astype(np.int64) * 6 + stars
    )
    codes, count = coded(keys)
    reviews = np.bincount(codes, minlength=count)
    example = np.zeros(count, np.int64)
    example[codes] = np.arange(len(codes))
    accounts = np.bincount(codes, (counts & (size >= RING_PRODUCTS)) / size, count).astype(float)
    used = reviews > 0
    cells = rows.select(["day", "marks", "stars"]).take(example[used])
    return cells.append_column("reviews", [reviews[used]]).append_column("accounts", [accounts[used]])


def background_of(tallies: pa.Table) -> Background:
    day, marks, stars, reviews, accounts = arrays(tallies, "day", "marks", "stars", "reviews", "accounts")
    mix = np.zeros((MARK_SETS, 6))
    np.add.at(mix, (marks, stars), reviews)
    dated = day != NO_DAY
    first_day = int(day[dated].min()) if dated.any() else 0

    before = np.append(0.0, np.bincount(day[dated] - first_day, reviews[dated], 1).cumsum())
    return Background(int(reviews.sum()), round(accounts.sum(), 3), mix, first_day, before)
