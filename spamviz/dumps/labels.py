"""What is known about which reviewers and reviews are fake."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spamviz.dumps.dump import ANONYMOUS, Dump
from spamviz.parameters import Parameter

FAKE, GENUINE, UNKNOWN = 1, 0, -1

FAKE_ABOVE = Parameter(
    "fake_above", 0.9, "Fake above", "An account is fake if over this share of its labelled reviews are.",
    low=0.5, high=0.99, step=0.01,
)  # fmt: skip
BENIGN_BELOW = Parameter(
    "benign_below", 0.2, "Genuine below", "An account is genuine if less than this share of them are fake.",
    low=0.01, high=0.5, step=0.01,
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Labels:
    """FAKE, GENUINE or UNKNOWN (int8) for each reviewer code and each review row of one dump, as given."""

    reviewers: np.ndarray
    reviews: np.ndarray

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.reviewers.tobytes() + self.reviews.tobytes()).hexdigest()[:16]

    def of_accounts(
        self, dump: Dump, fake_above: float = FAKE_ABOVE.default, benign_below: float = BENIGN_BELOW.default
    ) -> np.ndarray:
        """Each account's own label, or else the one that its labelled reviews give (SpamTracer, 4.1)."""
        known = (self.reviews != UNKNOWN) & (dump.reviewer != ANONYMOUS)
        authors = dump.reviewer[known]
        labelled = np.bincount(authors, minlength=dump.reviewer_count)
        fake = np.bincount(authors, self.reviews[known], minlength=dump.reviewer_count)
        share = np.divide(fake, labelled, out=np.full(len(fake), np.nan), where=labelled > 0)
        derived = np.select([share > fake_above, share < benign_below], [FAKE, GENUINE], UNKNOWN)
        return np.where(self.reviewers != UNKNOWN, self.reviewers, derived).astype(np.int8)
