"""Campaigns are found, and the innocent left alone, on a site from a second generator."""

import re

import numpy as np
import pandas as pd
import pytest

import spamviz
from tests.campaigns.plain_site import PlainSite


def flagged(result):
    return set(result.reviewers.query("flagged")["reviewer"])


def busy_site(seed):
    return PlainSite(seed).sale().sale(40, 1, 0.9).sale(60, 1, 0).fans().friends().friends(6).friends(3, 12)


@pytest.mark.parametrize("days", [3, 150])
@pytest.mark.parametrize(("aim", "stars"), [("promote", 5), ("attack", 1)])
@pytest.mark.parametrize("kind", ["ring", "burst", "copies"])
def test_a_campaign_is_found_as_one_with_its_kind_and_aim(kind, aim, stars, days):
    site = getattr(PlainSite(11), kind)(size=20, days=days, stars=stars)
    result = spamviz.score(spamviz.load(site.export))
    assert result.campaigns[["kind", "aim"]].to_numpy().tolist() == [[kind, aim]]
    assert len(flagged(result) & site.members()) >= 19
    assert len(flagged(result) - site.members()) <= 1
    assert set(result.campaigns["members"][0]) == flagged(result)


def test_cover_does_not_hide_a_ring_and_is_not_flagged():
    site = PlainSite(12).ring(cover=25, turnout=1)
    result = spamviz.score(spamviz.load(site.export))
    reviews = result.reviews.merge(site.rows[["review_id", "kind"]])
    assert flagged(result) == site.members()
    assert reviews.groupby("kind")["flagged"].mean().to_dict() == pytest.approx(
        {"ring": 1, "cover": 0, "honest": 0}, abs=0.03
    )
    assert reviews.query("kind == 'ring'")["score"].min() > reviews.query("kind == 'cover'")["score"].median()


def test_sales_fans_friends_and_stock_phrases_raise_an_alarm_no_more_often_than_the_level_allows():
    alarms = [bool(flagged(spamviz.score(spamviz.load(busy_site(seed).export)))) for seed in range(20, 40)]
    assert np.mean(alarms) <= 0.05


@pytest.mark.parametrize("how", ["column", "text"])
def test_a_disclosed_incentive_is_no_ring(how):
    site = PlainSite(13).ring()
    export, paid = site.export, site.rows["kind"] == "ring"
    if how == "column":
        export["incentivised"] = paid
    else:
        export.loc[paid, "text"] += " I got it free in exchange for my opinion."
    assert flagged(spamviz.score(spamviz.load(export))) == set()


def test_a_scrape_of_one_product_accuses_nobody_and_says_what_it_could_not_check():
    site = PlainSite(14, reviews=10)
    site.honest(site.fresh(900), np.zeros(900, int), site.rng.integers(0, 700, 900))
    site.add("honest", site.fresh(60), 0, 300, 5)
    result = spamviz.score(spamviz.load(site.export.query("product == 'p0'")))
    assert flagged(result) == set()
    assert set(result.run.unchecked) == {"ring", "burst"}


def test_a_ring_is_found_with_no_dates_and_missing_roles_are_named():
    site = PlainSite(15).ring(turnout=1)
    result = spamviz.score(spamviz.load(site.export[["reviewer", "product", "rating"]]))
    assert flagged(result) == site.members()
    assert "no date column" in result.run.unchecked["burst"]
    assert "no text column" in result.run.unchecked["copies"]


def test_copies_are_found_in_chinese_and_among_anonymous_reviews():
    site = PlainSite(16)
    text = "这款电饭煲真的太好用了做出来的米饭又香又软全家人都赞不绝口强烈推荐大家购买"
    site.add(
        "copies",
        site.fresh(8),
        site.targets(1)[0],
        np.arange(100, 108),
        5,
        [text + end for end in "啊吧呢哦呀啦嘛哈"],
    )
    result = spamviz.score(spamviz.load(site.export.drop(columns="reviewer")))
    assert set(result.reviews.query("flagged")["review_id"]) == set(
        site.rows.query("kind == 'copies'")["review_id"]
    )


