"""The radii of one class of accounts beside its chain's Gaussians (SpamTracer, Figure 3 and Table 2)."""

from dataclasses import dataclass

import numpy as np

from spamviz.geo.chain import OFFSET_KM, Chain, Sequences, radius_of
from spamviz.geo.sphere import in_words

# From the centre to the far side of the Earth.
BIN_EDGES = np.linspace(np.log(OFFSET_KM), np.log(20_100), 62)


@dataclass(frozen=True, eq=False)
class Profile:
    chain: Chain
    accounts: int
    reviews: int
    mean_km: float
    deviation_km: float
    shares: np.ndarray  # of the reviews, between BIN_EDGES
    weights: np.ndarray  # of the reviews, in each state

    def in_words(self) -> dict[str, str]:
        """A row of Table 2, and where each state lies."""
        states = zip(self.chain.state_names, radius_of(self.chain.means), self.weights, strict=True)
        return {
            "Accounts": f"{self.accounts:,}",
            "Reviews": f"{self.reviews:,}",
            "Mean radius": in_words(self.mean_km),
            "Standard deviation": in_words(self.deviation_km),
            **{f"{name} state": f"{weight:.0%}, around {in_words(km)}" for name, km, weight in states},
        }

    def gaussians(self, observations: np.ndarray) -> np.ndarray:
        """A row for each state, on the scale of `shares`."""
        means, variances = self.chain.means[:, None], self.chain.variances[:, None]
        densities = np.exp(-((observations - means) ** 2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
        return densities * self.weights[:, None] * (BIN_EDGES[1] - BIN_EDGES[0])


def profile_of(chain: Chain, sequences: Sequences) -> Profile:
    reviews, km = len(sequences.values), radius_of(sequences.values)
    shares = np.histogram(sequences.values, len(BIN_EDGES) - 1, (BIN_EDGES[0], BIN_EDGES[-1]))[0] / reviews
    weights = chain.expect(sequences).moments[:, 0] / reviews
    return Profile(chain, len(sequences.lengths), reviews, km.mean(), km.std(), shares, weights)
