"""A result's findings in words, for the pages and the report."""

from typing import Any

import pandas as pd

from spamviz.results.overview import CHECKS, Totals
from spamviz.results.result import Run
from spamviz.wording import counted

KINDS = {"ring": "Ring", "burst": "Burst", "copies": "Copied text"}


def answer(totals: Totals, run: Run) -> str:
    """Is anything going on? A check that could not run is never reported as one that found nothing."""
    accounts, products = (
        counted(totals.flagged_accounts, "account"),
        counted(totals.touched_products, "product"),
    )
    campaigns = counted(totals.standing, "campaign")
    if totals.standing and totals.loners:
        return f"{campaigns} found; {accounts} flagged, {totals.loners:,} of them outside any campaign"
    if totals.standing:
        who = f"by {accounts} " if totals.flagged_accounts else ""
        return f"{campaigns} {who}touched {products}"
    if totals.flagged_accounts or totals.flagged_reviews:
        return f"{accounts} and {counted(totals.flagged_reviews, 'review')} flagged, outside any campaign"
    if totals.cleared:
        return f"{counted(totals.cleared, 'campaign')} found, and no longer flagged"
    missed = sum(check in run.unchecked for check in CHECKS)
    if missed == len(CHECKS):
        return "This dump could not be checked for campaigns"
    if missed:
        return f"No campaign stands out, but {missed} of {len(CHECKS)} checks could not run"
    return "No campaign stands out from chance"


def campaign_title(campaign: Any) -> str:
    aim = {"promote": " that promotes", "attack": " that attacks"}.get(campaign.aim, "")
    return f"{KINDS.get(campaign.kind, str(campaign.kind).capitalize())}{aim}"


def product_title(product: str, name: Any) -> str:
    return product if pd.isna(name) else name


def period(first: Any, last: Any) -> str:
    if pd.isna(first):
        return ""
    start, end = (f"{day.day} {day:%b %Y}" for day in map(pd.Timestamp, (first, last)))
    return start if start == end else f"{start} to {end}"


def rating_change(rating: float, adjusted: float, without: str = "without flagged reviews") -> str:
    if pd.isna(rating):
        return "No ratings"
    if pd.isna(adjusted):
        return f"{rating:.2f} stars, all from flagged reviews"
    return f"{rating:.2f} stars" + (f", {adjusted:.2f} {without}" if abs(rating - adjusted) > 1e-4 else "")


def sentence(reason: str) -> str:
    return reason[:1].upper() + reason[1:].rstrip(".") + "."
