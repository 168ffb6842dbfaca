"""What every method promises."""

import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from spamviz.dumps.labels import UNKNOWN
from spamviz.errors import InputError
from spamviz.methods.catalogue import METHODS, method_named
from spamviz.study import CallMemory
from tests.methods.ring_site import by_id, ring_site, study_of

REVIEWS, LABELS = ring_site()
TAUGHT, HELD_OUT = LABELS.iloc[::2], LABELS.iloc[1::2].set_index("reviewer")["label"]

every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
LEARNERS = {name: method for name, method in METHODS.items() if method.needs_labels}
every_learner = pytest.mark.parametrize("method", LEARNERS.values(), ids=LEARNERS)


@cache
def taught():
    return study_of(REVIEWS, TAUGHT)


def scores_of(study, method):
    return by_id(study, study.get(method.predict).scores)


def test_the_catalogue_has_every_method_and_loads_no_heavy_library():
    check = "import sys, spamviz.methods.catalogue; assert not {'sklearn', 'hmmlearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
    expected = "auto knn svm logistic naive-bayes adaboost mlp knn-plus collective spamtracer"
    assert set(METHODS) == set(expected.split())


def test_an_unknown_name_gets_the_list():
    assert method_named("KNN_Plus") is METHODS["knn-plus"]
    with pytest.raises(InputError, match=r"no method 'forest'.*svm"):
        method_named("forest")


@every_method
def test_scores_lie_in_range_and_find_accounts_it_was_not_shown(method):
    scores = scores_of(taught(), method)
    assert scores.between(0, 1).all()
    assert roc_auc_score(HELD_OUT, scores[HELD_OUT.index]) > 0.85


@every_method
def test_row_order_and_a_second_run_change_nothing(method):
    again = study_of(REVIEWS.sample(frac=1, random_state=1), TAUGHT.iloc[::-1])
    pd.testing.assert_series_equal(scores_of(again, method), scores_of(taught(), method), check_exact=True)


@every_learner
def test_renamed_ids_change_nothing_beyond_exact_ties(method):
    renamed = study_of(
        REVIEWS.assign(reviewer="x" + REVIEWS["reviewer"], product="y" + REVIEWS["product"]),
        TAUGHT.assign(reviewer="x" + TAUGHT["reviewer"]),
    )
    np.testing.assert_allclose(scores_of(renamed, method), scores_of(taught(), method), atol=1e-4)


@every_learner
def test_scoring_some_accounts_agrees_with_scoring_all(method):
    if method.predict_some:
        some = np.arange(0, taught().dump.reviewer_count, 7)
        expected = taught().get(method.predict).scores[some]
        np.testing.assert_allclose(method.predict_some(taught(), some).scores[some], expected, atol=1e-5)


@every_learner
def test_reasons_hold_numbers_and_name_no_account(method):
    flagged = np.flatnonzero(taught().get(method.predict).scores >= 0.5)
    reasons = method.explain(taught(), flagged)
    assert len(reasons) == len(flagged) > 0
    assert all(
        re.search(r"\d", reason) and not re.search(r"\b(nan|f\dx\d|g\d+)\b", reason) for reason in reasons
    )
    assert method.explain(taught(), flagged[:0]) == []


@every_learner
def test_shuffled_labels_fall_to_chance(method):
    aucs = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        labels = random.permutation(study_labels := everybody().labels.reviewers)
        hidden = random.random(len(study_labels)) < 0.5
        shown = replace(everybody().labels, reviewers=np.where(hidden, UNKNOWN, labels).astype(np.int8))
        scores = replace(everybody(), labels=shown).get(method.predict).scores
        aucs.append(roc_auc_score(labels[hidden], scores[hidden]))
    assert abs(np.mean(aucs) - 0.5) < 0.11  # three standard errors


@cache
def everybody():
    return study_of(REVIEWS, LABELS)


@every_method
@pytest.mark.parametrize(
    "kept", [[], ["rating"], ["date", "latitude", "longitude"]], ids=["bare", "rated", "placed"]
)
def test_a_missing_role_gives_scores_or_a_reason(method, kept):
    study = study_of(REVIEWS[["reviewer", "product", *kept]], TAUGHT)
    if method.name == "spamtracer" and "date" not in kept:
        with pytest.raises(InputError, match="no date column"):
            study.get(method.predict)
    else:
        assert scores_of(study, method).between(0, 1).all()


@every_method
def test_parameters_have_help_and_refuse_what_is_out_of_range(method):
    for parameter in method.parameters:
        assert parameter.help and parameter.check(parameter.default) == parameter.default
        with pytest.raises(InputError, match=parameter.name):
            parameter.check(parameter.high + 1)


@pytest.mark.parametrize("name", ["knn-plus", "collective", "spamtracer"])
def test_the_ends_of_each_range_give_scores_or_a_reason(name):
    for parameter in METHODS[name].predict.parameters:
        ends = [False, True] if isinstance(parameter.default, bool) else [parameter.low, parameter.high]
        for value in parameter.choices or ends:
            with suppress(InputError):
                scores = scores_of(taught().with_settings(**{parameter.name: value}), METHODS[name]).dropna()
                assert len(scores) and scores.between(0, 1).all(), (parameter.name, value)


@every_learner
def test_no_labels_or_one_class_get_a_message(method):
    with pytest.raises(InputError, match="there are none"):
        replace(taught(), labels=None, memory=CallMemory()).get(method.predict)
    with pytest.raises(InputError, match="one class only"):
        study_of(REVIEWS, TAUGHT[TAUGHT["label"] == 1]).get(method.predict)


@every_learner
def test_indicators_that_never_vary_give_no_error_and_no_gap(method):
    if method.name != "spamtracer":
        accounts = [f"u{number}" for number in range(12)]
        reviews = pd.DataFrame({"reviewer": accounts, "product": "p"})
        labels = pd.DataFrame({"reviewer": accounts[:8], "label": [0, 1] * 4})
        assert scores_of(study_of(reviews, labels), method).between(0, 1).all()
