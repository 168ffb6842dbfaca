"""How alike an account's repeated reviews of one product are."""

import numpy as np

from spamviz.indicators.arithmetic import owners, ratio, runs, share_of_highest, spans, sum_by
from spamviz.indicators.indicator import indicator
from spamviz.indicators.text.bags import count_words, mean_cosines
from spamviz.indicators.text.words import split_words
from spamviz.study import Study, step


@indicator(
    "TP", "IBI", 4, "Repeats on one product",
    "Over the products that the account reviewed n > 1 times: the sum of n × (1 − the mean difference "
    "between two of its ratings / 4), and the sum of n × the mean cosine between two of its texts. Each sum "
    "is divided by the highest of any account, and the two are averaged.",
    needs=("product", "rating", "text"),
)  # fmt: skip
@step()
def targeting_products(study: Study) -> np.ndarray:
    dump = study.dump.evidence
    rows = dump.by_reviewer.rows
    bounds = runs(dump.reviewer[rows], dump.product[rows])
    sizes = np.diff(bounds)
    firsts, sizes = bounds[:-1][sizes > 1], sizes[sizes > 1]
    reviewer, rows = dump.reviewer[rows[firsts]], rows[spans(firsts, sizes)]
    bounds, each = np.cumsum([0, *sizes]), np.arange(len(rows) + 1)

    bags = count_words(split_words(dump.reviews["text"].take(rows)), each, each[:-1])
    likenesses = _rating_likeness(dump.rating[rows], bounds), mean_cosines(bags, bounds, each[:-1])
    sums = [sum_by(reviewer, sizes * likeness, dump.reviewer_count) for likeness in likenesses]
    return (share_of_highest(sums[0]) + share_of_highest(sums[1])) / 2


def _rating_likeness(ratings: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """1 − the mean pairwise difference / 4 in each run, or 0 where it has no pair of ratings.

    In order, the k-th of n ratings is added by k pairs and subtracted by n − 1 − k.
    """
    rated = ~np.isnan(ratings)
    run, ratings = owners(bounds)[rated], ratings[rated].astype(np.float64)
    ratings = ratings[np.lexsort((ratings, run))]
    sizes = np.bincount(run, minlength=len(bounds) - 1)
    place = spans(np.zeros_like(sizes), sizes)
    differences = sum_by(run, ratings * (2 * place - sizes[run] + 1), len(sizes))
    pairs = sizes * (sizes - 1) / 2
    return ratio(pairs - differences / 4, pairs)
