"""Which places are in one city."""

import numpy as np
lazy from scipy.spatial import KDTree

from spamviz.geo.sphere import EARTH_KM, chord

CITY_KM = 50  # with no names, a city reaches this far from its busiest spot
NAMESAKE_KM = 300  # further apart than this, places with one city name are in two cities
_CELL_KM = 5


def cities_of(vectors: np.ndarray, names: np.ndarray) -> np.ndarray:
    """A city code for each position, by the code of its city's name or, where that is -1, by distance."""
    city = np.full(len(vectors), -1, np.int32)
    named = names >= 0
    if named.any():
        city[named] = _gather(vectors[named], names[named], NAMESAKE_KM)
    if named.any() and not named.all():
        gap, nearest = KDTree(vectors[named]).query(vectors[~named], distance_upper_bound=chord(CITY_KM))
        city[np.flatnonzero(~named)[np.isfinite(gap)]] = city[named][nearest[np.isfinite(gap)]]
    if (left := city < 0).any():
        city[left] = city.max() + 1 + _gather(vectors[left], np.zeros(left.sum(), np.int64), CITY_KM)
    return city


def _gather(vectors: np.ndarray, kinds: np.ndarray, reach_km: float) -> np.ndarray:
    """Number the hubs, and give each position its nearest one of the same kind.

    The busiest spot that no hub reaches becomes the next hub. Unlike squares of a grid, this cuts no
    town in two; unlike chains of neighbours, it does not make one city of a whole coast.
    """
    side = int(2 * EARTH_KM / _CELL_KM) + 1
    x, y, z = ((vectors + 1) * (EARTH_KM / _CELL_KM)).astype(np.int64).T
    keys = ((kinds.astype(np.int64) * side + x) * side + y) * side + z
    cells, cell, counts = np.unique(keys, return_inverse=True, return_counts=True)
    middles = [np.bincount(cell, axis) / counts for axis in vectors.T]
    # On a fourth axis, kinds lie further apart than any two positions.
    spots = np.column_stack([*middles, 4.0 * (cells // side**3)])

    tree, reached, hubs = KDTree(spots), np.zeros(len(spots), bool), []
    for spot in np.argsort(-counts, kind="stable").tolist():
        if not reached[spot]:
            hubs.append(spot)
            reached[tree.query_ball_point(spots[spot], chord(reach_km))] = True
    return KDTree(spots[hubs]).query(spots)[1][cell]
