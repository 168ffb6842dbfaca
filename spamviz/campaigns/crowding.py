"""How far the uses of one text crowd into a few days or a few products."""

import math

import numpy as np
import pyarrow as pa

from spamviz.campaigns.background import Background
from spamviz.campaigns.chance import binomial_surprise, poisson_surprise
from spamviz.campaigns.links import LONGEST_DAYS
from spamviz.dumps.dump import NO_DAY
from spamviz.engine.columns import arrays, coded, frozen, run_starts
from spamviz.engine.kernels import kernel

# How often two honest reviews of one product at one time are taken to share a text, at the least.
_SAME_PRODUCT_TWINS = 1e-3


def weigh_uses(uses: pa.Table, background: Background) -> tuple[pa.Table, np.ndarray, np.ndarray, np.ndarray]:
    """Each account's first use of a text, where each text's uses start, its surprise, and their innocence."""
    finding, reviewer, named, day, product = arrays(uses, "finding", "reviewer", "named", "day", "product")
    # Anonymous uses on one day may be one review shown twice.
    author = np.where(named, reviewer, -1 - (day.astype(np.int64) - NO_DAY))
    order = np.lexsort((uses["row"].to_numpy(), product, day, finding))
    _, first = np.unique(finding[order].astype(np.int64) << 32 | coded(author[order])[0], return_index=True)
    uses = uses.take(order[np.sort(first)])
    finding, day, product, nearby, size = arrays(uses, "finding", "day", "product", "nearby", "product_size")
    starts = run_starts(finding)
    offset = frozen(np.where(day == NO_DAY, -1, day.astype(np.int64) - background.first_day))
    site = background.before, background.reviews
    return uses, starts, *_crowding(starts, offset, *coded(product), nearby, size, *site)


@kernel
def _crowding(
    starts: np.ndarray,
    day: np.ndarray,
    product: np.ndarray,
    product_count: int,
    nearby: np.ndarray,
    product_size: np.ndarray,
    before: np.ndarray,
    reviews: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The surprise of a text's repeats on each product, plus that of its products' sharing one span of days.

    In time each product weighs one, however many uses it has, so that a launch doesn't count twice.
    """
    surprise, innocence = np.zeros(len(starts) - 1), np.ones(len(day))
    repeats, crowd = np.zeros(product_count, np.int32), np.zeros(product_count)
    weight_before = np.zeros(len(day) + 1)
    for text in range(len(surprise)):
        start, end = starts[text], starts[text + 1]
        for use in range(start, end):
            repeats[product[use]] += 1
            crowd[product[use]] = max(crowd[product[use]], nearby[use])
        weight_before[start] = 0.0
        for use in range(start, end):
            weight_before[use + 1] = weight_before[use] + 1 / repeats[product[use]]
        products = round(weight_before[end]) + 0.0

        in_time, first, last, by_chance = 0.0, 0, -1, 1.0
        for low in range(start, end):
            high = low + 1
            while day[low] >= 0 and high < end and day[high] - day[low] <= LONGEST_DAYS:
                inside = min(round(weight_before[high + 1] - weight_before[low], 6), products)
                share = (before[day[high] + 1] - before[day[low]]) / before[-1]
                if inside > 1 and share < 1:
                    own = binomial_surprise(inside - 1, products - 1, share) - math.log(products * inside)
                    if own > in_time:
                        in_time, first, last = own, day[low], day[high]
                        by_chance = (
                            (end - start - (high - low) - 0.5) * share / (1 - share) / (high - low + 1)
                        )
                high += 1 + (high - low) // 32

        surprise[text] = in_time
        for use in range(start, end):
            if in_time > 3 and first <= day[use] <= last:
                innocence[use] = by_chance
            seen = repeats[product[use]]
            as_elsewhere = (
                product_size[use] * (end - start - seen + 0.5) / max(reviews - product_size[use], 1)
            )
            expected = max(crowd[product[use]] * _SAME_PRODUCT_TWINS, as_elsewhere)
            own = poisson_surprise(seen - 1.0, expected) - math.log(products) - 2
            if own > 0:
                innocence[use] = min(innocence[use], as_elsewhere / seen)
                surprise[text] += own / seen
        for use in range(start, end):
            repeats[product[use]], crowd[product[use]] = 0, 0.0
    return surprise, innocence
