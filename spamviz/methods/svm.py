"""A support vector machine with an RBF kernel: a baseline of both papers, and Xu's local classifier."""

from typing import Any

import numpy as np
lazy from sklearn.calibration import CalibratedClassifierCV
lazy from sklearn.svm import SVC

from spamviz.errors import InputError
from spamviz.methods.learner import learner, model_step

_BLOCK = 500_000  # kernel values held at once, few enough for the processor's cache
_GIVEN_UP = 0.1  # of the rarer class found among the very accounts that it learned from


def _build(rows: np.ndarray, labels: np.ndarray) -> Any:
    class BlockwiseSVC(SVC):
        """libsvm scores one row at a time; matrix products give the same margins many times faster."""

        def decision_function(self, X: np.ndarray) -> np.ndarray:
            return _kernel_sums(X, self.support_vectors_, self.dual_coef_[0], self.gamma) + self.intercept_[0]

    fewest = int(np.bincount(labels).min())
    if fewest < 2:
        raise InputError("An SVM needs at least 2 labelled accounts of each class to learn from. Label more.")
    gamma = 1 / (rows.shape[1] * float(rows.var()) or 1)  # scikit-learn's "scale"
    # Where the rarer class hides among lookalikes, the plain SVM gives up on it, and its flat margin ranks
    # at random. Equal class weights mend that, but elsewhere they blur the top of the ranking.
    rare = np.bincount(labels).argmin()
    found = (BlockwiseSVC(gamma=gamma).fit(rows, labels).decision_function(rows[labels == rare]) > 0) == rare
    weights = "balanced" if found.mean() < _GIVEN_UP else None
    machine = BlockwiseSVC(gamma=gamma, class_weight=weights)
    return CalibratedClassifierCV(machine, cv=min(5, fewest), ensemble=False)


def _kernel_sums(rows: np.ndarray, support: np.ndarray, weights: np.ndarray, gamma: float) -> np.ndarray:
    """Σ weight × exp(−gamma × |row − support|²), with the whole exponent from one float32 product."""
    lengths = np.einsum("ij,ij->i", rows, rows)
    left = np.column_stack([rows, lengths, np.ones_like(lengths)]).astype(np.float32, copy=False)
    columns = [2 * support, -np.ones(len(support)), -(support**2).sum(axis=1)]
    right, weights = (gamma * np.column_stack(columns)).T.astype(np.float32), weights.astype(np.float32)
    sums = []
    for block in np.array_split(left, 1 + len(rows) * len(support) // _BLOCK):
        exponents = block @ right
        np.clip(exponents, -60, 0, out=exponents)  # below it lie denormal numbers, which are slow
        sums.append(np.exp(exponents, out=exponents) @ weights)
    return np.concatenate(sums).astype(float)


# Fitting is quadratic in the labels, hence the small sample.
fitted_svm = model_step("The SVM", _build, most=5_000)

METHOD = learner(
    "svm",
    "SVM",
    "A support vector machine with an RBF kernel on each account's indicators, calibrated to a probability.",
    fitted_svm,
)
