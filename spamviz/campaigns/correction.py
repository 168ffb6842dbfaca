"""The model that corrects the label-free score.

It is a ridge regression on top of that score, so its penalty holds the ranking where it was until
the labels say otherwise. With hundreds of sampled labels, boosted trees join it. The first column
of the inputs is the label-free log-odds.
"""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import expit
lazy from scipy.optimize import minimize
lazy from sklearn.ensemble import HistGradientBoostingClassifier
lazy from threadpoolctl import ThreadpoolController

from spamviz import progress
from spamviz.engine.kernels import together

FOLDS = 5
_TREES_FROM = 600
_PENALTIES = (1500.0, 150.0, 30.0, 6.0)
_WORTH_LOOSENING = 2.0  # held-out log-likelihood


@dataclass(frozen=True)
class Correction:
    centre: np.ndarray
    weights: np.ndarray
    intercept: float = 0.0
    probability: bool = False
    trees: Any = None
    calibration: tuple[float, float] = (1.0, 0.0)

    def log_odds(self, inputs: np.ndarray) -> np.ndarray:
        odds = _start(inputs, self.probability) + np.einsum("af,f->a", inputs - self.centre, self.weights)
        odds += self.intercept
        if self.trees is not None:
            with _one_thread():
                odds = (odds + self.trees.decision_function(inputs)) / 2
        slope, shift = self.calibration
        return slope * odds + shift


def fit_models(
    inputs: np.ndarray,
    label: np.ndarray,
    fold: np.ndarray,
    centre: np.ndarray,
    scale: np.ndarray,
    sampled: np.ndarray | None,
) -> list[Correction]:
    """A model without each fold, for that fold's labelled accounts, and one on all for everybody else.

    `sampled` marks the labels that are a fair sample. Without any, labels say nothing of how common
    fakes are, so only the ranking is corrected, and the less the fewer there are of the rarer class.
    """

    def linear(penalty: float, left_out: int) -> Correction:
        kept = fold != left_out
        if len(np.unique(label[kept])) < 2:
            return Correction(centre, np.zeros(len(centre)))
        start = _start(inputs[kept], sampled is not None)
        weights, intercept = _ridge((inputs[kept] - centre) / scale, start, label[kept], penalty)
        return Correction(centre, weights / scale, 0.0 if sampled is None else intercept, sampled is not None)

    def held_out(models: list[Correction]) -> np.ndarray:
        odds = np.zeros(len(label))
        for number in np.unique(fold):
            odds[fold == number] = models[number].log_odds(inputs[fold == number])
        return odds

    def for_each_fold(fit: Any) -> list[Any]:
        progress.report("Learning from labels")
        return together(*(partial(fit, number) for number in range(FOLDS + 1)))

    with _one_thread():
        if sampled is None:
            return for_each_fold(partial(linear, 10 + 2000 / np.bincount(label).min()))
        tried = [for_each_fold(partial(linear, penalty)) for penalty in _PENALTIES]
        losses = [
            _loss(held_out(models), label) + _WORTH_LOOSENING * step for step, models in enumerate(tried)
        ]
        models = tried[np.argmin(losses)]
        if len(label) >= _TREES_FROM:
            trees = for_each_fold(lambda number: _trees(inputs[fold != number], label[fold != number]))
            models = [replace(model, trees=own) for model, own in zip(models, trees, strict=True)]
        odds = held_out(models)[sampled]
        (change,), shift = _ridge(odds[:, None], odds, label[sampled], 30.0)
    return [replace(model, calibration=(1 + change, shift)) for model in models]


def _start(inputs: np.ndarray, probability: bool) -> np.ndarray:
    """The label-free score ranks, but its extremes are surer than a probability may start from."""
    return 4.5 * np.tanh((inputs[:, 0] + 2) / 4.5) - 2 if probability else inputs[:, 0]


def _loss(odds: np.ndarray, label: np.ndarray) -> float:
    return float(np.logaddexp(0, odds).sum() - odds @ label)


def _ridge(
    inputs: np.ndarray, offset: np.ndarray, label: np.ndarray, penalty: float
) -> tuple[np.ndarray, float]:
    """Logistic regression on top of `offset`, which scikit-learn's has no place for."""
    penalties = np.append(np.full(inputs.shape[1], penalty), 0.01)
    inputs = np.column_stack([inputs, np.ones(len(inputs))])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + inputs @ weights
        return _loss(odds, label) + penalties @ weights**2 / 2, (
            expit(odds) - label
        ) @ inputs + penalties * weights

    def curvature(weights: np.ndarray) -> np.ndarray:
        chance = expit(offset + inputs @ weights)
        return (inputs.T * (chance * (1 - chance))) @ inputs + np.diag(penalties)

    weights = minimize(loss, np.zeros(len(penalties)), jac=True, hess=curvature, method="trust-exact").x
    return weights[:-1], float(weights[-1])


def _trees(inputs: np.ndarray, label: np.ndarray) -> Any:
    if len(np.unique(label)) < 2:
        return None
    trees = HistGradientBoostingClassifier(
        max_iter=80, learning_rate=0.08, max_leaf_nodes=8, min_samples_leaf=30, max_features=0.3,
        l2_regularization=5.0, max_bins=63, early_stopping=False, random_state=0,
    )  # fmt: skip
    with _one_thread():
        return trees.fit(inputs, label)


def _one_thread() -> AbstractContextManager[Any]:
    """The libraries' own threads spin while they wait, which is ruinous when the cores are shared."""
    return _pools().limit(limits=1)


@cache
def _pools() -> Any:
    import sklearn.ensemble  # noqa: F401  (its OpenMP must be loaded to be found)

    return ThreadpoolController()
