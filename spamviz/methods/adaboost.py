"""AdaBoost, a baseline of SpamTracer (section 4.2)."""

from typing import Any

import numpy as np
lazy from sklearn.ensemble import AdaBoostClassifier

from spamviz.methods.learner import learner, model_step


def _build(_rows: np.ndarray, _labels: np.ndarray) -> Any:
    class AdaBoost(AdaBoostClassifier):
        def fit(self, X: np.ndarray, y: np.ndarray) -> Any:
            # The library refuses to start if its first rule errs on exactly half, as on equal
            # classes that no indicator tells apart. A hair of weight breaks that tie.
            return super().fit(X, y, sample_weight=1 - 1e-9 * y)

    return AdaBoost(random_state=0)


METHOD = learner(
    "adaboost",
    "AdaBoost",
    "A weighted vote of 50 rules, each a cut through one indicator. Its scores stay near the middle.",
    model_step("AdaBoost", _build, most=20_000, keep_rare=False),
)
