"""Rings: linked accounts whose meetings have no innocent explanation.

Links show that accounts are no strangers. Three further tests set aside those who are honest:
fans, who come to their products over years; buyers in a sale, who are no more alike than the
products' other customers; and friends, who are few and rate as they find.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit, gammaln

from spamviz.campaigns.background import RING_PRODUCTS, Background
from spamviz.campaigns.chance import MOST_DOUBT, binomial_tail
from spamviz.campaigns.findings import MOST_INNOCENCE, Findings, components
from spamviz.campaigns.links import LONGEST_DAYS
from spamviz.campaigns.observations import lean_of
from spamviz.dumps.dump import NO_DAY
from spamviz.engine.columns import arrays, coded, looked_up, matches, positions, with_columns
from spamviz.engine.stages import Engine, Rows

_LEAST_ACCOUNTS = 3
# Dirichlet counts for one to five stars of hired praise, plain and softened, by how common each is.
_HIRED_PRAISE = {0.7: np.array([0.02, 0.02, 0.04, 0.6, 4.0]), 0.3: np.array([0.02, 0.02, 0.06, 4.0, 5.0])}
_HONEST_TRUST = 10.0  # the same for honest ratings: low, since a shared visit sways them all
_FULL_TABLE = 7  # a party of this size is as likely friends as a ring, ratings aside


def find_rings(
    engine: Engine, rows: Rows, links: pa.Table, implicated: pa.Table, background: Background
) -> Findings:
    accounts = _candidates(links, background)
    behind = engine.run(_linked_reviews, rows, implicated=implicated["row"].to_numpy(), accounts=accounts)
    targets = engine.gather(engine.run(_targets, behind, by="finding", background=background))
    visits = engine.run(_visits, rows, targets=targets)
    found, reviews = engine.run(_judge, visits, by="finding", accounts=accounts, background=background)
    return Findings(engine.gather(found).to_pandas().set_index("finding"), engine.gather(reviews).to_pandas())


def _candidates(links: pa.Table, background: Background) -> pa.Table:
    """Accounts joined by links that hold both ways, in sets with at least one account beyond chance."""
    reviewer, partner, surprise = arrays(links, "reviewer", "partner", "surprise")
    keys, codes = np.unique(np.concatenate([reviewer, partner]), return_inverse=True)
    source, target = np.split(codes.astype(np.int64), 2)
    mutual = np.isin(source << 32 | target, target << 32 | source)
    finding = components(source[mutual], target[mutual], len(keys))
    strongest = np.zeros(len(keys))
    np.maximum.at(strongest, finding[source], surprise)
    p_value = np.minimum(background.active_accounts * np.exp(-strongest), 1)[finding]
    kept = (np.bincount(finding)[finding] >= _LEAST_ACCOUNTS) & (p_value <= MOST_DOUBT)
    return pa.table({"reviewer": keys, "finding": finding, "p_value": p_value}).filter(kept)


def _linked_reviews(rows: pa.Table, implicated: np.ndarray, accounts: pa.Table) -> pa.Table:
    rows = rows.filter(positions(rows["row"].to_numpy(), implicated) >= 0)
    place = positions(rows["reviewer"].to_numpy(), accounts["reviewer"].to_numpy())
    return with_columns(rows.filter(place >= 0), finding=accounts["finding"].take(place[place >= 0]))


def _targets(rows: pa.Table, background: Background) -> pa.Table:
    """Stage, by finding: the products that several of its accounts reviewed, with the days and the lean."""
    frame = rows.select(["finding", "product", "day", "stars"]).to_pandas().astype({"day": np.int64})
    frame["lean"] = lean_of(frame["stars"].to_numpy()).astype(np.int64)
    keys = ["finding", "product"]
    off_centre = (frame["day"] - frame.groupby(keys)["day"].transform("median")).abs()
    targets = (
        frame[off_centre <= LONGEST_DAYS * 0.75]
        .groupby(keys, as_index=False)
        .agg(first=("day", "min"), last=("day", "max"), lean=("lean", "sum"), party=("day", "size"))
    )
    targets = targets[targets["party"] >= _LEAST_ACCOUNTS]
    targets = targets[targets.groupby("finding")["product"].transform("size") >= RING_PRODUCTS]
    # The first and last of a few reviews fall short of the span that they were drawn from.
    margin = (2 * (targets["last"] - targets["first"]) // targets["party"] + 1).clip(upper=30)
    targets = targets.assign(
        first=targets["first"] - margin,
        last=targets["last"] + margin,
        lean=np.where(targets["lean"] < 0, -1, 1),
    )
    return pa.Table.from_pandas(targets.drop(columns="party"), preserve_index=False)


def _visits(rows: pa.Table, targets: pa.Table) -> pa.Table:
    """Stage, over any partitions: every review of a target, once for each finding that targets it."""
    review, target = matches(rows["product"].to_numpy(), targets["product"].to_numpy())
    finding, first, last, lean = (
        values[target] for values in arrays(targets, "finding", "first", "last", "lean")
    )
    wanted = ["row", "reviewer", "named", "product", "day", "stars", "size", "counts", "owner"]
    rows = rows.select(wanted).take(review)
    day = rows["day"].to_numpy()
    return with_columns(
        rows, finding=finding, target=target, lean=lean, inside=(first <= day) & (day <= last)
    )


def _judge(visits: pa.Table, accounts: pa.Table, background: Background) -> tuple[pa.Table, pa.Table]:
    """Stage, by finding: the findings that pass every test, and their members' reviews."""
    reviewer, finding, stars, inside, counts = arrays(
        visits, "reviewer", "finding", "stars", "inside", "counts"
    )
    target, target_count = coded(visits["target"].to_numpy())
    place = positions(reviewer, accounts["reviewer"].to_numpy())
    linked = counts & (looked_up(accounts["finding"].to_numpy(), place, -1) == finding)

    def by_target(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(target[chosen] * 6 + stars[chosen], minlength=target_count * 6).reshape(-1, 6)

    theirs, outsiders = by_target(linked & inside), by_target(~linked)
    hired = _hired_odds(theirs[:, 1:], outsiders[:, 1:], background)
    timely = theirs.sum(axis=1) >= 0.7 * by_target(linked).sum(axis=1)

    frame = with_columns(visits, linked=linked).filter(inside & timely[target]).to_pandas()
    frame["hired"] = hired[target[inside & timely[target]]]
    frame["hit"] = frame["counts"] & (
        (frame["stars"] == 0) | (lean_of(frame["stars"].to_numpy()) == frame["lean"])
    )
    odds = _ring_odds(frame[frame["linked"]])
    frame = frame[(frame["hired"] > -1) & frame["finding"].isin(odds.index[expit(-odds) <= MOST_DOUBT])]
    members = _members(frame, background)
    reviews = frame[frame["hit"]].merge(members, on=["finding", "reviewer"])

    found = members.groupby("finding").agg(
        accounts=("reviewer", "size"), seen=("hits", "sum"), expected=("expected", "sum")
    )
    found = found[found["accounts"] >= _LEAST_ACCOUNTS].drop(columns="accounts").reset_index()
    place = positions(found["finding"].to_numpy(), accounts["finding"].to_numpy())
    found["p_value"] = accounts["p_value"].to_numpy()[place]
    found["doubt"] = np.maximum(found["p_value"], expit(-odds.loc[found["finding"]].to_numpy()))
    columns = [
        "finding",
        "row",
        "reviewer",
        "named",
        "product",
        "day",
        "stars",
        "size",
        "innocence",
        "expected",
        "p_value",
    ]
    reviews = reviews.loc[reviews["finding"].isin(found["finding"]), columns]
    return pa.Table.from_pandas(found, preserve_index=False), pa.Table.from_pandas(
        reviews, preserve_index=False
    )


def _hired_odds(theirs: np.ndarray, outsiders: np.ndarray, background: Background) -> np.ndarray:
    """For each target, the log-odds of these ratings if hired against if given as its other customers do."""

    def likelihood(prior: np.ndarray) -> np.ndarray:
        weight = prior.sum(axis=-1)
        each = gammaln(prior + theirs) - gammaln(prior)
        return each.sum(axis=1) + gammaln(weight) - gammaln(weight + theirs.sum(axis=1))

    usual = outsiders + _HONEST_TRUST * background.star_shares
    honest = likelihood(_HONEST_TRUST * usual / usual.sum(axis=1, keepdims=True))
    hired = [
        likelihood(praise[::direction]) + np.log(style * aim)
        for style, praise in _HIRED_PRAISE.items()
        for direction, aim in ((1, 0.75), (-1, 0.25))
    ]
    return np.logaddexp.reduce(hired) - honest


def _ring_odds(linked: pd.DataFrame) -> pd.Series:
    """For each finding, the log-odds that its accounts are a ring and not friends or fans."""
    targets = linked.groupby("target").agg(
        finding=("finding", "first"),
        owner=("owner", "first"),
        hired=("hired", "first"),
        party=("row", "size"),
        first=("day", "min"),
        last=("day", "max"),
    )
    targets = targets.assign(
        # One target in five may be a decoy that the ring rates honestly.
        ratings=np.logaddexp(targets["hired"] + np.log(0.8), np.log(0.2)),
        days=targets["last"] - targets["first"],
        same_owner=(targets["owner"] >= 0) & targets.duplicated(["finding", "owner"], keep=False),
    )
    found = targets.groupby("finding").agg(
        ratings=("ratings", "sum"),
        party=("party", "mean"),
        days=("days", "median"),
        same_owner=("same_owner", "mean"),
        dated=("first", "max"),
        targets=("party", "size"),
    )
    size = (0.8 * (found["party"] - _FULL_TABLE)).clip(upper=3.5)
    apart = (found["days"] > 7) & (found["dated"] != NO_DAY)
    # With no ratings, only a tight set of accounts and products is more than a town's regulars.
    tight = found["party"] >= 0.5 * linked.groupby("finding")["reviewer"].nunique()
    size = size.where(tight | (linked.groupby("finding")["stars"].max() > 0), -np.inf)
    odds = found["ratings"] + size + 1.0 * apart + 1.5 * (found["same_owner"] >= 0.75)
    return odds[found["targets"] >= RING_PRODUCTS]


def _members(frame: pd.DataFrame, background: Background) -> pd.DataFrame:
    """The accounts that hit more targets than the targets' popularity, or their other customers, explain."""
    accounts = (
        frame[frame["counts"]]
        .groupby(["finding", "reviewer"], as_index=False)
        .agg(hits=("hit", "sum"), visits=("hit", "size"), size=("size", "first"), linked=("linked", "first"))
    )
    accounts = accounts[(accounts["hits"] > 0) & (accounts["size"] > 1)]
    finding, hits, size = (accounts[name].to_numpy() for name in ("finding", "hits", "size"))
    core = accounts["linked"].to_numpy() & (hits >= RING_PRODUCTS)
    codes, count = coded(finding)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(codes, values, count)[codes]

    def doubt(share: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p_value = pd.Series(binomial_tail(hits - 1, size - 1, np.minimum(share, 1)))
        rank = p_value.groupby(codes).rank(method="max")
        return p_value.to_numpy(), (p_value * total(among) / rank).to_numpy()

    popularity = frame.groupby("finding")["hit"].sum().reindex(finding).to_numpy() / background.reviews
    # No one customer counts for more than ten reviews, and twenty reviews' worth of prior steadies the share.
    weight = ~core * np.minimum(size - 1, 10)
    affinity = (total(weight * (hits - 1) / (size - 1)) + 20 * popularity) / (total(weight) + 20)
    _, against_customers = doubt(affinity, size >= RING_PRODUCTS)
    stands_out = total(core & (against_customers <= MOST_INNOCENCE)) >= np.maximum(0.4 * total(core), 2)
    p_value, against_site = doubt(np.maximum(popularity, np.minimum(affinity, 3 * popularity)), size > 1)

    innocence = np.where(core, np.minimum(against_site, 0.02), 2 * against_site)
    one_sided = hits >= 0.75 * accounts["visits"].to_numpy()
    accounts = accounts.assign(innocence=innocence, p_value=p_value, expected=size * popularity)
    kept = stands_out & one_sided & (hits >= 2) & (innocence <= MOST_INNOCENCE)
    return accounts.loc[kept, ["finding", "reviewer", "hits", "innocence", "expected", "p_value"]]
