"""Activity as a site would record it, with the truth in columns beside it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.simulation.activity import NO_CAMPAIGN, ORIGINS, Activity
from spamviz.simulation.catalogue import Catalogue
from spamviz.simulation.grammar import spread
from spamviz.simulation.prose import review_texts
from spamviz.simulation.scramble import chance, codes, scramble
from spamviz.simulation.seasons import FIRST_DATE, seconds_into_day

_HANDLE_BITS = 22


def record(
    rng: np.random.Generator, catalogue: Catalogue, activity: Activity, issued: int = 0
) -> tuple[pa.Table, pa.Table]:
    """The reviews in order of time, and their reviewers. Their running numbers start at `issued`."""
    second = activity.day.astype(np.int64) * 86_400 + seconds_into_day(rng, len(activity))
    order = np.argsort(second << 32 | np.arange(len(second)))
    activity, second = activity[order], second[order]

    counts = np.bincount(activity.account)
    account = (np.cumsum(counts > 0) - 1)[activity.account]
    counts = counts[counts > 0]
    first = np.empty(len(counts), np.int64)
    first[account[::-1]] = np.arange(len(account))[::-1]
    debut = activity[first]
    numbers = issued + np.arange(len(counts))

    handles = _handles(catalogue, numbers)
    unnamed = (counts == 1) & (debut.campaign == NO_CAMPAIGN) & (rng.random(len(counts)) < 0.03)
    placeholders = catalogue.market.words.names["placeholders"]
    name = np.where(
        unnamed, len(counts) + rng.integers(0, len(placeholders), len(counts)), np.arange(len(counts))
    )
    names = pa.concat_arrays([handles, pa.array(placeholders)])

    shown = catalogue.variants[activity.product]
    row, variant = spread(shown)
    fake = activity.comes_from("campaign")
    reviews = {
        "review_id": codes("R", issued + np.arange(len(row)), catalogue.key + 10, 8),
        "reviewer": names.take(name[account[row]]),
        "product": catalogue.ids(activity.product[row], variant),
        "rating": activity.rating[row],
        "date": FIRST_DATE.astype("datetime64[s]") + second[row],
        "verified": (rng.random(len(activity)) < activity.verified)[row],
        "incentivised": activity.comes_from("incentive")[row],
        "device": codes("D", _devices(rng, activity, numbers[account])[row], catalogue.key + 11, 8),
    }
    if catalogue.text:
        reviews["text"] = review_texts(rng, catalogue.market, activity, catalogue.brands, shown)
    reviews["generated"] = np.ones(len(row), bool)
    reviews |= _truth(np.where(fake, activity.campaign, NO_CAMPAIGN)[row], activity.origin[row])

    # An account's origin is the most telling of its reviews'.
    origin = np.zeros(len(counts), np.int8)
    telling = (activity.origin > 0) & ~activity.comes_from("cover")
    origin[account[telling]] = activity.origin[telling]
    new = rng.random(len(counts)) < debut.fresh
    age = np.where(new, rng.exponential(5, len(counts)), rng.exponential(700, len(counts))).astype(int)
    friends = rng.lognormal(-0.6 + 0.8 * debut.disguise - 0.7 * new, 1.3) * counts**0.7
    reviewers = {
        "reviewer": handles,
        "joined": FIRST_DATE + (debut.day - age),
        "friends": friends.astype(int),
    }
    reviewers |= _truth(debut.campaign, origin)
    return pa.table(reviews), pa.table(reviewers).filter(~unnamed)


def _truth(campaign: np.ndarray, origin: np.ndarray) -> dict[str, pa.Array]:
    return {
        "campaign": pa.array(campaign + 1, mask=campaign == NO_CAMPAIGN),
        "origin": pa.DictionaryArray.from_arrays(origin, pa.array(ORIGINS)),
    }


def _handles(catalogue: Catalogue, numbers: np.ndarray) -> pa.Array:
    """Two words and a number, different for each account."""
    firsts, seconds = (catalogue.market.words.names[name] for name in ("handle_starts", "handle_ends"))
    # A large site needs longer numbers; they are as long for its last account as for its first.
    bits = max(_HANDLE_BITS, len(catalogue.market).bit_length() + 5)
    mixed = scramble(numbers, catalogue.key + 12, bits).view(np.int64) + (numbers >> bits << bits)
    rest, first = np.divmod(mixed, len(firsts))
    number, second = np.divmod(rest, len(seconds))
    parts = pa.array(firsts).take(first), pa.array(seconds).take(second), pa.array(number).cast(pa.string())
    return pc.binary_join_element_wise(*parts, "")


def _devices(rng: np.random.Generator, activity: Activity, account: np.ndarray) -> np.ndarray:
    """Most people have a device or two. Households share one, and so do a carrier's customers."""
    habit = chance(account, 1)
    device = account * 4 + (rng.random(len(account)) < 0.2)
    device = np.where(habit < 0.12, account // 2 * 4 + 2, device)
    gateway = (chance(account, 2) ** 3 * (len(account) // 400 + 1)).astype(np.int64)
    device = np.where(habit > 0.98, gateway * 4 + 3, device)
    return np.where(activity.device != 0, activity.device, device)
