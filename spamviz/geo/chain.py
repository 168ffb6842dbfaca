"""A Gaussian hidden Markov chain over log radii, and its likelihood for many tracks at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spamviz.engine.kernels import kernel

OFFSET_KM = 0.1  # keeps the logarithm finite for a shop at the very centre


def observed(radius_km: np.ndarray) -> np.ndarray:
    return np.log(radius_km + OFFSET_KM)


def radius_of(observation: np.ndarray) -> np.ndarray:
    return np.maximum(np.exp(observation) - OFFSET_KM, 0)


class Sequences(NamedTuple):
    """Several tracks' observations, one after the other."""

    values: np.ndarray
    lengths: np.ndarray

    def only(self, chosen: np.ndarray) -> Sequences:
        return Sequences(self.values[np.repeat(chosen, self.lengths)], self.lengths[chosen])


class Expectations(NamedTuple):
    """What a round of Baum-Welch expects of the hidden states, summed over all sequences."""

    log_likelihoods: np.ndarray  # for each sequence
    first: np.ndarray
    moves: np.ndarray
    moments: np.ndarray  # for each state, the sums of 1, x and x² over its observations


@dataclass(frozen=True, eq=False)
class Chain:
    """The paper's λ = {A, B, π}. In a fitted chain, states go from the nearest to the furthest."""

    start: np.ndarray
    transitions: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def log_likelihoods(self, sequences: Sequences) -> np.ndarray:
        """Equation 6, for each sequence."""
        return self.expect(sequences, backward=False).log_likelihoods

    def expect(self, sequences: Sequences, backward: bool = True) -> Expectations:
        arrays = (sequences.values, self.start, self.transitions, self.means, self.variances)
        values, *parameters = (np.require(array, np.float64, ["C", "W"]) for array in arrays)
        lengths = np.require(sequences.lengths, np.int64, ["C", "W"])
        longest = int(lengths.max(initial=0))
        return Expectations(*_forward_backward(values, lengths, longest, backward, *parameters))

    @property
    def state_names(self) -> list[str]:
        between = len(self.means) - 2
        if between < 0:
            return ["Anywhere"]
        return ["Home", *(["Middle"] if between == 1 else [f"Middle {n + 1}" for n in range(between)]), "Far"]


@kernel
def _forward_backward(
    values: np.ndarray,
    lengths: np.ndarray,
    longest: int,
    backward: bool,
    start: np.ndarray,
    transitions: np.ndarray,
    means: np.ndarray,
    variances: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Rabiner's scaled recursions. Densities are taken relative to the largest, so none underflows."""
    states = len(means)
    log_likelihoods = np.zeros(len(lengths))
    first, moves, moments = np.zeros(states), np.zeros((states, states)), np.zeros((states, 3))
    forward, density = np.zeros((longest, states)), np.zeros((longest, states))
    later, ahead, height, sharpness = np.zeros(states), np.zeros(states), np.zeros(states), np.zeros(states)
    for state in range(states):
        height[state] = -0.5 * np.log(2 * np.pi * variances[state])
        sharpness[state] = 0.5 / variances[state]

    offset = 0
    for sequence in range(len(lengths)):
        length = lengths[sequence]
        total, product = 0.0, 1.0
        for at in range(length):
            largest = -np.inf
            for state in range(states):
                gap = values[offset + at] - means[state]
                density[at, state] = height[state] - sharpness[state] * gap * gap
                largest = max(largest, density[at, state])
            scale = 0.0
            for state in range(states):
                below = density[at, state] - largest
                density[at, state] = 1.0 if below == 0 else np.exp(below)
                arriving = start[state] if at == 0 else 0.0
                for before in range(states if at else 0):
                    arriving += forward[at - 1, before] * transitions[before, state]
                forward[at, state] = arriving * density[at, state]
                scale += forward[at, state]
            inverse = 1 / scale
            for state in range(states):
                forward[at, state] *= inverse
                density[at, state] *= inverse
            total += largest
            product *= scale
            if product < 1e-100:  # a logarithm at every step would cost a third of the time
                total, product = total + np.log(product), 1.0
        log_likelihoods[sequence] = total + np.log(product)

        for at in range(length - 1 if backward else -1, -1, -1):
            value = values[offset + at]
            for state in range(states):
                later[state] = 1.0 if at == length - 1 else 0.0
                for after in range(0 if at == length - 1 else states):
                    onward = transitions[state, after] * ahead[after]
                    moves[state, after] += forward[at, state] * onward
                    later[state] += onward
            for state in range(states):
                ahead[state] = later[state] * density[at, state]
                posterior = forward[at, state] * later[state]
                moments[state, 0] += posterior
                moments[state, 1] += posterior * value
                moments[state, 2] += posterior * value * value
                if at == 0:
                    first[state] += posterior
        offset += length
    return log_likelihoods, first, moves, moments
