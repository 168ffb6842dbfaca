"""Rows made clean, each on its own: a pure function of a table and its layout."""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps import cells
from spamviz.dumps.cells import ROUNDED_ID, TEXT, Column, blanked, nulls
from spamviz.dumps.containers.raw import REJECTED, as_lines, rejected_rows
from spamviz.dumps.dates import TIME, as_dates, at_clock
from spamviz.dumps.hashing import hash_column, hash_rows, hash_text, mixed
from spamviz.dumps.label_words import as_labels
from spamviz.dumps.layout import DATE_ROLES, Layout
from spamviz.dumps.ratings import as_ratings
from spamviz.engine.kernels import together

NO_PRODUCT = "no product"
NO_REVIEW = "nothing of a review in it"
ROUNDED = "an id that a spreadsheet rounded, such as 1.03457E+18"
_OPINION = ("reviewer", "date", "rating", "text")
_ALWAYS = {"reviewer": TEXT, "rating": pa.float32(), "date": TIME}


class Cleaned(NamedTuple):
    """`rows` has the roles by name, with ids as text and null for anonymous, the kept columns, and
    four uint64 hashes: `reviewer_key` (0 for anonymous), `product_key`, `opinion_key` (who said what
    and when, whatever the product) and `row_key` (all but the label).
    """

    rows: pa.Table
    rejected: pa.Table


def clean(table: pa.Table, layout: Layout, file: str = "", product: Column | None = None) -> Cleaned:
    """`product` gives each row's product where no column does."""
    jobs = (partial(_read, table, role, layout) for role in layout.columns)
    read = dict(zip(layout.columns, together(*jobs), strict=True))
    columns = {role: one.values for role, one in read.items()}
    hashes = {role: one.hashes for role, one in read.items()}
    if "product" not in columns:
        columns["product"] = (
            product
            if product is not None
            else pa.chunked_array([pa.repeat(pa.scalar(file, TEXT), len(table))])
        )
        hashes["product"] = hash_text(columns["product"])
    nothing = np.zeros(len(table), np.uint64)
    opinion_key = mixed(nothing, *(hashes.get(role, nothing) for role in _OPINION))
    kept = {name: cells.as_text(table[source]) for source, name in layout.kept.items()}
    details = [role for role in hashes if role not in (*_OPINION, "label")]
    row_key = mixed(
        opinion_key,
        hash_rows(pa.table(kept)) if kept else nothing,
        *(hashes[role] for role in sorted(details)),
    )

    reasons = _reasons(columns, hashes, layout)
    reviewer_key = hashes.get("reviewer", nothing)
    if "reviewer" in columns and columns["reviewer"].null_count:
        reviewer_key = np.where(cells.mask(columns["reviewer"].is_null()), np.uint64(0), reviewer_key)
    keys = {
        "reviewer_key": reviewer_key,
        "product_key": hashes["product"],
        "opinion_key": opinion_key,
        "row_key": row_key,
    }
    rows = pa.table({role: nulls(len(table), kind) for role, kind in _ALWAYS.items()} | columns | kept | keys)

    rejected, good = [REJECTED.empty_table()], np.ones(len(table), bool)
    for reason, bad in reasons.items():
        if (bad := bad & good).any():
            rejected.append(rejected_rows(file, reason, as_lines(table.filter(bad))))
            good &= ~bad
    return Cleaned(rows if good.all() else rows.filter(good), pa.concat_tables(rejected))


def read_role(column: Column, role: str, layout: Layout) -> Column:
    """A column's values as its role has them. Whatever can't be read is null."""
    guarded = layout.columns.get(role) in layout.guarded
    if role == "reviewer":
        return cells.as_ids(column, guarded)
    if role == "rating":
        return as_ratings(column, layout.scale)
    if role in DATE_ROLES:
        return as_dates(column, layout.date_orders.get(role, "day-first"), coarse=role != "date")
    if role == "label":
        return as_labels(column, dict(layout.label_meanings))
    if role in ("verified", "incentivised"):
        return cells.as_flags(column)
    if role in ("latitude", "longitude"):
        return cells.as_degrees(column)
    if role in ("text", "description"):
        return cells.as_text(column)
    ids = cells.as_ids(column, guarded)
    return blanked(ids, cells.is_missing(ids))


class _Read(NamedTuple):
    values: Column
    hashes: np.ndarray


def _read(table: pa.Table, role: str, layout: Layout) -> _Read:
    values = read_role(table[layout.columns[role]], role, layout)
    if role == "date" and layout.clock:
        values = at_clock(values, table[layout.clock])
    hashes = hash_column(values)
    if role == "reviewer":  # hashed first: a masked name is no account, but it tells one review from another
        nobody = cells.is_placeholder(values)
        values = blanked(
            values, pc.or_(nobody, pc.equal(values, layout.guest_id)) if layout.guest_id else nobody
        )
    return _Read(values, hashes)


def _reasons(
    columns: dict[str, Column], hashes: dict[str, np.ndarray], layout: Layout
) -> dict[str, np.ndarray]:
    """The rows to set aside, by reason."""
    reasons = {NO_PRODUCT: hashes["product"] == 0}
    said = [hashes[role] == 0 for role in _OPINION if role in hashes]
    if len(said) > 1:
        reasons[NO_REVIEW] = reduce(np.logical_and, said)
    for role in {"reviewer", "product"} & set(layout.columns):
        if cells.has_byte(columns[role], b"+"):
            reasons[ROUNDED] = reasons.get(ROUNDED, False) | cells.mask(
                pc.match_substring_regex(columns[role], ROUNDED_ID)
            )
    return reasons
