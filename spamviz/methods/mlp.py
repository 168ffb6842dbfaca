"""A multi-layer perceptron with ReLU units, a baseline of SpamTracer (section 4.2)."""

from typing import Any

import numpy as np
lazy from sklearn.neural_network import MLPClassifier

from spamviz.methods.learner import learner, model_step


def _build(_rows: np.ndarray, _labels: np.ndarray) -> Any:
    return MLPClassifier(random_state=0)


METHOD = learner(
    "mlp",
    "Neural network",
    "A multi-layer perceptron (MLP) with 100 ReLU units on each account's indicators.",
    model_step("The neural network", _build, most=10_000),
)
