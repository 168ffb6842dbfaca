"""When shops get fake reviews, beside when they get genuine ones (SpamTracer, Figure 6 a to d).

The study's labels say what is fake. They may stand for decisions or a method's flags.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy from scipy.special import bdtr

from spamviz.dumps.dump import NO_DAY, Dump, days_of
from spamviz.dumps.labels import BENIGN_BELOW, FAKE, FAKE_ABOVE, GENUINE, UNKNOWN
from spamviz.errors import InputError
from spamviz.parameters import Parameter
from spamviz.study import Study, step

MIN_SHOP_REVIEWS = Parameter(
    "min_shop_reviews", 2, "Minimum reviews of a shop", "Shops with fewer reviews are left out.",
    low=1, high=100,
)  # fmt: skip
CLASSES = {"fake": FAKE, "genuine": GENUINE}
YEAR_DAYS, PERIOD_DAYS = 365, 15
SETTLED_REVIEWS = 5  # the shops of Figure 6c have more than this


@dataclass(frozen=True, eq=False)
class Verdicts:
    """FAKE, GENUINE or UNKNOWN for each reviewer code, and for each row of the dump's evidence."""

    accounts: np.ndarray
    reviews: np.ndarray


@step(FAKE_ABOVE, BENIGN_BELOW, labels=True)
def verdicts(study: Study) -> Verdicts:
    """A review with no label of its own takes its account's, if the account was given one."""
    dump, labels = study.dump, study.labels
    if labels is None:
        raise InputError("The regularities need labels, decisions or flags to say which reviews are fake.")
    of_author = np.append(labels.reviewers, np.int8(UNKNOWN))[dump.reviewer]
    reviews = np.where(labels.reviews != UNKNOWN, labels.reviews, of_author)
    if dump.evidence is not dump:
        reviews = reviews[
            pc.index_in(dump.evidence.reviews["review_id"], dump.reviews["review_id"]).to_numpy()
        ]
    return Verdicts(labels.of_accounts(dump, study.value(FAKE_ABOVE), study.value(BENIGN_BELOW)), reviews)


@step(verdicts)
def calendar(study: Study) -> pd.DataFrame:
    """Figure 6 a and b: `fake` and `genuine` reviews by `year`, `month` and `weekday` (0 is Monday)."""
    dump, verdict = study.dump.evidence, study.get(verdicts).reviews
    dump.require("date", to="count reviews by month")
    known = (verdict != UNKNOWN) & (dump.day != NO_DAY)
    day = dump.day[known]
    first, last = (day.min(), day.max()) if len(day) else (0, -1)
    dates = pa.array(np.arange(first, last + 1, dtype=np.int32)).cast(pa.date32())
    columns = {"year": pc.year(dates), "month": pc.month(dates), "weekday": pc.day_of_week(dates)}
    for name, label in CLASSES.items():
        columns[name] = np.bincount(day[verdict[known] == label] - first, minlength=len(dates))
    return pa.table(columns).to_pandas().groupby(["year", "month", "weekday"], as_index=False).sum()


@dataclass(frozen=True, eq=False)
class ShopAges:
    periods: pd.DataFrame  # `from_day`, `days`, and the `fake` and `genuine` reviews in them
    shops: int
    undated: int  # how many of them have their first review as their opening


@step(verdicts)
def shop_ages(study: Study) -> ShopAges:
    """Figure 6c. Only the first year is counted: every shop has lived through all of it."""
    dump, verdict = study.dump.evidence, study.get(verdicts).reviews
    dump.require("date", to="tell a shop's age")
    opened, stated = _opening_days(dump)
    settled = (opened != NO_DAY) & (dump.day.max(initial=NO_DAY) - opened >= YEAR_DAYS)
    settled &= dump.by_product.sizes > SETTLED_REVIEWS
    age = dump.day - opened[dump.product]
    counted = settled[dump.product] & (dump.day != NO_DAY) & (age >= 0) & (age < YEAR_DAYS)

    edges = np.append(np.arange(0, YEAR_DAYS - PERIOD_DAYS + 1, PERIOD_DAYS), YEAR_DAYS)
    columns = {"from_day": edges[:-1], "days": np.diff(edges)}
    for name, label in CLASSES.items():
        daily = np.bincount(age[counted & (verdict == label)], minlength=YEAR_DAYS)
        columns[name] = np.add.reduceat(daily, edges[:-1])
    return ShopAges(pa.table(columns).to_pandas(), int(settled.sum()), int((settled & ~stated).sum()))


def _opening_days(dump: Dump) -> tuple[np.ndarray, np.ndarray]:
    """Each product's opening day or NO_DAY, and whether the dump states it."""
    reviewed = dump.by_product.sizes > 0
    first_rows = dump.by_product.rows[dump.by_product.starts[:-1][reviewed]]  # the earliest comes first
    first, stated = np.full((2, dump.product_count), NO_DAY, np.int64)
    first[reviewed] = dump.day[first_rows]
    if "opened" in dump.roles:
        stated[reviewed] = days_of(dump.per_review("opened").take(first_rows))
    return np.where(stated != NO_DAY, stated, first), stated != NO_DAY


@dataclass(frozen=True, eq=False)
class ShopCounts:
    """For each product code."""

    reviews: np.ndarray
    judged: np.ndarray
    fake: np.ndarray

    def by_share(self, min_reviews: int) -> pd.DataFrame:
        """Figure 6d: the `shops` in each tenth of fake share, after those with no fake review at all.

        `by_chance` is what the same fake reviews would give if they fell on shops at random.
        """
        kept = (self.reviews >= min_reviews) & (self.judged > 0)
        judged, fake = self.judged[kept], self.fake[kept]
        sizes, shops = np.unique(judged, return_counts=True)
        most_fake = sizes[:, None] * np.arange(11) // 10
        at_most = shops @ bdtr(most_fake, sizes[:, None], fake.sum() / max(judged.sum(), 1))
        columns = {
            "share": ["None", *(f"{low}–{low + 10}%" for low in range(0, 100, 10))],
            "shops": np.bincount(-(-10 * fake // judged), minlength=11),
            "by_chance": np.diff(at_most, prepend=0),
        }
        return pa.table(columns).to_pandas()


@step(verdicts)
def shop_counts(study: Study) -> ShopCounts:
    dump, verdict = study.dump.evidence, study.get(verdicts).reviews
    rows = (slice(None), verdict != UNKNOWN, verdict == FAKE)
    return ShopCounts(*(np.bincount(dump.product[which], minlength=dump.product_count) for which in rows))
