import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import sem, ttest_rel
from sklearn import metrics as peer

from spamviz.evaluation.metrics import Ranking, Scorecard, paired_p_value, standard_error

cases = st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=2, max_size=30).filter(
    lambda rows: len({is_fake for is_fake, _ in rows}) == 2
)


@given(cases, st.sampled_from([0, 0.4, 0.5, 1]), st.booleans())
def test_metrics_agree_with_scikit_learn_also_on_ties(rows, threshold, own_flags):
    is_fake, scores = np.array([row[0] for row in rows]), np.array([row[1] / 5 for row in rows])
    flagged = scores < 0.3 if own_flags else scores >= threshold
    found = Scorecard.of(np.zeros(len(rows)), is_fake, scores, flagged if own_flags else None).at(threshold)
    assert {name: values[0] for name, values in found.items()} == pytest.approx(
        {
            "precision": peer.precision_score(is_fake, flagged, zero_division=0),
            "recall": peer.recall_score(is_fake, flagged),
            "f1": peer.f1_score(is_fake, flagged),
            "mcc": peer.matthews_corrcoef(is_fake, flagged),
            "accuracy": peer.accuracy_score(is_fake, flagged),
            "auc": peer.roc_auc_score(is_fake, scores),
            "average_precision": peer.average_precision_score(is_fake, scores),
            "base_rate": is_fake.mean(),
        }
    )
    curve = Ranking.of(scores, is_fake).curve()
    false_alarms, recall, _ = peer.roc_curve(is_fake, scores, drop_intermediate=False)
    np.testing.assert_allclose([curve["false_alarms"], curve["recall"]], [false_alarms[1:], recall[1:]])


def test_a_split_of_one_class_is_passed_over():
    card = Scorecard.of(
        np.array([0, 0, 1, 1]), np.array([True, False, True, True]), np.r_[1.0, 0, 0, 0], None
    )
    assert list(card.at(0.5)["f1"]) == [1]


def test_errors_and_paired_tests_agree_with_scipy():
    first, second = np.random.default_rng(0).random((2, 10))
    assert standard_error(first) == pytest.approx(sem(first))
    assert paired_p_value(first, second) == pytest.approx(ttest_rel(first, second).pvalue)
    assert paired_p_value(first, first) == 1


def test_a_split_with_no_flag_does_not_lower_precision():
    card = Scorecard.of(np.array([0, 0, 1, 1]), np.array([True, False] * 2), np.r_[1.0, 0, 0, 0], None)
    assert card.at(0.5)["precision"].mean() == 1 and card.at(0.5)["recall"].mean() == 0.5
