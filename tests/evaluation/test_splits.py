import networkx as nx
import numpy as np
import pandas as pd
import pytest

from spamviz.collusion.graph import graph
from spamviz.dumps.labels import UNKNOWN
from spamviz.errors import InputError
from spamviz.evaluation.bfs import bfs_splits
from spamviz.evaluation.splits import stratified_folds, training_labels
from tests.methods.ring_site import ring_site, study_of

REVIEWS, LABELS = ring_site()


def test_folds_test_each_labelled_account_once_with_even_classes():
    study = study_of(REVIEWS, LABELS.iloc[3:])
    splits, labels = study.get(stratified_folds), study.labels.reviewers
    assert sorted(np.concatenate(splits.tested)) == list(np.flatnonzero(labels != UNKNOWN))
    for label in (0, 1):
        assert np.ptp([(labels[fold] == label).sum() for fold in splits.tested]) <= 1
    assert study.with_settings(seed=1).get(stratified_folds).version != splits.version


def test_a_hidden_account_hides_the_labels_of_its_reviews():
    study = study_of(
        REVIEWS, pd.DataFrame({"review_id": REVIEWS["review_id"], "label": REVIEWS["rating"] // 5})
    )
    hidden = np.array([0, 5, study.dump.reviewer_count - 1])
    left = training_labels(study.dump, study.labels, hidden)
    np.testing.assert_array_equal(left.reviews == UNKNOWN, np.isin(study.dump.reviewer, hidden))


def test_bfs_grows_a_region_and_tests_only_what_training_does_not_touch():
    study = study_of(REVIEWS, LABELS, window=10)
    splits, links = study.get(bfs_splits), study.get(graph)
    network = nx.Graph(zip(links.source.tolist(), links.target.tolist(), strict=True))
    network.add_nodes_from(links.nodes.tolist())
    assert len({hidden.tobytes() for hidden in splits.hidden}) == len(splits) > 1
    for hidden, tested in zip(splits.hidden, splits.tested, strict=True):
        half = set(hidden.tolist())
        assert len(half) == len(network) // 2
        assert set(tested) == {node for node in half if half.issuperset(network[node])}
        cut = [part & half for part in nx.connected_components(network) if part & half and part - half]
        assert len(cut) <= 1 and all(nx.is_connected(network.subgraph(part)) for part in cut)
    assert "have no neighbour in the training half" in splits.notes[0]


def test_bfs_says_why_when_nothing_is_left_to_test():
    reviews = pd.DataFrame(
        [(f"u{n}", f"p{p}") for n in range(8) for p in range(3)], columns=["reviewer", "product"]
    )
    labels = pd.DataFrame({"reviewer": [f"u{n}" for n in range(8)], "label": [0, 1] * 4})
    with pytest.raises(InputError, match="leaves nothing to test"):
        study_of(reviews, labels).get(bfs_splits)
    with pytest.raises(InputError, match="0 fake and 0 genuine"):
        study_of(reviews, labels, min_products=4).get(bfs_splits)
