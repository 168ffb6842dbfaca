"""Tail probabilities."""

import math

import numpy as np
from scipy.special import betainc

from spamviz.engine.kernels import kernel

# A finding in more doubt than this is dropped, whatever level the user sets.
MOST_DOUBT = 0.25


def binomial_tail(seen: np.ndarray, trials: np.ndarray, share: np.ndarray | float) -> np.ndarray:
    """The chance of at least `seen`."""
    return np.where(seen > 0, betainc(np.maximum(seen, 1), np.maximum(trials - seen, 0) + 1, share), 1.0)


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
