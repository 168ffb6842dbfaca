"""The neighbours that have a say in an account's score."""

from dataclasses import dataclass

import numpy as np

from spamviz.dumps.labels import FAKE
from spamviz.methods.nearest import NOBODY


@dataclass(frozen=True)
class Votes:
    """A row for each account asked about, and a column for each of its voters, the closest first."""

    voters: np.ndarray  # reviewer codes; NOBODY where there are too few
    similarity: np.ndarray  # Xu's equation 5, or a link's weight; 0 for a voter chosen by indicators
    notes: tuple[str, ...] = ()

    def tally(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each account's votes for fake, and all its votes."""
        cast = self.voters != NOBODY
        return (cast & (labels[self.voters] == FAKE)).sum(axis=1), cast.sum(axis=1)

    def shares(self, labels: np.ndarray) -> np.ndarray:
        return np.divide(*self.tally(labels))


def tally_sentence(fake: int, cast: int, which: str) -> str:
    if cast == 1:
        return f"The labelled account {which} is {'fake' if fake else 'genuine'}."
    return f"{fake} of the {cast} labelled accounts {which} {'is' if fake == 1 else 'are'} fake."
