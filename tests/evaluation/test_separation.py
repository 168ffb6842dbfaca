import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import spamviz
from spamviz.charts.indicators import auc_bars, histograms
from spamviz.dumps.labelling import own_labels
from spamviz.evaluation.distributions import Sides, accounts_between, distributions, single_indicators
from spamviz.evaluation.separation import _logistic_scores, separation, telling_words
from spamviz.indicators.table import indicator_table
from spamviz.study import Study


@pytest.fixture(scope="module")
def compared():
    """Fake accounts write more reviews. Words and ratings are noise."""
    random = np.random.default_rng(0)
    words = np.array([f"w{number}" for number in range(600)])
    rows = [
        (f"u{account}", f"p{product}", random.integers(1, 6), " ".join(random.choice(words, 12)), fake)
        for account, fake in enumerate([1, 0, 0] * 130)
        for product in random.choice(400, random.integers(4, 9) if fake else random.integers(1, 6), False)
    ]
    dump = spamviz.load(pd.DataFrame(rows, columns=["reviewer", "product", "rating", "text", "label"]))
    return Study(dump).get(indicator_table), Sides.of(dump, own_labels(dump).of_accounts(dump))


@pytest.mark.parametrize("least", [1, 5, 8])
def test_a_bin_counts_the_accounts_that_its_range_lists(compared, least):
    table, everybody = compared
    sides = everybody.with_at_least(least)
    assert set(sides.others) == {code for code in everybody.others if everybody.reviews[code] >= least}
    bins = distributions(table, single_indicators(table), sides)
    for row in bins.itertuples():
        listed = accounts_between(table, row.indicator, sides, row.low, row.high)
        assert (row.suspects, row.others) == tuple(map(len, listed))
    assert set(bins.groupby("indicator")["suspects"].sum()) == {len(sides.suspects)}


def test_a_count_gets_a_bin_for_each_whole_number(compared):
    table, sides = compared
    bins = distributions(table, ["RC"], sides)
    assert bins["low"].tolist() == list(range(1, 9))
    assert bins["others"].tolist() == np.bincount(sides.reviews[sides.others], minlength=9)[1:].tolist()
    curve = histograms(bins).data[0]
    assert curve.y[2] == pytest.approx(np.mean(sides.reviews[sides.others] <= 3))


@pytest.mark.parametrize("shift", [-0.4, 0.05, 0.4])
def test_one_column_is_ordered_as_scikit_learns_regression_orders_it(shift):
    random = np.random.default_rng(1)
    suspect = random.random(400) < 0.3
    column = (random.lognormal(size=400) + shift * suspect)[:, None]
    peer = LogisticRegression().fit(column[:300], suspect[:300]).decision_function(column[300:])
    ours = _logistic_scores(column[:300], suspect[:300], column[300:])
    assert roc_auc_score(suspect[300:], ours) == roc_auc_score(suspect[300:], peer)


def test_a_real_signal_ranks_first_and_noise_stays_at_chance(compared):
    table, sides = compared
    ranked = separation(table, sides).set_index("name")
    truth = np.repeat([1, 0], [len(side) for side in sides.both])
    expected = roc_auc_score(truth, sides.reviews[np.concatenate(sides.both)])
    assert ranked.loc["RC", "auc"] == pytest.approx(expected, abs=0.01) and ranked.loc["RC", "higher"]
    assert set(ranked.index[ranked["family"] == "set"]) == {"LI", "IBI", "CBI", "BI", "ALL"}
    assert sum(len(bars.y) for bars in auc_bars(ranked.reset_index()).data) == len(ranked)


def test_a_telling_word_comes_with_the_share_of_each_side_that_uses_it():
    texts, labels = ["luxury", "luxury luxury", "luxury", "bath", "bath", "luxury"], [1, 1, 1, 0, 0, 0]
    dump = spamviz.load(
        pd.DataFrame({"reviewer": list("abcdef"), "product": "p", "text": texts, "label": labels})
    )
    found = telling_words(
        Study(dump).get(indicator_table), Sides.of(dump, own_labels(dump).of_accounts(dump))
    )
    assert found.round(2).to_numpy().tolist() == [["bath", 0, 0.67], ["luxury", 1, 0.33]]


def test_unigrams_chosen_inside_the_folds_learn_nothing_from_shuffled_labels(compared):
    table, sides = compared
    mixed = np.random.default_rng(2).permutation(np.concatenate(sides.both))
    ranked = separation(table, Sides(mixed[:195], mixed[195:], sides.reviews)).set_index("name")
    assert ranked.loc[["Unigrams", "ALL"], "auc"].tolist() == pytest.approx([0.5, 0.5], abs=0.1)
