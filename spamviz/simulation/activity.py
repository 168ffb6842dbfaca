"""Reviews as numbers, before they get ids and words."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

ORIGINS = ("ordinary", "launch", "sale", "fans", "friends", "incentive", "complaints", "campaign", "cover")
REGULAR = -1  # stands for an account that is already on the site, until one is chosen
NO_CAMPAIGN = -1

_DEFAULTS = {
    "verified": (0.85, np.float32),
    "fresh": (0.3, np.float32),
    "disguise": (1, np.float32),
    "device": (0, np.int64),
    "script": (0, np.int64),
    "campaign": (NO_CAMPAIGN, np.int32),
}


@dataclass(frozen=True, eq=False)
class Activity:
    """One entry a review. What concerns an account is read from its first review."""

    origin: np.ndarray  # a position in ORIGINS
    account: np.ndarray
    product: np.ndarray
    day: np.ndarray
    rating: np.ndarray
    verified: np.ndarray  # the chance that the purchase is verified
    fresh: np.ndarray  # the chance that the account was opened just before its first review
    disguise: np.ndarray  # 1 is like any honest account
    device: np.ndarray  # equal where a device is shared; 0 is the account's own
    script: np.ndarray  # equal where a text is shared; 0 is the account's own words
    campaign: np.ndarray  # the account's campaign, on its cover reviews too

    @classmethod
    def of(
        cls,
        origin: str,
        account: np.ndarray,
        product: np.ndarray,
        day: np.ndarray,
        rating: np.ndarray,
        **rest: Any,
    ) -> Activity:
        count = len(account)
        others = {
            name: np.full(count, rest.get(name, usual), kind) for name, (usual, kind) in _DEFAULTS.items()
        }
        return cls(
            np.full(count, ORIGINS.index(origin), np.int8),
            account.astype(np.int32),
            product.astype(np.int32),
            day.astype(np.int32),
            rating.astype(np.int8),
            **others,
        )

    def __len__(self) -> int:
        return len(self.account)

    def __getitem__(self, rows: np.ndarray | slice) -> Activity:
        return Activity(*(getattr(self, column.name)[rows] for column in fields(self)))

    def comes_from(self, origin: str) -> np.ndarray:
        return self.origin == ORIGINS.index(origin)


def stack(parts: Sequence[Activity]) -> Activity:
    """More reviews by the same accounts."""
    return Activity(*(np.concatenate([getattr(part, c.name) for part in parts]) for c in fields(Activity)))


def gather(parts: Sequence[Activity]) -> Activity:
    """The reviews of different people: each part's accounts get numbers of their own."""
    renumbered, taken = [], 0
    for part in parts:
        renumbered.append(
            replace(part, account=np.where(part.account == REGULAR, REGULAR, part.account + taken))
        )
        taken += int(part.account.max(initial=-1)) + 1
    return stack(renumbered)
