"""Generated accounts that travel, to test SpamTracer on: no public dump has both labels and many cities."""

import numpy as np
import pandas as pd

from spamviz.geo.gazetteer import gazetteer

_CITIES, _SHOPS_PER_CITY = 40, 300


def travellers(accounts: int, reviews: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Reviews with coordinates, and labels, of two classes that differ in nothing but order.

    Everybody has `reviews` reviews, most at home and the rest on trips of several shops each.
    A fake account has such a track too, with the shops dealt to its dates at random.
    """
    random, cities = np.random.default_rng(seed), gazetteer()
    american = np.flatnonzero(np.array(cities.country) == "US")[:_CITIES]
    spread = random.normal(0, 0.04, (2, _CITIES * _SHOPS_PER_CITY))
    latitude = np.repeat(cities.latitude[american], _SHOPS_PER_CITY) + spread[0]
    longitude = np.repeat(cities.longitude[american], _SHOPS_PER_CITY) + spread[1]

    home = random.integers(_CITIES, size=accounts)
    city, here = np.empty((accounts, reviews), np.int64), home
    for turn in range(reviews):
        moves = random.random(accounts) < np.where(here == home, 0.1, 0.2)
        onward = np.where(here == home, random.integers(_CITIES, size=accounts), home)
        city[:, turn] = here = np.where(moves, onward, here)
    shop = city * _SHOPS_PER_CITY + random.integers(_SHOPS_PER_CITY, size=city.shape)
    fake = random.random(accounts) < 0.25
    shop[fake] = random.permuted(shop[fake], axis=1)

    names = np.char.add("traveller-", np.arange(accounts).astype(str))
    days = random.integers(1, 30, city.shape).cumsum(axis=1)
    table = {
        "reviewer": np.repeat(names, reviews),
        "product": np.char.add("shop-", shop.ravel().astype(str)),
        "date": (np.datetime64("2019-01-01") + days.ravel()).astype("datetime64[s]"),
        "latitude": latitude[shop.ravel()],
        "longitude": longitude[shop.ravel()],
        "generated": True,
    }
    return pd.DataFrame(table), pd.DataFrame({"reviewer": names, "label": fake.astype(int)})


def with_disguised_fakes(
    visits: pd.DataFrame, seed: int, cover: float = 0.5, share: float = 0.25, min_reviews: int = 5
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Real tracks as the genuine class, and generated fakes that each wear a real account's disguise.

    `visits` has `reviewer`, `product`, `date`, `latitude` and `longitude`. A fake takes the place of one
    real account, which leaves the data. It keeps that account's dates and number of visits and, as
    `cover`, that share of its shops. Each other shop gives way to a client: a shop of about the same
    popularity, anywhere on the map. So counts, timing and popularity give a fake away as little as can be.
    """
    random = np.random.default_rng(seed)
    sizes = visits.groupby("reviewer").size()
    judged = sizes.index[sizes >= min_reviews]
    fake = random.random(len(judged)) < share

    shops = visits.groupby("product").agg(
        latitude=("latitude", "first"), longitude=("longitude", "first"), visitors=("reviewer", "nunique")
    )
    shops = shops.iloc[np.lexsort([random.random(len(shops)), shops["visitors"]])]
    hired = visits["reviewer"].isin(judged[fake]).to_numpy()
    # A shop gives way with all the account's visits to it, so a fake returns to shops as often as anybody.
    pair = visits[hired].groupby(["reviewer", "product"]).ngroup().to_numpy()
    pairs = pair.max(initial=-1) + 1
    shift = np.where(random.random(pairs) < cover, 0, random.integers(-50, 51, pairs))[pair]
    last = len(shops) - 1
    client = last - np.abs(last - np.abs(shops.index.get_indexer(visits["product"][hired]) + shift))

    mixed = visits.assign(generated=True)
    mixed.loc[hired, "product"] = shops.index[client]
    mixed[["latitude", "longitude"]] = shops.loc[mixed["product"], ["latitude", "longitude"]].to_numpy()
    return mixed, pd.DataFrame({"reviewer": judged, "label": fake.astype(int)})
