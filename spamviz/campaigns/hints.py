"""Weak hints, in log-odds. They rank accounts and reviews, and never earn a flag."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from spamviz.campaigns.observations import JUST_JOINED, SHARED_DEVICE, UNVERIFIED, lean_of
from spamviz.campaigns.spreading import values_for
from spamviz.engine.columns import arrays, coded, fetched, stack, with_columns

HISTORY, RATINGS, CROWD = "Length of history", "Extreme ratings", "One-off accounts nearby"
TEXT, PURCHASE, AGE, DEVICE = "Length of text", "Verified purchase", "Account age", "Shared device"
COMPANY, TIMING = "Company it keeps", "Near miss of a burst"
HINTS = (COMPANY, TIMING, HISTORY, RATINGS, CROWD, TEXT, PURCHASE, AGE, DEVICE)

_USUAL_SIDE = 0.7
_EXTREME = np.array([0, 1.3, 0.4, 0, 0, 0.8], np.float32)


def hints_of_reviews(rows: pa.Table, roles: Collection[str]) -> dict[str, np.ndarray]:
    """The hints that a review gives by itself, as far as the dump has their columns."""
    stars, marks, size, life, named, words = arrays(rows, "stars", "marks", "size", "life", "named", "words")
    product_size, like, nearby, deviation = arrays(
        rows, "product_size", "like_one_offs", "nearby_one_offs", "deviation"
    )
    hints = {}
    if "reviewer" in roles:
        # Nothing is known of an anonymous author, who is given a middling history.
        record = 0.5 * _log(np.minimum(size, 30)) + 0.3 * _log(life + 1)
        hints[HISTORY] = -np.where(named, record, np.float32(0.5))
        # A few reviews move a small product's rating, which makes them worth buying.
        small = 0.4 * (_log(np.clip(product_size, 20, 2000)) - 5)
        hints[CROWD] = 2.0 * like + 1.2 * nearby - small
    if "rating" in roles:
        hints[RATINGS] = _EXTREME[stars] + 0.05 * deviation
    if "text" in roles:
        hints[TEXT] = -0.3 * _log(np.clip(words, 20, 300))
    for role, name, mark, weight in (
        ("verified", PURCHASE, UNVERIFIED, 0.7),
        ("joined", AGE, JUST_JOINED, 0.5),
        ("device", DEVICE, SHARED_DEVICE, 1.5),
    ):
        if role in roles:
            hints[name] = np.float32(weight) * (marks & mark > 0)
    return hints


def near_miss_hints(near_misses: pd.DataFrame | None) -> pa.Table | None:
    """The hint for reviews in a run that may have been hired, though too doubtfully to call it a burst."""
    if near_misses is None:
        return None
    return pa.table({"row": near_misses["row"], "hint": 3.0 * near_misses["chance"] ** 2})


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(values, dtype=np.float32)


def sum_up_accounts(
    rows: pa.Table, ties: pa.Table, roles: Collection[str], near_misses: pa.Table | None
) -> tuple[pa.Table, pa.Table]:
    """Stage, by reviewer: a row an account with its mean hints, and each review's `hint` above that mean.

    `closeness` is the strength of the account's ties per review, discounted unless its ratings lean one way.
    """
    reviewer, stars, size = arrays(rows, "reviewer", "stars", "size")
    codes, count = coded(reviewer)
    written = np.bincount(codes, minlength=count)
    example = np.zeros(count, np.int64)
    example[codes] = np.arange(len(codes))
    used = np.flatnonzero(written)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(codes, values, count) / np.maximum(written, 1)

    hints = hints_of_reviews(rows, roles)
    if near_misses is not None:
        hints[TIMING] = fetched(rows, "row", near_misses, "hint", 0.0)
    total = sum(hints.values(), np.zeros(len(codes), np.float32))
    accounts = rows.select(["reviewer", "named", "size", "life"]).take(example[used])
    strength = fetched(accounts, "reviewer", ties, "ties", 0.0)
    one_sided = np.abs(mean(lean_of(stars)))[used] if "rating" in roles else np.full(len(used), _USUAL_SIDE)
    closeness = np.log1p(strength / size[example[used]]) * np.exp(6 * (one_sided - 1))
    accounts = with_columns(
        accounts,
        written=written[used],
        ties=strength,
        partners=fetched(accounts, "reviewer", ties, "partners", 0),
        closeness=closeness,
        one_sided=one_sided,
        **{name: mean(values)[used] for name, values in hints.items()},
    )
    return accounts, with_columns(rows, hint=(total - mean(total)[codes]).astype(np.float32))


def involvement(accounts: pa.Table) -> np.ndarray:
    """How far an account answers for those on its products. With one product, it is among them by chance."""
    return np.clip((accounts["size"].to_numpy() - 1) / 2, 0, 1)


def closeness_of(accounts: pa.Table) -> pa.Table:
    closeness, one_sided = arrays(accounts, "closeness", "one_sided")
    values = np.column_stack([closeness, one_sided - _USUAL_SIDE])
    return pa.table({"reviewer": accounts["reviewer"], "values": stack(values)})


def add_company(accounts: pa.Table, near: pa.Table, far: pa.Table) -> pa.Table:
    """Stage, by reviewer: the hint from how close-knit and one-sided the accounts on its products are."""
    closeness, one_sided = ((values_for(accounts, near) + values_for(accounts, far)) / 2).T
    company = (
        3
        * involvement(accounts)
        * np.log1p(30 * np.maximum(closeness, 0))
        * np.clip(one_sided + _USUAL_SIDE, 0, 1) ** 8
    )
    return with_columns(accounts, **{COMPANY: company})
