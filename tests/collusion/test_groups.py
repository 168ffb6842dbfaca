import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spamviz
from spamviz.collusion import groups as groups_module
from spamviz.collusion import mining
from spamviz.collusion.groups import TooManyGroupsError


def dump_of(pairs):
    rows = [(f"u{reviewer}", f"p{product}", 5) for reviewer, product in pairs]
    return spamviz.load(pd.DataFrame(rows, columns=["reviewer", "product", "rating"]))


def as_set(found):
    listed = [(frozenset(row.members), frozenset(row.products)) for row in found.itertuples()]
    assert len(listed) == len(set(listed))
    return set(listed)


def naive_groups(pairs, min_products):
    """Try every set of accounts."""
    reviewed = {}
    for reviewer, product in pairs:
        reviewed.setdefault(reviewer, set()).add(product)
    found = set()
    for size in range(2, len(reviewed) + 1):
        for members in combinations(reviewed, size):
            shared = set.intersection(*(reviewed[member] for member in members))
            outsiders = (products for account, products in reviewed.items() if account not in members)
            if len(shared) >= min_products and all(len(shared & other) < min_products for other in outsiders):
                found.add((frozenset(members), frozenset(shared)))
    return found


def block(accounts, products, share, seed=0):
    return np.argwhere(np.random.default_rng(seed).random((accounts, products)) < share)


small_sites = st.builds(
    block, st.integers(2, 9), st.integers(1, 24), st.sampled_from([0.3, 0.6, 0.9]), st.integers(0, 999)
).filter(len)


@settings(max_examples=300)
@given(small_sites, st.integers(1, 10))
def test_the_search_from_either_side_finds_what_trying_every_set_finds(pairs, min_products):
    core = mining.core_of(*pairs.T.astype(np.int32), min_products)
    for from_products in (True, False) if min_products > 1 else (True,):
        members, products = mining.search(core, from_products, 10**9)
        found = [(frozenset(members.of(at)), frozenset(products.of(at))) for at in range(len(members.sizes))]
        assert len(found) == len(set(found))
        assert set(found) == naive_groups(pairs.tolist(), min_products)


@settings(max_examples=15)
@given(small_sites, st.integers(1, 10), st.integers(2, 4))
def test_min_members_only_filters(pairs, min_products, min_members):
    named = [(f"u{reviewer}", f"p{product}") for reviewer, product in pairs]
    found = spamviz.find_groups(dump_of(pairs), min_products=min_products, min_members=min_members)
    assert as_set(found) == {
        group for group in naive_groups(named, min_products) if len(group[0]) >= min_members
    }


@pytest.fixture(scope="module")
def skewed():
    """A site too large to try every set on, and each set of accounts that some products share, with them."""
    pairs = np.unique((np.random.default_rng(0).random((3000, 2)) ** 2 * (300, 400)).astype(int), axis=0)
    pairs = np.concatenate([pairs, [(300, product) for product in range(0, 400, 2)]])  # a very busy account
    shared = {}
    for product in range(400):
        reviewers = frozenset(f"u{reviewer}" for reviewer in pairs[pairs[:, 1] == product, 0])
        for earlier, products in [(reviewers, set()), *shared.items()]:
            if len(members := earlier & reviewers) > 1:
                shared[members] = shared.get(members, set()) | products | {f"p{product}"}
    return dump_of(pairs), shared


@pytest.mark.parametrize("min_products", [1, 2, 3, 5, 9])
@pytest.mark.parametrize("bitmap_bits", [0, 1 << 26])
def test_groups_are_the_maximal_intersections_of_products(skewed, min_products, bitmap_bits, monkeypatch):
    monkeypatch.setattr(mining, "_BITMAP_BITS", bitmap_bits)
    dump, shared = skewed
    frequent = {members for members, products in shared.items() if len(products) >= min_products}
    maximal = [members for members in frequent if not any(map(members.__lt__, frequent))]
    found = as_set(spamviz.find_groups(dump, min_products=min_products))
    assert maximal
    assert found == {(members, frozenset(shared[members])) for members in maximal}


def test_repeats_and_anonymous_reviews_make_no_group():
    reviews = pd.DataFrame(
        {
            "reviewer": ["a", "a", "a", "b", "b", "b", None, None, None],
            "product": ["x", "x", "y", "x", "y", "y", "x", "y", "z"],
            "rating": [1, 2, 3, 4, 5, 1, 2, 3, 4],
        }
    )
    dump = spamviz.load(reviews)
    assert list(spamviz.find_groups(dump).columns) == ["group", "members", "products"]
    assert spamviz.find_groups(dump).empty
    assert as_set(spamviz.find_groups(dump, min_products=2)) == {(frozenset("ab"), frozenset("xy"))}


def test_the_groups_are_plain_lists_that_pandas_can_store(tmp_path):
    found = spamviz.find_groups(dump_of(block(2, 3, 1)))
    assert type(found.members[0]) is list
    found.to_parquet(tmp_path / "groups.parquet")
    assert as_set(pd.read_parquet(tmp_path / "groups.parquet")) == as_set(found)


def test_neither_row_order_nor_threads_change_the_table(monkeypatch):
    pairs = block(40, 40, 0.3)
    expected = spamviz.find_groups(dump_of(pairs))
    monkeypatch.setattr(mining, "in_shares", lambda work: [work(0, 1)])
    pd.testing.assert_frame_equal(spamviz.find_groups(dump_of(pairs[::-1])), expected)
    assert [len(members) for members in expected.members] == sorted(map(len, expected.members), reverse=True)


def test_a_large_ring_without_gaps_is_one_group(monkeypatch):
    monkeypatch.setattr(groups_module, "STEPS", 0)
    found = spamviz.find_groups(dump_of(block(200, 200, 1)))
    assert [(len(members), len(products)) for members, products in as_set(found)] == [(200, 200)]


def test_exploding_groups_are_refused_with_a_setting_that_works(monkeypatch):
    monkeypatch.setattr(groups_module, "STEPS", 10_000_000)
    dump = dump_of(block(100, 100, 0.9))
    with pytest.raises(TooManyGroupsError, match="min_products") as refusal:
        spamviz.find_groups(dump)
    offered = int(re.search(r"min_products=(\d+) works", str(refusal.value))[1])
    assert len(spamviz.find_groups(dump, min_products=offered))
    assert len(spamviz.colluder_graph(dump, everyone=True)) == 100 * 99 / 2


@pytest.mark.parametrize("wrong", [{"min_members": 1}, {"min_products": 0}, {"window": 3}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(spamviz.InputError, match=next(iter(wrong))):
        spamviz.find_groups(dump_of(block(3, 3, 1)), **wrong)


@pytest.mark.parametrize(
    ("file", "count"), [("amazon-cn/reviews.csv", 9_651), ("gowalla-nyc/checkins.csv.gz", 73_617)]
)
def test_public_dumps_have_their_known_number_of_groups(real_data, file, count):
    assert len(spamviz.find_groups(spamviz.load(real_data / file))) == count
