"""Which column has which role, from its name and its values.

A name proposes and the values must agree: a "rating" that is each product's average, or an "id" that
repeats, is passed over. A column whose name says nothing is taken only where its values leave no doubt.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps import vocabulary
from spamviz.dumps.cells import ROUNDED_ID, TEXT, Column, as_degrees, as_flags, as_text, is_placeholder
from spamviz.dumps.dates import as_dates
from spamviz.dumps.label_words import strange_labels
from spamviz.dumps.ratings import spelled
from spamviz.dumps.roles import PRODUCT_ROLES
from spamviz.dumps.vocabulary import COLUMNS, STRONG, VALUES, rank, says

SAMPLE_ROWS = 2_000
_MISSING = frozenset(VALUES["missing"])
_WANTED = {
    "rating": "its values are no ratings of single reviews",
    "date": "its values are not the exact dates of reviews",
    "label": "its values say neither fake nor genuine",
    "device": "it names models of device, which strangers share",
    "review_id": "its values are not one for each review",
    "reviewer": "a spreadsheet has rounded its long ids",
    "product": "a spreadsheet has rounded its long ids",
}


class Sample:
    """Rows from all over one column."""

    def __init__(self, name: str, column: Column) -> None:
        self.name, self.column = name, column

    @cached_property
    def cells(self) -> list[str | None]:
        cells = (cell and cell.strip() for cell in as_text(self.column).to_pylist())
        return [cell if cell and cell not in _MISSING else None for cell in cells]

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.values)

    @property
    def variety(self) -> float:
        return len(self.distinct) / max(1, len(self.values))

    def share(self, expression: str) -> float:
        some = self.values[:300]
        return sum(map(bool, map(re.compile(expression).search, some))) / max(1, len(some))

    def reads(self, read: Column) -> bool:
        """Whether most of the values came through a parser."""
        return len(read) - read.null_count >= 0.5 * len(self.values)

    def follows(self, key: Sample | None) -> bool:
        """Whether all the rows of one key have one value."""
        keys = key.cells if key else [None] * len(self.cells)
        pairs = {pair for pair in zip(keys, self.cells, strict=True) if pair[1]}
        return len(pairs) <= 1.05 * len({one for one, _ in pairs})

    @cached_property
    def ratings(self) -> list[tuple[float, float | None]]:
        readings = {text: spelled(text) for text in self.distinct}
        return [found for text in self.values if (found := readings[text]) and -1 <= found[0] <= 100]

    @property
    def has_names(self) -> bool:
        return self.share(r"^[^\W\d_]+\.?(?: [^\W\d_]+\.?)+$|^[A-Z][a-z]+$|^[\u3040-\u9fff]+$") > 0.3

    @property
    def is_worded(self) -> bool:
        """Whether the values read as names or titles, and not as codes."""
        return self.has_names or self.share(r"\S \S|^[A-Z]?[a-z]*-?[a-z]+$|[\u3040-\u9fff]") > 0.5

    @property
    def is_prose(self) -> bool:
        return self.share(r"\w+ \w+.* \w+ \w+|[\u3040-\u9fff]{6}") > 0.5 and self.variety > 0.3


@dataclass
class Recognition:
    samples: dict[str, Sample]
    columns: dict[str, str] = field(default_factory=dict)  # role to column
    guessed: set[str] = field(default_factory=set)  # roles that only the values gave
    passed_over: dict[str, str] = field(
        default_factory=dict
    )  # role to the best column whose values did not fit
    closed: set[str] = field(default_factory=set)  # roles that the user left empty

    def of(self, role: str) -> Sample | None:
        return self.samples[self.columns[role]] if role in self.columns else None

    def free(self) -> list[Sample]:
        return [sample for name, sample in self.samples.items() if name not in self.columns.values()]

    def is_open(self, role: str) -> bool:
        return role not in self.columns and role not in self.closed

    @property
    def names_only(self) -> bool:
        """Whether accounts are known by a display name, which several people may have."""
        if not (reviewer := self.of("reviewer")):
            return False
        if (
            rank(reviewer.name, "reviewer", ("ids",)) is None
            and rank(reviewer.name, "reviewer", ("names", "weak")) is not None
        ):
            return not vocabulary.squashed(reviewer.name).endswith("id")
        return reviewer.has_names

    def notes(self) -> list[str]:
        notes = [
            f'"{name}" was not read as the {role}: {_WANTED.get(role, "its values do not fit")} '
            f"(such as {self.samples[name].values[0][:40]!r})."
            for role, name in self.passed_over.items()
            if role not in self.columns
        ]
        return notes + [
            f'"{self.columns[role]}" was taken for the {role} from its values.'
            for role in sorted(self.guessed)
        ]


def sampled(table: pa.Table) -> dict[str, Sample]:
    """Runs of rows, evenly spread, so that a file sorted by product still shows its repeats."""
    if table.num_rows > SAMPLE_ROWS:
        starts = np.linspace(0, table.num_rows - 50, SAMPLE_ROWS // 50).astype(int)
        table = pa.concat_tables([table.slice(start, 50) for start in starts]).combine_chunks()
    return {name: Sample(name, table[name]) for name in table.column_names}


def recognise(table: pa.Table, named: Mapping[str, str], header: bool = True) -> Recognition:
    """The roles in a table of reviews. `named` holds the user's own choices, with "" for no column."""
    found = _started(table, named)
    for role in {"rating", "date"} & set(found.columns):
        sample = found.samples[found.columns[role]]
        if sample.values and not (sample.ratings if role == "rating" else _fits(role, sample, found)):
            found.passed_over[role] = found.columns.pop(role)
            found.closed.add(role)
    details = [role for role in COLUMNS["roles"] if role not in vocabulary.CORE_ROLES]
    for role in ("reviewer", "product", "rating", "date", "text"):
        _by_name(found, role, STRONG)
    for role in ("reviewer", "product"):
        _by_hint(found, role)
        _by_name(found, role, ("weak",))
    _by_name(found, "rating", ("weak",))
    _description_as_text(found)
    for role in details:
        _by_name(found, role, STRONG)
    _by_values(found, header)
    for role in ("text", *details):
        if role != "joined":
            _by_name(found, role, ("weak",))
    return found


