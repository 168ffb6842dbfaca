"""The demo: a small site where a ring lifts the rating of a poor restaurant."""

import datetime
from dataclasses import replace
from functools import cache

import numpy as np

from spamviz.simulation.campaign import Campaign
from spamviz.simulation.market import Market, open_market
from spamviz.simulation.site import Site, plant, populate
from spamviz.simulation.vocabulary import vocabulary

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
    rng = np.random.default_rng(SEED)
    market, restaurant = _with_poor_restaurant(open_market(rng, vocabulary("en"), 1_200))
    site = populate(rng, market, 19_000, text=True, campaigns="none")
    site = plant(site, STORY, SEED, product=site.product_id(restaurant))
    for campaign in _OTHERS:
        site = plant(site, campaign, SEED)
    return site


def _with_poor_restaurant(market: Market) -> tuple[Market, int]:
    """The first city's oldest restaurant gets a steady trade that it mostly lets down."""
    restaurant = int(np.argmax((market.city == 0) & (market.category == market.words.goods)))
    appeal, quality = market.appeal.copy(), market.quality.copy()
    appeal[restaurant], quality[restaurant] = 0.05 * appeal[market.city == 0].sum(), 0.25
    return replace(market, appeal=appeal, quality=quality), restaurant
