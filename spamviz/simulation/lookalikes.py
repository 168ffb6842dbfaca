"""Honest behaviour that resembles a campaign. A detector that flags it accuses the innocent."""

from collections.abc import Callable

import numpy as np

from spamviz.simulation.activity import REGULAR, Activity, stack
from spamviz.simulation.customers import histories
from spamviz.simulation.market import NO_CITY, Market
from spamviz.simulation.seasons import DAYS, SALE_DAYS, within_years

Scene = Callable[[np.random.Generator, Market, int], Activity]


def lookalikes(rng: np.random.Generator, market: Market, reviews: int) -> list[Activity]:
    """Scenes of each kind, up to that kind's share of a site with so many reviews."""
    scenes = [site_sales(rng, market, int(0.04 * reviews))]
    for scene, share in _SHARES.items():
        room = int(share * reviews)
        while room >= 10:
            scenes.append(scene(rng, market, room)[:room])
            room -= max(len(scenes[-1]), 1)
    return scenes


def site_sales(rng: np.random.Generator, market: Market, count: int) -> Activity:
    day = within_years(rng.choice(SALE_DAYS, count) + rng.gamma(2.5, 2.5, count).astype(int))
    product = market.draw(rng, rng.integers(0, market.words.goods, count), day)
    return _crowd(rng, "sale", product, day, market.rate(rng, product, 0.03), newcomers=0.75)


def brand_sale(rng: np.random.Generator, market: Market, room: int) -> Activity:
    start = rng.integers(0, DAYS - 30, 1)
    lead = market.draw(rng, rng.integers(0, market.words.goods, 1), start)[0]
    offer = market.of_brand(market.brand[lead])
    offer = offer[market.opened[offer] <= start]
    count = _crowd_size(rng, 60, room)
    product = rng.choice(offer, count, p=market.appeal[offer] / market.appeal[offer].sum())
    day = within_years(start + rng.gamma(2.5, 2, count).astype(int))
    return _crowd(rng, "sale", product, day, market.rate(rng, product, 0.05), newcomers=0.75)


def launch(rng: np.random.Generator, market: Market, room: int) -> Activity:
    candidates = market.any_product(rng, 40)
    product = np.repeat(candidates[market.opened[candidates] >= 0][:1], _crowd_size(rng, 35, room))
    day = market.opened[product] + rng.gamma(1.5, rng.uniform(2, 8), len(product)).astype(int) % 30
    return _crowd(rng, "launch", product, day, market.rate(rng, product, 0.1), newcomers=0.55)


def complaints(rng: np.random.Generator, market: Market, room: int) -> Activity:
    """A bad batch, or a bad month in the kitchen, at a product that many people use."""
    start = rng.integers(60, DAYS - 40)
    candidates = market.draw(rng, market.pool[market.any_product(rng, 4)], np.full(4, start))
    product = np.repeat(candidates[market.appeal[candidates].argmax()], _crowd_size(rng, 25, room))
    day = within_years(start + rng.gamma(2, rng.uniform(3, 9), len(product)).astype(int))
    rating = rng.choice([1, 2, 3], len(product), p=[0.6, 0.28, 0.12])
    return _crowd(rng, "complaints", product, day, rating, newcomers=0.5, fresh=0.3)


