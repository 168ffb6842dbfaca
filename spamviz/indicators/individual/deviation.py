"""How far an account's ratings lie from the products' means."""

import numpy as np

from spamviz.dumps.dump import NO_DAY, Dump
from spamviz.indicators.arithmetic import mean_by, runs
from spamviz.indicators.indicator import indicator
from spamviz.study import Study, step


def _deviations(dump: Dump) -> np.ndarray:
    means = mean_by(dump.product, dump.rating, dump.product_count)
    return np.abs(dump.rating - means[dump.product]) / 4


@indicator(
    "GD_I", "IBI", 6, "Rates unlike others",
    "The mean of |rating − the product's mean rating| / 4.",
    needs=("product", "rating"),
)  # fmt: skip
@step()
def general_deviation(study: Study) -> np.ndarray:
    dump = study.dump.evidence
    return mean_by(dump.reviewer, _deviations(dump), dump.reviewer_count)


@indicator(
    "ED", "IBI", 7, "Early and off the mean",
    "The mean of |rating − the product's mean rating| / 4 × rank^−1.5, where the rank is 1 + the number of "
    "the product's reviews on earlier days.",
    needs=("product", "rating", "date"),
)  # fmt: skip
@step()
def early_deviation(study: Study) -> np.ndarray:
    dump = study.dump.evidence
    dated = np.flatnonzero(dump.day != NO_DAY)
    # A dump is sorted by product and date, so the earlier reviews are the rows before the day's first.
    days, products = runs(dump.product[dated], dump.day[dated]), runs(dump.product[dated])
    rank = 1.0 + np.repeat(days[:-1], np.diff(days)) - np.repeat(products[:-1], np.diff(products))
    weighted = _deviations(dump)[dated] / (rank * np.sqrt(rank))
    return mean_by(dump.reviewer[dated], weighted, dump.reviewer_count)
