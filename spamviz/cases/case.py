"""All the evidence on one case. It is kept with each decision, so it outlives its export."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

# Stored with each snapshot. A field may be added with a default; any other change needs a new number.
FORMAT = 1


@dataclass(frozen=True)
class Finding:
    sentence: str
    check: str | None = None
    seen: float | None = None
    expected: float | None = None
    p_value: float | None = None


@dataclass(frozen=True)
class Review:
    id: str
    reviewer: str | None
    product: str
    product_name: str
    rating: float | None
    date: str | None
    flagged: bool
    text: str = ""
    extras: dict[str, str] = field(default_factory=dict)
    shared: list[tuple[int, int]] = field(default_factory=list)  # spans that another account wrote too
    shared_device: bool = False
    beside: Review | None = None  # the most alike review of a partner


@dataclass(frozen=True)
class Product:
    id: str
    name: str
    reviews: int
    flagged_reviews: int
    rating: float | None
    adjusted_rating: float | None
    city: str | None = None


@dataclass(frozen=True)
class Place:
    name: str
    latitude: float
    longitude: float
    flagged: bool


@dataclass(frozen=True)
class Partner:
    id: str
    score: float | None
    flagged: bool
    reviews: int
    ratings: dict[str, float | None]  # by product, for those of the case's products that it reviewed
    common: float | None = None
    expected: float | None = None


@dataclass(frozen=True)
class Timeline:
    """Reviews counted in equal slices of time. Each lane has (slice, others, suspects, own) rows."""

    start: str
    days: int
    slices: int
    lanes: dict[str, list[tuple[int, int, int, int]]]


@dataclass(frozen=True)
class Case:
    kind: str
    id: str
    title: str
    score: float | None
    flagged: bool
    basis: str | None  # of the flag: evidence, model or decision
    campaign: str | None = None
    author: str | None = None  # of a review
    facts: dict[str, str] = field(default_factory=dict)
    extras: dict[str, str] = field(default_factory=dict)  # columns with no role, which may hold names
    findings: list[Finding] = field(default_factory=list)
    parts: dict[str, float] = field(default_factory=dict)  # they add up to the log-odds of the score
    reviews: list[Review] = field(default_factory=list)  # the first of `review_count`, flagged ones first
    review_count: int = 0
    reviewed: list[str] = field(default_factory=list)  # every product, flagged ones first
    stars: list[int] = field(default_factory=list)  # reviews with 1 to 5 stars
    suspected: bool = False  # whether anything spoke against it
    members: list[str] = field(default_factory=list)
    partners: list[Partner] = field(default_factory=list)
    partner_count: int = 0
    products: list[Product] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    timeline: Timeline | None = None
    run: dict[str, Any] = field(default_factory=dict)

    def to_json(self, **circumstances: Any) -> str:
        whole = {"format": FORMAT, **circumstances, **vars(self)}
        return json.dumps(whole, default=_plain, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_snapshot(cls, stored: dict[str, Any]) -> Case:
        own = {name: value for name, value in stored.items() if name in cls.__dataclass_fields__}
        nested: dict[str, Any] = {
            "findings": [Finding(**finding) for finding in own["findings"]],
            "reviews": [_review(review) for review in own["reviews"]],
            "partners": [Partner(**partner) for partner in own["partners"]],
            "products": [Product(**product) for product in own["products"]],
            "places": [Place(**place) for place in own["places"]],
            "timeline": own["timeline"] and Timeline(**own["timeline"]),
        }
        return cls(**own | nested)


def _plain(value: Any) -> Any:
    return vars(value) if hasattr(value, "__dataclass_fields__") else str(value)


def _review(stored: dict[str, Any]) -> Review:
    return replace(Review(**stored), beside=stored["beside"] and _review(stored["beside"]))
