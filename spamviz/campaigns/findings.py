"""What each check hands over: its findings, and a row for each review in one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

# A review is left out of a finding if it is more likely than this to be a bystander's.
MOST_INNOCENCE = 0.2
# Nothing is built on a finding in more doubt than this.
SOLID = 0.05


@dataclass(frozen=True)
class Findings:
    """`found` is indexed by finding, with `doubt` (a q-value), `p_value`, `seen` and `expected`.

    `reviews` has `finding`, `row`, `reviewer`, `named`, `product`, `day`, `stars` and `innocence`.
    Each check adds the columns that its sentences need.
    """

    found: pd.DataFrame
    reviews: pd.DataFrame
    near_misses: pd.DataFrame | None = None  # `row` and `chance`, for reviews that fell short of a finding

    def __post_init__(self) -> None:
        """Partitions hand over their rows in any order, and that must break no tie."""
        object.__setattr__(self, "found", self.found.sort_index())
        object.__setattr__(self, "reviews", self.reviews.sort_values(["finding", "row"], ignore_index=True))

    @property
    def solid_reviews(self) -> pd.DataFrame:
        return self.reviews[self.reviews["finding"].isin(self.found.index[self.found["doubt"] <= SOLID])]


def components(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """The connected component of each of `count` nodes, given the edges."""
    if not count:
        return np.empty(0, np.int32)
    edges = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(edges, directed=False)[1]