def recognise_side(table: pa.Table, key: str, roles: Sequence[str], named: Mapping[str, str]) -> Recognition:
    """The roles in a side file, where each row is one product or reviewer."""
    found = _started(
        table.drop_columns(key), {role: name for role, name in named.items() if role in roles and name != key}
    )
    for kinds in (STRONG, ("weak",)):
        for role in roles:
            _by_name(found, role, kinds, side=True)
    return found


def _started(table: pa.Table, named: Mapping[str, str]) -> Recognition:
    chosen = {role: name for role, name in named.items() if name}
    return Recognition(sampled(table), chosen, closed=set(named) - set(chosen))


def _by_name(found: Recognition, role: str, kinds: tuple[str, ...], side: bool = False) -> None:
    if not found.is_open(role):
        return
    ranked = [
        (place, sample.name)
        for sample in found.free()
        if (place := rank(sample.name, role, kinds)) is not None
    ]
    candidates = [found.samples[name] for _, name in sorted(ranked) if found.samples[name].values]
    if kinds != STRONG and not side:
        candidates = [sample for sample in candidates if _borne_out(role, sample, found)]
    fitting = [sample for sample in candidates if _fits(role, sample, found)]
    if not fitting:
        if candidates and kinds == STRONG:
            found.passed_over.setdefault(role, candidates[0].name)
        return
    # A column that is mostly empty, or says the same in every row, gives way to one that tells rows apart.
    if role in vocabulary.CORE_ROLES and len(fitting) > 1:
        fullest = max(len(sample.values) for sample in fitting)
        fitting = [sample for sample in fitting if 2 * len(sample.values) >= fullest]
        if role in ("rating", "date"):
            varying = [
                sample
                for sample in fitting
                if not sample.follows(found.of("product") if role == "rating" else None)
            ]
            fitting = varying or fitting
        if role in ("reviewer", "product"):
            fitting = [one for one in fitting if _is_id_behind(fitting[0], one, role)] or fitting
    found.columns[role] = fitting[0].name


def _is_id_behind(first: Sample, other: Sample, role: str) -> bool:
    """Whether the best-named column holds display names, and the other one their ids.

    A column named as its role is how spamviz exports ids, so it gives way only for a reason.
    """
    if other is first or other.has_names or rank(other.name, role, ("ids",)) is None:
        return False
    if vocabulary.squashed(first.name) != role:
        return role == "reviewer" and first.has_names
    shared = role == "reviewer" and not other.follows(first)
    return shared or other.name.lower() in (f"{role}_id", f"{role}id", f"{role} id") or first.is_worded


