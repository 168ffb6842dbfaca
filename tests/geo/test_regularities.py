from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from geopy.distance import great_circle
from scipy.stats import binom

import spamviz
from spamviz.dumps.labelling import read_labels
from spamviz.geo import sharing
from spamviz.geo.regularities import calendar, shop_ages, shop_counts
from spamviz.geo.sharing import BAND_EDGES_KM, shared_by_distance, shop_links
from spamviz.study import Study


def site(seed, reviews=500, shops=40):
    """Accounts 0 to 9 are fake, 10 to 49 genuine, and the rest unlabelled."""
    random = np.random.default_rng(seed)
    spread = 10 ** random.uniform(-3, 1, (2, shops)) * random.normal(size=(2, shops))
    shop, account = (shops * random.random(reviews) ** 2).astype(int), random.integers(60, size=reviews)
    table = pd.DataFrame(
        {
            "reviewer": [f"u{n}" for n in account],
            "product": [f"s{n}" for n in shop],
            "date": pd.Timestamp("2019-01-01") + pd.to_timedelta(random.integers(600, size=reviews), "D"),
            "latitude": 10 + spread[0, shop],
            "longitude": (spread[1, shop] + 360) % 360 - 180,
        }
    )
    kind = np.select([account < 10, account < 50], ["fake", "genuine"], "")
    return table.assign(kind=kind).drop_duplicates()


def study_of(table, **settings):
    dump = spamviz.load(table.drop(columns="kind"))
    known = table[table["kind"] != ""].drop_duplicates("reviewer")
    labels = pd.DataFrame({"reviewer": known["reviewer"], "label": (known["kind"] == "fake").astype(int)})
    return Study(dump, settings, read_labels(dump, labels))


@pytest.mark.parametrize("kind", ["fake", "genuine"])
def test_the_calendar_counts_each_class_by_year_month_and_weekday(kind):
    table = site(0)
    counts = study_of(table).get(calendar).set_index(["year", "month", "weekday"])[kind]
    dates = table["date"][table["kind"] == kind]
    assert counts[counts > 0].to_dict() == Counter((d.year, d.month, d.weekday()) for d in dates)


@pytest.mark.parametrize("stated", [False, True])
def test_ages_are_of_shops_open_a_year_with_more_than_five_reviews(stated):
    table = site(1, reviews=300)
    opened = table.groupby("product")["date"].transform("min") - pd.Timedelta(days=40 * stated)
    ages = study_of(table.assign(opened=opened) if stated else table).get(shop_ages)
    settled = (table.groupby("product")["date"].transform("size") > 5) & (
        (table["date"].max() - opened).dt.days >= 365
    )
    days = (table["date"] - opened).dt.days[settled & (table["kind"] == "fake")]
    assert ages.shops == table["product"][settled].nunique() < 40
    assert ages.undated == (0 if stated else ages.shops)
    periods = ages.periods
    assert periods["days"].sum() == 365
    assert periods["fake"].tolist() == [
        days.between(first, first + length - 1).sum()
        for first, length in periods[["from_day", "days"]].to_numpy()
    ]


def test_shops_are_counted_by_their_fake_share_beside_chance():
    table = site(2)
    shares = study_of(table).get(shop_counts).by_share(8)
    table = table[(table.groupby("product")["date"].transform("size") >= 8) & (table["kind"] != "")]
    shops = (table["kind"] == "fake").groupby(table["product"]).agg(["mean", "size"])
    tenths = pd.cut(shops["mean"], [-1, *np.arange(11) / 10]).value_counts(sort=False)
    assert shares["shops"].tolist() == tenths.tolist()
    assert shares["by_chance"][0] == pytest.approx(
        binom.pmf(0, shops["size"], (table["kind"] == "fake").mean()).sum()
    )
    assert shares["by_chance"].sum() == pytest.approx(len(shops))


def algorithm_1(table, least):
    """Every pair of shops, as the paper goes through them."""
    shops = [(name, rows) for name, rows in table.groupby("product") if len(rows) >= least]
    facts = {
        name: (
            (rows["latitude"].iloc[0], rows["longitude"].iloc[0]),
            {kind: set(rows["reviewer"][rows["kind"] == kind]) for kind in ("fake", "genuine")},
            rows["reviewer"].nunique(),
        )
        for name, rows in shops
    }
    pairs = []
    for (one, (here, ours, size)), (other, (there, theirs, other_size)) in combinations(facts.items(), 2):
        shared = {kind: len(ours[kind] & theirs[kind]) for kind in ours}
        shares = {f"{kind}_share": count / (size + other_size) for kind, count in shared.items()}
        km = great_circle(here, there, radius=6371).km
        pairs.append({"shops": frozenset([one, other]), "km": km, **shared, **shares})
    return pd.DataFrame(pairs)


@pytest.mark.parametrize(("seed", "least"), [(3, 2), (4, 1), (5, 9)])
def test_shared_reviewers_match_a_visit_to_every_pair_of_shops(seed, least):
    table = site(seed)
    bands, pairs = study_of(table, min_shop_reviews=least).get(shared_by_distance), algorithm_1(table, least)
    expected = pairs.groupby(np.searchsorted(BAND_EDGES_KM, pairs["km"]))
    assert not bands.attrs["sampled"]
    assert bands["pairs"].to_dict() == expected.size().to_dict()
    for kind in ("fake", "genuine"):
        assert bands[kind].tolist() == expected[kind].sum().tolist()
        assert bands[f"{kind}_share"].tolist() == pytest.approx(expected[f"{kind}_share"].mean().tolist())


def test_links_are_the_pairs_that_share_a_fake_reviewer_strongest_first():
    table = site(6)
    study, pairs = study_of(table), algorithm_1(table, 1).query("fake > 0")
    links, ids = study.get(shop_links), study.dump.product_ids.to_pylist()
    found = {frozenset([ids[link.one], ids[link.other]]): link.shared for link in links.itertuples()}
    assert found == dict(zip(pairs["shops"], pairs["fake"], strict=True))
    assert links["shared"].is_monotonic_decreasing


def test_an_account_with_thousands_of_shops_is_sampled_fairly_and_says_so(monkeypatch):
    table = site(7, reviews=9_000, shops=6_000).assign(reviewer="u0", kind="fake")
    exact = study_of(table, min_shop_reviews=1).get(shared_by_distance)
    monkeypatch.setattr(sharing, "MOST_PAIRS", 500_000)
    monkeypatch.setattr(sharing, "MAP_SHOPS", 100)
    study = study_of(table, min_shop_reviews=1)
    bands, shops = study.get(shared_by_distance), table["product"].nunique()
    assert bands.attrs["sampled"]
    assert bands["fake"].sum() == pytest.approx(shops * (shops - 1) / 2)
    assert bands["fake"][:11].tolist() == pytest.approx(exact["fake"][:11].tolist(), rel=0.05)
    assert (len(study.get(shop_links)), study.get(shop_links).attrs["left_out"]) == (4_950, shops - 100)
