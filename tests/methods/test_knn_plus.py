"""KNN+ against Xu's equations 1 to 5 and Algorithm 1, written out with sets and loops."""

from itertools import product as pairs

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spamviz
from spamviz.dumps.labels import UNKNOWN
from spamviz.errors import InputError
from spamviz.methods import knn, knn_plus
from spamviz.methods.likeness import likeness
from spamviz.methods.nearest import NOBODY
from spamviz.study import Study
from tests.methods.ring_site import ring_site, study_of


def naive_similarities(reviews, found, weights):
    """Equation 5 for every pair of members, by id."""
    ratings = reviews.groupby(["reviewer", "product"])["rating"].mean().to_dict()
    branded = "brand" in reviews and reviews["brand"].notna().any()
    named = reviews.dropna(subset="brand").set_index("product")["brand"].to_dict() if branded else {}
    groups = []
    for members, products in zip(found["members"], found["products"], strict=True):
        held = {}
        for product in products:
            held.setdefault(named.get(product, product), []).append(product)
        means = {
            brand: np.mean([ratings[pair] for pair in pairs(members, own)]) for brand, own in held.items()
        }
        groups.append((set(members), len(products), held, means))

    def of_groups(one, other):
        members = len(one[0] & other[0]) / len(one[0] | other[0])
        common = one[2].keys() & other[2].keys()
        products = rating = 0
        if common:
            products = (max if branded else sum)(len(one[2][b]) + len(other[2][b]) for b in common)
            products /= one[1] + other[1]
            rating = 1 / (1 + (sum((one[3][b] - other[3][b]) ** 2 for b in common) / len(common)) ** 0.5)
        return np.dot(weights, [members, products, rating]) / sum(weights)

    between = np.array([[of_groups(one, other) for other in groups] for one in groups])
    accounts = {account for group in groups for account in group[0]}
    own = {account: [n for n, group in enumerate(groups) if account in group[0]] for account in accounts}
    return {(u, v): between[np.ix_(own[u], own[v])].mean() for u, v in pairs(accounts, accounts) if u != v}


def similarities_of(study):
    alike, ids = study.get(likeness), study.dump.reviewer_ids.to_pylist()
    everybody = np.ones(len(ids), bool)
    others, values = alike.most_similar(alike.accounts, everybody, len(ids))
    return {
        (ids[account], ids[other]): value
        for account, row, row_values in zip(alike.accounts, others, values, strict=True)
        for other, value in zip(row, row_values, strict=True)
        if other != NOBODY
    }


@settings(max_examples=20)
@given(
    seed=st.integers(0, 10**6),
    brands=st.sampled_from(["none", "all", "some"]),
    weights=st.tuples(*[st.sampled_from([0, 0.2, 1])] * 3).filter(any),
)
def test_similarities_follow_the_equations(seed, brands, weights):
    random = np.random.default_rng(seed)
    reviewer, product = np.nonzero(random.random((12, 14)) < 0.33)
    reviews = pd.DataFrame({"reviewer": [f"u{n}" for n in reviewer], "product": [f"p{n}" for n in product]})
    reviews["rating"] = random.integers(1, 6, len(reviews))
    if brands != "none":
        reviews["brand"] = [f"b{n % 5}" if brands == "all" or n % 2 else None for n in product]
    dump = spamviz.load(reviews)
    study = Study(dump, dict(zip(("w_members", "w_products", "w_ratings"), weights, strict=True)))
    expected = naive_similarities(reviews, spamviz.find_groups(dump), weights)
    assert similarities_of(study) == pytest.approx({pair: v for pair, v in expected.items() if v}, rel=1e-5)


def test_a_worked_example():
    # Groups {a, b} on p1-p3 with 5 stars, and {b, c} on p3-p5 with a mean of 4 on p3.
    rows = [(u, p, 5) for u in "ab" for p in ("p1", "p2", "p3")]
    rows += [("b", "p4", 5), ("b", "p5", 5), ("c", "p3", 3), ("c", "p4", 5), ("c", "p5", 5)]
    found = similarities_of(
        Study(spamviz.load(pd.DataFrame(rows, columns=["reviewer", "product", "rating"])))
    )
    across = (1 / 3 + 2 / 6 + 1 / 2) / 3
    assert found["a", "c"] == pytest.approx(across)
    assert found["a", "b"] == pytest.approx((1 + across) / 2)


@pytest.mark.parametrize(("k", "shortlist"), [(5, 64), (5, 3), (12, 8)])
def test_the_most_similar_labelled_accounts_vote_and_indicators_fill_the_rest(k, shortlist, monkeypatch):
    monkeypatch.setattr(knn_plus, "SHORTLIST", shortlist)
    reviews, labels = ring_site(rings=2, honest=40)
    study = study_of(reviews, labels.iloc[::2], k=k)
    ids, labelled = study.dump.reviewer_ids.to_pylist(), study.labels.reviewers != UNKNOWN
    everybody = np.arange(len(ids))
    expected = naive_similarities(reviews, spamviz.find_groups(study.dump), (1, 1, 1))
    votes, spare = knn_plus.votes(study, everybody), knn.votes_by_indicators(study, everybody).voters

    filled = 0
    for account, voters in enumerate(votes.voters):
        offered = [expected.get((ids[account], ids[other]), 0) for other in np.flatnonzero(labelled)]
        best = sorted(filter(None, offered), reverse=True)[:k]
        chosen = voters[: len(best)]
        assert [expected[ids[account], ids[voter]] for voter in chosen] == pytest.approx(best, rel=1e-5)
        assert list(voters[len(best) :]) == [v for v in spare[account] if v not in chosen][: k - len(best)]
        assert labelled[voters].all() and account not in voters
        filled += len(best) < k
    assert 0 < filled < len(ids)
    scores = study.get(knn_plus.METHOD.predict).scores
    np.testing.assert_array_equal(scores, study.labels.reviewers[votes.voters].mean(axis=1))


def test_fewer_labels_than_k_all_vote():
    reviews, labels = ring_site(rings=1, honest=10)
    study = study_of(reviews, labels.iloc[[0, 1, -1]])
    scores = study.get(knn_plus.METHOD.predict).scores
    np.testing.assert_allclose(scores[study.labels.reviewers == UNKNOWN], 2 / 3)


def test_weights_that_are_all_zero_get_a_message():
    study = study_of(*ring_site(rings=1, honest=10), w_members=0, w_products=0, w_ratings=0)
    with pytest.raises(InputError, match="all 0"):
        study.get(knn_plus.METHOD.predict)


def test_groups_that_overlap_past_the_budget_are_sampled_and_the_result_says_so(monkeypatch):
    reviews, labels = ring_site(rings=2, honest=10)
    exact = pd.Series(similarities_of(study_of(reviews, labels)))
    monkeypatch.setattr("spamviz.methods.likeness.MOST_STEPS", 0)
    study = study_of(reviews, labels)
    sampled = pd.Series(similarities_of(study)).reindex(exact.index, fill_value=0)
    assert 0 < (sampled - exact).abs().mean() < 0.1 * exact.mean()
    assert "estimated from 4 of them" in study.get(knn_plus.METHOD.predict).notes[0]
