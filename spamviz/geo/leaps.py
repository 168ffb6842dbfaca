"""Travel that no person could do. It means something only if the dates are times of visits."""

import numpy as np
lazy import pandas as pd

from spamviz.dumps.dump import MS_PER_DAY, Dump
from spamviz.geo.radius import NO_TIME, tracks
from spamviz.geo.sphere import distance_km, vectors_of
from spamviz.study import Study, step

TOP_KMH = 1000  # an airliner, with no wait at either end
SLACK_KM = 5  # for shops that are pinned a little off


@step(tracks)
def has_clock_times(study: Study) -> bool:
    """Whether dates have a time of day. Days stored in another time zone all share one or two."""
    time = study.get(tracks).time
    return len(np.unique(time[time != NO_TIME][:100_000] % MS_PER_DAY)) > 2


def looks_like_visits(dump: Dump) -> bool:
    """Check-ins have neither rating nor text. A review can be written at any time after the visit."""
    return not {"rating", "text"} & dump.roles


@step(tracks)
def leaps(study: Study) -> np.ndarray:
    """For each position in the tracks, whether it was out of reach from the one before."""
    found = study.get(tracks)
    places = found.places
    precise = (found.time != NO_TIME) & (found.time % MS_PER_DAY != 0) & places.exact[found.place]
    comparable = precise & np.roll(precise, 1)
    comparable[found.starts[:-1][found.sizes > 0]] = False
    arrivals = np.flatnonzero(comparable)
    here, there = found.place[arrivals - 1], found.place[arrivals]

    hours = (found.time[arrivals] - found.time[arrivals - 1]) / 3_600_000
    hours += (found.time[arrivals] % 60_000 == 0) / 60  # the seconds may have been cut off
    # Times may be local, and a flight to the west then looks shorter by the zones that it crosses.
    zones = np.abs((places.longitude[there] - places.longitude[here] + 180) % 360 - 180) / 15
    reach = SLACK_KM + TOP_KMH * (hours + zones.round())
    impossible = np.zeros(len(precise), bool)
    impossible[arrivals] = distance_km(places.vectors[here], places.vectors[there]) > reach
    return impossible


def hops(track: pd.DataFrame) -> pd.DataFrame:
    """For each review of one track: its `date`, and `from`, `to`, `km` and `minutes` of the move to it."""
    vectors = vectors_of(track["latitude"].to_numpy(), track["longitude"].to_numpy())
    moves = {
        "from": track["product"].shift(),
        "to": track["product"],
        "km": np.append(np.nan, distance_km(vectors[:-1], vectors[1:])),
        "minutes": track["date"].diff().dt.total_seconds() / 60,
    }
    return track[["date"]].assign(**moves)


@step(leaps)
def leap_counts(study: Study) -> np.ndarray:
    """For each reviewer code."""
    return np.diff(np.searchsorted(np.flatnonzero(study.get(leaps)), study.get(tracks).starts))
