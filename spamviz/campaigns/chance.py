"""Tail probabilities, and the control of false discoveries."""

import math

import numpy as np
from scipy.special import betainc, betaln, gammaln

from spamviz.engine.kernels import kernel

# A finding in more doubt than this is dropped, whatever level the user sets.
MOST_DOUBT = 0.25


def discovery_rates(p_values: np.ndarray, tests: float | None = None) -> np.ndarray:
    """Benjamini and Hochberg's q-values. `tests` counts those whose p-values were too large to keep."""
    order = np.argsort(p_values)[::-1]
    scaled = p_values[order] * (len(order) if tests is None else tests) / np.arange(len(order), 0, -1)
    rates = np.empty(len(order))
    rates[order] = np.minimum(np.minimum.accumulate(scaled), 1)
    return rates


def adaptive_discovery_rates(p_values: np.ndarray) -> np.ndarray:
    """Storey's q-values: the p-values above one half tell how many of the tests are of nothing."""
    return discovery_rates(p_values, min(len(p_values), 2 * (1 + np.sum(p_values > 0.5))))


def binomial_tail(seen: np.ndarray, trials: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The chance of at least `seen`."""
    return np.where(seen > 0, betainc(np.maximum(seen, 1), np.maximum(trials - seen, 0) + 1, share), 1.0)


def loose_binomial_tail(
    seen: np.ndarray, trials: np.ndarray, share: np.ndarray, trust: np.ndarray
) -> np.ndarray:
    """The same where the share is itself known only as well as `trust` reviews would tell it (beta-binomial)."""
    terms = (trials - seen + 1).astype(np.int64)
    test = np.repeat(np.arange(len(seen)), terms)
    misses = np.arange(terms.sum()) - np.repeat(terms.cumsum() - terms, terms)
    hits, for_, against = trials[test] - misses, (share * trust)[test], ((1 - share) * trust)[test]
    ways = gammaln(hits + misses + 1) - gammaln(hits + 1) - gammaln(misses + 1)
    chances = np.exp(ways + betaln(hits + for_, misses + against) - betaln(for_, against))
    return np.minimum(np.bincount(test, chances, len(seen)), 1)


@kernel
def poisson_surprise(seen: float, expected: float) -> float:
    """Minus the log of Chernoff's bound on seeing so many."""
    return seen * math.log(seen / expected) - seen + expected if seen > expected else 0.0


@kernel
def binomial_surprise(seen: float, trials: float, share: float) -> float:
    if seen <= trials * share:
        return 0.0
    rest = trials - seen
    return seen * math.log(seen / (trials * share)) + (
        rest * math.log(rest / (trials * (1 - share))) if rest > 0 else 0.0
    )


@kernel
def log_ways(among: int, chosen: int) -> float:
    return math.lgamma(among + 1.0) - math.lgamma(chosen + 1.0) - math.lgamma(among - chosen + 1.0)
