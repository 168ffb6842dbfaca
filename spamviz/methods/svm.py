"""A support vector machine with an RBF kernel: a baseline of both papers, and Xu's local classifier."""

from typing import Any

import numpy as np

from spamviz.errors import InputError
from spamviz.methods.learner import learner, model_step

_BLOCK = 2_000_000  # kernel values held at once


def _build(labels: np.ndarray) -> Any:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    class BlockwiseSVC(SVC):
        """libsvm scores one row at a time; matrix products give the same margins many times faster."""

        def decision_function(self, X: np.ndarray) -> np.ndarray:
            support, weights = self.support_vectors_, self.dual_coef_[0]
            blocks = np.array_split(X, min(len(X), 1 + len(X) * len(support) // _BLOCK))
            margins = [rbf_kernel(block, support, self._gamma) @ weights for block in blocks]
            return np.concatenate(margins) + self.intercept_[0]

    fewest = int(np.bincount(labels).min())
    if fewest < 2:
        raise InputError("An SVM needs at least 2 labelled accounts of each class to learn from. Label more.")
    return CalibratedClassifierCV(BlockwiseSVC(), cv=min(5, fewest), ensemble=False)


# Fitting is quadratic in the labels, hence the small sample.
fitted_svm = model_step("The SVM", _build, most=5_000)

METHOD = learner(
    "svm",
    "SVM",
    "A support vector machine with an RBF kernel on each account's indicators, calibrated to a probability.",
    fitted_svm,
)
