"""Findings in plain words, each with what was seen and what chance would give.

A sentence names no account, so that it can be shown to the holder of any one of them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from spamviz.campaigns.copies import NEAR
from spamviz.campaigns.findings import Findings
from spamviz.campaigns.observations import JUST_JOINED, ONE_OFF, SHARED_DEVICE, UNVERIFIED
from spamviz.dumps.dump import NO_DAY
from spamviz.wording import counted

_MARKED = {
    ONE_OFF: "reviewed nothing else",
    JUST_JOINED: "had joined within 30 days",
    UNVERIFIED: "had no verified purchase",
    SHARED_DEVICE: "shared a device",
}
EVIDENCE = ["subject", "key", "campaign", "check", "seen", "expected", "p_value", "sentence"]

Row = tuple[str, Any, int, str, float, float, float, str]


def about(expected: float) -> str:
    if expected < 0.01:
        return "less than 0.01"
    return f"about {expected:,.0f}" if expected >= 10 else f"about {expected:.2g}"


def _stars(low: int, high: int, count: int) -> str:
    if not high:
        return ""
    every = "all " if count > 1 else ""
    return f", {every}{counted(high, 'star')}" if low in (0, high) else f", {low} to {high} stars"


def _within(first: int, last: int) -> str:
    if NO_DAY in (first, last):
        return ""
    return " on one day" if first == last else f" within {counted(last - first + 1, 'day')}"


def _dated(first: int, last: int) -> str:
    start, end = (np.datetime64(int(day), "D") for day in (first, last))
    return f"on {start}" if first == last else f"from {start} to {end}"


def _spans(reviews: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return reviews.groupby(["campaign", "finding", *keys], as_index=False).agg(
        reviews=("row", "size"),
        accounts=("reviewer", "nunique"),
        products=("product", "nunique"),
        first=("day", "min"),
        last=("day", "max"),
        low=("stars", "min"),
        high=("stars", "max"),
    )


def ring_evidence(reviews: pd.DataFrame, findings: Findings) -> Iterator[Row]:
    on_product = reviews.groupby(["finding", "product"])
    days = (on_product["day"].transform("max").astype(np.int64) - on_product["day"].transform("min")) + 1
    reviews = reviews.assign(
        days=days.where(on_product["day"].transform("min") != NO_DAY, 0),
        others=on_product["row"].transform("size") - 1,
    )
    own = reviews.groupby(["campaign", "finding", "reviewer"]).agg(
        days=("days", "max"), fewest=("others", "min"), most=("others", "max")
    )
    chance = findings.reviews.groupby(["finding", "reviewer"])[["expected", "p_value", "size"]].first()
    accounts = _spans(reviews, "reviewer").join(own, on=own.index.names).join(chance, on=chance.index.names)
    for one in accounts.itertuples():
        others = f"{one.most:,}" if one.fewest == one.most else f"{one.fewest:,} to {one.most:,}"
        when = f"within {counted(one.days, 'day')} of" if one.days else "along with"
        sentence = (
            f"Reviewed {counted(one.reviews, 'product')}, each {when} {others} other "
            f"{'account' if one.most == 1 else 'accounts'} of the same ring"
            f"{_stars(one.low, one.high, one.reviews)}. "
            f"For an account with {counted(one.size, 'product')}, "
            f"chance would give {about(one.expected)} such reviews."
        )
        yield "reviewer", one.reviewer, one.campaign, "ring", one.reviews, one.expected, one.p_value, sentence

    usual_days = reviews.drop_duplicates(["finding", "product"]).groupby("finding")["days"].median()
    found = findings.found.assign(days=usual_days)[["expected", "p_value", "days"]]
    for one in _spans(reviews).join(found, on="finding").itertuples():
        when = f", typically within {counted(round(one.days), 'day')} on each" if one.days else ""
        sentence = (
            f"{counted(one.accounts, 'account')} wrote {one.reviews:,} reviews of the same "
            f"{counted(one.products, 'product')}{when}{_stars(one.low, one.high, one.reviews)}. "
            f"Going by how popular those products were, chance would give {about(one.expected)} such reviews."
        )
        yield "campaign", one.campaign, one.campaign, "ring", one.reviews, one.expected, one.p_value, sentence
    for one in _spans(reviews, "product").join(found, on="finding").itertuples():
        sentence = (
            f"{counted(one.accounts, 'account')} of one ring reviewed it"
            f"{_within(one.first, one.last)}{_stars(one.low, one.high, one.reviews)}."
        )
        yield "product", one.product, one.campaign, "ring", one.reviews, np.nan, one.p_value, sentence


def burst_evidence(reviews: pd.DataFrame, findings: Findings, names: pd.Series) -> Iterator[Row]:
    reviews = reviews.merge(findings.reviews[["finding", "row", "marks"]], on=["finding", "row"])
    members = reviews.groupby(["campaign", "finding"]).indices
    reviewer, marks = reviews["reviewer"].to_numpy(), reviews["marks"].to_numpy()
    for run in _spans(reviews, "product").join(findings.found, on="finding").itertuples():
        own = members[run.campaign, run.finding]
        marked = [(np.count_nonzero(marks[own] & mark), saying) for mark, saying in _MARKED.items()]
        kinds = [f"{count:,} {saying}" for count, saying in marked if count >= run.reviews / 3]
        side = "4 or 5" if run.lean > 0 else "1 or 2"
        what = (
            f"{run.reviews:,} reviews of {names[run.product]} {_dated(run.first, run.last)}"
            f"{_stars(run.low, run.high, run.reviews)}. "
            + (f"Of their accounts, {', '.join(kinds)}. " if kinds else "")
            + f"In those days {run.seen:,} of its {run.everything:,} ratings were {side} stars, against "
            f"{run.like_share:.0%} usually; its own rate would give {about(run.expected)} of them."
        )
        numbers = run.campaign, "burst", run.seen, run.expected, run.p_value
        yield "campaign", run.campaign, *numbers, f"A burst of {what}"
        yield "product", run.product, *numbers, f"A burst of {what}"
        for member in reviewer[own]:
            yield "reviewer", member, *numbers, f"Wrote one of a burst of {what}"


def copies_evidence(reviews: pd.DataFrame, findings: Findings) -> Iterator[Row]:
    likeness = findings.reviews[["finding", "row", "words", "similarity"]]
    reviews = reviews.merge(likeness, on=["finding", "row"])
    found = findings.found[["expected", "p_value", "uses", "seen"]]
    texts = {
        (one.campaign, one.finding): one for one in _spans(reviews).join(found, on="finding").itertuples()
    }
    loose = reviews.groupby("finding")["similarity"].min() < NEAR
    same = {finding: "largely" if is_loose else "nearly" for finding, is_loose in loose.items()}
    for text in texts.values():
        sentence = (
            f"{counted(text.reviews, 'review')} of {counted(text.products, 'product')} "
            f"have {same[text.finding]} the same text"
            f"{_within(text.first, text.last)}{_stars(text.low, text.high, text.reviews)}. "
            f"Going by its use elsewhere on the site, chance would give {about(text.expected)} such reviews."
        )
        yield (
            "campaign",
            text.campaign,
            text.campaign,
            "copies",
            text.reviews,
            text.expected,
            text.p_value,
            sentence,
        )
    own = reviews.groupby(["campaign", "finding", "reviewer"], as_index=False).agg(
        reviews=("row", "size"), words=("words", "max"), similarity=("similarity", "max")
    )
    for one in own.itertuples():
        text = texts[one.campaign, one.finding]
        sentence = (
            f"Posted {counted(one.reviews, 'review')} (up to {one.words:,} words) "
            f"with {same[one.finding]} the same text as "
            f"{counted(max(text.accounts - 1, 1), 'other account')}{_within(text.first, text.last)}. "
            f"Going by its use elsewhere on the site, chance would give {about(text.expected)} such reviews."
        )
        yield (
            "reviewer",
            one.reviewer,
            one.campaign,
            "copies",
            text.reviews,
            text.expected,
            text.p_value,
            sentence,
        )
    for one in _spans(reviews, "product").itertuples():
        text = texts[one.campaign, one.finding]
        sentence = (
            f"It has {one.reviews:,} of {counted(text.reviews, 'review')} "
            f"with {same[one.finding]} the same text."
        )
        yield "product", one.product, one.campaign, "copies", one.reviews, np.nan, text.p_value, sentence


def in_favour(accounts: pd.DataFrame) -> Iterator[Row]:
    """`accounts` has `reviewer`, `campaign`, and its reviews in the campaign, in all, and verified."""
    for one in accounts.itertuples():
        points = []
        if (others := one.size - one.products) >= 2:
            over = f" over {counted(one.life, 'day')}" if one.life > 60 else ""
            points.append(f"it reviewed {counted(others, 'other product')}{over}, with no finding")
        if one.verified:
            points.append(
                f"{one.verified:,} of the reviews in question {'is' if one.verified == 1 else 'are'} verified"
            )
        if one.innocence >= 0.03:
            points.append(f"about {one.innocence:.0%} of accounts with this evidence are bystanders")
        if points:
            sentence = f"In its favour: {'; '.join(points)}."
            yield "reviewer", one.reviewer, one.campaign, "favour", np.nan, np.nan, np.nan, sentence
