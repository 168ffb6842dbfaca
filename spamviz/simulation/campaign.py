"""What a campaign sets out to do, and the ready-made mixes of them."""

import datetime
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from spamviz.errors import InputError
from spamviz.simulation.seasons import DAYS, FIRST_DATE

KINDS = ("ring", "burst", "copies")
AIMS = ("promote", "attack")
PRESETS = ("mixed", "quick", "slow", "none")
REVIEWS_PER_CAMPAIGN = 3_000

# The least and most accounts, and the least and most products, in a preset.
_USUAL = {"ring": (8, 26, 7, 12), "burst": (20, 60, 1, 1), "copies": (10, 30, 2, 6)}


@dataclass(frozen=True)
class Campaign:
    """`size` accounts that promote or attack `products` products within `days` days.

    In a ring the same accounts meet on many products, in overlapping teams. In a burst each account
    reviews one of them. Copies share a few texts. As `disguise` goes from 0 to 1, the accounts write
    more cover, skip more jobs, soften their ratings, reword their copies, buy the product, and are older.
    """

    kind: str = "ring"
    aim: str = "promote"
    size: int = 15
    products: int = 8
    days: int = 14
    disguise: float = 0.2
    start: datetime.date | None = None  # any time, if not given

    def __post_init__(self) -> None:
        for name, choices in (("kind", KINDS), ("aim", AIMS)):
            if getattr(self, name) not in choices:
                raise InputError(
                    f"A campaign's {name} is {' or '.join(choices)}, not {getattr(self, name)!r}."
                )
        check_count("A campaign's size", self.size, 2, 10_000)
        check_count("A campaign's products", self.products, 1, 500)
        check_count("A campaign's days", self.days, 1, DAYS)
        if not (isinstance(self.disguise, Real) and 0 <= self.disguise <= 1):
            raise InputError(f"A campaign's disguise is from 0 to 1, not {self.disguise!r}.")
        if self.first_day is not None and not 0 <= self.first_day <= DAYS - self.days:
            last = FIRST_DATE + np.timedelta64(DAYS - 1, "D")
            raise InputError(f"A campaign must lie between {FIRST_DATE} and {last}.")

    @property
    def first_day(self) -> int | None:
        return None if self.start is None else int((np.datetime64(self.start, "D") - FIRST_DATE).astype(int))


def preset(rng: np.random.Generator, name: str, reviews: int) -> list[Campaign]:
    """Campaigns of each kind in turn, as many as suit a site of this size."""
    if name not in PRESETS:
        raise InputError(f"The campaigns are {', '.join(PRESETS)} or a list of Campaign, not {name!r}.")
    campaigns = []
    for number in range(0 if name == "none" else max(len(KINDS), reviews // REVIEWS_PER_CAMPAIGN)):
        kind, turn = KINDS[number % len(KINDS)], number // len(KINDS)
        slow = name == "slow" or (name == "mixed" and rng.random() < 0.35)
        hidden = name == "mixed" and (turn + number % len(KINDS)) % 4 == 2
        fewest, most, narrowest, widest = _USUAL[kind]
        campaigns.append(
            Campaign(
                kind,
                aim="attack" if rng.random() < 0.25 else "promote",
                size=int(rng.integers(fewest, most + 1)),
                products=int(rng.integers(narrowest, widest + 1)),
                days=int(rng.integers(90, 151) if slow else rng.integers(3, 15)),
                disguise=round(rng.uniform(0.7, 1) if hidden else rng.uniform(0.05, 0.3), 2),
            )
        )
    return campaigns


def check_count(what: str, value: object, low: int, high: int) -> None:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        raise InputError(f"{what} must be a whole number from {low:,} to {high:,}, not {value!r}.")
