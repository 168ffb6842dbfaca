"""Side files about products, reviewers or single reviews, joined by their key."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps import vocabulary
from spamviz.dumps.cells import Column, as_ids, as_text, blanked, is_guarded
from spamviz.dumps.cleaning import read_role
from spamviz.dumps.containers.raw import RawTable
from spamviz.dumps.hashing import hash_rows, hash_text, repeated, starts_of_runs
from spamviz.dumps.layout import Layout
from spamviz.dumps.recognition import sampled
from spamviz.dumps.reordering import taken
from spamviz.dumps.roles import PRODUCT_ROLES, REVIEWER_ROLES
from spamviz.engine.kernels import together
from spamviz.engine.sorting import stable_order

# What a side file may tell, by what its key names.
SIDE_ROLES = {
    "review_id": ("label", "verified", "incentivised", "device", "url"),
    "product": PRODUCT_ROLES,
    "reviewer": (*REVIEWER_ROLES, "label", "device"),
}


class Key(NamedTuple):
    role: str
    column: str
    rows: np.ndarray  # for each id in the dump, its row in the side file, or -1


class Ids:
    """The ids of a dump's reviewers, products or reviews, to be looked up by hash."""

    def __init__(self, ids: pa.Array | Column) -> None:
        hashes = hash_text(ids)
        self.order = stable_order(hashes) if (hashes[1:] < hashes[:-1]).any() else np.arange(len(hashes))
        self.sorted = hashes[self.order]

    def places_of(self, ids: Column) -> np.ndarray:
        """Where each id stands in the dump, or -1."""
        hashes, places = hash_text(ids), np.full(len(ids), -1)
        if len(self.sorted):
            asked = stable_order(hashes)  # a search in order stays in the cache
            hashes = hashes[asked]
            nearest = np.minimum(np.searchsorted(self.sorted, hashes), len(self.sorted) - 1)
            places[asked] = np.where(self.sorted[nearest] == hashes, self.order[nearest], -1)
        return places


def ids_in(raw: RawTable, name: str) -> Column:
    return as_ids(raw.table[name], raw.spreadsheet and is_guarded(raw.table[name]))


def find_key(
    raw: RawTable, known: Mapping[str, Ids], main: Mapping[str, str], named: Mapping[str, str]
) -> Key | None:
    """The column that names the dump's reviews, products or reviewers once each, if there is one.

    `main` holds the review file's own columns. Small whole numbers match anything, so names count first.
    """
    candidates = []
    samples = sampled(raw.table)
    for name, sample in samples.items():
        says = [role for role in known if name == named.get(role) or vocabulary.rank(name, role) is not None]
        says = says or [role for role in known if name == main.get(role) and not _is_bare_id(name)]
        may_be_key = says or _is_bare_id(name) or not raw.header or name == raw.table.column_names[0]
        if may_be_key and sample.variety > 0.6:
            candidates += [(name, role, bool(says)) for role in says or known]
    about = {
        role
        for role in ("product", "reviewer")
        if vocabulary.says(raw.name.rsplit("/", 1)[-1], role, "hints")
    }
    best, best_merit = None, (False, False, False, False, 0.0)
    for name, role, by_name in candidates:
        places = known[role].places_of(ids_in(raw, name))
        matched = np.zeros(len(known[role].sorted), bool)
        matched[places[places >= 0]] = True
        of_file, of_dump = (places >= 0).mean(), matched.mean() if len(matched) else 0.0
        if matched.any() and (by_name or max(of_file, of_dump) >= 0.5):
            own = by_name or _is_bare_id(name)
            merit = (
                own and max(of_file, of_dump) >= 0.5,
                by_name and role == "review_id",
                role in about,
                by_name,
                of_file + of_dump,
            )
            if merit > best_merit:
                best, best_merit = (role, name, places), merit
    if not best:
        return None
    role, name, places = best
    return Key(role, name, one_row_each(raw.table, places, len(known[role].sorted)))


def _is_bare_id(name: str) -> bool:
    return vocabulary.squashed(name) in ("id", "key", "uuid", "code", "编号")


def one_row_each(table: pa.Table, places: np.ndarray, count: int) -> np.ndarray:
    """Where a key has several rows, content picks one, and not the order of the file."""
    rows = np.full(count, -1)
    matched = np.flatnonzero(places >= 0)
    rows[places[matched]] = matched
    if len(twins := matched[repeated(places[matched])]):
        content = hash_rows(
            pa.table([as_text(column) for column in table.take(twins).columns], table.column_names)
        )
        twins = twins[np.lexsort((content, places[twins]))]
        chosen = twins[starts_of_runs(places[twins])]
        rows[places[chosen]] = chosen
    return rows


def side_columns(table: pa.Table, key: Key, layout: Layout) -> pa.Table:
    """The side file's clean columns, with a row for each of the dump's ids."""
    columns = {role: read_role(table[name], role, layout) for role, name in layout.columns.items()}
    columns |= {name: as_text(table[source]) for source, name in layout.kept.items()}
    ordered = together(*(partial(taken, column, key.rows) for column in columns.values()))
    return pa.table(ordered, names=list(columns))


def joined(table: pa.Table, side: pa.Table) -> pa.Table:
    """Add a side file's columns. Where both have one, the side file fills the gaps."""
    pair = {"latitude", "longitude"}
    nowhere = None
    if pair <= set(table.column_names) and pair <= set(side.column_names):
        nowhere = pc.and_(
            pc.equal(table["latitude"], 0), pc.equal(table["longitude"], 0)
        )  # a program's "unknown"
    for name, column in zip(side.column_names, side.columns, strict=True):
        if name in table.column_names:
            own = blanked(table[name], nowhere) if name in pair and nowhere is not None else table[name]
            table = table.set_column(
                table.column_names.index(name), name, pc.coalesce(own, column).combine_chunks()
            )
        else:
            table = table.append_column(name, column)
    return table
