import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import spamviz
from spamviz.dumps import variants
from spamviz.dumps.cleaning import clean
from spamviz.dumps.layout import Layout

COLUMNS = ["reviewer", "product", "rating", "date", "text"]
START = pd.Timestamp("2024-01-01")


def shown(products, people=12, prefix="u", days=20, stars=(5, 4, 2, 5, 3)):
    """Each person's one review, under each of the products."""
    return pd.DataFrame(
        [
            (
                f"{prefix}{i}",
                product,
                stars[i % len(stars)],
                START + pd.Timedelta(days=days * i),
                f"{prefix} says {i}",
            )
            for i in range(people)
            for product in products
        ],
        columns=COLUMNS,
    )


@pytest.mark.parametrize("dropped", [[], ["text"], ["date"]])
def test_a_review_under_each_variant_counts_once_as_evidence(dropped):
    dump = spamviz.load(pd.concat([shown("SML"), shown("X", prefix="x")]).drop(columns=dropped))
    assert (len(dump), len(dump.evidence), len(set(dump.evidence.product))) == (48, 24, 2)
    assert spamviz.find_groups(dump).empty


@pytest.mark.parametrize("honest", [0, 30])
@pytest.mark.parametrize("beside_variants", [False, True])
def test_a_ring_that_pastes_its_reviews_is_no_listing(honest, beside_variants):
    parts = [
        shown("ABC", prefix="ring", days=1, stars=(5, 5, 4)),
        *(shown(one, honest, one) for one in "ABC"),
    ]
    dump = spamviz.load(
        pd.concat([*parts, shown("SML", 12 * beside_variants), shown("TU", 12 * beside_variants, "t")])
    )
    assert len(dump) - len(dump.evidence) == 36 * beside_variants
    assert len(spamviz.find_groups(dump)) == 1


def test_a_well_liked_launch_is_a_listing_if_its_reviews_share_their_second():
    launch = shown("SML", days=1.0371, stars=(5, 5, 4))
    assert len(spamviz.load(launch).evidence) == 12
    assert len(spamviz.load(launch.assign(date=launch["date"].dt.floor("h"))).evidence) == 36


@pytest.mark.parametrize("dropped", [["text", "date"], ["text", "rating"]])
def test_bare_ratings_and_visits_make_no_variants(dropped):
    dump = spamviz.load(shown("SML").drop(columns=dropped))
    assert dump.evidence is dump


def test_a_few_alike_ratings_are_too_little_to_make_variants():
    dump = spamviz.load(shown("ABC", people=4).drop(columns="text"))
    assert dump.evidence is dump


def test_partitions_by_reviewer_find_the_same_listings():
    table = pa.Table.from_pandas(pd.concat([shown("SML"), shown("XY", prefix="x")]))
    rows = clean(table, Layout({role: role for role in COLUMNS})).rows
    parts = [rows.filter(rows["reviewer_key"].to_numpy() % np.uint64(40) == share) for share in range(40)]

    def listings(partitions):
        sizes = pa.concat_tables(map(variants.product_sizes, partitions))
        return variants.listings_of(
            pa.concat_tables(variants.shared_reviews(part, sizes) for part in partitions), sizes
        )

    assert listings(parts).equals(listings([rows]))
    assert sum(sum(variants.with_echoes(part, listings(parts))["echo"].to_pylist()) for part in parts) == 36


def test_an_edited_review_counts_once_in_its_latest_form():
    first = shown("P", 3).assign(review_id=list("abc"))
    edited = first[:1].assign(rating=1, date=START + pd.Timedelta(days=5))
    dump = spamviz.load(first, edited)
    assert (sorted(dump.rating), dump.report.merged) == ([1, 2, 4], 1)


def test_alike_ratings_by_nobody_in_particular_are_not_copies():
    dump = spamviz.load(pd.DataFrame({"product": "p", "rating": [5, 5, 5], "date": "2024-01-01"}))
    assert len(dump.evidence) == len(set(dump.reviews["review_id"].to_pylist())) == 3
