"""All that must be decided about a table before its rows can be cleaned one by one."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps import vocabulary
from spamviz.dumps.cells import as_flags, as_text, is_guarded
from spamviz.dumps.choices import Choices
from spamviz.dumps.containers.raw import RawTable
from spamviz.dumps.dates import order_of
from spamviz.dumps.label_words import meanings_of
from spamviz.dumps.ratings import scale_of, spelled
from spamviz.dumps.recognition import Recognition
from spamviz.dumps.roles import ROLES

DATE_ROLES = ("date", "opened", "joined")
# Names that a dump's tables use themselves.
RESERVED = {*ROLES, "echo", "listing", "reviewer_key", "product_key", "opinion_key", "row_key"}
RESERVED |= {"row", "named", "owner", "reviewer_id", "product_id", "device_id"}  # see keyed.py


@dataclass(frozen=True)
class Layout:
    """Small and picklable, so that each partition of a large table is read in the same way."""

    columns: Mapping[str, str]  # role to column
    kept: Mapping[str, str] = field(default_factory=dict)  # column with no role, to its name in the dump
    date_orders: Mapping[str, str] = field(default_factory=dict)  # by role, where the order matters
    clock: str | None = None  # the column with the time of day, where the date has none
    scale: str = "5"
    label_meanings: Mapping[str, int] = field(default_factory=dict)
    guarded: frozenset[str] = frozenset()  # columns with a spreadsheet guard to take off
    guest_id: str | None = None  # what a shop writes for everybody who has no account
    names_only: bool = False
    generated: bool = False


def named_columns(raw: RawTable, columns: Mapping[str, str]) -> dict[str, str]:
    """The user's choices of column that this table has, by its own names for them."""
    names = raw.table.column_names
    loosely = {vocabulary.squashed(name): name for name in reversed(names)}
    found = {}
    for role, wanted in columns.items():
        if not wanted or wanted in names:
            found[role] = wanted
        elif vocabulary.squashed(wanted) and vocabulary.squashed(wanted) in loosely:
            found[role] = loosely[vocabulary.squashed(wanted)]
    return found


def layout_of(raw: RawTable, found: Recognition, choices: Choices) -> Layout:
    """Settle how a table's values read. Raises a Question where they read in two ways."""
    table, columns = raw.table, found.columns
    orders: dict[str, str] = {}
    for role in DATE_ROLES:
        if role in columns and (
            order := order_of(
                table[columns[role]], columns[role], raw.name, choices.dates or orders.get("date")
            )
        ):
            orders[role] = order
    scale, meanings = "5", {}
    if name := columns.get("rating"):
        scale = choices.scale or _stated_scale(found) or scale_of(table[name], name, raw.name)
    if name := columns.get("label"):
        meanings = meanings_of(table[name], name, raw.name, choices.fake_label)
    marks = [
        sample
        for sample in found.free()
        if sample.name == "generated" and sample.reads(as_flags(sample.column))
    ]
    ids = [columns[role] for role in ("reviewer", "product", "review_id") if role in columns]
    return Layout(
        columns={role: columns[role] for role in ROLES if role in columns},
        kept=_kept(found, {mark.name for mark in marks}),
        date_orders=orders,
        clock=_clock(found) if "date" in columns else None,
        scale=scale,
        label_meanings=meanings,
        guarded=frozenset(name for name in ids if raw.spreadsheet and is_guarded(table[name])),
        guest_id=_guest_id(found, table),
        names_only=found.names_only,
        generated=any(pc.any(as_flags(mark.column)).as_py() for mark in marks),
    )


def _clock(found: Recognition) -> str | None:
    clocks = (sample for sample in found.free() if vocabulary.says(sample.name, "date", "clock"))
    return next((one.name for one in clocks if one.share(r"^\D{0,3}[012]?\d:[0-5]\d") > 0.9), None)


def _stated_scale(found: Recognition) -> str | None:
    for sample in found.free():
        if vocabulary.is_a("scale", sample.name) and len(sample.distinct) == 1:
            top = spelled(sample.values[0])
            if top and top[0] >= 2:
                return f"{top[0]:g}"
    return None


def _kept(found: Recognition, dropped: set[str]) -> dict[str, str]:
    """The columns with no role, but for row numbers and for labels, which must not reach a score."""
    kept = {}
    for sample in found.free():
        numbers = vocabulary.is_a("row_numbers", sample.name) and sample.share(r"^\d+$") > 0.9
        if not (numbers or sample.name in dropped or vocabulary.rank(sample.name, "label") is not None):
            taken = sample.name in RESERVED or not sample.name
            kept[sample.name] = f"{sample.name} (as given)".strip() if taken else sample.name
    return kept


def _guest_id(found: Recognition, table: pa.Table) -> str | None:
    """Id 0 or -1, if it is far busier than any account: in research data, 0 is often just the first user."""
    if not (reviewer := found.of("reviewer")):
        return None
    for guest in ("0", "-1"):
        if guest in reviewer.distinct:
            counts = pc.value_counts(as_text(table[reviewer.name]).drop_null())
            is_guest = pc.equal(counts.field("values"), guest)
            own, other = (
                pc.max(counts.field("counts").filter(rows)).as_py() or 0
                for rows in (is_guest, pc.invert(is_guest))
            )
            if guest == "-1" or own >= max(5, 4 * other, table.num_rows / 20):
                return guest
    return None
