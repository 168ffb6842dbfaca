"""A meeting is a group on one of its common products, with each member's opinion there."""

from dataclasses import dataclass

import numpy as np

from spamviz.collusion.groups import groups
from spamviz.collusion.opinions import opinions
from spamviz.engine.buckets import Buckets
from spamviz.indicators.arithmetic import owners, spans
from spamviz.indicators.indicator import TooMuchWorkError
from spamviz.study import Study, step

# Members × products, summed over groups. Each takes some 30 bytes while it is worked on.
MOST_OPINIONS = 50_000_000


@dataclass(frozen=True, eq=False)
class Meetings:
    products: Buckets  # each group's products; a place in `products.rows` is a meeting
    bounds: np.ndarray  # meeting m has `opinions[bounds[m]:bounds[m + 1]]`
    opinions: np.ndarray

    @property
    def product(self) -> np.ndarray:
        return self.products.rows

    def over_members(self, reduction: np.ufunc, of_opinion: np.ndarray) -> np.ndarray:
        """Reduce a value of each opinion to one for each meeting."""
        return reduction.reduceat(of_opinion[self.opinions], self.bounds[:-1])

    def highest(self, of_meeting: np.ndarray) -> np.ndarray:
        """The highest value among each group's meetings."""
        return np.maximum.reduceat(of_meeting, self.products.starts[:-1])


def crossed(outer: Buckets, inner: Buckets) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pair each group's outer codes with all its inner ones. Gives the runs' bounds and both codes."""
    group = owners(outer.starts)
    sizes = inner.sizes[group]
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    return bounds, np.repeat(outer.rows, sizes), inner.rows[spans(inner.starts[group], sizes)]


@step(groups, opinions)
def meetings(study: Study) -> Meetings:
    found = study.get(groups)
    if found.members.sizes @ found.products.sizes > MOST_OPINIONS:
        raise TooMuchWorkError(
            f"The {len(found):,} groups are too many to compare review by review. Raise min_members or "
            "min_products."
        )
    bounds, products, members = crossed(found.products, found.members)
    return Meetings(found.products, bounds, study.get(opinions).find(members, products))
