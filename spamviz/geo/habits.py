"""How accounts travel, in numbers that a moderator can check on the map."""

from dataclasses import dataclass

import numpy as np

from spamviz.geo.chain import observed, radius_of
from spamviz.geo.cities import CITY_KM
from spamviz.geo.radius import tracks
from spamviz.study import Study, step


@dataclass(frozen=True, eq=False)
class Habits:
    """For each reviewer code."""

    reviews: np.ndarray
    away: np.ndarray  # reviews more than CITY_KM from the centre
    crossings: np.ndarray  # from one review to the next, between home and away
    typical_km: np.ndarray  # the mean radius, on the model's logarithmic scale
    furthest_km: np.ndarray

    def away_share(self, accounts: np.ndarray) -> float:
        return self.away[accounts].sum() / self.reviews[accounts].sum()

    def crossing_share(self, accounts: np.ndarray) -> float:
        return self.crossings[accounts].sum() / max((self.reviews[accounts] - 1).sum(), 1)


@step(tracks)
def habits(study: Study) -> Habits:
    found = study.get(tracks)
    present = found.sizes > 0
    firsts = found.starts[:-1][present]

    def per_account(values: np.ndarray, combine: np.ufunc = np.add) -> np.ndarray:
        totals = np.zeros(len(present), values.dtype)
        totals[present] = combine.reduceat(values, firsts)
        return totals

    away = (found.radius > CITY_KM).astype(np.int32)
    crossed = away ^ np.roll(away, 1)
    crossed[firsts] = 0
    typical = radius_of(per_account(observed(found.radius)) / np.maximum(found.sizes, 1))
    furthest = per_account(found.radius, np.maximum)
    return Habits(found.sizes, per_account(away), per_account(crossed), typical, furthest)
