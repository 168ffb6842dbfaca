"""Collective classification against Xu's Algorithm 2, written out with loops."""

import math

import numpy as np
import pytest

import spamviz
from spamviz.methods import collective, svm
from tests.methods.ring_site import by_id, ring_site, study_of


def naive_inference(own, labels, links, nodes, iterations):
    beliefs = {**own, **labels}
    free = [node for node in nodes if node not in labels]
    neighbours = {node: [] for node in nodes}
    for source, target, weight in links:
        neighbours[source].append((target, weight))
        neighbours[target].append((source, weight))
    for turn in range(1, iterations + 1):
        proposed = {}
        for node in free:
            fake = own[node] * math.exp(sum(w * beliefs[other] for other, w in neighbours[node]))
            genuine = (1 - own[node]) * math.exp(
                sum(w * (1 - beliefs[other]) for other, w in neighbours[node])
            )
            proposed[node] = fake / (fake + genuine)
        confident = sorted(free, key=lambda node: -abs(proposed[node] - 0.5))
        beliefs |= {node: proposed[node] for node in confident[: math.ceil(turn * len(free) / iterations)]}
    return beliefs


@pytest.mark.parametrize("settings", [{}, {"iterations": 3, "window": 400}, {"iterations": 0}])
def test_beliefs_follow_the_algorithm(settings):
    reviews, labels = ring_site(rings=3, honest=50)
    labels = labels.iloc[::3].copy()
    labels.iloc[::4, 1] = 1 - labels.iloc[::4, 1]  # some wrong labels keep the beliefs away from 0 and 1
    study = study_of(reviews, labels, **settings)
    links = spamviz.colluder_graph(study.dump, window=settings.get("window", 50))
    expected = naive_inference(
        by_id(study, study.get(svm.METHOD.predict).scores).to_dict(),
        dict(labels.to_numpy()),
        links[["source", "target", "weight"]].to_numpy(),
        {account for members in spamviz.find_groups(study.dump)["members"] for account in members},
        settings.get("iterations", 10),
    )
    found = by_id(study, study.get(collective.METHOD.predict).scores)
    assert found.to_dict() == pytest.approx(expected, abs=1e-5)


def test_an_account_without_links_keeps_its_own_evidence():
    from scipy.sparse import csr_array

    weights = csr_array(np.array([[0, 2.0, 0], [2.0, 0, 0], [0, 0, 0]]))
    beliefs = collective.infer(weights, np.array([1, 0.5, 0.8]), np.array([1, 2]), 10)
    assert beliefs == pytest.approx([1, 1 / (1 + math.exp(-2)), 0.8])
