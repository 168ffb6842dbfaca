"""Positions as unit vectors, which know no date line and no pole."""

import numpy as np

EARTH_KM = 6371.0


def vectors_of(latitude: np.ndarray | float, longitude: np.ndarray | float) -> np.ndarray:
    north, east = np.radians(latitude), np.radians(longitude)
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=-1)


def degrees_of(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Latitude and longitude."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def distance_km(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The great-circle distance."""
    gap = one - other
    straight = np.sqrt(np.einsum("...i,...i->...", gap, gap))
    return 2 * EARTH_KM * np.arcsin(np.minimum(straight / 2, 1))


def chord(km: np.ndarray | float) -> np.ndarray:
    """The straight line between two unit vectors that are this far apart on the ground."""
    return 2 * np.sin(np.minimum(km / EARTH_KM, np.pi) / 2)


def compass(centre: np.ndarray) -> np.ndarray:
    """The rows up, east and north, as seen from a position."""
    latitude, longitude = degrees_of(centre)
    east = vectors_of(0.0, longitude + 90)
    return np.stack([centre, east, vectors_of(latitude + 90, longitude)])


def circle(centre: np.ndarray, km: float, bearings: np.ndarray) -> np.ndarray:
    """The positions at one distance from the centre. Bearings are degrees clockwise from north."""
    angle, turn = km / EARTH_KM, np.radians(bearings)
    up = np.full(len(turn), np.cos(angle))
    return np.column_stack([up, np.sin(angle) * np.sin(turn), np.sin(angle) * np.cos(turn)]) @ compass(centre)


def in_words(km: float) -> str:
    if km < 0.995:
        return f"{round(km * 1000, -1):.0f} m"
    return f"{km:.2g} km" if km < 9.95 else f"{km:,.0f} km"
