from datetime import datetime

import pyarrow as pa
import pytest

from spamviz.results import findings, overview, ratings
from spamviz.results.result import Result, Run

# A kettle with honest ratings of 2 and 3, then two bought fives; and an untouched mug of the same brand.
TABLES = {
    "reviews": {
        "product": ["kettle"] * 4 + ["50% mug"],
        "rating": [2.0, 3.0, 5.0, 5.0, 4.0],
        "date": [datetime(2024, 1, day, 9) for day in (1, 2, 2, 3, 3)],
        "flagged": [False, False, True, True, False],
        "campaign": [None, None, "C", "C", None],
    },
    "products": {
        "product": ["50% mug", "kettle"],
        "product_name": [None, "Steel Kettle"],
        "brand": ["Acme", "Acme"],
        "reviews": [1, 4],
        "flagged_reviews": [0, 2],
        "flagged_share": [0.0, 0.5],
        "rating": [4.0, 3.75],
        "adjusted_rating": [4.0, 2.5],
    },
    "reviewers": {"flagged": [True, True, False, False], "campaign": ["C", "C", None, None]},
    "campaigns": {"campaign": ["C"], "kind": ["burst"], "aim": ["promote"]},
    "evidence": {
        "subject": ["product"],
        "id": ["kettle"],
        "campaign": ["C"],
        "check": ["burst"],
        "p_value": [0.01],
        "sentence": ["Two."],
    },
}
RUN = Run("auto", {}, [], "", unchecked={"copies": "no text"})
RESULT = Result({name: pa.table(columns) for name, columns in TABLES.items()}, RUN)


def test_the_running_rating_leaves_out_flagged_reviews():
    days = ratings.product_days(RESULT, "kettle")
    assert days["rating"].tolist() == pytest.approx([2, 10 / 3, 15 / 4])
    assert days["adjusted_rating"].tolist() == [2, 2.5, 2.5]
    assert days["flagged"].tolist() == [0, 1, 1]


def test_a_brands_rating_is_the_mean_of_its_reviews_not_of_its_products():
    brand = ratings.ranked_brands(RESULT, "Rating moved").iloc[0]
    assert (brand["rating"], brand["adjusted_rating"]) == pytest.approx((19 / 5, 9 / 3))
    assert (brand["products"], brand["touched"], brand["flagged_share"]) == (2, 1, 0.4)


@pytest.mark.parametrize(
    ("search", "found"),
    [("", ["kettle", "50% mug"]), ("STEEL", ["kettle"]), ("%", ["50% mug"]), ("' OR true --", [])],
)
def test_a_search_is_plain_text_and_the_most_moved_comes_first(search, found):
    assert ratings.ranked_products(RESULT, "Rating moved", search)["product"].tolist() == found


def test_a_check_that_could_not_run_is_never_passed():
    def outcomes(product):
        return [check.outcome for check in ratings.product_checks(RESULT, product, ())]

    assert outcomes("kettle") == ["passed", "failed", "not possible"]
    assert outcomes("50% mug") == ["passed", "passed", "not possible"]


def test_the_answer_counts_what_was_found():
    assert findings.answer(overview.totals(RESULT), RUN) == "1 campaign by 2 accounts touched 1 product"


def changed(table, **columns):
    return Result({**RESULT.tables, table: pa.table(TABLES[table] | columns)}, RUN)


def test_a_product_fails_no_check_for_a_campaign_that_was_cleared():
    cleared = changed("reviews", flagged=[False] * 5)
    assert ratings.product_checks(cleared, "kettle", ())[1].outcome == "cleared"


def test_the_answer_does_not_put_every_flagged_account_in_a_campaign():
    totals = overview.totals(changed("reviewers", flagged=[True, True, True, False]))
    assert (
        findings.answer(totals, RUN) == "1 campaign found; 3 accounts flagged, 1 of them outside any campaign"
    )


def test_the_answer_does_not_call_an_unchecked_dump_clean():
    nothing = overview.Totals(0, 4, 0, 2, 0, 5, 0)
    assert "1 of 3 checks could not run" in findings.answer(nothing, RUN)
    blind = Run("auto", {}, [], "", unchecked=dict.fromkeys(overview.CHECKS, "no columns"))
    assert "could not be checked" in findings.answer(nothing, blind)
