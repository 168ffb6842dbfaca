from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import spamviz
from spamviz.dumps.labelling import read_labels
from spamviz.methods.auto import METHOD
from spamviz.methods.scoring import result_of
from spamviz.study import Study


@pytest.fixture(scope="module")
def amazon(real_data):
    dump = spamviz.load(real_data / "amazon-cn" / "reviews.csv")
    return dump, pd.read_csv(real_data / "amazon-cn" / "labels.csv"), spamviz.score(dump)


def auc(result, labels):
    rest = result.reviewers.merge(labels)
    return roc_auc_score(rest["label"], rest["score"])


def flagged(result):
    return set(result.reviewers.query("flagged")["reviewer"])


def test_colluders_rank_high_with_no_labels(amazon):
    _, labels, result = amazon
    assert auc(result, labels) >= 0.93


def test_filtered_reviews_rank_high_with_no_labels(real_data):
    reviews = spamviz.score(spamviz.load(real_data / "yelp-hotels" / "reviews.csv")).reviews
    reviews = reviews.merge(pd.read_csv(real_data / "yelp-hotels" / "labels.csv"))
    assert roc_auc_score(reviews["label"], reviews["score"]) >= 0.72


def test_twenty_labels_do_no_harm_and_leave_flags_with_the_evidence(amazon):
    dump, labels, before = amazon
    after = spamviz.score(dump, labels[:20])
    assert auc(after, labels[20:]) >= auc(before, labels[20:]) - 0.002
    assert flagged(after) == flagged(before)
    assert not after.run.probability


def test_enough_labels_give_a_calibrated_probability_that_the_flag_follows(amazon):
    dump, labels, _ = amazon
    result = spamviz.score(dump, labels[:1000], threshold=0.6)
    rest = result.reviewers.merge(labels[1000:])
    bins = rest.groupby(pd.cut(rest["score"], [0, 0.1, 0.5, 0.9, 1]))[["score", "label"]].mean()
    assert bins["score"].to_numpy() == pytest.approx(bins["label"].to_numpy(), abs=0.1)
    assert rest["flagged"].equals(rest["score"] >= 0.6)
    assert set(rest.query("flagged")["flag_basis"]) == {"model"}
    assert rest.query("flagged")["reasons"].str.contains(r"\d").all()
    assert f1_score(rest["label"], rest["flagged"]) >= 0.9


def test_an_accounts_own_label_does_not_reach_its_score(amazon):
    dump, labels, _ = amazon
    shuffled = labels.assign(label=np.random.default_rng(0).permutation(labels["label"]))
    assert auc(spamviz.score(dump, shuffled), shuffled) == pytest.approx(0.5, abs=0.03)


def test_decisions_of_one_class_improve_the_ranking_of_the_rest(amazon):
    dump, labels, before = amazon
    decided = labels.query("label == 1")[:150]
    after = result_of(replace(Study(dump), decisions=read_labels(dump, decided)), METHOD)
    assert auc(after, labels.drop(decided.index)) > auc(before, labels.drop(decided.index))
    assert flagged(after) == flagged(before) | set(decided["reviewer"])
