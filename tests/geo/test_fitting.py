import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from hypothesis import given, settings
from hypothesis import strategies as st

from spamviz.geo.chain import Chain, Sequences, observed
from spamviz.geo.fitting import LEAST_VARIANCE, SETTINGS, BatchedHMM, decode, fit_chain

TRUE = Chain(
    np.array([0.9, 0.1]), np.array([[0.95, 0.05], [0.3, 0.7]]), np.array([1.0, 7.0]), np.array([1.0, 0.5])
)


def plain(chain, **options):
    model = GaussianHMM(len(chain.means), **{"init_params": "", **options})
    model.startprob_, model.transmat_ = chain.start, chain.transitions
    model.means_, model.covars_ = chain.means[:, None], chain.variances[:, None]
    return model


def random_chain(random, states):
    rows = random.dirichlet(np.ones(states), states + 1)
    return Chain(rows[0], rows[1:], random.uniform(0, 8, states), random.uniform(1, 4, states))


def drawn(chain, tracks, seed):
    random = np.random.default_rng(seed)
    states = [random.choice(len(chain.means), tracks, p=chain.start)]
    for _ in range(29):
        states.append((random.random((tracks, 1)) > chain.transitions.cumsum(axis=1)[states[-1]]).sum(axis=1))
    lengths = random.integers(1, 31, tracks)
    states = np.array(states).T[np.arange(30) < lengths[:, None]]
    return Sequences(random.normal(chain.means[states], np.sqrt(chain.variances[states])), lengths)


@given(seed=st.integers(0, 10_000), states=st.integers(1, 5))
def test_likelihoods_match_plain_hmmlearn(seed, states):
    chain, sequences = random_chain(np.random.default_rng(seed), states), drawn(TRUE, 6, seed)
    tracks = np.split(sequences.values[:, None], np.cumsum(sequences.lengths)[:-1])
    expected = [plain(chain).score(track) for track in tracks]
    assert chain.log_likelihoods(sequences) == pytest.approx(expected, rel=1e-10)


@settings(max_examples=6)
@given(seed=st.integers(0, 10_000), states=st.integers(1, 3))
def test_fitted_parameters_match_plain_hmmlearn_from_the_same_start(seed, states):
    start, sequences = random_chain(np.random.default_rng(seed), states), drawn(TRUE, 40, seed)
    data, rounds = (sequences.values[:, None], sequences.lengths), {"n_iter": 10, "tol": -np.inf}
    ours, theirs = BatchedHMM.at(start, **rounds).fit(*data), plain(start, **SETTINGS, **rounds).fit(*data)
    for name in ("startprob_", "transmat_", "means_", "covars_"):
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name), rel=1e-8)


def test_a_long_track_far_from_every_state_keeps_a_finite_and_right_likelihood():
    narrow = Chain(TRUE.start, TRUE.transitions, np.array([-2.3, -2.0]), np.full(2, LEAST_VARIANCE))
    values = np.tile([9.9, -2.3], 15_000)
    ours = narrow.log_likelihoods(Sequences(values, np.array([len(values)])))
    assert ours == pytest.approx([plain(narrow).score(values[:, None])])


@pytest.mark.parametrize("seed", range(4))
def test_any_seed_finds_the_true_chain_with_home_first(seed):
    chain = fit_chain(drawn(TRUE, 2_000, 0), 2, seed)
    assert chain.means == pytest.approx(TRUE.means, abs=0.05)
    assert chain.transitions == pytest.approx(TRUE.transitions, abs=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_far_state_is_found_although_a_split_of_the_home_state_is_an_optimum_too(seed):
    moves = np.array([[0.7, 0.29, 0.01], [0.29, 0.7, 0.01], [0.25, 0.25, 0.5]])
    truth = Chain(np.array([0.5, 0.5, 0.0]), moves, np.array([0.0, 3.0, 8.0]), np.full(3, 0.3))
    assert fit_chain(drawn(truth, 600, 1), 3, seed).means == pytest.approx(truth.means, abs=0.2)


@pytest.mark.parametrize("states", [1, 2, 6])
def test_tracks_that_never_leave_one_shop_give_a_usable_chain_and_no_warning(states, caplog):
    chain = fit_chain(Sequences(observed(np.zeros(5)), np.array([5])), states)
    assert chain.variances.min() >= LEAST_VARIANCE
    assert np.isfinite(chain.log_likelihoods(drawn(TRUE, 5, 0))).all()
    assert not caplog.records


def test_decoding_tells_home_from_far():
    assert decode(TRUE, observed(np.array([2, 3, 1500, 1400, 1]))).tolist() == [0, 0, 1, 1, 0]
