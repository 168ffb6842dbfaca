"""Why an account ranks high when no campaign explains it."""

import numpy as np
import pandas as pd
import pyarrow as pa

from spamviz.campaigns import hints
from spamviz.campaigns.observations import JUST_JOINED, SHARED_DEVICE, UNVERIFIED
from spamviz.campaigns.weighing import LABELLED_COMPANY, LEARNED
from spamviz.engine.columns import arrays, having
from spamviz.wording import counted

_WORTH_SAYING = 0.15


def hint_reasons(accounts: pa.Table, rows: pa.Table) -> list[str]:
    """For each of these accounts, its three weightiest hints with its own numbers."""
    reviewer = accounts["reviewer"].to_numpy()
    stars, marks, like, words, author = arrays(
        having(rows, "reviewer", reviewer), "stars", "marks", "like_one_offs", "words", "reviewer"
    )
    per_review = {
        "extreme": (stars == 1) | (stars == 5),
        "like": like.astype(float),
        "words": words,
        "unverified": marks & UNVERIFIED > 0,
        "new": marks & JUST_JOINED > 0,
        "device": marks & SHARED_DEVICE > 0,
    }
    facts = pd.DataFrame(per_review).groupby(author).sum().reindex(reviewer, fill_value=0)
    for name in {"written", "life", "partners", "size", "fake_nearby"} & set(accounts.column_names):
        facts[name] = accounts[name].to_numpy()
    names = [name for name in _SAYINGS if name in accounts.column_names]
    weights = np.column_stack(arrays(accounts, *names))
    reasons = []
    for one, own, order in zip(facts.itertuples(), weights, np.argsort(-weights)[:, :3], strict=True):
        said = [_SAYINGS[names[part]](one) for part in order if own[part] >= _WORTH_SAYING]
        reasons.append(" ".join(said or [f"Wrote {counted(one.written, 'review')}; no one hint stands out."]))
    return reasons


def _of_its(count: int, written: int) -> str:
    return "Its one review" if written == 1 else f"{count:,} of its {written:,} reviews"


_SAYINGS = {
    hints.COMPANY: lambda one: (
        f"On its {counted(one.size, 'product')} it met {counted(one.partners, 'account')} "
        "more often than strangers do."
        if one.partners
        else f"Its {counted(one.size, 'product')} also drew close-knit accounts that rate one way."
    ),
    hints.TIMING: lambda one: (
        f"With {counted(one.written, 'review')}, it is in a run of like ratings that may be a sale."
    ),
    hints.HISTORY: lambda one: (
        f"It has a short history: {counted(one.written, 'review')}"
        + (f" in {counted(one.life + 1, 'day')}." if one.life else ".")
    ),
    hints.RATINGS: lambda one: (
        f"{_of_its(one.extreme, one.written)} gave 1 or 5 stars."
        if one.extreme
        else f"Some of its {one.written:,} ratings are low."
    ),
    hints.CROWD: lambda one: (
        f"On its products, {one.like / one.written:.0%} of like ratings are from one-off accounts."
    ),
    hints.TEXT: lambda one: f"It writes {counted(round(one.words / one.written), 'word')} a review.",
    hints.PURCHASE: lambda one: f"{_of_its(one.unverified, one.written)} had no verified purchase.",
    hints.AGE: lambda one: f"{_of_its(one.new, one.written)} came within 30 days of joining.",
    hints.DEVICE: lambda one: (
        f"{_of_its(one.device, one.written)} shared a device with others on the product."
    ),
    LABELLED_COMPANY: lambda one: (
        f"Of the labelled accounts on its products, {one.fake_nearby:.0%} are fake."
    ),
    LEARNED: lambda one: f"With {counted(one.written, 'review')}, it resembles the accounts labelled fake.",
}