def _fits(role: str, sample: Sample, found: Recognition) -> bool:
    if role in ("reviewer", "product"):
        return sample.share(ROUNDED_ID) < 0.5
    if role == "rating":
        votes = says(sample.name, role, "two_valued") and any(
            value > 1 and top is None for value, top in sample.ratings
        )
        return len(sample.ratings) >= 0.5 * len(sample.values) and not (votes or _is_average(sample, found))
    if role == "date" and found.columns.get(role) != sample.name and _is_estimate(sample, found):
        return False
    if role in ("date", "opened", "joined"):
        orders = ("day-first", "month-first")
        return any(sample.reads(as_dates(sample.column, order, role != "date")) for order in orders)
    if role == "text":
        return sample.name == "text" or (sample.column.type == TEXT and sample.share(r"^[\d.,]+$") < 0.9)
    if role == "review_id":
        return not sample.share(ROUNDED_ID) and _is_own_id(sample, found)
    if role == "label":
        if sample.name.lower() != "label" and len(sample.distinct) < 2:  # a site's own flag, never set
            return False
        strange = set(strange_labels(sample.column))
        return sum(value.lower() in strange for value in sample.values) <= 0.1 * len(sample.values)
    if role in ("verified", "incentivised"):
        return sample.reads(as_flags(sample.column))
    if role in ("latitude", "longitude"):
        return sample.reads(as_degrees(sample.column))
    if role == "device":
        models = (
            any(says(name, role, "not_beside") for name in found.samples)
            or sample.share(COLUMNS["roles"][role]["models"]) > 0.3
        )
        return not (
            models
            and sample.share(r"\d{3}|[0-9a-f]{8}") < 0.9
            and vocabulary.squashed(sample.name) == "device"
        )
    return True


def _is_average(sample: Sample, found: Recognition) -> bool:
    """Whether the values are fractions such as 4.3, and each product has just one."""
    product = found.of("product")
    each = len(sample.values) / (len(product.distinct) if product else 1.5)
    # Some sites round averages to half a star. Reviews may give halves too, so that takes more repeats.
    step, least = (0.5, 0.3) if each < 5 else (1, 0.1)
    fractions = sum(value % step > 0 for value, _ in sample.ratings)
    return fractions > least * len(sample.ratings) and each >= 2 and sample.follows(product)


def _is_estimate(sample: Sample, found: Recognition) -> bool:
    """Whether all that is "2 years ago" has one day: that of the scrape, or one counted back from it."""
    relative = COLUMNS["roles"]["date"]["relative"].replace("\n", "")
    for other in found.samples.values():
        if says(other.name, "date", "not_relative") or other.share(relative) <= 0.5:
            continue
        orders = (as_dates(sample.column, order) for order in ("day-first", "month-first"))
        days = pc.coalesce(*orders).cast(pa.date32(), safe=False).to_pylist()
        pairs = [
            (ago, day)
            for ago, day in zip(other.cells, days, strict=True)
            if ago and day and re.search(relative, ago)
        ]
        spans = len({ago for ago, _ in pairs})
        return 3 <= spans < 0.6 * len(pairs) and len(set(pairs)) <= 1.5 * spans
    return False


def _is_own_id(sample: Sample, found: Recognition) -> bool:
    """Copies and variants repeat a review's id, but always with the same author."""
    author = found.of("reviewer") or found.of("text") or found.of("rating")
    return sample.name == "review_id" or sample.variety > 0.9 or not author or author.follows(sample)


def _borne_out(role: str, sample: Sample, found: Recognition) -> bool:
    """Whether a column with a vague name, such as "name" or "url", behaves as the role would."""
    product, reviewer = found.of("product"), found.of("reviewer")
    if sample.name.startswith("outer.") and role != "review_id":
        return True
    if role == "reviewer":
        return sample.variety > 0.2 and not (product and product.variety < 0.8 and sample.follows(product))
    if role == "product":
        return sample.variety <= 0.5 and not (
            reviewer and reviewer.variety < 0.9 and len(sample.distinct) > 1 and sample.follows(reviewer)
        )
    if role == "review_id":
        return sample.variety > 0.5 and not (product and product.variety < 0.8 and sample.follows(product))
    if role in PRODUCT_ROLES:
        names_them = (
            role != "product_name" or not product or 2 * len(sample.distinct) >= len(product.distinct)
        )
        return sample.variety <= 0.8 and sample.follows(product) and names_them
    if role == "label":
        return (sample.name.lower() == "flagged" and sample.share("^[YN]R?$") > 0.9) or sample.share(
            "^[A-Za-z ]{4,}$"
        ) > 0.9 > sample.share("(?i)^(true|false)$")
    if role == "rating":
        return len(sample.distinct) <= 11
    return True


