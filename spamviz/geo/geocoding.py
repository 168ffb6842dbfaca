"""Street addresses to coordinates. Nothing else in spamviz calls this: addresses leave the machine."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import platformdirs
import pyarrow as pa
from geopy import exc, geocoders
from geopy.extra.rate_limiter import RateLimiter
from geopy.location import Location

from spamviz import progress
from spamviz.dumps.dump import Dump
from spamviz.errors import InputError
from spamviz.geo.places import NOWHERE, places, region_columns
from spamviz.study import Study

PUBLIC_HOSTS = {"nominatim": "nominatim.openstreetmap.org", "photon": "photon.komoot.io"}
PUBLIC_PER_SECOND = 1
_ATTEMPTS = 3

Position = tuple[float | None, float | None]


@dataclass(frozen=True)
class Service:
    name: str
    url: str | None = None
    per_second: float = PUBLIC_PER_SECOND

    def __post_init__(self) -> None:
        if self.name not in PUBLIC_HOSTS:
            raise InputError(f"The service must be one of {', '.join(PUBLIC_HOSTS)}, not {self.name!r}.")
        try:
            parts = urlsplit(self.address)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError(f"--url must be an address such as http://localhost:8080, not {self.url!r}.")
        if not self.per_second > 0:
            raise InputError("--per-second must be above 0.")
        if parts.hostname in PUBLIC_HOSTS.values() and self.per_second > PUBLIC_PER_SECOND:
            raise InputError(
                f"{parts.hostname} is shared, and gets at most {PUBLIC_PER_SECOND} request a second. "
                "To go faster, run your own server and name it with --url."
            )

    @property
    def address(self) -> str:
        return (f"https://{PUBLIC_HOSTS[self.name]}" if self.url is None else self.url).rstrip("/")

    def connect(self) -> Callable[[str], Location | None]:
        scheme, domain = self.address.split("://", 1)
        geocoder = geocoders.get_geocoder_for_service(self.name)(
            scheme=scheme.lower(), domain=domain, user_agent=f"spamviz/{version('spamviz')}", timeout=20
        )
        # The limiter's own retries would also repeat a request that the service has refused.
        delay = 1 / self.per_second
        return RateLimiter(
            geocoder.geocode,
            min_delay_seconds=delay,
            error_wait_seconds=delay,
            max_retries=0,
            swallow_exceptions=False,
        )


def geocode_shops(dump: Dump, service: Service, cache: Path | None = None) -> pa.Table:
    """`product`, `latitude` and `longitude` (null if not found) of the shops that have only an address.

    Each answer is stored as it comes, so a second run asks only for what the first did not get to.
    """
    dump.require("address", to="look up addresses")
    addresses = _addresses(dump)
    with closing(_open_cache(cache)) as answers:
        stored = answers.execute(
            "SELECT address, latitude, longitude FROM answers_v1 WHERE service = ?", [service.address]
        )
        known: dict[str, Position] = {address: (north, east) for address, north, east in stored}
        missing = sorted(set(addresses.values()) - set(known))
        ask = service.connect()
        doing = (
            f"Asking {service.address} for {len(missing):,} addresses, "
            f"about {len(missing) / service.per_second / 60:,.0f} min"
        )
        for done, address in enumerate(missing):
            progress.report(doing, done / len(missing))
            try:
                known[address] = _position(ask, address)
            except exc.GeopyError as error:
                raise InputError(
                    f"{service.address} stopped answering after {done:,} of {len(missing):,} addresses "
                    f"({error}). Its answers are kept: run the same command later to go on."
                ) from error
            answers.execute(
                "INSERT OR REPLACE INTO answers_v1 VALUES (?, ?, ?, ?)",
                [service.address, address, *known[address]],
            )
    return pa.table(
        {
            "product": dump.product_ids.take(np.array(list(addresses), np.int64)),
            "latitude": pa.array([known[address][0] for address in addresses.values()], pa.float64()),
            "longitude": pa.array([known[address][1] for address in addresses.values()], pa.float64()),
        }
    )


def _position(ask: Callable[[str], Location | None], address: str, attempts: int = _ATTEMPTS) -> Position:
    try:
        found = ask(address)
    except exc.GeocoderQueryError:  # one address that the service can't read must not hold up the rest
        found = None
    except exc.GeocoderTimedOut, exc.GeocoderUnavailable:
        if attempts == 1:
            raise
        return _position(ask, address, attempts - 1)
    return (None, None) if found is None else (found.latitude, found.longitude)


def _addresses(dump: Dump) -> dict[int, str]:
    """For each reviewed product with an address and no coordinates: its street, city, state and country."""
    located = Study(dump).get(places)
    wanted = located.of_product == NOWHERE
    wanted[~wanted] = ~located.exact[located.of_product[~wanted]]
    products, rows = np.unique(dump.product, return_index=True)
    products, rows = products[wanted[products]], rows[wanted[products]]
    columns = [dump.per_review(role).take(rows) for role in ("address", "city") if role in dump.roles]
    columns += [column.take(products) for column in region_columns(dump)]

    addresses = {}
    for product, *parts in zip(products.tolist(), *(column.to_pylist() for column in columns), strict=True):
        street, *regions = (" ".join((part or "").split()) for part in parts)
        written = {piece.strip().casefold() for piece in street.split(",")} | {""}
        if street:
            addresses[product] = ", ".join([street, *(r for r in regions if r.casefold() not in written)])
    return addresses


def _open_cache(path: Path | None) -> sqlite3.Connection:
    path = path or platformdirs.user_cache_path("spamviz") / "geocoded.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    connection = sqlite3.connect(path, isolation_level=None)
    try:
        connection.execute(
            "CREATE TABLE IF NOT EXISTS answers_v1 "
            "(service TEXT, address TEXT, latitude REAL, longitude REAL, PRIMARY KEY (service, address))"
        )
    except sqlite3.DatabaseError as error:
        connection.close()
        raise InputError(f"{path} can't serve as the cache of addresses: {error}.") from error
    return connection
