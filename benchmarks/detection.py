"""How well `auto` finds fakes, with its defaults, on labelled, generated and honest sites."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score

import spamviz
from benchmarks.baselines import BASELINES
from benchmarks.harness import SEED, Row, real_data
from spamviz.dumps.labelling import read_labels

SITES, SITE_REVIEWS = 8, 200_000
PLAIN_COLUMNS = ["reviewer", "product", "rating", "date", "text"]


def at_least(step: str, figure: float, target: float, peer: str = "") -> Row:
    return Row(step, f"{figure:.3f}", peer, target=f"{target:g}", met=figure >= target)


def rows() -> Iterator[Row]:
    yield from _amazon()
    yield from _yelp()
    for name, most in (("airbnb-albany", 0.005), ("amazon-fashion", 0.02), ("gowalla-nyc", None)):
        share = spamviz.score(spamviz.load(real_data(name))).reviewers["flagged"].mean()
        target, met = (f"at most {most:.1%}", share <= most) if most else ("", None)
        yield Row(f"{name}: accounts flagged", f"{share:.2%}", target=target, met=met)
    yield from _generated()


def _amazon() -> Iterator[Row]:
    dump = spamviz.load(real_data("amazon-cn") / "reviews.csv")
    labels = pd.read_csv(real_data("amazon-cn") / "labels.csv")
    truth = read_labels(dump, labels).reviewers
    peers = ", ".join(f"{name} {roc_auc_score(truth, peer(dump)[0]):.3f}" for name, peer in BASELINES.items())
    scored = spamviz.score(dump).reviewers.merge(labels)
    yield at_least(
        "amazon-cn, no labels: reviewer AUC", roc_auc_score(scored["label"], scored["score"]), 0.93, peers
    )
    precision, recall = (
        scored.loc[scored["flagged"], "label"].mean(),
        scored.query("label == 1")["flagged"].mean(),
    )
    yield Row("amazon-cn, no labels: flags", f"precision {precision:.2f}, recall {recall:.2f}")

    few, twenty = [], []
    for draw in range(10):
        given = labels.sample(frac=0.05, random_state=SEED + draw)
        rest = spamviz.score(dump, given).reviewers.merge(labels.drop(given.index))
        few.append(f1_score(rest["label"], rest["flagged"]))
        twenty.append(_gain(dump, labels, given[:20], scored, "reviewers"))
    yield at_least("amazon-cn, 5% of labels: F1, mean of ten draws", float(np.mean(few)), 0.9)
    yield Row("amazon-cn, twenty labels: change in AUC", f"{np.mean(twenty):+.4f}")
    folds = spamviz.evaluate(dump, labels, "auto", seed=SEED).iloc[0]
    yield at_least("amazon-cn, ten folds: F1", folds["f1"], 0.95, "Xu et al. 0.914")


def _gain(
    dump: spamviz.Dump, labels: pd.DataFrame, given: pd.DataFrame, before: pd.DataFrame, table: str
) -> float:
    rest = labels.drop(given.index)
    after, before = getattr(spamviz.score(dump, given), table).merge(rest), before.merge(rest)
    return roc_auc_score(after["label"], after["score"]) - roc_auc_score(before["label"], before["score"])


def _yelp() -> Iterator[Row]:
    dump = spamviz.load(real_data("yelp-hotels") / "reviews.csv")
    labels = pd.read_csv(real_data("yelp-hotels") / "labels.csv")
    truth = read_labels(dump, labels).reviews
    peers = ", ".join(f"{name} {roc_auc_score(truth, peer(dump)[1]):.3f}" for name, peer in BASELINES.items())
    scored = spamviz.score(dump).reviews.merge(labels)
    yield at_least(
        "yelp-hotels, no labels: review AUC", roc_auc_score(scored["label"], scored["score"]), 0.73, peers
    )
    draws = (labels.sample(20, random_state=SEED + draw) for draw in range(10))
    twenty = [_gain(dump, labels, given, scored, "reviews") for given in draws]
    yield Row("yelp-hotels, twenty labels: change in AUC", f"{np.mean(twenty):+.4f}")
    folds = spamviz.evaluate(dump, labels, "auto", seed=SEED).iloc[0]
    yield at_least("yelp-hotels, ten folds by reviewer: review AUC", folds["review_auc"], 0.75)


def _generated() -> Iterator[Row]:
    for campaigns, least in (("quick", 0.95), ("slow", 0.9), ("none", None)):
        sites = [
            spamviz.simulate(SITE_REVIEWS, seed=SEED + draw, campaigns=campaigns) for draw in range(SITES)
        ]
        for plain in (False, True):
            accounts = pd.concat(flagged_accounts(site, plain) for site in sites)
            step = f"generated, {campaigns if least else 'honest'}{', five plain columns only' * plain}"
            if least is None:
                share = accounts["flagged"].mean()
                target, met = ("", None) if plain else ("at most 0.1%", share <= 0.001)
                yield Row(f"{step}: accounts flagged", f"{share:.3%}", target=target, met=met)
                continue
            recall = accounts.query("label == 1").groupby("kind", observed=True)["flagged"].mean()
            precision = accounts.loc[accounts["flagged"], "label"].mean()
            ours = (
                ", ".join(f"{kind} {share:.1%}" for kind, share in recall.items())
                + f"; precision {precision:.3f}"
            )
            target, met = f"{least:.0%} at 0.95", recall.min() >= least and precision >= 0.95
            yield Row(
                f"{step}: members flagged", ours, target="" if plain else target, met=None if plain else met
            )


def flagged_accounts(site, plain: bool = False) -> pd.DataFrame:
    dump = spamviz.load(site.reviews.select(PLAIN_COLUMNS)) if plain else site.load()
    return spamviz.score(dump).reviewers[["reviewer", "flagged"]].merge(site.reviewer_truth.to_pandas())
