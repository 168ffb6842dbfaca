"""Findings that share their accounts, or push one product one way at one time, are one campaign."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from spamviz.campaigns.chance import MOST_DOUBT
from spamviz.campaigns.findings import SOLID, Findings, components
from spamviz.campaigns.observations import lean_of
from spamviz.dumps.dump import NO_DAY

KINDS = ("ring", "burst", "copies")
_OVERLAP = 0.3  # of the smaller finding's accounts
_LEAST_ACCOUNTS = 4
_COLUMNS = ["kind", "finding", "row", "reviewer", "named", "product", "day", "stars", "innocence", "doubt"]


def merged(findings: Mapping[str, Findings]) -> pd.DataFrame:
    """A row for each review and kind of evidence on it, with `campaign` and `campaign_doubt`."""
    reviews = pd.concat(
        [
            one.reviews.assign(
                kind=kind, doubt=one.found["doubt"].reindex(one.reviews["finding"]).to_numpy()
            )[_COLUMNS]
            for kind, one in findings.items()
        ],
        ignore_index=True,
    )
    # A weak finding joins no solid one, on whose credit it would pass.
    solid = reviews["doubt"] <= SOLID
    reviews = reviews[solid | ~reviews["reviewer"].isin(reviews.loc[solid, "reviewer"])]
    reviews["number"] = reviews.groupby(["kind", "finding"]).ngroup()
    reviews["size"] = reviews.groupby("number")["reviewer"].transform("nunique")
    reviews = reviews[reviews["size"] >= 3]

    members = reviews[["number", "reviewer", "size"]].drop_duplicates()
    pairs = members.merge(members, on="reviewer").groupby(["number_x", "number_y"], as_index=False)
    pairs = pairs.agg(shared=("reviewer", "size"), size=("size_x", "first"))
    pairs = pairs[pairs["shared"] >= np.maximum(_OVERLAP * pairs["size"], 2)]
    pairs = pd.concat([pairs, _same_job(reviews[reviews["doubt"] <= SOLID])])
    count = int(np.max(reviews["number"].to_numpy(), initial=-1)) + 1
    reviews["campaign"] = components(pairs["number_x"].to_numpy(), pairs["number_y"].to_numpy(), count)[
        reviews["number"]
    ]

    # A review stays with the largest finding of each kind, and with one campaign.
    reviews = reviews.sort_values(
        ["size", "doubt", "innocence"], ascending=[False, True, True], kind="stable"
    )
    reviews = reviews.drop_duplicates(["kind", "row"])
    reviews = reviews[reviews["campaign"] == reviews.groupby("row")["campaign"].transform("first")]
    reviews = reviews[reviews.groupby("campaign")["reviewer"].transform("nunique") >= _LEAST_ACCOUNTS]
    reviews["campaign_doubt"] = _doubts(reviews).reindex(reviews["campaign"]).to_numpy()
    return reviews[reviews["campaign_doubt"] <= MOST_DOUBT].drop(columns=["number", "size"])


def _same_job(reviews: pd.DataFrame) -> pd.DataFrame:
    dated = reviews[reviews["day"] != NO_DAY]
    # A ring takes its products in turn, perhaps years apart. Any other finding is one job.
    spans = dated.groupby(["number", dated["product"].where(dated["kind"] == "ring", -1)])["day"]
    jobs = dated[["number", "product"]].assign(
        lean=lean_of(dated["stars"].to_numpy()), min=spans.transform("min"), max=spans.transform("max")
    )
    jobs = jobs.drop_duplicates()
    pairs = jobs.merge(jobs, on=["product", "lean"])
    return pairs[(pairs["min_x"] <= pairs["max_y"] + 3) & (pairs["min_y"] <= pairs["max_x"] + 3)]


def _doubts(reviews: pd.DataFrame) -> pd.Series:
    """The least false-discovery level at which each campaign is flagged.

    The expected share of bystanders among its accounts and those of all surer campaigns is within
    the level. Its own doubt is within twice the level, so that sure campaigns buy no room for a poor one.
    """
    accounts = reviews.groupby(["campaign", "reviewer"])[["doubt", "innocence"]].min().groupby("campaign")
    campaigns = accounts.mean().assign(size=accounts.size())
    risk = (campaigns["doubt"] + campaigns["innocence"]).round(12)
    levels = (
        pd.DataFrame({"bystanders": risk * campaigns["size"], "size": campaigns["size"]}).groupby(risk).sum()
    )
    so_far = levels["bystanders"].cumsum() / levels["size"].cumsum()
    return np.maximum(campaigns["doubt"] / 2, so_far.reindex(risk).to_numpy())
