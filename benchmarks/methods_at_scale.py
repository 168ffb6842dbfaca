"""Each learned method on a generated site of the paper's size, and the threshold slider on it."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

import spamviz
from benchmarks.browser import Server, chromium, open_tab, repaint_time, slide, trivial_repaint_time
from benchmarks.harness import SEED, Row, generated, timed, within
from spamviz.dumps.labelling import read_labels
from spamviz.dumps.labels import FAKE, UNKNOWN
from spamviz.evaluation.metrics import Ranking
from spamviz.indicators.table import indicator_table
from spamviz.methods.catalogue import METHODS
from spamviz.study import Study

FILES = ("reviews.csv", "products.csv", "reviewers.csv")


def rows() -> Iterator[Row]:
    yield from method_rows()
    yield from slider_rows()


def method_rows() -> Iterator[Row]:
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


def slider_rows() -> Iterator[Row]:
    """Every account has a label. The two quickest methods spare the wait for a first result."""
    files = [*(generated() / name for name in FILES), "--labels", generated() / "labels.csv"]
    with (
        tempfile.TemporaryDirectory() as folder,
        Server.spamviz(*files, workspace=Path(folder) / "workspace") as server,
        chromium() as browser,
    ):
        trivial, tab = trivial_repaint_time(browser), open_tab(browser, height=1200)
        for part in ("Curves", "Hits and mistakes"):
            query = urlencode({"methods": ["Logistic regression", "Naive Bayes"], "tab": part}, doseq=True)
            tab.visit(f"{server.url}/classifiers?{query}")
            ours = repaint_time(tab, slide(tab))
            yield within(f"/classifiers, threshold slider, {part}", ours, "a trivial page", trivial, 3)
