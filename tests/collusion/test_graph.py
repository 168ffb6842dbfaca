import math
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spamviz
from spamviz.collusion import graph as graph_module
from spamviz.collusion.graph import TooManyLinksError, graph
from spamviz.collusion.opinions import opinions
from spamviz.study import Study

START = pd.Timestamp("2024-01-01")


def dump_of(reviews):
    """From (reviewer, product, rating, hours since the start)."""
    table = pd.DataFrame(reviews, columns=["reviewer", "product", "rating", "date"])
    table["date"] = START + pd.to_timedelta(table["date"].astype(float), unit="h")
    table["rating"] = table["rating"].astype(float)
    table["review_id"] = [f"r{row}" for row in range(len(table))]
    return spamviz.load(table.dropna(axis="columns", how="all"))


def naive_links(dump, window, min_common):
    """Compare every pair of accounts on every product."""
    reviews = dump.evidence.reviews.select(["reviewer", "product", "rating", "date"]).to_pandas()
    reviews = reviews[reviews.reviewer >= 0].astype({"rating": float})
    held = {}
    for (reviewer, product), own in reviews.groupby(["reviewer", "product"]):
        day = own.date.dt.floor("D").min()
        held.setdefault(dump.reviewer_ids[reviewer].as_py(), {})[product] = (own.rating.mean(), day)
    undated = reviews.date.isna().all()
    links = {}
    for (one, first), (other, second) in combinations(held.items(), 2):
        shared = [(first[product], second[product]) for product in first.keys() & second.keys()]
        met = [a[0] - b[0] for a, b in shared if undated or abs((a[1] - b[1]).days) <= window]
        if len(met) >= min_common:
            squares = [difference**2 for difference in met if not math.isnan(difference)] or [0]
            cr = len(met) / (len(first) + len(second) - len(met))
            cd = 1 / (1 + math.sqrt(sum(squares) / len(squares)))
            links[frozenset((one, other))] = pytest.approx((len(met), cr, cd, cr * cd))
    return links


def as_dict(links):
    found = {frozenset(row[:2]): row[2:] for row in links.itertuples(index=False, name=None)}
    assert len(found) == len(links)
    return found


review = st.tuples(
    st.sampled_from([*"abcdef", None]),
    st.sampled_from("vwxyz"),
    st.sampled_from([1, 2, 4, 5, None]),
    st.one_of(st.integers(0, 24 * 8), st.integers(0, 24 * 8), st.none()),
)


@given(st.lists(review, min_size=10, max_size=40), st.integers(0, 8), st.integers(1, 3))
def test_links_are_those_of_comparing_every_pair(reviews, window, min_common):
    dump = dump_of([("a", "v", 5, 0), *reviews])
    found = spamviz.colluder_graph(dump, window=window, min_common=min_common, everyone=True)
    assert as_dict(found) == naive_links(dump, window, min_common)


WORKED = [
    ("a", "x", 5, 23), ("a", "y", 5, 0), ("a", "z", 4, 0), ("a", "z", 2, 24 * 200), ("a", "w", 1, 0),
    ("b", "x", 5, 24 * 51 - 1), ("b", "y", 5, 24 * 51), ("b", "z", 5, 0),
    ("c", "x", 5, 0),
]  # fmt: skip


def test_a_worked_example_uses_calendar_days_mean_ratings_and_first_dates():
    cd = 1 / (1 + math.sqrt((0 + 2**2) / 2))
    found = spamviz.colluder_graph(dump_of(WORKED))
    assert list(found.columns) == ["source", "target", "common", "cr", "cd", "weight"]
    assert as_dict(found) == {frozenset("ab"): pytest.approx((2, 2 / 5, cd, 2 / 5 * cd))}


def test_everyone_adds_the_accounts_outside_groups():
    found = spamviz.colluder_graph(dump_of(WORKED), everyone=True)
    assert as_dict(found).keys() == {frozenset("ab"), frozenset("ac"), frozenset("bc")}


def test_without_dates_and_ratings_the_window_is_unlimited_and_cd_is_one():
    dump = dump_of([(reviewer, product, None, None) for reviewer, product, _, _ in WORKED])
    assert as_dict(spamviz.colluder_graph(dump, window=0)) == {frozenset("ab"): (3, 3 / 4, 1, 3 / 4)}


def test_a_dump_without_groups_has_an_empty_graph():
    assert spamviz.colluder_graph(dump_of(WORKED[:1])).shape == (0, 6)


def test_the_matrix_is_symmetric():
    links = Study(dump_of(WORKED), {"everyone": True}).get(graph)
    matrix = links.matrix().toarray()
    assert (matrix[links.source, links.target] == links.weight).all()
    assert (matrix == matrix.T).all()


def test_an_opinion_is_found_by_its_account_and_product():
    dump = dump_of(WORKED)
    held = Study(dump).get(opinions)
    a, c = (dump.reviewer_ids.to_pylist().index(name) for name in "ac")
    z = dump.product_ids.to_pylist().index("z")
    found, missing = held.find([a, c], [z, z])
    assert (held.rating[found], held.day[found], missing) == (3, (START - pd.Timestamp(0)).days, -1)


def test_opinions_point_at_the_rows_of_the_evidence_in_a_dump_with_variants():
    rows = [
        (f"u{n}", colour, 1 + n, f"202{n}-01-20", f"Fits well after {n} weeks of daily wear")
        for n in range(4)
        for colour in ("red", "blue", "green")
    ]
    rows += [
        (f"u{n % 5}", f"p{n % 7}", 1 + n % 5, f"2024-02-{28 - n % 9}", f"Review number {n}")
        for n in range(50)
    ]
    dump = spamviz.load(pd.DataFrame(rows, columns=["reviewer", "product", "rating", "date", "text"]))
    held, evidence = Study(dump).get(opinions), dump.evidence
    assert len(evidence) < len(dump)
    named = held.of_review >= 0
    for name in ("reviewer", "product"):
        assert (getattr(held, name)[held.of_review[named]] == getattr(evidence, name)[named]).all()
    assert (evidence.day[held.review] == held.day).all()


@pytest.mark.parametrize("limit", ["MOST_LINKS", "MOST_MEETINGS"])
def test_a_graph_too_large_to_hold_is_refused_with_settings_that_help(limit, monkeypatch):
    monkeypatch.setattr(graph_module, limit, 1_000)
    dump = dump_of([(f"u{day}", "x", 5, 24 * day) for day in range(600)])
    with pytest.raises(TooManyLinksError, match=r"window.*min_common"):
        spamviz.colluder_graph(dump, everyone=True)
    assert len(spamviz.colluder_graph(dump, everyone=True, window=1)) == 599
    assert spamviz.colluder_graph(dump, everyone=True, min_common=2).empty
