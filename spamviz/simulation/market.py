"""What a site offers: goods and shops, each with an appeal and a quality."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spamviz.simulation.seasons import DAYS
from spamviz.simulation.vocabulary import Vocabulary

SHOP_SHARE = 0.3
NO_CITY = -1
_LEAST_IN_POOL = 12
_STARS = np.array([[1] * 9 + [2] * 4 + [3] * 7, [4] * 5 + [5] * 15], np.int8)  # let down, satisfied


@dataclass(frozen=True, eq=False)
class Market:
    """One entry a product, in order of pool and then of opening day.

    A pool is what a customer chooses from: a category of goods, or the shops of one city.
    """

    words: Vocabulary
    pool: np.ndarray
    category: np.ndarray
    noun: np.ndarray
    brand: np.ndarray
    opened: np.ndarray
    appeal: np.ndarray  # in proportion to its reviews while it is open
    quality: np.ndarray  # the share of its customers who are satisfied

    def __len__(self) -> int:
        return len(self.pool)

    @cached_property
    def city(self) -> np.ndarray:
        return np.maximum(self.pool - self.words.goods, NO_CITY)

    def draw(self, rng: np.random.Generator, pool: np.ndarray, day: np.ndarray) -> np.ndarray:
        """A product from each pool that is open on each day, by appeal, and more often a recent one."""
        product = self._draw_open(rng, pool, day)
        stale = rng.random(len(day)) > 0.3 + 0.7 * np.exp((self.opened[product] - day) / 400)
        product[stale] = self._draw_open(rng, pool[stale], day[stale])
        return product

    def rate(self, rng: np.random.Generator, product: np.ndarray, mood: np.ndarray | float = 0) -> np.ndarray:
        """Honest ratings. People write when delighted or let down, which gives the J shape."""
        satisfied = rng.random(len(product)) < self.quality[product] + mood
        return _STARS[satisfied.astype(np.intp), rng.integers(0, _STARS.shape[1], len(product))]

    def any_city(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return rng.choice(len(self.words.cities), count, p=_city_shares(self.words))

    def any_product(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Products by appeal, whether open or not."""
        return np.searchsorted(self._appeal_before, rng.random(count) * self._appeal_before[-1], "right") - 1

    def of_brand(self, brand: int) -> np.ndarray:
        order, brands = self._by_brand
        return order[slice(*np.searchsorted(brands, [brand, brand + 1]))]

    def _draw_open(self, rng: np.random.Generator, pool: np.ndarray, day: np.ndarray) -> np.ndarray:
        low, high = self._open_range
        point = low[pool] + rng.random(len(day)) * (high[pool, day] - low[pool])
        return np.searchsorted(self._appeal_before, point, "right") - 1

    @cached_property
    def _appeal_before(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.appeal)])

    @cached_property
    def _open_range(self) -> tuple[np.ndarray, np.ndarray]:
        """The stretch of summed appeal that each pool's open products cover on each day."""
        pools = np.arange(self.pool[-1] + 1)
        moment = self.pool * DAYS + np.maximum(self.opened, 0)
        end = np.searchsorted(moment, pools[:, None] * DAYS + np.arange(DAYS), "right")
        return self._appeal_before[np.searchsorted(self.pool, pools)], self._appeal_before[end]

    @cached_property
    def _by_brand(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.brand, kind="stable")
        return order, self.brand[order]


def open_market(rng: np.random.Generator, words: Vocabulary, products: int) -> Market:
    shares = [*[(1 - SHOP_SHARE) / words.goods] * words.goods, *(SHOP_SHARE * _city_shares(words))]
    sizes = np.maximum(rng.multinomial(products, shares), _LEAST_IN_POOL)
    pool = np.repeat(np.arange(len(sizes)), sizes)
    count, shop = len(pool), pool >= words.goods

    opened = np.where(
        rng.random(count) < 0.5, -rng.integers(1, 2500, count), rng.integers(0, DAYS - 30, count)
    )
    opened[np.cumsum(sizes) - 1] = -rng.integers(1, 2500, len(sizes))  # no pool is ever empty
    opened = opened[np.lexsort((opened, pool))]

    category = np.where(shop, rng.integers(words.goods, len(words.categories), count), pool)
    noun = rng.integers(words.first_noun[category], words.first_noun[category + 1])
    # A brand keeps to one category. A few are large, and most shops are no chain.
    brands = np.maximum(np.bincount(category)[category] // np.where(shop, 2, 9), 3)
    brand = (brands * rng.random(count) ** 1.6).astype(np.int64) * len(words.categories) + category
    brand = np.unique(brand, return_inverse=True)[1]

    # Shops serve one city, so their tail is shorter. The cap stands for a market that is saturated.
    fame = np.minimum(rng.standard_normal(count), 0.85 * np.sqrt(2 * np.log(count)))
    appeal = np.exp(np.where(shop, 1.25, 1.75) * fame - np.where(shop, 0.78, 1.53))
    quality = np.clip(rng.beta(5.5, 1.8, count) + 0.015 * fame, 0.1, 0.97)
    return Market(words, pool, category, noun, brand, opened, appeal, quality)


def _city_shares(words: Vocabulary) -> np.ndarray:
    sizes = np.array([city["weight"] for city in words.cities])
    return sizes / sizes.sum()
