"""A small site whose rings every method should find, by groups, by indicators and by travel."""

import numpy as np
import pandas as pd

import spamviz
from spamviz.dumps.labelling import read_labels
from spamviz.study import Study

CITIES = [(41.88, -87.63), (40.71, -74.0), (34.05, -118.24)]


def ring_site(seed=0, rings=6, honest=90):
    """The reviews, with their products' columns, and a label for each account."""
    random = np.random.default_rng(seed)
    rows = []
    for ring in range(rings):
        start = random.integers(700)
        for member in range(10):
            for product in 90 + 8 * ring + random.permutation(8)[: random.integers(5, 8)]:
                rows.append(
                    (f"f{ring}x{member}", product, random.choice([4, 5, 5]), start + random.integers(20))
                )
            rows.append(
                (f"f{ring}x{member}", random.integers(90), random.integers(1, 6), random.integers(900))
            )
    for account in range(honest):
        for product in account % 3 + 3 * random.permutation(30)[: random.integers(5, 9)]:
            rows.append((f"g{account}", product, random.integers(1, 6), random.integers(900)))
    reviews = pd.DataFrame(rows, columns=["reviewer", "product", "rating", "date"])
    number = reviews["product"].to_numpy()
    place = np.array(CITIES)[number % 3] + random.normal(0, 0.02, (number.max() + 1, 2))[number]
    reviews = reviews.assign(
        product=[f"p{product}" for product in number],
        brand=[f"b{product // 4}" for product in number],
        date=pd.Timestamp("2024-01-01") + pd.to_timedelta(reviews["date"] * 86_400 + reviews.index * 7, "s"),
        latitude=place[:, 0],
        longitude=place[:, 1],
        review_id=[f"r{row}" for row in reviews.index],
    )
    accounts = reviews["reviewer"].drop_duplicates()
    return reviews, pd.DataFrame({"reviewer": accounts, "label": accounts.str.startswith("f").astype(int)})


def study_of(reviews, labels, *side, **settings):
    dump = spamviz.load(reviews, *side)
    return Study(dump, settings, read_labels(dump, labels))


def by_id(study, values):
    return pd.Series(values, study.dump.reviewer_ids.to_pylist()).sort_index()
