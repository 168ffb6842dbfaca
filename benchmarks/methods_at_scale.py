"""Each learned method on a generated site of the paper's size."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import spamviz
from benchmarks.harness import SEED, Row, generated, timed
from spamviz.dumps.labelling import read_labels
from spamviz.dumps.labels import FAKE, UNKNOWN
from spamviz.evaluation.metrics import Ranking
from spamviz.indicators.table import indicator_table
from spamviz.methods.catalogue import METHODS
from spamviz.study import Study

FILES = ("reviews.csv", "products.csv", "reviewers.csv")


def rows() -> Iterator[Row]:
    """Each learns from a fifth of the labels and scores everybody; the indicators are ready before."""
    dump = spamviz.load(*(generated() / name for name in FILES))
    labels = read_labels(dump, generated() / "labels.csv")
    hidden = np.random.default_rng(SEED).random(dump.reviewer_count) > 0.2
    study = Study(dump, labels=replace(labels, reviewers=np.where(hidden, UNKNOWN, labels.reviewers)))
    study.get(indicator_table)
    for name in ("knn-plus", "svm", "collective", "knn", "logistic", "naive-bayes", "adaboost", "mlp"):
        seconds, prediction = timed(lambda method=METHODS[name]: study.get(method.predict), 1)
        tested = hidden & (labels.reviewers != UNKNOWN)
        ranking = Ranking.of(prediction.scores[tested], labels.reviewers[tested] == FAKE)
        yield Row(
            f"{name}: {dump.reviewer_count:,} generated accounts, {(~hidden).sum():,} labels",
            f"{seconds:.1f} s",
            outcome=f"AUC {ranking.auc():.3f}, average precision {ranking.average_precision():.3f}",
        )
