"""The demo: a small site where a ring lifts the rating of a middling restaurant."""

import datetime
from functools import cache

import pyarrow.compute as pc

from spamviz.simulation.campaign import Campaign
from spamviz.simulation.site import Site, plant, simulate

SEED = 7
STORY = Campaign(
    "ring", "promote", size=36, products=12, days=21, disguise=0.1, start=datetime.date(2025, 6, 2)
)
_OTHERS = (
    Campaign("burst", "attack", size=34, products=1, days=4, disguise=0.1),
    Campaign("copies", "promote", size=18, products=4, days=20, disguise=0.15),
    Campaign("ring", "promote", size=14, products=10, days=140, disguise=0.25),
    Campaign("burst", "promote", size=42, products=1, days=6, disguise=0.2),
    Campaign("ring", "attack", size=9, products=7, days=8, disguise=0.2),
    Campaign("ring", "promote", size=12, products=7, days=120, disguise=0.9),
    Campaign("copies", "attack", size=10, products=3, days=60, disguise=0.8),
)


@cache
def demo_site() -> Site:
    """The first of its `campaigns` is the story's ring, and that ring's first product is the restaurant."""
    site = simulate(19_000, SEED, campaigns="none", products=1_200)
    site = plant(site, STORY, SEED, product=_restaurant_in_need(site))
    for campaign in _OTHERS:
        site = plant(site, campaign, SEED)
    return site


def _restaurant_in_need(site: Site) -> str:
    """The worst rated of those with enough reviews, before the ring, to show what it is really like."""
    before = site.until(STORY.start or datetime.date.max)
    ratings = before.reviews.group_by("product").aggregate([("rating", "mean"), ("rating", "count")])
    restaurants = before.products.filter(pc.field("category") == "Restaurants")["product"]
    known = ratings.filter(pc.field("product").isin(restaurants) & (pc.field("rating_count") >= 25))
    return known.sort_by([("rating_mean", "ascending"), ("product", "ascending")])["product"][0].as_py()
