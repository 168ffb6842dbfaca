"""A plain generator that shares nothing with spamviz.simulation, for a second kind of site."""

import numpy as np
import pandas as pd

OPENINGS = [
    "I bought this last month",
    "We have had it for a while",
    "It came quickly",
    "This was a gift",
    "Second one",
]
MIDDLES = [
    "and it does what it says",
    "but the box was dented",
    "and my family uses it daily",
    "and setting up was easy",
]
ENDINGS = [
    "Would buy again.",
    "Fine for the price.",
    "Not sure yet.",
    "Nothing more to add.",
    "Time will tell.",
]
START = np.datetime64("2023-01-01")


class PlainSite:
    def __init__(self, seed=0, reviews=6000, accounts=3000, products=300, days=730, skew=0.8):
        self.rng, self.days, self.parts = np.random.default_rng(seed), days, []
        self.accounts, self.products = accounts, products
        self.popularity = self._shares(products, skew)
        self.activity = self._shares(accounts, 0.6 * skew)
        self.quality = self.rng.normal(4.1, 0.55, products)
        self.honest(self.regulars(reviews), self.any_products(reviews), self.rng.integers(0, days, reviews))

    def _shares(self, count, skew):
        weights = (np.arange(count) + 5.0) ** -skew
        return weights / weights.sum()

    def regulars(self, count):
        return [f"u{number}" for number in self.rng.choice(self.accounts, count, p=self.activity)]

    def fresh(self, count):
        return np.array([f"u{number}" for number in self.rng.integers(10**6, 10**12, count)])

    def any_products(self, count):
        return self.rng.choice(self.products, count, p=self.popularity)

    def targets(self, count):
        return self.rng.choice(np.arange(self.products // 5, self.products), count, replace=False)

    def start(self, days):
        return self.rng.integers(0, self.days - days)

    def add(self, kind, reviewer, product, day, rating, text=None):
        phrases = (self.rng.choice(some, len(reviewer)) for some in (OPENINGS, MIDDLES, ENDINGS))
        stock = [f"{opening} {middle}. {ending}" for opening, middle, ending in zip(*phrases, strict=True)]
        rows = {"reviewer": reviewer, "product": product, "day": day, "rating": rating, "kind": kind}
        self.parts.append(pd.DataFrame(rows | {"text": stock if text is None else text}))

    def honest(self, reviewer, product, day, mood=0.0, kind="honest"):
        rating = self.rng.normal(self.quality[product] + mood, 1.1, len(reviewer)).round().clip(1, 5)
        self.add(kind, reviewer, product, day, rating)

    def cover(self, members, each):
        reviewer = np.repeat(members, self.rng.poisson(each, len(members)))
        self.honest(
            reviewer,
            self.any_products(len(reviewer)),
            self.rng.integers(0, self.days, len(reviewer)),
            kind="cover",
        )

    def ring(self, size=12, products=6, days=3, stars=5, cover=3, turnout=0.85):
        members, targets = self.fresh(size), self.targets(products)
        member, target = np.nonzero(self.rng.random((size, products)) < turnout)
        self.add(
            "ring",
            members[member],
            targets[target],
            self.start(days) + self.rng.integers(0, days, len(member)),
            stars,
        )
        self.cover(members, cover)
        return self

    def burst(self, size=25, days=3, stars=5):
        self.add(
            "burst",
            self.fresh(size),
            self.targets(1)[0],
            self.start(days) + self.rng.integers(0, days, size),
            stars,
        )
        return self

    def copies(self, size=10, products=3, days=5, stars=5, cover=2):
        members, words = self.fresh(size), [f"w{number}" for number in self.rng.integers(0, 5000, 20)]
        texts = [
            " ".join([*words[:place], "really", *words[place + 1 :]])
            for place in self.rng.integers(0, 20, size)
        ]
        product = self.rng.choice(self.targets(products), size)
        self.add(
            "copies", members, product, self.start(days) + self.rng.integers(0, days, size), stars, texts
        )
        self.cover(members, cover)
        return self

    def sale(self, size=150, products=4, newcomers=0.6):
        buyers = np.where(self.rng.random(size) < newcomers, self.fresh(size), self.regulars(size))
        reviewer = np.repeat(buyers, self.rng.geometric(0.7, size))
        product = self.rng.choice(self.targets(products), len(reviewer))
        self.honest(reviewer, product, self.start(7) + self.rng.integers(0, 7, len(reviewer)), mood=0.2)
        return self

    def fans(self, size=25, products=12):
        members, shelf = self.fresh(size), self.targets(products)
        member, place = np.nonzero(self.rng.random((size, products)) < 0.6)
        self.honest(members[member], shelf[place], self.rng.integers(0, self.days, len(member)), mood=0.5)
        return self

    def friends(self, size=4, outings=8):
        places, days = self.targets(outings), self.rng.integers(0, self.days, outings)
        mood = self.rng.normal(0, 0.5, outings)
        self.honest(
            np.repeat(self.fresh(size), outings), *(np.tile(each, size) for each in (places, days, mood))
        )
        return self

    @property
    def rows(self):
        rows = pd.concat(self.parts, ignore_index=True)
        return rows.assign(
            product="p" + rows["product"].astype(str),
            date=START + rows["day"].to_numpy().astype("timedelta64[D]"),
            review_id=[f"r{number}" for number in range(len(rows))],
        )

    @property
    def export(self):
        return self.rows.drop(columns=["kind", "day"])

    def members(self, *kinds):
        rows = self.rows
        return set(rows.loc[rows["kind"].isin(kinds or ("ring", "burst", "copies")), "reviewer"])
