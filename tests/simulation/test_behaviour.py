import datetime
from difflib import SequenceMatcher
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from spamviz.errors import InputError
from spamviz.simulation.activity import ORIGINS
from spamviz.simulation.campaign import AIMS, KINDS, Campaign
from spamviz.simulation.demo import demo_site
from spamviz.simulation.site import plant, simulate


def everything(site):
    truth = site.review_truth.drop_columns("reviewer").to_pandas()
    return site.reviews.to_pandas().merge(truth).merge(site.products.to_pandas())


@pytest.fixture(scope="module")
def site():
    return simulate(100_000, 3)


@pytest.fixture(scope="module")
def rows(site):
    return everything(site)


@pytest.fixture(scope="module")
def honest():
    return simulate(4_000, 3, campaigns="none")


def test_ratings_are_j_shaped_and_activity_is_heavy_tailed(rows):
    stars = rows.rating.value_counts()
    assert stars[5] > stars[4] > stars[1] > stars[2]
    written = rows.reviewer[rows.reviewer.str.contains("_")].value_counts()
    assert 0.65 < (written == 1).mean() < 0.85 and written.max() > 50
    assert rows["product"].value_counts().max() > 50 * rows["product"].value_counts().median()


def test_an_honest_site_has_every_look_alike_and_no_fake():
    truth = simulate(20_000, 1, campaigns="none", text=False).review_truth.to_pandas()
    assert set(truth.origin) == set(ORIGINS) - {"campaign", "cover"}
    assert truth.label.sum() == 0


def test_cover_is_no_fake_review_but_its_author_is_a_fake_account(site, rows):
    cover = rows[rows.origin == "cover"]
    assert len(cover) > 500 and cover.label.sum() == 0
    assert site.reviewer_truth.to_pandas().set_index("reviewer").label[cover.reviewer].all()


def test_no_single_column_gives_an_account_away(site, rows):
    accounts = rows.groupby("reviewer").agg(
        first=("date", "min"), verified=("verified", "mean"), rating=("rating", "mean"),
        length=("text", lambda texts: len(texts.iloc[0])),
    )  # fmt: skip
    accounts = site.reviewers.to_pandas().merge(site.reviewer_truth.to_pandas()).join(accounts, "reviewer")
    accounts["age"] = (accounts["first"] - pd.to_datetime(accounts.joined)).dt.days
    for column in ("verified", "rating", "length", "friends", "age"):
        assert 0.2 < roc_auc_score(accounts.label, accounts[column]) < 0.8, column


def test_honest_people_stay_near_home_and_hired_ones_jump_between_cities(site, rows):
    visits = rows[rows.city.notna() & rows.reviewer.str.contains("_")]
    visits = visits[visits.groupby("reviewer").city.transform("size") >= 5]
    at_home = visits.groupby("reviewer").city.agg(lambda cities: cities.value_counts(normalize=True).iloc[0])
    by_label = at_home.groupby(site.reviewer_truth.to_pandas().set_index("reviewer").label).mean()
    assert 0.75 < by_label[0] < 0.97 and by_label[1] < 0.65


@pytest.mark.parametrize(
    ("language", "praise", "blame"), [("en", "excellent", "awful"), ("zh", "出色", "糟糕")]
)
def test_text_follows_the_rating_and_only_short_texts_repeat(language, praise, blame):
    rows = simulate(30_000, 1, campaigns="none", language=language).reviews.to_pandas()
    assert rows.rating[rows.text.str.contains(praise)].mean() > 4.4
    assert rows.rating[rows.text.str.contains(blame)].mean() < 2
    texts = rows.drop_duplicates(["reviewer", "text"]).text
    assert texts.value_counts().iloc[0] > 300
    assert texts[texts.str.len() > (45 if language == "en" else 16)].is_unique


def test_an_incentive_is_disclosed_in_the_column_and_in_the_text(rows):
    assert (rows.incentivised == (rows.origin == "incentive")).all()
    assert rows.text[rows.incentivised].str.contains("free|no cost").all()


