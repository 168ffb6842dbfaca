"""How much an account writes."""

import numpy as np

from spamviz.indicators.indicator import indicator
from spamviz.study import Study, step


@indicator("RC", "IBI", 1, "Reviews written", "The number of the account's reviews.")
@step()
def review_count(study: Study) -> np.ndarray:
    return study.dump.evidence.by_reviewer.sizes.astype(np.float64)
