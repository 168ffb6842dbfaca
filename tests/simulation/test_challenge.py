import numpy as np
import pytest

from spamviz.dumps.labels import FAKE, UNKNOWN
from spamviz.methods.catalogue import METHODS
from spamviz.methods.method import Method, Prediction
from spamviz.simulation.campaign import Campaign
from spamviz.simulation.challenge import Challenge
from spamviz.simulation.site import simulate
from spamviz.study import step


@pytest.fixture(scope="module")
def site():
    return simulate(4_000, seed=3)


@pytest.fixture(scope="module")
def challenge(site):
    return Challenge.of(site, Campaign(size=20, disguise=0))


def method_of(score, needs_labels=True):
    return Method(
        "made up",
        "",
        "",
        step(labels=True)(lambda study: Prediction(score(study))),
        needs_labels=needs_labels,
    )


def test_the_planted_accounts_are_those_that_the_site_did_not_have(site, challenge):
    names = challenge.study.dump.reviewer_ids.to_pylist()
    new = set(names) - set(site.reviewers["reviewer"].to_pylist())
    assert {names[code] for code in challenge.planted} == new
    assert len(new) == 20


def test_a_method_that_copies_its_labels_catches_nobody(challenge):
    labels, dump = challenge.study.labels, challenge.study.dump
    tested = np.r_[challenge.planted, challenge.honest]
    assert (labels.reviewers == FAKE).any()
    assert (labels.reviewers[tested] == UNKNOWN).all()
    assert (labels.reviews[np.isin(dump.reviewer, tested)] == UNKNOWN).all()
    assert (
        challenge.catch(method_of(lambda study: 1.0 * (study.labels.of_accounts(dump) == FAKE))).caught == 0
    )


def test_a_method_that_needs_no_labels_gets_none_and_flagging_everybody_shows(challenge):
    def everybody(study):
        assert study.labels is None
        return np.ones(study.dump.reviewer_count)

    catch = challenge.catch(method_of(everybody, needs_labels=False))
    assert (catch.caught, catch.accused) == (20, len(challenge.honest))


def test_an_account_that_can_not_be_judged_is_missed(challenge):
    catch = challenge.catch(method_of(lambda study: np.full(study.dump.reviewer_count, np.nan)))
    assert (catch.caught, catch.unjudged) == (0, 20)


def test_a_plain_ring_is_caught_without_labels(challenge):
    assert challenge.catch(METHODS["auto"]).caught > 15
