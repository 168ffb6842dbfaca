"""The products as a site would list them: ids, names, brands, sellers and places."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.simulation.grammar import spread
from spamviz.simulation.market import NO_CITY, Market
from spamviz.simulation.prose import descriptions
from spamviz.simulation.scramble import chance, codes, scramble
from spamviz.simulation.seasons import FIRST_DATE

MOST_VARIANTS = 4
_DISTRICTS = 7
_KM_PER_DEGREE = 111.2


@dataclass(frozen=True, eq=False)
class Catalogue:
    market: Market
    variants: np.ndarray  # how many ids each product is listed under
    key: int
    text: bool

    def ids(self, product: np.ndarray, variant: np.ndarray | int = 0) -> pa.Array:
        return codes("P", product.astype(np.int64) * MOST_VARIANTS + variant, self.key, 7)

    @cached_property
    def brands(self) -> pa.Array:
        return self._invented(np.arange(self.market.brand.max() + 1), self.key + 1)

    def table(self, products: np.ndarray) -> pa.Table:
        """A row for each variant of these products, in order of id."""
        market, words = self.market, self.market.words
        owner, variant = spread(self.variants[products])
        product = products[owner]
        brand, city = market.brand[product], market.city[product]
        online = city == NO_CITY

        def join(*parts: pa.Array) -> pa.Array:
            return pc.binary_join_element_wise(*parts, words.space, null_handling="skip")

        def pick(name: str, draw: np.ndarray, absent: np.ndarray | None = None) -> pa.Array:
            options = pa.array(words.names[name])
            return options.take(pa.array((draw * len(options)).astype(int), mask=absent))

        name = join(
            self.brands.take(brand),
            pick("models", chance(product, self.key + 2), ~online),
            pc.utf8_title(pa.array(words.nouns)).take(market.noun[product]),
            pick("branches", chance(product, self.key + 2), online),
            pick("variants", (variant + 0.5) / MOST_VARIANTS, self.variants[product] == 1),
        )
        # A seller carries a few brands, and a shop is its own.
        sellers = (chance(brand, self.key + 3) * (len(self.brands) // 3 + 1)).astype(int)
        trader = join(self._invented(sellers, self.key + 4), pick("traders", chance(sellers, self.key + 5)))
        latitude, longitude = self._places(product)
        columns = {
            "product": self.ids(product, variant),
            "product_name": name,
            "brand": self.brands.take(brand),
            "seller": pc.if_else(online, trader, self.brands.take(brand)),
            "category": pa.array([each["name"] for each in words.categories]).take(market.category[product]),
            "opened": FIRST_DATE + market.opened[product],
            "city": pa.array([each["name"] for each in words.cities]).take(pa.array(city, mask=online)),
            "latitude": pa.array(latitude.round(5), mask=online),
            "longitude": pa.array(longitude.round(5), mask=online),
        }
        if self.text:
            columns["description"] = descriptions(market, product, self.brands, self.key + 6)
        return pa.table(columns).sort_by("product")

    def _invented(self, numbers: np.ndarray, key: int) -> pa.Array:
        """Names of three syllables, with a number once those run out."""
        lists = [self.market.words.names[name] for name in ("brand_starts", "brand_middles", "brand_ends")]
        shape = [len(options) for options in lists]
        bits = int(np.prod(shape)).bit_length() - 1
        series = numbers >> bits
        choices = np.unravel_index(scramble(numbers, key, bits).view(np.int64), shape)
        parts = [pa.array(options).take(choice) for options, choice in zip(lists, choices, strict=True)]
        suffix = pa.array(series + 1, mask=series == 0).cast(pa.string())
        return pc.binary_join_element_wise(*parts, suffix, "", null_handling="skip")

    def _places(self, product: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Shops cluster in a few districts around the middle of their city."""
        city = self.market.city[product]
        district = city * _DISTRICTS + (chance(product, self.key + 7) ** 2 * _DISTRICTS).astype(int)

        def scatter(numbers: np.ndarray, km: float) -> np.ndarray:
            distance = km * np.sqrt(-2 * np.log1p(-chance(numbers, self.key + 8)))
            return distance / _KM_PER_DEGREE * np.exp(2j * np.pi * chance(numbers, self.key + 9))

        offset = scatter(-1 - district, 2.5) + scatter(product, 0.8)
        middle = np.array([[each["latitude"], each["longitude"]] for each in self.market.words.cities])[city]
        return middle[:, 0] + offset.imag, middle[:, 1] + offset.real / np.cos(np.radians(middle[:, 0]))
