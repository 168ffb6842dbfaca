"""The years that a generated site covers, and how busy each day is. Days count from FIRST_DATE."""

import numpy as np

FIRST_DATE = np.datetime64("2023-01-01")
DAYS = 1096

_day = np.arange(DAYS)
_growth = 1 + 0.7 * _day / DAYS
_season = 1 + 0.12 * np.cos(2 * np.pi * (_day - 5) / 365.25) + 0.15 * np.cos(4 * np.pi * (_day - 15) / 365.25)
_weekday = np.array([1.2, 1.15, 1.0, 0.95, 0.9, 0.85, 0.95])[_day % 7]  # FIRST_DATE is a Sunday
_SO_FAR = np.cumsum(_growth * _season * _weekday)
_DAY_AT = np.searchsorted(_SO_FAR, (np.arange(100_000) + 0.5) / 100_000 * _SO_FAR[-1])

# The middle of July and the end of November.
SALE_DAYS = np.array([year * 365 + day for year in range(3) for day in (192, 328)])

_BUSY_HOURS = np.repeat(
    np.arange(24), [3, 2, 1, 1, 1, 1, 2, 3, 5, 6, 7, 7, 8, 8, 7, 7, 7, 8, 9, 10, 11, 10, 8, 5]
)


def day_at(share: np.ndarray) -> np.ndarray:
    """The day by which this share of all ordinary reviews has been written."""
    return _DAY_AT.take((share * len(_DAY_AT)).astype(np.int64), mode="clip")


def within_years(day: np.ndarray) -> np.ndarray:
    """Days that fall off either end are reflected back, so that none pile up on the first or last."""
    return np.abs(DAYS - 1 - np.abs(DAYS - 1 - np.abs(day)))


def seconds_into_day(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.choice(_BUSY_HOURS, count) * 3600 + rng.integers(0, 3600, count)
