import math

import numpy as np
import pandas as pd
import pytest

import spamviz
from spamviz.indicators.catalogue import INDICATORS
from tests.indicators import naive

PHRASES = [
    "I love my Acme kettle", "Acme's handle is terrible, you will hate it", "Blue Fern blue fern BLUE sky",
    "we’re happy and it boils quickly", "the lid broke after 3 days", "!!!", "这个小米手机很好，我们非常喜欢",
    "质量太差了，你别买",
]  # fmt: skip
PRODUCTS = [
    ("Acme", "A steel kettle that boils quickly"), ("Acme", None), ("Acme", "the lid, the lid"),
    ("Blue Fern", "Blue sky paint"), ("小米", "小米手机，质量好"), (None, "..."),
]  # fmt: skip


def untidy_reviews(seed):
    """Repeats, anonymous reviews, and gaps in every column."""
    random = np.random.default_rng(seed)

    def draw(*values):
        return values[random.integers(len(values))]

    reviews = []
    for number in range(random.integers(20, 90)):
        product = int(random.integers(len(PRODUCTS)))
        reviews.append(
            {
                "review_id": f"r{number}",
                "reviewer": draw("ann", "ann", "bob", "cy", "di", "ed", "flo", None),
                "product": f"p{product}",
                "rating": draw(1, 2, 2, 3, 4, 5, 5, 5, 5, None),
                "day": draw(0, 0, 0, 0, 1, 20, 60, 150, 400, None),
                "text": draw(None, *(f"{phrase} {draw(*PHRASES)} {number}" for phrase in PHRASES), "!"),
                "brand": PRODUCTS[product][0],
                "description": PRODUCTS[product][1],
            }
        )
    return reviews


def dump_of(reviews):
    frame = pd.DataFrame(reviews)
    frame["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.pop("day"), "D")
    frame["date"] += pd.to_timedelta(np.arange(len(frame)) * 7 % 1440, "min")
    return spamviz.load(frame)


@pytest.mark.parametrize("seed", range(25))
def test_every_indicator_matches_its_definition(seed):
    reviews = untidy_reviews(seed)
    settings = {"tau": 30, "beta": 100} if seed % 2 else {}
    expected = {
        **naive.linguistic(reviews),
        **naive.individual(reviews),
        **naive.collusive(reviews, **settings),
    }
    found = spamviz.compute_indicators(dump_of(reviews), raw=True, **settings).set_index("reviewer")
    assert {name.split("POS_")[0] or "POS" for name in found} == set(INDICATORS) - {"Unigrams"}
    assert set(found) == set(expected)
    for name, values in expected.items():
        assert found[name].to_dict() == pytest.approx({who: values[who] for who in found.index}, abs=1e-6), (
            name
        )


def test_a_pair_on_three_products_worked_by_hand():
    rows = [
        ("old", "a", 1, 0, "bad"), ("u", "a", 5, 10, "very good"), ("v", "a", 5, 39, "very nice"),
        ("u", "b", 5, 10, "very good"), ("v", "b", 4, 300, "fine"),
        ("u", "c", 5, 10, "very good"), ("v", "c", 4, 400, "solid"),
    ]  # fmt: skip
    frame = pd.DataFrame(rows, columns=["reviewer", "product", "rating", "day", "text"]).assign(brand="Acme")
    found = spamviz.compute_indicators(dump_of(frame), raw=True).set_index("reviewer")
    expected = {
        "RC": 3, "BDS": 0, "RDS": 0, "TP": 0, "TPG": 0.5, "GD_I": (1 / 3 + 1 / 8 + 1 / 8) / 3,
        "ED": (2**-1.5 / 3 + 1 / 8 + 1 / 8) / 3, "GTW": 2 / 3, "GD_C": 1, "GCS": 0.5, "GMCS": 0.5,
        "GETF": 1 - 39 / 270, "GSR": (2 / 3 + 1 + 1) / 3, "GS": 1, "GSUP": 1, "SAL": math.sqrt(2), "PWF": 0.5,
    }  # fmt: skip
    assert found.loc["u", list(expected)].to_dict() == pytest.approx(expected)
    assert found.loc["old", ["GTW", "GS", "NWF"]].tolist() == [0, 0, 1]


def test_scaling_is_by_the_lowest_and_highest_reviewer():
    dump = dump_of(untidy_reviews(1))
    raw, scaled = (spamviz.compute_indicators(dump, raw=raw).set_index("reviewer") for raw in (True, False))
    expected = ((raw - raw.min()) / (raw.max() - raw.min())).fillna(0)
    pd.testing.assert_frame_equal(scaled, expected, check_dtype=False, atol=1e-6)


def test_the_order_of_rows_changes_nothing():
    frame = pd.DataFrame(untidy_reviews(2)).drop(columns="day")
    one, other = (spamviz.compute_indicators(spamviz.load(rows)) for rows in (frame, frame[::-1]))
    pd.testing.assert_frame_equal(one, other)


def test_an_account_with_thousands_of_repeats_needs_no_pairs():
    count = 30_000
    frame = pd.DataFrame(
        {
            "review_id": range(count + 2),
            "reviewer": ["busy"] * count + ["calm"] * 2,
            "product": "p",
            "rating": [1, 5] * (count // 2) + [4, 4],
            "text": [f"same {number}" for number in range(count)] + ["good", "good good"],
        }
    )
    found = spamviz.compute_indicators(spamviz.load(frame), raw=True, indicators="IBI").set_index("reviewer")
    equal_pairs = (count / 2 - 1) / (count - 1)
    assert found["TP"].to_dict() == pytest.approx(
        {"busy": 1, "calm": (2 / (count * equal_pairs) + 2 / (count * 0.5)) / 2}
    )
