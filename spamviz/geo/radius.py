"""Each account's home city, its centre, and the radius of its reviews (SpamTracer, definitions 4 to 6)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pandas as pd

from spamviz import progress
from spamviz.dumps.dump import ANONYMOUS, Dump
from spamviz.engine.buckets import bucket
from spamviz.engine.kernels import kernel, together
from spamviz.engine.sorting import stable_order
from spamviz.geo.gazetteer import gazetteer
from spamviz.geo.places import NOWHERE, Places, places, require_places
from spamviz.geo.sphere import degrees_of, distance_km
from spamviz.study import Study, step

_BLOCK = 32_000  # reviews whose positions fit in the processor's cache
NO_TIME = np.iinfo(np.int64).max  # undated reviews come last


@dataclass(frozen=True, eq=False)
class Tracks:
    """Located reviews, account by account, in order of time and then of product id.

    Account c has the positions `starts[c]:starts[c + 1]` of `rows`, `place`, `time` and `radius`.
    """

    places: Places
    starts: np.ndarray
    sizes: np.ndarray
    rows: np.ndarray  # in the dump's evidence
    place: np.ndarray
    time: np.ndarray  # milliseconds since 1970, or NO_TIME
    radius: np.ndarray  # km
    home: np.ndarray  # for each account, its first place in its home city, or NOWHERE
    centres: np.ndarray

    def span(self, account: int) -> slice:
        return slice(self.starts[account], self.starts[account + 1])

    def of(self, account: int) -> pd.DataFrame:
        """One account's track: the columns of `Places.table`, `date`, `radius_km` and `at_home`."""
        span = self.span(account)
        place, time = self.place[span], self.time[span]
        return self.places.table(place).assign(
            date=pa.array(time, pa.timestamp("ms"), mask=time == NO_TIME).to_pandas(),
            radius_km=self.radius[span],
            at_home=self.places.city[place] == self.places.city[self.home[account]],
        )

    def centre(self, account: int) -> tuple[float, float]:
        """Latitude and longitude."""
        latitude, longitude = degrees_of(self.centres[account])
        return float(latitude), float(longitude)

    def home_name(self, account: int) -> str | None:
        written = self.places.city_name[self.home[account]].as_py()
        return written or gazetteer().name_near(self.centres[account])


def radius_tracks(dump: Dump) -> pd.DataFrame:
    """`reviewer`, `product`, `date` and `radius_km` for each located review, account by account.

    `attrs["notes"]` says which shops had no usable place.
    """
    study = Study(dump)
    frame = radius_table(study).to_pandas()
    frame.attrs["notes"] = study.get(places).notes
    return frame


def radius_table(study: Study) -> pa.Table:
    study.dump.require("reviewer", to="measure radii")
    require_places(study, to="measure radii")
    dump, rows = study.dump.evidence, study.get(tracks).rows
    return pa.table(
        {
            "reviewer": dump.reviewer_ids.take(dump.reviewer[rows]),
            "product": dump.product_ids.take(dump.product[rows]),
            "date": dump.reviews["date"].take(rows),
            "radius_km": study.get(tracks).radius,
        }
    )


@step(places)
def tracks(study: Study) -> Tracks:
    dump, located = study.dump.evidence, study.get(places)
    progress.report("Measuring radii")
    id_rank = pc.rank(dump.product_ids).to_numpy().astype(np.int32) - 1
    wanted = (located.of_review != NOWHERE) & (dump.reviewer != ANONYMOUS)
    time = pc.fill_null(dump.reviews["date"].cast(pa.int64()), NO_TIME).to_numpy()
    # Three stable sorts, the weakest key first.
    rows = bucket(np.where(wanted, id_rank[dump.product], -1), dump.product_count).rows
    rows = rows[stable_order(time[rows])]
    accounts = bucket(dump.reviewer[rows], dump.reviewer_count)
    rows, sizes = rows[accounts.rows], accounts.sizes

    place = located.of_review[rows]
    home, centres = _homes(accounts.starts, place, located.city, located.vectors)
    account = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    def radii(start: int) -> np.ndarray:
        block = slice(start, start + _BLOCK)
        return distance_km(located.vectors.take(place[block], axis=0), centres.take(account[block], axis=0))

    radius = np.concatenate(together(*(partial(radii, start) for start in range(0, len(rows) + 1, _BLOCK))))
    return Tracks(located, accounts.starts, sizes, rows, place, time[rows], radius, home, centres)


@kernel
def _homes(
    starts: np.ndarray, place: np.ndarray, city: np.ndarray, vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    accounts = len(starts) - 1
    home = np.full(accounts, NOWHERE, np.int32)
    centres = np.zeros((accounts, 3))
    reviews_in = np.zeros(len(city), np.int32)  # there are no more cities than places
    counted_for = np.full(len(city), -1, np.int32)
    for account in range(accounts):
        track = place[starts[account] : starts[account + 1]]
        for here in track:
            reviews_in[city[here]] += 1
        most = 0
        for here in track:
            if reviews_in[city[here]] > most:  # a tie stays with the city reviewed first
                most, home[account] = reviews_in[city[here]], here
        x = y = z = 0.0
        for here in track:
            reviews_in[city[here]] = 0
            if city[here] == city[home[account]] and counted_for[here] != account:
                counted_for[here] = account
                x, y, z = x + vectors[here, 0], y + vectors[here, 1], z + vectors[here, 2]
        length = np.sqrt(x * x + y * y + z * z)
        centres[account, 0], centres[account, 1], centres[account, 2] = x / length, y / length, z / length
    return home, centres
