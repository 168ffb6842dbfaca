"""How a campaign is carried out: its targets, its jobs and its cover."""

from dataclasses import replace

import numpy as np

from spamviz.errors import InputError
from spamviz.simulation.activity import Activity, stack
from spamviz.simulation.campaign import Campaign
from spamviz.simulation.customers import histories
from spamviz.simulation.market import NO_CITY, Market
from spamviz.simulation.seasons import DAYS

# Cover reviews an account, on average: with no disguise, and more with the best.
_COVER = {"ring": (2.5, 10), "burst": (0.05, 2), "copies": (0.7, 5)}
_SUMMER = 1 + 0.5 * np.cos(2 * np.pi * (np.arange(DAYS) - 195) / 365.25)


def carry_out(
    rng: np.random.Generator, market: Market, campaign: Campaign, number: int, lead: int | None = None
) -> tuple[Activity, np.ndarray]:
    """The campaign's reviews and cover, and its targets. `lead` is the first target, if it is given."""
    disguise = campaign.disguise
    shops = rng.random() < 0.45 if lead is None else market.city[lead] != NO_CITY
    start = _start(rng, campaign, shops, 0 if lead is None else int(market.opened[lead]))
    targets = _targets(rng, market, campaign, start, shops, lead)
    account, job = _JOBS[campaign.kind](rng, campaign)
    count = len(account)

    # Each client's order takes up its own part of the campaign's time.
    length = np.ceil(campaign.days * rng.uniform(0.35 + 0.5 * disguise, 1, len(targets))).astype(int)
    if len(targets) == 1:
        length[:] = campaign.days
    ordered = start + rng.integers(0, campaign.days - length + 1)
    day, other = ordered[job] + rng.integers(0, length[job], (2, count))
    day = np.where(other % 7 < 2, other, day)  # side work gets done on Sundays and Mondays

    softened = rng.random(count) < 0.04 + 0.4 * disguise
    rating = 5 - softened if campaign.aim == "promote" else 1 + softened
    script = np.zeros(count, np.int64)
    if campaign.kind == "copies":
        script = rng.integers(1, 2**62) + rng.integers(
            0, 1 + int(campaign.size * (0.06 + 0.2 * disguise)), count
        )
    # Some operators refund real purchases, and some run all their accounts from a few machines.
    verified = 0.9 if rng.random() < 0.25 + 0.75 * disguise else 0.2
    machine = rng.integers(1, 2**62) + rng.integers(0, 1 + campaign.size // 6, campaign.size)
    machine *= (rng.random() < 0.45 * (1 - disguise)) & (rng.random(campaign.size) < 0.7)
    paid = Activity.of("campaign", account, targets[job], day, rating, verified=verified, script=script)

    least, more = _COVER[campaign.kind]
    amounts = rng.poisson((least + more * disguise) * rng.gamma(2, 0.5, campaign.size))
    cover = histories(rng, market, amounts, around=np.full(campaign.size, start / DAYS))
    cover = cover[~np.isin(cover.product, targets)]
    cover = Activity.of("cover", cover.account, cover.product, cover.day, cover.rating, verified=verified)

    both = stack([paid, cover])
    fresh = 0.3 + (1 - disguise) * (0.65 if campaign.kind == "burst" else 0.3)
    traits = {"fresh": fresh, "disguise": disguise, "campaign": number}
    filled = {name: np.full_like(getattr(both, name), value) for name, value in traits.items()}
    return replace(both, device=machine[both.account], **filled), targets[np.unique(job)]


def _start(rng: np.random.Generator, campaign: Campaign, shops: bool, opened: int) -> int:
    latest = DAYS - campaign.days
    if opened > (latest if campaign.first_day is None else campaign.first_day):
        raise InputError("That product opened too late for this campaign. Start later, or take fewer days.")
    if campaign.first_day is not None:
        return campaign.first_day
    days = np.arange(max(opened, min(90, latest)), latest + 1)
    # Shops buy most before and during their high season.
    return int(rng.choice(days, p=_SUMMER[days] / _SUMMER[days].sum() if shops else None))


def _targets(
    rng: np.random.Generator, market: Market, campaign: Campaign, start: int, shops: bool, lead: int | None
) -> np.ndarray:
    """Clients are middling and often new; victims are well liked. Both cluster by brand and by city."""
    tries = 60 * campaign.products
    if shops:
        home = market.any_city(rng, 1) if lead is None else market.city[lead]
        pool = market.words.goods + np.where(rng.random(tries) < 0.25, home, market.any_city(rng, tries))
    else:
        niche = rng.integers(market.words.goods) if lead is None else market.pool[lead]
        pool = np.where(rng.random(tries) < 0.8, niche, rng.integers(0, market.words.goods, tries))
    seen = market.draw(rng, pool, np.full(tries, start))
    stable = market.of_brand(market.brand[seen[0] if lead is None else lead])
    stable = stable[market.opened[stable] <= start][: campaign.products // 2]
    candidates, popularity = np.unique(np.concatenate([seen, stable]), return_counts=True)
    if len(candidates) < campaign.products:  # a small site: take whatever is open
        candidates = np.flatnonzero(market.opened <= start)
        popularity = np.ones_like(candidates)
    if len(candidates) < campaign.products:
        raise InputError(f"The site is too small for a campaign on {campaign.products} products.")

    quality = market.quality[candidates]
    young = 1 + 3 * np.exp((market.opened[candidates] - start) / 180)
    need = (1.05 - quality) ** 2 * young if campaign.aim == "promote" else quality**4
    weight = need * np.sqrt(popularity) * np.where(np.isin(candidates, stable), 25, 1)
    chosen = rng.choice(candidates, campaign.products, replace=False, p=weight / weight.sum())
    return chosen if lead is None else np.concatenate([[lead], chosen[chosen != lead]])[: campaign.products]


def _ring_jobs(rng: np.random.Generator, campaign: Campaign) -> tuple[np.ndarray, np.ndarray]:
    """Teams that overlap, each with its own products (Xu, 3.4). The main client gets everybody."""
    teams = 1 if campaign.size < 10 else 2 if campaign.size < 18 else 3
    seat = np.arange(campaign.size)[:, None] / campaign.size
    in_team = (seat - np.arange(campaign.products) % teams / teams) % 1 < 1 / teams + 0.28
    in_team[:, 0] = True
    works = in_team & (rng.random(in_team.shape) < 0.95 - 0.45 * campaign.disguise)
    works[~works.any(axis=1), 0] = True
    account, job = np.nonzero(works)
    return account, job


def _burst_jobs(_rng: np.random.Generator, campaign: Campaign) -> tuple[np.ndarray, np.ndarray]:
    account = np.arange(campaign.size)
    return account, account % campaign.products


def _copy_jobs(rng: np.random.Generator, campaign: Campaign) -> tuple[np.ndarray, np.ndarray]:
    works = rng.random((campaign.size, campaign.products)) < 0.6 / campaign.products
    works[_burst_jobs(rng, campaign)] = True
    account, job = np.nonzero(works)
    return account, job


_JOBS = {"ring": _ring_jobs, "burst": _burst_jobs, "copies": _copy_jobs}