def fans(rng: np.random.Generator, market: Market, room: int) -> Activity:
    """People who work through the same small shelf of products, each in their own time."""
    candidates = market.draw(rng, np.full(600, rng.integers(market.words.goods)), np.full(600, DAYS - 1))
    shelf = np.unique(candidates[market.noun[candidates] == market.noun[candidates[0]]])
    shelf = rng.permutation(shelf)[: rng.integers(8, 18)]
    members = max(2, min(int(rng.integers(8, 30)), room // 12))
    account, place = np.nonzero(rng.random((members, len(shelf))) < rng.beta(3, 6, (members, 1)))
    product = shelf[place]
    since = np.maximum(market.opened[product], 0)
    eager = (since > 0) & (rng.random(len(product)) < 0.35)
    day = rng.integers(since, np.where(eager, np.minimum(since + 45, DAYS), DAYS))
    theirs = Activity.of("fans", account, product, day, market.rate(rng, product, 0.12))
    return stack([theirs, histories(rng, market, rng.geometric(0.35, members) - 1)])


def friends(rng: np.random.Generator, market: Market, room: int) -> Activity:
    """A few people who go out together, have the same evening, and write it up within days."""
    members, outings = rng.choice([2, 2, 2, 3, 3, 4, 5]), int(rng.integers(3, 10))
    when = within_years(rng.integers(DAYS) + rng.integers(-300, 300, outings))
    when = np.minimum(when - when % 7 + rng.choice([5, 6], outings), DAYS - 4)  # Fridays and Saturdays
    city = np.where(rng.random(outings) < 0.12, market.any_city(rng, outings), market.any_city(rng, 1))
    shops, first = np.unique(market.draw(rng, market.words.goods + city, when), return_index=True)
    account, outing = np.nonzero(rng.random((members, len(shops))) < 0.8)
    evening = rng.normal(0, 0.3, len(shops))
    day = when[first][outing] + rng.choice([0, 0, 1, 1, 2, 3], len(outing))
    household = (account < 2) * (rng.random() < 0.3) * rng.integers(1, 2**62)
    rating = market.rate(rng, shops[outing], evening[outing])
    together = Activity.of("friends", account, shops[outing], day, rating, device=household)
    alone = histories(rng, market, rng.geometric(0.4, members) - 1)
    return stack([together, alone[market.city[alone.product] == NO_CITY]])


def testers(rng: np.random.Generator, market: Market, room: int) -> Activity:
    """A panel that gets new goods for nothing, and says so."""
    candidates = np.unique(market.any_product(rng, 80))
    new = candidates[(market.opened[candidates] >= 0) & (market.city[candidates] == NO_CITY)]
    samples = rng.permutation(new)[: rng.integers(6, 14)]
    members = max(2, min(int(rng.integers(10, 25)), room // 7))
    account, sample = np.nonzero(rng.random((members, len(samples))) < 0.5)
    product = samples[sample]
    day = market.opened[product] + rng.integers(2, 21, len(product))
    theirs = Activity.of("incentive", account, product, day, market.rate(rng, product, 0.18), verified=0)
    return stack([theirs, histories(rng, market, rng.geometric(0.3, members) - 1)])


_SHARES: dict[Scene, float] = {
    launch: 0.015, brand_sale: 0.012, complaints: 0.004, fans: 0.008, friends: 0.008, testers: 0.005,
}  # fmt: skip


def _crowd_size(rng: np.random.Generator, usual: int, room: int) -> int:
    return min(int(usual * rng.lognormal(0, 0.6)) + 5, room)


def _crowd(
    rng: np.random.Generator,
    origin: str,
    product: np.ndarray,
    day: np.ndarray,
    rating: np.ndarray,
    newcomers: float,
    fresh: float = 0.6,
) -> Activity:
    """Real buyers who come at once, many of them to write their only review."""
    account = np.where(rng.random(len(product)) < newcomers, np.arange(len(product)), REGULAR)
    return Activity.of(origin, account, product, day, rating, verified=0.92, fresh=fresh)


def choose_variants(rng: np.random.Generator, market: Market, activity: Activity) -> np.ndarray:
    """How many sizes or colours each product is listed in. The repeats come to about 1.5% of the reviews."""
    counts = np.bincount(activity.product, minlength=len(market))
    room = int(0.015 * len(activity))
    listings = rng.permutation(
        np.flatnonzero((market.city == NO_CITY) & (counts >= 4) & (counts <= room // 6))
    )
    extra = rng.integers(1, 4, len(listings))
    fits = np.cumsum(extra * counts[listings]) <= room
    variants = np.ones(len(market), np.int64)
    variants[listings[fits]] += extra[fits]
    return variants
