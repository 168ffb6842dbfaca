"""Gaussian naive Bayes, a baseline of SpamTracer (section 4.2)."""

from typing import Any

import numpy as np
lazy from sklearn.naive_bayes import GaussianNB

from spamviz.methods.learner import learner, model_step


def _build(_rows: np.ndarray, _labels: np.ndarray) -> Any:
    class NaiveBayes(GaussianNB):
        def fit(self, X: np.ndarray, y: np.ndarray) -> Any:
            super().fit(X.astype(float), y)
            np.maximum(self.var_, self.var_smoothing, out=self.var_)  # all 0 if no column varies
            return self

    return NaiveBayes()


METHOD = learner(
    "naive-bayes",
    "Naive Bayes",
    "Treats each indicator as a separate bell curve in each class. Its scores tend to the extremes.",
    model_step("Naive Bayes", _build, most=50_000),
)