def _description_as_text(found: Recognition) -> None:
    """With no other text, a "description" that changes from review to review is the review."""
    for sample in found.free():
        if (
            found.is_open("text")
            and rank(sample.name, "description") == 0
            and not sample.follows(found.of("product"))
        ):
            found.columns["text"] = sample.name


def _by_hint(found: Recognition, role: str) -> None:
    """An unknown name that mentions the role's subject and ends like a key, such as "dim_customer_sk_id"."""
    key = vocabulary.pattern("(?:{id}|{name})$")
    candidates = [
        sample
        for sample in found.free()
        if says(sample.name, role, "hints")
        and key.search(vocabulary.squashed(sample.name))
        and vocabulary.may_be_guessed(sample.name)
        and not vocabulary.is_known(sample.name)
    ]
    if (
        found.is_open(role)
        and len(candidates := [one for one in candidates if one.values and _fits(role, one, found)]) == 1
    ):
        found.columns[role] = candidates[0].name
        found.guessed.add(role)


def _by_values(found: Recognition, header: bool) -> None:
    def unknown() -> list[Sample]:
        return [
            sample
            for sample in found.free()
            if sample.values
            and vocabulary.may_be_guessed(sample.name)
            and not vocabulary.is_known(sample.name)
        ]

    tests = {
        "date": lambda sample: _looks_like_dates(sample, header) and _fits("date", sample, found),
        "rating": lambda sample: _looks_like_ratings(sample, header) and _fits("rating", sample, found),
        "text": lambda sample: sample.is_prose and not sample.follows(found.of("product")),
    }
    for role, test in tests.items():
        if found.is_open(role) and len(candidates := list(filter(test, unknown()))) == 1:
            found.columns[role] = candidates[0].name
            found.guessed.add(role)
    degrees = (
        [sample for sample in unknown() if sample.share(r"^-?\d{1,3}\.\d{3}") > 0.9] if not header else []
    )
    if len(degrees) == 2 and found.is_open("latitude") and found.is_open("longitude"):
        found.columns |= {"latitude": degrees[0].name, "longitude": degrees[1].name}
        found.guessed |= {"latitude", "longitude"}


def _looks_like_dates(sample: Sample, header: bool) -> bool:
    if (
        sample.share(r"^[\d.]+$") > 0.5 and sample.share(r"^\d\d?\.\d\d?\.") < 0.5
    ):  # a number may as well be an id
        named = not header or bool(vocabulary.pattern("{when}").search(vocabulary.squashed(sample.name)))
        return named and sample.share(r"^(?:[89]\d{8}|1\d{9})(?:\d{3})?(?:\.\d+)?$") > 0.9
    return sample.share(r"^.{6,70}$") > 0.9 and sample.share(r"\d{4}|\d/\d") > 0.9


def _looks_like_ratings(sample: Sample, header: bool) -> bool:
    if len(sample.distinct) > 25 or len(sample.ratings) < 0.9 * len(sample.values):
        return False
    if sample.share(r"(?i)\d.*(?:star|星|out of)|★") > 0.9:
        return True
    stars = [value for value, top in sample.ratings if top is None]
    if not stars or not all(1 <= value <= 5 and 2 * value % 1 == 0 for value in stars):
        return False
    # Ratings lean high, and counts lean low.
    return (
        not header
        or says(sample.name, "rating", "hints")
        or (len(set(stars)) >= 3 and sum(stars) > 3 * len(stars))
    )


def possible_keys(found: Recognition) -> list[str]:
    """Columns that nothing explains and that look like ids: one may be the reviewer or the product."""
    return [
        sample.name
        for sample in found.free()
        if len(sample.distinct) > 1
        and vocabulary.may_be_guessed(sample.name)
        and not vocabulary.is_known(sample.name)
        and not vocabulary.is_a("row_numbers", sample.name)
        and not sample.is_prose
        and sample.share(r"(?i)^(?:\d\d?|-?\d+[.,]\d+|true|false|yes|no|\d{4}-\d\d-\d\d.*)$") < 0.9
        and not pc.all(is_placeholder(as_text(sample.column))).as_py()
    ]
