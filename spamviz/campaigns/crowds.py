"""Each review among the others of its product."""

import numpy as np
import pyarrow as pa

from spamviz.campaigns.background import Background
from spamviz.campaigns.observations import ONE_OFF, by_product_and_day, lean_of
from spamviz.engine.columns import arrays, frozen, run_starts, with_columns
from spamviz.engine.kernels import kernel

NEARBY_DAYS = 60
CROWD_COLUMNS = ("product_size", "nearby", "like_one_offs", "nearby_one_offs", "deviation", "earliness")


def describe_crowds(rows: pa.Table, background: Background) -> pa.Table:
    """Stage, by product: add CROWD_COLUMNS.

    They are the product's reviews, those within NEARBY_DAYS, the share of one-off accounts among the
    other reviews with this lean (ever, and nearby), the distance in stars from the established
    accounts' mean, and the share of the product's reviews on later days.
    """
    rows = by_product_and_day(rows)
    product, day, stars, marks = arrays(rows, "product", "day", "stars", "marks")
    mean = float(background.star_shares @ np.arange(1, 6))
    lean, one_off = frozen(lean_of(stars) + 1), frozen(marks & ONE_OFF)
    described = _crowds(run_starts(product), day, stars, lean, one_off, background.one_off_share, mean)
    return with_columns(rows, **dict(zip(CROWD_COLUMNS, described, strict=True)))


@kernel
def _crowds(
    starts: np.ndarray,
    day: np.ndarray,
    stars: np.ndarray,
    lean: np.ndarray,
    one_off: np.ndarray,
    usual: float,
    site_mean: float,
) -> np.ndarray:
    described = np.zeros((6, len(day)), np.float32)
    ever, near = np.zeros((3, 2)), np.zeros((3, 2))
    for product in range(len(starts) - 1):
        start, end = starts[product], starts[product + 1]
        ever[:], near[:] = 0, 0
        total, established = 3 * site_mean, 3.0
        for review in range(start, end):
            ever[lean[review], one_off[review]] += 1
            if stars[review] and not one_off[review]:
                total, established = total + stars[review], established + 1
        low = high = later = start
        for review in range(start, end):
            while high < end and day[high] - NEARBY_DAYS <= day[review]:
                near[lean[high], one_off[high]] += 1
                high += 1
            while day[low] + NEARBY_DAYS < day[review]:
                near[lean[low], one_off[low]] -= 1
                low += 1
            while later < end and day[later] <= day[review]:
                later += 1
            side, own = lean[review], one_off[review]
            described[0, review], described[1, review] = end - start, high - low
            described[2, review] = (ever[side, 1] - own + 10 * usual) / (ever[side, 0] + ever[side, 1] + 9)
            described[3, review] = (near[side, 1] - own + 3 * usual) / (near[side, 0] + near[side, 1] + 2)
            if stars[review]:
                mean = (total - stars[review] * (1.0 - own)) / (established - (1.0 - own))
                described[4, review] = abs(stars[review] - mean)
            described[5, review] = (end - later) / (end - start)
    return described
