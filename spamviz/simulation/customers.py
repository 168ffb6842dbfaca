"""Ordinary reviewers: most write once, a few write hundreds of times, and some travel."""

from dataclasses import replace

import numpy as np

from spamviz.simulation.activity import REGULAR, Activity
from spamviz.simulation.market import SHOP_SHARE, Market
from spamviz.simulation.seasons import DAYS, day_at, within_years


def ordinary_reviews(rng: np.random.Generator, market: Market, count: int) -> Activity:
    """Exactly `count` reviews."""
    most = int(np.clip(count**0.5 * 0.3, 1, 900))
    sizes = np.arange(1, most + 1)
    weights = sizes**-2.56
    written = np.cumsum(rng.choice(sizes, count, p=weights / weights.sum()))
    written = np.minimum(written[: np.searchsorted(written, count) + 1], count)
    return histories(rng, market, np.diff(written, prepend=0))


def histories(
    rng: np.random.Generator, market: Market, counts: np.ndarray, around: np.ndarray | None = None
) -> Activity:
    """So many honest reviews by each account. `around` places its active time, as a share of the years."""
    accounts, goods = len(counts), market.words.goods
    account = np.repeat(np.arange(accounts), counts)
    count = len(account)

    # People write in sittings, and a trip's reviews come together.
    begins = (np.diff(account, prepend=-1) > 0) | (rng.random(count) < 0.65)
    sitting, owner = np.cumsum(begins) - 1, account[begins]
    life = rng.random(accounts) ** (2 / np.sqrt(np.maximum(counts, 1)))
    middle = rng.random(accounts) if around is None else around
    moment = np.abs(middle[owner] + life[owner] * (rng.random(len(owner)) - 0.5))
    day = day_at(1 - np.abs(1 - moment))[sitting]
    day = within_years(day + ~begins * rng.choice([0, 0, 0, 1, 2], count))

    goes_out = rng.random(len(owner)) < np.where(rng.random(accounts) < SHOP_SHARE, 0.85, 0.065)[owner]
    away = rng.random(len(owner)) < (0.4 * rng.random(accounts) ** 2)[owner]
    city = np.where(away, market.any_city(rng, len(owner)), market.any_city(rng, accounts)[owner])
    interest = rng.integers(0, goods, accounts)[account]
    category = np.where(rng.random(count) < 0.4, interest, rng.integers(0, goods, count))
    pool = np.where(goes_out[sitting], goods + city[sitting], category)

    product = market.draw(rng, pool, day)
    # Prolific reviewers go further down the shelf than those who write about one bestseller.
    keen = np.flatnonzero(rng.random(count) < counts[account] / (counts[account] + 40) - 0.025)
    other = market.draw(rng, pool[keen], day[keen])
    product[keen] = np.where(market.appeal[other] < market.appeal[product[keen]], other, product[keen])
    # A few second reviews of one product remain, as in life.
    rows = np.flatnonzero(counts[account] > 1)
    for _ in range(2):
        again = np.delete(rows, np.unique(account[rows] * len(market) + product[rows], return_index=True)[1])
        product[again] = market.draw(rng, pool[again], day[again])

    rating = market.rate(rng, product, rng.normal(0, 0.1, accounts)[account])
    # Some people paste their own praise from one review into the next.
    script = (rng.integers(1, 2**62, accounts) * (rng.random(accounts) < 0.02))[account] * (rating > 3)
    return Activity.of("ordinary", account, product, day, rating, script=script)


def choose_regulars(rng: np.random.Generator, market: Market, activity: Activity) -> Activity:
    """Give each review that waits for an existing account to one that used its pool in the year before."""
    waiting = np.flatnonzero(activity.account == REGULAR)
    known = np.flatnonzero(activity.comes_from("ordinary"))
    moment = market.pool[activity.product] * DAYS + activity.day
    known = known[np.argsort(moment[known].astype(np.uint16), kind="stable")]
    wanted = market.pool[activity.product[waiting]] * DAYS
    wanted += within_years(activity.day[waiting] - rng.integers(0, 365, len(waiting)))
    low, high = (np.searchsorted(moment[known], wanted, side) for side in ("left", "right"))
    account = activity.account.copy()
    account[waiting] = account[known.take(rng.integers(low, np.maximum(high, low + 1)), mode="clip")]
    return replace(activity, account=account)
