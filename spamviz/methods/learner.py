"""A method made of a scikit-learn classifier on the accounts' features."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from spamviz.dumps.labels import FAKE, GENUINE
from spamviz.methods.features import FEATURE_READS, Scale, features_of, training_sample
from spamviz.methods.method import Method, Prediction, account_labels, for_everybody
from spamviz.methods.standing import standing_out
from spamviz.study import Step, Study, step


@dataclass(frozen=True)
class Model:
    classifier: Any
    scale: Scale
    odds: float  # undoes the sample's extra share of the rarer class
    notes: tuple[str, ...]


def model_step(
    title: str, build: Callable[[np.ndarray, np.ndarray], Any], most: int, keep_rare: bool = True
) -> Step[Model]:
    """The step that fits `build(rows, labels)` to at most `most` labelled accounts.

    `keep_rare` suits a classifier whose output is a probability, since only that can be corrected after.
    """

    @step(*FEATURE_READS)
    def fit(study: Study) -> Model:
        features, labels = features_of(study), study.get(account_labels)
        sample = training_sample(study, most, keep_rare)
        rows, taught = features.rows(sample), labels[sample]
        scale = Scale.of(rows)
        rows = scale(rows)
        # A fit that stops at the library's limit of rounds is still a model. The filter is not
        # scoped, since folds run on threads and `catch_warnings` is unsafe there.
        warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations")
        classifier = build(rows, taught).fit(rows, taught)
        kept_fake, kept_genuine = (
            (taught == label).sum() / (labels == label).sum() for label in (FAKE, GENUINE)
        )
        notes = features.notes
        if min(kept_fake, kept_genuine) < 1:
            notes += (f"{title} learned from a sample of {most:,} of the labelled accounts.",)
        return Model(classifier, scale, kept_genuine / kept_fake if keep_rare else 1.0, notes)

    return fit


def predict_with(fitted: Step[Model], study: Study, accounts: np.ndarray) -> Prediction:
    model, scores = study.get(fitted), np.full(study.dump.reviewer_count, np.nan)
    for chunk, rows in features_of(study).in_chunks(accounts):
        share = model.classifier.predict_proba(model.scale(rows))[:, 1].astype(float)
        scores[chunk] = share * model.odds / (share * model.odds + (1 - share))
    return Prediction(scores, notes=model.notes)


def learner(name: str, title: str, help: str, fitted: Step[Model]) -> Method:
    predict_some = partial(predict_with, fitted)
    return Method(
        name,
        title,
        help,
        for_everybody(predict_some, fitted),
        explain=standing_out,
        predict_some=predict_some,
    )
