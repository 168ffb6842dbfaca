"""The learned methods on public data, beside Xu et al. 2013.

amazon-cn: Xu, Zhang, Chang and Long 2013, as published in SDLib. ott-hotels: Ott et al. 2011 and 2013.
yelp-hotels: Mukherjee, Venkataraman, Liu and Glance 2013.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import spamviz
from benchmarks.harness import SEED, Row, faster, real_data, timed

# Xu's Table 2 with all indicators and the BFS split, on a dump that also had text, dates and brands.
PAPER_F1 = {"knn-plus": 0.909, "collective": 0.914, "svm": 0.834, "knn": 0.830}
TARGET_F1 = {"knn-plus": 0.91, "collective": 0.91, "svm": 0.78}


def rows() -> Iterator[Row]:
    folder = real_data("amazon-cn")
    dump, labels = (
        spamviz.load(folder / "reviews.csv"),
        pd.read_csv(folder / "labels.csv", dtype={"reviewer": str}),
    )
    yield from _beside_the_paper(dump, labels)
    yield _speed(dump, labels)
    yield from _shuffled(dump, labels)

    texts = spamviz.load(real_data("ott-hotels") / "reviews.csv.gz")
    row = spamviz.evaluate(texts, methods="svm", indicators="LI").iloc[0]
    yield Row(
        "ott-hotels, svm on LI: accuracy", _figure(row, "accuracy"), target="0.8", met=row["accuracy"] >= 0.8
    )

    folder = real_data("yelp-hotels")
    table = spamviz.evaluate(spamviz.load(folder / "reviews.csv"), folder / "labels.csv", list(PAPER_F1))
    for _, row in table.iterrows():
        yield Row(f"yelp-hotels, ten folds, {row['method']}: review AUC", _figure(row, "review_auc"))


def _beside_the_paper(dump: spamviz.Dump, labels: pd.DataFrame) -> Iterator[Row]:
    for split, name in (("folds", "ten folds"), ("bfs", "BFS split")):
        table = spamviz.evaluate(dump, labels, [*PAPER_F1, "auto"], split)
        for _, row in table.iterrows():
            target = TARGET_F1.get(row["method"]) if split == "folds" else None
            yield Row(
                f"amazon-cn, {name}, {row['method']}: F1",
                _figure(row, "f1"),
                f"the paper, BFS split: {PAPER_F1.get(row['method'], 'none')}",
                f"MCC {row['mcc']:.3f}, AUC {row['auc']:.3f}, base rate {row['base_rate']:.2f}",
                f"{target or ''}",
                None if target is None else row["f1"] >= target,
            )
    yield Row("amazon-cn, BFS split", table.attrs["notes"][0])


def _speed(dump: spamviz.Dump, labels: pd.DataFrame) -> Row:
    """Our time includes the groups and the indicators; the peer is handed the indicators."""
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    table = spamviz.compute_indicators(dump).astype({"reviewer": str}).merge(labels)
    features, truth = table.drop(columns=["reviewer", "label"]).to_numpy(), table["label"].to_numpy()
    model = make_pipeline(StandardScaler(), CalibratedClassifierCV(SVC(), ensemble=False))
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    ours = timed(lambda: spamviz.evaluate(dump, labels, "knn-plus"))[0]
    peer = timed(lambda: cross_val_predict(model, features, truth, cv=folds, method="predict_proba"), 1)[0]
    return faster("amazon-cn, ten folds of knn-plus", ours, "scikit-learn's calibrated SVC", peer, 2)


def _shuffled(dump: spamviz.Dump, labels: pd.DataFrame) -> Iterator[Row]:
    shuffled = labels.assign(label=np.random.default_rng(SEED).permutation(labels["label"]))
    for _, row in spamviz.evaluate(dump, shuffled, folds=3).iterrows():
        step = f"amazon-cn, shuffled labels, three folds, {row['method']}: AUC"
        yield Row(
            step,
            _figure(row, "auc"),
            "",
            f"MCC {row['mcc']:.3f}",
            "0.5 ± 0.04",
            abs(row["auc"] - 0.5) <= 0.04,
        )


def _figure(row: Any, metric: str) -> str:
    return f"{row[metric]:.3f} ± {row[metric + '_se']:.3f}"
