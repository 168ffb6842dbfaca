"""How a method is declared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from spamviz.dumps.labels import BENIGN_BELOW, FAKE, FAKE_ABOVE, GENUINE
from spamviz.errors import InputError
from spamviz.methods.votes import Votes
from spamviz.parameters import Parameter
from spamviz.study import Step, Study, step

THRESHOLD = Parameter(
    "threshold",
    0.5,
    "Threshold",
    "A learned method flags an account whose score is at least this.",
    step=0.01,
)
_STEADY = 30  # labelled accounts of each class


@dataclass(frozen=True)
class Prediction:
    scores: np.ndarray  # 0 to 1 for each reviewer code; NaN where the method can't judge
    flagged: np.ndarray | None = None  # None: the flag follows `threshold`
    review_scores: np.ndarray | None = None  # None: a review takes its account's score
    notes: tuple[str, ...] = ()  # what was sampled or approximated, to show beside the result


@dataclass(frozen=True)
class Method:
    """`predict` learns from the study's labels alone, so an evaluation hands it the training part."""

    name: str
    title: str
    help: str
    predict: Step[Prediction]
    needs: tuple[str, ...] = ("reviewer",)
    needs_labels: bool = True
    # For each of these reviewer codes, plain sentences with the account's own numbers, as one text.
    explain: Callable[[Study, np.ndarray], list[str]] | None = None
    # `predict` for some reviewer codes, NaN for the rest. It spares an evaluation the unlabelled accounts.
    predict_some: Callable[[Study, np.ndarray], Prediction] | None = None
    # For each of these reviewer codes, the neighbours that swayed its score.
    votes: Callable[[Study, np.ndarray], Votes] | None = None

    @property
    def parameters(self) -> tuple[Parameter[Any], ...]:
        return tuple(dict.fromkeys([*self.predict.parameters, THRESHOLD]))


def for_everybody(
    predict_some: Callable[[Study, np.ndarray], Prediction], *reads: Parameter[Any] | Step[Any]
) -> Step[Prediction]:
    """The `predict` step of a method that can score any accounts asked of it."""

    @step(*reads)
    def predict(study: Study) -> Prediction:
        return predict_some(study, np.arange(study.dump.reviewer_count))

    return predict


def too_few(labels: np.ndarray) -> list[str]:
    """A note, if the labels that a method learns from leave much to chance."""
    fake, genuine = int((labels == FAKE).sum()), int((labels == GENUINE).sum())
    if min(fake, genuine) >= _STEADY:
        return []
    return [
        f"Learned from only {fake:,} fake and {genuine:,} genuine accounts, so scores and flags are unsteady."
    ]


@step(FAKE_ABOVE, BENIGN_BELOW, labels=True)
def account_labels(study: Study) -> np.ndarray:
    """FAKE, GENUINE or UNKNOWN for each reviewer code. Both classes are there."""
    if study.labels is None:
        raise InputError(
            "This method learns from labels, and there are none. Give a labels file, or use the method auto."
        )
    labels = study.labels.of_accounts(study.dump, study.value(FAKE_ABOVE), study.value(BENIGN_BELOW))
    fake, genuine = int((labels == FAKE).sum()), int((labels == GENUINE).sum())
    if not fake and not genuine:
        raise InputError(
            "The labels settle no account of this dump. Check that their ids are the dump's and, "
            "for labels on reviews, the limits fake_above and benign_below."
        )
    if not fake or not genuine:
        raise InputError(
            f"The labels are of one class only: {fake:,} fake and {genuine:,} genuine accounts. "
            "Label some of each."
        )
    return labels
