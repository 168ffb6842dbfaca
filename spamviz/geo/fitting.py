"""Fitting and decoding a chain. hmmlearn is slow to import, so import this module lazily."""

from typing import Any

import numpy as np
from hmmlearn.hmm import GaussianHMM

from spamviz import progress
from spamviz.geo.chain import Chain, Sequences

# Shops known only by their city all lie at radius 0. A state would shrink onto them without end,
# and the class with more such reviews would win every comparison.
LEAST_VARIANCE = 0.05
TRIAL_REVIEWS = 10_000  # starts compete on about this many reviews
TRIAL_ROUNDS, MOST_ROUNDS = 15, 200
TOLERANCE = 1e-5  # the least gain in log-likelihood, per review, that is worth another round
RANDOM_STARTS = 3
SETTINGS: dict[str, Any] = {
    "init_params": "",
    # Half a sighting of everything: a move that training never saw is unlikely, not impossible.
    "startprob_prior": 1.5,
    "transmat_prior": 1.5,
    "means_weight": 1e-9,  # a state that nothing reaches keeps a finite mean
    "covars_prior": 0.0,
}


class BatchedHMM(GaussianHMM):
    """hmmlearn's EM loop for one feature, with an E-step that takes all sequences in one call."""

    @classmethod
    def at(cls, chain: Chain, **settings: Any) -> BatchedHMM:
        model = cls(len(chain.means), **SETTINGS, **settings)
        model.startprob_, model.transmat_ = chain.start, chain.transitions
        model.means_, model.covars_ = chain.means[:, None], chain.variances[:, None]
        return model

    @property
    def chain(self) -> Chain:
        return Chain(self.startprob_, self.transmat_, self.means_[:, 0], self._covars_[:, 0])

    def _do_estep(self, X: np.ndarray, lengths: np.ndarray) -> tuple[dict[str, Any], float]:
        progress.report("Fitting the chains")
        expected = self.chain.expect(Sequences(X[:, 0], lengths))
        stats = {
            "nobs": len(lengths),
            "start": expected.first,
            "trans": expected.moves,
            "post": expected.moments[:, 0],
            "obs": expected.moments[:, 1:2],
            "obs**2": expected.moments[:, 2:3],
        }
        return stats, expected.log_likelihoods.sum()

    def _do_mstep(self, stats: dict[str, Any]) -> None:
        super()._do_mstep(stats)
        self._covars_: np.ndarray = np.maximum(self._covars_, LEAST_VARIANCE)

    def _compute_lower_bound(self, curr_logprob: float) -> float:
        """With priors it is this sum that never falls; hmmlearn would watch the likelihood alone."""
        start = (self.startprob_prior - 1) * np.log(self.startprob_).sum()
        return curr_logprob + start + (self.transmat_prior - 1) * np.log(self.transmat_).sum()


def fit_chain(sequences: Sequences, states: int, seed: int = 0) -> Chain:
    """Let several starts compete on a sample of the tracks, and run the best to its end on all of them."""
    sample = _sample(sequences)
    trials = [_improve(start, sample, TRIAL_ROUNDS) for start in _starts(sample.values, states, seed)]
    best = max(trials, key=lambda chain: chain.log_likelihoods(sample).sum())
    chain = _improve(_improve(best, sample, MOST_ROUNDS), sequences, MOST_ROUNDS)
    order = np.argsort(chain.means)
    transitions = chain.transitions[np.ix_(order, order)]
    return Chain(chain.start[order], transitions, chain.means[order], chain.variances[order])


def decode(chain: Chain, values: np.ndarray) -> np.ndarray:
    """The likeliest state of each review of one track (Viterbi)."""
    return BatchedHMM.at(chain).predict(values[:, None])


def _improve(chain: Chain, sequences: Sequences, rounds: int) -> Chain:
    model = BatchedHMM.at(chain, n_iter=rounds, tol=TOLERANCE * len(sequences.values))
    # hmmlearn counts free parameters against the data and logs a warning; the priors cover that case.
    model._get_n_fit_scalars_per_param = lambda: None
    return model.fit(sequences.values[:, None], sequences.lengths).chain


def _sample(sequences: Sequences) -> Sequences:
    """Every n-th track in order of mean radius: all kinds of track, whatever the accounts are called."""
    stride = min(len(sequences.values) // TRIAL_REVIEWS, len(sequences.lengths) // 100)
    if stride < 2:
        return sequences
    sums = np.add.reduceat(sequences.values, np.cumsum(sequences.lengths) - sequences.lengths)
    chosen = np.zeros(len(sums), bool)
    chosen[np.argsort(sums / sequences.lengths)[stride // 2 :: stride]] = True
    return sequences.only(chosen)


def _starts(values: np.ndarray, states: int, seed: int) -> list[Chain]:
    """Means at even quantiles, evenly over the range (which finds a rare far state), and at random."""
    middles = (np.arange(states) + 0.5) / states
    low, high = np.quantile(values, [0.001, 0.999])
    random = np.random.default_rng(seed)
    means = [np.quantile(values, middles), low + middles * (high - low)]
    means += [random.uniform(low, high, states) for _ in range(RANDOM_STARTS)]
    even = np.full(states, 1 / states)
    variances = np.full(states, max(values.var() / states, LEAST_VARIANCE))
    return [Chain(even, (np.eye(states) + even) / 2, mean, variances) for mean in means]
