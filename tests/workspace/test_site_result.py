from pathlib import Path

import pandas as pd
import pytest

from spamviz.cli import main

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture
def shop(tmp_path):
    site = ["--site", "shop", "--workspace", str(tmp_path / "w")]

    class Shop:
        def decide(self, kind, ids, verdict):
            pd.DataFrame({"kind": kind, "id": list(ids), "verdict": verdict}).to_csv(
                tmp_path / "d.csv", index=False
            )
            assert main(["decisions", "import", str(tmp_path / "d.csv"), *site]) == 0

        def score(self, reviews):
            reviews.to_csv(tmp_path / "export.csv", index=False)
            out = ["--out", str(tmp_path / "out"), "--format", "parquet"]
            assert main(["score", str(tmp_path / "export.csv"), *out, *site]) == 0
            tables = (
                pd.read_parquet(tmp_path / f"out/{name}.parquet") for name in ("reviewers", "campaigns")
            )
            return [table.set_index(table.columns[0]) for table in tables]

    shop = Shop()
    shop.decide("reviewer", ["not in any export"], "fake")
    return shop


def test_a_cleared_ring_stays_cleared_until_its_members_strike_again(shop):
    reviews = pd.read_csv(DATA / "this-week/reviews.csv", dtype=str)
    _, campaigns = shop.score(reviews)
    ring = campaigns[campaigns["kind"] == "ring"]["member_count"].idxmax()
    members = list(campaigns.loc[ring, "members"])
    shop.decide("reviewer", members, "genuine")
    assert not shop.score(reviews)[0].loc[members, "flagged"].any()

    # All but one of them, and a newcomer, praise three more products after the first export ended.
    again, retired = [*members[1:], "newcomer"], members[0]
    start = pd.to_datetime(reviews["date"]).max() + pd.Timedelta(days=3)
    # Minutes apart, since one review under three products in the same second would mean variants.
    later = pd.date_range(start, periods=3 * len(again), freq="7min").strftime("%Y-%m-%d %H:%M:%S")
    products = reviews["product"][~reviews["product"].isin(campaigns["products"].explode())].unique()[-3:]
    more = pd.DataFrame(
        [(a, p, f"{a}{p}") for a in again for p in products], columns=["reviewer", "product", "review_id"]
    )
    reviewers, campaigns = shop.score(pd.concat([reviews, more.assign(rating="5", date=later)]))
    assert reviewers.loc[again, "flagged"].all()
    assert not reviewers.loc[retired, "flagged"]
    assert "newcomer" in campaigns.loc[ring, "members"]


def test_a_verdict_imported_for_a_campaign_settles_its_members(shop):
    reviews = pd.read_csv(DATA / "this-week/reviews.csv", dtype=str)
    _, campaigns = shop.score(reviews)
    shop.decide("campaign", campaigns.index[:1], "genuine")
    members = shop.score(reviews)[0].loc[list(campaigns["members"].iloc[0])]
    assert set(zip(members["flagged"], members["flag_basis"], strict=True)) == {(False, "decision")}