@pytest.mark.parametrize("same_products", [True, False])
def test_a_text_with_few_users_counts_only_beside_a_sure_one_on_its_products(same_products):
    site, days = PlainSite(19), np.array([100, 150, 200, 250])
    products, others = np.split(site.targets(8), 2)
    common, rare = (" ".join(f"{letter}{number}" for number in range(12)) for letter in "ab")
    site.add("copies", site.fresh(16), np.tile(products, 4), np.repeat(days, 4), 5, [common] * 16)
    site.add("few", site.fresh(4), products if same_products else others, 130 + days // 8, 5, [rare] * 4)
    found = flagged(spamviz.score(spamviz.load(site.export)))
    assert found == site.members("copies", *["few"] * same_products)


def test_reworded_copies_are_found_though_spread_over_products_and_years():
    site = PlainSite(21)
    site.parts[0]["text"] = [" ".join(map(str, site.rng.integers(0, 999, 15))) for _ in site.parts[0].index]
    words, changes = np.array([f"w{number}" for number in range(16)], object), [1] * 8 + [2] * 4
    texts = [words.copy() for _ in changes]
    for number, (text, count) in enumerate(zip(texts, changes, strict=True)):
        text[site.rng.choice(16, count, replace=False)] = f"other{number}"
    site.add("copies", site.fresh(12), site.targets(12), np.arange(12) * 60, 5, list(map(" ".join, texts)))
    assert flagged(spamviz.score(spamviz.load(site.export))) == site.members()


def test_a_ring_is_not_merged_with_what_its_product_saw_at_another_time():
    site = PlainSite(22)
    members, products = site.fresh(12), site.targets(6)
    site.add("ring", np.repeat(members, 6), np.tile(products, 12), np.tile(np.arange(6) * 120, 12), 5)
    site.add("burst", site.fresh(25), products[0], 400, 5)
    assert sorted(spamviz.score(spamviz.load(site.export)).campaigns["kind"]) == ["burst", "ring"]


def test_reasons_give_the_accounts_own_numbers():
    site = PlainSite(17).ring(size=12, products=6, days=3, cover=0, turnout=1)
    reasons = spamviz.score(spamviz.load(site.export)).reviewers.query("flagged")["reasons"]
    said = r"Reviewed 6 products, each within 3 days of 11 other accounts of the same ring, all 5 stars"
    said += r"\. For an account with 6 products, chance would give"
    assert len(reasons) == 12
    assert all(re.match(said, text) for text in reasons)


def test_ids_row_order_and_a_label_column_change_no_score():
    site = busy_site(18).ring().burst().copies()
    export = site.export
    other = export.assign(reviewer="x" + export["reviewer"].str[::-1], product=export["product"] + "y")
    other = other.assign(label=(site.rows["kind"] != "honest").astype(int)).sample(frac=1, random_state=0)
    one, two = (
        spamviz.score(spamviz.load(rows)).reviews.set_index("review_id").sort_index()
        for rows in (export, other)
    )
    pd.testing.assert_frame_equal(one[["score", "flagged"]], two[["score", "flagged"]], atol=1e-6)


def test_a_stricter_level_flags_a_subset_and_moves_no_score(real_data):
    dump = spamviz.load(real_data / "amazon-cn" / "reviews.csv")
    strict, loose = (spamviz.score(dump, false_discovery=level) for level in (0.001, 0.2))
    assert flagged(strict) < flagged(loose)
    assert strict.reviewers["score"].equals(loose.reviewers["score"])
    assert (loose.reviewers.query("flagged")["reasons"].str.contains(r"\d")).all()


@pytest.mark.parametrize(
    ("name", "most"), [("airbnb-albany", 0.005), ("amazon-fashion", 0.02), ("gowalla-nyc", 0.005)]
)
def test_few_are_flagged_on_honest_real_sites(real_data, name, most):
    assert spamviz.score(spamviz.load(real_data / name)).reviewers["flagged"].mean() <= most
