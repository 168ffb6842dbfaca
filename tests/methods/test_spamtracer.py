import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import GaussianHMM
from sklearn.metrics import roc_auc_score

import spamviz
from spamviz.dumps.labelling import read_labels
from spamviz.geo.unusual import one_chain
from spamviz.methods.spamtracer import METHOD, two_chains
from spamviz.simulation.travel import travellers
from spamviz.study import Study


@pytest.fixture(scope="module")
def site():
    return travellers(accounts=600, reviews=50, seed=11)


def study_of(reviews, labels, **settings):
    dump = spamviz.load(reviews)
    return Study(dump, settings, read_labels(dump, labels))


def scores_of(study):
    return pd.Series(study.get(METHOD.predict).scores, study.dump.reviewer_ids.to_pylist())


def test_classes_that_differ_only_in_order_are_told_apart(site):
    reviews, labels = site
    scores = spamviz.score(spamviz.load(reviews), labels[:300], method="spamtracer").reviewers
    unseen = labels[300:].merge(scores, on="reviewer")
    assert roc_auc_score(unseen["label"], unseen["score"]) >= 0.95


def test_a_chain_of_one_state_sees_no_order_and_so_cannot_tell_them_apart(site):
    reviews, labels = site
    scores = scores_of(study_of(reviews, labels[:300], states=1))
    assert roc_auc_score(labels["label"][300:], scores[labels["reviewer"][300:]]) < 0.6


@pytest.mark.parametrize("prior", [None, 0.05])
def test_the_score_is_the_posterior_from_plain_hmmlearn_likelihoods(site, prior):
    study = study_of(*site, prior=prior)
    model, tracks = study.get(two_chains), spamviz.radius_tracks(study.dump)
    track = np.log(tracks.loc[tracks["reviewer"] == "traveller-3", ["radius_km"]].to_numpy() + 0.1)
    likelihoods = []
    for chain in (model.fake, model.genuine):
        plain = GaussianHMM(2)
        plain.startprob_, plain.transmat_ = chain.start, chain.transitions
        plain.means_, plain.covars_ = chain.means[:, None], chain.variances[:, None]
        likelihoods.append(np.exp(plain.score(track)))
    share = prior or site[1]["label"].mean()
    expected = share * likelihoods[0] / (share * likelihoods[0] + (1 - share) * likelihoods[1])
    assert scores_of(study)["traveller-3"] == pytest.approx(expected, rel=1e-8)


def test_neither_names_nor_row_order_move_a_score(site):
    reviews, labels = site
    renamed = [
        table.assign(reviewer="x" + table["reviewer"]).sample(frac=1, random_state=0) for table in site
    ]
    before, after = scores_of(study_of(reviews, labels)), scores_of(study_of(*renamed))
    assert after["x" + before.index].tolist() == pytest.approx(before.tolist(), rel=1e-6)


def test_an_account_with_too_few_located_reviews_gets_no_score(site):
    reviews, labels = site
    reviews = pd.concat(
        [reviews, reviews[:4].assign(reviewer="short"), reviews[:5].assign(reviewer="enough")]
    )
    scores = scores_of(study_of(reviews, labels))
    assert scores[scores.isna()].index.tolist() == ["short"]


def test_the_reasons_give_the_accounts_own_numbers(site):
    reviews, labels = site
    home, away = (40.75, -73.99), (34.05, -118.24)
    hopper = pd.DataFrame([home, away] * 4 + [home], columns=["latitude", "longitude"])
    hopper = hopper.assign(
        reviewer="hopper", product=["h", "a"] * 4 + ["h"], date=pd.date_range("2020", periods=9)
    )
    study = study_of(pd.concat([reviews.drop(columns="generated"), hopper]), labels)
    (reasons,) = METHOD.explain(study, np.array([study.dump.reviewer_ids.to_pylist().index("hopper")]))
    for fact in ("9 located reviews", "for a fake account as", "4 (44%) more than 50 km", "8 of its 8 moves"):
        assert fact in reasons


def test_with_no_labels_the_shuffled_tracks_rank_as_unusual(site):
    reviews, labels = site
    study = study_of(reviews, labels)
    single = study.get(one_chain)
    assert roc_auc_score(study.labels.reviewers[single.accounts], single.surprise) > 0.7


def test_what_cannot_be_fitted_is_explained(site):
    reviews, labels = site
    with pytest.raises(spamviz.InputError, match="No account has 51 located reviews"):
        scores_of(study_of(reviews, labels, min_reviews=51))
    fakes = labels["reviewer"][labels["label"] == 1]
    short_fakes = reviews[~reviews["reviewer"].isin(fakes) | ~reviews["reviewer"].duplicated()]
    with pytest.raises(spamviz.InputError, match="No account labelled fake has 5"):
        scores_of(study_of(short_fakes, labels))


def test_a_dump_of_one_city_is_told_to_expect_little(site):
    reviews, labels = site
    local = reviews[reviews["product"].str.removeprefix("shop-").astype(int) < 300]
    assert any(
        "needs accounts that travel" in note for note in study_of(local, labels).get(METHOD.predict).notes
    )


def test_declaring_the_method_imports_neither_hmmlearn_nor_scikit_learn():
    script = "import sys, spamviz.methods.spamtracer; print({'hmmlearn', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
