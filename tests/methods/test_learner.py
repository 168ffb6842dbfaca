import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from spamviz.methods import logistic, svm
from spamviz.methods.features import Scale, features_of, training_sample
from spamviz.methods.learner import model_step, predict_with
from tests.methods.ring_site import by_id, ring_site, study_of


def test_the_svm_is_scikit_learns():
    study = study_of(*ring_site())
    sample, features = training_sample(study, 5_000, True), features_of(study)
    scale = Scale.of(features.rows(sample))
    peer = CalibratedClassifierCV(SVC(), ensemble=False)
    peer.fit(scale(features.rows(sample)), study.labels.reviewers[sample])
    expected = peer.predict_proba(scale(features.rows(np.arange(study.dump.reviewer_count))))[:, 1]
    np.testing.assert_allclose(study.get(svm.METHOD.predict).scores, expected, atol=SVC().tol)


def test_the_svm_still_ranks_where_the_fakes_are_nowhere_a_majority():
    random = np.random.default_rng(0)
    rows = random.normal(size=(3_000, 2)).astype(np.float32)
    chance = np.where(rows[:, 0] > 0, 0.25, 0.03)
    labels = (random.random(3_000) < chance).astype(np.int8)
    model = svm._build(rows[:1_000], labels[:1_000]).fit(rows[:1_000], labels[:1_000])
    assert roc_auc_score(labels[1_000:], model.predict_proba(rows[1_000:])[:, 1]) > 0.68


def one_review_each(count, **side):
    """A site where only the side file can tell accounts apart. Every tenth is fake."""
    accounts = [f"u{number}" for number in range(count)]
    labels = pd.DataFrame({"reviewer": accounts, "label": (np.arange(count) % 10 == 0).astype(int)})
    reviews = pd.DataFrame({"reviewer": accounts, "product": "p", "rating": 5})
    sides = [pd.DataFrame({"reviewer": accounts, **side})] if side else []
    return study_of(reviews, labels, *sides)


def test_a_sample_that_favours_the_rare_class_keeps_the_base_rate_and_says_so():
    fitted = model_step("The model", lambda *_: LogisticRegression(), most=100)
    prediction = predict_with(fitted, one_review_each(1_000), np.arange(1_000))
    assert prediction.scores == pytest.approx(0.1, abs=0.002)
    assert prediction.notes == ("The model learned from a sample of 100 of the labelled accounts.",)


def test_numbers_from_a_side_file_are_used_but_no_key_and_no_copy_of_the_label():
    random, is_fake = np.random.default_rng(0), np.arange(400) % 10 == 0
    friends = random.poisson(np.where(is_fake, 900, 1_000) * random.uniform(0.9, 1.1, 400))
    study = one_review_each(
        400,
        friends=[f"{count:,}" for count in friends[:-1]] + [""],
        motto=random.choice(["a", "b", "7"], 400),
        account_number=np.argsort(np.argsort(is_fake, kind="stable")) + 1_000,
        cohortId=is_fake * 3 + random.integers(5, size=400),
        is_spam=np.where(random.random(400) < 0.9, is_fake, ~is_fake).astype(int),
        x7=is_fake * 2 + 1,
    )
    features = features_of(study)
    assert list(features.side) == ["friends"]
    assert by_id(study, features.side["friends"])["u0"] == friends[0]
    notes = " ".join(study.get(logistic.METHOD.predict).notes)
    assert "side file: friends." in notes and "x7 is left out" in notes
    assert not features_of(study.with_settings(indicators="IBI")).side


def test_reasons_give_the_accounts_own_value_beside_both_classes():
    is_fake = np.arange(100) % 10 == 0
    photos = np.where(is_fake, 2, 30)
    photos[[1, 2, 3]] = 0
    study = one_review_each(100, photos=photos)
    code = study.dump.reviewer_ids.to_pylist().index("u0")
    assert logistic.METHOD.explain(study, np.array([code])) == [
        "photos: 2 (genuine accounts average 29, fake ones 2)."
    ]
