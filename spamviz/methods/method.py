"""How a method is declared."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spamviz.parameters import Parameter
from spamviz.study import Step

THRESHOLD = Parameter(
    "threshold",
    0.5,
    "Threshold",
    "A learned method flags an account whose score is at least this.",
    step=0.01,
)


@dataclass(frozen=True)
class Prediction:
    scores: np.ndarray  # 0 to 1 for each reviewer code; NaN where the method can't judge
    flagged: np.ndarray | None = None  # None: the flag follows `threshold`
    review_scores: np.ndarray | None = None  # None: a review takes its account's score


@dataclass(frozen=True)
class Method:
    """`predict` learns from the study's labels alone, so an evaluation hands it the training part."""

    name: str
    title: str
    help: str
    predict: Step[Prediction]
    needs: tuple[str, ...] = ("reviewer",)
    needs_labels: bool = True

    @property
    def parameters(self) -> tuple[Parameter[Any], ...]:
        return tuple(dict.fromkeys([*self.predict.parameters, THRESHOLD]))
