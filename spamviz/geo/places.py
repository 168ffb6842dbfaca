"""Where each review's shop is: by its coordinates, or else by its city's name."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pandas as pd

from spamviz import progress
from spamviz.dumps.dump import Dump
from spamviz.errors import MissingRoleError
from spamviz.geo.cities import cities_of
from spamviz.geo.gazetteer import UNKNOWN_CITY, find_cities, folded, gazetteer
from spamviz.geo.sphere import vectors_of
from spamviz.study import Study, step
from spamviz.wording import counted

NOWHERE = -1
_PLACE_ROLES = ("latitude", "longitude", "city")
_REGION_COLUMNS = ("state", "province", "country", "country_code")


@dataclass(frozen=True, eq=False)
class Places:
    """A place is a shop at a position. A shop has several only if its rows disagree."""

    of_review: np.ndarray  # for each row of the dump's evidence, a place or NOWHERE
    of_product: np.ndarray  # the place of most of its reviews, or NOWHERE
    product_id: pa.Array
    name: pa.Array
    latitude: np.ndarray
    longitude: np.ndarray
    vectors: np.ndarray
    city: np.ndarray
    city_name: pa.Array  # as the dump writes it, or null
    exact: np.ndarray  # false where the middle of its city stands in
    notes: list[str]  # what was missing or guessed

    def __len__(self) -> int:
        return len(self.latitude)

    def table(self, chosen: np.ndarray) -> pd.DataFrame:
        columns = {
            "product": self.product_id.take(chosen),
            "name": self.name.take(chosen),
            "city": self.city_name.take(chosen),
            "latitude": self.latitude[chosen],
            "longitude": self.longitude[chosen],
            "exact": self.exact[chosen],
        }
        return pa.table(columns).to_pandas()

    def city_of(self, place: int) -> str | None:
        """As the dump names it, or else as the gazetteer does."""
        return self.city_name[place].as_py() or gazetteer().name_near(self.vectors[place])

    def shops(self, products: np.ndarray) -> pd.DataFrame:
        """A row for each of these product codes that has a place."""
        chosen = self.of_product[np.asarray(products, np.int64)]
        return self.table(chosen[chosen != NOWHERE])


def lacks_places(dump: Dump) -> str | None:
    """A plain reason if the dump has no column that could locate a shop."""
    if "city" in dump.roles or not dump.lacks("latitude", "longitude"):
        return None
    if "address" in dump.roles:
        return "the dump has street addresses but no coordinates or cities (`spamviz geocode` looks them up)"
    return "the dump has no latitude and longitude, and no city column"


def missing_places(study: Study, to: str) -> str | None:
    """Why no shop has a place, if none has, in sentences that hold nothing from the dump."""
    if reason := lacks_places(study.dump):
        return f"Can't {to}: {reason}. A side file about the shops can bring them."
    if not len(found := study.get(places)):
        return " ".join([f"Can't {to}: no shop could be located.", *found.notes])
    return None


def require_places(study: Study, to: str) -> None:
    if reason := missing_places(study, to):
        raise MissingRoleError(reason)


def region_columns(dump: Dump) -> list[pa.ChunkedArray]:
    """The state and country of each product, as far as a side file has them."""
    names = [name for name in dump.products.column_names if name.lower() in _REGION_COLUMNS]
    return [dump.products[name].cast(pa.string()) for name in names]


def _usable(latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
    """Whether coordinates are on Earth, and not the 0,0 that exports write for "unknown"."""
    return (np.abs(latitude) <= 90) & (np.abs(longitude) <= 180) & ((latitude != 0) | (longitude != 0))


@step()
def places(study: Study) -> Places:
    dump = study.dump.evidence
    given, row_of_review = _distinct_places(dump)
    product = given["product"].to_numpy()
    reviews = np.bincount(row_of_review, minlength=len(product))
    latitude, longitude = (given[axis].to_numpy().copy() for axis in ("latitude", "longitude"))
    exact = _usable(latitude, longitude)
    zero = (latitude == 0) & (longitude == 0)
    impossible = ~exact & ~zero & ~np.isnan(latitude) & ~np.isnan(longitude)

    cities = _city_names(dump, given)
    name_code = pc.fill_null(cities.indices, -1).to_numpy()
    by_name, guessed = np.zeros(len(product), bool), np.zeros(len(product), bool)
    if len(asked := np.flatnonzero(~exact & (name_code >= 0) & (reviews > 0))):
        progress.report("Looking up city names")
        distinct, name_of = np.unique(name_code[asked], return_inverse=True)
        rows, guesses = find_cities(cities.dictionary.take(distinct).to_pylist())
        by_name[asked], guessed[asked] = (rows != UNKNOWN_CITY)[name_of], guesses[name_of]
        latitude[asked] = gazetteer().latitude[rows[name_of]]
        longitude[asked] = gazetteer().longitude[rows[name_of]]
        if not exact.any():  # then "NYC" and "New York" can be told to be one city
            name_code = np.full(len(product), -1)
            name_code[asked] = rows[name_of]

    located = (exact | by_name) & (reviews > 0)
    unknown = ~located & pc.is_valid(cities).to_numpy(zero_copy_only=False)
    notes = [
        f"{sentence}: {counted(len(np.unique(product[which])), 'shop')}, "
        f"{counted(int(reviews[which].sum()), 'review')}."
        for sentence, concerned in (
            ("Coordinates of 0,0, which count as missing", zero),
            ("Impossible coordinates, which count as missing", impossible),
            ("Placed in the middle of their city, for lack of coordinates", by_name),
            ("Several cities have their city's name, and the likeliest was taken", guessed),
            ("Their city is not in the gazetteer, or can't be told from its namesakes", unknown),
            ("Left out, with no place", ~located),
        )
        if (which := concerned & (reviews > 0)).any()
    ]

    kept = np.flatnonzero(located)
    place = np.full(len(product), NOWHERE, np.int32)
    place[kept] = np.arange(len(kept))
    of_product = np.full(dump.product_count, NOWHERE, np.int32)
    busiest_first = kept[np.argsort(-reviews[kept], kind="stable")]
    shops, first = np.unique(product[busiest_first], return_index=True)
    of_product[shops] = place[busiest_first[first]]
    vectors = vectors_of(latitude[kept], longitude[kept])
    ids = dump.product_ids.take(product[kept])
    return Places(
        of_review=place[row_of_review],
        of_product=of_product,
        product_id=ids,
        name=_shop_names(dump, product[kept], ids),
        latitude=latitude[kept],
        longitude=longitude[kept],
        vectors=vectors,
        city=cities_of(vectors, name_code[kept]),
        city_name=given["city"].take(kept).combine_chunks(),
        exact=exact[kept],
        notes=notes,
    )


def _distinct_places(dump: Dump) -> tuple[pa.Table, np.ndarray]:
    """`product`, `latitude`, `longitude` and `city` as the dump gives them, and each review's row there."""
    product, row_of_review, first = np.arange(dump.product_count), dump.product, None
    if varying := [role for role in _PLACE_ROLES if role in dump.reviews.column_names]:
        row_of_review = dump.product.astype(np.int64)
        for role in varying:
            values = pc.rank(dump.reviews[role], tiebreaker="dense").to_numpy().astype(np.int64)
            keys = row_of_review * (len(dump) + 1) + values
            _, first, row_of_review = np.unique(keys, return_index=True, return_inverse=True)
        product = dump.product[first]

    columns = {"product": pa.array(product)}
    for role, kind in zip(_PLACE_ROLES, (pa.float64(), pa.float64(), pa.string()), strict=True):
        if role in varying:
            columns[role] = dump.reviews[role].take(first).cast(kind)
        elif role in dump.products.column_names:
            columns[role] = dump.products[role].take(product).cast(kind)
        else:
            columns[role] = pa.nulls(len(product), kind)
    return pa.table(columns), row_of_review


def _city_names(dump: Dump, given: pa.Table) -> pa.DictionaryArray:
    """Each place's city in one spelling, followed by its state and country where a side file has them."""
    regions = [column.take(given["product"]) for column in region_columns(dump)]
    city = pc.if_else(pc.equal(pc.utf8_trim_whitespace(given["city"]), ""), None, given["city"])
    full = pc.binary_join_element_wise(city, *(pc.fill_null(region, "") for region in regions), ",")
    spelled = full.combine_chunks().dictionary_encode()
    return folded(spelled.dictionary).take(spelled.indices).dictionary_encode()


def _shop_names(dump: Dump, products: np.ndarray, ids: pa.Array) -> pa.Array:
    if "product_name" not in dump.products.column_names:
        return ids
    return pc.coalesce(dump.products["product_name"].take(products).cast(ids.type).combine_chunks(), ids)
