"""How an account spreads its reviews and ratings over brands. Reviews with no brand are left out."""

from typing import NamedTuple

import numpy as np

from spamviz.dumps.dump import NO_DAY
from spamviz.engine.buckets import bucket
from spamviz.indicators.arithmetic import mean_by, owners, runs, share_of_highest, sum_by
from spamviz.indicators.distinct import distinct_values
from spamviz.indicators.indicator import indicator
from spamviz.study import Study, step


class Patronage(NamedTuple):
    """One account's reviews of one brand are `rows[bounds[c]:bounds[c + 1]]`."""

    rows: np.ndarray
    bounds: np.ndarray
    reviewer: np.ndarray


@step()
def brand_patronage(study: Study) -> Patronage:
    dump = study.dump.evidence
    brand, names = distinct_values(dump, "brand")
    rows = bucket(brand, len(names)).rows
    rows = rows[bucket(dump.reviewer[rows], dump.reviewer_count).rows]
    bounds = runs(dump.reviewer[rows], brand[rows])
    return Patronage(rows, bounds, dump.reviewer[rows[bounds[:-1]]])


@indicator(
    "BDS", "IBI", 2, "Spread over brands", "The entropy, in bits, of the account's reviews over brands.",
    needs=("brand",),
)  # fmt: skip
@step(brand_patronage)
def brand_deviation(study: Study) -> np.ndarray:
    patronage, count = study.get(brand_patronage), study.dump.reviewer_count
    reviews = np.diff(patronage.bounds)
    share = reviews / sum_by(patronage.reviewer, reviews, count)[patronage.reviewer]
    return sum_by(patronage.reviewer, share * np.log2(1 / share), count)


@indicator(
    "RDS", "IBI", 3, "Rating variance over brands",
    "The population variance of the account's mean rating for each brand.",
    needs=("brand", "rating"),
)  # fmt: skip
@step(brand_patronage)
def rating_deviation(study: Study) -> np.ndarray:
    patronage, dump = study.get(brand_patronage), study.dump.evidence
    means = mean_by(owners(patronage.bounds), dump.rating[patronage.rows], len(patronage.reviewer))
    reviewer, means = patronage.reviewer[means > 0], means[means > 0]  # ratings start at 1
    centre = mean_by(reviewer, means, dump.reviewer_count)
    return mean_by(reviewer, (means - centre[reviewer]) ** 2, dump.reviewer_count)


@indicator(
    "TPG", "IBI", 5, "Same-day runs on a brand",
    "Among the account's reviews of one brand on one day, its 5-star reviews where there are at least 3, and "
    "its 1- or 2-star reviews where there are at least 2. Each count is divided by the highest of any "
    "account, and the two are averaged.",
    needs=("brand", "rating", "date"),
)  # fmt: skip
@step(brand_patronage)
def targeting_product_groups(study: Study) -> np.ndarray:
    patronage, dump = study.get(brand_patronage), study.dump.evidence
    which, rating, day = owners(patronage.bounds), dump.rating[patronage.rows], dump.day[patronage.rows]
    sizes = np.diff(patronage.bounds)[which]

    def in_runs(rated: np.ndarray, at_least: int) -> np.ndarray:
        kept = rated & (day != NO_DAY) & (sizes >= at_least)
        keys = which[kept].astype(np.int64) << 32 | day[kept].astype(np.uint32)
        keys, counts = np.unique(keys, return_counts=True)
        counted = np.where(counts >= at_least, counts, 0)
        return share_of_highest(sum_by(patronage.reviewer[keys >> 32], counted, dump.reviewer_count))

    return (in_runs(rating >= 5, 3) + in_runs(rating <= 2, 2)) / 2
