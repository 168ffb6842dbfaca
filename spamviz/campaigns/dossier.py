"""The campaigns of one search, with their ids, figures and sentences."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from spamviz.campaigns import sentences
from spamviz.campaigns.findings import Findings
from spamviz.campaigns.merging import KINDS, merged
from spamviz.campaigns.observations import lean_of
from spamviz.dumps.keyed import Keyed
from spamviz.engine.columns import having
from spamviz.engine.stages import Engine, Rows

_TEXT, _IDS, _TIME = pa.large_string(), pa.large_list(pa.large_string()), pa.timestamp("ms")
_CAMPAIGN = {"campaign": _TEXT, "doubt": pa.float64()}
_SCHEMAS = {
    "campaigns": {
        "campaign": _TEXT, "kind": _TEXT, "aim": _TEXT, "score": pa.float64(), "members": _IDS,
        "products": _IDS, "first_date": _TIME, "last_date": _TIME, "reasons": _TEXT,
        "member_count": pa.int64(), "product_count": pa.int64(), "reviews": pa.int64(),
        "harm": pa.float64(), "doubt": pa.float64(),
    },
    "members": {"reviewer": pa.int64(), **_CAMPAIGN, "reasons": _TEXT, **dict.fromkeys(KINDS, pa.float64())},
    "reviews": {"row": pa.int64(), **_CAMPAIGN},
    "evidence": {
        "subject": _TEXT, "id": _TEXT, "campaign": _TEXT, "check": _TEXT, "seen": pa.float64(),
        "expected": pa.float64(), "p_value": pa.float64(), "sentence": _TEXT, "doubt": pa.float64(),
    },
    "links": {
        "source": _TEXT, "target": _TEXT, "campaign": _TEXT, "common": pa.int64(), "expected": pa.float64(),
        "p_value": pa.float64(), "doubt": pa.float64(),
    },
}  # fmt: skip
_MOST_SENTENCES = 3


@dataclass(frozen=True)
class Dossier:
    """Every table has `campaign` and `doubt`, the least false-discovery level at which that one is flagged.

    `campaigns`, `evidence` and `links` become a Result's. `members` has a row for each reviewer key, with
    its reasons and the log-odds that each kind of evidence adds; `reviews` has one for each row key.
    """

    campaigns: pa.Table
    members: pa.Table
    reviews: pa.Table
    evidence: pa.Table
    links: pa.Table


EMPTY = Dossier(**{name: pa.schema(columns).empty_table() for name, columns in _SCHEMAS.items()})


def compile_dossier(
    engine: Engine, dump: Keyed, rows: Rows, findings: Mapping[str, Findings], links: pa.Table | None
) -> Dossier:
    if not findings or (by_kind := merged(findings)).empty:
        return EMPTY

    def gathered(table: Rows, key: str, values: pd.Series) -> pd.DataFrame:
        return engine.gather(engine.run(having, table, key=key, values=values.unique())).to_pandas()

    reviews = by_kind.drop_duplicates("row")[
        ["row", "campaign", "campaign_doubt", "reviewer", "named", "stars"]
    ]
    shown = gathered(engine.run(_shown, dump.reviews), "row", reviews["row"])
    history = gathered(engine.run(_history, rows), "row", reviews["row"])
    reviews = reviews.merge(shown, on="row").merge(history, on="row")
    products = gathered(dump.products, "product", pd.concat([by_kind["product"], reviews["product"]]))
    totals = engine.gather(
        engine.run(
            _totals, engine.run(_ratings, dump.reviews, wanted=reviews["product"].unique()), by="product"
        )
    )

    campaigns = _campaigns(reviews, by_kind, totals.to_pandas())
    evidence = _evidence(by_kind, reviews, findings, products.set_index("product"))
    against = evidence[evidence["check"] != "favour"].sort_values(
        ["seen", "sentence"], ascending=[False, True]
    )
    campaigns["reasons"] = _reasons(against[against["subject"] == "campaign"])
    members = _members(by_kind)
    members["reasons"] = _reasons(against[against["subject"] == "reviewer"])
    reviewer_ids = reviews.drop_duplicates("reviewer").set_index("reviewer")["reviewer_id"]
    ids = {
        "reviewer": reviewer_ids,
        "product": products.set_index("product")["product_id"],
        "campaign": campaigns["id"],
    }
    evidence["id"] = pd.concat(ids).reindex(pd.MultiIndex.from_frame(evidence[["subject", "key"]])).to_numpy()

    tables = {
        "campaigns": campaigns.reset_index(),
        "members": members.reset_index(),
        "reviews": reviews,
        "evidence": evidence.dropna(subset="id").sort_values(["subject", "id", "sentence"]),
        "links": _links(links, members, reviewer_ids),
    }
    for name, frame in tables.items():
        of_campaign = campaigns.loc[frame["campaign"]]
        frame = frame.assign(campaign=of_campaign["id"].to_numpy(), doubt=of_campaign["doubt"].to_numpy())
        columns = {
            column: pa.array(frame[column], kind, from_pandas=True) for column, kind in _SCHEMAS[name].items()
        }
        tables[name] = pa.table(columns)
    return Dossier(**tables)


def _shown(reviews: pa.Table) -> pa.Table:
    wanted = ("row", "product", "reviewer_id", "product_id", "review_id", "rating", "date", "verified")
    return reviews.select([name for name in wanted if name in reviews.column_names])


def _history(rows: pa.Table) -> pa.Table:
    return rows.select(["row", "size", "life"])


def _ratings(reviews: pa.Table, wanted: np.ndarray) -> pa.Table:
    return having(reviews.select(["product", "rating"]), "product", wanted)


def _totals(reviews: pa.Table) -> pa.Table:
    """Stage, by product: the sum and the number of its ratings."""
    return reviews.group_by("product").aggregate([("rating", "sum"), ("rating", "count")])


def _campaigns(reviews: pd.DataFrame, by_kind: pd.DataFrame, totals: pd.DataFrame) -> pd.DataFrame:
    reviews = reviews.assign(lean=lean_of(reviews["stars"].to_numpy()).astype(np.int64))
    campaigns = reviews.groupby("campaign").agg(
        doubt=("campaign_doubt", "first"),
        lean=("lean", "sum"),
        stars=("stars", "max"),
        first_date=("date", "min"),
        last_date=("date", "max"),
        reviews=("row", "size"),
        member_count=("reviewer_id", "nunique"),
        product_count=("product_id", "nunique"),
        first_review=("review_id", "min"),
    )
    for name, column in (("members", "reviewer_id"), ("products", "product_id")):
        busiest = reviews.groupby(["campaign", column], as_index=False).size()
        busiest = busiest.sort_values("size", ascending=False, kind="stable")
        lists: dict[int, list[str]] = {campaign: [] for campaign in campaigns.index}
        for campaign, id in zip(busiest["campaign"].tolist(), busiest[column].tolist(), strict=True):
            lists[campaign].append(id)
        campaigns[name] = list(lists.values())

    own = reviews.groupby(["campaign", "product"], as_index=False)["rating"].agg(["sum", "count"])
    own = own.merge(totals, on="product")
    # A product with no other rating counts as moved from the middle of the scale.
    without = ((own["rating_sum"] - own["sum"]) / (own["rating_count"] - own["count"])).fillna(3)
    moved = (own["rating_sum"] / own["rating_count"] - without).abs()
    campaigns["harm"] = moved.groupby(own["campaign"]).sum(min_count=1)

    # The kind is the one that covers most of its reviews. Copied text is the most telling of equals.
    covered = (
        by_kind.groupby(["campaign", "kind"])
        .size()
        .unstack(fill_value=0)
        .reindex(columns=KINDS, fill_value=0)
    )
    campaigns["kind"] = (covered * [1.25, 1.0, 1.1]).idxmax(axis=1)
    campaigns["aim"] = pd.Series(np.where(campaigns["lean"] < 0, "attack", "promote"), campaigns.index)
    campaigns["aim"] = campaigns["aim"].where(campaigns["stars"] > 0)
    campaigns["score"] = 1 - campaigns["doubt"].clip(lower=0.001)
    contents = zip(campaigns["members"], campaigns["first_review"], strict=True)
    campaigns["id"] = [_name(sorted(members), review) for members, review in contents]
    order = ["score", "reviews", "id"]
    return campaigns.sort_values(order, ascending=[False, False, True])


def _name(members: list[str], review: str) -> str:
    return "C-" + hashlib.sha256("\0".join([*members, review]).encode()).hexdigest()[:8].upper()


def _evidence(
    by_kind: pd.DataFrame, reviews: pd.DataFrame, findings: Mapping[str, Findings], products: pd.DataFrame
) -> pd.DataFrame:
    names = products["product_id"]
    if "product_name" in products:
        names = products["product_name"].fillna(names)
    writers: dict[str, Callable[..., Iterator[sentences.Row]]] = {
        "ring": sentences.ring_evidence,
        "burst": partial(sentences.burst_evidence, names=names),
        "copies": sentences.copies_evidence,
    }
    rows = [
        row for kind, own in by_kind.groupby("kind") for row in writers[str(kind)](own, findings[str(kind)])
    ]
    verified = reviews["verified"].eq(True) if "verified" in reviews else False
    accounts = (
        reviews.assign(verified=verified)
        .groupby("reviewer")
        .agg(
            campaign=("campaign", "first"),
            products=("product", "nunique"),
            size=("size", "first"),
            life=("life", "first"),
            verified=("verified", "sum"),
        )
    )
    accounts["innocence"] = by_kind.groupby("reviewer")["innocence"].min()
    return pd.DataFrame([*rows, *sentences.in_favour(accounts.reset_index())], columns=sentences.EVIDENCE)


def _reasons(evidence: pd.DataFrame) -> pd.Series:
    """The weightiest sentences about each key, with every kind of evidence among them."""
    evidence = evidence.assign(place=evidence.groupby(["key", "check"]).cumcount()).sort_values(
        "place", kind="stable"
    )
    found: dict[int, list[str]] = {}
    for key, sentence in zip(evidence["key"].tolist(), evidence["sentence"].tolist(), strict=True):
        found.setdefault(key, []).append(sentence)
    more = {key: len(all_) - _MOST_SENTENCES for key, all_ in found.items() if len(all_) > _MOST_SENTENCES}
    for key, count in more.items():
        found[key][_MOST_SENTENCES:] = [f"{sentences.counted(count, 'more finding')} of the kind."]
    return pd.Series({key: " ".join(some) for key, some in found.items()}, dtype=str)


def _members(by_kind: pd.DataFrame) -> pd.DataFrame:
    """Each account's surest campaign, and log-odds by kind. Further kinds of evidence add a little each."""
    by_kind = by_kind.assign(written=by_kind.groupby(["campaign", "reviewer"])["row"].transform("nunique"))
    surest = by_kind.sort_values(["campaign_doubt", "written", "day"], ascending=[True, False, True])
    members = surest.drop_duplicates("reviewer").set_index("reviewer")[["campaign"]]
    risk = (by_kind["doubt"] + by_kind["innocence"] / 4).groupby([by_kind["reviewer"], by_kind["kind"]]).min()
    odds = (-2.2 * np.log(risk.clip(0.01, 0.3)) - 2.3).unstack().reindex(columns=KINDS).fillna(0.0)
    total = odds.max(axis=1) + 0.15 * (odds.sum(axis=1) - odds.max(axis=1))
    return members.join(odds.mul(total / odds.sum(axis=1), axis=0))


def _links(links: pa.Table | None, members: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    if links is None:
        return pd.DataFrame(columns=list(_SCHEMAS["links"]))
    frame = links.to_pandas()
    frame["campaign"] = members["campaign"].reindex(frame["reviewer"]).to_numpy()
    frame = frame[frame["campaign"] == members["campaign"].reindex(frame["partner"]).to_numpy()]
    one, other = (ids.reindex(frame[end]).to_numpy() for end in ("reviewer", "partner"))
    frame = frame.assign(source=np.minimum(one, other), target=np.maximum(one, other))
    frame = frame.groupby(["source", "target", "campaign"], as_index=False)[
        ["common", "expected", "p_value"]
    ].max()
    return frame.astype({"campaign": np.int64})
