import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from spamviz.dumps.labels import UNKNOWN
from spamviz.indicators.table import indicator_table
from spamviz.methods import knn
from spamviz.methods.nearest import NOBODY, grow_tree, highest, nearest
from tests.methods.ring_site import ring_site, study_of


@given(st.lists(st.lists(st.integers(-3, 3), max_size=9), max_size=5), st.integers(1, 6))
def test_highest_is_a_stable_sort_cut_short(rows, k):
    starts = np.cumsum([0, *map(len, rows)])
    found = highest(starts, np.array([value for row in rows for value in row], np.float32), k)
    for start, row, best in zip(starts, rows, found, strict=False):
        expected = [start + place for place in sorted(range(len(row)), key=lambda place: -row[place])]
        assert list(best) == (expected + [NOBODY] * k)[:k]


def test_one_leaf_is_exact_and_a_tree_finds_most():
    points, queries = np.split(np.random.default_rng(0).normal(size=(5_300, 4)).astype(np.float32), [5_000])
    expected = NearestNeighbors(n_neighbors=5).fit(points).kneighbors(queries, return_distance=False)
    np.testing.assert_array_equal(nearest(points, grow_tree(points, 5_000), queries, 5), expected)
    found = nearest(points, grow_tree(points, 500), queries, 5)
    assert np.mean([np.isin(row, right).mean() for row, right in zip(found, expected, strict=True)]) > 0.85


def test_identical_rows_still_split():
    points = np.ones((1_000, 3), np.float32)
    assert (nearest(points, grow_tree(points, 50), points[:2], 5) != NOBODY).all()


def test_knn_agrees_with_scikit_learn():
    reviews, labels = ring_site()
    study = study_of(reviews, labels.iloc[::2].assign(label=np.arange(75) % 2))
    rows, known = study.get(indicator_table).matrix(), study.labels.reviewers
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(
        rows[known != UNKNOWN], known[known != UNKNOWN]
    )
    prediction = study.get(knn.METHOD.predict)
    np.testing.assert_allclose(
        prediction.scores[known == UNKNOWN], peer.predict_proba(rows[known == UNKNOWN])[:, 1]
    )
    assert prediction.notes == ()


def test_an_approximate_search_says_so(monkeypatch):
    for name, value in {"EXACT_PAIRS": 0, "LEAST_LEAF": 30, "MOST_VOTERS": 100}.items():
        monkeypatch.setattr(knn, name, value)
    approximate, sampled = study_of(*ring_site()).get(knn.METHOD.predict).notes
    assert "approximate" in approximate and "a sample of 100" in sampled
