"""The search's kernels against plain Python."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import spamviz
from spamviz.campaigns.background import background_of, tally
from spamviz.campaigns.chance import binomial_surprise, binomial_tail, poisson_surprise
from spamviz.campaigns.links import LONGEST_DAYS, meet, stretches
from spamviz.campaigns.observations import describe_accounts, observe
from spamviz.campaigns.sketches import sketch
from spamviz.campaigns.spreading import spread, values_for
from spamviz.dumps.keyed import keyed
from spamviz.engine.columns import stack
from spamviz.engine.stages import LocalEngine
from tests.campaigns.plain_site import PlainSite

ROW = st.tuples(st.integers(0, 6), st.integers(0, 5), st.integers(1, 5), st.integers(0, 400))


def dump_of(rows):
    frame = pd.DataFrame(rows, columns=["reviewer", "product", "rating", "date"]).astype(
        {"reviewer": str, "product": str}
    )
    return spamviz.load(frame.assign(date=pd.Timestamp("2024-01-01") + pd.to_timedelta(frame["date"], "D")))


def described(dump):
    return describe_accounts(observe(keyed(dump).reviews, dump.roles)[0])


@given(st.lists(ROW, min_size=1, max_size=40))
def test_histories_match_a_group_by(rows):
    table = described(dump_of(rows)).to_pandas()
    accounts = table.groupby("reviewer")
    assert (table["size"] == accounts["product"].transform("nunique")).all()
    assert (table["life"] == accounts["day"].transform("max") - accounts["day"].transform("min")).all()
    firsts = table[table["first"]].set_index(["reviewer", "product"])["day"].sort_index()
    assert firsts.equals(table.groupby(["reviewer", "product"])["day"].min())


@given(st.lists(ROW, min_size=1, max_size=40))
def test_any_small_dump_gets_a_whole_result(rows):
    dump = dump_of(rows)
    result = spamviz.score(dump)
    assert (len(result.reviews), len(result.reviewers)) == (len(dump), dump.reviewer_count)
    assert result.reviews["score"].between(0, 1).all()
    assert result.reviewers["score"].is_monotonic_decreasing


def test_meetings_match_a_walk_over_all_pairs():
    rows = described(spamviz.load(PlainSite(1, reviews=900, accounts=200, products=60).export))
    table, expected = rows.to_pandas(), {}
    for _, reviews in table.groupby("product"):
        active = list(reviews.query("counts and size >= 3").itertuples())
        for own, other in ((own, other) for own in active for other in active if own is not other):
            between = reviews["day"].between(*sorted([own.day, other.day])).sum()
            crowd = between if own.day == other.day else 2 * between - 2
            if abs(own.day - other.day) <= LONGEST_DAYS and 2 * crowd * other.size < len(table):
                expected[own.row, other.reviewer] = crowd / len(table)
    found = meet(stretches(rows), background_of(tally(rows))).to_pandas()
    assert len(expected) > 1000
    assert found.set_index(["row", "partner"])["share"].to_dict() == pytest.approx(expected)


@given(st.lists(ROW, min_size=1, max_size=30))
def test_spreading_is_the_mean_over_products_of_the_other_accounts(rows):
    table = described(dump_of(rows))
    pairs = {(one["reviewer"], one["product"]) for one in table.to_pylist()}
    accounts = pa.table({"reviewer": sorted({account for account, _ in pairs})})
    values = accounts.append_column("values", [stack(accounts["reviewer"].to_numpy()[:, None] + 1.0)])
    sizes = Counter(product for _, product in pairs)

    def around(account, product):
        return sum(other + 1 for other, same in pairs if same == product and other != account) / (
            sizes[product] - 0.5
        )

    expected = [
        np.mean([around(own, product) for own, product in pairs if own == account])
        for account in accounts["reviewer"].to_pylist()
    ]
    assert values_for(accounts, spread(LocalEngine(), table, values))[:, 0] == pytest.approx(expected)


@given(st.lists(st.text("abcXYZ019 .,!'\n—“😀", max_size=40) | st.none(), max_size=8))
def test_words_are_counted_as_a_regular_expression_does(texts):
    _, words, _ = sketch(pa.chunked_array([pa.array(texts, pa.string())]), len(texts))
    assert words.tolist() == [len(re.findall("[a-zA-Z0-9]+", text or "")) for text in texts]


def test_signatures_agree_as_often_as_word_pairs_overlap_whatever_the_case_or_marks():
    words = np.random.default_rng(0).integers(0, 10**6, (300, 41)).astype(str)
    texts = [" ".join(row[:31]) for row in words] + [", ".join(row[10:]).upper() for row in words]
    signatures, _, _ = sketch(pa.chunked_array([texts]), len(texts))
    assert (signatures[:300] == signatures[300:]).mean() == pytest.approx(20 / 40, abs=0.02)


@given(st.integers(0, 40), st.integers(0, 40), st.floats(0.01, 0.99))
def test_surprises_never_overstate_the_exact_tails(seen, rest, share):
    exact = stats.binom.sf(seen - 1, seen + rest, share)
    assert binomial_tail(np.array([seen]), np.array([seen + rest]), np.array([share]))[0] == pytest.approx(
        exact
    )
    assert np.exp(-binomial_surprise(float(seen), float(seen + rest), share)) >= exact * (1 - 1e-9)
    assert np.exp(-poisson_surprise(float(seen), 10 * share)) >= stats.poisson.sf(seen - 1, 10 * share) * (
        1 - 1e-9
    )
