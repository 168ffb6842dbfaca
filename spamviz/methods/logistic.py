"""Logistic regression, the classifier behind Xu's Figure 4."""

from typing import Any

import numpy as np
lazy from sklearn.linear_model import LogisticRegression

from spamviz.methods.learner import learner, model_step


def _build(_rows: np.ndarray, _labels: np.ndarray) -> Any:
    return LogisticRegression(solver="newton-cholesky")


METHOD = learner(
    "logistic",
    "Logistic regression",
    "A weighted sum of each account's indicators.",
    model_step("Logistic regression", _build, most=50_000),
)
