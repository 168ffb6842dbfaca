"""A generated site: what it would export, and the truth about it."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from spamviz import progress
from spamviz.dumps.dump import Dump
from spamviz.dumps.labels import UNKNOWN, Labels
from spamviz.errors import InputError
from spamviz.simulation.activity import Activity, gather
from spamviz.simulation.campaign import Campaign, check_count, preset
from spamviz.simulation.catalogue import Catalogue
from spamviz.simulation.customers import choose_regulars, ordinary_reviews
from spamviz.simulation.fraud import carry_out
from spamviz.simulation.lookalikes import choose_variants, lookalikes
from spamviz.simulation.market import Market, open_market
from spamviz.simulation.records import record
from spamviz.simulation.vocabulary import LANGUAGES, vocabulary
lazy from spamviz.dumps.loading import load

MOST_REVIEWS = 50_000_000
_PRODUCTS_PER_REVIEW = 0.17  # about a third are never reviewed, which leaves the paper's proportion
_MOST_FRAUD = 0.6
_TRUTH = ["campaign", "origin"]


@dataclass(frozen=True, eq=False, repr=False)
class Site:
    """`reviews`, `products` and `reviewers` are the export. The truth is in tables of its own."""

    _catalogue: Catalogue
    _reviews: pa.Table
    _reviewers: pa.Table
    _plans: tuple[tuple[Campaign, np.ndarray], ...]  # each campaign, with its targets
    _listed: np.ndarray  # the products that have reviews
    _issued: int  # no review or account has a running number as high as this

    def __repr__(self) -> str:
        return f"<Generated site of {len(self._reviews):,} reviews and {len(self._plans):,} campaigns>"

    @property
    def reviews(self) -> pa.Table:
        return self._reviews.drop_columns(_TRUTH)

    @cached_property
    def products(self) -> pa.Table:
        return self._catalogue.table(self._listed)

    @property
    def reviewers(self) -> pa.Table:
        return self._reviewers.drop_columns(_TRUTH)

    @cached_property
    def review_truth(self) -> pa.Table:
        """`label`, `campaign`, `kind` and `origin` for each review. A member's cover is not fake."""
        return self._truth(self._reviews, "review_id", "reviewer")

    @cached_property
    def reviewer_truth(self) -> pa.Table:
        """`label`, `campaign`, `kind` and `origin` for each named account."""
        return self._truth(self._reviewers, "reviewer")

    @cached_property
    def campaigns(self) -> pa.Table:
        """Each campaign as planned, with the ids of its products, the main one first."""
        fake = self._reviews.select(["campaign", "date"]).drop_null()
        seen = fake.group_by("campaign").aggregate([("date", "min"), ("date", "max")]).sort_by("campaign")
        plans = [self._plans[number - 1] for number in seen["campaign"].to_pylist()]
        kinds = {"kind": "str", "aim": "str", "size": "int64", "days": "int64", "disguise": "double"}
        columns = {
            name: pa.array([getattr(plan, name) for plan, _ in plans], kind) for name, kind in kinds.items()
        }
        products = [self._catalogue.ids(targets) for _, targets in plans]
        return pa.table(
            {
                "campaign": seen["campaign"],
                **columns,
                "products": pa.array(products, pa.list_(pa.string())),
                "first_date": seen["date_min"],
                "last_date": seen["date_max"],
            }
        )

    def product_id(self, number: int) -> str:
        """The id of a product of the market that the site was filled from."""
        return self._catalogue.ids(np.array([number]))[0].as_py()

    def load(self) -> Dump:
        """The site as a dump, read like any other export."""
        return load(self.reviews, self.products, self.reviewers)

    def labels(self, dump: Dump) -> Labels:
        """The true labels, in the order of a dump that was loaded from this site."""

        def look_up(ids: pa.Array, truth: pa.Table, key: str) -> np.ndarray:
            return truth["label"].take(pc.index_in(ids, truth[key])).fill_null(UNKNOWN).to_numpy()

        return Labels(
            look_up(dump.reviewer_ids, self.reviewer_truth, "reviewer"),
            look_up(dump.reviews["review_id"], self.review_truth, "review_id"),
        )

    def until(self, day: datetime.date) -> Site:
        """The site as it would have been exported at the end of an earlier day.

        An account that has so far written only cover is already labelled as its campaign's.
        """
        reviews = self._reviews.filter(
            self._reviews["date"].to_numpy() < np.datetime64(day, "D") + np.timedelta64(1, "D")
        )
        reviewers = self._reviewers.filter(pc.is_in(self._reviewers["reviewer"], reviews["reviewer"]))
        ids = self._catalogue.ids(self._listed)
        listed = self._listed[np.asarray(pc.is_in(ids, reviews["product"]))]
        return replace(self, _reviews=reviews, _reviewers=reviewers, _listed=listed)

    def write(self, folder: str | Path) -> None:
        """Write the export, `truth/` and, last, `labels.csv`. A failure leaves earlier files whole.

        It replaces an earlier generated site, and refuses to replace anything else.
        """
        campaigns = self.campaigns
        products = pc.binary_join(campaigns["products"], " ")
        tables = {
            "reviews.csv": self.reviews,
            "products.csv": self.products,
            "reviewers.csv": self.reviewers,
            "truth/reviews.csv": self.review_truth.drop_columns("reviewer"),
            "truth/reviewers.csv": self.reviewer_truth,
            "truth/campaigns.csv": campaigns.drop_columns("products").append_column("products", products),
            "labels.csv": self.reviewer_truth.select(["reviewer", "label"]),
        }
        folder = Path(folder)
        taken = [name for name in tables if (folder / name).exists()]
        if taken and not _is_generated(folder / "reviews.csv"):
            raise InputError(f"{folder / taken[0]} is not from a generated site. Choose another folder.")
        (folder / "truth").mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".") as draft:
            for number, table in enumerate(tables.values()):
                progress.report("Writing the files", number / len(tables))
                pyarrow.csv.write_csv(table, Path(draft, str(number)))
            for number, name in enumerate(tables):
                Path(draft, str(number)).replace(folder / name)

    def _truth(self, table: pa.Table, *keys: str) -> pa.Table:
        kinds = pa.array([None, *(plan.kind for plan, _ in self._plans)], pa.string())
        truth = {
            "label": pc.is_valid(table["campaign"]).cast(pa.int8()),
            "campaign": table["campaign"],
            "kind": kinds.take(table["campaign"]),
            "origin": table["origin"].cast(pa.string()),
        }
        return pa.table({key: table[key] for key in keys} | truth)


