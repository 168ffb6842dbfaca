"""How long an account's reviews are."""

import numpy as np

from spamviz.indicators.arithmetic import mean_by
from spamviz.indicators.indicator import indicator
from spamviz.indicators.linguistic.usage import review_words
from spamviz.study import Study, step


# The paper says "squared", but its values are near 4.
@indicator(
    "SAL", "LI", 10, "Review length", "The square root of the mean number of words in a review.",
    needs=("text",),
)  # fmt: skip
@step(review_words)
def length(study: Study) -> np.ndarray:
    dump = study.dump.evidence
    return np.sqrt(mean_by(dump.reviewer, study.get(review_words).lengths, dump.reviewer_count))
