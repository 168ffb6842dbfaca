"""Reviewers that two shops share, against the distance between them (SpamTracer, Figure 6 e and f).

Algorithm 1 visits every pair of shops. Both figures are sums over accounts, so we visit each account's
own pairs instead, and never hold a table of pairs.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
lazy import pandas as pd
lazy from scipy import sparse

from spamviz import progress
from spamviz.collusion.opinions import opinions
from spamviz.dumps.labels import FAKE
from spamviz.engine.buckets import bucket
from spamviz.engine.kernels import kernel, together
from spamviz.geo.places import NOWHERE, places
from spamviz.geo.regularities import CLASSES, MIN_SHOP_REVIEWS, verdicts
from spamviz.geo.sphere import chord, distance_km
from spamviz.study import Study, step

BAND_EDGES_KM = np.array([0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000])
MOST_PAIRS = 20_000_000  # visited per class; beyond it, the longest lists of shops are sampled
MAP_SHOPS = 2_000  # the map considers the shops with the most fake reviewers
_LEVELS = int(MIN_SHOP_REVIEWS.high) + 1


@dataclass(frozen=True, eq=False)
class Shops:
    """The located shops, and who reviewed them: `account[i]` reviewed `shop[i]`, each pair once."""

    products: np.ndarray
    vectors: np.ndarray
    reviews: np.ndarray
    reviewers: np.ndarray
    account: np.ndarray
    shop: np.ndarray


@dataclass(frozen=True, eq=False)
class PairSums:
    """For each value of `min_shop_reviews` (rows) and band of distance (columns)."""

    count: np.ndarray
    share: np.ndarray  # each pair counts as 1 / (reviewers of one shop + reviewers of the other)
    sampled: bool


@step(places, opinions)
def located_shops(study: Study) -> Shops:
    located, given = study.get(places), study.get(opinions)
    products = np.flatnonzero(located.of_product != NOWHERE)
    shop_of = np.full(study.dump.product_count, NOWHERE, np.int32)
    shop_of[products] = np.arange(len(products))
    shop = shop_of[given.product]
    account, shop = given.reviewer[shop != NOWHERE], shop[shop != NOWHERE]
    reviews = study.dump.evidence.by_product.sizes[products]
    reviewers = np.bincount(shop, minlength=len(products))
    return Shops(products, located.vectors[located.of_product[products]], reviews, reviewers, account, shop)


@step(located_shops, verdicts)
def shared_by_class(study: Study) -> dict[str, PairSums]:
    shops, labels = study.get(located_shops), study.get(verdicts).accounts
    progress.report("Counting the reviewers that shops share")

    def of_class(label: int) -> PairSums:
        lists = bucket(np.where(labels[shops.account] == label, shops.account, -1), len(labels))
        return _sum_pairs(shops, lists.starts, shops.shop[lists.rows], MOST_PAIRS)

    return dict(
        zip(CLASSES, together(*(partial(of_class, label) for label in CLASSES.values())), strict=True)
    )


@step(located_shops, MIN_SHOP_REVIEWS)
def all_pairs(study: Study) -> PairSums:
    """The pairs that there are, whether or not they share anybody."""
    shops = study.get(located_shops)
    kept = np.flatnonzero(shops.reviews >= study.value(MIN_SHOP_REVIEWS)).astype(np.int32)
    return _sum_pairs(shops, np.array([0, len(kept)]), kept, MOST_PAIRS // 10)


@step(shared_by_class, all_pairs)
def shared_by_distance(study: Study) -> pd.DataFrame:
    """A row for each band of distance that holds a pair of shops.

    `fake` and `genuine` are shared reviewers, summed over the band's `pairs`. `fake_share` and
    `genuine_share` are the mean over those pairs of shared reviewers / both shops' reviewers.
    `attrs["sampled"]` says whether the figures are estimates.
    """
    least, classes, everything = (
        study.value(MIN_SHOP_REVIEWS),
        study.get(shared_by_class),
        study.get(all_pairs),
    )
    pairs = everything.count[least]
    columns = {
        "from_km": np.append(0, BAND_EDGES_KM),
        "to_km": np.append(BAND_EDGES_KM, np.inf),
        "pairs": pairs,
    }
    for name, sums in classes.items():
        columns[name] = sums.count[least]
        columns[f"{name}_share"] = sums.share[least] / np.where(pairs > 0, pairs, np.nan)
    bands = pa.table(columns).to_pandas()
    bands = bands[bands[["pairs", *CLASSES]].any(axis=1)]
    bands.attrs["sampled"] = any(sums.sampled for sums in (everything, *classes.values()))
    return bands


@step(located_shops, verdicts)
def shop_links(study: Study) -> pd.DataFrame:
    """Pairs of shops that share fake reviewers, the most first.

    `one` and `other` are product codes, and `city` is the code of the city that holds both, or -1.
    `attrs["left_out"]` counts the shops with a fake reviewer that were not considered.
    """
    shops, labels = study.get(located_shops), study.get(verdicts).accounts
    several = np.bincount(shops.account, minlength=len(labels)) > 1
    fake = ((labels == FAKE) & several)[shops.account]
    fakes_at = np.bincount(shops.shop[fake], minlength=len(shops.products))
    busiest = np.argsort(-fakes_at, kind="stable")[:MAP_SHOPS]
    ones = np.ones(fake.sum(), np.int32)
    reviewed = sparse.csc_array((ones, (shops.account[fake], shops.shop[fake])), (len(labels), len(fakes_at)))
    links = sparse.triu(reviewed[:, busiest].T @ reviewed[:, busiest], 1, format="coo")
    one, other = busiest[links.row], busiest[links.col]
    located = study.get(places)
    city = located.city[located.of_product[shops.products]]
    km = distance_km(shops.vectors[one], shops.vectors[other])
    columns = {
        "one": shops.products[one],
        "other": shops.products[other],
        "shared": links.data,
        "km": km,
        "city": np.where(city[one] == city[other], city[one], -1),
    }
    table = pa.table(columns).take(np.lexsort([km, -links.data])).to_pandas()
    table.attrs["left_out"] = max(int((fakes_at > 0).sum()) - MAP_SHOPS, 0)
    return table


@step(shop_links)
def linked_cities(study: Study) -> dict[str, int]:
    """The names and codes of the cities with the strongest links inside them."""
    links, located = study.get(shop_links), study.get(places)
    cities: dict[str, int] = {}
    for link in links[links["city"] >= 0].drop_duplicates("city").head(30).itertuples():
        name = located.city_of(located.of_product[link.one]) or "Unnamed area"
        cities[f"{name} ({len(cities) + 1})" if name in cities else name] = link.city
    return cities


def _sum_pairs(shops: Shops, starts: np.ndarray, listed: np.ndarray, budget: int) -> PairSums:
    """Sums over the pairs within each list `listed[starts[i]:starts[i + 1]]`."""
    sizes, lists = np.unique(np.diff(starts), return_counts=True)
    reach = longest = int(sizes.max(initial=0))
    while reach > 1 and lists @ np.minimum(sizes * (sizes - 1) // 2, sizes * reach) > budget:
        reach = reach * 3 // 4
    level = np.minimum(shops.reviews[listed], _LEVELS - 1)
    sums = _visit_pairs(
        starts, reach, shops.vectors[listed], level, shops.reviewers[listed], chord(BAND_EDGES_KM) ** 2
    )
    count, share = (by_level[::-1].cumsum(axis=0)[::-1] for by_level in sums)
    return PairSums(count, share, sampled=longest > 2 * reach + 1)


@kernel
def _visit_pairs(
    starts: np.ndarray,
    reach: int,
    vectors: np.ndarray,
    level: np.ndarray,
    reviewers: np.ndarray,
    edges: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """In a long list, each shop meets only the next `reach`, around a circle, and those pairs weigh more.

    Shops come in the order of a hash, so such pairs are a fair sample.
    """
    count, share = np.zeros((_LEVELS, len(edges) + 1)), np.zeros((_LEVELS, len(edges) + 1))
    for index in range(len(starts) - 1):
        first, end = starts[index], starts[index + 1]
        size = end - first
        sampled = size > 2 * reach + 1
        weight = (size - 1) / (2 * reach) if sampled else 1.0
        for one in range(first, end):
            for ahead in range(one + 1, one + 1 + reach if sampled else end):
                other = ahead if ahead < end else ahead - size
                squared = 0.0
                for axis in range(3):
                    squared += (vectors[one, axis] - vectors[other, axis]) ** 2
                band = 0
                for edge in range(len(edges)):
                    band += squared >= edges[edge]
                smaller = min(level[one], level[other])
                count[smaller, band] += weight
                share[smaller, band] += weight / max(reviewers[one] + reviewers[other], 1)
    return count, share