@pytest.mark.parametrize(("name", "least", "most"), [("quick", 1, 14), ("slow", 90, 150)])
def test_quick_and_slow_presets_have_each_kind_and_none_well_disguised(name, least, most):
    campaigns = simulate(30_000, 1, campaigns=name, text=False).campaigns.to_pandas()
    assert set(campaigns.kind) == set(KINDS)
    assert campaigns.days.between(least, most).all() and campaigns.disguise.max() <= 0.3


def test_the_mixed_preset_hides_some_campaigns_of_each_kind(site):
    campaigns = site.campaigns.to_pandas()
    assert set(campaigns.kind[campaigns.disguise >= 0.7]) == set(KINDS)


@given(
    campaign=st.builds(
        Campaign, st.sampled_from(KINDS), st.sampled_from(AIMS), st.integers(2, 80), st.integers(1, 40),
        st.integers(1, 1096), st.floats(0, 1),
    ),
    seed=st.integers(0, 99),
)  # fmt: skip
def test_a_planted_campaign_does_as_it_is_told_and_changes_nothing_else(honest, campaign, seed):
    site = plant(honest, campaign, seed)
    rows = site.reviews.to_pandas()
    fake = rows[site.review_truth["label"].to_numpy() == 1]
    assert fake.reviewer.nunique() == campaign.size == len(site.reviewers) - len(honest.reviewers)
    assert (fake.date.max() - fake.date.min()).days < campaign.days
    assert set(fake.rating) <= ({4, 5} if campaign.aim == "promote" else {1, 2})
    assert set(site.campaigns["products"][0].as_py()) <= set(fake["product"])
    assert rows.review_id.is_unique and site.reviewers.to_pandas().reviewer.is_unique
    kept = rows[~rows.reviewer.isin(fake.reviewer)].reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, honest.reviews.to_pandas())


def test_a_large_ring_works_in_teams_that_overlap(honest):
    rows = everything(plant(honest, Campaign("ring", size=30, products=10, disguise=0), 1))
    crews = rows[rows.label == 1].groupby("product").reviewer.agg(frozenset).drop_duplicates()
    overlaps = [len(one & other) / len(one | other) for one, other in combinations(crews, 2)]
    assert 0.1 < min(overlaps) < 0.45 and max(overlaps) > 0.8


def test_disguise_rewords_copies_and_adds_cover(honest):
    def likeness_and_cover(disguise):
        rows = everything(plant(honest, Campaign("copies", size=30, products=1, disguise=disguise), 1))
        texts = rows[rows.label == 1].drop_duplicates("reviewer").text.str.split().tolist()
        nearest = [max(SequenceMatcher(None, a, b).ratio() for b in texts if b is not a) for a in texts]
        return pd.Series(nearest).median(), (rows.origin == "cover").sum()

    (plain, little), (reworded, much) = likeness_and_cover(0), likeness_and_cover(1)
    assert plain > 0.95 and reworded < 0.85 and much > 3 * little


def test_a_campaign_can_be_aimed_at_a_product():
    product = demo_site().campaigns["products"][0][0].as_py()
    site = plant(demo_site(), Campaign("burst", "attack", products=1), product=product)
    assert site.campaigns["products"][-1].as_py() == [product]
    with pytest.raises(InputError, match="no product 'nothing'"):
        plant(site, Campaign(), product="nothing")


@pytest.mark.parametrize(
    "wrong",
    [
        {"kind": "swarm"}, {"aim": "both"}, {"size": 1}, {"size": 2.5}, {"products": 0}, {"days": 5_000},
        {"disguise": 2}, {"start": datetime.date(2025, 12, 30)},
    ],
)  # fmt: skip
def test_an_impossible_campaign_is_refused(wrong):
    with pytest.raises(InputError, match="A campaign"):
        Campaign(**wrong)


def test_campaigns_that_do_not_fit_are_refused():
    with pytest.raises(InputError, match="don't fit"):
        simulate(50, campaigns=[Campaign(size=40)])