def simulate(
    reviews: int = 20_000,
    seed: int = 0,
    *,
    text: bool = True,
    campaigns: str | Sequence[Campaign] = "mixed",
    language: str = "en",
    products: int | None = None,
) -> Site:
    """Generate a site with exactly so many reviews. The same arguments give the same site.

    `campaigns` is "mixed", "quick", "slow", "none" or a list of Campaign. `language` is "en" or "zh".
    `products` is about how many are on offer; by default the site has the proportions of Xu's dump.
    """
    check_count("The number of reviews", reviews, 1, MOST_REVIEWS)
    products = int(reviews * _PRODUCTS_PER_REVIEW) if products is None else products
    check_count("The number of products", products, 0, MOST_REVIEWS // 5)
    if language not in LANGUAGES:
        raise InputError(f"The language is {' or '.join(LANGUAGES)}, not {language!r}.")
    rng = _generator(seed)
    progress.report("Generating the site")
    return populate(rng, open_market(rng, vocabulary(language), products), reviews, text, campaigns)


def populate(
    rng: np.random.Generator, market: Market, reviews: int, text: bool, campaigns: str | Sequence[Campaign]
) -> Site:
    """Fill a market with campaigns, their honest look-alikes, and ordinary reviews for the rest."""
    parts: list[Activity] = []
    plans: list[tuple[Campaign, np.ndarray]] = []
    room = int(_MOST_FRAUD * reviews)
    for campaign in preset(rng, campaigns, reviews) if isinstance(campaigns, str) else campaigns:
        work, targets = carry_out(rng, market, campaign, len(plans))
        if len(work) <= room:
            room -= len(work)
            parts.append(work)
            plans.append((campaign, targets))
        elif not isinstance(campaigns, str):
            raise InputError(
                f"These campaigns don't fit in a site of {reviews:,} reviews. Ask for more reviews."
            )
    parts += lookalikes(rng, market, reviews)
    parts.append(ordinary_reviews(rng, market, reviews - sum(map(len, parts))))
    activity = gather(parts)

    # The repeats under variants take the place of as many ordinary reviews.
    variants = choose_variants(rng, market, activity)
    shown = variants[activity.product]
    spare = np.flatnonzero(activity.comes_from("ordinary") & (shown == 1))
    kept = np.ones(reviews, bool)
    kept[rng.choice(spare, shown.sum() - reviews, replace=False)] = False
    activity = choose_regulars(rng, market, activity[kept])

    catalogue = Catalogue(market, variants, int(rng.integers(2**60)), text)
    review_table, reviewers = record(rng, catalogue, activity)
    listed = np.flatnonzero(np.bincount(activity.product))
    return Site(catalogue, review_table, reviewers.sort_by("reviewer"), tuple(plans), listed, reviews)


def plant(site: Site, campaign: Campaign, seed: int = 0, product: str | None = None) -> Site:
    """The site with one more campaign, last in its `campaigns`. `product` is the id of the main target."""
    catalogue, lead = site._catalogue, None
    if product is not None:
        place = pc.index(catalogue.ids(site._listed), product).as_py()
        if place < 0:
            raise InputError(f"The site has no product {product!r}. For a listing, name its first variant.")
        lead = int(site._listed[place])
    rng = _generator(seed, len(site._plans) + 1)
    work, targets = carry_out(rng, catalogue.market, campaign, len(site._plans), lead)
    reviews, reviewers = record(rng, catalogue, work, site._issued)
    return Site(
        catalogue,
        pa.concat_tables([site._reviews, reviews]).sort_by("date"),
        pa.concat_tables([site._reviewers, reviewers]).sort_by("reviewer"),
        (*site._plans, (campaign, targets)),
        np.union1d(site._listed, work.product),
        site._issued + len(reviews),
    )


def _is_generated(reviews: Path) -> bool:
    if not reviews.is_file():
        return False
    with reviews.open("rb") as file:
        return file.readline(1_000).rstrip().endswith(b',"generated"')


def _generator(seed: int, stream: int = 0) -> np.random.Generator:
    check_count("The seed", seed, 0, 2**64 - 1)
    return np.random.default_rng([stream, seed])
